//! The native side of benches/cases/rust. It answers each line of JSON on stdin with one on stdout.

mod keyed;
mod operations;

use keyed::{Key, Order, Records, Value};
use serde_json::json;
use std::time::Instant;

type Reply = serde_json::Value;
type Serve = Box<dyn Fn(&keyed::Request) -> Reply>;

/// A line is a request of either kind, or else holds the records for the keyed requests after it.
fn main() {
    let mut serve: Serve = Box::new(|_| panic!("no records have been given"));
    for line in std::io::stdin().lines() {
        let line = line.expect("stdin is text");
        let reply = if line.starts_with(r#"{"pairs""#) {
            serve = (with_records::<u64, u64>(&line))
                .or_else(|| with_records::<String, u64>(&line))
                .or_else(|| with_records::<(String, u64), u64>(&line))
                .or_else(|| with_records::<u64, Order>(&line))
                .expect("the records are of a known shape");
            json!({})
        } else if let Ok(request) = serde_json::from_str(&line) {
            serve(&request)
        } else {
            operations::serve(&serde_json::from_str(&line).expect("the line is a request"))
        };
        println!("{reply}");
    }
}

fn with_records<K: Key, V: Value>(line: &str) -> Option<Serve> {
    let records: Records<K, V> = serde_json::from_str(line).ok()?;
    Some(Box::new(move |request| keyed::serve(&records, request)))
}

/// Times `work`, and replies with what `summary` says of its result.
fn timed<T>(work: impl FnOnce() -> dagling::Result<T>, summary: impl FnOnce(T) -> Reply) -> Reply {
    let start = Instant::now();
    let result = work().expect("the work succeeds");
    let ms = start.elapsed().as_secs_f64() * 1000.0;
    json!({ "ms": ms, "answer": summary(result) })
}
