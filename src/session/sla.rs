//! Oozie's SLA events. A miss is raised when its deadline passes, without waiting for the DAG.

use super::core::{Core, Timer};
use crate::Time;
use crate::graph::Sla;
use crate::history::{DagState, Event, SlaEvent};
use crate::master::RunId;
use crate::sim::{Clock, Pace, TimerKey};

#[derive(Clone, Copy)]
pub(super) enum Deadline {
    Start,
    Duration,
    End,
}

pub(super) struct SlaWatch {
    sla: Option<Sla>,
    /// The timer of each deadline that is neither met nor missed yet.
    pending: [Option<TimerKey>; 3],
    started: bool,
}

impl SlaWatch {
    pub fn new(sla: Option<Sla>) -> Self {
        Self { sla, pending: [None; 3], started: false }
    }

    /// The start deadline of a DAG that was killed in the queue is pending after its run has ended.
    pub fn cancel_timers(&mut self, clock: &mut Clock<Timer>) {
        for timer in self.pending.iter_mut().filter_map(Option::take) {
            clock.cancel(timer);
        }
    }
}

impl Core {
    fn watch(&mut self, run: RunId, deadline: Deadline, allowed: fn(Sla) -> Option<Time>) {
        if let Some(span) = self.running_job(run.dag).sla.sla.and_then(allowed) {
            let timer =
                self.set_timer(self.clock.now() + span, Pace::Passive, Timer::Sla(run, deadline));
            self.running_job(run.dag).sla.pending[deadline as usize] = Some(timer);
        }
    }

    pub fn sla_on_submit(&mut self, run: RunId) {
        let sla = &mut self.jobs.get_mut(&run.dag).expect("a submitted DAG is listed").sla;
        sla.cancel_timers(&mut self.clock);
        sla.started = false;
        self.watch(run, Deadline::Start, |sla| sla.should_start_ms);
        self.watch(run, Deadline::End, |sla| Some(sla.should_end_ms));
    }

    pub fn sla_on_start(&mut self, run: RunId) {
        if !std::mem::replace(&mut self.running_job(run.dag).sla.started, true) {
            self.raise_sla(run, Deadline::Start, true);
            self.watch(run, Deadline::Duration, |sla| sla.max_duration_ms);
        }
    }

    pub fn sla_on_end(&mut self, run: RunId, state: DagState) {
        self.raise_sla(run, Deadline::Duration, true);
        self.raise_sla(run, Deadline::End, state == DagState::Succeeded);
    }

    pub fn raise_sla(&mut self, run: RunId, deadline: Deadline, met: bool) {
        use SlaEvent::*;
        if let Some(timer) = self.running_job(run.dag).sla.pending[deadline as usize].take() {
            self.clock.cancel(timer);
            let events = [[StartMiss, StartMet], [DurationMiss, DurationMet], [EndMiss, EndMet]];
            self.record(run.dag, Event::Sla(events[deadline as usize][usize::from(met)]));
        }
    }
}
