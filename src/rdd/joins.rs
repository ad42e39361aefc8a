//! The operators that bring several RDDs together by key.

use super::partitioner::Chosen;
use super::shuffle::{self, Group, Grouper, Side};
use super::task::Records;
use super::{Data, Partitioning, Rdd, Storable, call};
use crate::lineage::{Call, Lineages};
use std::iter::repeat_n;
use std::rc::Rc;

type Cogrouped<K, V, W> = Rdd<(K, (Vec<V>, Vec<W>))>;
type Cogrouped3<K, V, W, X> = Rdd<(K, (Vec<V>, Vec<W>, Vec<X>))>;
type FullyJoined<K, V, W> = Rdd<(K, (Option<V>, Option<W>))>;

fn required<V>(values: Vec<V>) -> Vec<V> {
    values
}

/// A side of an outer join stands in with `None` where it lacks the key.
fn optional<V>(values: Vec<V>) -> Vec<Option<V>> {
    if values.is_empty() { vec![None] } else { values.into_iter().map(Some).collect() }
}

/// Every left value with every right one. Whatever is used for the last time is moved.
fn product<K: Data, V: Data, W: Data>(
    key: K,
    left: Vec<V>,
    right: Vec<W>,
) -> impl Iterator<Item = (K, (V, W))> {
    let (width, rows) = (right.len(), left.len() * right.len());
    let lefts = left.into_iter().flat_map(move |value| repeat_n(value, width));
    let (mut right, mut copied) =
        (right.into_iter(), (0..width).cycle().take(rows - width.min(rows)));
    repeat_n(key, rows).zip(lefts).map_while(move |(key, value)| {
        let copy = copied.next().map(|column| right.as_slice()[column].clone());
        Some((key, (value, copy.or_else(|| right.next())?)))
    })
}

impl<K: Storable, V: Storable> Rdd<(K, V)> {
    /// A node with the records that `records` makes of each key.
    fn with<W: Storable, I: IntoIterator<Item: Data> + 'static>(
        &self,
        call: &Rc<Call>,
        class: &str,
        other: &Rdd<(K, W)>,
        chosen: Chosen,
        records: impl Fn(K, Group, &mut Side<V>, &mut Side<W>) -> Option<I> + Copy + 'static,
    ) -> Rdd<I::Item> {
        let make = |lineages: &Lineages| {
            let parents = [self.node()?, other.node_in(&self.context, call)?];
            lineages.partitioned(call, class, &parents, &chosen?, false)
        };
        let writers = vec![shuffle::write::<K, V>(), shuffle::write::<K, W>()];
        self.context.add(call, make, writers, move |inputs, step| {
            Records::lazily(move || {
                let mut grouper = Grouper::new(inputs, step);
                let (mut left, mut right) = (grouper.side::<K, V>(), grouper.side::<K, W>());
                Some(
                    grouper
                        .groups(move |key, group| records(key, group, &mut left, &mut right))?
                        .flatten(),
                )
            })
        })
    }

    fn cogrouped<W: Storable>(
        &self,
        call: &Rc<Call>,
        other: &Rdd<(K, W)>,
        given: Partitioning,
    ) -> Cogrouped<K, V, W> {
        let chosen = self.choose(call, given, &[other.node()]);
        let grouped = self.with(call, "CoGroupedRDD", other, chosen, |key, group, left, right| {
            Some([(key, (group.all(left)?, group.all(right)?))])
        });
        grouped.pass_on(call, true)
    }

    fn joined<W: Storable, A: Data, B: Data>(
        &self,
        call: &Rc<Call>,
        other: &Rdd<(K, W)>,
        given: Partitioning,
        lefts: fn(Vec<V>) -> Vec<A>,
        rights: fn(Vec<W>) -> Vec<B>,
    ) -> Rdd<(K, (A, B))> {
        self.cogrouped(call, other, given).narrow(call, true, move |groups, _| {
            Records::new(
                groups
                    .flat_map(move |(key, (left, right))| product(key, lefts(left), rights(right))),
            )
        })
    }

    /// Each key with its values from both sides.
    #[track_caller]
    pub fn cogroup<W: Storable>(
        &self,
        other: &Rdd<(K, W)>,
        partitioning: impl Into<Partitioning>,
    ) -> Cogrouped<K, V, W> {
        self.cogrouped(&call("cogroup"), other, partitioning.into())
    }

    /// Each key with its values from all three sides.
    #[track_caller]
    pub fn cogroup3<W: Storable, X: Storable>(
        &self,
        second: &Rdd<(K, W)>,
        third: &Rdd<(K, X)>,
        partitioning: impl Into<Partitioning>,
    ) -> Cogrouped3<K, V, W, X> {
        let (call, context) = (call("cogroup"), &self.context);
        let chosen = self.choose(&call, partitioning.into(), &[second.node(), third.node()]);
        let make = |lineages: &Lineages| {
            let parents =
                [self.node()?, second.node_in(context, &call)?, third.node_in(context, &call)?];
            lineages.partitioned(&call, "CoGroupedRDD", &parents, &chosen?, false)
        };
        let writers =
            vec![shuffle::write::<K, V>(), shuffle::write::<K, W>(), shuffle::write::<K, X>()];
        let grouped = context.add(&call, make, writers, |inputs, step| {
            Records::lazily(|| {
                let mut grouper = Grouper::new(inputs, step);
                let mut sides =
                    (grouper.side::<K, V>(), grouper.side::<K, W>(), grouper.side::<K, X>());
                grouper.groups(move |key, group| {
                    let (first, second, third) = &mut sides;
                    Some((key, (group.all(first)?, group.all(second)?, group.all(third)?)))
                })
            })
        });
        grouped.pass_on(&call, true)
    }

    #[track_caller]
    pub fn join<W: Storable>(
        &self,
        other: &Rdd<(K, W)>,
        partitioning: impl Into<Partitioning>,
    ) -> Rdd<(K, (V, W))> {
        self.joined(&call("join"), other, partitioning.into(), required, required)
    }

    #[track_caller]
    pub fn left_outer_join<W: Storable>(
        &self,
        other: &Rdd<(K, W)>,
        partitioning: impl Into<Partitioning>,
    ) -> Rdd<(K, (V, Option<W>))> {
        self.joined(&call("left_outer_join"), other, partitioning.into(), required, optional)
    }

    #[track_caller]
    pub fn right_outer_join<W: Storable>(
        &self,
        other: &Rdd<(K, W)>,
        partitioning: impl Into<Partitioning>,
    ) -> Rdd<(K, (Option<V>, W))> {
        self.joined(&call("right_outer_join"), other, partitioning.into(), optional, required)
    }

    #[track_caller]
    pub fn full_outer_join<W: Storable>(
        &self,
        other: &Rdd<(K, W)>,
        partitioning: impl Into<Partitioning>,
    ) -> FullyJoined<K, V, W> {
        self.joined(&call("full_outer_join"), other, partitioning.into(), optional, optional)
    }

    fn subtracted<W: Storable>(
        &self,
        call: &Rc<Call>,
        other: &Rdd<(K, W)>,
        chosen: Chosen,
    ) -> Self {
        self.with(call, "SubtractedRDD", other, chosen, |key, group, left, right| {
            let kept = if group.has(right) { Vec::new() } else { group.all(left)? };
            Some(repeat_n(key, kept.len()).zip(kept))
        })
    }

    /// The pairs whose key `other` lacks.
    #[track_caller]
    pub fn subtract_by_key<W: Storable>(
        &self,
        other: &Rdd<(K, W)>,
        partitioning: impl Into<Partitioning>,
    ) -> Self {
        let call = call("subtract_by_key");
        self.subtracted(&call, other, self.choose_to_subtract(&call, partitioning.into()))
    }
}

impl<T: Storable> Rdd<T> {
    fn choose_to_subtract(&self, call: &Call, given: Partitioning) -> Chosen {
        given.or_else(call, || self.placed_by().map_or_else(|| self.hash_alike(), |own| Ok(own.0)))
    }

    /// The records that `other` lacks, duplicates included.
    #[track_caller]
    pub fn subtract(&self, other: &Self, partitioning: impl Into<Partitioning>) -> Self {
        let call = call("subtract");
        let chosen = self.choose_to_subtract(&call, partitioning.into()).and_then(|chosen| {
            // The receiver's partitioner places keys, and here whole pairs become the keys.
            Ok(if self.node()?.is_on(&chosen) { chosen.of_first_item() } else { chosen })
        });
        self.as_keys(&call).subtracted(&call, &other.as_keys(&call), chosen).firsts(&call)
    }

    /// The records that both have, once each.
    #[track_caller]
    pub fn intersection(&self, other: &Self, partitioning: impl Into<Partitioning>) -> Self {
        let call = call("intersection");
        let (left, right) = (self.as_keys(&call), other.as_keys(&call));
        let chosen = left.choose(&call, partitioning.into(), &[right.node()]);
        let common =
            left.with(&call, "CoGroupedRDD", &right, chosen, |record, group, left, right| {
                Some((group.has(left) && group.has(right)).then_some(record))
            });
        common.pass_on(&call, true).pass_on(&call, true).pass_on(&call, false)
    }
}
