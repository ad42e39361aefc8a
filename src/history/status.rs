//! The answers to status calls.

use super::{
    AttemptCause, AttemptState, DagState, ReasonKind, SlaEvent, StatusSource, TaskState,
    VertexState,
};
use crate::graph::{Movement, Operator};
use crate::names::named_enum;
use crate::{Counters, Entries, Time};
use serde::Serialize;
use std::fmt;

named_enum! {
    /// Parts of a status that cost something to gather.
    StatusOption {
        GetCounters = "GET_COUNTERS",
        GetMemoryUsage = "GET_MEMORY_USAGE",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct DagStatus {
    pub id: String,
    pub name: String,
    /// 0 until the DAG is rerun.
    pub run: u32,
    pub state: DagState,
    pub is_completed: bool,
    pub source: StatusSource,
    pub progress: Progress,
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, Progress>"))]
    pub vertex_progress: Entries<Progress>,
    pub diagnostics: Vec<String>,
    pub submit_ms: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_ms: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_ms: Option<Time>,
    /// The SLA events raised so far.
    pub sla: Vec<SlaEvent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counters: Option<Counters>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<MemoryUsage>,
}

/// Measured, in bytes of encoded records. A saved run has none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct MemoryUsage {
    /// The shuffle output and cached partitions that this DAG holds or reads.
    pub dag_bytes: usize,
    pub session_bytes: usize,
    pub max_bytes: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    pub total_task_count: u32,
    pub succeeded_task_count: u32,
    pub running_task_count: u32,
    pub failed_task_count: u32,
    pub killed_task_count: u32,
    pub failed_task_attempt_count: u32,
    /// Attempts killed while their task carried on.
    pub killed_task_attempt_count: u32,
    pub rejected_task_attempt_count: u32,
}

impl Progress {
    pub(super) fn count_of(&mut self, state: TaskState) -> Option<&mut u32> {
        match state {
            TaskState::Running => Some(&mut self.running_task_count),
            TaskState::Succeeded => Some(&mut self.succeeded_task_count),
            TaskState::Failed => Some(&mut self.failed_task_count),
            TaskState::New | TaskState::Scheduled | TaskState::Killed => None,
        }
    }

    pub(super) fn count_attempt(&mut self, cause: AttemptCause) {
        if cause.state() == AttemptState::Failed {
            self.failed_task_attempt_count += 1;
        } else if cause == AttemptCause::ServiceBusy {
            self.rejected_task_attempt_count += 1;
        } else if !cause.ends_task() {
            self.killed_task_attempt_count += 1;
        }
    }

    pub(super) fn plus(self, other: Progress) -> Progress {
        Progress {
            total_task_count: self.total_task_count + other.total_task_count,
            succeeded_task_count: self.succeeded_task_count + other.succeeded_task_count,
            running_task_count: self.running_task_count + other.running_task_count,
            failed_task_count: self.failed_task_count + other.failed_task_count,
            killed_task_count: self.killed_task_count + other.killed_task_count,
            failed_task_attempt_count: self.failed_task_attempt_count
                + other.failed_task_attempt_count,
            killed_task_attempt_count: self.killed_task_attempt_count
                + other.killed_task_attempt_count,
            rejected_task_attempt_count: self.rejected_task_attempt_count
                + other.rejected_task_attempt_count,
        }
    }

    /// The succeeded share of tasks, to two decimals. `None` if there are no tasks.
    pub fn percent(self) -> Option<f64> {
        let share = f64::from(self.succeeded_task_count) / f64::from(self.total_task_count);
        (self.total_task_count > 0).then(|| (share * 10_000.0).round() / 100.0)
    }
}

/// The counts of Tez's progress lines.
impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "TotalTasks: {} Succeeded: {} Running: {} Failed: {} Killed: {}",
            self.total_task_count,
            self.succeeded_task_count,
            self.running_task_count,
            self.failed_task_count,
            self.killed_task_count
        )?;
        let attempts = [
            ("Failed", self.failed_task_attempt_count),
            ("Killed", self.killed_task_attempt_count),
            ("Rejected", self.rejected_task_attempt_count),
        ];
        attempts
            .iter()
            .filter(|(_, count)| *count > 0)
            .try_for_each(|(kind, count)| write!(f, " {kind}TaskAttempts: {count}"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct VertexStatus {
    pub id: String,
    pub name: String,
    pub state: VertexState,
    pub progress: Progress,
    pub diagnostics: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counters: Option<Counters>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct TaskStatus {
    pub id: String,
    pub index: u32,
    pub state: TaskState,
    /// Those of its accepted attempt.
    pub counters: Counters,
    pub diagnostics: Vec<String>,
    pub attempts: Vec<AttemptStatus>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct AttemptStatus {
    pub id: String,
    pub state: AttemptState,
    pub cause: Option<AttemptCause>,
    /// Why the task needed this attempt; nothing for an ordinary first one.
    pub reason: Option<AttemptReason>,
    pub container: Option<u32>,
    pub slot: Option<u32>,
    pub start_ms: Option<Time>,
    pub end_ms: Option<Time>,
    /// If it succeeded, and its output was lost or became stale later: when that was.
    pub lost_ms: Option<Time>,
    pub counters: Counters,
    pub diagnostics: Vec<String>,
    pub logs: Vec<String>,
    /// Under the `sampleRecords` option, once it has ended.
    pub samples: Option<Samples>,
}

/// The first records that an attempt was given and that it wrote, as short previews.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Samples {
    pub input: Vec<String>,
    /// After combining.
    pub output: Vec<String>,
    /// By edge, until there are 256 counts in all.
    pub fetched: Vec<Fetch>,
}

/// What an attempt read over one edge.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Fetch {
    /// An index into the graph's edges.
    pub edge: u32,
    /// How many came from each of the producer's first 32 tasks.
    pub records: Vec<u32>,
}

/// `vertex`, `task` and `attempt` name the failure, the lost output or the straggler.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct AttemptReason {
    pub kind: ReasonKind,
    pub vertex: String,
    pub task: u32,
    pub attempt: Option<u32>,
    /// The container that was lost, if one was.
    pub container: Option<u32>,
    /// The same, in a sentence.
    pub text: String,
}

/// A vertex as Spark would list it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct StageStatus {
    pub name: String,
    /// The tasks that this DAG needs; for a skipped stage, its partition count.
    pub tasks: u32,
    pub skipped: bool,
    pub shuffle_write_records: u64,
    pub shuffle_read_records: u64,
    /// In an RDD job, the operators that it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operators: Option<Vec<Operator>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_because: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped_because: Option<String>,
}

/// What a front end needs to draw a DAG.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct GraphStatus {
    pub vertices: Vec<GraphVertex>,
    pub edges: Vec<GraphEdge>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GraphVertex {
    pub name: String,
    pub state: VertexState,
    pub progress: Progress,
    pub container_group: String,
    /// One letter for each task: `N`ew, `Q`ueued (scheduled), `R`unning, `S`ucceeded, `F`ailed,
    /// `K`illed, or `-` for skipped. It is lower case if the task has had several attempts.
    pub task_states: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GraphEdge {
    pub from: String,
    pub to: String,
    pub movement: Movement,
    pub wide: bool,
    pub ordered: bool,
    pub combined: bool,
    /// After combining.
    pub records_written: u64,
    pub records_read: u64,
}
