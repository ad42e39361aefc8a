//! The calls that run jobs, and merge their tasks' results in the order of the partitions.

use super::job::on_driver;
use super::step::Step;
use super::task::Records;
use super::{Data, Rdd, Storable, call};
use crate::error::{Result, bad_input};
use crate::lineage::actions::{partitions_to_take, tree_levels};
use crate::lineage::sampling::positions;
use crate::lineage::{Call, Partitioner};
use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::Hash;
use std::iter::Sum;
use std::ops::Range;
use std::rc::Rc;

fn join<T>(parts: Vec<Vec<T>>) -> Vec<T> {
    let (total, mut parts) = (parts.iter().map(Vec::len).sum::<usize>(), parts.into_iter());
    let mut all = parts.next().unwrap_or_default();
    all.reserve_exact(total - all.len());
    parts.for_each(|mut part| all.append(&mut part));
    all
}

fn only<T>(call: &Call, found: impl IntoIterator<Item = T>) -> Result<T> {
    let first = found.into_iter().next();
    first.ok_or_else(|| bad_input!("{} needs at least one record, but the RDD is empty", call.name))
}

fn fold_partition<T: Data, U>(
    mut records: impl Iterator<Item = T>,
    step: &Step,
    zero: U,
    add: impl Fn(U, T) -> U,
) -> Option<U> {
    records.try_fold(zero, |folded, record| step.give(record, |record| add(folded, record)))
}

/// Folds a partition into one partial result, or with `is_split` (see `Slicing::Split`) into two.
fn fold_to_partials<T: Data, U: Clone>(
    mut records: Records<T>,
    step: &Step,
    zero: &U,
    add: impl Fn(U, T) -> U,
    is_split: bool,
) -> Option<Vec<U>> {
    let mut partials = Vec::new();
    if is_split {
        partials.push(fold_partition(records.by_ref().take(1), step, zero.clone(), &add)?);
    }
    partials.push(fold_partition(records, step, zero.clone(), &add)?);
    Some(partials)
}

/// Reduces partial results, which are `None` where there were no records.
fn reduce_some<T>(reduce: &impl Fn(T, T) -> T, a: Option<T>, b: Option<T>) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(reduce(a, b)),
        (a, b) => a.or(b),
    }
}

/// The first `count` in order, holding no more than twice that many at a time. Ties keep their order.
fn least<T>(
    records: impl Iterator<Item = T>,
    count: usize,
    compare: &impl Fn(&T, &T) -> Ordering,
) -> Vec<T> {
    let (mut kept, mut is_cut) = (Vec::new(), false);
    for record in records {
        if !is_cut || compare(&record, &kept[count - 1]).is_lt() {
            kept.push(record);
        }
        if kept.len() / 2 >= count {
            kept.sort_by(compare);
            kept.truncate(count);
            is_cut = true;
        }
    }
    kept.sort_by(compare);
    kept.truncate(count);
    kept
}

impl<T: Data> Rdd<T> {
    fn collected(&self, call: &Rc<Call>) -> Result<Vec<T>> {
        self.run(call, |records, step| Some(step.hand_over(step.collect(records)))).map(join)
    }

    pub(super) fn sizes(&self, call: &Rc<Call>, partitions: Range<u32>) -> Result<Vec<u64>> {
        self.run_on(call, partitions, |records, _| Some(records.count() as u64))
    }

    #[track_caller]
    pub fn collect(&self) -> Result<Vec<T>> {
        self.collected(&call("collect"))
    }

    #[track_caller]
    pub fn count(&self) -> Result<u64> {
        Ok(self.sizes(&call("count"), 0..self.partition_count()?)?.iter().sum())
    }

    fn taken(&self, call: &Rc<Call>, count: usize) -> Result<Vec<T>> {
        let (mut found, mut scanned, partitions) = (Vec::new(), 0u32, self.partition_count()?);
        while found.len() < count && scanned < partitions {
            let more = partitions_to_take(count as f64, found.len() as f64, scanned);
            let (left, end) = (count - found.len(), partitions.min(scanned + more));
            found.extend(join(self.run_on(call, scanned..end, move |records, step| {
                Some(step.hand_over(step.collect(records.take(left))))
            })?));
            scanned = end;
        }
        found.truncate(count);
        Ok(found)
    }

    /// Scans as few partitions as it can, in one job after another.
    #[track_caller]
    pub fn take(&self, count: usize) -> Result<Vec<T>> {
        self.taken(&call("take"), count)
    }

    #[track_caller]
    pub fn first(&self) -> Result<T> {
        let call = call("first");
        only(&call, self.taken(&call, 1)?)
    }

    #[track_caller]
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.taken(&call("is_empty"), 1)?.is_empty())
    }

    /// Exactly `count` records in random order, or without replacement at most all of them.
    #[track_caller]
    pub fn take_sample(
        &self,
        with_replacement: bool,
        count: u32,
        seed: impl Into<Option<u32>>,
    ) -> Result<Vec<T>> {
        let (call, seed, partitions) =
            (call("take_sample"), self.seed(seed.into()), self.partition_count()?);
        let sizes = if count > 0 { self.sizes(&call, 0..partitions)? } else { Vec::new() };
        let total = match u32::try_from(sizes.iter().sum::<u64>()) {
            Ok(0) => return Ok(Vec::new()),
            Ok(total) => total,
            Err(_) => {
                return Err(bad_input!("take_sample draws from at most {} records", u32::MAX));
            }
        };
        let count = if with_replacement { count } else { count.min(total) };
        self.context.limits().check_size(count as usize * size_of::<(u32, T)>())?;
        let drawn = positions(total, count, with_replacement, seed);
        let chosen: std::collections::HashSet<u32> = drawn.iter().copied().collect();
        let starts: Vec<u32> = sizes
            .iter()
            .scan(0, |start, &size| Some(std::mem::replace(start, *start + size as u32)))
            .collect();
        let fetched = self.run(&call, move |records, step| {
            let numbered = (starts[step.partition as usize]..).zip(records);
            Some(step.collect(numbered.filter(|(position, _)| chosen.contains(position))))
        })?;
        let fetched: HashMap<u32, T> = join(fetched).into_iter().collect();
        Ok(drawn.iter().filter_map(|position| fetched.get(position).cloned()).collect())
    }

    fn ordered(
        &self,
        call: &Rc<Call>,
        count: usize,
        compare: impl Fn(&T, &T) -> Ordering + 'static,
    ) -> Result<Vec<T>> {
        if count == 0 {
            return self.node().map(|_| Vec::new());
        }
        let compare = Rc::new(compare);
        let in_task = compare.clone();
        let parts = self.run(call, move |records, step| {
            Some(step.hand_over(least(records, count, &*in_task)))
        })?;
        on_driver(call, || least(parts.into_iter().flatten(), count, &*compare))
    }

    /// The least records by `compare`, such as `f64::total_cmp`.
    #[track_caller]
    pub fn take_ordered_by(
        &self,
        count: usize,
        compare: impl Fn(&T, &T) -> Ordering + 'static,
    ) -> Result<Vec<T>> {
        self.ordered(&call("take_ordered_by"), count, compare)
    }

    #[track_caller]
    pub fn top_by(
        &self,
        count: usize,
        compare: impl Fn(&T, &T) -> Ordering + 'static,
    ) -> Result<Vec<T>> {
        self.ordered(&call("top_by"), count, move |a, b| compare(b, a))
    }

    #[track_caller]
    pub fn min_by(&self, compare: impl Fn(&T, &T) -> Ordering + 'static) -> Result<T> {
        let call = call("min_by");
        only(&call, self.ordered(&call, 1, compare)?)
    }

    #[track_caller]
    pub fn max_by(&self, compare: impl Fn(&T, &T) -> Ordering + 'static) -> Result<T> {
        let call = call("max_by");
        only(&call, self.ordered(&call, 1, move |a, b| compare(b, a))?)
    }

    pub(super) fn folded<U: Clone + 'static>(
        &self,
        call: &Rc<Call>,
        zero: U,
        add: impl Fn(U, T) -> U + 'static,
        merge: impl Fn(U, U) -> U,
    ) -> Result<U> {
        let start = zero.clone();
        let is_split = self.context.lineages().splits_reducer_input(call);
        let parts = self.run(call, move |records, step| {
            fold_to_partials(records, step, &start, &add, is_split)
        })?;
        on_driver(call, || parts.into_iter().flatten().fold(zero, merge))
    }

    #[track_caller]
    pub fn reduce(&self, reduce: impl Fn(T, T) -> T + 'static) -> Result<T> {
        let (call, reduce) = (call("reduce"), Rc::new(reduce));
        let in_task = reduce.clone();
        let add = move |folded, record| reduce_some(&*in_task, folded, Some(record));
        only(&call, self.folded(&call, None, add, |a, b| reduce_some(&*reduce, a, b))?)
    }

    /// `zero` is used once for each partition, and once more at the end.
    #[track_caller]
    pub fn fold(&self, zero: T, fold: impl Fn(T, T) -> T + 'static) -> Result<T> {
        let fold = Rc::new(fold);
        let add = fold.clone();
        self.folded(&call("fold"), zero, move |a, b| add(a, b), &*fold)
    }

    /// `add` folds each partition from `zero`, and `merge` folds their results from it.
    #[track_caller]
    pub fn aggregate<U: Clone + 'static>(
        &self,
        zero: U,
        add: impl Fn(U, T) -> U + 'static,
        merge: impl Fn(U, U) -> U,
    ) -> Result<U> {
        self.folded(&call("aggregate"), zero, add, merge)
    }

    fn tree_folded<U: Storable>(
        &self,
        call: &Rc<Call>,
        zero: U,
        add: impl Fn(U, T) -> U + 'static,
        merge: impl Fn(U, U) -> U + 'static,
        depth: u32,
    ) -> Result<U> {
        if depth == 0 {
            return Err(bad_input!("{} needs a depth of 1 or more", call.name));
        }
        let (merge, start) = (Rc::new(merge), zero.clone());
        let merger = || {
            let merge = merge.clone();
            move |a, b| merge(a, b)
        };
        let is_split = self.context.lineages().splits_reducer_input(call);
        let mut partials = self.narrow(call, false, move |records, step| {
            Records::new(
                fold_to_partials(records, &step, &start, &add, is_split).unwrap_or_default(),
            )
        });
        for count in tree_levels(self.partition_count()?, depth.min(32)) {
            let keyed = partials
                .each(call, false, move |partial, step| Some((step.partition % count, partial)));
            let chosen = Ok(Partitioner::hash(count));
            partials =
                keyed.aggregated(call, chosen, zero.clone(), merger(), merger()).seconds(call);
        }
        partials.folded(call, zero, merger(), merger())
    }

    /// As `aggregate`, but many partitions are merged in shuffles of up to `depth` levels. Spark's
    /// default is 2.
    #[track_caller]
    pub fn tree_aggregate<U: Storable>(
        &self,
        zero: U,
        add: impl Fn(U, T) -> U + 'static,
        merge: impl Fn(U, U) -> U + 'static,
        depth: u32,
    ) -> Result<U> {
        self.tree_folded(&call("tree_aggregate"), zero, add, merge, depth)
    }

    #[track_caller]
    pub fn sum(&self) -> Result<T>
    where
        T: Sum,
    {
        let call = call("sum");
        let sums = self.run(&call, |records, _| Some(records.sum::<T>()))?;
        on_driver(&call, || sums.into_iter().sum())
    }

    #[track_caller]
    pub fn foreach(&self, visit: impl Fn(T) + 'static) -> Result<()> {
        self.folded(&call("foreach"), (), move |(), record| visit(record), |(), ()| ())
    }

    #[track_caller]
    pub fn foreach_partition(&self, visit: impl Fn(Records<T>) + 'static) -> Result<()> {
        let visited = self.run(&call("foreach_partition"), move |records, step| {
            let visit = |records| {
                visit(records);
                None::<()>
            };
            step.clone().give_all(records, visit).map(drop)
        });
        visited.map(drop)
    }
}

impl<T: Data + Ord> Rdd<T> {
    /// The least records.
    #[track_caller]
    pub fn take_ordered(&self, count: usize) -> Result<Vec<T>> {
        self.ordered(&call("take_ordered"), count, T::cmp)
    }

    /// The greatest records, the greatest first.
    #[track_caller]
    pub fn top(&self, count: usize) -> Result<Vec<T>> {
        self.ordered(&call("top"), count, |a, b| b.cmp(a))
    }

    #[track_caller]
    pub fn min(&self) -> Result<T> {
        let call = call("min");
        only(&call, self.ordered(&call, 1, T::cmp)?)
    }

    #[track_caller]
    pub fn max(&self) -> Result<T> {
        let call = call("max");
        only(&call, self.ordered(&call, 1, |a, b| b.cmp(a))?)
    }
}

impl<T: Storable> Rdd<T> {
    #[track_caller]
    pub fn tree_reduce(&self, reduce: impl Fn(T, T) -> T + 'static, depth: u32) -> Result<T> {
        let call = call("tree_reduce");
        // A partial result is a list of one record or of none, as a record may itself be `None`.
        let merge = Rc::new(move |mut a: Vec<T>, mut b: Option<T>| {
            b = reduce_some(&reduce, a.pop(), b);
            a.extend(b);
            a
        });
        let add = merge.clone();
        let (add, merge) =
            (move |a, record| add(a, Some(record)), move |a, mut b: Vec<T>| merge(a, b.pop()));
        only(&call, self.tree_folded(&call, Vec::new(), add, merge, depth)?)
    }

    #[track_caller]
    pub fn count_by_value(&self) -> Result<HashMap<T, u64>>
    where
        T: Eq + Hash,
    {
        let call = call("count_by_value");
        self.as_keys(&call).counted(&call)
    }
}

impl<K: Storable + Eq + Hash, V: Data> Rdd<(K, V)> {
    fn counted(&self, call: &Rc<Call>) -> Result<HashMap<K, u64>> {
        let ones = self.each(call, true, |(key, _), _| Some((key, 1u64)));
        let counts = ones.reduced(call, ones.choose(call, None.into(), &[]), |a, b| a + b);
        Ok(counts.collected(call)?.into_iter().collect())
    }

    #[track_caller]
    pub fn count_by_key(&self) -> Result<HashMap<K, u64>> {
        self.counted(&call("count_by_key"))
    }
}

impl<K: Data, V: Data> Rdd<(K, V)> {
    /// A key's last value wins.
    #[track_caller]
    pub fn collect_as_map(&self) -> Result<HashMap<K, V>>
    where
        K: Eq + Hash,
    {
        Ok(self.collected(&call("collect_as_map"))?.into_iter().collect())
    }

    /// Runs one task if the RDD has a partitioner.
    #[track_caller]
    pub fn lookup(&self, key: K) -> Result<Vec<V>>
    where
        K: crate::Encode + PartialEq,
    {
        let partitions = match (self.placed_by(), self.partition_count()?) {
            (Some(partitioner), 1..) => vec![partitioner.partition(&key)?],
            (_, all) => (0..all).collect(),
        };
        let found = self.run_on(&call("lookup"), partitions, move |pairs, step| {
            Some(
                step.hand_over(step.collect(pairs.filter(|pair| pair.0 == key).map(|pair| pair.1))),
            )
        });
        found.map(join)
    }
}
