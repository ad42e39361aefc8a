//! Evaluates a job with loops and vectors, and none of the engine.

use crate::code::SOURCE_INPUT;
use crate::job::{self, Digest, EdgeSpec, Fold, Job};
use dagling::{Combine, Movement};

/// What a run was free to choose for one vertex.
pub struct Choices {
    /// How many partitions auto-parallelism gave each task.
    pub span: u32,
    /// What the accepted attempt of each task drew, or `None` if the task's failure was tolerated.
    pub draws: Vec<Option<u32>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct TaskOutcome {
    pub emitted: Vec<u32>,
    pub input_records: usize,
    pub reduce_input_records: usize,
    pub output_records: usize,
}

/// By vertex and task.
pub fn evaluate(job: &Job, choices: &[Choices]) -> Vec<Vec<TaskOutcome>> {
    let mut digests: Vec<Vec<Option<Digest>>> = Vec::new();
    let mut outcomes = Vec::new();
    for (vertex, Choices { span, draws }) in choices.iter().enumerate() {
        let tasks = (0..).zip(draws).map(|(task, draw)| match draw {
            Some(draw) => run_task(job, vertex, task, *span, *draw, &digests),
            None => (None, TaskOutcome::default()),
        });
        let (written, outcome) = tasks.unzip();
        digests.push(written);
        outcomes.push(outcome);
    }
    outcomes
}

fn run_task(
    job: &Job,
    vertex: usize,
    task: u32,
    span: u32,
    draw: u32,
    digests: &[Vec<Option<Digest>>],
) -> (Option<Digest>, TaskOutcome) {
    let spec = &job.vertices[vertex];
    let (mut digest, mut outcome) = (Digest::new(vertex, task, draw), TaskOutcome::default());
    if let Some(source) = &spec.source {
        let cut = |task: u32| source.len() * task as usize / spec.tasks as usize;
        for &record in &source[cut(task)..cut(task + 1)] {
            digest.add(SOURCE_INPUT, record, 0);
            outcome.input_records += 1;
        }
    }
    for (input, edge) in spec.inputs.iter().enumerate() {
        let partition = |key: u32, count: u32| match edge.own_partitioner {
            true => job::own_partition(key, count),
            false => key % count,
        };
        let reads = |producer: u32, key: u32| match edge.movement {
            Movement::OneToOne => producer == task,
            Movement::Broadcast => true,
            Movement::ScatterGather => partition(key, spec.tasks) / span == task,
            Movement::Custom => job::route(task).contains(&partition(key, job::CUSTOM_PARTITIONS)),
        };
        for (producer, written) in edge.producers.iter().flat_map(|&from| (0..).zip(&digests[from]))
        {
            for (key, value) in written.iter().flat_map(|&written| combined(edge, written)) {
                if reads(producer, key) {
                    digest.add(input, key, value);
                    outcome.input_records += usize::from(!edge.ordered);
                    outcome.reduce_input_records += usize::from(edge.ordered);
                }
            }
        }
    }
    outcome.emitted.extend(digest.emitted());
    outcome.output_records =
        digest.pairs().count() * job.consumers(vertex).count() + outcome.emitted.len();
    (Some(digest), outcome)
}

fn combined(edge: &EdgeSpec, written: Digest) -> Vec<(u32, u32)> {
    let mut pairs: Vec<(u32, u32)> = Vec::new();
    for (key, value) in written.pairs() {
        match (edge.fold, pairs.iter_mut().find(|pair| pair.0 == key)) {
            (Some(Fold::Builtin(Combine::Sum)), Some((_, folded))) => *folded += value,
            (Some(Fold::Builtin(Combine::Min)), Some((_, folded))) => *folded = value.min(*folded),
            (Some(Fold::Builtin(Combine::Max)), Some((_, folded))) => *folded = value.max(*folded),
            (Some(Fold::Xor), Some((_, folded))) => *folded ^= value,
            _ => pairs.push((key, value)),
        }
    }
    pairs
}
