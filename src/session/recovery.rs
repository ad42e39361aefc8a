//! Starting a run from what is already there: kept shuffles, a rerun's earlier work, or the
//! history that a restarted master recovers from. Also the loss of data that a run counts on.

use super::core::{Core, Timer};
use super::jobs::Job;
use crate::Time;
use crate::collect::CollectVec;
use crate::history::{self, AttemptRef, AttemptState, DagState, DagView, Reason, ReasonKind};
use crate::master::{DagEvent, Event, Loss, PriorOutcome, PriorTask, RunId, Setup, VertexSetup};
use crate::shuffle::Shelf;
use crate::sim::Pace;
use std::rc::Rc;

impl Job {
    pub fn has_output(&self, vertex: u32, task: u32) -> bool {
        self.vertices[vertex as usize].outputs.iter().all(|output| output.shelf.has(task))
    }

    /// What the history and the store say of the vertices from `first` on.
    fn setup(&self, view: &DagView, first: usize, covered_edges: Vec<u32>) -> Setup {
        Setup {
            vertices: (first..self.vertices.len())
                .map(|vertex| self.vertex_setup(view, vertex as u32))
                .collect_vec(),
            covered_edges,
            over_counter_limit: self.counter_sums.dag_is_over_limit(),
        }
    }

    fn vertex_setup(&self, view: &DagView, index: u32) -> VertexSetup {
        let (vertex, on_demand) =
            (&view.vertices[index as usize], self.vertices[index as usize].on_demand);
        let mut tasks: Vec<PriorTask> = (vertex.tried_tasks())
            .map(|(task, tried)| {
                let attempts = tried.attempts.len() as u32;
                let last = AttemptRef(index, task, attempts - 1);
                let outcome = match tried.accepted() {
                    _ if tried.failed => PriorOutcome::Failed,
                    Some((attempt, _)) => PriorOutcome::Succeeded {
                        attempt: Some(attempt),
                        has_output: self.has_output(index, task),
                    },
                    None => PriorOutcome::Unfinished(Some(Reason::new(
                        ReasonKind::after(tried.attempts[last.2 as usize].cause),
                        last,
                    ))),
                };
                let inherited = tried.inherited;
                let failures = tried.attempts[inherited as usize..]
                    .iter()
                    .filter(|attempt| attempt.state == AttemptState::Failed)
                    .count() as u32;
                PriorTask { index: task, attempts, inherited, failures, outcome }
            })
            .collect_vec();
        if on_demand {
            let by_others = (0..vertex.parallelism)
                .filter(|task| !vertex.tasks.contains_key(task) && self.has_output(index, *task));
            tasks.extend(by_others.map(|index| PriorTask {
                index,
                attempts: 0,
                inherited: 0,
                failures: 0,
                outcome: PriorOutcome::Succeeded { attempt: None, has_output: true },
            }));
        }
        VertexSetup {
            on_demand,
            state: vertex.state,
            span: vertex.span,
            carried_over: self.is_carried_over(index),
            over_counter_limit: self.counter_sums.vertex_is_over_limit(index),
            committed: vertex.committed,
            breakpoint_hit: vertex.breakpoint_hit,
            tasks,
        }
    }
}

impl Core {
    /// Starts a DAG whose turn has come, unless an earlier job is computing data that it needs
    /// too. Spark runs such a stage once for both.
    pub fn admit(&mut self, run: RunId) {
        let Some(job) = self
            .jobs
            .get(&run.dag)
            .filter(|job| job.run == run && self.unfinished.binary_search(&run.dag).is_ok())
        else {
            return;
        };
        let state = job.record.borrow().latest().state;
        let earlier = || {
            self.unfinished
                .iter()
                .take_while(|&&other| other < run.dag)
                .flat_map(|other| &self.jobs[other].shelves)
        };
        let in_the_making = |shelf: &Rc<Shelf>| {
            shelf.is_shared()
                && !shelf.is_complete()
                && earlier().any(|other| Rc::ptr_eq(other, shelf))
        };
        if state == DagState::Submitted && job.shelves.iter().any(in_the_making) {
            return self.held_back.push(run);
        }
        let mut record = job.record.borrow_mut();
        let covered = job.lineage.as_ref().map(|lineage| lineage.covered_edges());
        let setup = job.setup(record.view(Time::MAX), 0, covered.unwrap_or_default());
        drop(record);
        self.send(Event::Dag(run, DagEvent::Start { setup, state }));
        if !self.faults.is_empty() {
            // Not at once, as no fault may strike in the middle of the master's commands.
            self.set_timer(self.clock.now(), Pace::Passive, Timer::Progress(run.dag));
        }
    }

    /// Lists the rest of an RDD job's lineage, if a loss has made it matter.
    pub fn extend(&mut self, number: u32) {
        let job = self.running_job(number);
        let Some(more) = job.lineage.as_ref().and_then(|lineage| lineage.extension()) else {
            return;
        };
        let (run, first, first_edge, graph) =
            (job.run, job.vertices.len(), job.graph.edges.len() as u32, Rc::new(more.graph));
        more.shelves.iter().for_each(|shelf| shelf.hold(number));
        job.shelves.extend(more.shelves);
        // The stages that were the frontier now have inputs, so every plan is new.
        job.vertices = more.vertices;
        Rc::make_mut(&mut job.graph).append(&graph);
        self.record(number, history::Event::Planned(graph.clone()));
        if self.outage.is_none() {
            let job = &self.jobs[&number];
            // The loss that follows says which tasks read the new edges.
            let covered = (first_edge..job.graph.edges.len() as u32).collect_vec();
            let setup = job.setup(job.record.borrow_mut().view(Time::MAX), first, covered);
            self.send(Event::Dag(run, DagEvent::Extend(graph, setup)));
        }
    }

    /// Tells the master of data that has gone from the store.
    pub fn report_loss(&mut self, container: Option<u32>, lost: &[(Rc<Shelf>, Vec<u32>)]) {
        let lost: crate::HashMap<*const Shelf, &[u32]> =
            lost.iter().map(|(shelf, tasks)| (Rc::as_ptr(shelf), tasks.as_slice())).collect();
        let mut dags = Vec::new();
        for number in self.unfinished_now() {
            if !self.jobs[&number].shelves.iter().any(|shelf| lost.contains_key(&Rc::as_ptr(shelf)))
            {
                continue;
            }
            self.extend(number);
            let job = &self.jobs[&number];
            let mut loss = Loss {
                outputs: Vec::new(),
                new_readers: job
                    .lineage
                    .as_ref()
                    .map(|lineage| lineage.new_readers())
                    .unwrap_or_default(),
            };
            for (plan, vertex) in job.vertices.iter().zip(0..) {
                let tasks = plan
                    .outputs
                    .iter()
                    .filter_map(|output| lost.get(&Rc::as_ptr(&output.shelf)))
                    .flat_map(|tasks| tasks.iter());
                loss.outputs.extend(tasks.map(|&task| (vertex, task)));
            }
            dags.push((job.run, loss));
        }
        // A master that is down will find out from the store when it recovers.
        if self.outage.is_none() {
            self.send(Event::Loss { container, dags });
        }
    }
}
