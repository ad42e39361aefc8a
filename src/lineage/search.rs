//! Finds the stages of a job: all that have to run, and some or all of those above them.

use super::node::Shuffle;
use super::stage::Walk;
use super::{Lineages, Node};
use crate::HashMap;
use crate::collect::CollectVec;
use dagling_kernel::sort::order_by;
use std::collections::hash_map::Entry;
use std::rc::Rc;

/// A job lists this many stages, and walks this many nodes, that it has no need to run. Without
/// a bound, each round of a loop would cost as much as all the rounds before it.
const SPARE_STAGES: usize = 64;
/// Where there are more than that, the nearest few say as much, and the session keeps every job.
const NEAREST_STAGES: usize = 8;
const SPARE_NODES: usize = 1024;

pub(super) struct Stage {
    /// The shuffle that it writes; `None` for the last stage.
    pub shuffle: Option<Rc<Shuffle>>,
    /// Empty if the search did not look into this stage.
    pub walk: Walk,
}

impl Stage {
    /// Above the numbers of all the stages that feed it.
    pub fn number(&self) -> u32 {
        self.shuffle.as_ref().map_or(u32::MAX, |shuffle| shuffle.number)
    }
}

pub(super) struct Search<'a> {
    lineages: &'a Lineages,
    last: &'a Rc<Node>,
    is_cached: &'a dyn Fn(&Node) -> bool,
    /// Each with whether it has been looked into.
    found: Vec<(Stage, bool)>,
    /// By shuffle number.
    indices: HashMap<u32, u32>,
    to_run: Vec<usize>,
    spare_stages: usize,
    spare_nodes: usize,
    left_some_out: bool,
}

impl<'a> Search<'a> {
    /// The stages above `last`, producers first, and whether those are all of them.
    pub fn run(
        lineages: &'a Lineages,
        last: &'a Rc<Node>,
        is_cached: &'a dyn Fn(&Node) -> bool,
        whole: bool,
    ) -> (Vec<Stage>, bool) {
        let search = |stages, nodes| Self::within(lineages, last, is_cached, stages, nodes);
        match if whole { search(usize::MAX, usize::MAX) } else { search(SPARE_STAGES, SPARE_NODES) }
        {
            (stages, false) if stages.len() > SPARE_STAGES => search(NEAREST_STAGES, SPARE_NODES),
            found => found,
        }
    }

    fn within(
        lineages: &'a Lineages,
        last: &'a Rc<Node>,
        is_cached: &'a dyn Fn(&Node) -> bool,
        spare_stages: usize,
        spare_nodes: usize,
    ) -> (Vec<Stage>, bool) {
        let mut search = Search {
            lineages,
            last,
            is_cached,
            found: vec![(Stage { shuffle: None, walk: Walk::default() }, false)],
            indices: HashMap::default(),
            to_run: vec![0],
            spare_stages,
            spare_nodes,
            left_some_out: false,
        };
        while let Some(index) = search.to_run.pop() {
            search.look_into(index, true);
        }
        let mut index = 0;
        while index < search.found.len() {
            search.look_into(index, false);
            index += 1;
        }
        let order = order_by(&mut search.found.iter().map(|(stage, _)| stage.number().into()));
        let mut found: Vec<_> =
            search.found.into_iter().map(|(stage, _)| Some(stage)).collect_vec();
        let stages = order.iter().filter_map(|&index| found[index as usize].take()).collect_vec();
        (stages, !search.left_some_out)
    }

    fn look_into(&mut self, index: usize, runs: bool) {
        let (Stage { shuffle, .. }, looked) = &mut self.found[index];
        if std::mem::replace(looked, true) {
            return;
        }
        let is_described = shuffle.as_ref().is_some_and(|shuffle| shuffle.stage.borrow().is_some());
        if !runs && self.spare_stages == 0 && is_described {
            self.left_some_out = true;
            return;
        }
        let last = shuffle.as_ref().map_or(self.last, |shuffle| &shuffle.parent);
        let mut walk = self.lineages.walk(last, self.is_cached, &mut self.spare_nodes);
        self.left_some_out |= walk.cut_short;
        walk.shuffles.retain(|(shuffle, covered)| self.reach(shuffle, runs && !covered));
        self.found[index].0.walk = walk;
    }

    /// Lists the stage that writes a shuffle. False if it is not `needed` and there is no room.
    fn reach(&mut self, shuffle: &Rc<Shuffle>, needed: bool) -> bool {
        let index = match self.indices.entry(shuffle.number) {
            Entry::Occupied(index) => *index.get(),
            Entry::Vacant(_) if !needed && self.spare_stages == 0 => {
                self.left_some_out = true;
                return false;
            }
            Entry::Vacant(index) => {
                self.spare_stages -= usize::from(!needed);
                self.found
                    .push((Stage { shuffle: Some(shuffle.clone()), walk: Walk::default() }, false));
                *index.insert(self.found.len() as u32 - 1)
            }
        };
        if needed && !shuffle.shelf.is_complete() {
            self.to_run.push(index as usize);
        }
        true
    }
}
