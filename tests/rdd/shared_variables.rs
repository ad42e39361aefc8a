use crate::{refused, session_with};
use dagling::{Fault, SessionOptions};

#[test]
fn an_accumulator_counts_its_initial_value_once() {
    let faults = vec![Fault::fail_attempt("Stage 0", 0)];
    let sc = session_with(SessionOptions { faults, ..Default::default() }).spark_context();
    let total = sc.accumulator(10, |a, b| a + b);
    let in_task = total.clone();
    sc.parallelize([1, 2, 3], 2).foreach(move |n| in_task.add(n)).unwrap();
    assert_eq!(total.value(), 16);
    total.reset();
    assert_eq!(total.value(), 10);
}

#[test]
fn a_broadcast_counts_against_the_budget_until_its_last_clone_is_dropped() {
    let session =
        session_with(SessionOptions { max_memory_bytes: 1_000_000, ..Default::default() });
    let sc = session.spark_context();
    let read_length = || {
        let text = sc.broadcast("x".repeat(600_000));
        sc.range(0, 1, 1, 1).map(move |_| text.len()).first()
    };
    let held = sc.broadcast("x".repeat(600_000)).clone();
    assert_eq!(session.metrics().stored_bytes, 600_013);
    refused(
        read_length(),
        "a broadcast that the task reads was rejected: the session's data would",
    );
    drop(held);
    (0..100).for_each(|_| assert_eq!(read_length().unwrap(), 600_000));
    assert_eq!(session.metrics().stored_bytes, 0);
}
