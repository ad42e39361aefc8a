//! A DAG's life in the session: submitted, queued and finished.

use super::core::{Callback, Core};
use super::counter_sums::CounterSums;
use super::emitted::EmittedOutput;
use super::sla::SlaWatch;
use super::{Lineage, Plan, Waiter};
use crate::Time;
use crate::collect::CollectVec;
use crate::error::{Result, bad_input};
use crate::graph::Graph;
use crate::history::{self, DagRecord, DagState, MemoryUsage, Notice, dag_id};
use crate::master::{DagEvent, Event, RunId};
use crate::shuffle::Shelf;
use crate::sim::TimerKey;
use crate::task::VertexPlan;
use dagling_kernel::sort::sorted;
use std::cell::RefCell;
use std::rc::Rc;

pub(super) struct Job {
    pub run: RunId,
    pub record: Rc<RefCell<DagRecord>>,
    pub graph: Rc<Graph>,
    pub vertices: Vec<Rc<VertexPlan>>,
    pub shelves: Vec<Rc<Shelf>>,
    pub lineage: Option<Rc<dyn Lineage>>,
    pub is_rdd_job: bool,
    pub sla: SlaWatch,
    /// The serial number of the commit that was started last.
    pub commit: Option<u64>,
    /// By vertex, whether this run began with the work of the one before. Empty in a first run.
    pub carried_over: Vec<bool>,
    pub emitted: EmittedOutput,
    pub counter_sums: CounterSums,
    pub waiters: Vec<(u64, Option<TimerKey>, Waiter)>,
}

impl Job {
    pub fn is_carried_over(&self, vertex: u32) -> bool {
        self.carried_over.get(vertex as usize) == Some(&true)
    }
}

impl Core {
    pub fn job(&mut self, number: u32) -> Result<&mut Job> {
        let why = if (1..=self.submitted).contains(&number) { "; it has been purged" } else { "" };
        self.jobs
            .get_mut(&number)
            .map(Box::as_mut)
            .ok_or_else(|| bad_input!("the session has no DAG {}{why}", dag_id(number)))
    }

    pub fn running_job(&mut self, number: u32) -> &mut Job {
        self.jobs.get_mut(&number).expect("a DAG is kept until it has ended")
    }

    /// A copy, for a loop in which DAGs may end.
    pub fn unfinished_now(&self) -> Vec<u32> {
        self.unfinished.iter().copied().collect_vec()
    }

    pub fn jobs_in_order(&self) -> Vec<&Job> {
        sorted(&mut self.jobs.keys().copied())
            .iter()
            .map(|number| &*self.jobs[number])
            .collect_vec()
    }

    /// Returns its record, as a DAG without tasks can end and be purged before this returns.
    pub fn submit(&mut self, plan: Plan) -> Rc<RefCell<DagRecord>> {
        self.submitted += 1;
        self.perturb_submission();
        let number = self.submitted;
        let graph = Rc::new(plan.graph);
        let record = Rc::new(RefCell::new(DagRecord::new(number, plan.name)));
        let job = Job {
            run: RunId { dag: number, run: 0 },
            record: record.clone(),
            graph: graph.clone(),
            vertices: plan.vertices,
            shelves: plan.shelves,
            is_rdd_job: plan.lineage.is_some(),
            lineage: plan.lineage,
            sla: SlaWatch::new(plan.sla),
            commit: None,
            carried_over: Vec::new(),
            emitted: EmittedOutput::new(self.environment.store.clone(), plan.outputs),
            counter_sums: Default::default(),
            waiters: Vec::new(),
        };
        self.jobs.insert(number, Box::new(job));
        self.record(number, history::Event::Planned(graph));
        self.check_fault_targets(number);
        self.enqueue(number);
        record
    }

    /// Hands a new run of a DAG to the master.
    pub fn enqueue(&mut self, number: u32) {
        let job = &self.jobs[&number];
        let (run, graph, at_ms) = (job.run, job.graph.clone(), self.clock.now());
        job.shelves.iter().for_each(|shelf| shelf.hold(number));
        self.unfinished.insert(self.unfinished.partition_point(|&other| other < number), number);
        self.notify(|| Notice::Dag {
            at_ms,
            dag_id: dag_id(number),
            run: run.run,
            state: DagState::Submitted,
        });
        self.sla_on_submit(run);
        match self.outage {
            // The next master finds it in the history.
            Some(_) => self.record(number, history::Event::MasterDown(true)),
            None => self.send(Event::Submit(run, graph)),
        }
        self.check_progress_faults(number);
    }

    pub fn explain_skip(&mut self, dag: u32, vertex: u32, skipped: &[(u32, u32)]) {
        let job = self.running_job(dag);
        if let Some(lineage) = job
            .lineage
            .as_ref()
            .filter(|_| skipped == [(0, job.graph.vertices[vertex as usize].tasks)])
        {
            let reason = lineage.why_skipped(vertex);
            self.record(dag, history::Event::SkipReason(vertex, reason));
        }
    }

    pub fn finish_job(&mut self, run: RunId, state: DagState) {
        let number = run.dag;
        self.sla_on_end(run, state);
        self.report_unfired_faults(number);
        self.unfinished.remove(self.unfinished.partition_point(|&other| other < number));
        self.held_back.retain(|&other| other != run);
        self.finished.push_back(number);
        let job = self.running_job(number);
        job.shelves.iter().for_each(Shelf::release);
        job.emitted.unpin();
        let (commit, waiters) = (job.commit.take(), std::mem::take(&mut job.waiters));
        // An RDD job cannot be rerun, so it need not keep its functions or its data alive.
        let spent = job.is_rdd_job.then(|| {
            (
                job.lineage.take(),
                std::mem::take(&mut job.vertices),
                std::mem::take(&mut job.shelves),
            )
        });
        let abandoned = commit.and_then(|serial| self.activities.remove(&serial));
        if spent.is_some() || abandoned.is_some() {
            self.callbacks.push_back(Callback::Run(Box::new(|| drop((spent, abandoned)))));
        }
        for (_, timer, waiter) in waiters {
            timer.map(|timer| self.clock.cancel(timer));
            self.settle(number, waiter);
        }
        self.jobs[&number].record.borrow_mut().compact();
        std::mem::take(&mut self.held_back).into_iter().for_each(|run| self.admit(run));
        while self.finished.len() > self.options.retain_dags as usize {
            self.forget_oldest();
        }
    }

    pub fn memory_usage(&self, dag: u32) -> MemoryUsage {
        let of_job = |job: &Job| {
            job.shelves.iter().map(|shelf| shelf.bytes()).chain([job.emitted.bytes()]).sum()
        };
        MemoryUsage {
            dag_bytes: self.jobs.get(&dag).map_or(0, |job| of_job(job)),
            session_bytes: self.environment.store.used(),
            max_bytes: self.options.max_memory_bytes as usize,
        }
    }

    pub fn kill_all(&mut self) {
        if self.outage.is_some() {
            self.recover();
        }
        // Newest first, so that no queued DAG starts in the place of one that was just killed.
        while let Some(&number) = self.unfinished.back() {
            self.send(Event::Dag(self.jobs[&number].run, DagEvent::Kill));
        }
    }

    pub fn close(&mut self) {
        if std::mem::replace(&mut self.closed, true) {
            return;
        }
        self.kill_all();
        self.send(Event::Crash);
        // Before the purge, which would compute fingerprints that nothing can use.
        self.environment.store.shelves().iter().for_each(|shelf| shelf.clear());
        self.purge_older_than(Time::ZERO);
        self.environment.sleeps.take();
        self.clock.clear();
        self.container_log = Vec::new();
    }
}
