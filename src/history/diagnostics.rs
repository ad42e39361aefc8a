//! Puts what went wrong into words, in Tez's shapes: each level quotes the one below it.

use super::ids::{dag_id, task_id, vertex_id};
use super::reducer::{AttemptView, DagView, TaskView};
use super::{
    AttemptCause, AttemptReason, AttemptState, DagCause, Reason, ReasonKind, VertexCause,
    VertexState,
};
use crate::Decimal;
use crate::collect::CollectVec;
use crate::{Counters, Result};

/// A list of failed tasks or killed vertices is cut here; the rest are counted.
const MOST_QUOTED: usize = 20;

impl AttemptView {
    pub(super) fn diagnostic(&self) -> Option<&str> {
        let error = self.report.as_ref().and_then(|report| report.error.as_deref());
        Some(match self.cause? {
            AttemptCause::FrameworkError
            | AttemptCause::ApplicationError
            | AttemptCause::NoProgress => error?,
            AttemptCause::OutputLost => "Its output was lost while another task still needed it.",
            AttemptCause::ServiceBusy => "The container rejected it.",
            AttemptCause::NodeFailed => "Its container was lost.",
            AttemptCause::InternalPreemption => "Its input was lost, so it gave up its slot.",
            AttemptCause::InputChanged => {
                "A producer ran again and wrote other records than it had read."
            }
            AttemptCause::TerminatedByClient => "The DAG was killed.",
            AttemptCause::TerminatedAtShutdown => "The DAG failed.",
            AttemptCause::TerminatedAtRecovery => "The master restarted.",
            AttemptCause::TerminatedEffectiveSpeculation => "Its speculative copy finished first.",
            AttemptCause::TerminatedIneffectiveSpeculation => {
                "The attempt that it was a copy of finished first."
            }
        })
    }
}

impl TaskView {
    pub(super) fn diagnostics(&self) -> Vec<String> {
        let mut previous = "";
        let mut describe = |(number, attempt): (usize, &'_ AttemptView)| match attempt.state {
            AttemptState::Failed => {
                let error = self.attempts[number].diagnostic().unwrap_or_default();
                // Four copies of one stack trace would bury everything else.
                let shown = if std::mem::replace(&mut previous, error) == error {
                    error.lines().next().unwrap_or_default()
                } else {
                    error
                };
                Some(format!("TaskAttempt {number} failed, info=[{shown}]"))
            }
            AttemptState::Killed => Some(format!("TaskAttempt {number} killed")),
            AttemptState::Starting | AttemptState::Running | AttemptState::Succeeded => None,
        };
        self.attempts.iter().enumerate().filter_map(&mut describe).collect_vec()
    }
}

fn limit_exceeded(counters: Result<Counters>) -> Option<String> {
    counters.err().map(|error| format!("Counters limit exceeded: {error}"))
}

impl DagView {
    pub(super) fn vertex_diagnostics(&self, index: u32) -> Vec<String> {
        let (info, vertex) = (&self.graph.vertices[index as usize], &self.vertices[index as usize]);
        let progress = vertex.progress();
        let (failed, total) = (progress.failed_task_count, progress.total_task_count);
        let mut lines = vertex.notes.clone();
        if failed > 0 {
            for (task, view) in
                vertex.tried_tasks().filter(|(_, task)| task.failed).take(MOST_QUOTED)
            {
                lines.push(format!(
                    "Task failed, taskId={}, diagnostics=[{}]",
                    task_id(self.number, index, task),
                    view.diagnostics().join(", ")
                ));
            }
            if let more @ 1.. = (failed as usize).saturating_sub(MOST_QUOTED) {
                lines.push(format!("{more} more tasks failed"));
            }
        }
        match vertex.cause {
            None if failed > 0 && vertex.state == VertexState::Succeeded => lines.push(format!(
                "Vertex succeeded as percentage of failed tasks (failed/total) ({failed}/{total}) is within the threshold of {}",
Decimal(info.max_failed_percent)
            )),
            None => {}
            Some(VertexCause::CounterLimitsExceeded) => lines.extend(limit_exceeded(vertex.counters())),
            Some(cause) => {
                if vertex.state == VertexState::Killed {
                    lines.push(format!("Vertex received Kill while in {} state.", vertex.ended_from));
                }
                lines.push(format!("Vertex did not succeed due to {cause}, failedTasks:{failed} killedTasks:{}", progress.killed_task_count));
                lines.push(format!("Vertex {} [{}] killed/failed due to:{cause}", vertex_id(self.number, index), info.name));
            }
        }
        lines
    }

    pub(super) fn diagnostics(&self) -> Vec<String> {
        let mut lines = self.notes.clone();
        let Some(cause) = self.cause else { return lines };
        match cause {
            DagCause::CounterLimitsExceeded => {
                lines.extend(limit_exceeded(self.counters()));
                return lines;
            }
            DagCause::DagKill => {
                lines.push(format!(
                    "Dag received [DAG_TERMINATE, DAG_KILL] in {} state.",
                    self.ended_from
                ));
                lines.push(format!("Sending client kill to dag {}", dag_id(self.number)));
            }
            DagCause::VertexFailure | DagCause::CommitFailure | DagCause::InputChanged => {}
        }
        let [failed, killed] = [(VertexState::Failed, "failed"), (VertexState::Killed, "killed")]
            .map(|(state, verb)| {
                let ended: Vec<u32> = (0..)
                    .zip(&self.vertices)
                    .filter(|(_, vertex)| vertex.state == state)
                    .map(|(index, _)| index)
                    .collect_vec();
                for &index in ended.iter().take(MOST_QUOTED) {
                    let (name, id) = (self.vertex_name(index), vertex_id(self.number, index));
                    lines.push(format!(
                        "Vertex {verb}, vertexName={name}, vertexId={id}, diagnostics=[{}]",
                        self.vertex_diagnostics(index).join(", ")
                    ));
                }
                ended.len()
            });
        lines.push(format!(
            "DAG did not succeed due to {cause}. failedVertices:{failed} killedVertices:{killed}"
        ));
        lines
    }

    pub(super) fn explain(
        &self,
        Reason { kind, vertex, task, attempt, container }: Reason,
    ) -> AttemptReason {
        let vertex = self.vertex_name(vertex);
        let which =
            attempt.map_or("An earlier job's attempt".into(), |number| format!("Attempt {number}"));
        let place =
            container.map_or(String::new(), |container| format!(" with container {container}"));
        let text = match kind {
            ReasonKind::Retry => format!("{which} failed."),
            ReasonKind::Timeout => format!("{which} timed out."),
            ReasonKind::Rejected => format!("{which} was rejected by its container."),
            ReasonKind::Speculation => {
                format!("{which} had run twice as long as the median of its finished siblings.")
            }
            ReasonKind::ContainerLost => format!("{which} was lost{place} while it ran."),
            ReasonKind::OutputLost => format!(
                "{which} had succeeded, but its output was lost{place} and is still needed."
            ),
            ReasonKind::InputLost => {
                format!("It had to wait for task {task} of {vertex}, whose output was lost{place}.")
            }
            ReasonKind::InputChanged => format!(
                "Task {task} of {vertex} ran again and wrote other records than this task had read."
            ),
            ReasonKind::MasterRestart => format!("{which} was lost when the master restarted."),
        };
        AttemptReason { kind, vertex: vertex.into(), task, attempt, container, text }
    }
}

/// Tez's note on a vertex that had succeeded and has work to do again.
pub(crate) fn rerunning_note(dag: u32, vertex: u32, name: &str) -> String {
    format!("Vertex re-running, vertexName={name}, vertexId={}", vertex_id(dag, vertex))
}
