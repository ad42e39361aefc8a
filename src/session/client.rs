//! Clients. As in Tez's local mode, they reach the master through closures and not through RPC.

use super::{ProgressLines, Session, Waiter};
use crate::Time;
use crate::error::{Error, Result};
use crate::history::{
    DagRecord, DagState, DagStatus, DagView, GraphStatus, History, MemoryUsage, SESSION_ID,
    StageStatus, StatusOption, TaskStatus, VertexStatus, dag_id, dag_number,
};
use crate::master::{DagEvent, Event};
use serde::Deserialize;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The status calls for one DAG, live or at a moment of a [`History`].
#[derive(Clone)]
pub struct StatusClient {
    number: u32,
    view: Rc<dyn Fn() -> Rc<DagView>>,
    memory: Rc<dyn Fn() -> Option<MemoryUsage>>,
}

impl StatusClient {
    pub(crate) fn new(
        record: Rc<RefCell<DagRecord>>,
        at: Time,
        memory: Rc<dyn Fn() -> Option<MemoryUsage>>,
    ) -> Self {
        let number = record.borrow().number;
        Self { number, view: Rc::new(move || record.borrow_mut().view(at).clone()), memory }
    }

    /// It must be dropped before the DAG can move on.
    pub(crate) fn view(&self) -> Rc<DagView> {
        (self.view)()
    }

    /// The DAG's number in its session, from 1.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// A snapshot. It fails only if counters are asked for and their sum is past Tez's limits.
    pub fn dag_status(&self, options: &[StatusOption]) -> Result<DagStatus> {
        let status = self.status_despite_limits(options);
        if status.counters.is_none() && options.contains(&StatusOption::GetCounters) {
            self.view().counters()?;
        }
        Ok(status)
    }

    pub(crate) fn status_despite_limits(&self, options: &[StatusOption]) -> DagStatus {
        let memory = options.contains(&StatusOption::GetMemoryUsage).then(&*self.memory).flatten();
        self.view().status(options, memory)
    }

    pub fn vertex_status(&self, name: &str, options: &[StatusOption]) -> Result<VertexStatus> {
        self.view().vertex_status(name, options)
    }

    /// The tasks of a vertex, but for those that the DAG skipped.
    pub fn tasks(&self, vertex: &str) -> Result<Vec<TaskStatus>> {
        self.view().tasks(vertex)
    }

    pub fn task(&self, vertex: &str, index: u32) -> Result<TaskStatus> {
        self.view().task(vertex, index)
    }

    pub fn stages(&self) -> Vec<StageStatus> {
        self.view().stages()
    }

    /// The shuffles that the DAG writes: each scatter-gather or custom edge of a vertex that was
    /// not skipped, or each map stage of an RDD job that was not skipped.
    pub fn shuffle_count(&self) -> usize {
        self.view().count_shuffles()
    }

    pub fn graph(&self) -> GraphStatus {
        self.view().graph_status()
    }

    pub fn dag_identifier(&self) -> String {
        dag_id(self.number)
    }

    pub fn session_identifier(&self) -> &'static str {
        SESSION_ID
    }

    pub fn execution_context(&self) -> String {
        format!("Executing in dagling's local mode with App id {SESSION_ID}")
    }

    /// The vertex's task count, if its output may be read.
    pub(crate) fn committed_tasks(&self, vertex: &str) -> Result<u32> {
        let view = self.view();
        match (view.find_vertex(vertex)?, view.state) {
            (index, DagState::Succeeded) => Ok(view.vertices[index as usize].parallelism),
            (_, state) => Err(Error::IllegalState(format!(
                "{} is {state}; only a DAG that has SUCCEEDED has output",
                dag_id(self.number)
            ))),
        }
    }
}

impl History {
    /// A client that answers as of `at`.
    pub fn dag_client(&self, id: &str, at: impl Into<Time>) -> Result<StatusClient> {
        let number = dag_number(id)
            .ok_or_else(|| Error::BadInput(format!("the history has no DAG \"{id}\"")))?;
        let at = at.into();
        Ok(StatusClient::new(self.record(number, at)?, at, Rc::new(|| None)))
    }
}

/// What a rerun leaves out. By default, everything runs again.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Rerun {
    /// Runs only the tasks that did not succeed.
    pub failed_only: bool,
    /// These vertices keep their output and do not run.
    pub skip: Vec<String>,
}

/// Watches and controls a DAG of a session. It keeps the final status and output after a purge.
#[derive(Clone)]
pub struct DagClient {
    status: StatusClient,
    session: Session,
    pub(crate) record: Rc<RefCell<DagRecord>>,
    pub(crate) outputs: Option<Rc<dyn Any>>,
}

impl std::ops::Deref for DagClient {
    type Target = StatusClient;
    fn deref(&self) -> &StatusClient {
        &self.status
    }
}

impl std::fmt::Debug for DagClient {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "DagClient({})", self.dag_identifier())
    }
}

impl DagClient {
    pub(super) fn new(
        session: Session,
        record: Rc<RefCell<DagRecord>>,
        outputs: Option<Rc<dyn Any>>,
    ) -> Self {
        let (number, owner) = (record.borrow().number, session.clone());
        let status = StatusClient::new(
            record.clone(),
            Time::MAX,
            Rc::new(move || Some(owner.core().memory_usage(number))),
        );
        Self { status, session, record, outputs }
    }

    pub fn state(&self) -> DagState {
        self.record.borrow().latest().state
    }

    /// Settles `waiter` at once if the DAG has ended.
    pub(crate) fn add_waiter(&self, waiter: Waiter) {
        if self.state().is_completed() || waiter.timeout == Some(Time::ZERO) {
            let status =
                waiter.options.map(|options| Box::new(self.status_despite_limits(&options)));
            (waiter.settle)(status);
        } else {
            self.session.core().add_waiter(self.number, waiter);
        }
    }

    pub(crate) fn now(&self) -> Time {
        self.session.now()
    }

    fn wait(
        &self,
        options: &[StatusOption],
        timeout: Option<Time>,
        moves_clock: bool,
    ) -> Result<(DagStatus, bool)> {
        let (answer, settled) = (Rc::new(Cell::new(None)), Rc::new(Cell::new(false)));
        let slots = (answer.clone(), settled.clone());
        let settle = Box::new(move |status| {
            slots.0.set(status);
            slots.1.set(true);
        });
        self.add_waiter(Waiter { timeout, moves_clock, options: Some(options.to_vec()), settle });
        self.session.run_until(&|| settled.get())?;
        Ok((
            answer.take().map_or_else(|| self.status_despite_limits(options), |status| *status),
            settled.get(),
        ))
    }

    /// Tez's long poll: runs the session until the DAG ends or `timeout` has passed on its clock.
    pub fn await_dag_status(
        &self,
        options: &[StatusOption],
        timeout: impl Into<Time>,
    ) -> Result<DagStatus> {
        Ok(self.wait(options, Some(timeout.into()), true)?.0)
    }

    /// Runs the session until the DAG ends, however it ends. It also returns, with a status that
    /// is not completed, if the DAG cannot go on without a call such as [`resume`](Self::resume).
    pub fn wait_for_completion(&self, options: &[StatusOption]) -> Result<DagStatus> {
        Ok(self.wait(options, None, false)?.0)
    }

    /// The same, giving Tez's progress lines to `print`.
    pub fn wait_for_completion_with_status_updates(
        &self,
        options: &[StatusOption],
        mut print: impl FnMut(&str),
    ) -> Result<DagStatus> {
        let mut lines = ProgressLines::default();
        let mut timeout = Time::ZERO;
        loop {
            let (status, moving) = self.wait(&[], Some(timeout), false)?;
            lines.lines(self, options, self.now()).iter().for_each(|line| print(line));
            if status.is_completed || !moving {
                return Ok(self.status_despite_limits(options));
            }
            timeout = ProgressLines::POLL_MS.into();
        }
    }

    fn send(&self, event: DagEvent) {
        if !self.state().is_completed() {
            let mut core = self.session.core();
            let run = core.running_job(self.number).run;
            core.send(Event::Dag(run, event));
        }
    }

    /// Does nothing to a DAG that has ended.
    pub fn try_kill_dag(&self) {
        self.send(DagEvent::Kill);
    }

    /// Running attempts finish, and none starts. It does nothing unless the DAG is running.
    pub fn suspend(&self) {
        self.send(DagEvent::Suspend);
    }

    pub fn resume(&self) {
        self.send(DagEvent::Resume);
    }

    /// Runs a finished DAG again under the same id.
    pub fn rerun(&self, rerun: &Rerun) -> Result<()> {
        self.session.open_core()?.rerun(self.number, rerun)
    }
}
