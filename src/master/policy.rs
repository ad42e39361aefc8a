//! The master's choices, apart from the state machines that act on them.

use super::pool::Urgency;
use crate::Time;
use crate::graph::AutoParallelism;
use crate::names::named_enum;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

named_enum! {
    /// Which DAG gets a free slot.
    DagPriority {
        /// The one that started first.
        Fifo = "fifo",
        /// Each in turn.
        Concurrent = "concurrent",
    }
}

/// Start-time fair queuing: a DAG's requests take successive turns, beginning no earlier than
/// the turn being served, so DAGs alternate and none can save turns up.
pub(super) fn fair_turn(last_turn: &mut u64, serving: u64, urgency: Urgency) -> u64 {
    if urgency == Urgency::Again {
        return serving;
    }
    *last_turn = serving.max(*last_turn) + 1;
    *last_turn
}

pub(super) const MOST_ATTEMPTS_TO_COPY: u32 = 16;

/// How long an attempt may run before it is copied.
pub(super) fn straggler_threshold(finished_siblings: &Median) -> Option<Time> {
    finished_siblings.twice().filter(|&threshold| threshold > Time::ZERO)
}

/// Tez's formula. It only ever merges neighbouring partitions, a whole number to a task.
pub(super) fn partitions_per_task(
    partitions: u32,
    input_bytes: usize,
    settings: AutoParallelism,
) -> u32 {
    let by_size = (input_bytes as u64).div_ceil(settings.desired_task_input_bytes.max(1).into());
    let wanted = by_size.max(settings.min_task_parallelism.into()).max(1);
    (u64::from(partitions) / wanted).max(1) as u32
}

/// A running median.
#[derive(Default)]
pub(super) struct Median {
    /// As many as `upper`, or one more.
    lower: BinaryHeap<Time>,
    upper: BinaryHeap<Reverse<Time>>,
}

impl Median {
    pub fn add(&mut self, time: Time) {
        self.lower.push(time);
        self.upper.extend(self.lower.pop().map(Reverse));
        if self.upper.len() > self.lower.len() {
            self.lower.extend(self.upper.pop().map(|least| least.0));
        }
    }

    fn twice(&self) -> Option<Time> {
        let lower = *self.lower.peek()?;
        let upper = self.upper.peek().filter(|_| self.upper.len() == self.lower.len());
        Some(lower + upper.map_or(lower, |upper| upper.0))
    }
}
