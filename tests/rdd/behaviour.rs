//! What the recordings do not show: failures, descriptions, depth and sampling.

use crate::{jobs, refused, session, session_with, sorted};
use dagling::rdd::Partitioner;
use dagling::{Dag, DagState, Error, Fault, Session, SessionOptions, TaskError, Vertex};
use serde_json::json;
use std::cell::Cell;
use std::rc::Rc;

fn with_fault(fault: serde_json::Value) -> Session {
    let fault: Fault = serde_json::from_value(fault).unwrap();
    session_with(SessionOptions { faults: vec![fault], ..SessionOptions::default() })
}

#[test]
fn a_panic_names_its_operator_line_partition_and_record() {
    let sc = session().spark_context();
    let words = sc.parallelize(["1", "2", "x"].map(String::from), 3);
    let (numbers, line) = (words.map(|word| word.parse::<i32>().expect("a number")), line!());
    let Err(Error::JobFailed(message)) = numbers.filter(|n| *n > 0).collect() else { panic!() };
    let start = format!(
        "map at behaviour.rs:{line} failed in partition 2 on record \"x\": panicked: a number"
    );
    assert!(message.contains(&start), "{message}");
    assert!(message.ends_with("FAILED after 4 attempt(s) of that task"), "{message}");
    assert_eq!(words.count(), Ok(3));
}

#[test]
fn every_kind_of_function_is_blamed_with_its_record() {
    let sc = session().spark_context();
    let check = |n: i32| if n == 3 { panic!("three") } else { n };
    let numbers = sc.parallelize(1..=4, 1);
    let pairs = numbers.map(|n| (0, n));
    let (three, pair) = ("on record 3: panicked: three", "on record (0, 3): panicked: three");
    refused(numbers.filter(move |&n| check(n) > 0).count(), three);
    refused(numbers.key_by(move |&n| check(n)).count(), three);
    refused(numbers.flat_map(move |n| [n].into_iter().map(check)).count(), three);
    refused(numbers.map_partitions(move |records| records.map(check)).count(), three);
    refused(numbers.foreach_partition(move |records| records.for_each(|n| _ = check(n))), three);
    refused(numbers.reduce(move |_, n| check(n)), three);
    refused(pairs.map_values(check).count(), pair);
    refused(pairs.reduce_by_key(move |_, n| check(n), 2).count(), pair);
    refused(pairs.partition_by(2).reduce_by_key(move |_, n| check(n), 2).count(), pair);
    refused(numbers.top_by(1, move |&a, b| check(a).cmp(b)), "top_by at behaviour.rs");
}

#[test]
fn a_panic_while_results_are_merged_is_an_error_too() {
    let sc = session().spark_context();
    let apart = sc.parallelize([200u8, 100], 2);
    let add = |a: u8, b| a.checked_add(b).expect("too much");
    let message = "failed while merging its tasks' results: panicked: too much";
    refused(apart.reduce(add), message);
    refused(apart.aggregate(0, add, add), message);
    refused(apart.tree_reduce(add, 2), message);
    refused(apart.min_by(move |&a, &b| add(a, b).cmp(&0)), message);
    let total = sc.accumulator(0, add);
    refused(apart.foreach(move |n| total.add(n)), message);
    assert_eq!(apart.count(), Ok(2));
}

#[test]
fn a_task_cannot_reset_an_accumulator() {
    let sc = session().spark_context();
    let total = sc.long_accumulator();
    total.add(5);
    let in_task = total.clone();
    refused(sc.range(0, 1, 1, 1).foreach(move |_| in_task.reset()), "reset only by the driver");
    assert_eq!(total.value(), 5);
}

#[test]
fn a_late_record_is_shown_too_and_a_long_one_is_clipped() {
    for max_failed_attempts in [1, 2] {
        let session = session_with(SessionOptions { max_failed_attempts, ..Default::default() });
        let texts = session.spark_context().range(0, 3000, 1, 1).map(|n| format!("{n}{:200}", ""));
        let failing = texts.map(|text| assert!(!text.starts_with("2999")));
        refused(failing.count(), &format!("on record \"2999{:75}…: panicked", ""));
    }
}

#[test]
fn an_error_is_retried_unless_it_is_fatal() {
    let words = session().spark_context().parallelize(["1", "x"], 1);
    let parsed = words.try_map(|word| Ok(word.parse::<i32>()?));
    refused(parsed.count(), "on record \"x\": invalid digit found in string");
    refused(parsed.count(), "after 4 attempt(s)");
    refused(words.try_map::<()>(|_| Err(TaskError::fatal("no"))).count(), "after 1 attempt(s)");
}

#[test]
fn a_partition_that_was_cut_short_is_neither_finished_nor_cached() {
    let sc = session().spark_context();
    let (is_broken, finished) = (Rc::new(Cell::new(true)), Rc::new(Cell::new(false)));
    let (broken, finish) = (is_broken.clone(), finished.clone());
    let numbers = sc.parallelize(1..=3, 1).try_map(move |n| match n == 3 && broken.get() {
        true => Err(TaskError::new("broken")),
        false => Ok(n),
    });
    refused(numbers.foreach_partition(move |records| finish.set(records.count() > 0)), "broken");
    assert!(!finished.get());
    refused(numbers.cache().count(), "broken");
    is_broken.set(false);
    assert_eq!(numbers.collect().unwrap(), [1, 2, 3]);
}

#[test]
fn mistakes_get_errors_that_name_them() {
    let sc = session().spark_context();
    let numbers = sc.parallelize(1..=4, 2);
    let (inner, total) = (numbers.clone(), sc.long_accumulator());
    refused(numbers.try_map(move |_| Ok(inner.count()?)).count(), "count was called inside a task");
    refused(numbers.map(move |_| total.value()).count(), "read only by the driver");
    refused(
        numbers.repartition(0).map(|n| n).count(),
        "repartition needs a whole number of partitions",
    );
    refused(
        numbers.key_by(|&n| n).group_by_key(u32::MAX).count(),
        "group_by_key needs a whole number",
    );
    refused(numbers.union(&session().spark_context().empty_rdd()).count(), "of the same session");
    refused(numbers.zip(&sc.parallelize(1..=5, 2)).count(), "one side ends after 2 records");
    refused(numbers.sample(false, f64::NAN, None).count(), "a fraction from 0 to 1");
    refused(numbers.random_split(&[1.0, -1.0], None)[0].count(), "weights of 0 or more");
    refused(sc.range(0, 1, 0, None).count(), "a step other than 0");
    refused(numbers.tree_reduce(i32::max, 0), "a depth of 1 or more");
    refused(sc.empty_rdd::<i32>().max(), "max needs at least one record");
    let wild = Partitioner::custom(2, |&key: &u32| key);
    refused(
        numbers.key_by(|&n| n).partition_by(wild).count(),
        "it gave 2, but there are 2 partitions",
    );
}

#[test]
fn a_job_that_is_killed_suspended_or_closed_is_an_error() {
    let count = |session: &Session| session.spark_context().range(0, 8, 1, 8).count();
    refused(count(&with_fault(json!({ "kind": "kill-dag", "at": { "progress": 0.2 } }))), "KILLED");
    refused(
        count(&with_fault(json!({ "kind": "suspend-dag", "at": { "progress": 0.2 } }))),
        "SUSPENDED",
    );
    let closed = session();
    closed.close();
    assert_eq!(count(&closed), Err(Error::Closed));
}

#[test]
fn take_stops_early_and_the_budget_stops_what_has_no_end() {
    let session = session_with(SessionOptions { max_memory_bytes: 1 << 16, ..Default::default() });
    let endless = session.spark_context().parallelize([0u64], 1).flat_map(|start| start..);
    assert_eq!(endless.take(3).unwrap(), [0, 1, 2]);
    refused(endless.collect(), "maxMemoryBytes");
    refused(endless.cache().count(), "maxMemoryBytes");
    refused(endless.unpersist().distinct(1).count(), "maxMemoryBytes");
    refused(endless.repartition(1).count(), "maxMemoryBytes");
}

#[test]
fn stages_list_their_operators_and_lines() {
    let session = session();
    let line = line!();
    let pairs = session.spark_context().parallelize(1..=4, 2).map(|n| (n % 2, n));
    let sums = pairs.reduce_by_key(|a, b| a + b, 3).set_name("sums").cache();
    sums.collect().unwrap();
    let stages = jobs(&session)[0].stages();
    let operators = |stage: usize| -> Vec<_> {
        let all = stages[stage].operators.iter().flatten();
        all.map(|op| (&*op.name, op.line.unwrap() - line, op.label.as_deref(), op.cached)).collect()
    };
    assert_eq!(operators(0), [("parallelize", 1, None, false), ("map", 1, None, false)]);
    assert_eq!(
        operators(1),
        [("reduce_by_key", 2, Some("sums"), true), ("collect", 3, None, false)]
    );
    assert_eq!(stages[0].operators.as_ref().unwrap()[0].file.as_deref(), Some("behaviour.rs"));
}

#[test]
fn samples_show_the_first_records_from_a_source_and_to_an_action() {
    let session = session_with(SessionOptions { sample_records: 2, ..Default::default() });
    session.spark_context().parallelize(["a", "bb", "ccc"], 1).map(str::len).count().unwrap();
    let task = jobs(&session)[0].task("Stage 0", 0).unwrap();
    let samples = task.attempts[0].samples.as_ref().unwrap();
    assert_eq!(samples.input, ["\"a\"", "\"bb\""]);
    assert_eq!(samples.output, ["1", "2"]);
}

#[test]
fn ids_go_on_when_every_context_has_been_dropped() {
    let session = session();
    assert_eq!(session.spark_context().parallelize([1], 1).id(), Ok(0));
    assert_eq!(session.spark_context().parallelize([1], 1).id(), Ok(1));
}

#[test]
fn functions_are_freed_with_their_rdd() {
    let (session, witness) = (session(), Rc::new(0));
    let held = witness.clone();
    let pairs = session.spark_context().parallelize([(1, 1), (1, 2)], 2);
    assert_eq!(pairs.reduce_by_key(move |a, b| a + b + *held, 2).collect().unwrap(), [(1, 3)]);
    drop((session, pairs));
    assert_eq!(Rc::strong_count(&witness), 1);
}

#[test]
fn a_lineage_of_ten_thousand_steps_fits_a_small_stack() {
    let run = || {
        let sc = session().spark_context();
        let mut numbers = sc.parallelize(0..4, 2);
        for step in 0..10_000 {
            numbers = match step % 4 {
                0 => numbers.map(|n| n + 1),
                1 => numbers.filter(|_| true),
                2 => numbers.flat_map(Some),
                _ => numbers.map_partitions(|records| records),
            };
        }
        assert_eq!(numbers.collect().unwrap(), [2500, 2501, 2502, 2503]);
        assert_eq!(numbers.to_debug_string().unwrap().lines().count(), 10_001);
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_loop_of_a_thousand_shuffles_reuses_each_round() {
    let sc = session().spark_context();
    let mut pairs = sc.parallelize([(0, 0), (1, 0)], 2);
    for round in 1..=1000 {
        pairs = pairs.map(|(key, n)| (1 - key, n + 1)).reduce_by_key(i32::max, 2);
        assert_eq!(pairs.values().sum(), Ok(2 * round));
    }
}

#[test]
fn a_checkpoint_cuts_the_lineage() {
    let sc = session().spark_context();
    let calls = sc.collection_accumulator();
    let in_task = calls.clone();
    let numbers = sc.parallelize(1..=2, 2).map(move |n| (in_task.add(n), n).1).checkpoint();
    assert!(!numbers.is_checkpointed());
    assert_eq!(numbers.sum(), Ok(3));
    assert_eq!(numbers.map(|n| n * 2).collect().unwrap(), [2, 4]);
    assert_eq!(sorted(calls.value()), [1, 1, 2, 2]);
    assert!(numbers.is_checkpointed());
    assert!(numbers.to_debug_string().unwrap().ends_with("ReliableCheckpointRDD[2]"));
}

#[test]
fn a_failed_attempt_adds_nothing_to_an_accumulator() {
    let sc = session().spark_context();
    let (total, has_failed) = (sc.long_accumulator(), Cell::new(false));
    let in_task = total.clone();
    let visit = move |n| {
        in_task.add(n);
        assert!(n < 3 || has_failed.replace(true));
    };
    sc.range(1, 5, 1, 2).foreach(visit).unwrap();
    assert_eq!(total.value(), 10);
}

#[test]
fn a_processor_cannot_add_to_an_accumulator_but_a_commit_can() {
    let session = session();
    let total = session.spark_context().long_accumulator();
    let run = |vertex: Vertex| {
        let client = session.submit_dag(Dag::new("adds").vertex(vertex)).unwrap();
        client.wait_for_completion(&[]).unwrap()
    };
    let vertex = || Vertex::new("A").parallelism(1);
    let adding = || {
        let total = total.clone();
        move || {
            total.add(1);
            Ok(())
        }
    };

    let (at_once, later) = (adding(), adding());
    let at_once = vertex().processor(move |_| at_once());
    let later = vertex().async_processor(move |ctx| {
        let add = later.clone();
        async move {
            ctx.sleep(10).await;
            add()
        }
    });
    for status in [run(at_once), run(later)] {
        assert!(status.diagnostics.concat().contains("use ctx.increment"));
    }
    assert_eq!(total.value(), 0);

    let add = adding();
    let committing = vertex().processor(|_| Ok(())).commit(move |_| add());
    assert_eq!((run(committing).state, total.value()), (DagState::Succeeded, 1));
}

#[test]
fn samples_repeat_and_splits_cover_everything() {
    let numbers = session().spark_context().range(0, 2000, 1, 4);
    let tenth = numbers.sample(false, 0.1, 7).collect().unwrap();
    assert!((150..250).contains(&tenth.len()));
    assert_eq!(numbers.sample(false, 0.1, 7).collect().unwrap(), tenth);
    assert!((3800..4200).contains(&numbers.sample(true, 2.0, None).count().unwrap()));
    let splits = numbers.random_split(&[3.0, 1.0], None);
    assert!((420..580).contains(&splits[1].count().unwrap()));
    assert_eq!(sorted(splits[0].union(&splits[1]).collect().unwrap()), numbers.collect().unwrap());
    assert_eq!(sorted(numbers.take_sample(false, 5000, 1).unwrap()), numbers.collect().unwrap());
    assert_eq!(numbers.take_sample(true, 3000, 1).unwrap().len(), 3000);
}

#[test]
fn the_remaining_operators_give_sparks_answers() {
    let sc = session().spark_context();
    let numbers = sc.parallelize([2, 4, 4, 4, 5, 5, 7, 9], 3);
    let stats = numbers.stats().unwrap();
    assert_eq!((stats.count, stats.mean, stats.min, stats.max), (8, 5.0, 2.0, 9.0));
    assert!((stats.stdev() - 2.0).abs() < 1e-12);
    let spoilt = sc.parallelize([1.0, f64::NAN, 2.0], 2).stats().unwrap();
    assert!(spoilt.min.is_nan() && spoilt.max.is_nan());
    assert_eq!(numbers.fold(1, |a, b| a + b), Ok(44));
    assert_eq!(numbers.repartition(20).tree_reduce(|a, b| a + b, 2), Ok(40));
    assert_eq!(numbers.zip_with_unique_id().values().collect().unwrap(), [0, 3, 1, 4, 7, 2, 5, 8]);
    assert_eq!(
        sc.range(i64::MIN, i64::MAX, i64::MAX, 2).collect().unwrap(),
        [i64::MIN, -1, i64::MAX - 1]
    );

    let pairs = numbers.key_by(|n| n % 2);
    assert_eq!(pairs.count_by_key().unwrap(), [(0, 4), (1, 4)].into());
    let flipped = pairs.partition_by(Partitioner::custom(2, |key: &u32| 1 - key));
    assert_eq!(flipped.first(), Ok((1, 5)));
    assert_eq!(flipped.lookup(0).unwrap(), [2, 4, 4, 4]);
    let (one, two) = (sc.parallelize([(1, 10)], 1), sc.parallelize([(2, true)], 1));
    assert_eq!(
        sorted(one.cogroup3(&two, &one, None).collect().unwrap()),
        [(1, (vec![10], vec![], vec![10])), (2, (vec![], vec![true], vec![]))]
    );
    let within = sc.parallelize([(3, ()), (2, ()), (1, ()), (0, ())], 2);
    let within = within.repartition_and_sort_within_partitions(2).keys().glom();
    assert_eq!(within.collect().unwrap(), [[0, 2], [1, 3]]);
}
