//! The session's part in a perturbation: it makes tasks run again, and notes which vertices look
//! at their partitions on purpose.

use super::core::Core;
use crate::HashMap;
use crate::collect::CollectVec;
use crate::graph::Movement;
use crate::history::{AttemptCause, AttemptRef};
use crate::master::{AttemptId, DagEvent, Event};
use crate::shuffle::Keep;
use crate::sim::{Perturber, Random, Rerunning, is_among};
use crate::task::TaskContext;

/// The tasks and shuffles that have been struck. Each is struck once, so that every run ends.
#[derive(Default)]
pub(super) struct Struck(HashMap<(u32, u32), u64>);

impl Struck {
    /// Chance for what `key` names, the first time that it is asked for.
    fn first(&mut self, key: &[u64]) -> Option<Random> {
        let mut random = Random::new(key);
        let name = random.bits();
        self.0.insert(((name >> 32) as u32, name as u32), 0).is_none().then_some(random)
    }
}

/// Spark counts the accumulator updates of these actions' own functions once.
const COUNT_ONCE: &str = "foreach foreachPartition aggregate treeAggregate";
/// Caches are lost before this many jobs, and then ever more rarely, so a loop stays linear.
const FIRST_JOBS: u32 = 8;

impl Core {
    fn rerunning(&self) -> Option<Rerunning> {
        self.options.perturb.as_ref()?.faults
    }

    /// Whether tasks that read a producer's old output are left as they are when it changes.
    pub fn keeps_stale_reads(&self) -> bool {
        matches!(self.rerunning(), Some(Rerunning::Stale | Rerunning::Random))
    }

    pub fn perturb_submission(&self) {
        if matches!(self.rerunning(), Some(Rerunning::Recompute | Rerunning::Random))
            && self.unfinished.is_empty()
            && (self.submitted <= FIRST_JOBS || self.submitted.is_power_of_two())
        {
            let shelves = self.environment.store.shelves();
            shelves
                .iter()
                .filter(|shelf| shelf.keep() == Keep::Cache)
                .for_each(|shelf| shelf.clear());
        }
    }

    /// For an attempt that has done its work. True if it has been ended, and must not be accepted.
    pub fn perturb_success(&mut self, serial: u64, loses_output: &mut bool) -> bool {
        let Some(perturber) = self.environment.perturber.clone() else { return false };
        let Some(attempt) = self.attempt(serial) else { return false };
        let (id, context) = (attempt.launch.id, attempt.context.clone());
        let emits = attempt.finished.as_ref().is_some_and(|finished| finished.emitted.is_some());
        self.hold_what_shows(&perturber, id, &context, emits);

        let AttemptId { run, attempt: AttemptRef(vertex, task, _) } = id;
        let key = [perturber.options.seed, run.dag, run.run, vertex, task].map(u64::from);
        let Some((kind, mut random)) = self.rerunning().zip(self.struck.first(&key)) else {
            return false;
        };
        let kind = match kind {
            Rerunning::Random => [Rerunning::Retry, Rerunning::Recompute, kind][random.below(3)],
            kind => kind,
        };
        let stage = self.jobs[&run.dag].graph.vertices[vertex as usize].stage.as_ref();
        let action = stage.and_then(|stage| stage.operators.last());
        let may_recount = action.is_some_and(|action| !is_among(&action.name, COUNT_ONCE));
        let has_output = !context.plan().outputs.is_empty();
        let mishap = &mut self.attempt(serial).expect("it was there just now").mishap;
        match kind {
            Rerunning::Retry => {}
            Rerunning::Recompute if has_output => {
                *loses_output = true;
                return false;
            }
            // A last stage has no output to lose, but Spark promises no more for the
            // transformations in it than for any others.
            Rerunning::Recompute if may_recount => mishap.counts_anyway = true,
            _ => return false,
        }
        let (attempt, cause) = (id.attempt, AttemptCause::NodeFailed);
        self.send(Event::Dag(run, DagEvent::Ended { attempt, cause, fatal: false }));
        true
    }

    /// Loses the shuffles that an accepted attempt was the first to read.
    pub fn lose_inputs(&mut self, AttemptId { run, attempt: AttemptRef(vertex, ..) }: AttemptId) {
        let Some(job) = self.jobs.get(&run.dag).filter(|_| self.unfinished.contains(&run.dag))
        else {
            return;
        };
        let graph = job.graph.clone();
        let mut lost = Vec::new();
        for source in job.vertices[vertex as usize].inputs.iter().flat_map(|input| &input.sources) {
            let key = [run.dag, run.run, source.edge].map(u64::from);
            if graph.edges[source.edge as usize].movement != Movement::OneToOne
                && graph.vertices[vertex as usize].tasks > 1
                && self.struck.first(&key).is_some()
            {
                let tasks = (0..source.producers).filter(|&task| source.shelf.lose(task));
                lost.push((source.shelf.clone(), tasks.collect_vec()));
            }
        }
        if !lost.is_empty() {
            self.report_loss(None, &lost);
        }
    }

    /// Output is kept by task, and a task's index and random numbers belong to it. A vertex that
    /// uses any of these shows how the sources behind its one-to-one edges were cut.
    fn hold_what_shows(
        &self,
        perturber: &Perturber,
        id: AttemptId,
        context: &TaskContext,
        emits: bool,
    ) {
        let (job, (used_index, used_random)) = (&self.jobs[&id.run.dag], context.used_identity());
        if job.is_rdd_job || !(emits || used_index || used_random) {
            return;
        }
        let name = &job.vertices[id.attempt.0 as usize].name;
        let observer = || match (used_random, used_index) {
            (true, _) => format!("the use of random numbers in \"{name}\""),
            (_, true) => format!("the use of the task index in \"{name}\""),
            _ => format!("the output that each task of \"{name}\" emits"),
        };
        // Producers come before their consumers.
        let mut shows = vec![false; id.attempt.0 as usize + 1];
        shows[id.attempt.0 as usize] = true;
        for vertex in (0..shows.len()).rev() {
            let plan = &job.vertices[vertex];
            if !shows[vertex] {
                continue;
            }
            if plan.source.is_some() {
                perturber.vertex_source(&plan.name).held_by.get_or_init(observer);
            }
            for input in &plan.inputs {
                for edge in
                    input.sources.iter().map(|source| &job.graph.edges[source.edge as usize])
                {
                    shows[edge.from as usize] |= edge.movement == Movement::OneToOne;
                }
                if used_random {
                    perturber
                        .edge(&input.name, &plan.name, input.combined)
                        .held_by
                        .get_or_init(observer);
                }
            }
        }
    }
}
