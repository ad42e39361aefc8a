//! What one seed stands for: a session's options, its jobs, and a script of things done to it.

use crate::job::{Job, LONGEST_ATTEMPT_MS, one_in, pick};
use dagling::{Costs, DagPriority, Fault, FaultKind, SessionOptions};
use fastrand::Rng;
use std::rc::Rc;

pub struct Scenario {
    pub options: SessionOptions,
    pub jobs: Vec<Rc<Job>>,
    pub script: Vec<(Cue, Action)>,
    /// Whether histories go through JSON, which is too slow for every seed.
    pub through_json: bool,
}

/// When an action comes, counted from the one before.
#[derive(Clone, Copy, Debug)]
pub enum Cue {
    AtOnce,
    /// From inside a listener.
    Notices(u32),
    Steps(u32),
    Ms(u32),
    Idle,
}

/// A number is the index of a job; nothing happens if that has not been submitted.
#[derive(Clone, Debug)]
pub enum Action {
    SubmitNext,
    Kill(usize),
    Suspend(usize),
    Resume(usize),
    RerunAll(usize),
    RerunFailed(usize),
    /// With a bit for each vertex to skip.
    RerunSkipping(usize, u32),
    Inject(Fault),
    Purge(u32),
    KillAll,
}

/// Enough for any job here, and little enough that finished DAGs have their data evicted.
const TIGHT_MEMORY: u64 = 4000;

impl Scenario {
    pub fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let jobs: Vec<_> =
            (0..pick(rng, &[1, 1, 1, 2, 2, 3])).map(|_| Rc::new(Job::new(rng))).collect();
        let taste = Taste { fault: rng.u32(..FAULT_ROLLS), action: rng.u32(..ACTION_ROLLS) };
        let costs = Costs {
            container_launch_ms: pick(rng, &[0, 20, 100]).into(),
            task_ms: pick(rng, &[0, 10, 50]).into(),
            record_ms: pick(rng, &[0.0, 0.1, 1.0]),
        };
        let options = SessionOptions {
            seed,
            containers: rng.u32(1..=4),
            slots_per_container: pick(rng, &[1, 1, 2, 3]),
            max_failed_attempts: pick(rng, &[1, 2, 4, 4, 12, 12]),
            attempt_timeout_ms: one_in(rng, 4).then(|| LONGEST_ATTEMPT_MS.into()),
            speculation: one_in(rng, 3),
            max_concurrent_dags: pick(rng, &[1, 2, 128]),
            dag_priority: pick(rng, &[DagPriority::Fifo, DagPriority::Concurrent]),
            container_idle_ms: pick(rng, &[0, 30, 300_000]).into(),
            costs: if one_in(rng, 8) { Costs::FREE } else { costs },
            faults: (0..rng.u32(..5)).map(|_| fault(rng, &jobs, taste, false)).collect(),
            max_memory_bytes: pick(rng, &[TIGHT_MEMORY, 1 << 30]),
            retain_dags: pick(rng, &[0, 1, 1000, 1000, 1000, 1000]),
            ..SessionOptions::default()
        };
        let mut script: Vec<_> = (0..rng.u32(..8)).map(|_| act(rng, &jobs, taste)).collect();
        for _ in 1..jobs.len() {
            let place = if rng.bool() { 0 } else { rng.usize(..=script.len()) };
            script.insert(place, (cue(rng), Action::SubmitNext));
        }
        script.insert(0, (Cue::AtOnce, Action::SubmitNext));
        Self { options, jobs, script, through_json: one_in(rng, 64) }
    }

    /// Those that are declared, and those that the script injects.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        let injected = self.script.iter().filter_map(|(_, action)| match action {
            Action::Inject(fault) => Some(fault),
            _ => None,
        });
        self.options.faults.iter().chain(injected)
    }

    pub fn may_kill(&self, job: usize) -> bool {
        let kills = |(_, action): &(Cue, Action)| match action {
            Action::Kill(victim) => *victim == job,
            action => matches!(action, Action::KillAll),
        };
        self.script.iter().any(kills)
            || self.faults_on(job).any(|fault| fault.kind == FaultKind::KillDag)
    }

    /// Such a rerun discards output without a fingerprint, and keeps tasks that have read it.
    pub fn may_skip_in_rerun(&self) -> bool {
        let skips = |(_, action): &(Cue, Action)| matches!(action, Action::RerunSkipping(..));
        self.script.iter().any(skips)
    }

    fn may_evict(&self) -> bool {
        self.options.max_memory_bytes == TIGHT_MEMORY
    }

    pub fn may_lose_output(&self, job: usize) -> bool {
        use FaultKind::*;
        self.may_evict()
            || self
                .faults_on(job)
                .any(|fault| matches!(fault.kind, LoseOutput | KillContainer | Random))
    }

    fn faults_on(&self, job: usize) -> impl Iterator<Item = &Fault> {
        // These two strike every DAG, whichever one's progress sets them off.
        self.faults().filter(move |fault| {
            matches!(fault.kind, FaultKind::KillContainer | FaultKind::RestartMaster)
                || fault.dag.is_none_or(|dag| dag as usize == job + 1)
        })
    }

    /// Whether the task's own flaw and the faults together are enough to use up its attempts.
    pub fn may_fail(&self, job: usize, vertex: usize, task: u32) -> bool {
        let spec = &self.jobs[job].vertices[vertex];
        let flaw = spec.flaw.filter(|flaw| flaw.task == task);
        let (mut failures, mut random) = (flaw.map_or(0, |flaw| flaw.times), false);
        for fault in self.faults_on(job) {
            let named = fault.vertex.as_deref() == Some(spec.name) && fault.task == Some(task);
            let attempts = fault.attempts.as_ref().map_or(1, Vec::len) as u32;
            random |= fault.kind == FaultKind::Random;
            failures += match fault.kind {
                FaultKind::FailAttempt if named => attempts,
                FaultKind::SlowAttempt if named && self.options.attempt_timeout_ms.is_some() => {
                    attempts
                }
                FaultKind::LoseOutput if named => 1,
                FaultKind::KillContainer => 1,
                _ => 0,
            };
        }
        // Random faults leave a task one attempt, which anything else can then take.
        let allowed = if random { 1 } else { self.options.max_failed_attempts };
        flaw.is_some_and(|flaw| flaw.fatal) || failures >= allowed
    }
}

/// The rolls that a seed favours. Bugs hide where one thing happens again and again, which an
/// even mix seldom reaches.
#[derive(Clone, Copy)]
struct Taste {
    fault: u32,
    action: u32,
}

const FAULT_ROLLS: u32 = 20;
const ACTION_ROLLS: u32 = 24;

fn roll(rng: &mut Rng, favourite: u32, rolls: u32) -> u32 {
    if rng.bool() { favourite } else { rng.u32(..rolls) }
}

fn cue(rng: &mut Rng) -> Cue {
    match rng.u32(..8) {
        0 | 1 => Cue::AtOnce,
        2..=4 => Cue::Notices(rng.u32(1..20)),
        5 => Cue::Steps(rng.u32(1..6)),
        _ => Cue::Ms(rng.u32(1..200)),
    }
}

fn act(rng: &mut Rng, jobs: &[Rc<Job>], taste: Taste) -> (Cue, Action) {
    let job = rng.usize(..jobs.len());
    let after_end = if one_in(rng, 3) { cue(rng) } else { Cue::Idle };
    match roll(rng, taste.action, ACTION_ROLLS) {
        0 | 1 => (cue(rng), Action::Kill(job)),
        2 | 3 => (cue(rng), Action::Suspend(job)),
        4 | 5 => (cue(rng), Action::Resume(job)),
        6 => (after_end, Action::RerunAll(job)),
        7..=9 => (after_end, Action::RerunFailed(job)),
        10 | 11 => (after_end, Action::RerunSkipping(job, rng.u32(..))),
        12 if one_in(rng, 3) => (cue(rng), Action::KillAll),
        12 => (cue(rng), Action::Purge(pick(rng, &[0, 100]))),
        _ => (cue(rng), Action::Inject(fault(rng, jobs, taste, true))),
    }
}

fn fault(rng: &mut Rng, jobs: &[Rc<Job>], taste: Taste, injected: bool) -> Fault {
    let job = rng.usize(..jobs.len());
    let vertex = &jobs[job].vertices[rng.usize(..jobs[job].vertices.len())];
    let name = if one_in(rng, 40) { "nowhere" } else { vertex.name };
    let task = rng.u32(..vertex.tasks.max(1));
    let attempts = pick(rng, &[&[0][..], &[0], &[1], &[0, 1], &[0, 1, 2, 3]]).iter().copied();
    let (mut fault, timed) = match roll(rng, taste.fault, FAULT_ROLLS) {
        0 | 1 => (Fault::fail_attempt(name, task).attempts(attempts), false),
        2 => (Fault::reject_attempt(name, task).attempts(attempts), false),
        3 | 4 => (Fault::slow_attempt(name, task, pick(rng, &[60, 900])).attempts(attempts), false),
        5 | 6 => (Fault::random(pick(rng, &[0.1, 0.4, 1.0])), false),
        7..=9 => (Fault::lose_output(name, task), true),
        10..=13 => (Fault::kill_container(pick(rng, &[0, 0, 0, 1, 1, 2, 3, 5])), true),
        14..=16 => (Fault::restart_master(pick(rng, &[0, 10, 300])), true),
        17 => (Fault::kill_dag(), true),
        18 => (Fault::suspend_dag(), true),
        _ => (Fault::resume_dag(), true),
    };
    if one_in(rng, 3) {
        fault = fault.in_dag(job as u32 + 1);
    }
    match rng.u32(..6) {
        _ if !timed => fault,
        0..=3 if injected => fault,
        0 | 4 => fault.at_ms(rng.u32(..60) * 10),
        _ => fault.at_progress(pick(rng, &[0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0])),
    }
}
