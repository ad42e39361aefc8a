use super::step::preview;
use super::{Data, Rdd, Storable};
use crate::error::{Error, Result, TaskError};
use crate::lineage::{self, Call, Node, partition_count};
use crate::record::{Column, Datum, Encode};
use crate::session::guarded;
use std::fmt;
use std::rc::Rc;

/// Places keys. Data that is on an equal partitioner needs no shuffle.
#[derive(Clone, PartialEq)]
pub struct Partitioner(pub(super) lineage::Partitioner);

impl Partitioner {
    /// Spark's hash partitioner. A plain count means the same.
    pub fn hash(partitions: u32) -> Self {
        Self(lineage::Partitioner::hash(partitions))
    }

    /// `place` gives a key's partition. The result is equal only to its own clones.
    pub fn custom<K: Storable>(partitions: u32, place: impl Fn(&K) -> u32 + 'static) -> Self {
        let place = move |key: Datum| {
            let key = K::decode(key)?;
            let cause = match guarded(|| place(&key)) {
                Ok(partition) if partition < partitions => return Ok(partition),
                Ok(partition) => {
                    format!("it gave {partition}, but there are {partitions} partitions")
                }
                Err(panic) => panic.message,
            };
            Err(TaskError::new(format!("the partitioner failed on key {}: {cause}", preview(&key))))
        };
        let place_all = move |keys: &Column, _| keys.iter().map(&place).collect();
        Self(lineage::Partitioner::custom(partitions, Rc::new(place_all), None))
    }

    pub fn num_partitions(&self) -> u32 {
        self.0.partitions
    }

    pub fn partition(&self, key: impl Encode) -> Result<u32> {
        let mut keys = Column::default();
        keys.push_key(key)?;
        Ok(self.0.place(&keys).map_err(|error| Error::BadInput(error.message))?[0])
    }
}

impl fmt::Debug for Partitioner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Partitioner({} partitions)", self.0.partitions)
    }
}

/// Where a shuffle puts its keys: a count, a [`Partitioner`], or `None` for Spark's choice.
#[derive(Clone, Debug)]
pub struct Partitioning(Option<Partitioner>);

impl From<u32> for Partitioning {
    fn from(partitions: u32) -> Self {
        Some(partitions).into()
    }
}

impl From<Option<u32>> for Partitioning {
    fn from(partitions: Option<u32>) -> Self {
        Self(partitions.map(Partitioner::hash))
    }
}

impl From<Partitioner> for Partitioning {
    fn from(partitioner: Partitioner) -> Self {
        Self(Some(partitioner))
    }
}

impl From<&Partitioner> for Partitioning {
    fn from(partitioner: &Partitioner) -> Self {
        partitioner.clone().into()
    }
}

/// The partitioner of a node that is about to be made, or why the call is refused.
pub(super) type Chosen = Result<lineage::Partitioner>;

impl Partitioning {
    pub(super) fn or_else(self, call: &Call, default: impl FnOnce() -> Chosen) -> Chosen {
        let Some(Partitioner(given)) = self.0 else { return default() };
        partition_count(call, given.partitions.into(), 1).map(|_| given)
    }
}

impl<T: Data> Rdd<T> {
    /// For an operator on this RDD and `others`.
    pub(super) fn choose(
        &self,
        call: &Call,
        given: Partitioning,
        others: &[Result<Rc<Node>>],
    ) -> Chosen {
        let parents =
            [&self.node].into_iter().chain(others).cloned().collect::<Result<Vec<_>>>()?;
        given.or_else(call, || Ok(self.context.lineages().default_partitioner(&parents)))
    }

    /// For the operators that keep their receiver's count.
    pub(super) fn hash_alike(&self) -> Chosen {
        self.partition_count().map(lineage::Partitioner::hash)
    }
}
