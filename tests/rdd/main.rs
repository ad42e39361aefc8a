//! The Rust RDD API.
#![cfg(not(target_arch = "wasm32"))]

mod behaviour;
mod files;
mod pipelines;
mod recordings;
mod records;
mod retries;
mod shared_variables;
mod unions;

use dagling::session::StatusClient;
use dagling::{Error, ListOptions, Session, SessionOptions};
use std::fmt::Debug;

fn session_with(options: SessionOptions) -> Session {
    Session::new(SessionOptions { default_parallelism: Some(2), ..options }).unwrap()
}

fn session() -> Session {
    session_with(SessionOptions::default())
}

/// Oldest first.
fn jobs(session: &Session) -> Vec<StatusClient> {
    let dags =
        session.list_dags(&ListOptions { len: 1000, ..ListOptions::default() }).unwrap().dags;
    dags.iter().rev().map(|dag| (*session.dag_client(&dag.id).unwrap()).clone()).collect()
}

fn sorted<T: Ord>(mut records: Vec<T>) -> Vec<T> {
    records.sort();
    records
}

#[track_caller]
fn refused<T: Debug>(result: Result<T, Error>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}
