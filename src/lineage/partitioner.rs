use super::KEY_ORDER;
use crate::error::{TaskError, TaskResult};
use crate::record::{Bounds, Column, Datum, KeyHash};
use crate::shuffle::{PartitionFn, Placement};
use std::rc::Rc;

/// How an RDD's keys are placed. Data that is on an equal partitioner needs no shuffle.
#[derive(Clone)]
pub(crate) struct Partitioner {
    pub partitions: u32,
    pub(super) placement: Placement,
    /// What a front end calls a custom function. Without it, one is equal only to itself.
    identity: Option<u32>,
}

impl Partitioner {
    pub fn hash(partitions: u32) -> Self {
        Self { partitions, placement: Placement::Hash(KeyHash::Spark), identity: None }
    }

    pub fn range(bounds: Column, descending: bool) -> Self {
        let partitions = bounds.len() as u32 + 1;
        Self {
            partitions,
            placement: Placement::Range {
                bounds: Rc::new(Bounds::new(bounds, KEY_ORDER)),
                descending,
            },
            identity: None,
        }
    }

    pub fn custom(partitions: u32, place: PartitionFn, identity: Option<u32>) -> Self {
        Self { partitions, placement: Placement::Custom(place), identity }
    }

    /// For keys that are pairs themselves: places each where this places its first item.
    pub fn of_first_item(&self) -> Self {
        let inner = self.clone();
        let place = move |pairs: &Column, _| {
            let mut keys = Column::default();
            for pair in pairs.iter() {
                keys.push_key(pair.as_pair().map_or(Datum::Null, |pair| pair.0))?;
            }
            inner.place(&keys)
        };
        Self::custom(self.partitions, Rc::new(place), None)
    }

    pub fn place(&self, keys: &Column) -> TaskResult<Vec<u32>> {
        match self.partitions {
            0 => Err(TaskError::new("an RDD without partitions has no place for a key")),
            partitions => self.placement.place(keys, partitions),
        }
    }
}

impl PartialEq for Partitioner {
    fn eq(&self, other: &Self) -> bool {
        self.partitions == other.partitions
            && match (&self.placement, &other.placement) {
                (Placement::Hash(a), Placement::Hash(b)) => a == b,
                (
                    Placement::Range { bounds: a, descending: a_down, .. },
                    Placement::Range { bounds: b, descending: b_down, .. },
                ) => {
                    let (a, b) = (a.keys(), b.keys());
                    a_down == b_down && (0..a.len()).all(|row| a.identity(row) == b.identity(row))
                }
                (Placement::Custom(a), Placement::Custom(b)) => {
                    Rc::ptr_eq(a, b) || self.identity.is_some() && self.identity == other.identity
                }
                _ => false,
            }
    }
}
