//! Rust's types as keys and values: what is stored comes back the same, and in `Ord`'s order.

use crate::{refused, session};
use dagling::rdd::Storable;
use dagling::record::{Datum, Encoder};
use dagling::{Decode, Encode, Result};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// `ascending` has no value twice. They go through a cache, and a shuffle as keys and as values.
#[track_caller]
fn assert_kept_in_order<T: Storable + PartialEq>(ascending: &[T]) {
    let sc = session().spark_context();
    let records = sc.parallelize(ascending.iter().rev().chain(ascending).cloned(), 3).cache();
    assert_eq!(records.collect(), records.collect());
    for partitions in [1, 3] {
        let in_order = records.distinct(2).sort_by(T::clone, true, partitions);
        assert_eq!(in_order.collect().unwrap(), ascending);
        let nested = in_order.sort_by(|record| (0, vec![record.clone()]), false, partitions);
        assert!(nested.collect().unwrap().iter().rev().eq(ascending));
    }
}

#[test]
fn some_is_never_taken_for_none() {
    assert_kept_in_order(&[None, Some(())]);
    assert_kept_in_order(&[None, Some(None), Some(Some(false)), Some(Some(true))]);
    assert_kept_in_order(&[None, Some(None), Some(Some(None)), Some(Some(Some(())))]);
    assert_kept_in_order(&[None, Some((None, 1)), Some((Some(None), 0)), Some((Some(Some(0)), 0))]);

    let sc = session().spark_context();
    let (users, banned) = (sc.parallelize([(1, 0), (2, 0)], 1), sc.parallelize([(1, ())], 1));
    let joined = users.left_outer_join(&banned, 1).repartition(1).map_values(|pair| pair.1);
    assert_eq!(joined.collect().unwrap(), [(1, Some(())), (2, None)]);
}

#[test]
fn integers_sort_by_value_however_they_are_stored() {
    let edge = 1i64 << 53;
    assert_kept_in_order(&[i64::MIN, -edge - 1, -edge, 1 - edge, -1, 0, edge - 1, edge, i64::MAX]);
    assert_kept_in_order(&[None, Some(i128::MIN), Some(i64::MIN.into()), Some(0), Some(i128::MAX)]);
    assert_kept_in_order(&[0, 1 << 53, u64::MAX]);
}

#[test]
fn the_other_standard_types_come_back_the_same() {
    assert_kept_in_order(&['\0', 'a', 'é', '😀']);
    assert_kept_in_order(&[f32::NEG_INFINITY, -0.1, 0.0, f32::MIN_POSITIVE, f32::MAX]);
    assert_kept_in_order(&[(isize::MIN, u128::MAX), (0, 0), (0, u128::MAX)]);
    assert_kept_in_order(&[[0u8, 255], [1, 0]]);
    assert_kept_in_order(&[BTreeSet::new(), [1, 2].into(), [2].into()]);
    assert_kept_in_order(&[BTreeMap::new(), [(1, 'b'), (2, 'a')].into(), [(2, 'a')].into()]);
}

#[test]
fn equal_hash_maps_and_sets_are_one_key_whatever_their_hashers() {
    let make = |_| -> (HashSet<i32>, HashMap<String, i32>) {
        ((0..20).collect(), (0..20).map(|n| (n.to_string(), n)).collect())
    };
    let made = session().spark_context().parallelize(0..8, 2).map(make);
    assert_eq!(made.distinct(3).collect().unwrap(), [make(0)]);
}

/// Writes each of its numbers as a value of its own.
#[derive(Clone, Debug)]
struct Loose(Vec<i32>);

impl Encode for Loose {
    fn encode(&self, out: &mut Encoder) -> Result<()> {
        self.0.iter().try_for_each(|number| number.encode(out))
    }
}

impl Decode<'_> for Loose {
    fn decode(datum: Datum) -> Result<Self> {
        Ok(Self(vec![i32::decode(datum)?]))
    }
}

#[test]
fn an_encode_that_does_not_write_one_value_is_refused() {
    let sc = session().spark_context();
    for numbers in [vec![], vec![1, 2]] {
        let message = format!("Loose wrote {} values", numbers.len());
        let records = || sc.parallelize([Loose(numbers.clone())], 1);
        refused(records().cache().count(), &message);
        refused(records().distinct(2).count(), &message);
        refused(records().key_by(|_| 0).group_by_key(2).count(), &message);
        refused(records().glom().cache().count(), &message);
        refused(records().map(|record| (Some(record), 0)).cache().count(), &message);
    }
}
