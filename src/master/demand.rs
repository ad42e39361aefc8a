//! Which tasks are needed, and which can run.
//!
//! A task is needed if it is a goal, or if a needed task reads its output and that is not there.
//! First runs, skipped stages and recovery in cascade all follow from this one rule.

use super::state::{DagRun, Output, TaskPhase};
use super::{Command, Cx, Loss};
use crate::history::{AttemptCause, AttemptRef, Event, Reason, ReasonKind};
use std::ops::Range;

impl DagRun {
    /// Whether an edge lacks something that this consumer task would read.
    pub(super) fn is_incomplete(&self, edge: usize, task: u32) -> bool {
        let edge = &self.edges[edge];
        let producer = &self.vertices[edge.from as usize];
        if edge.wide {
            producer.missing > 0
        } else {
            !producer.tasks[task as usize].phase.is_readable()
        }
    }

    pub(super) fn count_blockers(&mut self, edge: usize) {
        let consumer = self.edges[edge].to;
        for task in self.task_indices(consumer) {
            let blocks = self.edges[edge].is_read_by(task) && self.is_incomplete(edge, task);
            self.task(consumer, task).blockers += u32::from(blocks);
        }
    }

    /// Visits the consumer tasks that read a task, as their vertex and index. Those behind wide
    /// edges are included only if `wide`.
    fn for_each_reader(
        &mut self,
        vertex: u32,
        task: u32,
        wide: bool,
        visit: &mut dyn FnMut(&mut Self, u32, u32),
    ) {
        for output in 0..self.vertex(vertex).outputs.len() {
            let edge = self.vertex(vertex).outputs[output] as usize;
            let consumer = self.edges[edge].to;
            let readers: Range<u32> = match (self.edges[edge].wide, wide) {
                (false, _) => task..task + 1,
                (true, true) => self.task_indices(consumer),
                (true, false) => continue,
            };
            for reader in readers {
                if self.edges[edge].is_read_by(reader) {
                    visit(self, consumer, reader);
                }
            }
        }
    }

    pub(super) fn output_arrived(&mut self, vertex: u32, task: u32, cx: &mut Cx) {
        let completed_vertex = self.vertex(vertex).missing == 0;
        self.for_each_reader(vertex, task, completed_vertex, &mut |dag, consumer, reader| {
            dag.task(consumer, reader).blockers -= 1;
            dag.release(consumer, reader, cx);
        });
    }

    /// Adds to `waiting` the open tasks that are newly held up.
    fn output_went(&mut self, why: Reason, waiting: &mut Vec<(u32, u32)>, cx: &mut Cx) {
        let broke_vertex = self.vertex(why.vertex).missing == 1;
        self.for_each_reader(why.vertex, why.task, broke_vertex, &mut |dag, consumer, reader| {
            dag.block(consumer, reader, why, waiting, cx)
        });
    }

    /// A task that waits must hold no slot, or it could starve the producer that it waits for.
    fn block(
        &mut self,
        vertex: u32,
        task: u32,
        why: Reason,
        waiting: &mut Vec<(u32, u32)>,
        cx: &mut Cx,
    ) {
        self.task(vertex, task).blockers += 1;
        let phase = self.task(vertex, task).phase;
        for attempt in phase.live_attempts() {
            self.end_attempt(
                AttemptRef(vertex, task, attempt.number),
                AttemptCause::InternalPreemption,
                Some(why),
                cx,
            );
        }
        if phase.is_open() {
            waiting.push((vertex, task));
        }
    }

    pub fn lose(&mut self, loss: Loss, container: Option<u32>, cx: &mut Cx) {
        if self.vertices.is_empty() {
            // It has not started, and will see what is there when it does.
            return;
        }
        let mut waiting = Vec::new();
        let mut gone = Vec::new();
        for (vertex, task) in loss.outputs {
            let phase = self.vertex(vertex).tasks.get(task as usize).map(|task| task.phase);
            if let Some(TaskPhase::Succeeded { attempt, output: Output::Present }) = phase {
                self.set_phase(
                    vertex,
                    task,
                    TaskPhase::Succeeded { attempt, output: Output::Lost { container } },
                );
                self.output_went(
                    Reason { kind: ReasonKind::InputLost, vertex, task, attempt, container },
                    &mut waiting,
                    cx,
                );
                gone.push((vertex, task));
            }
        }
        for (edge, task) in loss.new_readers {
            self.add_reader(edge as usize, task, container, &mut waiting, cx);
        }
        // Consumers that were waiting already need the newly missing output too.
        let known = waiting.len();
        for outputs in gone.chunk_by(|a, b| a.0 == b.0) {
            if self.has_open_wide_reader(outputs[0].0) {
                waiting.extend(outputs.iter().filter(|output| self.need(output.0, output.1, cx)));
            }
        }
        self.need_inputs_releasing_from(known, waiting, cx);
    }

    fn has_open_wide_reader(&self, vertex: u32) -> bool {
        let outputs = self.vertices[vertex as usize].outputs.iter();
        outputs.map(|&edge| &self.edges[edge as usize]).filter(|edge| edge.wide).any(|edge| {
            let mut tasks = (0..).zip(&self.vertices[edge.to as usize].tasks);
            tasks.any(|(index, task)| task.phase.is_open() && edge.is_read_by(index))
        })
    }

    fn add_reader(
        &mut self,
        edge: usize,
        task: u32,
        container: Option<u32>,
        waiting: &mut Vec<(u32, u32)>,
        cx: &mut Cx,
    ) {
        let Some(reads @ false) =
            self.edges[edge].readers.as_mut().map(|readers| &mut readers[task as usize])
        else {
            return;
        };
        *reads = true;
        let (producer, consumer) = (self.edges[edge].from, self.edges[edge].to);
        if let Some(missing) =
            self.vertex(producer).tasks.iter().position(|task| !task.phase.is_readable())
        {
            let why = Reason {
                kind: ReasonKind::InputLost,
                vertex: producer,
                task: missing as u32,
                attempt: None,
                container,
            };
            self.block(consumer, task, why, waiting, cx);
        }
    }

    /// Makes sure that everything these open tasks read is there or on its way, however far up.
    pub(super) fn need_inputs(&mut self, tasks: Vec<(u32, u32)>, cx: &mut Cx) {
        self.need_inputs_releasing_from(tasks.len(), tasks, cx);
    }

    /// The tasks from `known` on have just been opened. They are its stack too, as lineages are
    /// thousands deep.
    fn need_inputs_releasing_from(
        &mut self,
        known: usize,
        mut tasks: Vec<(u32, u32)>,
        cx: &mut Cx,
    ) {
        let mut next = 0;
        while let Some(&(vertex, task)) = tasks.get(next) {
            next += 1;
            if self.task(vertex, task).blockers == 0 {
                continue;
            }
            for input in 0..self.vertex(vertex).inputs.len() {
                let edge = &self.edges[self.vertices[vertex as usize].inputs[input] as usize];
                let (from, producer) = (edge.from, &self.vertices[edge.from as usize]);
                // A producer that has failed ends the DAG, and never has all its tasks open.
                let lacking =
                    producer.missing > producer.open && producer.tolerates(producer.failed);
                if lacking && edge.is_read_by(task) {
                    for wanted in if edge.wide { self.task_indices(from) } else { task..task + 1 } {
                        if self.need(from, wanted, cx) {
                            tasks.push((from, wanted));
                        }
                    }
                }
            }
        }
        for &(vertex, task) in &tasks[known..] {
            self.release(vertex, task, cx);
        }
    }

    /// Opens a task whose output is missing. False if there is nothing to open.
    fn need(&mut self, vertex: u32, task: u32, cx: &mut Cx) -> bool {
        let (attempt, reason) = match self.task(vertex, task).phase {
            TaskPhase::Unneeded => (None, None),
            TaskPhase::Succeeded { attempt, output: Output::Lost { container } } => (
                attempt,
                Some(Reason { kind: ReasonKind::OutputLost, vertex, task, attempt, container }),
            ),
            _ => return false,
        };
        self.reopen(vertex, task, attempt, AttemptCause::OutputLost, reason, cx);
        // As in Tez, a loss spends the producer's attempts, so endless loss comes to an end.
        // What another DAG or an earlier run produced is not held against this one.
        let inherited = self.task(vertex, task).inherited;
        cx.config.forgives_losses
            || attempt.is_none_or(|number| number < inherited)
            || self.charge(vertex, task, false, cx)
    }

    fn reopen(
        &mut self,
        vertex: u32,
        task: u32,
        accepted: Option<u32>,
        cause: AttemptCause,
        reason: Option<Reason>,
        cx: &mut Cx,
    ) {
        match accepted {
            Some(number) => {
                self.record(Event::Ended(AttemptRef(vertex, task, number), Some(cause), None), cx)
            }
            None => self.vertex(vertex).skips_changed = true,
        }
        if reason.is_some() {
            cx.out.push(Command::Void(self.id, vertex, task));
        }
        self.vertex(vertex).committed = false;
        self.set_phase(vertex, task, TaskPhase::Waiting(reason));
    }

    /// A producer ran again and wrote other records. Were some consumers left with the old ones
    /// and some given the new, records would be lost or doubled, so those that finished run again.
    pub(super) fn redo_consumers(
        &mut self,
        producer: AttemptRef,
        new_readers: Vec<(u32, u32)>,
        cx: &mut Cx,
    ) {
        let why = Reason::new(ReasonKind::InputChanged, producer);
        let mut waiting = Vec::new();
        for (edge, task) in new_readers {
            self.add_reader(edge as usize, task, None, &mut waiting, cx);
        }
        let mut damaged = Vec::new();
        let from = &self.vertices[producer.0 as usize];
        let (carried_over, mut edges) = (from.carried_over, from.outputs.iter());
        // Usually no consumer has finished, and a visit to each for every producer is quadratic.
        let any_wide = edges.any(|&edge| {
            let edge = &self.edges[edge as usize];
            let consumer = &self.vertices[edge.to as usize];
            edge.wide && (consumer.open as usize) < consumer.tasks.len()
        });
        self.for_each_reader(producer.0, producer.1, any_wide, &mut |dag, vertex, task| {
            let state = dag.task(vertex, task);
            let TaskPhase::Succeeded { attempt, output } = state.phase else { return };
            // A rerun was told to skip it, whatever its producer writes this time.
            if !carried_over && attempt.is_some_and(|number| number < state.inherited) {
                return;
            }
            dag.reopen(vertex, task, attempt, AttemptCause::InputChanged, Some(why), cx);
            if output == Output::Present {
                dag.output_went(
                    Reason { kind: ReasonKind::InputLost, vertex, task, attempt, container: None },
                    &mut waiting,
                    cx,
                );
            }
            damaged.push((vertex, task));
        });
        waiting.extend(damaged);
        self.need_inputs(waiting, cx);
    }
}
