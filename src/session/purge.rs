//! Forgetting finished DAGs, with the data and container events that were kept for them.

use super::core::{Callback, Core};
use crate::Time;
use crate::history::ContainerChange;
use crate::shuffle::Keep;
use dagling_kernel::sort::sorted;

impl Core {
    pub fn purge_older_than(&mut self, age: Time) -> usize {
        let now = self.clock.now();
        let is_old = |number: &&u32| self.jobs[*number].record.borrow().latest().at + age <= now;
        let count = self.finished.iter().take_while(is_old).count();
        (0..count).for_each(|_| self.forget_oldest());
        // Data that RDDs keep goes with the last job that used it. A checkpoint cannot be made again.
        for shelf in
            self.environment.store.shelves().iter().filter(|shelf| shelf.keep() != Keep::Checkpoint)
        {
            if shelf.idle_since_dag().is_some_and(|dag| dag > 0 && !self.jobs.contains_key(&dag)) {
                shelf.evict();
            }
        }
        count
    }

    pub fn forget_oldest(&mut self) {
        let Some(mut job) = self.finished.pop_front().and_then(|number| self.jobs.remove(&number))
        else {
            return;
        };
        let (number, hook) = (job.run.dag, self.on_purge.clone());
        job.shelves.iter().for_each(|shelf| shelf.clear());
        job.emitted.release();
        job.sla.cancel_timers(&mut self.clock);
        self.callbacks.push_back(Callback::Run(Box::new(move || {
            drop(job);
            hook.into_iter().for_each(|hook| hook(number));
        })));
        if self.container_log.len() > self.container_log.capacity() / 4 * 3 {
            self.trim_container_log();
        }
    }

    /// Drops the events of containers that were gone before the oldest DAG that is left.
    fn trim_container_log(&mut self) {
        let oldest = self
            .jobs
            .values()
            .map(|job| job.record.borrow().submitted())
            .min()
            .unwrap_or(self.clock.now());
        let stopped =
            |change| !matches!(change, ContainerChange::Launched | ContainerChange::Ready);
        let events = self.container_log.iter().map(|(_, event)| event);
        let mut gone = events
            .filter(|event| stopped(event.change) && event.at_ms < oldest)
            .map(|event| event.container);
        let gone = sorted(&mut gone);
        self.container_log.retain(|(_, event)| gone.binary_search(&event.container).is_err());
        self.container_log.reserve(self.container_log.len());
    }
}
