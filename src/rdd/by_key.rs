//! The operators that bring the records of one RDD together by key.

use super::partitioner::Chosen;
use super::shuffle::{self, Grouper};
use super::task::{Records, Sink};
use super::{Data, Partitioning, Rdd, Storable, call};
use crate::lineage::{Call, Lineages};
use std::rc::Rc;

impl<K: Storable, V: Storable> Rdd<(K, V)> {
    pub(super) fn shuffled(
        &self,
        call: &Rc<Call>,
        chosen: Chosen,
        sort_descending: Option<bool>,
    ) -> Self {
        let make = |lineages: &Lineages| {
            lineages.partitioned(call, "ShuffledRDD", &[self.node()?], &chosen?, true)
        };
        let read = move |_, step| shuffle::read(step, sort_descending);
        self.context.add(call, make, vec![shuffle::write::<K, V>()], read)
    }

    fn grouped(&self, call: &Rc<Call>, chosen: Chosen) -> Rdd<(K, Vec<V>)> {
        let make = |lineages: &Lineages| lineages.by_key(call, &self.node()?, &chosen?);
        self.context.add(call, make, vec![shuffle::write::<K, V>()], |inputs, step| {
            Records::lazily(|| {
                let mut grouper = Grouper::new(inputs, step);
                let mut side = grouper.side::<K, V>();
                grouper.groups(move |key, group| Some((key, group.all(&mut side)?)))
            })
        })
    }

    pub(super) fn reduced(
        &self,
        call: &Rc<Call>,
        chosen: Chosen,
        reduce: impl Fn(V, V) -> V + 'static,
    ) -> Self {
        let reduce = Rc::new(reduce);
        let add = reduce.clone();
        self.combined(call, chosen, |value| value, move |a, b| add(a, b), move |a, b| reduce(a, b))
    }

    /// Shuffles, unless the pairs are on that partitioner already.
    #[track_caller]
    pub fn partition_by(&self, partitioning: impl Into<Partitioning>) -> Self {
        let call = call("partition_by");
        match (self.choose(&call, partitioning.into(), &[]), &self.node) {
            (Ok(chosen), Ok(node)) if node.is_on(&chosen) => self.clone(),
            (chosen, _) => self.shuffled(&call, chosen, None),
        }
    }

    /// Shuffles every record. The aggregations combine on the map side first.
    #[track_caller]
    pub fn group_by_key(&self, partitioning: impl Into<Partitioning>) -> Rdd<(K, Vec<V>)> {
        let call = call("group_by_key");
        self.grouped(&call, self.choose(&call, partitioning.into(), &[]))
    }

    #[track_caller]
    pub fn reduce_by_key(
        &self,
        reduce: impl Fn(V, V) -> V + 'static,
        partitioning: impl Into<Partitioning>,
    ) -> Self {
        let call = call("reduce_by_key");
        self.reduced(&call, self.choose(&call, partitioning.into(), &[]), reduce)
    }

    /// `zero` is used once for each key of each map task.
    #[track_caller]
    pub fn fold_by_key(
        &self,
        zero: V,
        fold: impl Fn(V, V) -> V + 'static,
        partitioning: impl Into<Partitioning>,
    ) -> Self {
        let (call, fold) = (call("fold_by_key"), Rc::new(fold));
        let (chosen, add) = (self.choose(&call, partitioning.into(), &[]), fold.clone());
        self.aggregated(&call, chosen, zero, move |a, b| add(a, b), move |a, b| fold(a, b))
    }

    fn combined<C: Storable>(
        &self,
        call: &Rc<Call>,
        chosen: Chosen,
        create: impl Fn(V) -> C + 'static,
        add: impl Fn(C, V) -> C + 'static,
        merge: impl Fn(C, C) -> C + 'static,
    ) -> Rdd<(K, C)> {
        let fold = Rc::new(move |folded, value| match folded {
            Some(folded) => add(folded, value),
            None => create(value),
        });
        let merge = Rc::new(move |folded, other| match folded {
            Some(folded) => merge(folded, other),
            None => other,
        });
        let writer = match self.context.lineages().splits_reducer_input(call) {
            true => write_split::<K, V, C>(fold.clone(), merge.clone()),
            false => shuffle::write_folded::<K, V, C, C>(fold.clone(), |folded| folded),
        };
        let make = |lineages: &Lineages| lineages.by_key(call, &self.node()?, &chosen?);
        self.context.add(call, make, vec![writer], move |inputs, step| {
            // The map side has folded, unless the keys were in place and there was none.
            let grouper = Grouper::new(inputs, step);
            match grouper.next_is_shuffled() {
                true => fold_groups(grouper, merge.clone()),
                false => fold_groups(grouper, fold.clone()),
            }
        })
    }

    pub(super) fn aggregated<C: Storable>(
        &self,
        call: &Rc<Call>,
        chosen: Chosen,
        zero: C,
        add: impl Fn(C, V) -> C + 'static,
        merge: impl Fn(C, C) -> C + 'static,
    ) -> Rdd<(K, C)> {
        let add = Rc::new(add);
        let first = add.clone();
        self.combined(
            call,
            chosen,
            move |value| first(zero.clone(), value),
            move |a, b| add(a, b),
            merge,
        )
    }

    /// `add` folds a key's values in each map task, from a clone of `zero`, and `merge` joins the results.
    #[track_caller]
    pub fn aggregate_by_key<C: Storable>(
        &self,
        zero: C,
        add: impl Fn(C, V) -> C + 'static,
        merge: impl Fn(C, C) -> C + 'static,
        partitioning: impl Into<Partitioning>,
    ) -> Rdd<(K, C)> {
        let call = call("aggregate_by_key");
        self.aggregated(&call, self.choose(&call, partitioning.into(), &[]), zero, add, merge)
    }

    /// As `aggregate_by_key`, but `create` starts from a key's first value in each map task.
    #[track_caller]
    pub fn combine_by_key<C: Storable>(
        &self,
        create: impl Fn(V) -> C + 'static,
        add: impl Fn(C, V) -> C + 'static,
        merge: impl Fn(C, C) -> C + 'static,
        partitioning: impl Into<Partitioning>,
    ) -> Rdd<(K, C)> {
        let call = call("combine_by_key");
        self.combined(&call, self.choose(&call, partitioning.into(), &[]), create, add, merge)
    }
}

/// The map side under `Slicing::Split`: merges each key's first value with the fold of its others.
fn write_split<K: Storable, V: Data, C: Storable>(
    fold: Rc<impl Fn(Option<C>, V) -> C + 'static>,
    merge: Rc<impl Fn(Option<C>, C) -> C + 'static>,
) -> Sink {
    let fold_partials = move |partials: Option<(C, Option<C>)>, value| match partials {
        Some((first, rest)) => (first, Some(fold(rest, value))),
        None => (fold(None, value), None),
    };
    shuffle::write_folded::<K, V, _, C>(Rc::new(fold_partials), move |(first, rest)| match rest {
        Some(rest) => merge(Some(first), rest),
        None => first,
    })
}

fn fold_groups<K: Storable, V: Storable, C: Data>(
    mut grouper: Grouper,
    fold: Rc<impl Fn(Option<C>, V) -> C + 'static>,
) -> Records<(K, C)> {
    Records::lazily(|| {
        let mut side = grouper.side::<K, V>();
        grouper.groups(move |key: K, group| {
            let folded = group.values(&mut side).try_fold(None, |folded, value| {
                group.step.give_value(&key, value?, |value| Some(fold(folded, value)))
            });
            Some((key, folded??))
        })
    })
}

impl<T: Storable> Rdd<T> {
    pub(super) fn as_keys(&self, call: &Rc<Call>) -> Rdd<(T, ())> {
        self.each(call, false, |record, _| Some((record, ())))
    }

    #[track_caller]
    pub fn group_by<K: Storable>(
        &self,
        key: impl Fn(&T) -> K + 'static,
        partitioning: impl Into<Partitioning>,
    ) -> Rdd<(K, Vec<T>)> {
        let call = call("group_by");
        let chosen = self.choose(&call, partitioning.into(), &[]);
        self.keyed(&call, key).grouped(&call, chosen)
    }

    #[track_caller]
    pub fn distinct(&self, partitions: impl Into<Option<u32>>) -> Self {
        let (call, partitions) = (call("distinct"), partitions.into());
        let placed = self.placed_by().map(|partitioner| partitioner.num_partitions());
        if placed.is_none() || partitions.is_some_and(|count| Some(count) != placed) {
            let chosen = Partitioning::from(partitions).or_else(&call, || self.hash_alike());
            return self.as_keys(&call).reduced(&call, chosen, |(), ()| ()).firsts(&call);
        }
        // Equal records are in one partition already.
        let make = |lineages: &Lineages| {
            lineages.aligned(&call, "MapPartitionsRDD", &[self.node()?], true)
        };
        self.context.add(&call, make, Vec::new(), |inputs, step| {
            Records::lazily(|| {
                let mut grouper = Grouper::new(inputs, step);
                grouper.side_of(|record: T| (record, ()));
                grouper.groups(|record, _| Some(record))
            })
        })
    }
}
