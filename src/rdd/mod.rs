//! Spark's RDDs, with Rust closures. Start from [`Session::spark_context`](crate::Session::spark_context).
//!
//! It holds users' functions and composes operators from the lineage's primitives, making the nodes
//! that Spark makes. Partitioning, stages, skipping and caching are decided in `lineage`.

mod actions;
mod by_key;
mod context;
mod job;
mod joins;
mod layout;
mod narrow;
mod partitioner;
mod preparation;
mod shared;
mod shuffle;
mod sort;
mod stats;
mod step;
mod task;
mod text;

pub use context::SparkContext;
pub use partitioner::{Partitioner, Partitioning};
pub use shared::{Accumulator, Broadcast};
pub use stats::StatCounter;
pub use task::Records;

use crate::error::{Result, bad_input};
use crate::lineage::{Call, Node, shows};
use crate::record::{Decode, Encode};
use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::rc::Rc;
use task::Code;

/// What an RDD can hold. A failure shows its record with `Debug`.
pub trait Data: Clone + Debug + 'static {}
impl<T: Clone + Debug + 'static> Data for T {}

/// What can also be shuffled, cached or checkpointed. For text, that is `String` and not `&str`.
pub trait Storable: Data + Encode + for<'a> Decode<'a> {}
impl<T: Data + Encode + for<'a> Decode<'a>> Storable for T {}

/// A partitioned collection, and the recipe for it. A clone is the same RDD.
///
/// A transformation returns no error. If it was refused, so is every action that depends on it.
#[derive(Clone)]
pub struct Rdd<T> {
    context: SparkContext,
    node: Result<Rc<Node>>,
    records: PhantomData<fn() -> T>,
}

/// Names the user's call, and finds its line.
#[track_caller]
fn call(name: &str) -> Rc<Call> {
    let place = std::panic::Location::caller();
    let file = place.file().rsplit(['/', '\\']).next().map(String::from);
    Rc::new(Call { name: name.into(), file, line: Some(place.line()) })
}

impl<T> Debug for Rdd<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.node {
            Ok(node) => write!(f, "{}[{}] from {}", node.class, node.id, node.call),
            Err(error) => write!(f, "a refused RDD: {error}"),
        }
    }
}

impl<T: Data> Rdd<T> {
    fn node(&self) -> Result<Rc<Node>> {
        self.node.clone()
    }

    /// Its node, as a parent of one that `context` makes.
    fn node_in(&self, context: &SparkContext, call: &Call) -> Result<Rc<Node>> {
        if !self.context.is(context) {
            return Err(bad_input!("{} needs RDDs of the same session", call.name));
        }
        self.node()
    }

    fn change(&self, change: impl FnOnce(&Node) -> Result<()>) -> Self {
        let node = self.node().and_then(|node| change(&node).map(|()| node));
        Self { node, ..self.clone() }
    }

    pub fn context(&self) -> &SparkContext {
        &self.context
    }

    pub fn id(&self) -> Result<u32> {
        Ok(self.node()?.id)
    }

    fn partition_count(&self) -> Result<u32> {
        Ok(self.node()?.partitions)
    }

    fn placed_by(&self) -> Option<Partitioner> {
        self.node().ok()?.partitioner.clone().map(Partitioner)
    }

    /// A sweep must not change a partition count that the job has seen.
    fn shown(&self) -> &Self {
        self.node.iter().for_each(|node| node.show(shows::COUNT));
        self
    }

    pub fn num_partitions(&self) -> Result<u32> {
        self.shown().partition_count()
    }

    /// `None` unless its keys are known to be placed by one.
    pub fn partitioner(&self) -> Option<Partitioner> {
        self.shown().placed_by()
    }

    /// The lineage, as Spark prints it.
    pub fn to_debug_string(&self) -> Result<String> {
        Ok(self.node()?.debug_string())
    }

    pub fn name(&self) -> Option<String> {
        self.node().ok()?.label.borrow().clone()
    }

    /// Labels it in stages and debug strings.
    pub fn set_name(&self, name: &str) -> Self {
        self.node.iter().for_each(|node| drop(node.label.replace(Some(name.into()))));
        self.clone()
    }

    pub fn is_cached(&self) -> bool {
        self.node().is_ok_and(|node| node.is_cached())
    }

    pub fn is_checkpointed(&self) -> bool {
        self.node().is_ok_and(|node| node.is_checkpointed())
    }

    /// Drops the cache. Shuffle output stays.
    pub fn unpersist(&self) -> Self {
        self.change(|node| self.context.lineages().set_cached(node, false))
    }
}

impl<T: Storable> Rdd<T> {
    /// Keeps each partition that a job computes, in the container that computed it.
    pub fn cache(&self) -> Self {
        self.change(|node| {
            Code::of(node).store_as::<T>();
            self.context.lineages().set_cached(node, true)
        })
    }

    /// After the next job that uses it, one more job stores it where no fault can reach, and its
    /// lineage is cut.
    pub fn checkpoint(&self) -> Self {
        self.change(|node| {
            Code::of(node).store_as::<T>();
            node.request_checkpoint();
            Ok(())
        })
    }
}
