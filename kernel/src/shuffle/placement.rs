use crate::error::TaskResult;
use crate::record::{Bounds, Column, KeyHash};
use std::rc::Rc;

/// A user's partitioner, over a batch: gives each key a partition below the count.
pub type PartitionFn = Rc<dyn Fn(&Column, u32) -> TaskResult<Vec<u32>>>;

/// How an output chooses a key's partition.
#[derive(Clone)]
pub enum Placement {
    Hash(KeyHash),
    /// A key's partition is the number of `bounds` below it, mirrored if `descending`.
    Range {
        bounds: Rc<Bounds>,
        descending: bool,
    },
    Custom(PartitionFn),
}

impl Placement {
    /// For an output with one partition, where no key is looked at.
    pub const WHOLE: Placement = Placement::Hash(KeyHash::Tez);

    pub fn place(&self, keys: &Column, partitions: u32) -> TaskResult<Vec<u32>> {
        Ok(match self {
            Placement::Hash(hash) => {
                keys.iter().map(|key| hash.partition(key, partitions)).collect()
            }
            Placement::Range { bounds, descending } => {
                let mut placed = bounds.count_below(keys);
                if *descending {
                    let last = bounds.keys().len() as u32;
                    placed.iter_mut().for_each(|below| *below = last - *below);
                }
                placed
            }
            Placement::Custom(partitioner) => partitioner(keys, partitions)?,
        })
    }
}
