//! What the faults that lie in wait for attempts do to each one as it is launched.

use super::core::Core;
use super::faults::ArmedFault;
use crate::Time;
use crate::history::AttemptRef;
use crate::master::Launch;
use crate::sim::{FaultKind, Random};

/// What faults do to one attempt.
#[derive(Clone, Copy, Default)]
pub(super) struct Mishap {
    pub fails: bool,
    pub rejects: bool,
    pub loses_output: bool,
    /// Its accumulator updates count although it is not accepted.
    pub counts_anyway: bool,
    pub delay: Time,
}

/// Random faults leave later attempts alone, so that even a rate of 1 lets a task through.
const RANDOM_ATTEMPTS: u32 = 8;

impl Mishap {
    fn add_at_random(&mut self, random: &mut Random, task_cost: Time) {
        match random.below(4) {
            0 => self.fails = true,
            1 => self.rejects = true,
            2 => self.loses_output = true,
            _ => {
                self.delay = self.delay + task_cost.max(10.into()).times(2 + random.below(9) as u64)
            }
        }
    }
}

impl Core {
    pub fn mishap_for(&mut self, launch: &Launch) -> Mishap {
        let (run, AttemptRef(vertex, task, attempt)) = (launch.id.run, launch.id.attempt);
        let mut mishap = Mishap::default();
        for index in self.cues.for_task(task) {
            let index = index as usize;
            let ArmedFault { fault, struck_runs, .. } = &mut self.faults[index];
            let strikes = match fault.kind {
                _ if !fault.applies_to(run.dag) => false,
                FaultKind::Random => {
                    let mut random = Random::new(&[
                        self.options.seed,
                        index as u64,
                        run.dag.into(),
                        run.run.into(),
                        vertex.into(),
                        task.into(),
                        attempt.into(),
                    ]);
                    let strikes = launch.can_fail
                        && attempt < RANDOM_ATTEMPTS
                        && Some(random.fraction()) < fault.rate;
                    if strikes {
                        mishap.add_at_random(&mut random, self.options.costs.task_ms);
                    }
                    strikes
                }
                kind => {
                    let named = fault.vertex.as_deref()
                        == Some(&self.jobs[&run.dag].graph.vertices[vertex as usize].name);
                    let spared = struck_runs
                        .iter()
                        .any(|struck| struck.dag == run.dag && struck.run < run.run);
                    let strikes = named
                        && !spared
                        && fault.attempts.as_deref().unwrap_or(&[0]).contains(&attempt);
                    if strikes {
                        struck_runs
                            .retain(|struck| self.jobs.contains_key(&struck.dag) && *struck != run);
                        struck_runs.push(run);
                        mishap.fails |= kind == FaultKind::FailAttempt;
                        mishap.rejects |= kind == FaultKind::RejectAttempt;
                        mishap.delay = mishap.delay + fault.ms.unwrap_or_default();
                    }
                    strikes
                }
            };
            if strikes {
                self.mark(index, Ok(()), &[]);
            }
        }
        mishap
    }
}
