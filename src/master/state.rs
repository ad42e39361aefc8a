//! What the master knows of a DAG. Transitions are in `dag`, `attempt` and `demand`.

use super::policy::Median;
use super::pool::{GroupId, Place, Ticket};
use super::{Command, Cx, RunId};
use crate::Time;
use crate::graph::{Graph, VertexInfo};
use crate::history::{self, Reason, VertexState};
use std::rc::Rc;

pub(super) struct DagRun {
    pub id: RunId,
    /// Its place in the order of admission, once it has one.
    pub admission: Option<u64>,
    pub phase: DagPhase,
    pub suspended: bool,
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
    /// Vertices whose tasks changed since the DAG last settled.
    pub changed: Vec<u32>,
    /// Tasks that still have to run, and those that this DAG has seen succeed or fail.
    pub open: u32,
    pub succeeded: u32,
    pub failed: u32,
    /// The turn of its latest request for a slot, under concurrent priority.
    pub last_turn: u64,
    pub over_counter_limit: bool,
}

pub(super) enum DagPhase {
    /// Nothing is allocated for its tasks yet.
    Submitted(Rc<Graph>),
    Running,
    /// Vertices before `next` have been dealt with.
    Committing {
        next: u32,
        in_flight: bool,
    },
    Ended,
}

pub(super) struct Vertex {
    pub info: Rc<VertexInfo>,
    pub state: VertexState,
    pub group: GroupId,
    pub tasks: Vec<Task>,
    pub inputs: Vec<u32>,
    pub outputs: Vec<u32>,
    /// Tasks that are waiting or active.
    pub open: u32,
    /// Tasks whose output a consumer could not read now. `open` of them are on their way.
    pub missing: u32,
    pub failed: u32,
    pub sizing: Sizing,
    /// A rerun kept the work that it had done.
    pub carried_over: bool,
    pub committed: bool,
    pub breakpoint: bool,
    pub over_counter_limit: bool,
    /// The set of tasks that this DAG leaves alone differs from what the history says.
    pub skips_changed: bool,
    /// Only kept when speculation is on.
    pub durations: Median,
    /// Tasks and attempt numbers, in the order of their launch.
    pub running: Vec<(u32, u32)>,
    pub straggler_check: Option<Time>,
}

/// Auto-parallelism, which is decided once, before any task is released.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sizing {
    Undecided,
    Measuring,
    /// Each task reads this many partitions.
    Span(u32),
}

pub(super) struct Edge {
    pub from: u32,
    pub to: u32,
    pub wide: bool,
    /// The consumer tasks that need it, if a cache stands in for it with the others.
    pub readers: Option<Vec<bool>>,
}

impl Edge {
    pub fn is_read_by(&self, task: u32) -> bool {
        self.readers.as_ref().is_none_or(|readers| readers[task as usize])
    }
}

#[derive(Clone, Default)]
pub(super) struct Task {
    pub phase: TaskPhase,
    pub attempts: u32,
    /// How many of its attempts were made by earlier runs of the DAG.
    pub inherited: u32,
    pub failures: u32,
    /// How many of the edges that it reads are incomplete.
    pub blockers: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) enum TaskPhase {
    /// Nothing needs its output.
    #[default]
    Unneeded,
    /// Needed, and without an attempt. It holds no slot.
    Waiting(Option<Reason>),
    Active {
        first: Attempt,
        copy: Option<Attempt>,
    },
    /// `attempt` is `None` if another DAG ran it.
    Succeeded {
        attempt: Option<u32>,
        output: Output,
    },
    /// If tolerated, its consumers read empty input.
    Failed {
        tolerated: bool,
    },
    Killed,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Output {
    Present,
    Lost { container: Option<u32> },
}

#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub number: u32,
    pub phase: AttemptPhase,
}

#[derive(Clone, Copy)]
pub(super) enum AttemptPhase {
    /// In its group's queue, unless the DAG is suspended.
    Queued(Ticket),
    Running {
        place: Place,
        since: Time,
    },
}

impl TaskPhase {
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Waiting(_) | Self::Active { .. })
    }

    pub fn is_readable(&self) -> bool {
        matches!(
            self,
            Self::Succeeded { output: Output::Present, .. } | Self::Failed { tolerated: true }
        )
    }

    pub fn succeeded_here(&self) -> bool {
        matches!(self, Self::Succeeded { attempt: Some(_), .. })
    }

    pub fn live_attempts(self) -> impl Iterator<Item = Attempt> {
        match self {
            Self::Active { first, copy } => [Some(first), copy],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }
}

impl DagRun {
    pub fn new(id: RunId, graph: Rc<Graph>) -> Self {
        Self {
            id,
            admission: None,
            phase: DagPhase::Submitted(graph),
            suspended: false,
            vertices: Vec::new(),
            edges: Vec::new(),
            changed: Vec::new(),
            open: 0,
            succeeded: 0,
            failed: 0,
            last_turn: 0,
            over_counter_limit: false,
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, DagPhase::Ended)
    }

    pub fn progress(&self) -> Option<f64> {
        let total = self.open + self.succeeded + self.failed;
        (!self.vertices.is_empty()).then(|| f64::from(self.succeeded) / f64::from(total.max(1)))
    }

    pub fn vertex(&mut self, vertex: u32) -> &mut Vertex {
        &mut self.vertices[vertex as usize]
    }

    pub fn task(&mut self, vertex: u32, task: u32) -> &mut Task {
        &mut self.vertices[vertex as usize].tasks[task as usize]
    }

    pub fn task_indices(&self, vertex: u32) -> std::ops::Range<u32> {
        0..self.vertices[vertex as usize].tasks.len() as u32
    }

    pub fn record(&self, event: history::Event, cx: &mut Cx) {
        cx.out.push(Command::Record(self.id, event));
    }

    /// The one place where a task changes phase, so that the counts of phases stay true.
    /// The caller tells consumers if the task's output came or went.
    pub fn set_phase(&mut self, index: u32, task: u32, phase: TaskPhase) {
        let vertex = &mut self.vertices[index as usize];
        let old = std::mem::replace(&mut vertex.tasks[task as usize].phase, phase);
        let recount = |count: &mut u32, holds: fn(&TaskPhase) -> bool| {
            *count = *count + u32::from(holds(&phase)) - u32::from(holds(&old))
        };
        let has_failed: fn(&TaskPhase) -> bool = |phase| matches!(phase, TaskPhase::Failed { .. });
        recount(&mut vertex.open, TaskPhase::is_open);
        recount(&mut vertex.missing, |phase| !phase.is_readable());
        recount(&mut vertex.failed, has_failed);
        recount(&mut self.open, TaskPhase::is_open);
        recount(&mut self.succeeded, TaskPhase::succeeded_here);
        recount(&mut self.failed, has_failed);
        if old.is_open() != phase.is_open() && self.changed.last() != Some(&index) {
            self.changed.push(index);
        }
    }
}
