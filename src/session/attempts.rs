//! Runs attempts and commits. An attempt does its work for real when it is launched, and is
//! reported to the master when its modelled cost has passed on the session clock.

use super::Session;
use super::core::{Callback, Core, Timer};
use super::mishaps::Mishap;
use crate::Time;
use crate::collect::CollectVec;
use crate::error::{TaskError, TaskResult};
use crate::history::{AttemptCause, AttemptRef, Report};
use crate::master::{AttemptId, DagEvent, Event, Launch, RunId};
use crate::sim::{Pace, Random, TimerKey};
use crate::task::{CommitFn, Finished, Identity, Started, TaskContext, clip};
use futures::future::LocalBoxFuture;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::task::{Context, Poll};

/// User code that the session has to run.
pub(super) struct Activity {
    kind: Kind,
    /// Absent before it starts, and while it is being polled.
    future: Option<LocalBoxFuture<'static, TaskResult>>,
    started: bool,
}

enum Kind {
    Attempt(Box<Attempt>),
    Commit { run: RunId, vertex: u32, tasks: u32, commit: CommitFn },
}

pub(super) struct Attempt {
    pub launch: Launch,
    pub context: TaskContext,
    pub mishap: Mishap,
    pub finished: Option<Finished>,
    error: Option<(AttemptCause, TaskError)>,
    timers: Vec<TimerKey>,
    sleeps: u32,
    /// When it will have had its time, if there is a timeout.
    deadline: Time,
    /// The session and real times at which it began to wait for something other than a sleep.
    outside_since: Option<(Time, f64)>,
}

/// Natively, a panic in user code fails its attempt as a throw does in JavaScript.
#[inline]
pub(crate) fn guarded<T>(code: impl FnOnce() -> T) -> TaskResult<T> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        TaskError::new(format!("panicked: {}", message.unwrap_or("no message")))
    })
}

thread_local! {
    /// Whether the code that is running is an attempt's, and so may yet be thrown away.
    pub(crate) static IN_ATTEMPT: Cell<bool> = const { Cell::new(false) };
}

impl Session {
    /// Starts or polls an activity, with the session free to be called.
    pub(super) fn run_activity(&self, serial: u64) {
        let mut core = self.core();
        let Some(activity) = core.activities.get_mut(&serial) else { return };
        let future = activity.future.take();
        if std::mem::replace(&mut activity.started, true) && future.is_none() {
            return;
        }
        let (context, commit) = match &activity.kind {
            Kind::Attempt(attempt) => (Some(attempt.context.clone()), None),
            Kind::Commit { commit, tasks, .. } => (None, Some((commit.clone(), *tasks))),
        };
        let wakes = core.wakes.clone();
        core.driver.in_task = true;
        drop(core);
        let was_in_attempt = IN_ATTEMPT.replace(context.is_some());

        let start = || match (&context, commit) {
            (Some(context), _) => context
                .plan()
                .processor
                .as_ref()
                .map_or(Started::Done(Ok(())), |processor| processor(context)),
            (None, commit) => commit.map_or(Started::Done(Ok(())), |(commit, tasks)| commit(tasks)),
        };
        let state = guarded(|| match future.map_or_else(start, Started::Pending) {
            Started::Pending(mut future) => {
                match future.as_mut().poll(&mut Context::from_waker(&wakes.waker(serial))) {
                    Poll::Ready(result) => Started::Done(result),
                    Poll::Pending => Started::Pending(future),
                }
            }
            done => done,
        });
        match (state.unwrap_or_else(|panic| Started::Done(Err(panic))), context) {
            (Started::Pending(future), _) => self.core().park(serial, future),
            (Started::Done(result), None) => self.core().end_commit(serial, result),
            (Started::Done(result), Some(context)) => {
                let (finished, error) = guarded(|| context.finish(result))
                    .unwrap_or_else(|panic| context.finish(Err(panic)));
                self.core().schedule_report(serial, finished, error);
            }
        }
        IN_ATTEMPT.set(was_in_attempt);
        self.core().driver.in_task = false;
    }
}

impl Core {
    pub fn attempt(&mut self, serial: u64) -> Option<&mut Attempt> {
        match &mut self.activities.get_mut(&serial)?.kind {
            Kind::Attempt(attempt) => Some(attempt),
            Kind::Commit { .. } => None,
        }
    }

    fn add_activity(&mut self, serial: u64, kind: Kind) {
        self.activities.insert(serial, Activity { kind, future: None, started: false });
    }

    pub fn launch(&mut self, launch: Launch) {
        let AttemptRef(vertex, task, attempt) = launch.id.attempt;
        let (serial, mishap) = (self.next_serial(), self.mishap_for(&launch));
        let plan = self.jobs[&launch.id.run.dag].vertices[vertex as usize].clone();
        let random = Random::new(&[self.options.seed, vertex.into(), task.into()]);
        let identity = Identity {
            serial,
            task,
            attempt,
            container: launch.container,
            parallelism: launch.parallelism,
            span: launch.span,
            random,
        };
        let context = TaskContext::new(identity, plan, self.environment.clone());
        let (now, timeout) = (self.clock.now(), self.options.attempt_timeout_ms);
        let deadline = now + timeout.unwrap_or_default();
        let timers = timeout
            .map(|_| self.clock.set(deadline, Pace::Passive, serial, Timer::Timeout(serial)))
            .into_iter()
            .collect_vec();
        self.add_activity(
            serial,
            Kind::Attempt(Box::new(Attempt {
                launch,
                context,
                mishap,
                finished: None,
                error: None,
                timers,
                sleeps: 0,
                deadline,
                outside_since: None,
            })),
        );
        self.serials.insert(launch.id, serial);
        if mishap.rejects {
            self.send(Event::Dag(
                launch.id.run,
                DagEvent::Ended {
                    attempt: launch.id.attempt,
                    cause: AttemptCause::ServiceBusy,
                    fatal: false,
                },
            ));
        } else {
            self.to_start.push_back(serial);
        }
    }

    pub fn commit(&mut self, run: RunId, vertex: u32) {
        let serial = self.next_serial();
        let job = self.jobs.get_mut(&run.dag).expect("a running DAG is kept");
        job.commit = Some(serial);
        let commit = job.vertices[vertex as usize]
            .commit
            .clone()
            .expect("the graph says that the vertex commits");
        let tasks = job.record.borrow_mut().view(Time::MAX).vertices[vertex as usize].parallelism;
        self.add_activity(serial, Kind::Commit { run, vertex, tasks, commit });
        self.to_start.push_back(serial);
    }

    fn end_commit(&mut self, serial: u64, result: TaskResult) {
        if let Some(Activity { kind: Kind::Commit { run, vertex, .. }, .. }) =
            self.activities.remove(&serial)
        {
            self.send(Event::Dag(
                run,
                DagEvent::Committed { vertex, error: result.err().map(|error| error.message) },
            ));
        }
    }

    /// A paused built-in goes on before the next attempt starts, so that attempts do their real
    /// work in the order of their launch however the steps fall.
    pub fn next_to_run(&mut self) -> Option<u64> {
        self.collect_sleeps();
        let woken = self.wakes.serials().pop_front();
        woken.or_else(|| self.to_start.pop_front())
    }

    fn park(&mut self, serial: u64, future: LocalBoxFuture<'static, TaskResult>) {
        let Some(activity) = self.activities.get_mut(&serial) else {
            // It killed its own DAG.
            return self.callbacks.push_back(Callback::Run(Box::new(|| drop(future))));
        };
        activity.future = Some(future);
        if self.wakes.serials().back() != Some(&serial) {
            self.driver.unsettled = true;
            self.set_outside(serial, true);
        }
    }

    fn collect_sleeps(&mut self) {
        for sleep in self.environment.sleeps.take() {
            if let Some(attempt) = self.attempt(sleep.serial) {
                attempt.sleeps += 1;
                let key = self.clock.set(
                    sleep.until,
                    Pace::Work,
                    sleep.serial,
                    Timer::Wake(sleep.serial, sleep.wake),
                );
                self.add_timer(sleep.serial, key);
                self.set_outside(sleep.serial, false);
            }
        }
    }

    fn add_timer(&mut self, serial: u64, key: TimerKey) {
        let now = self.clock.now();
        if let Some(attempt) = self.attempt(serial) {
            if attempt.timers.len() == attempt.timers.capacity() {
                attempt.timers.retain(|timer| timer.at >= now);
            }
            attempt.timers.push(key);
        }
    }

    pub fn wake(&mut self, serial: u64, wake: Box<dyn FnOnce()>) {
        if let Some(attempt) = self.attempt(serial) {
            attempt.sleeps -= 1;
            self.set_outside(serial, true);
            self.driver.unsettled = true;
            self.callbacks.push_back(Callback::Run(wake));
        }
    }

    /// Time spent waiting on the outside counts against a timeout as it really passed, however
    /// far the clock has leapt for other tasks.
    fn set_outside(&mut self, serial: u64, may_be_outside: bool) {
        let (now, real_now) = (self.clock.now(), self.driver.real_now);
        let Some(attempt) = self.attempt(serial) else { return };
        if let Some((since, real_since)) =
            attempt.outside_since.take().filter(|(since, _)| *since < now)
        {
            attempt.deadline =
                attempt.deadline + (now - since) - Time::from_ms(real_now - real_since);
        }
        if may_be_outside && attempt.sleeps == 0 && attempt.finished.is_none() {
            attempt.outside_since = Some((now, real_now));
        }
    }

    pub fn check_timeout(&mut self, serial: u64) {
        let (now, limit) = (self.clock.now(), self.options.attempt_timeout_ms.unwrap_or_default());
        self.set_outside(serial, true);
        let Some(attempt) = self.attempt(serial) else { return };
        if attempt.deadline > now {
            let again = attempt.deadline.max(now + 1.into());
            let key = self.clock.set(again, Pace::Passive, serial, Timer::Timeout(serial));
            return self.add_timer(serial, key);
        }
        attempt.error = Some((
            AttemptCause::NoProgress,
            TaskError::new(format!("The attempt timed out after {limit} (attemptTimeoutMs).")),
        ));
        self.report(serial);
    }

    fn schedule_report(&mut self, serial: u64, finished: Finished, error: Option<TaskError>) {
        let (now, cost) =
            (self.clock.now(), self.options.costs.of_attempt(finished.records as f64));
        self.set_outside(serial, false);
        let Some(attempt) = self.attempt(serial) else { return };
        let end = now.max(finished.asleep_until) + cost + attempt.mishap.delay;
        let own = error.map(|error| {
            (
                if error.fatal {
                    AttemptCause::ApplicationError
                } else {
                    AttemptCause::FrameworkError
                },
                error,
            )
        });
        let injected = || {
            (
                AttemptCause::ApplicationError,
                TaskError::new("An injected fault failed the attempt."),
            )
        };
        attempt.error = own.or_else(|| attempt.mishap.fails.then(injected));
        attempt.finished = Some(finished);
        let key = self.clock.set(end, Pace::Work, serial, Timer::Finish(serial));
        self.add_timer(serial, key);
    }

    pub fn report(&mut self, serial: u64) {
        let Some(attempt) = self.attempt(serial) else { return };
        let AttemptId { run, attempt: id } = attempt.launch.id;
        if let Some((cause, error)) = &attempt.error {
            let event = DagEvent::Ended { attempt: id, cause: *cause, fatal: error.fatal };
            return self.send(Event::Dag(run, event));
        }
        let mut loses_output = attempt.mishap.loses_output;
        if self.perturb_success(serial, &mut loses_output) {
            return;
        }
        // It is still listed here, so the master has not ended it and is bound to accept it.
        let mut success = self.publish(serial);
        let stale = self.keeps_stale_reads();
        success.output_changed &= !stale;
        if success.output_changed && self.running_job(run.dag).is_rdd_job {
            self.accept_divergent(run, id, success);
        } else {
            self.send(Event::Dag(run, DagEvent::Succeeded(id, success)));
        }
        if stale {
            self.lose_inputs(AttemptId { run, attempt: id });
        }
        self.after_success(run, id, loses_output);
    }

    /// Stops an attempt, and returns what it did.
    pub fn end_attempt(
        &mut self,
        id: AttemptId,
        cause: Option<AttemptCause>,
    ) -> Option<Rc<Report>> {
        let Activity { kind: Kind::Attempt(attempt), future, .. } =
            self.activities.remove(&self.serials.remove(&id)?)?
        else {
            return None;
        };
        attempt.timers.iter().for_each(|&timer| drop(self.clock.cancel(timer)));
        let hook = attempt.context.end(cause.is_none());
        let counts = cause.is_none() || attempt.mishap.counts_anyway;
        if hook.is_some() || future.is_some() {
            self.callbacks.push_back(Callback::Run(Box::new(move || {
                drop(future);
                hook.into_iter().for_each(|hook| hook(counts));
            })));
        }
        let mut report = attempt
            .finished
            .map_or_else(|| attempt.context.take_report(&mut 0), |finished| finished.report);
        report.error = attempt.error.map(|(_, error)| clip(error.message));
        (!report.is_empty()).then(|| Rc::new(report))
    }
}
