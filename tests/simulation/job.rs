//! A random DAG as plain data, and what its tasks compute.

use dagling::{AutoParallelism, Combine, Movement};
use fastrand::Rng;

/// Producers come before their consumers.
#[derive(Debug)]
pub struct Job {
    pub vertices: Vec<VertexSpec>,
    pub container_group: &'static str,
    pub sla_ms: Option<u32>,
}

#[derive(Debug)]
pub struct VertexSpec {
    pub name: &'static str,
    pub tasks: u32,
    pub source: Option<Vec<u32>>,
    pub inputs: Vec<EdgeSpec>,
    pub manner: Manner,
    /// Task `i` takes `i + 1` times this, so that some straggle.
    pub work_ms: u32,
    /// Its output depends on a number that is drawn anew for each attempt.
    pub fickle: bool,
    pub flaw: Option<Flaw>,
    pub max_failed_percent: f64,
    /// How many calls of its commit fail, if it has one.
    pub failing_commits: Option<u32>,
    pub auto_parallelism: Option<AutoParallelism>,
    pub breakpoint: bool,
    pub container_group: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub enum Manner {
    Sync,
    /// Async: it sleeps before it reads.
    SleepsFirst,
    /// Async: it sleeps with its input open and its output written.
    SleepsLast,
}

/// The first `times` attempts of a task to run, over all runs, fail after writing their output.
#[derive(Clone, Copy, Debug)]
pub struct Flaw {
    pub task: u32,
    pub times: u32,
    pub fatal: bool,
}

#[derive(Debug)]
pub struct EdgeSpec {
    /// The producer's name, or the group's if there are several.
    pub from: String,
    pub producers: Vec<usize>,
    pub movement: Movement,
    pub ordered: bool,
    pub fold: Option<Fold>,
    pub own_partitioner: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Fold {
    Builtin(Combine),
    Xor,
}

pub const NAMES: [&str; 5] = ["A", "B", "C", "D", "E"];
pub const CUSTOM_PARTITIONS: u32 = 3;
/// No attempt takes this long unless a fault slows it.
pub const LONGEST_ATTEMPT_MS: u32 = 400;
const GROUPS: [&str; 3] = ["default", "red", "blue"];

pub fn one_in(rng: &mut Rng, chances: u32) -> bool {
    rng.u32(..chances) == 0
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Job {
    pub fn new(rng: &mut Rng) -> Self {
        // Half the jobs are steady, so that a clean run can be compared with them.
        let unsteady = rng.bool();
        let mut vertices: Vec<VertexSpec> = Vec::new();
        for name in &NAMES[..rng.usize(1..=NAMES.len())] {
            vertices.push(VertexSpec::new(rng, name, &vertices, unsteady));
        }
        let sla_ms = one_in(rng, 6).then(|| rng.u32(..600));
        Self { vertices, container_group: pick(rng, &["default", "default", "red"]), sla_ms }
    }

    /// Whether every run that succeeds has the same output.
    pub fn is_steady(&self) -> bool {
        self.vertices.iter().all(|vertex| !vertex.fickle && vertex.max_failed_percent == 0.0)
    }

    pub fn consumers(&self, producer: usize) -> impl Iterator<Item = &'static str> {
        let reads = move |edge: &EdgeSpec| edge.producers.contains(&producer);
        self.vertices.iter().filter(move |to| to.inputs.iter().any(reads)).map(|to| to.name)
    }
}

impl VertexSpec {
    fn new(rng: &mut Rng, name: &'static str, earlier: &[VertexSpec], unsteady: bool) -> Self {
        let mut producers: Vec<usize> = (0..earlier.len())
            .filter(|from| one_in(rng, 3) != (from + 1 == earlier.len()))
            .collect();
        let tasks = match producers.last() {
            Some(&producer) if rng.bool() => earlier[producer].tasks,
            _ => pick(rng, &[0, 1, 1, 2, 2, 2, 3, 3, 4]),
        };
        let mut inputs = Vec::new();
        while !producers.is_empty() {
            let members = if producers.len() > 1 && one_in(rng, 3) { 2 } else { 1 };
            let members = producers.split_off(producers.len() - members);
            inputs.push(EdgeSpec::new(rng, members, earlier, name, tasks));
        }
        let has = |movement| inputs.iter().any(|edge| edge.movement == movement);
        let can_shrink =
            has(Movement::ScatterGather) && !has(Movement::OneToOne) && !has(Movement::Custom);
        Self {
            name,
            tasks,
            source: (inputs.is_empty() && one_in(rng, 3))
                .then(|| (0..rng.u32(..7) * tasks.min(1)).collect()),
            manner: pick(
                rng,
                &[Manner::Sync, Manner::Sync, Manner::SleepsFirst, Manner::SleepsLast],
            ),
            work_ms: pick(rng, &[0, 0, 10, 50]),
            fickle: unsteady && rng.bool(),
            flaw: one_in(rng, 5).then(|| Flaw {
                task: rng.u32(..tasks.max(1)),
                times: rng.u32(1..=4),
                fatal: one_in(rng, 6),
            }),
            max_failed_percent: if unsteady { pick(rng, &[0.0, 0.0, 50.0, 100.0]) } else { 0.0 },
            failing_commits: one_in(rng, 3).then(|| one_in(rng, 5).into()),
            auto_parallelism: (can_shrink && one_in(rng, 3)).then(|| AutoParallelism {
                desired_task_input_bytes: pick(rng, &[20, 60, 1000]),
                min_task_parallelism: rng.u32(1..=2),
            }),
            breakpoint: one_in(rng, 20),
            container_group: one_in(rng, 8).then(|| pick(rng, &GROUPS)),
            inputs,
        }
    }
}

impl EdgeSpec {
    fn new(rng: &mut Rng, producers: Vec<usize>, all: &[VertexSpec], to: &str, tasks: u32) -> Self {
        use {Combine::*, Movement::*};
        let aligned =
            |&from: &usize| all[from].tasks == tasks && all[from].auto_parallelism.is_none();
        let movement = match producers.iter().all(aligned) && rng.bool() {
            true => OneToOne,
            false => pick(rng, &[ScatterGather, ScatterGather, Broadcast, Custom]),
        };
        let folds = [Fold::Builtin(Sum), Fold::Builtin(Min), Fold::Builtin(Max), Fold::Xor];
        Self {
            from: match producers[..] {
                [only] => all[only].name.into(),
                _ => format!("{producers:?} for {to}"),
            },
            producers,
            movement,
            ordered: one_in(rng, 3),
            fold: one_in(rng, 4).then(|| pick(rng, &folds)),
            own_partitioner: matches!(movement, ScatterGather | Custom) && one_in(rng, 4),
        }
    }
}

pub fn own_partition(key: u32, partitions: u32) -> u32 {
    (key / 2 + 1) % partitions
}

/// Some partitions of a custom edge have several readers, and some readers have none.
pub fn route(consumer: u32) -> Vec<u32> {
    (consumer % 2..CUSTOM_PARTITIONS - consumer.min(2)).collect()
}

/// All that a task has read, in any order. Everything that it writes follows from this, so one
/// record lost, doubled or out of date changes the output of every task below.
#[derive(Clone, Copy)]
pub struct Digest(u64);

impl Digest {
    pub fn new(vertex: usize, task: u32, draw: u32) -> Self {
        Self(mix([vertex as u32, task, draw]))
    }

    pub fn add(&mut self, input: usize, key: u32, value: u32) {
        self.0 = self.0.wrapping_add(mix([input as u32 + 8, key, value]));
    }

    /// What it writes to each of its edges.
    pub fn pairs(self) -> impl Iterator<Item = (u32, u32)> {
        let mut rng = Rng::with_seed(self.0);
        (0..rng.u32(..5)).map(move |_| (rng.u32(..6), rng.u32(..1000)))
    }

    pub fn emitted(self) -> Option<u32> {
        (!self.0.is_multiple_of(8)).then_some((self.0 >> 32) as u32)
    }
}

fn mix(parts: [u32; 3]) -> u64 {
    parts.into_iter().fold(0, |state, part| Rng::with_seed(state ^ u64::from(part)).u64(..))
}
