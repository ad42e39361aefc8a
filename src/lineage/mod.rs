//! Spark's lineage: a graph of RDDs, cut into stages at its shuffles.
//!
//! It decides partitioning, stages, skipping and caching, and tells a front end what each task
//! has to compute. It holds no user functions: a front end keeps one for each node, and composes
//! its operators from the few primitives here.

pub(crate) mod actions;
#[cfg(target_arch = "wasm32")]
mod batches;
mod debug;
mod job;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod node;
mod partitioner;
mod perturb;
mod program;
pub(crate) mod sampling;
mod search;
mod stage;
mod task;
mod union;

pub(crate) use job::Action;
#[cfg(target_arch = "wasm32")]
pub(crate) use job::Job;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use native::Numbering;
pub(crate) use node::{Call, Node};
pub(crate) use partitioner::Partitioner;
pub(crate) use perturb::shows;
pub(crate) use program::StepKind;
pub(crate) use task::RddTask;

use crate::Decimal;
use crate::Session;
use crate::collect::CollectVec;
use crate::error::{Result, bad_input};
use crate::graph::MAX_TASKS;
use crate::record::KeyOrder;
use crate::shuffle::Keep;
use crate::sim::Random;
use node::{Dependency, Layout, Shuffle};
use std::cell::Cell;
use std::rc::Rc;

/// Spark's order. RDDs are JavaScript's in wasm, and Rust's everywhere else.
const KEY_ORDER: KeyOrder =
    if cfg!(target_arch = "wasm32") { KeyOrder::Utf16 } else { KeyOrder::RustUtf16 };

/// Makes the nodes of one session, numbering them as Spark does.
pub(crate) struct Lineages {
    session: Session,
    configured_parallelism: Option<u32>,
    /// How many partitions a source has unless it is told.
    pub default_parallelism: u32,
    next_node: Cell<u32>,
    next_shuffle: Cell<u32>,
    next_stage: Cell<u32>,
    /// Each walk over the graph marks the nodes that it has seen with a new number.
    last_walk: Cell<u64>,
    seeds: Cell<Random>,
    sites: Option<perturb::Sites>,
}

fn take_next(counter: &Cell<u32>) -> u32 {
    counter.replace(counter.get() + 1)
}

/// Checks a partition count that a user gave, or that follows from those they gave.
pub(crate) fn partition_count(call: &Call, count: f64, least: u32) -> Result<u32> {
    if f64::from(count as u32) == count && (least.into()..=MAX_TASKS as f64).contains(&count) {
        return Ok(count as u32);
    }
    Err(bad_input!(
        "{} needs a whole number of partitions from {least} to {MAX_TASKS}, not {}",
        call.name,
        Decimal(count)
    ))
}

impl Lineages {
    pub fn new(session: Session) -> Rc<Self> {
        let options = session.config();
        let cores = (options.containers * options.slots_per_container).clamp(2, MAX_TASKS as u32);
        Rc::new(Self {
            sites: session.perturber().map(perturb::Sites::new),
            session,
            configured_parallelism: options.default_parallelism,
            default_parallelism: options.default_parallelism.unwrap_or(cores),
            next_node: Cell::new(0),
            next_shuffle: Cell::new(0),
            next_stage: Cell::new(0),
            last_walk: Cell::new(0),
            seeds: Cell::new(Random::new(&[options.seed])),
        })
    }

    /// For a sample that was given no seed. It follows from the session's, so runs repeat.
    pub fn next_seed(&self) -> u32 {
        let mut seeds = self.seeds.get();
        let seed = seeds.bits() as u32;
        self.seeds.set(seeds);
        seed
    }

    /// Spends ids on RDDs that Spark makes and never shows.
    pub fn skip_ids(&self, count: u32) {
        self.next_node.set(self.next_node.get() + count);
    }

    fn add(
        &self,
        call: &Rc<Call>,
        class: &str,
        layout: Layout,
        dependencies: Vec<Dependency>,
        partitions: u32,
        partitioner: Option<Partitioner>,
    ) -> Rc<Node> {
        let node = Rc::new(Node::new(
            take_next(&self.next_node),
            call.clone(),
            class,
            layout,
            dependencies,
            partitions,
            partitioner,
        ));
        self.sites.iter().for_each(|sites| sites.mark(&node));
        node
    }

    /// A node without parents. `class` is its name in Spark.
    pub fn source(&self, call: &Rc<Call>, class: &str, partitions: u32) -> Rc<Node> {
        self.add(call, class, Layout::Aligned, Vec::new(), partitions, None)
    }

    /// A node whose partition `i` is computed from partition `i` of each parent.
    pub fn aligned(
        &self,
        call: &Rc<Call>,
        class: &str,
        parents: &[Rc<Node>],
        keeps_partitioner: bool,
    ) -> Result<Rc<Node>> {
        let first = &parents[0];
        if let Some(other) = parents.iter().find(|parent| parent.partitions != first.partitions) {
            return Err(bad_input!(
                "{} needs RDDs with equal numbers of partitions, not {} and {}",
                call.name,
                first.partitions,
                other.partitions
            ));
        }
        let partitioner = first.partitioner.clone().filter(|_| keeps_partitioner);
        Ok(self.add(call, class, Layout::Aligned, narrow(parents), first.partitions, partitioner))
    }

    /// A node on `partitioner`. Each parent that is not on it already is shuffled, or every
    /// parent if `always_shuffles`.
    pub fn partitioned(
        &self,
        call: &Rc<Call>,
        class: &str,
        parents: &[Rc<Node>],
        partitioner: &Partitioner,
        always_shuffles: bool,
    ) -> Result<Rc<Node>> {
        let store = self.session.store()?;
        let dependencies = (parents.iter())
            .map(|parent| {
                if parent.is_on(partitioner) && !always_shuffles {
                    return Dependency::Narrow(parent.clone());
                }
                let shelf = store.shelf(Keep::Shuffle, parent.partitions);
                Dependency::Shuffle(Rc::new(Shuffle::new(
                    take_next(&self.next_shuffle),
                    self.next_node.get(),
                    call.clone(),
                    parent.clone(),
                    partitioner.clone(),
                    shelf,
                )))
            })
            .collect_vec();
        Ok(self.add(
            call,
            class,
            Layout::Aligned,
            dependencies,
            partitioner.partitions,
            Some(partitioner.clone()),
        ))
    }

    /// The node of a ByKey aggregation, which needs no shuffle if its keys are in place.
    pub fn by_key(
        &self,
        call: &Rc<Call>,
        parent: &Rc<Node>,
        partitioner: &Partitioner,
    ) -> Result<Rc<Node>> {
        let class = if parent.is_on(partitioner) { "MapPartitionsRDD" } else { "ShuffledRDD" };
        self.partitioned(call, class, std::slice::from_ref(parent), partitioner, false)
    }

    pub fn union(&self, call: &Rc<Call>, parents: &[Rc<Node>]) -> Result<Rc<Node>> {
        // Spark leaves out the inputs that have no partitions.
        let parents: Vec<Rc<Node>> =
            parents.iter().filter(|parent| parent.partitions > 0).cloned().collect_vec();
        let shared = parents.first().and_then(|first| first.partitioner.as_ref());
        if shared.is_some_and(|shared| parents.iter().all(|parent| parent.is_on(shared))) {
            return self.aligned(call, union::PARTITIONER_AWARE_UNION, &parents, true);
        }
        let total = partition_count(
            call,
            parents.iter().map(|parent| f64::from(parent.partitions)).sum(),
            0,
        )?;
        let starts = parents
            .iter()
            .scan(0, |start, parent| Some(std::mem::replace(start, *start + parent.partitions)));
        Ok(self.add(
            call,
            "UnionRDD",
            Layout::EndToEnd(starts.collect_vec()),
            narrow(&parents),
            total,
            None,
        ))
    }

    /// Merges neighbouring partitions, inside the stage.
    pub fn coalesce(&self, call: &Rc<Call>, parent: &Rc<Node>, partitions: u32) -> Rc<Node> {
        let dependencies = narrow(std::slice::from_ref(parent));
        self.add(
            call,
            "CoalescedRDD",
            Layout::Merged,
            dependencies,
            partitions.min(parent.partitions),
            None,
        )
    }

    pub fn cartesian(
        &self,
        call: &Rc<Call>,
        left: &Rc<Node>,
        right: &Rc<Node>,
    ) -> Result<Rc<Node>> {
        let partitions =
            partition_count(call, f64::from(left.partitions) * f64::from(right.partitions), 0)?;
        Ok(self.add(
            call,
            "CartesianRDD",
            Layout::Product,
            narrow(&[left.clone(), right.clone()]),
            partitions,
            None,
        ))
    }

    /// Spark's choice for an aggregation or a join that was given no partitioner.
    pub fn default_partitioner(&self, parents: &[Rc<Node>]) -> Partitioner {
        let widest = parents.iter().map(|parent| parent.usual_partitions()).max().unwrap_or(0);
        let fallback = self.configured_parallelism.unwrap_or(widest);
        let existing = parents
            .iter()
            .rev()
            .filter_map(|parent| parent.partitioner.as_ref())
            .max_by_key(|existing| existing.partitions);
        let eligible = existing.filter(|existing| {
            existing.partitions > 0
                && (widest < 10 * existing.partitions || existing.partitions >= fallback)
        });
        eligible.cloned().unwrap_or_else(|| Partitioner::hash(fallback))
    }

    /// Jobs that are running keep the cache that they were planned with.
    pub fn set_cached(&self, node: &Node, cached: bool) -> Result<()> {
        if cached != node.cache().is_some() {
            node.set_cache(
                cached
                    .then(|| self.session.store())
                    .transpose()?
                    .map(|store| store.shelf(Keep::Cache, node.partitions)),
            );
        }
        Ok(())
    }
}

fn narrow(parents: &[Rc<Node>]) -> Vec<Dependency> {
    parents.iter().cloned().map(Dependency::Narrow).collect_vec()
}
