//! Keys and values: how they are stored, compared and hashed. Knows nothing of tasks or edges.
//!
//! `js/codec/` writes the same bytes. `tests/codec.test.js` passes values through both.

mod collections;
mod column;
mod convert;
mod datum;
mod encoder;
pub mod hash;
mod order;
pub mod python;
mod table;

pub use column::Column;
pub(crate) use convert::MAX_SAFE_INTEGER;
pub use convert::{Decode, Encode};
pub(crate) use datum::SOME;
pub use datum::{Datum, Items};
pub use encoder::{Encoder, MAX_DEPTH};
pub use hash::KeyHash;
pub use order::{Bounds, KeyOrder};
pub use table::KeyTable;
