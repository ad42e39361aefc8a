//! The application master: pure state machines and scheduling.
//!
//! It hears `(now, event)` and answers with commands. It has no clock, no randomness, no records
//! and no user code, so any race can be written down as a list of events.

mod attempt;
mod dag;
mod demand;
mod invariants;
mod policy;
mod pool;
mod protocol;
#[cfg(test)]
mod races;
mod state;

pub use policy::DagPriority;
pub(crate) use pool::PoolStats;
pub(crate) use protocol::*;

use crate::history::{AttemptCause, ContainerChange, Reason, ReasonKind};
use crate::{HashMap, Time};
use pool::Pool;
use state::DagRun;
use std::collections::VecDeque;

#[derive(Clone, Copy)]
pub(crate) struct Config {
    pub containers: u32,
    pub slots_per_container: u32,
    pub container_launch: Time,
    pub container_idle: Time,
    pub max_failed_attempts: u32,
    /// Lost output spends no attempts. For sweeps, which lose each output a bounded number of times.
    pub forgives_losses: bool,
    pub max_concurrent_dags: u32,
    pub priority: DagPriority,
    pub speculation: bool,
}

pub(crate) struct Master {
    config: Config,
    pool: Pool,
    /// Unfinished DAGs by number. Never iterated to make a decision.
    dags: HashMap<u32, Box<DagRun>>,
    waiting: VecDeque<RunId>,
    admissions: u64,
}

/// What a transition may touch besides its own DAG.
struct Cx<'a> {
    now: Time,
    config: &'a Config,
    pool: &'a mut Pool,
    out: &'a mut Vec<Command>,
}

impl Master {
    pub fn new(config: Config) -> Self {
        Self {
            config,
            pool: Pool::new(config),
            dags: HashMap::default(),
            waiting: VecDeque::new(),
            admissions: 0,
        }
    }

    pub fn handle(&mut self, now: Time, event: Event, out: &mut Vec<Command>) {
        match event {
            Event::Submit(run, graph) => {
                self.dags.insert(run.dag, Box::new(DagRun::new(run, graph)));
                self.waiting.push_back(run);
            }
            Event::Dag(run, event) => {
                let retry = self.with_dag(now, run, out, |dag, cx| dag.handle(event, cx)).flatten();
                if let Some((vertex, task)) = retry {
                    // As in Tez, the freed slot is given away before the retry asks for one.
                    self.fill_slots(now, out);
                    self.with_dag(now, run, out, |dag, cx| dag.release(vertex, task, cx));
                }
            }
            Event::Loss { container, dags } => self.lose(now, container, dags, out),
            Event::ContainerReady(container) => self.pool.on_ready(now, container, out),
            Event::ContainerIdle(container) => self.pool.on_idle_check(now, container, out),
            Event::Crash => {
                self.pool.stop_all(now, out);
                self.dags.clear();
                self.waiting.clear();
            }
        }
        self.admit(out);
        self.fill_slots(now, out);
        self.pool.provision(now, out);
    }

    /// Runs a transition, then lets the DAG draw the consequences. A run that is not here has
    /// ended, and its late reports and timers mean nothing.
    fn with_dag<T>(
        &mut self,
        now: Time,
        run: RunId,
        out: &mut Vec<Command>,
        transition: impl FnOnce(&mut DagRun, &mut Cx) -> T,
    ) -> Option<T> {
        let dag = self.dags.get_mut(&run.dag).filter(|dag| dag.id == run)?;
        let cx = &mut Cx { now, config: &self.config, pool: &mut self.pool, out };
        let result = transition(dag, cx);
        dag.settle(cx);
        if dag.has_ended() {
            if dag.admission.is_none() {
                // From the back, which is where a closing session kills first.
                let place = self.waiting.iter().rposition(|&other| other == run);
                self.waiting.remove(place.expect("a DAG waits until it is admitted"));
            }
            self.dags.remove(&run.dag);
        }
        Some(result)
    }

    fn lose(
        &mut self,
        now: Time,
        container: Option<u32>,
        dags: Vec<(RunId, Loss)>,
        out: &mut Vec<Command>,
    ) {
        let lane = container.and_then(|index| self.pool.lane_of(index));
        let victims = lane.map(|lane| self.pool.attempts_in(lane)).unwrap_or_default();
        for id in &victims {
            let reason = Reason { container, ..Reason::new(ReasonKind::ContainerLost, id.attempt) };
            self.with_dag(now, id.run, out, |dag, cx| {
                dag.end_attempt(id.attempt, AttemptCause::NodeFailed, Some(reason), cx)
            });
        }
        if let Some(lane) = lane {
            self.pool.stop(now, lane, ContainerChange::Killed, out);
        }
        for (run, loss) in dags {
            self.with_dag(now, run, out, |dag, cx| dag.lose(loss, container, cx));
        }
        for id in victims {
            self.with_dag(now, id.run, out, |dag, cx| dag.release(id.attempt.0, id.attempt.1, cx));
        }
    }

    fn admit(&mut self, out: &mut Vec<Command>) {
        while self.dags.len() - self.waiting.len() < self.config.max_concurrent_dags as usize
            && let Some(run) = self.waiting.pop_front()
        {
            self.admissions += 1;
            self.dags.get_mut(&run.dag).expect("a waiting DAG has not ended").admission =
                Some(self.admissions);
            out.push(Command::Admit(run));
        }
    }

    fn fill_slots(&mut self, now: Time, out: &mut Vec<Command>) {
        while let Some((id, place)) = self.pool.assign() {
            let dag = self.dags.get_mut(&id.run.dag).expect("an ended DAG has no queued attempts");
            dag.launch(
                id.attempt,
                place,
                &mut Cx { now, config: &self.config, pool: &mut self.pool, out },
            );
        }
    }

    pub fn pool_stats(&self) -> PoolStats {
        self.pool.stats()
    }

    /// The succeeded fraction of the tasks that a running DAG needs.
    pub fn progress(&self, dag: u32) -> Option<f64> {
        self.dags.get(&dag).and_then(|dag| dag.progress())
    }

    /// DAGs that wait for their turn, in order.
    pub fn waiting(&self) -> impl Iterator<Item = RunId> {
        self.waiting.iter().copied()
    }

    /// Attempts that wait for a slot, with their container group.
    pub fn queued_attempts(&self) -> impl Iterator<Item = (AttemptId, &str)> {
        self.pool.queued()
    }
}
