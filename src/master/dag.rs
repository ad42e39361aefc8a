//! The DAG's and its vertices' state machines: start, suspend, commit and end.

use super::policy::{self, Median};
use super::state::{AttemptPhase, DagPhase, DagRun, Edge, Output, Sizing, Task, TaskPhase, Vertex};
use super::{Command, Cx, DagEvent, PriorOutcome, Setup, VertexSetup};
use crate::graph::{Graph, VertexInfo};
use crate::history::{
    AttemptCause, AttemptRef, DagCause, DagState, Event, VertexCause, VertexState, rerunning_note,
};
use std::rc::Rc;

impl DagRun {
    /// Returns a task that should be retried once free slots have been given out.
    pub fn handle(&mut self, event: DagEvent, cx: &mut Cx) -> Option<(u32, u32)> {
        match (event, &self.phase) {
            (DagEvent::Kill, _) => self.end_badly(DagCause::DagKill, cx),
            (DagEvent::Start { setup, state }, DagPhase::Submitted(graph)) => {
                let graph = graph.clone();
                self.phase = DagPhase::Running;
                self.suspended = state == DagState::Suspended;
                if state == DagState::Submitted {
                    self.record(Event::Dag(DagState::Running, None), cx);
                }
                self.extend(&graph, setup, cx);
            }
            (DagEvent::Extend(more, _), DagPhase::Submitted(graph)) => {
                let mut graph = Graph::clone(graph);
                graph.append(&more);
                self.phase = DagPhase::Submitted(Rc::new(graph));
            }
            // As in Oozie, a DAG that has not started cannot be suspended or resumed.
            (DagEvent::Start { .. }, _) | (_, DagPhase::Submitted(_) | DagPhase::Ended) => {}
            (DagEvent::Extend(graph, setup), _) => self.extend(&graph, setup, cx),
            (DagEvent::Succeeded(attempt, success), _) => self.accept(attempt, success, cx),
            (DagEvent::Ended { attempt, cause, fatal }, _) => {
                return self.fail(attempt, cause, fatal, cx);
            }
            (DagEvent::InputMeasured { vertex, bytes }, _) => self.resize(vertex, bytes, cx),
            (DagEvent::CheckStragglers { vertex }, _) => self.speculate(vertex, cx),
            (DagEvent::Committed { vertex, error }, _) => self.end_commit(vertex, error, cx),
            (DagEvent::InputChanged, _) => self.end_badly(DagCause::InputChanged, cx),
            (DagEvent::Suspend, _) => self.set_suspended(true, cx),
            (DagEvent::Resume, _) => self.set_suspended(false, cx),
        }
        None
    }

    /// Takes on vertices and edges, works out which tasks are needed, and releases those it can.
    fn extend(&mut self, graph: &Graph, setup: Setup, cx: &mut Cx) {
        let first = self.vertices.len() as u32;
        self.over_counter_limit |= setup.over_counter_limit;
        let mut goals = Vec::new();
        for (info, setup) in graph.vertices.iter().zip(setup.vertices) {
            self.add_vertex(info, setup, &mut goals, cx);
        }
        let first_edge = self.edges.len();
        for (info, index) in graph.edges.iter().zip(first_edge as u32..) {
            self.vertex(info.from).outputs.push(index);
            self.vertex(info.to).inputs.push(index);
            self.edges.push(Edge {
                from: info.from,
                to: info.to,
                wide: info.movement.is_wide(),
                readers: None,
            });
        }
        for edge in setup.covered_edges {
            let edge = &mut self.edges[edge as usize];
            edge.readers = Some(vec![false; self.vertices[edge.to as usize].tasks.len()]);
        }
        (first_edge..self.edges.len()).for_each(|edge| self.count_blockers(edge));
        self.need_inputs(goals, cx);
        self.changed.extend(first..self.vertices.len() as u32);
        self.settle_vertices(cx);
        self.release_all(cx);
    }

    fn add_vertex(
        &mut self,
        info: &Rc<VertexInfo>,
        setup: VertexSetup,
        goals: &mut Vec<(u32, u32)>,
        cx: &mut Cx,
    ) {
        let index = self.vertices.len() as u32;
        let tasks = info.tasks.div_ceil(setup.span.unwrap_or(1));
        self.vertices.push(Vertex {
            info: info.clone(),
            state: setup.state,
            group: cx.pool.join_group(&info.container_group),
            tasks: vec![Task::default(); tasks as usize],
            inputs: Vec::new(),
            outputs: Vec::new(),
            open: 0,
            missing: tasks,
            failed: 0,
            sizing: setup
                .span
                .or(info.auto_parallelism.is_none().then_some(1))
                .map_or(Sizing::Undecided, Sizing::Span),
            carried_over: setup.carried_over,
            committed: setup.committed,
            breakpoint: info.breakpoint && !setup.breakpoint_hit,
            over_counter_limit: setup.over_counter_limit,
            skips_changed: setup.on_demand,
            durations: Median::default(),
            running: Vec::new(),
            straggler_check: None,
        });
        if setup.state == VertexState::Committing {
            // The master before this one asked for the commit, and the answer is still to come.
            self.phase = DagPhase::Committing { next: index, in_flight: true };
        }
        for prior in setup.tasks {
            let task = self.task(index, prior.index);
            (task.attempts, task.inherited, task.failures) =
                (prior.attempts, prior.inherited, prior.failures);
            let phase = match prior.outcome {
                PriorOutcome::Unfinished(reason) => TaskPhase::Waiting(reason),
                PriorOutcome::Succeeded { attempt, has_output: true } => {
                    TaskPhase::Succeeded { attempt, output: Output::Present }
                }
                PriorOutcome::Succeeded { attempt, has_output: false } => {
                    TaskPhase::Succeeded { attempt, output: Output::Lost { container: None } }
                }
                // Had it not been tolerated, the DAG would have ended.
                PriorOutcome::Failed => TaskPhase::Failed { tolerated: true },
            };
            self.set_phase(index, prior.index, phase);
        }
        for task in 0..tasks {
            if !setup.on_demand && matches!(self.task(index, task).phase, TaskPhase::Unneeded) {
                self.set_phase(index, task, TaskPhase::Waiting(None));
            }
            if self.task(index, task).phase.is_open() {
                goals.push((index, task));
            }
        }
    }

    fn release_all(&mut self, cx: &mut Cx) {
        for vertex in 0..self.vertices.len() as u32 {
            if self.vertex(vertex).open > 0 {
                self.task_indices(vertex).for_each(|task| self.release(vertex, task, cx));
            }
        }
    }

    /// Running attempts carry on through a suspension; queued ones leave the queue until it ends.
    pub(super) fn set_suspended(&mut self, suspended: bool, cx: &mut Cx) {
        if std::mem::replace(&mut self.suspended, suspended) == suspended {
            return;
        }
        self.record(
            Event::Dag(if suspended { DagState::Suspended } else { DagState::Running }, None),
            cx,
        );
        for vertex in self.vertices.iter().filter(|vertex| vertex.open > 0) {
            for attempt in vertex.tasks.iter().flat_map(|task| task.phase.live_attempts()) {
                match attempt.phase {
                    AttemptPhase::Queued(ticket) if suspended => {
                        cx.pool.withdraw(vertex.group, ticket)
                    }
                    AttemptPhase::Queued(ticket) => cx.pool.request(vertex.group, ticket),
                    AttemptPhase::Running { .. } => {}
                }
            }
        }
        if !suspended {
            self.release_all(cx);
            (0..self.vertices.len() as u32).for_each(|vertex| self.speculate(vertex, cx));
        }
    }

    fn resize(&mut self, index: u32, bytes: usize, cx: &mut Cx) {
        let vertex = self.vertex(index);
        let (Sizing::Measuring, Some(settings)) = (vertex.sizing, vertex.info.auto_parallelism)
        else {
            return;
        };
        let span = policy::partitions_per_task(vertex.info.tasks, bytes, settings);
        let tasks = vertex.info.tasks.div_ceil(span);
        vertex.sizing = Sizing::Span(span);
        for task in tasks..self.task_indices(index).end {
            self.set_phase(index, task, TaskPhase::Unneeded);
            self.vertex(index).missing -= 1;
        }
        self.vertex(index).tasks.truncate(tasks as usize);
        self.record(Event::Resized(index, span), cx);
        (0..tasks).for_each(|task| self.release(index, task, cx));
    }

    fn set_vertex_state(
        &mut self,
        vertex: u32,
        state: VertexState,
        cause: Option<VertexCause>,
        cx: &mut Cx,
    ) {
        if std::mem::replace(&mut self.vertex(vertex).state, state) != state {
            self.record(Event::Vertex(vertex, state, cause), cx);
        }
    }

    /// Draws the consequences of a transition for vertices, and then for the DAG.
    pub fn settle(&mut self, cx: &mut Cx) {
        self.settle_vertices(cx);
        if self.open > 0 || self.suspended {
            return;
        }
        match self.phase {
            DagPhase::Running if self.over_counter_limit => {
                self.end_badly(DagCause::CounterLimitsExceeded, cx)
            }
            DagPhase::Running => self.commit_from(0, cx),
            DagPhase::Committing { next, in_flight: false } => self.commit_from(next, cx),
            DagPhase::Submitted(_)
            | DagPhase::Committing { in_flight: true, .. }
            | DagPhase::Ended => {}
        }
    }

    fn settle_vertices(&mut self, cx: &mut Cx) {
        let mut changed = std::mem::take(&mut self.changed);
        for index in changed.drain(..) {
            if self.has_ended() {
                break;
            }
            if std::mem::take(&mut self.vertex(index).skips_changed) {
                let skipped = self.vertex(index).skipped_ranges();
                self.record(Event::Skipped(index, skipped), cx);
            }
            let vertex = &self.vertices[index as usize];
            if !vertex.tolerates(vertex.failed) {
                self.fail_vertex(index, VertexCause::OwnTaskFailure, cx);
            } else if vertex.open > 0 {
                if vertex.state == VertexState::Succeeded {
                    self.record(
                        Event::Note(None, rerunning_note(self.id.dag, index, &vertex.info.name)),
                        cx,
                    );
                }
                self.set_vertex_state(index, VertexState::Running, None, cx);
            } else if vertex.over_counter_limit {
                self.fail_vertex(index, VertexCause::CounterLimitsExceeded, cx);
            } else if vertex.state != VertexState::Committing {
                self.set_vertex_state(index, VertexState::Succeeded, None, cx);
            }
        }
        self.changed = changed;
    }

    /// Like Tez by default, it commits nothing until every vertex has succeeded.
    fn commit_from(&mut self, first: u32, cx: &mut Cx) {
        let uncommitted = |vertex: &Vertex| vertex.info.commits && !vertex.committed;
        let Some(skipped) = self.vertices[first as usize..].iter().position(uncommitted) else {
            return self.end(DagState::Succeeded, None, cx);
        };
        let next = first + skipped as u32;
        self.phase = DagPhase::Committing { next, in_flight: true };
        self.set_vertex_state(next, VertexState::Committing, None, cx);
        cx.out.push(Command::Commit(self.id, next));
    }

    fn end_commit(&mut self, vertex: u32, error: Option<String>, cx: &mut Cx) {
        if let Some(error) = error {
            self.record(Event::Note(Some(vertex), format!("Commit failed: {error}")), cx);
            return self.fail_vertex(vertex, VertexCause::CommitFailure, cx);
        }
        self.phase = DagPhase::Committing { next: vertex + 1, in_flight: false };
        self.record(Event::Committed(vertex), cx);
        self.set_vertex_state(vertex, VertexState::Succeeded, None, cx);
    }

    fn fail_vertex(&mut self, vertex: u32, cause: VertexCause, cx: &mut Cx) {
        self.terminate_vertex(vertex, VertexState::Failed, cause, cx);
        self.end_badly(
            if cause == VertexCause::CommitFailure {
                DagCause::CommitFailure
            } else {
                DagCause::VertexFailure
            },
            cx,
        );
    }

    fn terminate_vertex(
        &mut self,
        vertex: u32,
        state: VertexState,
        cause: VertexCause,
        cx: &mut Cx,
    ) {
        self.set_vertex_state(vertex, VertexState::Terminating, None, cx);
        let attempt_cause = if cause == VertexCause::DagTerminated {
            AttemptCause::TerminatedByClient
        } else {
            AttemptCause::TerminatedAtShutdown
        };
        for task in self.task_indices(vertex) {
            let phase = self.task(vertex, task).phase;
            for attempt in phase.live_attempts() {
                self.end_attempt(AttemptRef(vertex, task, attempt.number), attempt_cause, None, cx);
            }
            if phase.is_open() {
                self.set_phase(vertex, task, TaskPhase::Killed);
            }
        }
        self.set_vertex_state(vertex, state, Some(cause), cx);
    }

    fn end_badly(&mut self, cause: DagCause, cx: &mut Cx) {
        let (state, vertex_cause) = match cause {
            DagCause::DagKill => (DagState::Killed, VertexCause::DagTerminated),
            _ => (DagState::Failed, VertexCause::OtherVertexFailure),
        };
        if let DagPhase::Submitted(graph) = &self.phase {
            (0..graph.vertices.len() as u32).for_each(|vertex| {
                self.record(Event::Vertex(vertex, VertexState::Killed, Some(vertex_cause)), cx)
            });
        }
        for index in 0..self.vertices.len() as u32 {
            let vertex = self.vertex(index);
            if vertex.state != VertexState::Failed && !vertex.tolerates(vertex.failed) {
                // One loss can use up the attempts of tasks in several vertices.
                self.terminate_vertex(index, VertexState::Failed, VertexCause::OwnTaskFailure, cx);
            } else if vertex.open > 0
                || matches!(
                    vertex.state,
                    VertexState::New | VertexState::Running | VertexState::Committing
                )
            {
                self.terminate_vertex(index, VertexState::Killed, vertex_cause, cx);
            }
        }
        self.end(state, Some(cause), cx);
    }

    fn end(&mut self, state: DagState, cause: Option<DagCause>, cx: &mut Cx) {
        self.vertices.iter().for_each(|vertex| cx.pool.leave_group(vertex.group));
        self.phase = DagPhase::Ended;
        self.record(Event::Dag(state, cause), cx);
    }
}

impl Vertex {
    pub fn tolerates(&self, failed_tasks: u32) -> bool {
        f64::from(failed_tasks) * 100.0 <= self.info.max_failed_percent * self.tasks.len() as f64
    }

    /// The tasks that this DAG has not run and does not need to.
    fn skipped_ranges(&self) -> Vec<(u32, u32)> {
        let mut ranges: Vec<(u32, u32)> = Vec::new();
        for (index, _) in
            (0..).zip(&self.tasks).filter(|(_, task)| task.attempts == 0 && !task.phase.is_open())
        {
            match ranges.last_mut() {
                Some(range) if range.1 == index => range.1 += 1,
                _ => ranges.push((index, index + 1)),
            }
        }
        ranges
    }
}
