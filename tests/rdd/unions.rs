//! `union` in a loop.

use crate::{session, sorted};
use std::cell::Cell;
use std::rc::Rc;

/// With a step for each enclosing union, these tasks would take 1.25 billion steps in all.
#[test]
fn fifty_thousand_nested_unions_keep_their_order() {
    let sc = session().spark_context();
    let create_part = |index: i64| sc.range(index, index + 1, 1, 1);
    let all = (1..25_000).fold(create_part(0), |all, index| {
        create_part(-index).union(&all).union(&create_part(index))
    });
    assert_eq!(all.collect().unwrap(), (-24_999..25_000).collect::<Vec<_>>());
}

#[test]
fn nested_unions_on_one_partitioner_keep_their_order() {
    let sc = session().spark_context();
    let pairs = sc.parallelize([(0, 0), (1, 0)], 1).partition_by(2);
    let add_part = |all: dagling::Rdd<_>, index| all.union(&pairs.map_values(move |_| index));
    let all = (1..20_000).fold(pairs.clone(), add_part);
    let expected: Vec<_> = (0..2).flat_map(|key| (0..20_000).map(move |n| (key, n))).collect();
    assert_eq!(all.collect().unwrap(), expected);
}

#[test]
fn a_nested_union_is_still_cached_or_checkpointed() {
    let sc = session().spark_context();
    let call_count = Rc::new(Cell::new(0));
    let counter = call_count.clone();
    let counted = sc.range(0, 2, 1, 2).map(move |n| {
        counter.update(|count| count + 1);
        n
    });
    let [cached, checkpointed] =
        [counted.union(&counted).cache(), counted.union(&counted).checkpoint()];
    let all = cached.union(&checkpointed).union(&sc.range(2, 3, 1, 1));
    all.count().unwrap();
    call_count.set(0);
    assert_eq!(sorted(all.collect().unwrap()), [0, 0, 0, 0, 1, 1, 1, 1, 2]);
    assert_eq!(call_count.get(), 0);
}
