//! Results that must not depend on the platform. Both the native and the wasm build run these.

mod common;

use dagling::record::{Datum, Encoder};
use dagling::*;
use std::collections::BTreeMap;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

/// After a change that is meant to alter histories, write it again with `DAGLING_UPDATE=1`.
const EXPECTED_HISTORY: &str = include_str!("data/history.txt");

#[test]
fn the_same_job_and_seed_give_the_same_history() {
    let run = common::eventful_run();
    let mut lines = Vec::new();
    for dag in &run.dags {
        let events = dag.events.iter().map(|entry| serde_json::to_string(entry).unwrap());
        lines.extend(events.map(|event| format!("{} {event}", dag.name)));
    }
    lines.extend(run.containers.iter().map(|event| serde_json::to_string(event).unwrap()));
    if std::env::var_os("DAGLING_UPDATE").is_some() {
        return std::fs::write("tests/data/history.txt", lines.join("\n") + "\n").unwrap();
    }
    lines
        .iter()
        .zip(EXPECTED_HISTORY.lines())
        .for_each(|(line, expected)| assert_eq!(line, expected));
    assert_eq!(lines.len(), EXPECTED_HISTORY.lines().count());
}

/// Keys of several types on one edge.
#[derive(Clone, Copy)]
enum Key {
    Integer(i64),
    Plain(Datum<'static>),
    Object([(&'static str, i32); 2]),
}

impl Encode for Key {
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        match *self {
            Key::Integer(integer) => integer.encode(out),
            Key::Plain(datum) => datum.encode(out),
            Key::Object(fields) => {
                BTreeMap::from(fields.map(|(name, value)| (name.to_string(), value))).encode(out)
            }
        }
    }
}

const fn number(number: f64) -> Key {
    Key::Plain(Datum::Number(number))
}

const fn text(text: &'static str) -> Key {
    Key::Plain(Datum::Text(text.as_bytes()))
}

const fn tez_text_hash(bytes: &[u8]) -> u32 {
    match bytes {
        [] => 1,
        [rest @ .., last] => tez_text_hash(rest).wrapping_mul(31).wrapping_add(*last as i8 as u32),
    }
}

/// Each set of equal keys, with the hash that Tez's rules give it.
const EQUAL_KEYS: [(&[Key], u32); 9] = [
    (&[Key::Integer(1), number(1.0)], 1),
    (&[text("1")], 31 + 49),
    (&[number(0.0), number(-0.0)], 0),
    (&[number(f64::NAN), number(f64::from_bits(0xFFF8_0000_0000_0123))], 0),
    (&[Key::Plain(Datum::Null)], 0),
    (&[Key::Integer((1 << 53) + 1)], 1),
    (&[Key::Integer(-1)], u32::MAX),
    (&[text("🦀")], tez_text_hash("🦀".as_bytes())),
    // As the list ["a", 1, "b", 2].
    (
        &[Key::Object([("a", 1), ("b", 2)]), Key::Object([("b", 2), ("a", 1)])],
        (((31 + 128) * 31 + 1) * 31 + 129) * 31 + 2,
    ),
];

#[test]
fn equal_keys_meet_in_the_partition_that_their_hash_names() {
    // Each task writes another spelling of each key.
    let writer = Vertex::new("Writer").parallelism(2).processor(|ctx| {
        for (set, (keys, _)) in EQUAL_KEYS.iter().enumerate() {
            ctx.output("Reader")?.write(keys[ctx.task_index() as usize % keys.len()], set)?;
        }
        Ok(())
    });
    let reader = Vertex::new("Reader").processor(|ctx| {
        ctx.grouped_input::<Datum, usize>("Writer")?.try_for_each(|group| ctx.emit(group?.1))
    });
    for partitions in [1, 2, 129, 257] {
        let dag = Dag::new("keys")
            .vertex(writer.clone())
            .vertex(reader.clone().parallelism(partitions))
            .edge(Edge::scatter_gather("Writer", "Reader").ordered());
        let client = Session::default().submit_dag(dag).unwrap();
        common::wait(&client);
        let mut groups: Vec<(Vec<usize>, u32)> = Vec::new();
        for (emitted, partition) in client.output("Reader").unwrap().into_iter().zip(0..) {
            groups.extend(emitted.into_iter().map(|sets| (sets, partition)));
        }
        groups.sort();
        let expected = (0..)
            .zip(EQUAL_KEYS)
            .map(|(set, (_, hash))| (vec![set; 2], (hash & 0x7FFF_FFFF) % partitions));
        assert_eq!(groups, expected.collect::<Vec<_>>(), "with {partitions} partitions");
    }
}
