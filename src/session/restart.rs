//! The master's restart: what goes with the old one, and how the new one is told the rest.

use super::core::{Core, Timer};
use crate::Time;
use crate::history::{self, AttemptCause, AttemptRef, DagState, Notice};
use crate::master::{AttemptId, Event};
use crate::sim::Pace;
use crate::sim::TimerKey;

/// A time when the master is down.
pub(super) struct Outage {
    /// What clients and commits have told it in the meantime.
    pub deferred: Vec<Event>,
    pub end: TimerKey,
}

impl Core {
    /// The master forgets everything, and its attempts and containers go with it.
    pub fn crash(&mut self, down: Time) {
        self.send(Event::Crash);
        self.held_back.clear();
        let at_ms = self.clock.now();
        let end = self.set_timer(at_ms + down, Pace::Work, Timer::MasterUp);
        self.outage = Some(Outage { deferred: Vec::new(), end });
        self.notify(|| Notice::Master { at_ms, down: true });
        for number in self.unfinished_now() {
            for id in self.live_attempts(number) {
                self.end_attempt(id, Some(AttemptCause::TerminatedAtRecovery));
            }
            self.record(number, history::Event::MasterDown(true));
        }
    }

    fn live_attempts(&self, number: u32) -> Vec<AttemptId> {
        let job = &self.jobs[&number];
        let mut record = job.record.borrow_mut();
        let mut live = Vec::new();
        for (vertex, index) in record.view(Time::MAX).vertices.iter().zip(0..) {
            for (task, tried) in vertex.tried_tasks() {
                let numbers = (0..).zip(&tried.attempts).filter(|(_, attempt)| attempt.is_live());
                live.extend(numbers.map(|(attempt, _)| AttemptId {
                    run: job.run,
                    attempt: AttemptRef(index, task, attempt),
                }));
            }
        }
        live
    }

    /// A new master takes up every unfinished DAG from its history, those that had started first.
    pub fn recover(&mut self) {
        let Some(Outage { deferred, end }) = self.outage.take() else { return };
        self.clock.cancel(end);
        let at_ms = self.clock.now();
        self.notify(|| Notice::Master { at_ms, down: false });
        for number in self.unfinished_now() {
            self.record(number, history::Event::MasterDown(false));
            for id in self.live_attempts(number) {
                self.record(
                    number,
                    history::Event::Ended(
                        id.attempt,
                        Some(AttemptCause::TerminatedAtRecovery),
                        None,
                    ),
                );
            }
        }
        let submissions = self
            .unfinished
            .iter()
            .map(|number| &self.jobs[number])
            .map(|job| (job.record.borrow().latest().state, job.run, job.graph.clone()));
        let (queued, started): (Vec<_>, Vec<_>) =
            submissions.partition(|(state, ..)| *state == DagState::Submitted);
        started
            .into_iter()
            .chain(queued)
            .for_each(|(_, run, graph)| self.send(Event::Submit(run, graph)));
        deferred.into_iter().for_each(|event| self.send(event));
    }
}
