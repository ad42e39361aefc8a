//! A vertex, ready to run. Rust closures, JavaScript functions and built-ins all become these
//! closures, and nothing past this point can tell them apart.

use super::TaskContext;
use crate::error::TaskResult;
use crate::record::{Column, KeyOrder};
use crate::shuffle::{Combiner, Placement, Shelf};
use futures::future::LocalBoxFuture;
use std::rc::Rc;

/// What calling user code gave: its result, or a future of it.
pub(crate) enum Started {
    Done(TaskResult),
    Pending(LocalBoxFuture<'static, TaskResult>),
}

pub(crate) type ProcessorFn = Rc<dyn Fn(&TaskContext) -> Started>;
/// Takes the vertex's task count.
pub(crate) type CommitFn = Rc<dyn Fn(u32) -> Started>;
/// Hands a task's accepted records to the client, or takes them back. It runs no user code.
pub(crate) type SinkFn = Rc<dyn Fn(u32, Option<Column>)>;
/// The partitions that a consumer task reads.
pub(crate) type RouteFn = Rc<dyn Fn(u32) -> TaskResult<Vec<u32>>>;
pub(crate) type CombinerFactory = Rc<dyn Fn() -> Box<dyn Combiner>>;

#[derive(Default)]
pub(crate) struct VertexPlan {
    pub name: Rc<str>,
    pub processor: Option<ProcessorFn>,
    pub commit: Option<CommitFn>,
    pub sink: Option<SinkFn>,
    /// All the source's records, in the shelf's first place.
    pub source: Option<Rc<Shelf>>,
    pub inputs: Vec<InputPlan>,
    pub outputs: Vec<OutputPlan>,
    /// Its tasks run only if a consumer needs their output.
    pub on_demand: bool,
}

/// An edge as its consumer sees it. One from a group has a source for each member.
pub(crate) struct InputPlan {
    pub name: String,
    pub sources: Vec<EdgeSource>,
    pub routing: Routing,
    pub ordered: bool,
    pub key_order: KeyOrder,
    pub combined: bool,
}

pub(crate) struct EdgeSource {
    pub edge: u32,
    pub shelf: Rc<Shelf>,
    pub producers: u32,
}

#[derive(Clone)]
pub(crate) enum Routing {
    OneToOne,
    Broadcast,
    ScatterGather,
    Custom { route: RouteFn, partitions: u32 },
}

pub(crate) struct OutputPlan {
    pub name: String,
    /// The edges that carry it. An RDD's shuffle may have several readers.
    pub edges: Vec<u32>,
    pub shelf: Rc<Shelf>,
    pub placement: Placement,
    pub partitions: u32,
    pub combiner: Option<CombinerFactory>,
}
