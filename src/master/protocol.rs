//! What the master hears, and what it answers.

use crate::Time;
use crate::graph::Graph;
use crate::history::{
    self, AttemptCause, AttemptRef, ContainerEvent, DagState, Reason, VertexState,
};
use std::rc::Rc;

/// A DAG's number in the session, and which run of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct RunId {
    pub dag: u32,
    pub run: u32,
}

/// Every report names all of this, so that a stale one matches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AttemptId {
    pub run: RunId,
    pub attempt: AttemptRef,
}

#[derive(Debug)]
pub(crate) enum Event {
    Dag(RunId, DagEvent),
    /// Queues a DAG, and the master answers with `Admit` when its turn comes.
    Submit(RunId, Rc<Graph>),
    /// Output is gone, perhaps with a whole container. It is one event, so that nothing is
    /// scheduled between one part of a loss and the next.
    Loss {
        container: Option<u32>,
        dags: Vec<(RunId, Loss)>,
    },
    ContainerReady(ContainerId),
    ContainerIdle(ContainerId),
    /// The master loses all that it knows.
    Crash,
}

#[derive(Debug)]
pub(crate) enum DagEvent {
    /// The answer to `Admit`.
    Start {
        setup: Setup,
        state: DagState,
    },
    /// Adds producers above vertices that were skipped.
    Extend(Rc<Graph>, Setup),
    Succeeded(AttemptRef, Success),
    /// It failed or was rejected.
    Ended {
        attempt: AttemptRef,
        cause: AttemptCause,
        fatal: bool,
    },
    /// The answer to `MeasureInput`.
    InputMeasured {
        vertex: u32,
        bytes: usize,
    },
    CheckStragglers {
        vertex: u32,
    },
    Committed {
        vertex: u32,
        error: Option<String>,
    },
    /// Another job has replaced output that this one shares with different records.
    InputChanged,
    Kill,
    Suspend,
    Resume,
}

#[derive(Debug, Default)]
pub(crate) struct Success {
    /// The task had lost its output, and this is not known to be the same again.
    pub output_changed: bool,
    /// As in a [`Loss`]: what they had cached from the old output has been dropped.
    pub new_readers: Vec<(u32, u32)>,
    pub vertex_over_counter_limit: bool,
    pub dag_over_counter_limit: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Loss {
    /// Vertex and task.
    pub outputs: Vec<(u32, u32)>,
    /// Edge and consumer task: a cached partition that stood in for the edge is gone.
    pub new_readers: Vec<(u32, u32)>,
}

/// What is already true of vertices and edges when the master takes them on: work from before
/// a restart, from an earlier run, or from another job.
#[derive(Debug, Default)]
pub(crate) struct Setup {
    pub vertices: Vec<VertexSetup>,
    /// Edges that no task needs to read, because a cache stands in for them.
    pub covered_edges: Vec<u32>,
    pub over_counter_limit: bool,
}

#[derive(Debug)]
pub(crate) struct VertexSetup {
    /// Its tasks run only if a consumer needs their output.
    pub on_demand: bool,
    pub state: VertexState,
    pub span: Option<u32>,
    /// A rerun kept the work that it had done.
    pub carried_over: bool,
    pub over_counter_limit: bool,
    pub committed: bool,
    pub breakpoint_hit: bool,
    pub tasks: Vec<PriorTask>,
}

#[derive(Debug)]
pub(crate) struct PriorTask {
    pub index: u32,
    pub attempts: u32,
    /// How many of those were made by earlier runs.
    pub inherited: u32,
    pub failures: u32,
    pub outcome: PriorOutcome,
}

#[derive(Debug)]
pub(crate) enum PriorOutcome {
    Unfinished(Option<Reason>),
    /// `attempt` is `None` if another DAG ran it.
    Succeeded {
        attempt: Option<u32>,
        has_output: bool,
    },
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ContainerId {
    pub index: u32,
    pub lane: u32,
}

#[derive(Debug)]
pub(crate) enum Command {
    /// Add this to the DAG's history. An attempt that it says has ended must be stopped, and
    /// the output of one that it says has succeeded must be made visible.
    Record(RunId, history::Event),
    RecordContainer(ContainerEvent),
    Admit(RunId),
    Launch(Launch),
    /// Drop what this vertex's task had produced.
    Void(RunId, u32, u32),
    MeasureInput(RunId, u32),
    Commit(RunId, u32),
    /// Send this event at that time.
    Remind(Time, Event),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Launch {
    pub id: AttemptId,
    pub container: u32,
    pub parallelism: u32,
    /// How many partitions of a scatter-gather edge the task reads.
    pub span: u32,
    /// Whether the task could fail now and still have an attempt left.
    pub can_fail: bool,
}
