//! The task executor: what an attempt can read and write, and the built-in processors.
//! It does not know why an attempt runs, or what becomes of its result.

mod builtin;
mod context;
mod input;
mod plan;
mod samples;

pub(crate) use builtin::builtin;
pub(crate) use context::{Environment, Finished, Identity, clip};
pub use context::{OutputWriter, TaskContext};
pub(crate) use input::Input;
pub(crate) use plan::{
    CombinerFactory, CommitFn, EdgeSource, InputPlan, OutputPlan, ProcessorFn, RouteFn, Routing,
    SinkFn, Started, VertexPlan,
};
