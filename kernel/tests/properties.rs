//! The kernel's fast paths against the plainest way to do the same, on seeded random input.
#![cfg(not(target_arch = "wasm32"))]

use dagling_kernel::record::{Bounds, Column, Datum, Decode, KeyHash, KeyOrder, KeyTable};
use dagling_kernel::tokenize::tokenize;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::cmp::Ordering;

#[derive(Clone, Debug, PartialEq)]
enum Key {
    Number(f64),
    BigInt(i64),
    Text(String),
    Pair(String, i8),
}

fn text() -> impl Strategy<Value = String> {
    // Few letters, so that keys repeat; lengths on both sides of a cell and of a word.
    "(prefix-of-many-keys-)?[ab\u{0}é\u{E000}😀]{0,9}"
}

fn key() -> impl Strategy<Value = Key> {
    prop_oneof![
        (-300..300).prop_map(|number| Key::Number(f64::from(number) / 4.0)),
        prop::num::f64::NORMAL.prop_map(Key::Number),
        prop_oneof![-120..120i64, any::<i64>()].prop_map(Key::BigInt),
        text().prop_map(Key::Text),
        (text(), -2..2i8).prop_map(|(text, number)| Key::Pair(text, number)),
    ]
}

fn compare(a: &Key, b: &Key) -> Ordering {
    let texts = |a: &String, b: &String| a.encode_utf16().cmp(b.encode_utf16());
    let kind = |key: &Key| match key {
        Key::Number(_) => 0,
        Key::BigInt(_) => 1,
        Key::Text(_) => 2,
        Key::Pair(..) => 3,
    };
    match (a, b) {
        (Key::Number(a), Key::Number(b)) => a.total_cmp(b),
        (Key::BigInt(a), Key::BigInt(b)) => a.cmp(b),
        (Key::Text(a), Key::Text(b)) => texts(a, b),
        (Key::Pair(a, x), Key::Pair(b, y)) => texts(a, b).then(x.cmp(y)),
        _ => kind(a).cmp(&kind(b)),
    }
}

fn column(keys: &[Key]) -> Column {
    let mut column = Column::default();
    for key in keys {
        match key {
            Key::Number(number) => column.push_key(number),
            Key::BigInt(number) => column.push_key(Datum::BigInt(number.to_string().as_bytes())),
            Key::Text(text) => column.push_key(text),
            Key::Pair(text, number) => column.push_key((text, number)),
        }
        .unwrap();
    }
    column
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn keys_are_numbered_as_they_are_first_seen(keys in prop::collection::vec(key(), 0..1500), cut in 0..1500usize) {
        let (column, cut) = (column(&keys), cut.min(keys.len()));
        let (mut table, mut ids) = (KeyTable::default(), Vec::new());
        table.intern(&column, 0..cut, &mut ids);
        table.intern(&column, cut..keys.len(), &mut ids);

        let mut seen = Vec::new();
        for (key, id) in keys.iter().zip(ids) {
            if !seen.contains(&key) {
                seen.push(key);
            }
            prop_assert_eq!(seen[id as usize], key);
        }
        prop_assert_eq!(table.into_keys().len(), seen.len());
    }

    #[test]
    fn sorting_is_stable_and_agrees_with_comparing(keys in prop::collection::vec(key(), 0..600), descending: bool) {
        let column = column(&keys);
        let mut expected: Vec<u32> = (0..keys.len() as u32).collect();
        expected.sort_by(|&a, &b| {
            let order = compare(&keys[a as usize], &keys[b as usize]);
            assert_eq!(KeyOrder::Utf16.compare(column.get(a as usize), column.get(b as usize)), order);
            if descending { order.reverse() } else { order }
        });
        prop_assert_eq!(KeyOrder::Utf16.sort(&column, descending), expected);
    }

    #[test]
    fn a_range_partition_is_the_number_of_bounds_below(mut keys in prop::collection::vec(key(), 0..200), mut bounds in prop::collection::vec(key(), 0..20), only_numbers: [bool; 2]) {
        bounds.extend(keys.iter().take(3).cloned());
        for (list, only_numbers) in [&mut keys, &mut bounds].into_iter().zip(only_numbers) {
            list.retain(|key| !only_numbers || matches!(key, Key::Number(_)));
        }
        bounds.sort_by(compare);
        let below = |key| bounds.iter().filter(|bound| compare(bound, key).is_lt()).count() as u32;
        let expected: Vec<u32> = keys.iter().map(below).collect();
        prop_assert_eq!(Bounds::new(column(&bounds), KeyOrder::Utf16).count_below(&column(&keys)), expected);
    }

    #[test]
    fn strings_hash_as_java_hashes_them(text in "[ -~]{0,20}|\\PC{0,20}") {
        let hash = text.encode_utf16().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        let placed = KeyHash::Spark.partition(Datum::Text(text.as_bytes()), 1_000_003);
        prop_assert_eq!(placed as i32, hash.rem_euclid(1_000_003));
    }

    #[test]
    fn strings_sort_as_tez_and_spark_sort_them(mut texts in prop::collection::vec(text(), 0..300)) {
        let column = column(&texts.iter().cloned().map(Key::Text).collect::<Vec<_>>());
        let sorted = |order: KeyOrder| -> Vec<String> {
            order.sort(&column, false).iter().map(|&row| String::decode(column.get(row as usize)).unwrap()).collect()
        };
        texts.sort();
        prop_assert_eq!(&sorted(KeyOrder::Utf8), &texts);
        texts.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
        prop_assert_eq!(&sorted(KeyOrder::Utf16), &texts);
    }

    #[test]
    fn words_end_at_ascii_white_space(lines in prop::collection::vec("([a-z!\u{8}\u{E}\u{1F}\u{85}\u{A0}à]{0,40}[ \t-\r]{0,2}){0,12}", 0..60)) {
        let column = column(&lines.iter().cloned().map(Key::Text).collect::<Vec<_>>());
        let mut words = Column::default();
        tokenize(&column, 0..lines.len(), &mut words).unwrap();
        let expected = lines.iter().flat_map(|line| line.split([' ', '\t', '\n', '\u{B}', '\u{C}', '\r'])).filter(|word| !word.is_empty());
        prop_assert_eq!(words.iter().map(|word: Datum| <&str>::decode(word).unwrap()).collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    }
}
