//! Which RDD calls a sweep may vary, and what each call shows of how its input was computed.
//!
//! Calls are known by their names in Spark, so the rules hold for every front end.

use super::node::{Dependency, Layout};
use super::{Action, Call, Lineages, Node, actions};
use crate::collect::CollectVec;
use crate::shuffle::Placement;
use crate::sim::{Perturber, Site, SiteKind, is_among};
use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::Display;
use std::ops::Range;
use std::rc::Rc;

/// What a job can see of a node, as bits.
pub(crate) mod shows {
    /// How many partitions it has.
    pub const COUNT: u8 = 1;
    /// Which records are in which partition.
    pub const CUTS: u8 = 2;
    /// The order of its records.
    pub const ROWS: u8 = 4;
    /// The order inside its records, as they are spread out into rows whose order shows.
    pub const VALUES: u8 = 8;
    /// The partitions of all its ancestors.
    pub const LINEAGE: u8 = 16;
}
use shows::*;

const REDUCERS: &str = "reduce fold aggregate treeReduce treeAggregate reduceByKey foldByKey \
    aggregateByKey combineByKey reduceByKeyLocally";
const GROUPS: &str = "groupBy groupByKey cogroup groupWith";
const SHOW_PARTITIONS: &str = "glom mapPartitionsWithIndex mapPartitionsWithSplit sample \
    sampleByKey randomSplit takeSample zip zipWithUniqueId saveAsPickleFile \
    checkpoint pipe runJob";
/// These hand over whole partitions, or order their rows by where the cuts are.
const SHOW_CUTS: &str = "mapPartitions foreachPartition repartition cartesian saveAsTextFile";
const SHOW_ROWS: &str = "take first zipWithIndex lookup top takeOrdered min max \
    topBy takeOrderedBy minBy maxBy";
/// These stop early, so the cuts decide which records the functions above them ever see.
const STOP_EARLY: &str = "take first isEmpty";
const SPREAD_VALUES: &str = "flatMap flatMapValues mapPartitions mapPartitionsWithIndex";

fn shown_by(call: &Call) -> u8 {
    [(SHOW_PARTITIONS, CUTS | ROWS), (SHOW_CUTS, CUTS), (SHOW_ROWS, ROWS)]
        .iter()
        .find(|(names, _)| is_among(&call.name, names))
        .map_or(0, |(_, shown)| *shown)
}

fn kind_of(call: &Call) -> Option<SiteKind> {
    (is_among(&call.name, REDUCERS).then_some(SiteKind::Reducer))
        .or(is_among(&call.name, GROUPS).then_some(SiteKind::Group))
}

/// Whether no function lies between a source and an action, as when a job reads a file's header.
fn is_bare_source(node: &Node, action: &Call) -> bool {
    match &node.dependencies()[..] {
        [] => true,
        [Dependency::Narrow(parent)] if node.call.name == action.name => {
            is_bare_source(parent, action)
        }
        [Dependency::Narrow(parent)] => {
            parent.dependencies().is_empty() && parent.call.name == node.call.name
        }
        _ => false,
    }
}

/// What a perturbed session knows of a node.
pub(super) struct Marks {
    site: Option<Rc<Site>>,
    shown: Cell<u8>,
    /// What its partition count is in a plain run.
    usual_partitions: u32,
}

pub(super) struct Sites {
    perturber: Rc<Perturber>,
    /// The latest call that is a site.
    latest: RefCell<Option<(Rc<Call>, Rc<Site>)>>,
    /// The plain partition count of the source that comes next, if it may be varied.
    next_source: Cell<Option<u32>>,
}

impl Sites {
    pub fn new(perturber: Rc<Perturber>) -> Self {
        Self { perturber, latest: RefCell::default(), next_source: Cell::new(None) }
    }

    /// One call has one site, however many nodes and jobs it makes.
    fn of(&self, call: &Rc<Call>, kind: SiteKind) -> Rc<Site> {
        if let Some((_, site)) =
            self.latest.borrow().as_ref().filter(|latest| Rc::ptr_eq(&latest.0, call))
        {
            return site.clone();
        }
        let site = self.add_numbered_site(&call.name, call, kind);
        self.latest.replace(Some((call.clone(), site.clone())));
        site
    }

    /// Adds the site `name#N`, where `N` counts the sites with that `name` from 1.
    fn add_numbered_site(&self, name: &str, call: &Call, kind: SiteKind) -> Rc<Site> {
        let prefix = format!("{name}#");
        let sites = &self.perturber.sites;
        let number = 1 + sites.borrow().iter().filter(|site| site.id.starts_with(&prefix)).count();
        self.perturber.add_site(format!("{prefix}{number}"), call.to_string(), kind)
    }

    pub fn mark(&self, node: &Rc<Node>) {
        let dependencies = node.dependencies();
        let kind = kind_of(&node.call);
        let (mut site, mut usual_partitions) =
            (kind.map(|kind| self.of(&node.call, kind)), node.partitions);
        let mut shown = shown_by(&node.call);
        match (&dependencies[..], &node.layout, &node.partitioner) {
            ([], ..) => {
                if let Some(usual) = self.next_source.take() {
                    (site, usual_partitions) = (Some(self.of(&node.call, SiteKind::Source)), usual);
                }
            }
            ([Dependency::Narrow(parent)], Layout::Aligned, _) => {
                usual_partitions = parent.usual_partitions();
            }
            // Only these are sure to take their count from `usual_partitions`. Were any other to
            // inherit a changed count, its rows would come in another order.
            _ if kind.is_some() => {}
            _ => shown |= COUNT,
        }
        // A coalesce with a shuffle is a repartition.
        if node.call.name == "coalesce" && matches!(dependencies[..], [Dependency::Shuffle(_)]) {
            shown |= CUTS;
        }
        _ = node.marks.set(Marks { site, shown: Cell::new(0), usual_partitions });
        for dependency in dependencies.iter() {
            dependency.parent().show_to(&node.call, shown);
        }
    }

    /// A front end merges results in the order of the job's tasks, so that order is what varies.
    pub fn prepare(&self, action: &mut Action) {
        let shown = if action.writes_checkpoint { LINEAGE | ROWS } else { shown_by(&action.call) };
        action.node.show_to(&action.call, shown);
        if is_among(&action.call.name, STOP_EARLY) && !is_bare_source(&action.node, &action.call) {
            action.node.show_to(&action.call, CUTS);
        }
        if let Some(kind) = kind_of(&action.call) {
            let tasks = &action.partitions;
            let order = self.of(&action.call, kind).arrivals(&vec![0; tasks.len()], tasks);
            action.partitions = order.iter().map(|&task| tasks[task as usize]).collect_vec();
        }
    }
}

impl Lineages {
    /// The partition count for the source that `call` is about to make, which would have `usual`.
    /// A source whose front end does not ask is never varied.
    pub fn source_partitions(&self, call: &Rc<Call>, usual: u32) -> u32 {
        let Some(sites) = &self.sites else { return usual };
        let site = sites.of(call, SiteKind::Source);
        site.resizable.set(true);
        sites.next_source.set(Some(usual));
        site.partitions(usual)
    }

    /// Whether the front end must apply `Slicing::Split` to the fold that `call` is about to plan.
    /// This tests a reducer even if the partitions of its input cannot be varied.
    pub fn splits_reducer_input(&self, call: &Call) -> bool {
        let Some(sites) = &self.sites else { return false };
        kind_of(call) == Some(SiteKind::Reducer)
            && sites
                .add_numbered_site(&format!("input of {}", call.name), call, SiteKind::ReducerInput)
                .is_split()
    }
}

impl Node {
    pub(super) fn site(&self) -> Option<&Rc<Site>> {
        self.marks.get()?.site.as_ref()
    }

    /// What a shuffle of this node should take its partition count from.
    pub fn usual_partitions(&self) -> u32 {
        self.marks.get().map_or(self.partitions, |marks| marks.usual_partitions)
    }

    /// The positions, out of a source's `len` records, that a partition holds.
    pub fn slice(&self, len: u64, partition: u32) -> Range<u64> {
        (self.site().and_then(|site| site.slice(len, self.partitions, partition, 0)))
            .unwrap_or_else(|| actions::slice(len, self.partitions, partition))
    }

    /// `show_to` for the driver's queries, which have no `Call`.
    pub fn show(self: &Rc<Self>, shown: u8) {
        let query = if shown == COUNT { "a query of the partition count" } else { "toDebugString" };
        self.show_to(&query, shown);
    }

    /// Records that `observer` depends on the `shown` properties of the node, and holds the sites
    /// that decide them.
    fn show_to(self: &Rc<Self>, observer: &dyn Display, shown: u8) {
        let hold = |held_by: &OnceCell<String>| _ = held_by.get_or_init(|| observer.to_string());
        let mut stack = vec![(self.clone(), shown)];
        while let Some((node, shown)) = stack.pop() {
            let Some(marks) = node.marks.get() else { continue };
            let mut shown = shown & !marks.shown.replace(marks.shown.get() | shown);
            if shown == 0 {
                continue;
            }
            match &marks.site {
                Some(site) if site.kind == SiteKind::Source => {
                    if shown & (CUTS | LINEAGE) != 0 {
                        hold(&site.held_by);
                    }
                    if shown & COUNT != 0 {
                        hold(&site.count_held_by);
                    }
                }
                Some(site) if shown & VALUES != 0 => hold(&site.held_by),
                _ => {}
            }
            if shown & ROWS != 0 && is_among(&node.call.name, SPREAD_VALUES) {
                shown |= VALUES;
            }
            for dependency in node.dependencies().iter() {
                let above = match dependency {
                    Dependency::Narrow(_) => shown,
                    // A sort's bounds come from a sample of each partition.
                    Dependency::Shuffle(shuffle)
                        if shown & (COUNT | CUTS) != 0
                            && (matches!(
                                shuffle.partitioner.placement,
                                Placement::Range { .. }
                            ) || is_among(&shuffle.call.name, "sortBy sortByKey")) =>
                    {
                        shown | CUTS
                    }
                    // Where a key goes does not depend on where it came from.
                    Dependency::Shuffle(_) => shown & !(COUNT | CUTS),
                };
                stack.push((dependency.parent().clone(), above));
            }
        }
    }
}
