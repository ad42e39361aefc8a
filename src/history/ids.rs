//! Tez's identifiers. The start time in them is fixed, so that equal runs have equal histories.

use super::AttemptRef;

macro_rules! application {
    () => {
        "1700000000000_0001"
    };
}

pub(crate) const SESSION_ID: &str = concat!("application_", application!());
const APPLICATION: &str = application!();

pub(crate) fn dag_id(dag: u32) -> String {
    format!("dag_{APPLICATION}_{dag}")
}

pub(crate) fn dag_number(id: &str) -> Option<u32> {
    let number = id.strip_prefix(concat!("dag_", application!(), "_"))?.parse().ok()?;
    (dag_id(number) == id).then_some(number)
}

pub(super) fn vertex_id(dag: u32, vertex: u32) -> String {
    format!("vertex_{APPLICATION}_{dag}_{vertex:02}")
}

pub(super) fn task_id(dag: u32, vertex: u32, task: u32) -> String {
    format!("task_{APPLICATION}_{dag}_{vertex:02}_{task:06}")
}

pub(super) fn attempt_id(dag: u32, AttemptRef(vertex, task, attempt): AttemptRef) -> String {
    format!("attempt_{APPLICATION}_{dag}_{vertex:02}_{task:06}_{attempt}")
}
