use super::{DagState, DagView, Entry, Event};
use crate::Time;
use std::rc::Rc;

/// One DAG's events. The reducer runs only when somebody asks, and only over what is new to it.
pub(crate) struct DagRecord {
    pub number: u32,
    pub name: String,
    pub entries: Vec<Entry>,
    /// The entries that changed the DAG's state, so that listing DAGs replays nothing.
    milestones: Vec<Milestone>,
    /// The reducer's state and how many entries it has seen, for the present and for the past.
    /// They are apart so that playing a history back while it grows replays neither from the start.
    replays: [Option<(Rc<DagView>, usize)>; 2],
}

#[derive(Clone, Copy)]
pub(crate) struct Milestone {
    pub at: Time,
    pub state: DagState,
    pub run: u32,
}

impl DagRecord {
    pub fn new(number: u32, name: String) -> Self {
        Self { number, name, entries: Vec::new(), milestones: Vec::new(), replays: [None, None] }
    }

    pub fn push(&mut self, entry: Entry) {
        let run = self.milestones.last().map(|milestone| milestone.run);
        let reached = match (&entry.1, run) {
            (_, None) => Some((DagState::Submitted, 0)),
            (Event::Rerun(_), Some(run)) => Some((DagState::Submitted, run + 1)),
            (&Event::Dag(state, _), Some(run)) => Some((state, run)),
            _ => None,
        };
        self.milestones.extend(reached.map(|(state, run)| Milestone { at: entry.0, state, run }));
        self.entries.push(entry);
    }

    /// For a DAG that has ended: a session keeps many, and asks about few. A view that is cheap
    /// to build again is dropped.
    pub fn compact(&mut self) {
        const FEW_ENTRIES: usize = 2000;
        if self.entries.len() <= FEW_ENTRIES {
            self.replays = [None, None];
            self.entries.shrink_to_fit();
        }
    }

    pub fn submitted(&self) -> Time {
        self.milestones[0].at
    }

    /// `None` before the DAG was submitted.
    pub fn milestone(&self, at: Time) -> Option<Milestone> {
        self.milestones[..self.milestones.partition_point(|milestone| milestone.at <= at)]
            .last()
            .copied()
    }

    pub fn latest(&self) -> Milestone {
        *self.milestones.last().expect("a record starts with its DAG's plan")
    }

    /// The DAG after everything that happened up to and at `at`.
    pub fn view(&mut self, at: Time) -> &Rc<DagView> {
        self.try_view(at).expect("events were checked when they were loaded")
    }

    /// Fails with the index of the first entry that does not fit.
    pub(super) fn try_view(&mut self, at: Time) -> Result<&Rc<DagView>, usize> {
        let wanted = self.entries.partition_point(|entry| entry.0 <= at);
        let kept = &mut self.replays[usize::from(wanted < self.entries.len())];
        let replay = kept.take().filter(|replay| replay.1 <= wanted);
        let (mut view, seen) =
            replay.unwrap_or_else(|| (Rc::new(DagView::new(self.number, self.name.clone())), 0));
        for (entry, index) in self.entries[seen..wanted].iter().zip(seen..) {
            Rc::get_mut(&mut view)
                .expect("a view is held only for one answer")
                .apply(entry)
                .ok_or(index)?;
        }
        Ok(&kept.insert((view, wanted)).0)
    }

    /// Takes back the entries from `len` on.
    pub(super) fn truncate(&mut self, len: usize) {
        if len >= self.entries.len() {
            return;
        }
        let entries = std::mem::replace(self, Self::new(self.number, self.name.clone())).entries;
        entries.into_iter().take(len).for_each(|entry| self.push(entry));
    }
}
