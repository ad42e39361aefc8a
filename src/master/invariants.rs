//! What must hold after every event. Simulations check it; ordinary runs do not pay for it.

use super::state::{AttemptPhase, DagRun, Sizing, TaskPhase};
use super::{AttemptId, Master};
use crate::history::AttemptRef;

macro_rules! ensure {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err(format!($($message)*));
        }
    };
}

impl Master {
    pub fn check_invariants(&self) -> Result<(), String> {
        let (mut running, mut queued) = (0, 0);
        for dag in self.dags.values() {
            ensure!(!dag.has_ended(), "DAG {} has ended but is still held", dag.id.dag);
            dag.check_counts()?;
            for (vertex, index) in dag.vertices.iter().zip(0..) {
                for (task, task_index) in vertex.tasks.iter().zip(0..) {
                    for attempt in task.phase.live_attempts() {
                        let id = AttemptId {
                            run: dag.id,
                            attempt: AttemptRef(index, task_index, attempt.number),
                        };
                        match attempt.phase {
                            AttemptPhase::Queued(_) => queued += u32::from(!dag.suspended),
                            AttemptPhase::Running { place, .. } => {
                                ensure!(
                                    self.pool.occupant(place) == Some((id, vertex.group)),
                                    "{id:?} does not have its slot to itself, in its own group"
                                );
                                running += 1;
                            }
                        }
                    }
                }
            }
        }
        let stats = self.pool.stats();
        ensure!(
            stats.busy_slots == running,
            "{} slots are busy with {running} running attempts",
            stats.busy_slots
        );
        ensure!(
            stats.queued == queued,
            "{} tickets are queued for {queued} attempts",
            stats.queued
        );
        ensure!(stats.alive <= self.config.containers, "{} containers are alive", stats.alive);
        let admitted = self.dags.len() - self.waiting.len();
        ensure!(
            admitted <= self.config.max_concurrent_dags as usize,
            "{admitted} DAGs run at once"
        );
        Ok(())
    }
}

impl DagRun {
    fn check_counts(&self) -> Result<(), String> {
        for (vertex, index) in self.vertices.iter().zip(0..) {
            let count = |holds: fn(&TaskPhase) -> bool| {
                vertex.tasks.iter().filter(|task| holds(&task.phase)).count() as u32
            };
            let name = &vertex.info.name;
            ensure!(vertex.open == count(TaskPhase::is_open), "{name} miscounts its open tasks");
            ensure!(
                vertex.missing == count(|phase| !phase.is_readable()),
                "{name} miscounts its missing outputs"
            );
            (0..vertex.tasks.len() as u32).try_for_each(|task| self.check_task(index, task))?;
        }
        ensure!(
            self.open == self.vertices.iter().map(|vertex| vertex.open).sum::<u32>(),
            "the DAG miscounts its open tasks"
        );
        Ok(())
    }

    fn check_task(&self, index: usize, task: u32) -> Result<(), String> {
        let vertex = &self.vertices[index];
        let (name, state) = (&vertex.info.name, &vertex.tasks[task as usize]);
        let reads = vertex
            .inputs
            .iter()
            .map(|&edge| edge as usize)
            .filter(|&edge| self.edges[edge].is_read_by(task));
        let incomplete: Vec<usize> = reads.filter(|&edge| self.is_incomplete(edge, task)).collect();
        ensure!(
            state.blockers as usize == incomplete.len(),
            "task {task} of {name} miscounts its incomplete inputs"
        );
        match state.phase {
            TaskPhase::Active { .. } => ensure!(
                incomplete.is_empty(),
                "task {task} of {name} has an attempt without its input"
            ),
            TaskPhase::Waiting(_) if incomplete.is_empty() => {
                ensure!(
                    self.suspended || vertex.sizing == Sizing::Measuring,
                    "task {task} of {name} waits for nothing"
                );
            }
            TaskPhase::Waiting(_) => {
                for edge in incomplete.into_iter().map(|edge| &self.edges[edge]) {
                    let producer = &self.vertices[edge.from as usize];
                    let on_its_way = if edge.wide {
                        producer.missing == producer.open
                    } else {
                        producer.tasks[task as usize].phase.is_open()
                    };
                    ensure!(
                        on_its_way,
                        "task {task} of {name} waits for output that nothing will produce"
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }
}
