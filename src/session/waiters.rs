//! Callers that wait for a DAG to end, or for their time to be up.

use super::core::{Callback, Core, Timer};
use crate::Time;
use crate::history::{DagStatus, StatusOption};
use crate::sim::Pace;

/// Somebody who waits for a DAG to end.
pub(crate) struct Waiter {
    pub timeout: Option<Time>,
    /// Whether the clock should move for the timeout's sake alone.
    pub moves_clock: bool,
    /// `None` if no status is wanted.
    pub options: Option<Vec<StatusOption>>,
    pub settle: Box<dyn FnOnce(Option<Box<DagStatus>>)>,
}

impl Core {
    pub fn add_waiter(&mut self, dag: u32, waiter: Waiter) {
        let id = self.next_serial();
        let pace = if waiter.moves_clock { Pace::Awaited } else { Pace::Passive };
        let timer = waiter
            .timeout
            .map(|timeout| self.set_timer(self.clock.now() + timeout, pace, Timer::Poll(dag, id)));
        self.running_job(dag).waiters.push((id, timer, waiter));
    }

    pub fn expire_waiter(&mut self, dag: u32, id: u64) {
        let waiters = &mut self.running_job(dag).waiters;
        if let Some(position) = waiters.iter().position(|waiter| waiter.0 == id) {
            let (_, _, waiter) = waiters.remove(position);
            self.settle(dag, waiter);
        }
    }

    /// The status is taken now, as the DAG might be rerun before the waiter hears.
    pub fn settle(&mut self, dag: u32, waiter: Waiter) {
        let memory = waiter
            .options
            .as_ref()
            .filter(|options| options.contains(&StatusOption::GetMemoryUsage))
            .map(|_| self.memory_usage(dag));
        let mut record = self.jobs[&dag].record.borrow_mut();
        let status = (waiter.options)
            .map(|options| Box::new(record.view(Time::MAX).status(&options, memory)));
        self.callbacks.push_back(Callback::Settle(Box::new(move || (waiter.settle)(status))));
    }
}
