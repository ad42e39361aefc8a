//! Retries the job that a sort or `zip_with_index` runs at its call.
//!
//! If that job fails, the operator still returns an RDD. The first action on it returns the job's
//! error, and each later action runs the job again until it succeeds.

use super::SparkContext;
use super::task::Code;
use super::{Data, Rdd};
use crate::error::{Error, Result};
use crate::lineage::Node;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// A job that must succeed before its node can be computed.
pub(super) struct PendingJob {
    unreported_error: RefCell<Option<Error>>,
    run: Box<dyn Fn() -> Result<()>>,
}

/// The result of a job. It is set before any task that reads it starts.
pub(super) struct JobResult<R>(Rc<OnceCell<R>>);

impl<R: 'static> JobResult<R> {
    /// Calls `run`. If that fails, also returns a job to pass to [`Rdd::with_pending_job`].
    pub fn compute(run: impl Fn() -> Result<R> + 'static) -> (Self, Option<PendingJob>) {
        let result = Rc::new(OnceCell::new());
        let cell = result.clone();
        let run = Box::new(move || run().map(|value| _ = cell.set(value)));
        let error = run().err();
        let to_pending = |error| PendingJob { unreported_error: RefCell::new(Some(error)), run };
        (Self(result), error.map(to_pending))
    }

    pub fn get(&self) -> &R {
        self.0.get().expect("an action runs the pending jobs of its lineage first")
    }
}

impl<T: Data> Rdd<T> {
    pub(super) fn with_pending_job(self, job: Option<PendingJob>) -> Self {
        if let (Ok(node), Some(job)) = (&self.node, job) {
            Code::of(node).pending_job.replace(Some(Rc::new(job)));
            self.context.has_pending_jobs().set(true);
        }
        self
    }
}

impl SparkContext {
    /// Runs the pending jobs of `node` and its ancestors, oldest first.
    pub(super) fn run_pending_jobs(&self, node: &Rc<Node>) -> Result<()> {
        if !self.has_pending_jobs().get() {
            return Ok(());
        }
        let mut pending = node.list_ancestors();
        pending.retain(|node| Code::of(node).pending_job.borrow().is_some());
        pending.sort_by_key(|node| node.id);
        let get_job = |node: &Node| Code::of(node).pending_job.borrow().clone();
        let jobs = pending.iter().filter_map(|node| get_job(node));
        let errors: Vec<Error> = jobs.filter_map(|job| job.unreported_error.take()).collect();
        if let Some(error) = errors.into_iter().next() {
            return Err(error);
        }
        for node in pending {
            get_job(&node).map_or(Ok(()), |job| (job.run)())?;
            Code::of(&node).pending_job.take();
        }
        Ok(())
    }
}
