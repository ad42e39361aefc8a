//! Rust's integers in a DAG. One type is stored as numbers and as bigints, which must not show.

mod common;

use common::wait;
use dagling::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

/// The greatest integer that is stored as a number.
const SAFE: i128 = (1 << 53) - 1;

/// What `reader` makes of `pairs`, which two tasks write to an ordered edge.
fn shuffled<K, V>(pairs: &[(K, V)], combine: Option<Combine>, reader: Builtin) -> Vec<(K, V)>
where
    K: Encode + for<'a> Decode<'a>,
    V: Encode + for<'a> Decode<'a>,
{
    let edge = Edge::scatter_gather("Writer", "Reader").ordered();
    let dag = Dag::new("integers")
        .vertex(Vertex::new("Writer").parallelism(2).source(pairs).builtin(Builtin::Identity))
        .vertex(Vertex::new("Reader").parallelism(1).builtin(reader))
        .edge(combine.into_iter().fold(edge, Edge::combine));
    let client = Session::default().submit_dag(dag).unwrap();
    wait(&client);
    client.output("Reader").unwrap().remove(0)
}

#[test]
fn an_ordered_edge_sorts_them_by_value() {
    let mut pairs = [5, -SAFE - 1, i128::MAX, -SAFE, i128::MIN, SAFE + 1].map(|key| (key, ()));
    let found = shuffled(&pairs, None, Builtin::Identity);
    pairs.sort();
    assert_eq!(found, pairs);
}

#[test]
fn min_and_max_compare_them_by_value() {
    let pairs = [1, i64::MIN, i64::MIN + 1, -1].map(|value| (0, value));
    let extremes = |combine| shuffled(&pairs, Some(combine), Builtin::Identity);
    assert_eq!(extremes(Combine::Min), [(0, i64::MIN), (0, i64::MIN + 1)]);
    assert_eq!(extremes(Combine::Max), [(0, 1), (0, -1)]);
}

#[test]
fn sums_are_exact() {
    let mut random = fastrand::Rng::with_seed(1);
    let sizes = [1, 1000, SAFE / 2, SAFE, SAFE + 2, u64::MAX.into(), 1 << 100];
    let mut term =
        || sizes[random.usize(..sizes.len())] * random.i128(-1..=1) + random.i128(-2..=2);
    let pairs: Vec<(usize, i128)> = (0..2000).map(|row| (row % 400, term())).collect();
    let mut expected: Vec<_> = (0..400).map(|key| (key, 0)).collect();
    pairs.iter().for_each(|&(key, term)| expected[key].1 += term);
    for combine in [None, Some(Combine::Sum)] {
        assert_eq!(shuffled(&pairs, combine, Builtin::Sum), expected);
    }
}

#[test]
fn a_small_total_of_large_terms_is_the_same_key_as_any_other() {
    let pairs = [(0, 7 - 4 * SAFE), (0, 4 * SAFE), (1, 7)];
    let sum = Vertex::new("Sum").parallelism(1).source(pairs).builtin(Builtin::Sum);
    let dag = Dag::new("totals")
        .vertex(sum)
        .vertex(Vertex::new("Swap").builtin(Builtin::Swap))
        .vertex(Vertex::new("ByTotal").builtin(Builtin::Sum))
        .edge(Edge::one_to_one("Sum", "Swap"))
        .edge(Edge::one_to_one("Swap", "ByTotal"));
    let client = Session::default().submit_dag(dag).unwrap();
    wait(&client);
    assert_eq!(client.output::<(u8, u8)>("ByTotal").unwrap(), [[(7, 1)]]);
}

#[test]
fn floats_still_add_up_as_floats() {
    let large = 2f64.powi(52);
    for terms in
        [[0.5, 0.25, 1.0, 2.0], [large; 4], [large, large, large, 0.5], [1e300, 1.0, 1e300, 2.0]]
    {
        let found = shuffled(&terms.map(|term| (0, term)), Some(Combine::Sum), Builtin::Sum);
        assert_eq!(found, [(0, terms.iter().sum())]);
    }
}
