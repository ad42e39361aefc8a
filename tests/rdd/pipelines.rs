//! Random pipelines, some under faults, must agree with plain evaluation on vectors.

use crate::sorted;
use dagling::{Rdd, Session, SessionOptions};
use fastrand::Rng;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

type Pair = (String, i64);
/// An RDD, and what it should hold.
type Both = (Rdd<Pair>, Vec<Pair>);

const MODULUS: i64 = 101;

/// Some keys fit in a cell, and some do not.
fn key(n: i64) -> String {
    "k".repeat(n as usize % 9)
}

fn add(a: i64, b: i64) -> i64 {
    (a + b) % MODULUS
}

fn grouped(pairs: &[Pair]) -> BTreeMap<String, Vec<i64>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    pairs.iter().cloned().for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

fn sums(pairs: &[Pair]) -> Vec<Pair> {
    grouped(pairs).into_iter().map(|(key, values)| (key, values.into_iter().fold(0, add))).collect()
}

fn mix(a: Option<i64>, b: Option<i64>) -> i64 {
    add(a.unwrap_or(7), 3 * b.unwrap_or(11))
}

fn joined(left: &[Pair], right: &[Pair], keep_left: bool, keep_right: bool) -> Vec<Pair> {
    let lacks = |side: &[Pair], key: &String| side.iter().all(|pair| pair.0 != *key);
    let mut all = Vec::new();
    for (key, a) in left {
        let matches = right.iter().filter(|pair| pair.0 == *key);
        all.extend(matches.map(|(_, b)| (key.clone(), mix(Some(*a), Some(*b)))));
        all.extend((keep_left && lacks(right, key)).then(|| (key.clone(), mix(Some(*a), None))));
    }
    let unmatched = right.iter().filter(|pair| keep_right && lacks(left, &pair.0));
    all.extend(unmatched.map(|(key, b)| (key.clone(), mix(None, Some(*b)))));
    all
}

fn derive(random: &mut Rng, (rdd, plain): &Both, (other, more): &Both) -> Both {
    let count = random.bool().then(|| random.u32(1..6));
    let same = plain.clone();
    let those = |keep: &dyn Fn(&Pair) -> bool| {
        plain.iter().filter(|pair| keep(pair)).cloned().collect::<Vec<_>>()
    };
    let unique = |pairs: Vec<Pair>| BTreeSet::from_iter(pairs).into_iter().collect();
    let rekey = |(old, value): Pair| (key(value), add(value, old.len() as i64));
    let is_small = plain.len() * more.len() < 2000;
    match random.u32(0..22) {
        0 => (rdd.map(rekey), same.into_iter().map(rekey).collect()),
        1 => (rdd.filter(|pair| pair.1 % 3 > 0), those(&|pair| pair.1 % 3 > 0)),
        2 => (
            rdd.flat_map_values(|value| 0..value % 3),
            same.into_iter()
                .flat_map(|(key, n)| (0..n % 3).map(move |n| (key.clone(), n)))
                .collect(),
        ),
        3 => (rdd.reduce_by_key(add, count), sums(plain)),
        4 => (rdd.fold_by_key(0, add, count), sums(plain)),
        5 => (rdd.group_by_key(count).map_values(|all| all.into_iter().fold(0, add)), sums(plain)),
        6 => (rdd.distinct(count), unique(same)),
        7 => (rdd.partition_by(count), same),
        8 => (rdd.repartition(count.unwrap_or(3)), same),
        9 => (rdd.coalesce(count.unwrap_or(2)), same),
        10 => (rdd.sort_by_key(random.bool(), count), same),
        11 => (rdd.cache(), same),
        12 => (rdd.checkpoint(), same),
        13 => (rdd.union(other), [same, more.clone()].concat()),
        14 => (rdd.subtract(other, count), those(&|pair| !more.contains(pair))),
        15 => (
            rdd.subtract_by_key(other, count),
            those(&|pair| more.iter().all(|other| other.0 != pair.0)),
        ),
        16 => (rdd.intersection(other, count), unique(those(&|pair| more.contains(pair)))),
        17 if is_small => (
            rdd.join(other, count).map_values(|(a, b)| mix(Some(a), Some(b))),
            joined(plain, more, false, false),
        ),
        18 if is_small => (
            rdd.right_outer_join(other, count).map_values(|(a, b)| mix(a, Some(b))),
            joined(plain, more, false, true),
        ),
        19 if is_small => (
            rdd.full_outer_join(other, count).map_values(|(a, b)| mix(a, b)),
            joined(plain, more, true, true),
        ),
        20 if is_small => (
            rdd.keys().cartesian(&other.values()),
            same.iter().flat_map(|a| more.iter().map(|b| (a.0.clone(), b.1))).collect(),
        ),
        _ => (rdd.unpersist(), same),
    }
}

fn check(random: &mut Rng, (rdd, plain): &Both, seed: u64) {
    let (expected, count) = (sorted(plain.clone()), random.usize(0..6));
    match random.u32(0..5) {
        0 => assert_eq!(
            rdd.take_ordered(count).unwrap(),
            expected[..count.min(plain.len())],
            "seed {seed}"
        ),
        1 => assert_eq!(
            rdd.sort_by(Pair::clone, true, None).collect().unwrap(),
            expected,
            "seed {seed}"
        ),
        2 => {
            let wanted = key(count as i64);
            let values = grouped(&expected).remove(&wanted).unwrap_or_default();
            assert_eq!(sorted(rdd.lookup(wanted).unwrap()), values, "seed {seed}");
        }
        _ => assert_eq!(sorted(rdd.collect().unwrap()), expected, "seed {seed}"),
    }
}

#[test]
fn random_pipelines_agree_with_plain_evaluation() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let faults = json!([{ "kind": "random", "rate": if seed % 2 == 0 { 0.0 } else { 0.3 } }]);
        let faults = serde_json::from_value(faults).unwrap();
        let default_parallelism = random.bool().then_some(3);
        let options = SessionOptions { seed, faults, default_parallelism, ..Default::default() };
        let sc = Session::new(options).unwrap().spark_context();
        let mut source = || {
            let pairs = (0..random.usize(0..30)).map(|_| (key(random.i64(0..9)), random.i64(0..8)));
            let pairs: Vec<Pair> = pairs.collect();
            (sc.parallelize(pairs.clone(), random.u32(1..5)), pairs)
        };
        let mut made = vec![source(), source()];
        for step in 1..=8 {
            let (recent, any) =
                (random.usize(made.len() - 2..made.len()), random.usize(..made.len()));
            made.push(derive(&mut random, &made[recent], &made[any]));
            if step == 8 || random.bool() {
                check(&mut random, made.last().unwrap(), seed);
            }
        }
    }
}
