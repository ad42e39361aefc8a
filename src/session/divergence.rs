//! A task of an RDD job ran again and wrote other records. The master redoes that job's stages,
//! but caches, other jobs and kept shuffles may hold what was derived from the old records too.

use super::core::Core;
use crate::HashMap;
use crate::history::{self, AttemptRef, DagState, dag_id};
use crate::master::{DagEvent, Event, RunId, Success};
use crate::shuffle::{Keep, Shelf};
use std::rc::Rc;

impl Core {
    /// Reports the attempt's success, and sees that no job mixes old records with new.
    pub fn accept_divergent(&mut self, run: RunId, attempt: AttemptRef, mut success: Success) {
        let AttemptRef(vertex, task, _) = attempt;
        self.extend(run.dag);
        let job = &self.jobs[&run.dag];
        let lineage = job.lineage.as_ref().expect("a running RDD job has its lineage");
        for edge in job.graph.edges.iter().filter(|edge| edge.from == vertex) {
            let readers = 0..job.graph.vertices[edge.to as usize].tasks;
            readers.for_each(|reader| lineage.forget_cached(edge.to, reader));
        }
        success.new_readers = lineage.new_readers();

        let changed = &job.vertices[vertex as usize].outputs[0].shelf;
        let sharers = self.started_sharers(run.dag, changed);
        let mut emptied = self.clear_newer_shelves(changed, &sharers);
        emptied.extend(job.shelves.iter().map(|shelf| (shelf.clone(), Vec::new())));
        let why = format!(
            "{} ran task {task} of {} again, and it wrote other records than before. This job \
             shares that output, and might mix the two. Run the action again.",
            dag_id(run.dag),
            job.graph.vertices[vertex as usize].name,
        );
        self.send(Event::Dag(run, DagEvent::Succeeded(attempt, success)));
        for sharer in sharers {
            if self.unfinished.binary_search(&sharer.dag).is_ok() {
                self.record(sharer.dag, history::Event::Note(None, why.clone()));
                self.send(Event::Dag(sharer, DagEvent::InputChanged));
            }
        }
        self.report_loss(None, &emptied);
    }

    /// The other jobs that have started and use a shelf.
    fn started_sharers(&self, dag: u32, shelf: &Rc<Shelf>) -> Vec<RunId> {
        let mut sharers = Vec::new();
        for job in self.unfinished.iter().map(|number| &self.jobs[number]) {
            if job.run.dag != dag
                && job.record.borrow().latest().state != DagState::Submitted
                && job.shelves.iter().any(|other| Rc::ptr_eq(other, shelf))
            {
                sharers.push(job.run);
            }
        }
        sharers
    }

    /// A lineage knows its ancestors and not its descendants, but those can only be newer. So this
    /// evicts every newer shuffle and cache, unless a job that goes on running has it.
    fn clear_newer_shelves(
        &self,
        changed: &Rc<Shelf>,
        failing: &[RunId],
    ) -> Vec<(Rc<Shelf>, Vec<u32>)> {
        let mut spared: HashMap<*const Shelf, &[u32]> = HashMap::default();
        for job in self.jobs.values().filter(|job| !failing.contains(&job.run)) {
            if !job.is_rdd_job || job.record.borrow().latest().state != DagState::Submitted {
                for shelf in &job.shelves {
                    spared.insert(Rc::as_ptr(shelf), &[]);
                }
            }
        }
        let mut cleared = Vec::new();
        let newest_first = self.environment.store.shelves().into_iter().rev();
        for shelf in newest_first.take_while(|shelf| !Rc::ptr_eq(shelf, changed)) {
            if shelf.keep() != Keep::Checkpoint && !spared.contains_key(&Rc::as_ptr(&shelf)) {
                shelf.evict();
                cleared.push((shelf, Vec::new()));
            }
        }
        cleared
    }
}
