//! The operators that change each partition of one parent.

use super::preparation::JobResult;
use super::step::Step;
use super::task::Records;
use super::{Data, Rdd, call};
use crate::error::{TaskResult, bad_input};
use crate::lineage::sampling::{Draw, copies_at};
use crate::lineage::{Call, Lineages};
use crate::session::guarded;
use std::fmt::Debug;
use std::iter::{from_fn, repeat_n};
use std::rc::Rc;

const MAP_PARTITIONS: &str = "MapPartitionsRDD";
const MOST_COPIES: f64 = 1e6;

impl<T: Data> Rdd<T> {
    pub(super) fn narrow_as<U: Data>(
        &self,
        call: &Rc<Call>,
        class: &str,
        keeps_partitioner: bool,
        change: impl Fn(Records<T>, Step) -> Records<U> + 'static,
    ) -> Rdd<U> {
        let make =
            |lineages: &Lineages| lineages.aligned(call, class, &[self.node()?], keeps_partitioner);
        self.context
            .add(call, make, Vec::new(), move |mut inputs, step| change(inputs.take(), step))
    }

    pub(super) fn narrow<U: Data>(
        &self,
        call: &Rc<Call>,
        keeps_partitioner: bool,
        change: impl Fn(Records<T>, Step) -> Records<U> + 'static,
    ) -> Rdd<U> {
        self.narrow_as(call, MAP_PARTITIONS, keeps_partitioner, change)
    }

    /// A node that Spark has, and that has nothing left to do here.
    pub(super) fn pass_on(&self, call: &Rc<Call>, keeps_partitioner: bool) -> Self {
        self.narrow(call, keeps_partitioner, |records, _| records)
    }

    /// `change` gives `None` if it has failed.
    pub(super) fn each<U: Data>(
        &self,
        call: &Rc<Call>,
        keeps_partitioner: bool,
        change: impl Fn(T, &Step) -> Option<U> + 'static,
    ) -> Rdd<U> {
        let change = Rc::new(change);
        self.narrow(call, keeps_partitioner, move |records, step| {
            let change = change.clone();
            Records::new(records.map_while(move |record| change(record, &step)))
        })
    }

    pub(super) fn keyed<K: Data>(
        &self,
        call: &Rc<Call>,
        key: impl Fn(&T) -> K + 'static,
    ) -> Rdd<(K, T)> {
        self.each(call, false, move |record, step| Some((step.look(&record, &key)?, record)))
    }

    /// The iterators that `expand` gives may be lazy, so they can fail too.
    fn expand<I: Iterator<Item: Data> + 'static>(
        &self,
        call: &Rc<Call>,
        keeps_partitioner: bool,
        expand: impl Fn(T) -> I + 'static,
    ) -> Rdd<I::Item> {
        let expand = Rc::new(expand);
        self.narrow(call, keeps_partitioner, move |mut records, step| {
            let (expand, mut expanded, mut copy) = (expand.clone(), None::<I>, None);
            Records::new(from_fn(move || {
                let next = guarded(|| {
                    loop {
                        if let Some(item) = expanded.as_mut().and_then(I::next) {
                            return Some(item);
                        }
                        (expanded, copy) = (None, None);
                        let record = records.next()?;
                        copy = step.copy(&record);
                        expanded = Some(expand(record));
                    }
                });
                next.map_err(|error| step.fail(error, copy.as_ref().map(|copy| copy as &dyn Debug)))
                    .ok()?
            }))
        })
    }

    #[track_caller]
    pub fn map<U: Data>(&self, change: impl Fn(T) -> U + 'static) -> Rdd<U> {
        self.each(&call("map"), false, move |record, step| step.give(record, &change))
    }

    /// As `map`, but an error fails the attempt, as a panic does in any operator.
    #[track_caller]
    pub fn try_map<U: Data>(&self, change: impl Fn(T) -> TaskResult<U> + 'static) -> Rdd<U> {
        self.each(&call("try_map"), false, move |record, step| step.try_give(record, &change))
    }

    #[track_caller]
    pub fn filter(&self, keep: impl Fn(&T) -> bool + 'static) -> Self {
        let keep = Rc::new(keep);
        self.narrow(&call("filter"), true, move |records, step| {
            let keep = keep.clone();
            let judge = move |record| Some(step.look(&record, &*keep)?.then_some(record));
            Records::new(records.map_while(judge).flatten())
        })
    }

    #[track_caller]
    pub fn flat_map<I>(&self, expand: impl Fn(T) -> I + 'static) -> Rdd<I::Item>
    where
        I: IntoIterator<Item: Data, IntoIter: 'static>,
    {
        self.expand(&call("flat_map"), false, move |record| expand(record).into_iter())
    }

    fn change_partitions<I: IntoIterator<Item: Data, IntoIter: 'static> + 'static>(
        &self,
        call: &Rc<Call>,
        keeps_partitioner: bool,
        change: impl Fn(u32, Records<T>) -> I + 'static,
    ) -> Rdd<I::Item> {
        let change = Rc::new(change);
        self.narrow(call, keeps_partitioner, move |records, step| {
            let (change, partition) = (change.clone(), step.partition);
            Records::lazily(move || {
                step.give_all(records, move |records| change(partition, records))
            })
        })
    }

    #[track_caller]
    pub fn map_partitions<I>(&self, change: impl Fn(Records<T>) -> I + 'static) -> Rdd<I::Item>
    where
        I: IntoIterator<Item: Data, IntoIter: 'static> + 'static,
    {
        self.change_partitions(&call("map_partitions"), false, move |_, records| change(records))
    }

    /// `preserves_partitioning` promises that `change` leaves the keys as they are.
    #[track_caller]
    pub fn map_partitions_with_index<I>(
        &self,
        change: impl Fn(u32, Records<T>) -> I + 'static,
        preserves_partitioning: bool,
    ) -> Rdd<I::Item>
    where
        I: IntoIterator<Item: Data, IntoIter: 'static> + 'static,
    {
        self.change_partitions(&call("map_partitions_with_index"), preserves_partitioning, change)
    }

    /// Each partition as one record.
    #[track_caller]
    pub fn glom(&self) -> Rdd<Vec<T>> {
        self.narrow(&call("glom"), false, |records, step| {
            Records::lazily(move || {
                let all = step.collect(records);
                (!step.task.has_failed()).then_some([all])
            })
        })
    }

    #[track_caller]
    pub fn key_by<K: Data>(&self, key: impl Fn(&T) -> K + 'static) -> Rdd<(K, T)> {
        self.keyed(&call("key_by"), key)
    }

    fn draw(&self, call: &Rc<Call>, class: &str, draw: Draw, seed: u32) -> Self {
        self.narrow_as(call, class, true, move |records, step| {
            let copies = move |position| copies_at(draw, seed, step.partition, position) as usize;
            Records::new(
                records.zip(0..).flat_map(move |(record, at)| repeat_n(record, copies(at))),
            )
        })
    }

    /// A seed that is not given follows from the session's, so runs repeat.
    pub(super) fn seed(&self, seed: Option<u32>) -> u32 {
        seed.unwrap_or_else(|| self.context.lineages().next_seed())
    }

    /// Without replacement `fraction` is each record's chance; with it, its mean number of copies.
    #[track_caller]
    pub fn sample(
        &self,
        with_replacement: bool,
        fraction: f64,
        seed: impl Into<Option<u32>>,
    ) -> Self {
        let call = call("sample");
        let (most, draw) = match with_replacement {
            true => (MOST_COPIES, Draw::Poisson(fraction)),
            false => (1.0, Draw::Between(0.0, fraction)),
        };
        self.context.unless_refused(|| match (0.0..=most).contains(&fraction) {
            true => Ok(self.draw(&call, "PartitionwiseSampledRDD", draw, self.seed(seed.into()))),
            false => Err(bad_input!("sample needs a fraction from 0 to {most}, not {fraction}")),
        })
    }

    /// One RDD for each weight. Every record goes to exactly one of them.
    #[track_caller]
    pub fn random_split(&self, weights: &[f64], seed: impl Into<Option<u32>>) -> Vec<Self> {
        let (call, seed) = (call("random_split"), self.seed(seed.into()));
        let (total, mut before) = (weights.iter().sum::<f64>(), 0.0);
        let is_valid =
            total > 0.0 && total.is_finite() && weights.iter().all(|&weight| weight >= 0.0);
        let split = |weight| {
            let low = before / total;
            before += weight;
            self.context.unless_refused(|| match is_valid {
                true => {
                    Ok(self.draw(&call, MAP_PARTITIONS, Draw::Between(low, before / total), seed))
                }
                false => Err(bad_input!(
                    "random_split needs weights of 0 or more with a positive sum, not {weights:?}"
                )),
            })
        };
        weights.iter().map(split).collect()
    }

    /// If there are several partitions, it runs a job now to count them.
    #[track_caller]
    pub fn zip_with_index(&self) -> Rdd<(T, u64)> {
        let call = call("zip_with_index");
        self.context.unless_refused(|| {
            let last = self.partition_count()?.saturating_sub(1);
            let (parent, job_call) = (self.clone(), call.clone());
            let (starts, pending_job) = JobResult::compute(move || {
                let mut starts = vec![0];
                if last > 0 {
                    let sizes = parent.sizes(&job_call, 0..last)?;
                    sizes.iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
                }
                Ok(starts)
            });
            let indexed =
                self.narrow_as(&call, "ZippedWithIndexRDD", false, move |records, step| {
                    Records::new(records.zip(starts.get()[step.partition as usize]..))
                });
            Ok(indexed.with_pending_job(pending_job))
        })
    }

    /// Record `i` of partition `p`, out of `n` partitions, gets `i * n + p`.
    #[track_caller]
    pub fn zip_with_unique_id(&self) -> Rdd<(T, u64)> {
        let partitions = self.partition_count().unwrap_or_default() as usize;
        self.narrow(&call("zip_with_unique_id"), false, move |records, step| {
            Records::new(records.zip((step.partition.into()..).step_by(partitions)))
        })
    }
}

impl<K: Data, V: Data> Rdd<(K, V)> {
    pub(super) fn firsts(&self, call: &Rc<Call>) -> Rdd<K> {
        self.each(call, false, |pair, _| Some(pair.0))
    }

    pub(super) fn seconds(&self, call: &Rc<Call>) -> Rdd<V> {
        self.each(call, false, |pair, _| Some(pair.1))
    }

    #[track_caller]
    pub fn keys(&self) -> Rdd<K> {
        self.firsts(&call("keys"))
    }

    #[track_caller]
    pub fn values(&self) -> Rdd<V> {
        self.seconds(&call("values"))
    }

    /// Unlike `map`, it keeps the partitioner.
    #[track_caller]
    pub fn map_values<U: Data>(&self, change: impl Fn(V) -> U + 'static) -> Rdd<(K, U)> {
        self.each(&call("map_values"), true, move |(key, value), step| {
            step.give_value(&key, value, &change).map(|value| (key, value))
        })
    }

    #[track_caller]
    pub fn flat_map_values<I>(&self, expand: impl Fn(V) -> I + 'static) -> Rdd<(K, I::Item)>
    where
        I: IntoIterator<Item: Data, IntoIter: 'static>,
    {
        self.expand(&call("flat_map_values"), true, move |(key, value)| {
            expand(value).into_iter().map(move |value| (key.clone(), value))
        })
    }
}
