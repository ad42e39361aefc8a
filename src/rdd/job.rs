//! Runs an action's job to its end.

use super::context::only_on_driver;
use super::step::Step;
use super::task::{Publish, Records, Sink, Task};
use super::{Data, Rdd, SparkContext};
use crate::error::{Error, Result};
use crate::history::Sampled;
use crate::lineage::{Action, Call, Node, RddTask};
use crate::session::guarded;
use crate::task::{CommitFn, Started};
use crate::{DagState, DagStatus};
use std::cell::RefCell;
use std::rc::Rc;

/// Each task's result, once its attempt has been accepted.
pub(super) type Results<R> = Rc<RefCell<Vec<Option<R>>>>;

/// An error if an accumulator could not take what a task of the job added.
type Merged = Rc<RefCell<Result<()>>>;

/// Merges tasks' results. Whether a function panics there or in a task depends on the partitioning,
/// so both are errors.
pub(super) fn on_driver<R>(call: &Call, merge: impl FnOnce() -> R) -> Result<R> {
    guarded(merge).map_err(|panic| {
        Error::JobFailed(format!(
            "{call} failed while merging its tasks' results: {}",
            panic.message
        ))
    })
}

impl<T: Data> Rdd<T> {
    /// Reduces each partition with `each`, which gives `None` if it has failed.
    pub(super) fn run<R: 'static>(
        &self,
        call: &Rc<Call>,
        each: impl Fn(Records<T>, &Step) -> Option<R> + 'static,
    ) -> Result<Vec<R>> {
        self.run_on(call, 0..self.partition_count()?, each)
    }

    pub(super) fn run_on<R: 'static>(
        &self,
        call: &Rc<Call>,
        partitions: impl IntoIterator<Item = u32>,
        each: impl Fn(Records<T>, &Step) -> Option<R> + 'static,
    ) -> Result<Vec<R>> {
        let results = Results::default();
        self.run_into(call, partitions.into_iter().collect(), &results, None, each)?;
        Ok(results.borrow_mut().iter_mut().filter_map(Option::take).collect())
    }

    pub(super) fn run_into<R: 'static>(
        &self,
        call: &Rc<Call>,
        partitions: Vec<u32>,
        results: &Results<R>,
        commit: Option<CommitFn>,
        each: impl Fn(Records<T>, &Step) -> Option<R> + 'static,
    ) -> Result<()> {
        results.borrow_mut().resize_with(partitions.len(), || None);
        let results = results.clone();
        let sink: Sink = Box::new(move |records, step| {
            let records = step.sampled(records.typed(), Sampled::output);
            let (results, result) = (results.clone(), each(records, step));
            let index = step.task.inner.context.task() as usize;
            step.task.at_end(move || Box::new(move || results.borrow_mut()[index] = result));
        });
        let (action, merged) = self.context.action(call, self.node()?, sink);
        for node in self.context.run_job(Action { partitions, commit, ..action }, &merged)? {
            let call = Rc::new(Call {
                name: "checkpoint".into(),
                file: call.file.clone(),
                line: call.line,
            });
            let (action, merged) = self.context.action(&call, node, Box::new(|_, _| {}));
            self.context.run_job(Action { writes_checkpoint: true, ..action }, &merged)?;
        }
        Ok(())
    }
}

impl SparkContext {
    fn action(&self, call: &Rc<Call>, node: Rc<Node>, sink: Sink) -> (Action, Merged) {
        let merged = Rc::new(RefCell::new(Ok(())));
        let outcome = merged.clone();
        let (limits, last) = (self.limits(), (call.clone(), sink));
        let run = move |mut task: RddTask| {
            let writer = task.shuffle_code.take();
            let (action, outcome) = (last.0.clone(), outcome.clone());
            let publish = move |result: Publish| {
                if let Err(error) = on_driver(&action, result) {
                    *outcome.borrow_mut() = Err(error);
                }
            };
            let (call, sink) =
                writer.as_ref().and_then(|code| code.downcast_ref()).unwrap_or(&last);
            Started::Done(Task::run(task, limits, call, sink, publish))
        };
        let action = Action {
            call: call.clone(),
            partitions: (0..node.partitions).collect(),
            node,
            run: Rc::new(run),
            commit: None,
            writes_checkpoint: false,
        };
        (action, merged)
    }

    /// Gives the nodes that now want a checkpoint.
    fn run_job(&self, action: Action, merged: &Merged) -> Result<Vec<Rc<Node>>> {
        only_on_driver(&action.call)?;
        self.run_pending_jobs(&action.node)?;
        let job = self.lineages().submit(action)?;
        let status = job.client.wait_for_completion(&[]);
        // Nobody would be there to take the results of a job that ended later.
        job.client.try_kill_dag();
        match status? {
            DagStatus { state: DagState::Succeeded, .. } => {
                job.cut_lineage(self.lineages());
                merged.borrow().clone().map(|()| job.wanted_checkpoints)
            }
            status if status.is_completed => Err(Error::JobFailed(job.client.explain_failure())),
            DagStatus { id, name, state, .. } => Err(Error::IllegalState(format!(
                "{id} ({name}) was {state} with nothing to move it on, and has been killed"
            ))),
        }
    }
}
