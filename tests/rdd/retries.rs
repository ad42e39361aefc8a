//! Work that is done again: an operator's own job after it failed, and a shuffle after its eviction.

use crate::{refused, session, session_with, sorted};
use dagling::{Fault, Session, SessionOptions};
use std::cell::Cell;

fn create_session_that_kills_one_job() -> Session {
    let faults = vec![Fault::kill_dag().at_ms(100)];
    session_with(SessionOptions { faults, ..Default::default() })
}

#[test]
fn the_action_after_a_killed_sampling_job_succeeds() {
    let numbers = create_session_that_kills_one_job().spark_context().range(0, 100, 1, 4);
    let descending = numbers.sort_by(|n| *n, false, None);
    let indexed = descending.map(|n| n * 2).zip_with_index();
    assert_eq!(numbers.count().unwrap(), 100);
    refused(indexed.count(), "KILLED");
    let expected: Vec<(i64, u64)> = (0..100).rev().map(|n| n * 2).zip(0..).collect();
    assert_eq!(indexed.collect().unwrap(), expected);
    assert_eq!(descending.glom().filter(|partition| !partition.is_empty()).count().unwrap(), 4);
}

#[test]
fn a_job_that_always_fails_is_retried_by_each_action() {
    let session = session();
    let numbers = session.spark_context().parallelize(["1", "two"], 2);
    let broken = numbers.try_map(|text| Ok(text.parse::<i32>()?)).sort_by(|n| *n, true, None);
    for expected_job_count in 1..=3 {
        refused(broken.count(), "invalid digit");
        assert_eq!(session.metrics().dags_submitted, expected_job_count);
    }
}

#[test]
fn a_cache_of_evicted_output_is_not_mixed_with_recomputed_records() {
    let options = SessionOptions { max_memory_bytes: 800_000, containers: 3, ..Default::default() };
    let session = session_with(options);
    let (sc, call_count) = (session.spark_context(), Cell::new(0));
    let pairs =
        sc.range(0, 12, 1, 3).map(move |id| (call_count.replace(call_count.get() + 1) % 5, id));
    let cached = pairs.partition_by(3).cache();
    cached.count().unwrap();
    sc.range(0, 7000, 1, 1).repartition(1).count().unwrap();
    session.inject(Fault::kill_container(0)).unwrap();
    assert_eq!(sorted(cached.values().collect().unwrap()), (0..12).collect::<Vec<_>>());
}
