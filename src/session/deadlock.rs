//! Recognises a session whose attempts wait for jobs that cannot run until those attempts end.

use super::Session;
use crate::history::DagState;

impl Session {
    /// Returns a diagnostic if the session is deadlocked, given that `blocked_count` of its running
    /// attempts and commits wait for its own jobs. Call it directly after a step.
    pub(crate) fn diagnose_deadlock(&self, blocked_count: usize) -> Option<String> {
        let core = self.core();
        if !core.driver.is_following_real_time() || blocked_count < core.activities.len() {
            return None;
        }
        let metrics = core.metrics();
        let is_suspended =
            |dag: &u32| core.jobs[dag].record.borrow().latest().state == DagState::Suspended;
        let cause = if metrics.busy_slots == metrics.total_slots {
            format!("no slot is free (totalSlots is {})", metrics.total_slots)
        } else if core.unfinished.iter().any(is_suspended) {
            // The user may still resume the job that they wait for, or one that it is queued behind.
            return None;
        } else if metrics.queued_attempts > 0 {
            format!("no container is free (containers is {})", core.options.containers)
        } else if core.master.waiting().next().is_some() {
            format!("it is queued (maxConcurrentDAGs is {})", core.options.max_concurrent_dags)
        } else {
            "that job needs one of them to end first".into()
        };
        Some(format!(
            "Deadlock: every running task or commit awaits a job of this session that cannot \
             finish, as {cause}. Await that job outside the DAG, or run it in another session."
        ))
    }
}
