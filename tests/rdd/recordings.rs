//! Cases recorded from Scala Spark 4.3.0 under local[2], each written again in Rust.

use crate::{jobs, session, session_with, sorted};
use dagling::rdd::{Accumulator, Data, Storable};
use dagling::{Fault, Rdd, Result, Session, SessionOptions, SparkContext};
use serde::Serialize;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Add, Deref};

const DUPLICATES: [i32; 12] = [4, 7, 4, 1, 7, 7, 2, 9, 1, 4, 4, 12];
const UNSORTED: [i32; 12] = [41, 7, 93, 15, 62, 28, 3, 77, 54, 36, 88, 19];

/// A context with the recordings' data.
struct Case {
    context: SparkContext,
    debug_string: RefCell<Option<String>>,
}

impl Deref for Case {
    type Target = SparkContext;

    fn deref(&self) -> &SparkContext {
        &self.context
    }
}

impl Case {
    fn new(session: &Session) -> Self {
        Self { context: session.spark_context(), debug_string: RefCell::default() }
    }

    /// Marks the RDD whose debug string was recorded.
    fn shown<T: Data>(&self, rdd: Rdd<T>) -> Rdd<T> {
        self.debug_string.replace(rdd.to_debug_string().ok());
        rdd
    }

    /// Splits at `|`.
    fn words(&self, words: &str, slices: impl Into<Option<u32>>) -> Rdd<String> {
        self.parallelize(strings(words), slices)
    }

    fn fruit(&self, slices: u32) -> Rdd<(String, i32)> {
        let names = strings("fig|plum|fig|kiwi|plum|fig|lime|kiwi|fig|fig|date|lime");
        self.parallelize(names.zip([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]), slices)
    }

    fn trees(&self, slices: u32) -> Rdd<(i32, String)> {
        self.parallelize(
            [1, 2, 2, 3, 5, 8].into_iter().zip(strings("oak|elm|ash|yew|fir|box")),
            slices,
        )
    }

    fn tens(&self, slices: u32) -> Rdd<(i32, i32)> {
        self.parallelize([(2, 20), (3, 30), (3, 31), (4, 40), (8, 80)], slices)
    }

    fn counted<T: Data>(&self, rdd: Rdd<T>) -> (Rdd<T>, Accumulator<i64>) {
        let calls = self.long_accumulator();
        let in_task = calls.clone();
        let count = move |record| {
            in_task.add(1);
            record
        };
        (rdd.map(count), calls)
    }

    /// Each key's partition, out of 2, 7 and 31.
    fn place<K: Storable>(&self, keys: impl IntoIterator<Item = K>) -> Result<Value> {
        let pairs: Vec<(K, u32)> = keys.into_iter().zip(0..).collect();
        let place = |count: u32| -> Result<Vec<u32>> {
            let placed = self.parallelize(pairs.clone(), 2).partition_by(count);
            let ids = placed
                .map_partitions_with_index(|at, pairs| pairs.map(move |pair| (pair.1, at)), false);
            Ok(all(ids)?.into_iter().map(|id| id.1).collect())
        };
        Ok(json!([place(2)?, place(7)?, place(31)?]))
    }
}

fn strings(words: &str) -> impl Iterator<Item = String> + use<> {
    words.split('|').map(String::from).collect::<Vec<_>>().into_iter()
}

fn raw<T: Data>(rdd: Rdd<T>) -> Result<Vec<Vec<T>>> {
    rdd.glom().collect()
}

fn parts<T: Data + Ord>(rdd: Rdd<T>) -> Result<Vec<Vec<T>>> {
    Ok(raw(rdd)?.into_iter().map(sorted).collect())
}

fn all<T: Data + Ord>(rdd: Rdd<T>) -> Result<Vec<T>> {
    rdd.collect().map(sorted)
}

fn entries<K: Ord, V: Ord>(map: impl IntoIterator<Item = (K, V)>) -> Vec<(K, V)> {
    sorted(map.into_iter().collect())
}

fn add<T: Add<Output = T>>(a: T, b: T) -> T {
    a + b
}

fn add_pairs(a: (i32, i32), b: (i32, i32)) -> (i32, i32) {
    (a.0 + b.0, a.1 + b.1)
}

/// JSON has one kind of number.
fn as_doubles(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.iter().map(as_doubles).collect(),
        other => other.clone(),
    }
}

fn to_json(result: impl Serialize) -> Value {
    json!(result)
}

type Program = fn(&Case) -> Result<Value>;

macro_rules! programs {
    ($sc:ident; $($name:literal => $result:expr,)*) => {
        vec![$(($name, |$sc| Ok(to_json($result))),)*]
    };
}

fn programs() -> Vec<(&'static str, Program)> {
    programs! { sc;
        "slices-default-count" => raw(sc.parallelize(1..=5, None))?,
        "slices-more-partitions-than-records" => raw(sc.parallelize(["x", "y", "z"], 8))?,
        "slices-zero-throws" => sc.parallelize([1, 2], 0).collect()?,
        "range-default-descending-empty" =>
            [raw(sc.range(0, 7, 1, None))?, raw(sc.range(10, -5, -3, 3))?, raw(sc.range(5, 5, 1, 2))?],
        "map-filter-one-stage" =>
            raw(sc.parallelize(1..=12, 4).map(|x| x * x).filter(|x| x % 2 == 0).map(|x| x + 1))?,
        "mapValues-flatMapValues" => {
            let pairs = sc.parallelize([("a", 1), ("b", 0), ("c", 2)], 2);
            raw(pairs.map_values(|v| v * 2).flat_map_values(|n| 1..=n))?
        },
        "mapPartitions-sums-include-empty-partitions" =>
            sc.parallelize([5, 6, 7], 5).map_partitions(|records| [records.sum::<i32>()]).collect()?,
        "keyBy-keys-values" => {
            let pairs = sc.words("moss|fern|ivy|bramble", 2).key_by(String::len);
            (pairs.collect()?, pairs.keys().collect()?, pairs.values().collect()?)
        },
        "transformations-run-no-job" =>
            sc.fruit(3).reduce_by_key(add, 5).map(|pair| pair.1).distinct(None).num_partitions()?,
        "union-context-three-with-repeat" => {
            let (a, b) = (sc.parallelize([1, 2, 3], 2), sc.parallelize([], 1));
            raw(sc.union([&a, &b, &a]))?
        },
        "union-partitioner-aware" => {
            let sums = sc.fruit(2).reduce_by_key(add, 3);
            let more = sc.parallelize(strings("fig|pear").zip([100, 7]), 2).partition_by(3);
            parts(sc.shown(sums.union(&more).reduce_by_key(add, None)))?
        },
        "distinct-keeps-partition-count" => parts(sc.shown(sc.parallelize(DUPLICATES, 3).distinct(None)))?,
        "distinct-pairs-explicit-count" => parts(sc.fruit(2).distinct(5))?,
        "groupBy-remainder" => parts(sc.parallelize(1..=14, 3).group_by(|x| x % 5, 3).map_values(sorted))?,
        "groupByKey-shuffles-every-record" => parts(sc.fruit(3).group_by_key(None).map_values(sorted))?,
        "reduceByKey-versus-groupByKey-1000" => {
            let pairs = sc.parallelize(1..=1000, 4).map(|x| (x % 7, x));
            let reduced = all(pairs.reduce_by_key(add, 3))?;
            (reduced, all(pairs.group_by_key(3).map_values(|values| values.iter().sum::<i32>()))?)
        },
        "reduceByKey-more-partitions-than-keys" => parts(sc.fruit(16).reduce_by_key(i32::max, 9))?,
        "aggregateByKey-sum-and-count" =>
            parts(sc.fruit(3).aggregate_by_key((0, 0), |a, v| add_pairs(a, (v, 1)), add_pairs, 4))?,
        "aggregateByKey-mutable-zero-is-copied" => {
            let join = |a, b| [a, b].concat();
            let lists = sc.fruit(3).aggregate_by_key(Vec::new(), move |a, v| join(a, vec![v]), join, None);
            parts(lists.map_values(sorted))?
        },
        "combineByKey-counts-combiners" =>
            parts(sc.fruit(4).combine_by_key(|v| (v, 1), |c, v| (c.0 + v, c.1), add_pairs, 3))?,
        "sortByKey-sampling-job-and-bounds" =>
            raw(sc.shown(sc.parallelize(UNSORTED, 3).map(|x| (x, x % 10)).sort_by_key(true, None)))?,
        "sortByKey-one-partition-skips-sampling" =>
            sc.parallelize(UNSORTED, 3).map(|x| (x, 0)).sort_by_key(true, 1).keys().collect()?,
        "sortByKey-fewer-keys-than-partitions" =>
            raw(sc.parallelize([(9, 0), (4, 0), (6, 0)], 2).sort_by_key(true, 6).keys())?,
        "sortBy-tuple-key-after-shuffle" =>
            raw(sc.fruit(3).reduce_by_key(add, None).sort_by(|p| (-p.1, p.0.clone()), true, None))?,
        "sortBy-strings-utf16-order" => {
            let words = "zebra|Zebra|\u{ff5e}|😀|éclair||10|9|中|\u{1d49c}|apple|app|\u{e000}";
            raw(sc.words(words, 3).sort_by(String::clone, true, None))?
        },
        "sortBy-larger-than-sample" => {
            let a = sc.parallelize(0..2000, 4).map(|x| x * 37 % 2003).sort_by(|&x| x, true, None).collect()?;
            json!((a.len(), &a[..5], &a[998..1002], &a[a.len() - 5..]))
        },
        "sortBy-skewed-input-resamples" => {
            let skewed = sc.parallelize(0..4000, 8).filter(|&x| x < 500 || x % 250 == 0);
            let a = skewed.sort_by(|x| -x, true, 2).collect()?;
            json!((a.len(), &a[..4], &a[a.len() - 4..]))
        },
        "sortByKey-then-lookup-and-reduce-reuse-range-partitioner" => {
            let ordered = sc.fruit(3).sort_by_key(true, None);
            (sorted(ordered.lookup("kiwi".into())?), parts(ordered.reduce_by_key(add, None))?)
        },
        "partitionBy-same-twice-then-different" => {
            let placed = sc.fruit(2).partition_by(3).partition_by(3);
            (parts(placed.clone())?, parts(placed.partition_by(4))?)
        },
        "repartition-exact-placement" =>
            [parts(sc.parallelize(1..=14, 5).repartition(3))?, parts(sc.parallelize(1..=14, 6).repartition(4))?],
        "repartition-then-reduceByKey" => parts(sc.fruit(2).repartition(4).reduce_by_key(add, None))?,
        "coalesce-grows-only-with-shuffle" => {
            let six = sc.parallelize(1..=6, 2);
            (raw(six.coalesce(5))?, six.repartition(5).num_partitions()?, all(six.repartition(5))?)
        },
        "coalesce-shrinks-map-stage" => parts(sc.fruit(6).coalesce(2).reduce_by_key(add, 3))?,
        "join-inner" => parts(sc.shown(sc.trees(3).join(&sc.tens(4), None)))?,
        "join-left-outer" => parts(sc.trees(2).left_outer_join(&sc.tens(2), 3))?,
        "join-full-outer" => parts(sc.trees(2).full_outer_join(&sc.tens(3), 4))?,
        "join-with-empty-side" => {
            let (trees, none) = (sc.trees(2), sc.parallelize::<(i32, i32)>([], 3));
            (all(trees.join(&none, None))?, all(trees.left_outer_join(&none, None))?)
        },
        "join-copartitioned-adds-no-shuffle" =>
            parts(sc.shown(sc.trees(2).partition_by(3).join(&sc.tens(4).reduce_by_key(add, 3), None)))?,
        "join-one-side-partitioned" => parts(sc.shown(sc.trees(2).join(&sc.tens(3).partition_by(4), None)))?,
        "join-chain-reuses-partitioner" => {
            let first = sc.trees(2).join(&sc.tens(2), 3);
            parts(first.join(&sc.parallelize([(2, true), (8, false), (9, true)], 1), None))?
        },
        "self-join-shuffles-twice" => {
            let trees = sc.trees(3);
            parts(trees.join(&trees, None))?
        },
        "partitioner-lost-by-map" =>
            parts(sc.fruit(2).partition_by(3).map(|p| (p.0, p.1 + 1)).reduce_by_key(add, 3))?,
        "partitioner-kept-by-mapValues-filter-flatMapValues" => {
            let kept = sc.fruit(2).partition_by(3).map_values(|v| v + 1).filter(|p| p.1 > 2);
            parts(kept.flat_map_values(|v| [v, v]).reduce_by_key(add, None))?
        },
        "default-partitioner-choice" => {
            let (wide, nine) = (sc.tens(12), sc.tens(9));
            let (one, three) = (sc.trees(2).partition_by(1), sc.trees(2).partition_by(3));
            [
                wide.group_by_key(None).num_partitions()?,
                wide.join(&nine, None).num_partitions()?,
                one.join(&nine, None).num_partitions()?,
                one.join(&sc.tens(10), None).num_partitions()?,
                three.join(&sc.tens(40), None).num_partitions()?,
                three.group_by_key(None).num_partitions()?,
                three.group_by(|p| p.1.clone(), None).num_partitions()?,
                wide.distinct(None).num_partitions()?,
                wide.subtract_by_key(&three, None).num_partitions()?,
                wide.intersection(&nine, None).num_partitions()?,
            ]
        },
        "subtract-keeps-duplicates" =>
            parts(sc.shown(sc.parallelize(DUPLICATES, 3).subtract(&sc.parallelize([7, 2, 30], 2), None)))?,
        "subtractByKey-plain-and-partitioned" => [
            parts(sc.trees(3).subtract_by_key(&sc.tens(2), None))?,
            parts(sc.trees(2).partition_by(4).subtract_by_key(&sc.tens(3), None))?,
        ],
        "intersection-removes-duplicates" => {
            let (a, b) = (sc.parallelize(DUPLICATES, 3), sc.parallelize([7, 7, 12, 5, 4], 4));
            parts(sc.shown(a.intersection(&b, None)))?
        },
        "zip-aligned" => raw(sc.shown(sc.parallelize(1..=5, 2).zip(&sc.words("a|b|c|d|e", 2))))?,
        "zip-unequal-partition-counts-throws" =>
            sc.parallelize(1..=6, 2).zip(&sc.parallelize(1..=6, 3)).collect()?,
        "zipWithIndex-extra-job" => raw(sc.parallelize(UNSORTED, 4).filter(|&x| x > 20).zip_with_index())?,
        "zipWithIndex-one-partition-no-extra-job" => sc.words("a|b|c", 1).zip_with_index().collect()?,
        "cache-computes-once-until-unpersist" => {
            let (numbers, calls) = sc.counted(sc.parallelize(1..=6, 3));
            numbers.cache().count()?;
            let first = calls.value();
            numbers.collect()?;
            let second = calls.value();
            numbers.unpersist().count()?;
            [first, second, calls.value()]
        },
        "cache-fills-only-touched-partitions" => {
            let (numbers, calls) = sc.counted(sc.parallelize(1..=9, 3));
            (numbers.cache().first()?, calls.value(), numbers.count()?, calls.value())
        },
        "shuffle-reuse-skips-map-stage" => {
            let (fruit, calls) = sc.counted(sc.fruit(3));
            let sums = fruit.reduce_by_key(add, None);
            (sums.count()?, all(sums)?, calls.value())
        },
        "shuffle-reuse-skips-all-ancestors" => {
            let a = sc.fruit(5).reduce_by_key(add, 4);
            let b = a.map(|p| (p.1 % 2, 1)).reduce_by_key(add, 3);
            (a.count()?, all(b.clone())?, b.count()?)
        },
        "diamond-shares-one-shuffle" => {
            let top = sc.fruit(4).reduce_by_key(add, 3);
            let doubled = top.map(|p| (p.0, p.1 * 2));
            parts(sc.shown(doubled.join(&top.filter(|p| p.1 > 6).map(|p| (p.0, -p.1)), None)))?
        },
        "diamond-narrow-recomputes-source" => {
            let (top, calls) = sc.counted(sc.parallelize(1..=6, 2));
            (raw(top.filter(|x| x % 2 == 0).union(&top.map(|x| x * 10)))?, calls.value())
        },
        "take-zero-and-within-first-partition" => {
            let numbers = sc.parallelize(1..=20, 4);
            [numbers.take(0)?, numbers.take(5)?]
        },
        "take-scales-up-by-estimate" => {
            let numbers = sc.parallelize(1..=100, 20);
            (numbers.take(6)?, numbers.take(12)?, numbers.take(40)?.len())
        },
        "take-more-than-available" => sc.parallelize(1..=7, 7).take(50)?,
        "take-after-sort" => sc.parallelize(UNSORTED, 4).sort_by(|&x| x, true, None).take(5)?,
        "takeOrdered-top" => {
            let numbers = sc.parallelize(DUPLICATES, 4);
            (numbers.take_ordered(4)?, numbers.top(3)?, numbers.take_ordered(0)?, sc.fruit(3).top(2)?)
        },
        "reduce-with-empty-partitions" => sc.parallelize([3, 5, 7], 6).reduce(|a, b| a * b)?,
        "treeAggregate-levels" => [
            sc.parallelize(1..=40, 4).tree_aggregate(0, add, add, 2)?,
            sc.parallelize(1..=40, 16).tree_aggregate(0, add, add, 2)?,
            sc.parallelize(1..=90, 30).tree_aggregate(0, add, add, 3)?,
        ],
        "sum-min-max-mean" => {
            let r = sc.parallelize([4, -2, 10, 6], 2);
            (r.sum()?, r.min()?, r.max()?, r.mean()?, sc.words("pear|Quince|apple", 2).min()?)
        },
        "countByValue-collectAsMap" =>
            (entries(sc.parallelize(DUPLICATES, 3).count_by_value()?), entries(sc.trees(3).collect_as_map()?)),
        "lookup-scans-all-or-one-partition" => {
            let fruit = sc.fruit(3);
            let placed = fruit.partition_by(4);
            [fruit.lookup("fig".into())?, sorted(placed.lookup("fig".into())?), placed.lookup("sloe".into())?]
        },
        "foreach-accumulator" => {
            let total = sc.long_accumulator();
            let in_task = total.clone();
            sc.parallelize(UNSORTED, 5).foreach(move |x| in_task.add(x.into()))?;
            total.value()
        },
        "broadcast-map-side-join" => {
            let prices = sc.broadcast(BTreeMap::from([("fig", 2), ("kiwi", 10)]));
            let known = prices.clone();
            let priced = sc.fruit(3).filter(move |p| known.contains_key(&*p.0));
            priced.map(move |(name, count)| (name.clone(), count * prices[&*name])).collect()?
        },
        "empty-reduce-throws" => sc.parallelize::<i32>([], 2).reduce(add)?,
        "empty-first-throws" => sc.parallelize::<i32>([], 3).first()?,
        "keys-negative-and-extreme-ints" => sc.place([0, 1, -1, -2, -7, -8, -100, i32::MAX, -i32::MAX, i32::MIN])?,
        "keys-longs" => {
            let (time, most) = (1_700_000_000_123i64, (1 << 53) - 1);
            sc.place([1 << 31, -(1 << 31) - 1, 1 << 32, (1 << 32) + 1, time, -time, most, -most])?
        },
        "keys-booleans-and-null" => sc.place([Some(true), Some(false), None])?,
        "keys-ascii-strings" =>
            sc.place(strings("|a|A|Aa|BB|1|true|null|two words|a considerably longer key that overflows"))?,
        "lab-word-count" => {
            let lines = "the tide comes in|the tide goes out|gulls follow the boats|boats come in with the tide||out go the gulls";
            let words = sc.words(lines, 3).flat_map(|line| strings(&line.replace(' ', "|")));
            let counts = sc.shown(words.filter(|w| !w.is_empty()).map(|w| (w, 1)).reduce_by_key(add, None));
            (parts(counts.clone())?, counts.sort_by(|p: &(String, i32)| (-p.1, p.0.clone()), true, None).take(3)?)
        },
        "lab-pagerank-three-iterations" => {
            let from = strings("home|home|home|docs|blog|blog|shop|faq|docs|home");
            let to = strings("docs|blog|shop|home|home|docs|blog|docs|faq|docs");
            let links = sc.parallelize(from.zip(to), 3).distinct(None).group_by_key(None).cache();
            let mut ranks = links.map_values(|_| 1.0);
            for _ in 0..3 {
                let shares = links.join(&ranks, None).values().flat_map(|(out, rank): (Vec<String>, f64)| {
                    let share = rank / out.len() as f64;
                    out.into_iter().map(move |page| (page, share))
                });
                ranks = shares.reduce_by_key(add, None).map_values(|sum| 0.15 + 0.85 * sum);
            }
            let mut ranks = ranks.map_values(|rank| (rank * 1e4).round() / 1e4).collect()?;
            ranks.sort_by(|a, b| a.0.cmp(&b.0));
            ranks
        },
        "lab-matrix-multiply" => {
            let a = [(0, 0, 2), (0, 1, -1), (0, 2, 3), (1, 0, 4), (1, 2, 5), (2, 1, 6)];
            let b = [(0, 0, 1), (0, 1, 7), (1, 0, 2), (1, 1, -3), (2, 0, 8), (2, 1, 1)];
            let a = sc.parallelize(a, 2).map(|(i, k, x)| (k, (i, x)));
            let b = sc.parallelize(b, 3).map(|(k, j, y)| (k, (j, y)));
            parts(a.join(&b, None).map(|(_, ((i, x), (j, y)))| ((i, j), x * y)).reduce_by_key(add::<i32>, 3))?
        },
        "animals-filter-map" =>
            sc.shown(sc.words("cat|dog|fish|chicken", None).filter(|s| s.len() > 3).map(|s| s.len())).collect()?,
        "animals-group-by-initial" => {
            let animals = sc.words("cat|dog|fish|chicken|cow|fox|frog|", None).filter(|s| !s.is_empty());
            parts(sc.shown(animals.group_by(|s| s[..1].to_string(), None).map_values(sorted)))?
        },
        "animals-group-by-length-label" => {
            let lengths = sc.words("cat|dog|fish|chicken", None).filter(|s| s.len() > 3).map(|s| s.len());
            parts(sc.shown(lengths.group_by(|n| format!("The name has a length of {n}"), None)))?
        },
    }
}

fn recorded() -> Vec<(&'static str, Program, Value)> {
    let file: Value = serde_json::from_str(include_str!("../recordings/spark.json")).unwrap();
    let cases = file.get("cases").unwrap_or(&file).as_array().unwrap();
    let find = |name| cases.iter().find(|case| case["name"] == name).expect(name).clone();
    programs().into_iter().map(|(name, program)| (name, program, find(name))).collect()
}

fn stages_of_each_job(session: &Session) -> Value {
    let stages = |job: dagling::StatusClient| {
        let numbers = job.stages().into_iter().map(|stage| {
            (stage.skipped, stage.tasks, stage.shuffle_write_records, stage.shuffle_read_records)
        });
        let stages = sorted(numbers.collect()).into_iter().map(|(skipped, tasks, written, read)| {
            json!({ "tasks": tasks, "skipped": skipped, "shuffleWriteRecords": written, "shuffleReadRecords": read })
        });
        json!({ "stages": stages.collect::<Value>() })
    };
    jobs(session).into_iter().map(stages).collect()
}

#[test]
fn results_jobs_and_debug_strings_are_sparks() {
    let cases = recorded();
    assert_eq!(cases.iter().map(|case| case.0).collect::<BTreeSet<_>>().len(), 81);
    for (name, program, expected) in cases {
        let session = session();
        let case = Case::new(&session);
        let result = program(&case);
        if expected["throws"] == true {
            assert!(result.is_err(), "{name}");
            continue;
        }
        assert_eq!(as_doubles(&result.expect(name)), as_doubles(&expected["result"]), "{name}");
        assert_eq!(case.debug_string.take().as_deref(), expected["debugString"].as_str(), "{name}");
        if expected["jobsExact"] != false {
            assert_eq!(stages_of_each_job(&session), expected["jobs"], "{name}");
        }
    }
}

/// Unless the case counts how often its functions ran.
#[test]
fn recovery_changes_no_result() {
    for (name, program, expected) in recorded() {
        if expected["throws"] == true || expected["js"].as_str().unwrap().contains("acc.add(1)") {
            continue;
        }
        let faults: Vec<Fault> = serde_json::from_value(json!([
            { "kind": "random", "rate": 0.4 },
            { "kind": "kill-container", "container": 0, "at": { "progress": 0.6 } },
            { "kind": "restart-master", "downMs": 100, "at": { "ms": 1300 } },
        ]))
        .unwrap();
        let session =
            session_with(SessionOptions { faults, max_failed_attempts: 8, ..Default::default() });
        let result = program(&Case::new(&session)).expect(name);
        assert_eq!(as_doubles(&result), as_doubles(&expected["result"]), "{name}");
    }
}
