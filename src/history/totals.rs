//! Adds up the counters of a task, a vertex and a DAG.

use super::reducer::{AttemptView, DagView, TaskView, VertexView};
use super::{AttemptState, ReasonKind};
use crate::counters::{DAG_COUNTER, TASK_COUNTER};
use crate::error::Result;
use crate::{Counters, Time};

/// The sums over a vertex's first tasks. They are kept until one of those tasks changes, and tasks
/// run roughly in order, so that a client which polls does not pay for every task each time.
#[derive(Clone, Default)]
pub(crate) struct Totals {
    pub(super) tasks: u32,
    counters: Counters,
    attempts: AttemptTotals,
}

impl DagView {
    pub fn counters(&self) -> Result<Counters> {
        let mut counters = Counters::default();
        let mut attempts = AttemptTotals::default();
        for totals in self.vertices.iter().map(VertexView::totals) {
            counters.merge(&totals.counters);
            attempts.merge(&totals.attempts);
        }
        counters.check_limits(0)?;
        attempts.add_to(&mut counters);
        Ok(counters)
    }
}

impl VertexView {
    pub(super) fn counters(&self) -> Result<Counters> {
        let counters = self.totals().counters;
        counters.check_limits(0).map(|()| counters)
    }

    /// Always in the order of the tasks, so that fractions round alike however often it is asked.
    fn totals(&self) -> Totals {
        let mut totals = self.settled.take();
        let mut settled = None;
        for index in totals.tasks..self.active_below {
            let Some(task) = self.tasks.get(&index) else { continue };
            if settled.is_none() && task.attempts.iter().any(AttemptView::is_live) {
                settled = Some(totals.clone());
            }
            totals.tasks = index + 1;
            task.add_counters(&mut totals.counters);
            task.attempts.iter().for_each(|attempt| totals.attempts.add(attempt));
        }
        self.settled.set(settled.unwrap_or_else(|| totals.clone()));
        totals
    }
}

impl TaskView {
    pub(super) fn add_counters(&self, counters: &mut Counters) {
        if let Some(report) = self.accepted().and_then(|(_, attempt)| attempt.report.as_ref()) {
            counters.merge(&report.counters);
        }
        let copies = self.attempts.iter().filter(|attempt| {
            attempt.reason.is_some_and(|reason| reason.kind == ReasonKind::Speculation)
        });
        if let count @ 1.. = copies.count() {
            counters.add(TASK_COUNTER, "NUM_SPECULATIONS", count as f64);
        }
    }
}

/// The DAG's own counters. Despite Tez's names for them, they count attempts.
#[derive(Clone, Default)]
struct AttemptTotals(
    /// Those that were launched, succeeded, failed, were killed, were useful and were wasted.
    [Tally; 6],
);

#[derive(Clone, Copy, Default)]
struct Tally {
    attempts: u32,
    time: Time,
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        Self { attempts: self.attempts + other.attempts, time: self.time + other.time }
    }
}

impl AttemptTotals {
    fn add(&mut self, attempt: &AttemptView) {
        let duration = attempt.end.zip(attempt.start).map(|(end, start)| end - start);
        let kinds = [
            attempt.start.is_some(),
            attempt.once_succeeded,
            attempt.state == AttemptState::Failed,
            attempt.state == AttemptState::Killed,
            attempt.state == AttemptState::Succeeded,
            attempt.cause.is_some() && duration.is_some(),
        ];
        for (tally, applies) in self.0.iter_mut().zip(kinds) {
            if applies {
                *tally = tally.plus(Tally { attempts: 1, time: duration.unwrap_or_default() });
            }
        }
    }

    fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(tally, more)| *tally = tally.plus(*more));
    }

    fn add_to(self, counters: &mut Counters) {
        let count = |tally: &Tally| (tally.attempts, f64::from(tally.attempts));
        let time = |tally: &Tally| (tally.attempts, tally.time.ms());
        let [launched, succeeded, failed, killed, useful, wasted] = self.0;
        for (name, (touched, value)) in [
            ("TOTAL_LAUNCHED_TASKS", count(&launched)),
            ("NUM_SUCCEEDED_TASKS", count(&succeeded)),
            ("NUM_FAILED_TASKS", count(&failed)),
            ("NUM_KILLED_TASKS", count(&killed)),
            ("NUM_WASTED_TASKS", count(&wasted)),
            ("WALL_CLOCK_MILLIS", time(&useful.plus(wasted))),
            ("DURATION_SUCCEEDED_TASKS_MILLIS", time(&succeeded)),
            ("DURATION_FAILED_TASKS_MILLIS", time(&failed)),
            ("DURATION_KILLED_TASKS_MILLIS", time(&killed)),
            ("DURATION_USEFUL_TASKS_MILLIS", time(&useful)),
            ("DURATION_WASTED_TASKS_MILLIS", time(&wasted)),
        ] {
            if touched > 0 {
                counters.add(DAG_COUNTER, name, value);
            }
        }
    }
}
