//! The only driver: it feeds the master, runs attempts, and hands out clients.
//!
//! All state is in one `Core` behind a `RefCell`. The borrow is never held while user code runs,
//! so a task or a listener may call back into its session.

mod attempts;
mod client;
mod core;
mod counter_sums;
mod cues;
#[cfg(target_arch = "wasm32")]
mod deadlock;
mod divergence;
mod driver;
mod dry_run;
mod emitted;
mod failure;
mod faults;
mod jobs;
mod mishaps;
mod options;
mod perturb;
mod plan;
mod progress_lines;
mod purge;
mod recovery;
mod reports;
mod rerun;
mod restart;
mod results;
mod sla;
mod waiters;
mod wakes;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use attempts::{IN_ATTEMPT, guarded};
pub use client::{DagClient, Rerun, StatusClient};
pub use driver::Step;
pub use dry_run::{DryRun, PlannedEdge, PlannedVertex};
pub(crate) use emitted::OutputReference;
pub use faults::{FaultState, FaultStatus};
pub use options::SessionOptions;
pub(crate) use plan::{DagCode, EdgeCode, Lineage, Plan, Source, VertexCode};
pub(crate) use progress_lines::ProgressLines;
pub use reports::{Cursor, Metrics, Queue, QueuedAttempt, QueuedDag};
pub(crate) use waiters::Waiter;

use self::core::Core;
use crate::Time;
use crate::error::{Error, Result, bad_input};
use crate::graph::{self, Checked, DagSpec};
use crate::history::{self, DagList, ListOptions, Notice, SavedRun, dag_number};
use crate::shuffle::Store;
use crate::sim::{Fault, Perturber};
use std::cell::{RefCell, RefMut};
use std::rc::Rc;

/// An application master with its containers, its clock and its DAGs. Clones share all of it.
///
/// Nothing runs in the background: a session moves when a client waits, or by [`Session::step`].
#[derive(Clone)]
pub struct Session(Rc<RefCell<Core>>);

/// Ends a subscription when given to [`Session::unsubscribe`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Subscription(u32);

impl Default for Session {
    fn default() -> Self {
        Self::new(SessionOptions::default()).expect("the default options are valid")
    }
}

impl Session {
    pub fn new(options: SessionOptions) -> Result<Self> {
        options.check()?;
        Ok(Self(Rc::new(RefCell::new(Core::new(options)))))
    }

    fn core(&self) -> RefMut<'_, Core> {
        self.0.borrow_mut()
    }

    fn open_core(&self) -> Result<RefMut<'_, Core>> {
        Some(self.core()).filter(|core| !core.closed).ok_or(Error::Closed)
    }

    pub(crate) fn store(&self) -> Result<Rc<Store>> {
        Ok(self.open_core()?.environment.store.clone())
    }

    pub(crate) fn perturber(&self) -> Option<Rc<Perturber>> {
        self.core().environment.perturber.clone()
    }

    /// `problems` are those that the front end has found already.
    pub(crate) fn check(&self, spec: &DagSpec, problems: &[String]) -> Result<Checked> {
        self.open_core()?;
        match graph::validate(spec) {
            Ok(checked) if problems.is_empty() => Ok(checked),
            checked => {
                Err(Error::InvalidDag([problems, &checked.err().unwrap_or_default()].concat()))
            }
        }
    }

    /// Runs no user code.
    pub(crate) fn submit_plan(&self, plan: Plan) -> Result<DagClient> {
        let outputs = plan.outputs.as_ref().and_then(|outputs| outputs.get_client_handle());
        let record = self.open_core()?.submit(plan);
        Ok(DagClient::new(self.clone(), record, outputs))
    }

    pub fn dag_client(&self, id: &str) -> Result<DagClient> {
        self.client_by_number(
            dag_number(id).ok_or_else(|| bad_input!("the session has no DAG \"{id}\""))?,
        )
    }

    pub(crate) fn client_by_number(&self, number: u32) -> Result<DagClient> {
        let (record, outputs) = self
            .open_core()?
            .job(number)
            .map(|job| (job.record.clone(), job.emitted.get_client_handle()))?;
        Ok(DagClient::new(self.clone(), record, outputs))
    }

    pub fn list_dags(&self, options: &ListOptions) -> Result<DagList> {
        let core = self.open_core()?;
        history::list(
            &mut core.jobs_in_order().into_iter().map(|job| &job.record),
            core.clock.now(),
            options,
        )
    }

    pub fn now(&self) -> Time {
        self.core().clock.now()
    }

    pub fn config(&self) -> SessionOptions {
        self.core().options.clone()
    }

    /// `listener` hears what happens from now on, in order, and may call the session.
    pub fn subscribe(&self, listener: impl Fn(&Notice) + 'static) -> Result<Subscription> {
        let mut core = self.open_core()?;
        let id = core.next_serial() as u32;
        core.listeners.push((id, Rc::new(listener)));
        Ok(Subscription(id))
    }

    pub fn unsubscribe(&self, subscription: Subscription) {
        self.core().listeners.retain(|(id, _)| *id != subscription.0);
    }

    /// Adds a fault. One that fires at a moment, and has no `at`, fires now.
    pub fn inject(&self, fault: Fault) -> Result<()> {
        fault.check(true)?;
        self.open_core()?.inject(fault)
    }

    /// Every fault that was declared or injected, and what has become of it.
    pub fn faults(&self) -> Vec<FaultStatus> {
        self.core().fault_statuses()
    }

    /// Forgets the finished DAGs that ended at least this long ago, with the data kept for them,
    /// and returns how many. A client that is still held keeps its final status and output.
    pub fn purge(&self, older_than: impl Into<Time>) -> Result<usize> {
        Ok(self.open_core()?.purge_older_than(older_than.into()))
    }

    /// The history of every DAG that has not been purged.
    pub fn export_history(&self) -> Result<SavedRun> {
        self.export_history_since(&mut Cursor::default())
    }

    /// What has happened since `cursor` was last used, for [`History::append`](crate::History::append).
    pub fn export_history_since(&self, cursor: &mut Cursor) -> Result<SavedRun> {
        Ok(self.open_core()?.export(cursor))
    }

    /// Saved runs will not name the directory that contains `path`.
    pub(crate) fn redact_directory_of(&self, path: &str) {
        self.core().path_redactor.add_path(path);
    }

    pub fn metrics(&self) -> Metrics {
        self.core().metrics()
    }

    /// What is waiting, and why.
    pub fn queue(&self) -> Result<Queue> {
        Ok(self.open_core()?.queue())
    }

    /// Kills every DAG that is unfinished.
    pub fn kill_all(&self) {
        self.core().kill_all();
    }

    /// Kills what is unfinished and frees everything. Closing twice does nothing.
    pub fn close(&self) {
        self.core().close();
        while self.run_callback() {}
    }

    /// The state that the Rust RDD API keeps in the session, which knows nothing of its type.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn front_end<T: Default + 'static>(&self) -> Rc<T> {
        let state = self.core().front_end.get_or_insert_with(|| Rc::new(T::default())).clone();
        state.downcast().expect("one front end keeps state in a session")
    }

    /// `hook` is told the number of each DAG that the session forgets.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn on_purge(&self, hook: Rc<dyn Fn(u32)>) {
        self.core().on_purge = Some(hook);
    }

    /// Checks the master's bookkeeping after every event from now on, and panics if it is wrong.
    /// It is for simulations of the engine itself, and makes a run quadratic.
    pub fn check_invariants(&self) {
        self.core().invariants = Some(crate::master::Master::check_invariants);
    }
}
