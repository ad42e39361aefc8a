//! Sorts. Keys are in Spark's order: strings by UTF-16 unit, and tuples item by item.

use super::partitioner::Chosen;
use super::preparation::JobResult;
use super::step::Step;
use super::task::Records;
use super::{Partitioning, Rdd, Storable, call};
use crate::error::Result;
use crate::lineage::sampling::{keys_to_resample, keys_to_sample, positions, range_bounds};
use crate::lineage::{Call, Partitioner, partition_count};
use crate::record::Column;
use std::rc::Rc;

/// Some keys of a partition, and how many it has in all.
struct Sample {
    keys: Column,
    size: u32,
}

fn sample<K: Storable, V: Storable>(
    pairs: Records<(K, V)>,
    step: &Step,
    wanted: u32,
) -> Option<Sample> {
    let mut all = Column::default();
    for pair in pairs {
        step.push_key(&mut all, &pair)?;
    }
    let mut sample = Sample { keys: Column::default(), size: all.len() as u32 };
    for row in positions(sample.size, wanted, false, step.partition) {
        sample.keys.push_from(&all, row as usize);
    }
    Some(sample)
}

fn sizes(samples: &[Sample]) -> Vec<u32> {
    samples.iter().map(|sample| sample.size).collect()
}

impl<K: Storable, V: Storable> Rdd<(K, V)> {
    fn sample_keys(&self, call: &Rc<Call>, partitions: u32) -> Result<Vec<Sample>> {
        let (lineages, inputs) = (self.context.lineages(), self.partition_count()?);
        if partitions <= 1 || inputs == 0 {
            return Ok(Vec::new());
        }
        lineages.skip_ids(2);
        let wanted = keys_to_sample(partitions, inputs);
        let mut samples = self.run(call, move |pairs, step| sample(pairs, step, wanted))?;
        let more = keys_to_resample(partitions, &sizes(&samples));
        let skewed: Vec<u32> = (0..inputs).filter(|&input| more[input as usize] > 0).collect();
        if !skewed.is_empty() {
            lineages.skip_ids(3);
            let again = self.run_on(call, skewed.clone(), move |pairs, step| {
                sample(pairs, step, more[step.partition as usize])
            })?;
            skewed
                .into_iter()
                .zip(again)
                .for_each(|(input, sample)| samples[input as usize] = sample);
        }
        Ok(samples)
    }

    fn ranges(&self, call: &Rc<Call>, descending: bool, partitions: u32) -> Chosen {
        let samples = self.sample_keys(call, partitions)?;
        let mut keys = Column::default();
        samples.iter().for_each(|sample| keys.extend_from(&sample.keys, 0..sample.keys.len()));
        let sampled: Vec<u32> = samples.iter().map(|sample| sample.keys.len() as u32).collect();
        Ok(Partitioner::range(
            range_bounds(partitions, &keys, &sampled, &sizes(&samples)),
            descending,
        ))
    }

    fn sorted(&self, call: &Rc<Call>, ascending: bool, partitions: Option<u32>) -> Self {
        self.context.unless_refused(|| {
            let partitions = partitions
                .map_or(self.partition_count(), |count| partition_count(call, count.into(), 1))?;
            let (parent, job_call) = (self.clone(), call.clone());
            let (ranges, pending_job) =
                JobResult::compute(move || parent.ranges(&job_call, !ascending, partitions));
            let partitioner = match pending_job {
                None => ranges.get().clone(),
                // The retry may find fewer ranges, which leaves the last partitions empty.
                Some(_) => {
                    let partition_keys = move |keys: &Column, _| ranges.get().place(keys);
                    Partitioner::custom(partitions, Rc::new(partition_keys), None)
                }
            };
            Ok(self.shuffled(call, Ok(partitioner), Some(!ascending)).with_pending_job(pending_job))
        })
    }

    /// Unless there is to be one partition, it runs a job now to sample the keys.
    #[track_caller]
    pub fn sort_by_key(&self, ascending: bool, partitions: impl Into<Option<u32>>) -> Self {
        self.sorted(&call("sort_by_key"), ascending, partitions.into())
    }

    #[track_caller]
    pub fn repartition_and_sort_within_partitions(
        &self,
        partitioning: impl Into<Partitioning>,
    ) -> Self {
        let call = call("repartition_and_sort_within_partitions");
        self.shuffled(&call, self.choose(&call, partitioning.into(), &[]), Some(false))
    }
}

impl<T: Storable> Rdd<T> {
    /// Unless there is to be one partition, it runs a job now to sample the keys.
    #[track_caller]
    pub fn sort_by<K: Storable>(
        &self,
        key: impl Fn(&T) -> K + 'static,
        ascending: bool,
        partitions: impl Into<Option<u32>>,
    ) -> Self {
        let call = call("sort_by");
        self.keyed(&call, key).sorted(&call, ascending, partitions.into()).seconds(&call)
    }
}
