//! The operators that put partitions together or deal them out, without looking at records.

use super::step::Step;
use super::task::{Inputs, Records, Untyped};
use super::{Data, Rdd, Storable, call};
use crate::error::TaskError;
use crate::lineage::actions::first_deal;
use crate::lineage::{Call, Lineages, Partitioner, partition_count};
use std::rc::Rc;

pub(super) fn concat<T: Data>(inputs: Inputs, step: Step) -> Records<T> {
    Records::new(inputs.0.take_while(move |_| !step.task.has_failed()).flat_map(Untyped::typed))
}

impl<T: Data> Rdd<T> {
    #[track_caller]
    pub fn union(&self, other: &Self) -> Self {
        self.context.union([self, other])
    }

    /// Pairs records by position. Both sides need the same partitions, of the same lengths.
    #[track_caller]
    pub fn zip<U: Data>(&self, other: &Rdd<U>) -> Rdd<(T, U)> {
        let call = call("zip");
        let make = |lineages: &Lineages| {
            let parents = [self.node()?, other.node_in(&self.context, &call)?];
            lineages.aligned(&call, "ZippedPartitionsRDD2", &parents, false)
        };
        self.context.add(&call, make, Vec::new(), |mut inputs, step| {
            let (mut left, mut right) = (inputs.take(), inputs.take());
            Records::new((0u64..).map_while(move |paired| match (left.next(), right.next()) {
                (Some(first), Some(second)) => Some((first, second)),
                (None, None) => None,
                _ => step.check(Err(TaskError::fatal(format!(
                    "zip needs partitions of equal lengths, but one side ends after {paired} records"
                )))),
            }))
        })
    }

    #[track_caller]
    pub fn cartesian<U: Data>(&self, other: &Rdd<U>) -> Rdd<(T, U)> {
        let call = call("cartesian");
        let make = |lineages: &Lineages| {
            lineages.cartesian(&call, &self.node()?, &other.node_in(&self.context, &call)?)
        };
        self.context.add(&call, make, Vec::new(), |mut inputs, step| {
            let (left, right) = (inputs.take::<T>(), inputs.take::<U>());
            Records::lazily(move || {
                let seconds = Rc::new(step.collect(right));
                Some(left.flat_map(move |first| {
                    let seconds = seconds.clone();
                    (0..seconds.len()).map(move |row| (first.clone(), seconds[row].clone()))
                }))
            })
        })
    }

    fn merged(&self, call: &Rc<Call>, partitions: u32) -> Self {
        let make = |lineages: &Lineages| {
            Ok(lineages.coalesce(call, &self.node()?, partition_count(call, partitions.into(), 1)?))
        };
        self.context.add(call, make, Vec::new(), concat)
    }

    /// Merges neighbouring partitions, inside the stage. To get more, use `repartition`.
    #[track_caller]
    pub fn coalesce(&self, partitions: u32) -> Self {
        self.merged(&call("coalesce"), partitions)
    }
}

impl<T: Storable> Rdd<T> {
    /// Deals the records out evenly, through a shuffle.
    #[track_caller]
    pub fn repartition(&self, partitions: u32) -> Self {
        let call = call("repartition");
        self.context.unless_refused(|| {
            let partitioner = Partitioner::hash(partition_count(&call, partitions.into(), 1)?);
            let dealt = self.narrow(&call, false, move |records, step| {
                let first = u64::from(first_deal(step.partition, partitions)) + 1;
                Records::new((first..).map(move |turn| turn % u64::from(partitions)).zip(records))
            });
            Ok(dealt
                .shuffled(&call, Ok(partitioner), None)
                .merged(&call, partitions)
                .seconds(&call))
        })
    }
}
