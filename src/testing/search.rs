//! A sweep's choices: which perturbation to try next, how to shrink one that made a difference,
//! and what that difference means. It runs no job and sees no answer, so every front end shares it.

use super::probes::Probes;
use crate::Session;
use crate::collect::CollectVec;
use crate::names::named_enum;
use crate::session::FaultState;
use crate::sim::{FaultKind, Perturb, Perturber, Random, Reordering, Rerunning, SiteKind, Slicing};
use std::rc::Rc;

named_enum! {
    /// What a job's answer depends on.
    Cause {
        Partitioning = "partitioning",
        Order = "order",
        Faults = "faults",
        /// Two plain runs differ.
        Nondeterminism = "nondeterminism",
    }
}

/// How a run compares with the plain one.
#[derive(Clone, PartialEq)]
pub(crate) enum Outcome {
    Same,
    /// Only numbers near zero differ, possibly by rounding. It holds an example, as "A and B".
    Ambiguous(String),
    Different,
    Failed,
}

/// The result of a sweep, without the answers.
pub(crate) struct Summary {
    /// Set if there is a counterexample.
    pub cause: Option<Cause>,
    pub message: String,
    /// What the sweep could not vary or compare. Empty if there is a counterexample.
    pub limitations: Vec<String>,
}

const DEFAULT_RUNS: u32 = 100;
/// Plain runs after a difference, so that a job's own randomness is not blamed on a perturbation.
const CONFIRMATIONS: u32 = 4;
/// The steps of shrinking that simplify a perturbation. Those after them leave out sites.
const SIMPLIFICATIONS: u32 = 7;
const MOST_SHRINKING_STEPS: u32 = 64;

pub(crate) struct Search {
    /// It has the sites that the plain run met.
    plain: Rc<Perturber>,
    plain_session: Session,
    wanted: u32,
    seed: u32,
    /// Whether partitioning, order and faults may vary.
    allowed: [bool; 3],
    /// Whether every run has faults of the user's.
    has_faults: bool,
    /// The runs that were compared, those for shrinking aside.
    pub runs: u32,
    proposed: Perturb,
    /// The simplest perturbation so far that made a difference.
    found: Option<(Perturb, Outcome)>,
    step: u32,
    /// The sites to try without: `len` of them, from `start`.
    start: usize,
    len: usize,
    /// Set once every varied run has ended without a counterexample.
    probes: Option<Probes>,
    /// The example of the first `Outcome::Ambiguous`.
    ambiguous_numbers: Option<String>,
    comparison_limitations: Vec<String>,
}

impl Search {
    /// `plain` is the session of the plain run, whose `perturb` is the default. Its job must have
    /// ended before the first proposal.
    pub fn new(plain: &Session, runs: Option<u32>, seed: u32, allowed: [bool; 3]) -> Self {
        Self {
            plain: plain.perturber().expect("a plain run notes its sites"),
            plain_session: plain.clone(),
            wanted: runs.unwrap_or(DEFAULT_RUNS),
            seed,
            allowed,
            has_faults: !plain.faults().is_empty(),
            runs: 0,
            proposed: Perturb::default(),
            found: None,
            step: 0,
            start: 0,
            len: usize::MAX,
            probes: None,
            ambiguous_numbers: None,
            comparison_limitations: Vec::new(),
        }
    }

    /// What to run next, or `None` when the sweep is over. Each must be answered with `tell`.
    pub fn propose(&mut self) -> Option<Perturb> {
        self.proposed = match self.found.clone() {
            None if self.runs == self.wanted => {
                let [partitioning, order, _] = self.allowed;
                let create = || Probes::new(&self.plain, self.seed, partitioning, order);
                self.probes.get_or_insert_with(create).propose()?
            }
            None => self.variation(self.runs),
            Some((found, _)) => self.smaller(&found)?,
        };
        Some(self.proposed.clone())
    }

    /// True if the run that was proposed last is now the counterexample.
    pub fn tell(&mut self, outcome: Outcome) -> bool {
        let differs = matches!(outcome, Outcome::Different | Outcome::Failed);
        if let Outcome::Ambiguous(example) = &outcome {
            self.ambiguous_numbers.get_or_insert_with(|| example.clone());
        }
        if let Some(probes) = &mut self.probes {
            probes.record_result(differs);
            return false;
        }
        self.runs += u32::from(self.found.is_none());
        if !differs {
            self.start = self.start.saturating_add(self.len);
            return false;
        }
        self.found = Some((self.proposed.clone(), outcome));
        true
    }

    /// Whether the last proposal varies a held site, so that a difference is not a counterexample.
    pub fn is_probing(&self) -> bool {
        self.probes.is_some()
    }

    /// Records a part of the answer that the front end cannot compare.
    #[cfg(target_arch = "wasm32")]
    pub fn add_limitation(&mut self, limitation: String) {
        self.comparison_limitations.push(limitation);
    }

    /// One thing varies at a time at first, so that a short sweep meets every kind of bug.
    fn variation(&self, run: u32) -> Perturb {
        let mut random = Random::new(&[self.seed.into(), run.into()]);
        let mut choice = Perturb { seed: random.bits() as u32 >> 16, ..Perturb::default() };
        let Perturb { partitioning, order, faults, .. } = &mut choice;
        // Other partitions move what the user's faults strike, and would be blamed for their harm.
        match if self.has_faults && run < 7 { (run + 4) % 7 } else { run } {
            0 => *partitioning = Some(Slicing::Fewer),
            1 => *partitioning = Some(Slicing::More),
            2 => *partitioning = Some(Slicing::Split),
            3 => *order = Some(Reordering::Reverse),
            4 => *faults = Some(Rerunning::Recompute),
            5 => *faults = Some(Rerunning::Stale),
            6 => *faults = Some(Rerunning::Retry),
            7 => *order = Some(Reordering::Swap),
            _ => {
                *partitioning = (run % 4 != 2).then_some(Slicing::Random);
                *order = (run % 4 != 3).then_some(Reordering::Random);
                *faults = (run % 3 == 1).then_some(Rerunning::Random);
            }
        }
        partitioning.take_if(|_| !self.allowed[0]);
        order.take_if(|_| !self.allowed[1]);
        faults.take_if(|_| !self.allowed[2]);
        let sites = self.plain.sites.borrow();
        let free = sites.iter().filter(|site| site.held_by.get().is_none());
        choice.sites = free.map(|site| site.id.clone()).collect_vec();
        self.tidy(choice)
    }

    /// Leaves out whatever has no effect, so that equal runs have equal options.
    fn tidy(&self, mut perturb: Perturb) -> Perturb {
        let listed = std::mem::take(&mut perturb.sites);
        let (mut has_source, mut has_merge) = (false, false);
        let partitioned_kind = perturb.partitioning.map(|slicing| match slicing {
            Slicing::Split => SiteKind::ReducerInput,
            _ => SiteKind::Source,
        });
        perturb.resize.clear();
        for site in self.plain.sites.borrow().iter().filter(|site| listed.contains(&site.id)) {
            match site.kind {
                kind if Some(kind) == partitioned_kind => has_source = true,
                SiteKind::Reducer | SiteKind::Group if perturb.order.is_some() => has_merge = true,
                _ => continue,
            }
            perturb.sites.push(site.id.clone());
            if site.resizable.get() && site.count_held_by.get().is_none() {
                perturb.resize.push(site.id.clone());
            }
        }
        perturb.partitioning.take_if(|_| !has_source);
        perturb.order.take_if(|_| !has_merge);
        if perturb.partitioning != Some(Slicing::Random)
            && perturb.order != Some(Reordering::Random)
            && perturb.faults != Some(Rerunning::Random)
        {
            perturb.seed = 0;
        }
        perturb
    }

    fn smaller(&mut self, found: &Perturb) -> Option<Perturb> {
        let plain = Perturb::default();
        while *found != plain && self.step < MOST_SHRINKING_STEPS {
            self.step += 1;
            let Some(step) = self.step.checked_sub(CONFIRMATIONS + 1) else { return Some(plain) };
            let mut next = found.clone();
            match step {
                0 => next.faults = None,
                1 => next.order = None,
                2 => next.partitioning = None,
                3 => next.order = next.order.and(Some(Reordering::Swap)),
                4 => next.faults = next.faults.and(Some(Rerunning::Retry)),
                5 if next.faults == Some(Rerunning::Random) => {
                    next.faults = Some(Rerunning::Recompute)
                }
                6 if next.faults == Some(Rerunning::Random) => next.faults = Some(Rerunning::Stale),
                _ if step < SIMPLIFICATIONS => {}
                _ => {
                    let count = next.sites.len();
                    if step == SIMPLIFICATIONS || self.start >= count {
                        if self.len <= 1 || count <= 1 {
                            return None;
                        }
                        (self.start, self.len) = (0, self.len.min(count).div_ceil(2));
                    }
                    next.sites.drain(self.start..count.min(self.start + self.len));
                }
            }
            let next = self.tidy(next);
            if next != *found && next != plain {
                return Some(next);
            }
            self.start = self.start.saturating_add(self.len);
        }
        None
    }

    /// Call it after `propose` has returned `None`.
    pub fn summarize(&self) -> Summary {
        if let Some((found, outcome)) = &self.found {
            let (cause, message) = self.diagnose(found, outcome);
            return Summary { cause: Some(cause), message, limitations: Vec::new() };
        }
        let limitations = self.list_limitations();
        let mut message = format!("The answer was the same in {} varied runs", self.runs);
        message += &match &limitations[..] {
            [] => ".".into(),
            _ => format!(", but the sweep is inconclusive. {}", limitations.join(" ")),
        };
        Summary { cause: None, message, limitations }
    }

    fn list_limitations(&self) -> Vec<String> {
        let mut limitations = Vec::new();
        if self.plain_session.metrics().dags_submitted == 0 {
            limitations.push(
                "The job ran no DAG in the session that it was given, so nothing was varied."
                    .into(),
            );
        }
        limitations.extend(self.probes.iter().flat_map(Probes::list_limitations));
        for status in self.plain_session.faults() {
            if status.state != FaultState::Struck && status.fault.kind != FaultKind::Random {
                let problem = status.problem.map(|problem| format!(" ({problem})"));
                limitations.push(format!(
                    "The fault {} did not trigger in the plain run{}.",
                    status.fault,
                    problem.unwrap_or_default()
                ));
            }
        }
        limitations.extend(self.ambiguous_numbers.iter().map(|example| {
            format!(
                "Numbers such as {example} differed between runs, which may be rounding error or \
                 a bug; scale or round them in the answer."
            )
        }));
        limitations.extend_from_slice(&self.comparison_limitations);
        limitations
    }

    /// The cause of a counterexample, and its description in one sentence.
    fn diagnose(&self, found: &Perturb, outcome: &Outcome) -> (Cause, String) {
        let sites = self.plain.sites.borrow();
        let varied = |is_partitioned: bool| {
            let mut sites = sites.iter().filter(|site| found.sites.contains(&site.id));
            sites.find(|site| {
                matches!(site.kind, SiteKind::Source | SiteKind::ReducerInput) == is_partitioned
            })
        };
        let mut reducers = sites.iter().filter(|site| site.kind == SiteKind::Reducer);
        let (cause, when, why) = match (found.faults, varied(false), varied(true)) {
            (Some(faults), ..) => {
                let (when, why) = match faults {
                    Rerunning::Retry => (
                        "an attempt is lost and its task is retried",
                        // Retries also move what finished work the user's faults lose.
                        if self.has_faults {
                            "an accumulator is updated in a transformation, or a task has a side effect"
                        } else {
                            "a task has a side effect, or depends on which attempt it is"
                        },
                    ),
                    Rerunning::Stale => (
                        "a shuffle is computed again after some tasks have read it",
                        "a partition key is random, or differs between attempts",
                    ),
                    Rerunning::Recompute | Rerunning::Random => (
                        "finished work is lost and computed again",
                        "an accumulator is updated in a transformation, or a task does not give the same records twice",
                    ),
                };
                (Cause::Faults, when.into(), why.into())
            }
            (None, Some(site), _) => {
                let why = match (site.kind, found.order) {
                    (SiteKind::Group, _) => {
                        "the job relies on the order of a key's values, which no shuffle promises"
                    }
                    (_, Some(Reordering::Swap)) => "its reducer is not commutative",
                    _ => "its reducer is not commutative, or not associative",
                };
                (Cause::Order, format!("values reach {} in another order", site.label), why.into())
            }
            (None, None, Some(input)) if input.kind == SiteKind::ReducerInput => (
                Cause::Partitioning,
                format!("the input of {} is partitioned differently", input.label),
                "its reducer is not associative, or has a zero that is not neutral".into(),
            ),
            (None, None, Some(source)) => {
                let why = match (reducers.next(), reducers.next()) {
                    (None, _) => "the job relies on which records share a partition, or has a reducer that is not associative".into(),
                    (Some(only), None) => format!("the reducer of {} is not associative, or has a zero that is not neutral", only.label),
                    _ => "a reducer is not associative, or has a zero that is not neutral".into(),
                };
                (Cause::Partitioning, format!("{} is partitioned differently", source.label), why)
            }
            (None, None, None) => (
                Cause::Nondeterminism,
                "nothing is varied".into(),
                "the job uses a random key or value, the time, or state left by an earlier run"
                    .into(),
            ),
        };
        let what = if *outcome == Outcome::Failed { "The job fails" } else { "The answer changes" };
        (cause, format!("{what} when {when}: most likely {why}."))
    }
}
