//! Why a DAG did not succeed, for the errors of the Rust APIs.

use super::StatusClient;
use crate::history::{AttemptState, TaskState};

impl StatusClient {
    /// Leads with the user's own error, where Tez's diagnostics would bury it.
    pub(crate) fn explain_failure(&self) -> String {
        let status = self.status_despite_limits(&[]);
        let job = format!("{} ({}) {}", status.id, status.name, status.state);
        let vertices = self.graph().vertices.into_iter();
        let failed = vertices.filter(|vertex| vertex.progress.failed_task_count > 0);
        let mut tasks = failed.flat_map(|vertex| self.tasks(&vertex.name).unwrap_or_default());
        let task = tasks.find(|task| task.state == TaskState::Failed);
        let attempts = task.map(|task| task.attempts).unwrap_or_default();
        match attempts.iter().rfind(|attempt| attempt.state == AttemptState::Failed) {
            Some(last) => format!(
                "{}\n{job} after {} attempt(s) of that task",
                last.diagnostics.join("\n"),
                attempts.len()
            ),
            None => format!("{job}: {}", status.diagnostics.join("\n")),
        }
    }
}
