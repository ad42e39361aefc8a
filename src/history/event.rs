//! The events themselves. They are the saved-run format, so a change here needs a new version.

use super::{AttemptCause, DagCause, DagState, ReasonKind, SlaEvent, VertexCause, VertexState};
use crate::graph::Graph;
use crate::names::named_enum;
use crate::{Counters, Time};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// An event of one DAG, and when it happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry(pub Time, pub Event);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Event {
    /// Adds vertices and edges. It comes first, and again only if recovery has to reach
    /// further up an RDD's lineage than the job had listed.
    Planned(Rc<Graph>),
    Dag(DagState, Option<DagCause>),
    /// A vertex that ends without success takes its unfinished tasks with it.
    Vertex(u32, VertexState, Option<VertexCause>),
    /// The tasks of a vertex that this DAG has no need to run, as half-open ranges.
    Skipped(u32, Vec<(u32, u32)>),
    /// Why all of a vertex's tasks are skipped.
    SkipReason(u32, String),
    /// Auto-parallelism gave each task of a vertex this many partitions to read.
    Resized(u32, u32),
    Created(AttemptRef, Option<Reason>),
    /// In this container and slot.
    Started(AttemptRef, u32, u32),
    /// A success if there is no cause. A success can end a second time, when its output is lost.
    Ended(AttemptRef, Option<AttemptCause>, Option<Rc<Report>>),
    TaskFailed(u32, u32),
    Committed(u32),
    Breakpoint(u32),
    /// A diagnostic for a vertex, or else for the DAG.
    Note(Option<u32>, String),
    MasterDown(bool),
    Sla(SlaEvent),
    /// Starts the next run. These vertices keep their succeeded tasks.
    Rerun(Vec<u32>),
}

/// A vertex index, a task index and an attempt number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AttemptRef(pub u32, pub u32, pub u32);

/// Why an attempt exists beyond a task's first, and the task or attempt that is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    pub kind: ReasonKind,
    pub vertex: u32,
    pub task: u32,
    /// `None` if an earlier DAG ran the task.
    pub attempt: Option<u32>,
    pub container: Option<u32>,
}

impl Reason {
    pub(crate) fn new(kind: ReasonKind, AttemptRef(vertex, task, attempt): AttemptRef) -> Self {
        Self { kind, vertex, task, attempt: Some(attempt), container: None }
    }
}

/// What an attempt did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub counters: Counters,
    /// Records written, after combining, by the edge they went to.
    pub written: Vec<EdgeCount>,
    pub read: Vec<EdgeCount>,
    pub error: Option<String>,
    pub logs: Vec<String>,
    /// Only under the `sampleRecords` option.
    pub samples: Option<Box<Sampled>>,
}

impl Report {
    pub(crate) fn is_empty(&self) -> bool {
        let Self { counters, written, read, error, logs, samples } = self;
        counters.is_empty()
            && written.is_empty()
            && read.is_empty()
            && error.is_none()
            && logs.is_empty()
            && samples.is_none()
    }
}

/// Previews of records in and of records out, and a count for each task that an edge came from.
/// It is made of types that the format has already, as each new one adds to the wasm.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sampled(pub Vec<String>, pub Vec<String>, pub Vec<EdgeCount>);

impl Sampled {
    pub(crate) fn input(&mut self) -> &mut Vec<String> {
        &mut self.0
    }

    pub(crate) fn output(&mut self) -> &mut Vec<String> {
        &mut self.1
    }
}

/// An edge index and a number of records.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EdgeCount(pub u32, pub u32);

/// Containers outlive DAGs, so their events belong to the session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ContainerEvent {
    pub at_ms: Time,
    /// Containers are numbered from 0 as they are launched.
    pub container: u32,
    /// Its place among those alive, which the next container takes over.
    pub lane: u32,
    pub group: String,
    pub change: ContainerChange,
}

named_enum! {
    ContainerChange {
        Launched = "launched",
        Ready = "ready",
        Expired = "expired",
        /// Stopped while idle, so that another group could launch one.
        MadeWay = "made-way",
        Killed = "killed",
        /// Stopped with the master.
        Released = "released",
    }
}
