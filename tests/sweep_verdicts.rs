//! Bugs that held partitions or small numbers could hide, and the sweep's report of its limitations.
#![cfg(not(target_arch = "wasm32"))]

use dagling::files::Compression;
use dagling::rdd::Rdd;
use dagling::testing::*;
use dagling::{Result, Session, SessionOptions};
use std::collections::HashSet;
use std::fmt::Debug;

type Reducer = fn(f64, f64) -> f64;

const ADD: Reducer = |a, b| a + b;
const AVERAGE: Reducer = |a, b| (a + b) / 2.0;

/// `map_partitions` holds the source's two partitions fixed.
fn create_held_pairs(session: &Session) -> Rdd<(u32, f64)> {
    let pairs = (1..=24).map(|n| (n % 2, f64::from(n * n)));
    session.spark_context().parallelize(pairs, 2).map_partitions(|rows| rows)
}

#[track_caller]
fn assert_tests_associativity<T: Debug + PartialEq>(job: impl Fn(&Session, Reducer) -> Result<T>) {
    let correct = sweep(|session| job(session, ADD)).unwrap();
    assert!(correct.ok() && !correct.inconclusive(), "{}", correct.message);
    let report = sweep(|session| job(session, AVERAGE)).unwrap();
    assert!(report.message.contains("not associative"), "{}", report.message);
    let found = report.counterexample.unwrap();
    let replayed = job(&Session::new(found.options).unwrap(), AVERAGE).unwrap();
    assert_eq!(replayed, found.actual.unwrap().answer);
}

#[test]
fn tests_a_reducer_after_map_partitions() {
    assert_tests_associativity(|session, f| create_held_pairs(session).values().reduce(f));
    assert_tests_associativity(|session, f| create_held_pairs(session).values().fold(0.0, f));
    assert_tests_associativity(|session, f| create_held_pairs(session).values().tree_reduce(f, 2));
    assert_tests_associativity(|session, f| {
        create_held_pairs(session).reduce_by_key(f, None).collect()
    });
}

#[test]
fn tests_a_reducer_of_small_values() {
    assert_tests_associativity(|session, f| {
        session.spark_context().parallelize((1..=6).map(|n| f64::from(n) * 1e-12), None).reduce(f)
    });
    let report = sweep(|session| {
        let values = (1..=6).map(|n| f64::from(n) * 1e-20);
        session.spark_context().parallelize(values, None).reduce(AVERAGE)
    });
    assert!(report.unwrap().limitations[0].starts_with("Numbers such as"));
}

#[test]
fn names_the_site_that_was_held_fixed() {
    let job = |session: &Session| create_held_pairs(session).glom().collect();
    let report = sweep(job).unwrap();
    assert!(report.ok() && report.inconclusive());
    let [limitation] = &report.limitations[..] else { panic!("{}", report.message) };
    assert!(limitation.starts_with("The partitioning of parallelize at"), "{limitation}");
    assert!(limitation.contains("because map_partitions at"), "{limitation}");
    assert!(report.message.ends_with(&format!("inconclusive. {limitation}")));

    let indexing = Sweep::default().run_comparing(job, |a, b| a.answer[1] == b.answer[1]);
    assert!(indexing.unwrap().inconclusive());
}

#[test]
fn compares_the_lines_of_compressed_output() {
    let path = format!("{}/sweep-compressed", env!("CARGO_TARGET_TMPDIR"));
    let report = sweep(|session| {
        let values = create_held_pairs(session).group_by_key(None).flat_map(|(_, values)| values);
        values.save_as_text_file_with(&path, Compression::Gzip)
    });
    assert_eq!(report.unwrap().message, "The answer was the same in 100 varied runs.");
}

#[test]
fn passes_an_f32_sum_and_finds_a_wrong_f32_reducer() {
    #[derive(Debug)]
    #[expect(dead_code, reason = "the sweep reads the field through Debug")]
    struct Total {
        value: f32,
    }
    let create_values = |session: &Session| {
        let indices = session.spark_context().range(0, 300, 1, 4);
        indices.map(|index| ((index as f64 * 0.7311).sin() * 1000.1) as f32)
    };
    let report = sweep(|session| Ok(Total { value: create_values(session).sum()? })).unwrap();
    assert_eq!(report.message, "The answer was the same in 100 varied runs.");
    assert!(!sweep(|session| create_values(session).reduce(|a, b| (a + b) / 2.0)).unwrap().ok());
}

#[test]
fn applies_the_tolerance_of_each_number_type() {
    assert!(same_answer(&489.3803_f32, &489.37958_f32));
    assert!(!same_answer(&489.3803_f64, &489.37958_f64));
    assert!(!same_answer(&1_000_000.0_f64, &1_000_001.0_f64));
    assert!(!same_answer(&1e-12, &2e-12));
    assert!(!same_answer(&1e-30_f32, &2e-30_f32));
    assert!(same_answer(&[f64::NAN, -0.0], &[0.0, f64::NAN]));
    assert!(same_answer("total 3", "total 3.0000000000000004"));
    assert!(same_answer(&["id 007", "id 7"], &["id 7", "id 007"]));
    let create_set = || (0..50).collect::<HashSet<_>>();
    assert!(same_answer(&(create_set(), 0.1 + 0.2), &(create_set(), 0.3)));
}

#[test]
fn pairs_rows_whose_first_numbers_differ_only_by_rounding() {
    let (low, high) = (0.3, 0.1 + 0.2);
    assert!(same_answer(&[(low, 7.5), (high, 5.5)], &[(low, 5.5), (high, 7.5)]));
    assert!(!same_answer(&[(0.3, 7.5), (0.4, 5.5)], &[(0.3, 5.5), (0.4, 7.5)]));
}

/// A quadratic comparison would take hours.
#[test]
fn compares_many_reordered_rows_that_all_differ_by_rounding() {
    let totals: Vec<f64> = (0..50_000).map(|index| 1e10 + f64::from(index) * 1000.37).collect();
    let rounded: Vec<f64> = totals.iter().rev().map(|total| total * (1.0 + 4e-16)).collect();
    assert!(same_answer(&totals, &rounded));
}

#[test]
#[should_panic(expected = "has run 2 DAGs and retains only 1")]
fn assertions_reject_a_session_that_no_longer_retains_all_of_its_dags() {
    let session = Session::new(SessionOptions { retain_dags: 1, ..SessionOptions::default() });
    let session = session.unwrap();
    create_held_pairs(&session).repartition(2).count().unwrap();
    create_held_pairs(&session).count().unwrap();
    assert_shuffles(&session, 0..=0);
}
