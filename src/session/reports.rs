//! What a session says of itself: metrics, its queue, and its history.

use super::core::Core;
use crate::collect::CollectVec;
use crate::history::{DagState, SavedRun, dag_id};
use crate::{HashMap, Time};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    pub now_ms: Time,
    pub containers_launched: u32,
    pub containers_alive: u32,
    pub busy_slots: u32,
    /// The slots of all the containers that may be alive at once.
    pub total_slots: u32,
    /// Attempts that wait for a slot.
    pub queued_attempts: u32,
    /// Measured: the encoded records that count against `maxMemoryBytes`.
    pub stored_bytes: usize,
    pub dags_submitted: u32,
    pub dags_unfinished: usize,
    /// Finished, and not yet purged.
    pub dags_retained: usize,
    pub master_down: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Queue {
    /// The DAGs that cannot move: those that wait for their turn, in order, and then the rest.
    pub dags: Vec<QueuedDag>,
    /// The attempts that wait for a slot, in each container group's order.
    pub attempts: Vec<QueuedAttempt>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct QueuedDag {
    pub id: String,
    pub name: String,
    pub state: DagState,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct QueuedAttempt {
    pub dag_id: String,
    pub vertex: String,
    pub task: u32,
    pub attempt: u32,
    pub container_group: String,
}

/// How much of a session's history has been exported.
#[derive(Default)]
pub struct Cursor {
    events: HashMap<u32, u32>,
    container_serial: u64,
}

impl Core {
    pub fn metrics(&self) -> Metrics {
        let pool = self.master.pool_stats();
        Metrics {
            now_ms: self.clock.now(),
            containers_launched: pool.launched,
            containers_alive: pool.alive,
            busy_slots: pool.busy_slots,
            total_slots: self.options.containers * self.options.slots_per_container,
            queued_attempts: pool.queued,
            stored_bytes: self.environment.store.used(),
            dags_submitted: self.submitted,
            dags_unfinished: self.unfinished.len(),
            dags_retained: self.finished.len(),
            master_down: self.outage.is_some(),
        }
    }

    pub fn queue(&self) -> Queue {
        let state = |dag: u32| self.jobs[&dag].record.borrow().latest().state;
        let entry = |dag: u32, reason: &str| QueuedDag {
            id: dag_id(dag),
            name: self.jobs[&dag].record.borrow().name.clone(),
            state: state(dag),
            reason: reason.into(),
        };
        let suspended: Vec<u32> = self
            .unfinished
            .iter()
            .copied()
            .filter(|&dag| state(dag) == DagState::Suspended)
            .collect_vec();
        let full = format!(
            "maxConcurrentDAGs is {}, and that many have started; {} of them are suspended",
            self.options.max_concurrent_dags,
            suspended.len()
        );
        let mut dags: Vec<QueuedDag> =
            self.master.waiting().map(|run| entry(run.dag, &full)).collect_vec();
        dags.extend(
            self.held_back
                .iter()
                .map(|run| entry(run.dag, "an earlier job is computing data that this one needs")),
        );
        match self.outage {
            Some(_) => {
                dags.extend(self.unfinished.iter().map(|&dag| entry(dag, "the master is down")))
            }
            None => dags.extend(suspended.into_iter().map(|dag| entry(dag, "it is suspended"))),
        }
        let attempts = self.master.queued_attempts().map(|(id, group)| QueuedAttempt {
            dag_id: dag_id(id.run.dag),
            vertex: self.jobs[&id.run.dag].graph.vertices[id.attempt.0 as usize].name.clone(),
            task: id.attempt.1,
            attempt: id.attempt.2,
            container_group: group.into(),
        });
        Queue { dags, attempts: attempts.collect_vec() }
    }

    pub fn export(&self, cursor: &mut Cursor) -> SavedRun {
        cursor.events.retain(|dag, _| self.jobs.contains_key(dag));
        let dags = self.jobs_in_order().into_iter().filter_map(|job| {
            let record = job.record.borrow();
            let sent = cursor.events.insert(record.number, record.entries.len() as u32).unwrap_or(0)
                as usize;
            (sent < record.entries.len()).then(|| record.save(sent))
        });
        let dags = dags.collect_vec();
        let unsent = &self.container_log[self
            .container_log
            .partition_point(|(serial, _)| *serial <= cursor.container_serial)..];
        cursor.container_serial =
            unsent.last().map_or(cursor.container_serial, |(serial, _)| *serial);
        let mut run = SavedRun::new(
            self.clock.now(),
            dags,
            unsent.iter().map(|(_, event)| event.clone()).collect_vec(),
        );
        self.path_redactor.redact_run(&mut run);
        run
    }
}
