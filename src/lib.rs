//! A local-mode DAG runtime: a real scheduler, shuffles and counters in one process.
//!
//! ```
//! use dagling::{Dag, Edge, Session, StatusOption, Vertex};
//!
//! let tokenizer = Vertex::new("Tokenizer").parallelism(2).source(["to be or", "not to be"]).processor(|ctx| {
//!     let out = ctx.output("Summation")?;
//!     for line in ctx.source::<&str>() {
//!         line?.split(' ').try_for_each(|word| out.write(word, 1))?;
//!     }
//!     Ok(())
//! });
//! let summation = Vertex::new("Summation").parallelism(1).processor(|ctx| {
//!     for group in ctx.grouped_input::<&str, u32>("Tokenizer")? {
//!         let (word, ones) = group?;
//!         ctx.emit((word, ones.len()))?;
//!     }
//!     Ok(())
//! });
//! let edge = Edge::scatter_gather("Tokenizer", "Summation").ordered();
//! let dag = Dag::new("wordcount").vertex(tokenizer).vertex(summation).edge(edge);
//!
//! let client = Session::default().submit_dag(dag)?;
//! let status = client.wait_for_completion(&[StatusOption::GetCounters])?;
//! assert_eq!(status.counters.unwrap().get("TaskCounter", "REDUCE_INPUT_GROUPS"), Some(4.0));
//! assert_eq!(client.output::<(String, u32)>("Summation")?[0][0], ("be".into(), 2));
//! # Ok::<(), dagling::Error>(())
//! ```

mod collect;
pub mod counters;
mod dag;
mod entries;
pub mod files;
pub mod graph;
pub mod history;
mod lineage;
mod master;
mod names;
mod output;
#[cfg(not(target_arch = "wasm32"))]
pub mod rdd;
pub mod session;
mod sim;
mod sorted_map;
mod task;
pub mod testing;
mod time;
#[cfg(target_arch = "wasm32")]
mod wasm;

pub use counters::Counters;
pub use dag::{Dag, Edge, Vertex};
pub use entries::Entries;
pub use error::{Error, Result, TaskError, TaskResult};
pub use graph::{AutoParallelism, Builtin, Combine, Movement, Sla};
pub use history::{DagState, DagStatus, History, ListOptions, Notice, SavedRun, StatusOption};
pub use master::DagPriority;
pub use output::Partitions;
#[cfg(not(target_arch = "wasm32"))]
pub use rdd::{Rdd, SparkContext};
pub use record::{Decode, Encode};
pub use session::{DagClient, Rerun, Session, SessionOptions, StatusClient};
pub use sim::{At, Costs, Fault, FaultKind, Perturb, Reordering, Rerunning, Slicing};
pub use task::{OutputWriter, TaskContext};
pub use time::Time;

use dagling_kernel::{Decimal, HashMap, error, shuffle, text};

/// Keys and values: the types that they may have, and how they are ordered and placed.
pub use dagling_kernel::record;

#[cfg(doctest)]
#[doc = include_str!("../docs/testing.md")]
struct TestingPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct RustPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust-rdds.md")]
struct RustRddsPage;
