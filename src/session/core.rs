//! The session's state, and the loop that carries out the master's commands.

use super::SessionOptions;
use super::attempts::Activity;
use super::cues::Cues;
use super::faults::ArmedFault;
use super::jobs::Job;
use super::perturb::Struck;
use super::restart::Outage;
use super::sla::Deadline;
use super::wakes::Wakes;
use crate::history::{self, ContainerEvent, DagState, Entry, Notice, PathRedactor};
use crate::master::{AttemptId, Command, Event, Master, RunId};
use crate::shuffle::Store;
use crate::sim::{Clock, Pace, Perturber, TimerKey};
use crate::task::Environment;
use crate::{HashMap, Time};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

pub(super) type Listener = Rc<dyn Fn(&Notice)>;
type InvariantCheck = fn(&Master) -> Result<(), String>;

pub(super) struct Core {
    pub options: SessionOptions,
    pub master: Master,
    pub outage: Option<Outage>,
    pub clock: Clock<Timer>,
    pub environment: Rc<Environment>,
    pub jobs: HashMap<u32, Box<Job>>,
    pub submitted: u32,
    /// By number.
    pub unfinished: VecDeque<u32>,
    /// In the order they ended.
    pub finished: VecDeque<u32>,
    /// Admitted jobs that wait for an earlier one to compute data that they share.
    pub held_back: Vec<RunId>,
    /// Attempts and commits by serial number, and the serial number of each attempt.
    pub activities: HashMap<u64, Activity>,
    pub serials: HashMap<AttemptId, u64>,
    pub to_start: VecDeque<u64>,
    pub wakes: Arc<Wakes>,
    /// Work that may run user code, and so waits until the borrow is released.
    pub callbacks: VecDeque<Callback>,
    pub listeners: Vec<(u32, Listener)>,
    pub on_purge: Option<Rc<dyn Fn(u32)>>,
    #[cfg(not(target_arch = "wasm32"))]
    pub front_end: Option<Rc<dyn std::any::Any>>,
    /// Each with a serial number, for exports of what is new.
    pub container_log: Vec<(u64, ContainerEvent)>,
    pub path_redactor: PathRedactor,
    pub faults: Vec<ArmedFault>,
    pub cues: Cues,
    pub struck: Struck,
    pub driver: super::driver::DriverState,
    pub invariants: Option<InvariantCheck>,
    pub closed: bool,
    serial: u64,
    events: VecDeque<Event>,
    commands: Vec<Command>,
    handling: bool,
}

pub(super) enum Callback {
    Notify(Notice),
    Run(Box<dyn FnOnce()>),
    /// The caller that it wakes gets to act before anything else happens.
    Settle(Box<dyn FnOnce()>),
}

pub(super) enum Timer {
    Master(Event),
    Finish(u64),
    Wake(u64, Box<dyn FnOnce()>),
    Timeout(u64),
    /// A DAG's number and its waiter's.
    Poll(u32, u64),
    Sla(RunId, Deadline),
    Fault(usize),
    /// Looks for faults that this DAG's progress has made due.
    Progress(u32),
    MasterUp,
}

impl Core {
    pub fn new(options: SessionOptions) -> Self {
        let store = Store::new(options.max_memory_bytes as usize);
        let mut core = Core {
            master: Master::new(options.for_master()),
            outage: None,
            clock: Clock::new(),
            environment: Rc::new(Environment {
                now: Cell::new(Time::ZERO),
                store,
                sleeps: RefCell::default(),
                perturber: options.perturb.clone().map(Perturber::new),
                sample_records: options.sample_records as usize,
            }),
            jobs: HashMap::default(),
            submitted: 0,
            unfinished: VecDeque::new(),
            finished: VecDeque::new(),
            held_back: Vec::new(),
            activities: HashMap::default(),
            serials: HashMap::default(),
            to_start: VecDeque::new(),
            wakes: Arc::default(),
            callbacks: VecDeque::new(),
            listeners: Vec::new(),
            on_purge: None,
            #[cfg(not(target_arch = "wasm32"))]
            front_end: None,
            container_log: Vec::new(),
            path_redactor: PathRedactor::default(),
            faults: Vec::new(),
            cues: Cues::default(),
            struck: Struck::default(),
            driver: Default::default(),
            invariants: None,
            closed: false,
            serial: 0,
            events: VecDeque::new(),
            commands: Vec::new(),
            handling: false,
            options,
        };
        core.options.faults.clone().into_iter().for_each(|fault| _ = core.arm(fault));
        core
    }

    pub fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// At one moment, these fire after the timers of attempts, which have their serial for a rank.
    pub fn set_timer(&mut self, at: Time, pace: Pace, timer: Timer) -> TimerKey {
        self.clock.set(at, pace, u64::MAX, timer)
    }

    /// Tells the master, and carries out all that follows before it returns. Events sent by that
    /// work wait their turn.
    pub fn send(&mut self, event: Event) {
        if let Some(outage) = &mut self.outage {
            return outage.deferred.push(event);
        }
        self.events.push_back(event);
        if std::mem::replace(&mut self.handling, true) {
            return;
        }
        let mut commands = std::mem::take(&mut self.commands);
        while let Some(event) = self.events.pop_front() {
            self.master.handle(self.clock.now(), event, &mut commands);
            if let Some(Err(broken)) = self.invariants.map(|check| check(&self.master)) {
                panic!("an invariant of the master broke at {}: {broken}", self.clock.now());
            }
            commands.drain(..).for_each(|command| self.execute(command));
        }
        self.commands = commands;
        self.handling = false;
    }

    fn execute(&mut self, command: Command) {
        match command {
            Command::Record(run, event) => self.on_recorded(run, event),
            Command::RecordContainer(event) => {
                self.notify(|| Notice::Container(event.clone()));
                let serial = self.next_serial();
                self.container_log.push((serial, event));
            }
            Command::Admit(run) => self.admit(run),
            Command::Launch(launch) => self.launch(launch),
            Command::Void(run, vertex, task) => self.void(run.dag, vertex, task),
            Command::MeasureInput(run, vertex) => self.measure_input(run, vertex),
            Command::Commit(run, vertex) => self.commit(run, vertex),
            Command::Remind(at, event) => {
                let pace = if matches!(event, Event::ContainerReady(_)) {
                    Pace::Work
                } else {
                    Pace::Passive
                };
                self.set_timer(at, pace, Timer::Master(event));
            }
        }
    }

    /// The history is also how the session learns that an attempt or a DAG has ended.
    fn on_recorded(&mut self, run: RunId, mut event: history::Event) {
        if let history::Event::Ended(attempt, cause, report) = &mut event {
            *report = self.end_attempt(AttemptId { run, attempt: *attempt }, *cause);
        }
        let state = if let history::Event::Dag(state, _) = event { Some(state) } else { None };
        if let history::Event::Skipped(vertex, ranges) = &event {
            self.explain_skip(run.dag, *vertex, ranges);
        }
        self.record(run.dag, event);
        match state {
            Some(DagState::Running) => self.sla_on_start(run),
            Some(state) if state.is_completed() => self.finish_job(run, state),
            _ => {}
        }
    }

    pub fn record(&mut self, dag: u32, event: history::Event) {
        let entry = Entry(self.clock.now(), event);
        let job = &self.jobs[&dag];
        if !self.listeners.is_empty() {
            self.callbacks
                .extend(Notice::of(dag, job.run.run, &job.graph, &entry).map(Callback::Notify));
        }
        job.record.borrow_mut().push(entry);
    }

    pub fn notify(&mut self, notice: impl FnOnce() -> Notice) {
        if !self.listeners.is_empty() {
            self.callbacks.push_back(Callback::Notify(notice()));
        }
    }

    pub fn fire(&mut self, timer: Timer) {
        match timer {
            // A timer of the master before a restart means nothing to the one after it.
            Timer::Master(_) if self.outage.is_some() => {}
            Timer::Master(event) => self.send(event),
            Timer::Finish(serial) => self.report(serial),
            Timer::Wake(serial, wake) => self.wake(serial, wake),
            Timer::Timeout(serial) => self.check_timeout(serial),
            Timer::Poll(dag, waiter) => self.expire_waiter(dag, waiter),
            Timer::Sla(run, deadline) => self.raise_sla(run, deadline, false),
            Timer::Fault(index) => self.fire_fault(index, None),
            Timer::Progress(dag) => self.check_progress_faults(dag),
            Timer::MasterUp => self.recover(),
        }
    }
}
