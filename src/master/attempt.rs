//! The task's and its attempts' state machines: release, launch, accept, retry and speculate.

use super::pool::{Place, Ticket, Urgency};
use super::state::{Attempt, AttemptPhase, DagRun, Output, Sizing, TaskPhase};
use super::{AttemptId, Command, Cx, DagEvent, DagPriority, Launch, Success, policy};
use crate::collect::CollectVec;
use crate::history::{AttemptCause, AttemptRef, AttemptState, Event, Reason, ReasonKind};

impl DagRun {
    /// Gives a waiting task an attempt, if its inputs are complete and nothing else holds it back.
    pub fn release(&mut self, index: u32, task: u32, cx: &mut Cx) {
        let (id, suspended) = (self.id, self.suspended);
        let vertex = self.vertex(index);
        let state = &vertex.tasks[task as usize];
        let (TaskPhase::Waiting(reason), 0, false) = (state.phase, state.blockers, suspended)
        else {
            return;
        };
        if std::mem::take(&mut vertex.breakpoint) {
            self.record(Event::Breakpoint(index), cx);
            return self.set_suspended(true, cx);
        }
        match vertex.sizing {
            Sizing::Undecided => {
                vertex.sizing = Sizing::Measuring;
                cx.out.push(Command::MeasureInput(id, index));
            }
            Sizing::Measuring => {}
            Sizing::Span(_) => {
                let first = self.create_attempt(index, task, reason, cx);
                self.set_phase(index, task, TaskPhase::Active { first, copy: None });
            }
        }
    }

    fn create_attempt(
        &mut self,
        vertex: u32,
        task: u32,
        reason: Option<Reason>,
        cx: &mut Cx,
    ) -> Attempt {
        let attempts = &mut self.task(vertex, task).attempts;
        let attempt = AttemptRef(vertex, task, std::mem::replace(attempts, *attempts + 1));
        let urgency = match reason.map(|reason| reason.kind) {
            None => Urgency::First,
            Some(ReasonKind::Speculation) => Urgency::Copy,
            Some(_) => Urgency::Again,
        };
        let turn = match cx.config.priority {
            DagPriority::Fifo => self.admission.unwrap_or_default(),
            DagPriority::Concurrent => {
                policy::fair_turn(&mut self.last_turn, cx.pool.turn(), urgency)
            }
        };
        let ticket = Ticket { turn, run: self.id, vertex, urgency, task, attempt: attempt.2 };
        cx.pool.request(self.vertex(vertex).group, ticket);
        self.record(Event::Created(attempt, reason), cx);
        Attempt { number: attempt.2, phase: AttemptPhase::Queued(ticket) }
    }

    pub fn launch(&mut self, attempt: AttemptRef, place: Place, cx: &mut Cx) {
        let AttemptRef(index, task, number) = attempt;
        let id = AttemptId { run: self.id, attempt };
        let vertex = self.vertex(index);
        let (parallelism, state) = (vertex.tasks.len() as u32, &mut vertex.tasks[task as usize]);
        let (TaskPhase::Active { first, copy }, Sizing::Span(span)) =
            (&mut state.phase, vertex.sizing)
        else {
            unreachable!("only an active task of a sized vertex has a ticket")
        };
        let has_copy = copy.is_some();
        let launched = copy.as_mut().filter(|copy| copy.number == number).unwrap_or(first);
        launched.phase = AttemptPhase::Running { place, since: cx.now };
        // With two attempts alive, either could spend the failure that the other counts on.
        let can_fail = !has_copy && state.failures + 1 < cx.config.max_failed_attempts;
        self.record(Event::Started(attempt, place.container.index, place.slot), cx);
        cx.out.push(Command::Launch(Launch {
            id,
            container: place.container.index,
            parallelism,
            span,
            can_fail,
        }));
        if cx.config.speculation {
            self.vertex(index).running.push((task, number));
            self.watch_for_stragglers(index, cx);
        }
    }

    /// `None` for a stale report: the loser of a speculation, say, that finished before its kill.
    fn live_attempt(&self, AttemptRef(vertex, task, number): AttemptRef) -> Option<Attempt> {
        let task = self.vertices.get(vertex as usize)?.tasks.get(task as usize)?;
        task.phase.live_attempts().find(|attempt| attempt.number == number)
    }

    /// Frees what an attempt holds, and leaves its task with the other attempt or waiting.
    fn retire(
        &mut self,
        id: AttemptRef,
        attempt: Attempt,
        next_reason: Option<Reason>,
        cx: &mut Cx,
    ) {
        let AttemptRef(index, task, number) = id;
        let vertex = self.vertex(index);
        match attempt.phase {
            AttemptPhase::Queued(ticket) => cx.pool.withdraw(vertex.group, ticket),
            AttemptPhase::Running { place, .. } => {
                cx.pool.vacate(cx.now, place, cx.out);
                if let Some(position) =
                    vertex.running.iter().position(|&running| running == (task, number))
                {
                    vertex.running.remove(position);
                }
            }
        }
        let other =
            vertex.tasks[task as usize].phase.live_attempts().find(|other| other.number != number);
        self.set_phase(
            index,
            task,
            other.map_or(TaskPhase::Waiting(next_reason), |first| TaskPhase::Active {
                first,
                copy: None,
            }),
        );
    }

    /// Ends a live attempt without success. The caller releases the task if it should go on.
    pub fn end_attempt(
        &mut self,
        id: AttemptRef,
        cause: AttemptCause,
        next_reason: Option<Reason>,
        cx: &mut Cx,
    ) {
        if let Some(attempt) = self.live_attempt(id) {
            self.retire(id, attempt, next_reason, cx);
            self.record(Event::Ended(id, Some(cause), None), cx);
        }
    }

    pub(super) fn accept(&mut self, id: AttemptRef, success: Success, cx: &mut Cx) {
        let AttemptRef(vertex, task, number) = id;
        let Some(winner @ Attempt { phase: AttemptPhase::Running { since, .. }, .. }) =
            self.live_attempt(id)
        else {
            return;
        };
        self.retire(id, winner, None, cx);
        self.record(Event::Ended(id, None, None), cx);
        if let Some(loser) = self.task(vertex, task).phase.live_attempts().next() {
            let cause = match loser.number < number {
                true => AttemptCause::TerminatedEffectiveSpeculation,
                false => AttemptCause::TerminatedIneffectiveSpeculation,
            };
            self.end_attempt(AttemptRef(vertex, task, loser.number), cause, None, cx);
        }
        self.vertex(vertex).over_counter_limit |= success.vertex_over_counter_limit;
        self.over_counter_limit |= success.dag_over_counter_limit;
        if success.output_changed {
            self.redo_consumers(id, success.new_readers, cx);
        }
        self.set_phase(
            vertex,
            task,
            TaskPhase::Succeeded { attempt: Some(number), output: Output::Present },
        );
        self.output_arrived(vertex, task, cx);
        if cx.config.speculation {
            self.vertex(vertex).durations.add(cx.now - since);
            self.watch_for_stragglers(vertex, cx);
        }
    }

    /// Returns the task if it should be tried again.
    pub(super) fn fail(
        &mut self,
        id: AttemptRef,
        cause: AttemptCause,
        fatal: bool,
        cx: &mut Cx,
    ) -> Option<(u32, u32)> {
        self.live_attempt(id)?;
        self.end_attempt(id, cause, Some(Reason::new(ReasonKind::after(Some(cause)), id)), cx);
        let carries_on =
            cause.state() == AttemptState::Killed || self.charge(id.0, id.1, fatal, cx);
        carries_on.then_some((id.0, id.1))
    }

    /// Spends one of an open task's failures. False if that was its last.
    pub(super) fn charge(&mut self, index: u32, task: u32, fatal: bool, cx: &mut Cx) -> bool {
        let state = self.task(index, task);
        state.failures += 1;
        if !fatal && state.failures < cx.config.max_failed_attempts {
            return true;
        }
        for other in state.phase.live_attempts() {
            self.end_attempt(
                AttemptRef(index, task, other.number),
                AttemptCause::TerminatedAtShutdown,
                None,
                cx,
            );
        }
        let vertex = self.vertex(index);
        let tolerated = vertex.tolerates(vertex.failed + 1);
        self.set_phase(index, task, TaskPhase::Failed { tolerated: false });
        self.record(Event::TaskFailed(index, task), cx);
        if tolerated {
            // Its output is empty from now on, and some consumers may have read what it had.
            let last = self.task(index, task).attempts - 1;
            self.redo_consumers(AttemptRef(index, task, last), Vec::new(), cx);
            self.set_phase(index, task, TaskPhase::Failed { tolerated });
            self.output_arrived(index, task, cx);
        }
        false
    }

    /// The attempts that could be copied, and when each will count as a straggler, soonest first.
    fn copy_candidates(
        &self,
        index: u32,
    ) -> impl Iterator<Item = (AttemptRef, Attempt, crate::Time)> {
        let vertex = &self.vertices[index as usize];
        let patience = policy::straggler_threshold(&vertex.durations);
        vertex.running.iter().filter_map(move |&(task, _)| {
            match vertex.tasks[task as usize].phase {
                // A copy that fails or is rejected may be replaced, but not without end.
                _ if vertex.tasks[task as usize].attempts >= policy::MOST_ATTEMPTS_TO_COPY => None,
                TaskPhase::Active {
                    first: first @ Attempt { number, phase: AttemptPhase::Running { since, .. } },
                    copy: None,
                } => Some((AttemptRef(index, task, number), first, since + patience?)),
                _ => None,
            }
        })
    }

    fn watch_for_stragglers(&mut self, vertex: u32, cx: &mut Cx) {
        let Some(due) = self.copy_candidates(vertex).next().map(|(_, _, due)| due.max(cx.now))
        else {
            return;
        };
        let check = &mut self.vertex(vertex).straggler_check;
        if check.is_none_or(|planned| due < planned) {
            *check = Some(due);
            cx.out.push(Command::Remind(
                due,
                super::Event::Dag(self.id, DagEvent::CheckStragglers { vertex }),
            ));
        }
    }

    pub(super) fn speculate(&mut self, vertex: u32, cx: &mut Cx) {
        self.vertex(vertex).straggler_check.take_if(|planned| *planned <= cx.now);
        if self.suspended {
            return;
        }
        let stragglers: Vec<_> =
            self.copy_candidates(vertex).take_while(|(_, _, due)| *due <= cx.now).collect_vec();
        for (id, first, _) in stragglers {
            let copy = Some(self.create_attempt(
                vertex,
                id.1,
                Some(Reason::new(ReasonKind::Speculation, id)),
                cx,
            ));
            self.set_phase(vertex, id.1, TaskPhase::Active { first, copy });
        }
        self.watch_for_stragglers(vertex, cx);
    }
}
