//! The code of dagling that runs once for each record.
//!
//! It is a crate of its own so that, in wasm, it can be compiled for speed while everything else
//! is compiled for size. Depend on `dagling`, and not on this.

mod decimal;
pub mod error;
mod picked;
pub mod record;
pub mod shuffle;
pub mod sort;
pub mod text;
pub mod tokenize;

pub use decimal::Decimal;

/// Its order depends on the platform, so nothing that takes a decision may iterate over one.
/// Most keys are ids, which this hashes with one multiplication.
pub type HashMap<K, V> = std::collections::HashMap<K, V, rustc_hash::FxBuildHasher>;
