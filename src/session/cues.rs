//! Finds the faults that an attempt or a DAG's progress sets off, without looking at them all.

use crate::sim::{At, Fault, FaultKind};
use dagling_kernel::sort::sorted;

/// The cues below this one are task indices, and those above it are shares of progress.
const ANY_ATTEMPT: u64 = 1 << 32;

fn of_progress(share: f64) -> u64 {
    ANY_ATTEMPT + 1 + share.abs().to_bits()
}

/// Each is a cue and the index of a fault. They are sorted.
#[derive(Default)]
pub(super) struct Cues(Vec<(u64, u32)>);

impl Cues {
    pub fn add(&mut self, fault: &Fault, index: usize) {
        let cue = match fault.at {
            Some(At::Progress(due)) => of_progress(due),
            _ if fault.is_timed() => return,
            _ if fault.kind == FaultKind::Random => ANY_ATTEMPT,
            _ => fault.task.unwrap_or_default().into(),
        };
        self.0.insert(self.place(cue, index), (cue, index as u32));
    }

    /// For a fault that was due at this share of progress, and has fired.
    pub fn remove(&mut self, due: f64, index: usize) {
        self.0.remove(self.place(of_progress(due), index));
    }

    /// The faults that lie in wait for a task with this index, in any vertex.
    pub fn for_task(&self, task: u32) -> Vec<u32> {
        let mut faults = Vec::new();
        for cue in [task.into(), ANY_ATTEMPT] {
            self.within(cue, cue).for_each(|index| faults.push(index));
        }
        faults
    }

    /// In the order they were declared.
    pub fn due_by(&self, progress: f64) -> Vec<u32> {
        sorted(&mut self.within(of_progress(0.0), of_progress(progress)))
    }

    fn place(&self, cue: u64, index: usize) -> usize {
        self.0.partition_point(|entry| *entry < (cue, index as u32))
    }

    fn within(&self, first: u64, last: u64) -> impl Iterator<Item = u32> {
        self.0[self.place(first, 0)..self.place(last + 1, 0)].iter().map(|entry| entry.1)
    }
}
