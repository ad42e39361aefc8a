//! Testing a job: a sweep that looks for answers which depend on luck, and assertions on what ran.
//!
//! Only the search is in the wasm. JavaScript runs its own jobs and compares its own values.

#[cfg(not(target_arch = "wasm32"))]
mod assertions;
#[cfg(not(target_arch = "wasm32"))]
mod compare;
#[cfg(not(target_arch = "wasm32"))]
mod debug_text;
#[cfg(not(target_arch = "wasm32"))]
mod numbers;
mod probes;
#[cfg(not(target_arch = "wasm32"))]
mod scratch;
pub(crate) mod search;
#[cfg(not(target_arch = "wasm32"))]
mod sweep;

pub use search::Cause;
#[cfg(not(target_arch = "wasm32"))]
pub use {
    assertions::{
        Dags, RerunTask, assert_counter, assert_reran, assert_shuffles, reruns, shuffle_count,
    },
    compare::same_answer,
    sweep::{Counterexample, Run, Sweep, SweepReport, sweep},
};
