//! Assertions on what ran. Like `assert!`, they panic.

use crate::history::ReasonKind;
use crate::{DagClient, ListOptions, Session, StatusClient, StatusOption};
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::ops::RangeBounds;

/// One DAG, or every DAG that a session remembers.
pub trait Dags {
    /// Oldest first.
    fn dags(&self) -> Vec<StatusClient>;
}

impl Dags for StatusClient {
    fn dags(&self) -> Vec<StatusClient> {
        vec![self.clone()]
    }
}

impl Dags for DagClient {
    fn dags(&self) -> Vec<StatusClient> {
        StatusClient::dags(self)
    }
}

impl Dags for Session {
    fn dags(&self) -> Vec<StatusClient> {
        let all = ListOptions { len: i32::MAX, ..ListOptions::default() };
        let listed = self.list_dags(&all).expect("a closed session has forgotten its DAGs").dags;
        let (metrics, retain_dags) = (self.metrics(), self.config().retain_dags);
        assert!(
            listed.len() == metrics.dags_submitted as usize
                || metrics.dags_retained < retain_dags as usize,
            "the session has run {} DAGs and retains only {retain_dags}; raise retain_dags, or \
             assert on one DAG's client",
            metrics.dags_submitted
        );
        let client = |id| self.dag_client(id).expect("it was listed just now");
        listed.iter().rev().flat_map(|dag| client(&dag.id).dags()).collect()
    }
}

/// A task that had more than one attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct RerunTask {
    pub dag: String,
    pub vertex: String,
    pub task: u32,
    /// Why it needed each attempt after the first.
    pub reasons: Vec<ReasonKind>,
}

/// The tasks that ran again, in the order of their DAGs, vertices and indices.
pub fn reruns(subject: &impl Dags) -> Vec<RerunTask> {
    let mut reruns = Vec::new();
    for client in subject.dags() {
        for stage in client.stages() {
            let tasks = client.tasks(&stage.name).expect("a stage is a vertex");
            reruns.extend(tasks.iter().filter(|task| task.attempts.len() > 1).map(|task| {
                let reasons = task.attempts[1..].iter().flat_map(|attempt| &attempt.reason);
                RerunTask {
                    dag: client.dag_identifier(),
                    vertex: stage.name.clone(),
                    task: task.index,
                    reasons: reasons.map(|reason| reason.kind).collect(),
                }
            }));
        }
    }
    reruns
}

/// Exactly these tasks ran again, each given by its vertex and index.
#[track_caller]
pub fn assert_reran(subject: &impl Dags, expected: &[(&str, u32)]) {
    let reruns = reruns(subject);
    let found: BTreeSet<_> = reruns.iter().map(|rerun| (&*rerun.vertex, rerun.task)).collect();
    let wanted: BTreeSet<_> = expected.iter().copied().collect();
    assert!(found == wanted, "the tasks that ran again are {found:?}, but should be {wanted:?}");
}

/// The shuffles that were written: each scatter-gather or custom edge of a DAG, and each map stage
/// of an RDD job that was not skipped.
pub fn shuffle_count(subject: &impl Dags) -> usize {
    subject.dags().iter().map(StatusClient::shuffle_count).sum()
}

#[track_caller]
pub fn assert_shuffles(subject: &impl Dags, expected: impl RangeBounds<usize> + Debug) {
    let count = shuffle_count(subject);
    assert!(
        expected.contains(&count),
        "the number of shuffles is {count}, but should be {expected:?}"
    );
}

/// A counter, summed over the DAGs, is within bounds. It panics if no DAG has the counter, as a
/// misspelt name would otherwise pass any upper bound.
#[track_caller]
pub fn assert_counter(
    subject: &impl Dags,
    group: &str,
    name: &str,
    expected: impl RangeBounds<f64> + Debug,
) {
    let value = |client: &StatusClient| {
        client.status_despite_limits(&[StatusOption::GetCounters]).counters?.get(group, name)
    };
    let Some(sum) = subject.dags().iter().filter_map(value).reduce(|a, b| a + b) else {
        panic!("there is no counter {group}.{name}")
    };
    assert!(expected.contains(&sum), "{group}.{name} is {sum}, but should be {expected:?}");
}
