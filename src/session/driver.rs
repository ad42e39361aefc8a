//! The step loop: the only place where user code runs and the clock moves.

use super::Session;
use super::core::{Callback, Core, Timer};
use crate::Time;
use crate::error::{Error, Result};
use crate::master::Event;
use crate::sim::Pace;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Why [`Session::step`] returned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// There is more to do. Step again once the caller's own pending work (in JavaScript, its
    /// microtasks) has run.
    More,
    /// Only attempts that wait on the outside world are left, and the clock follows real time.
    /// Step again when one wakes, or after this many real milliseconds.
    Outside(Option<f64>),
    /// Nothing will happen until the session is called.
    Idle,
}

#[derive(Default)]
pub(super) struct DriverState {
    /// Code outside the engine may still be moving, so the clock must not.
    pub unsettled: bool,
    /// A waiter has settled, and nothing happens until its caller has had a turn.
    caller_acts_next: bool,
    /// Real milliseconds, as last read.
    pub real_now: f64,
    following_since: Option<f64>,
    pub in_task: bool,
}

impl DriverState {
    /// Whether the last step returned [`Step::Outside`].
    #[cfg(target_arch = "wasm32")]
    pub fn is_following_real_time(&self) -> bool {
        self.following_since.is_some()
    }
}

impl Session {
    /// Runs for about `budget_ms` of real time at most. A task that does not pause runs to its end.
    pub fn step(&self, budget_ms: f64) -> Result<Step> {
        let deadline = self.core().begin_step()? + budget_ms;
        loop {
            if self.run_callback() {
                continue;
            }
            let mut core = self.core();
            if core.driver.caller_acts_next {
                return Ok(Step::More);
            }
            if let Some(serial) = core.next_to_run() {
                drop(core);
                self.run_activity(serial);
                if self.core().read_real_time() >= deadline {
                    return Ok(Step::More);
                }
            } else if let Some(timer) = core.clock.take_due() {
                core.fire(timer);
            } else if let Some(step) = core.advance() {
                return Ok(step);
            }
        }
    }

    /// Steps until `done`, or until nothing more can happen.
    pub(crate) fn run_until(&self, done: &dyn Fn() -> bool) -> Result<()> {
        // The caller may have ended the DAG itself, and its listeners have yet to hear.
        while !self.core().driver.in_task && self.run_callback() {}
        while !done() {
            match self.step(f64::INFINITY)? {
                Step::More => {}
                Step::Idle => break,
                Step::Outside(wait_ms) => {
                    let wakes = self.core().wakes.clone();
                    wakes.wait(wait_ms)?;
                }
            }
        }
        Ok(())
    }

    /// Runs every DAG as far as it can go.
    pub fn run_until_idle(&self) -> Result<()> {
        self.run_until(&|| false)
    }

    pub(super) fn run_callback(&self) -> bool {
        let mut core = self.core();
        let Some(callback) = core.callbacks.pop_front() else { return false };
        match callback {
            Callback::Notify(notice) => {
                core.driver.unsettled = true;
                let listeners = core.listeners.clone();
                drop(core);
                for (id, listener) in listeners {
                    // An earlier listener may have unsubscribed this one. A panic is the
                    // listener's own trouble: it has been printed, and must not harm a job.
                    if self.core().listeners.iter().any(|other| other.0 == id) {
                        _ = catch_unwind(AssertUnwindSafe(|| listener(&notice)));
                    }
                }
            }
            Callback::Run(run) => {
                drop(core);
                run();
            }
            Callback::Settle(settle) => {
                core.driver.caller_acts_next = true;
                drop(core);
                settle();
            }
        }
        true
    }
}

impl Core {
    fn begin_step(&mut self) -> Result<f64> {
        if self.driver.in_task {
            return Err(Error::IllegalState(
                "a task cannot wait for a job of its own session".into(),
            ));
        }
        let real_now = self.read_real_time();
        (self.driver.unsettled, self.driver.caller_acts_next) = (false, false);
        if let Some(since) = self.driver.following_since.take() {
            self.move_clock(self.clock.now() + Time::from_ms(real_now - since));
        }
        Ok(real_now)
    }

    fn read_real_time(&mut self) -> f64 {
        self.driver.real_now = real_time_ms();
        self.driver.real_now
    }

    fn move_clock(&mut self, time: Time) {
        self.clock.advance_towards(time);
        self.environment.now.set(self.clock.now());
    }

    /// Leaps to the next timer if there is reason to, and otherwise says why not.
    fn advance(&mut self) -> Option<Step> {
        if self.driver.unsettled {
            return Some(Step::More);
        }
        let has_work = self.clock.has(Pace::Work) && !self.unfinished.is_empty();
        if !has_work && !self.activities.is_empty() {
            self.driver.following_since = Some(self.read_real_time());
            // Idle containers can expire late; a timer for them would keep a process alive.
            let matters = self
                .clock
                .timers()
                .any(|(_, timer)| !matches!(timer, Timer::Master(Event::ContainerIdle(_))));
            return Some(Step::Outside(
                self.clock
                    .next_time()
                    .filter(|_| matters)
                    .map(|next| (next - self.clock.now()).ms()),
            ));
        }
        if !has_work && !self.clock.has(Pace::Awaited) && !self.fault_will_unblock() {
            return Some(Step::Idle);
        }
        self.move_clock(Time::MAX);
        None
    }
}

#[cfg(target_arch = "wasm32")]
use crate::wasm::real_time_ms;

#[cfg(not(target_arch = "wasm32"))]
fn real_time_ms() -> f64 {
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_secs_f64() * 1000.0
}
