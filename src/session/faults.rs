//! Strikes with the faults that were declared or injected, and reports those that miss.

use super::core::{Core, Timer};
use super::jobs::Job;
use crate::collect::CollectVec;
use crate::error::{Result, bad_input};
use crate::history::{self, AttemptRef, Notice, dag_id};
use crate::master::{DagEvent, Event, RunId};
use crate::names::named_enum;
use crate::sim::{At, Fault, FaultKind, Pace};
use serde::Serialize;

pub(super) struct ArmedFault {
    pub fault: Fault,
    state: FaultState,
    /// Why it missed.
    problem: Option<String>,
    /// The run of each DAG in which it struck attempts. It spares that DAG's reruns.
    pub struck_runs: Vec<RunId>,
}

named_enum! {
    FaultState {
        Waiting = "waiting",
        Struck = "struck",
        /// What it names was not there.
        Missed = "missed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FaultStatus {
    pub fault: Fault,
    pub state: FaultState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl Fault {
    pub(super) fn applies_to(&self, dag: u32) -> bool {
        self.dag.is_none_or(|only| only == dag)
    }

    /// The vertex that it names, if the DAG has that vertex and task.
    fn target_in(&self, job: &Job) -> Result<Option<u32>, String> {
        let (Some(name), Some(task)) = (&self.vertex, self.task) else { return Ok(None) };
        let vertex = job.graph.find(name)?;
        match job.graph.vertices[vertex as usize].tasks {
            tasks if task < tasks => Ok(Some(vertex)),
            tasks => {
                Err(format!("vertex \"{name}\" has {tasks} tasks, so there is no task {task}"))
            }
        }
    }
}

impl Core {
    pub fn arm(&mut self, fault: Fault) -> usize {
        let index = self.faults.len();
        self.cues.add(&fault, index);
        if let Some(At::Ms(at)) = fault.at {
            self.set_timer(at, Pace::Passive, Timer::Fault(index));
        }
        self.faults.push(ArmedFault {
            fault,
            state: FaultState::Waiting,
            problem: None,
            struck_runs: Vec::new(),
        });
        index
    }

    /// A fault that can be seen to miss is refused.
    pub fn inject(&mut self, fault: Fault) -> Result<()> {
        let refuse = |problem: String| bad_input!("cannot inject {fault}: {problem}");
        if fault.is_timed() && fault.at.is_none() {
            self.strike(&fault, None).map_err(refuse)?;
            let index = self.arm(fault);
            self.mark(index, Ok(()), &[]);
            return Ok(());
        }
        let names_future_dag = fault.dag.is_some_and(|dag| dag > self.submitted);
        if !names_future_dag && (fault.dag.is_some() || !self.unfinished.is_empty()) {
            self.find_target(&fault, None).map_err(refuse)?;
        }
        self.arm(fault);
        self.unfinished_now().into_iter().for_each(|dag| self.check_progress_faults(dag));
        Ok(())
    }

    pub fn fault_statuses(&self) -> Vec<FaultStatus> {
        self.faults
            .iter()
            .map(|armed| FaultStatus {
                fault: armed.fault.clone(),
                state: armed.state,
                problem: armed.problem.clone(),
            })
            .collect_vec()
    }

    /// Records a fault's fate. A miss also goes into the diagnostics of `dags`.
    pub fn mark(&mut self, index: usize, outcome: Result<(), String>, dags: &[u32]) {
        let (armed, at_ms, struck) = (&mut self.faults[index], self.clock.now(), outcome.is_ok());
        let message = match &outcome {
            Ok(()) => format!("Fault {} struck", armed.fault),
            Err(problem) => format!("Fault {} did nothing: {problem}", armed.fault),
        };
        (armed.state, armed.problem) =
            (if struck { FaultState::Struck } else { FaultState::Missed }, outcome.err());
        if !struck {
            dags.iter()
                .for_each(|&dag| self.record(dag, history::Event::Note(None, message.clone())));
        }
        self.notify(|| Notice::Fault { at_ms, struck, message });
    }

    /// Says at once in a new DAG's diagnostics if a fault names a vertex or task that it lacks.
    /// The fault stays armed, as it may be meant for a later DAG.
    pub fn check_fault_targets(&mut self, dag: u32) {
        for index in 0..self.faults.len() {
            let armed = &self.faults[index];
            if armed.state != FaultState::Struck
                && !armed.fault.is_timed()
                && armed.fault.applies_to(dag)
                && let Err(problem) = armed.fault.target_in(&self.jobs[&dag])
            {
                self.mark(index, Err(problem), &[dag]);
            }
        }
    }

    /// A timed fault that a DAG outran is still armed, but if it could never have struck the
    /// DAG, the user has most likely misnamed something.
    pub fn report_unfired_faults(&mut self, dag: u32) {
        for index in 0..self.faults.len() {
            let ArmedFault { fault, state: FaultState::Waiting, .. } = &self.faults[index] else {
                continue;
            };
            if let (true, Err(problem)) = (
                fault.is_timed() && fault.applies_to(dag),
                self.check_container(fault).and(fault.target_in(&self.jobs[&dag])),
            ) {
                self.record(
                    dag,
                    history::Event::Note(None, format!("Fault {fault} did nothing: {problem}")),
                );
            }
        }
    }

    fn check_container(&self, fault: &Fault) -> Result<(), String> {
        match (fault.container, self.master.pool_stats().launched) {
            (Some(container), launched) if container >= launched => Err(format!(
                "there is no container {container}; {launched} have been launched, numbered from 0"
            )),
            _ => Ok(()),
        }
    }

    pub fn after_success(
        &mut self,
        run: RunId,
        AttemptRef(vertex, task, _): AttemptRef,
        loses_output: bool,
    ) {
        if loses_output && self.unfinished.binary_search(&run.dag).is_ok() {
            _ = self.lose_output(run.dag, vertex, task);
        }
        self.check_progress_faults(run.dag);
    }

    pub fn check_progress_faults(&mut self, dag: u32) {
        for index in self.cues.due_by(self.master.progress(dag).unwrap_or_default()) {
            let index = index as usize;
            let ArmedFault {
                fault: fault @ Fault { at: Some(At::Progress(due)), .. },
                state: FaultState::Waiting,
                ..
            } = &self.faults[index]
            else {
                continue;
            };
            if fault.applies_to(dag)
                && self.master.progress(dag).is_some_and(|progress| progress >= *due)
            {
                // One that names a vertex waits for a DAG that has it, unless it also names the DAG.
                if fault.dag.is_some() || fault.target_in(&self.jobs[&dag]).is_ok() {
                    self.cues.remove(*due, index);
                    self.fire_fault(index, Some(dag));
                }
            }
        }
    }

    /// Whether a DAG that cannot move now will be resumed or killed if the clock moves.
    pub fn fault_will_unblock(&self) -> bool {
        let unblocks = |fault: &Fault| {
            matches!(
                (fault.kind, fault.at),
                (FaultKind::ResumeDag | FaultKind::KillDag, Some(At::Ms(_)))
            )
        };
        let mut waiting = self.faults.iter().filter(|armed| armed.state == FaultState::Waiting);
        waiting.any(|armed| {
            unblocks(&armed.fault) && self.unfinished.iter().any(|&dag| armed.fault.applies_to(dag))
        })
    }

    /// `trigger` is the DAG whose progress set it off.
    pub fn fire_fault(&mut self, index: usize, trigger: Option<u32>) {
        let fault = self.faults[index].fault.clone();
        self.faults[index].state = FaultState::Struck;
        let outcome = self.strike(&fault, trigger);
        let dags: Vec<u32> =
            self.unfinished.iter().copied().filter(|&dag| fault.applies_to(dag)).collect_vec();
        self.mark(index, outcome, &dags);
    }

    /// The first unfinished DAG that a fault fits, and the vertex that it names there.
    fn find_target(
        &self,
        fault: &Fault,
        trigger: Option<u32>,
    ) -> Result<(u32, Option<u32>), String> {
        let mut problem = fault
            .dag
            .map_or("no DAG is running".into(), |dag| format!("{} is not running", dag_id(dag)));
        for &dag in self
            .unfinished
            .iter()
            .filter(|&&dag| fault.applies_to(dag) && trigger.is_none_or(|trigger| trigger == dag))
        {
            match fault.target_in(&self.jobs[&dag]) {
                Ok(vertex) => return Ok((dag, vertex)),
                Err(why) => problem = why,
            }
        }
        Err(problem)
    }

    fn strike(&mut self, fault: &Fault, trigger: Option<u32>) -> Result<(), String> {
        let verb = match fault.kind {
            FaultKind::KillContainer => {
                return self
                    .check_container(fault)
                    .map(|()| self.kill_container(fault.container.unwrap_or_default()));
            }
            FaultKind::RestartMaster if self.outage.is_some() => {
                return Err("the master is down already".into());
            }
            FaultKind::RestartMaster => {
                self.crash(fault.down_ms.unwrap_or_default());
                return Ok(());
            }
            FaultKind::LoseOutput => {
                let (dag, vertex) = self.find_target(fault, trigger)?;
                return self.lose_output(
                    dag,
                    vertex.unwrap_or_default(),
                    fault.task.unwrap_or_default(),
                );
            }
            FaultKind::KillDag => || DagEvent::Kill,
            FaultKind::SuspendDag => || DagEvent::Suspend,
            FaultKind::ResumeDag => || DagEvent::Resume,
            FaultKind::FailAttempt
            | FaultKind::RejectAttempt
            | FaultKind::SlowAttempt
            | FaultKind::Random => unreachable!("only timed faults fire"),
        };
        self.find_target(fault, trigger)?;
        let named =
            self.unfinished.iter().rev().filter(|&&dag| {
                fault.applies_to(dag) && trigger.is_none_or(|trigger| trigger == dag)
            });
        let runs: Vec<RunId> = named.map(|dag| self.jobs[dag].run).collect_vec();
        runs.into_iter().for_each(|run| self.send(Event::Dag(run, verb())));
        Ok(())
    }

    /// A container that has expired can still be lost, as its output stayed on its machine.
    fn kill_container(&mut self, container: u32) {
        let shelves = self.environment.store.shelves().into_iter();
        let lost: Vec<_> = shelves
            .map(|shelf| (shelf.lose_container(container), shelf))
            .filter(|(tasks, _)| !tasks.is_empty())
            .map(|(tasks, shelf)| (shelf, tasks))
            .collect_vec();
        self.report_loss(Some(container), &lost);
    }

    fn lose_output(&mut self, dag: u32, vertex: u32, task: u32) -> Result<(), String> {
        let outputs = &self.jobs[&dag].vertices[vertex as usize].outputs;
        let lost: Vec<_> = outputs
            .iter()
            .filter(|output| output.shelf.lose(task))
            .map(|output| (output.shelf.clone(), vec![task]))
            .collect_vec();
        if lost.is_empty() {
            return Err(if outputs.is_empty() {
                "the vertex writes to no edge"
            } else {
                "the task had no output at that moment"
            }
            .into());
        }
        self.report_loss(None, &lost);
        Ok(())
    }
}
