//! Plays a scenario on a session.

use crate::code::Code;
use crate::job::Job;
use crate::ledger::{Ledger, job_of};
use crate::scenario::{Action, Cue, Scenario};
use crate::verdict::{Ending, check_progress};
use dagling::history::{AttemptCause, AttemptState};
use dagling::session::{Cursor, FaultState, Step};
use dagling::{
    DagClient, DagState, FaultKind, History, Notice, Rerun, Session, StatusOption, Time,
};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

/// Far more than any scenario needs, so that a livelock fails instead of hanging.
pub const MOST_NOTICES: usize = 20_000;
const MOST_STEPS: u32 = 20_000;

pub struct Simulation {
    scenario: Scenario,
    session: Session,
    submitted: RefCell<Vec<Submitted>>,
    /// The next action of the script, and the notices heard since the last.
    next: Cell<usize>,
    heard: Cell<u32>,
    ledger: RefCell<Ledger>,
    story: RefCell<Vec<Line>>,
    /// The session keeps a listener's panic from its caller.
    listener_failed: Cell<bool>,
}

#[derive(Clone)]
struct Submitted {
    code: Rc<Code>,
    client: DagClient,
}

enum Line {
    Heard(Notice),
    /// An action of the script.
    Did(usize),
}

/// How often each ending, cause and fault came up, to show that the seeds reach them all.
#[derive(Debug, Default)]
pub struct Seen(BTreeMap<&'static str, u64>);

impl Seen {
    fn add(&mut self, name: &'static str) {
        *self.0.entry(name).or_default() += 1;
    }

    pub fn assert_varied(&self) {
        let endings = ["SUCCEEDED", "FAILED", "KILLED", "rerun"];
        for name in endings.iter().chain(AttemptCause::NAMES).chain(FaultKind::NAMES) {
            assert!(self.0.contains_key(name), "no seed reached {name}");
        }
    }
}

impl Simulation {
    pub fn new(scenario: Scenario) -> Rc<Self> {
        Rc::new(Self {
            session: Session::new(scenario.options.clone()).unwrap(),
            scenario,
            submitted: RefCell::default(),
            next: Cell::new(0),
            heard: Cell::new(0),
            ledger: RefCell::default(),
            story: RefCell::default(),
            listener_failed: Cell::new(false),
        })
    }

    pub fn play(self: &Rc<Self>, seen: &mut Seen) {
        self.session.check_invariants();
        let this = Rc::downgrade(self);
        self.session.subscribe(move |notice| this.upgrade().unwrap().hear(notice)).unwrap();
        let (mut history, mut cursor) = (History::default(), Cursor::default());
        while let Some((cue, _)) = self.scenario.script.get(self.next.get()) {
            let waiting_for = self.next.get();
            self.wait_for(*cue);
            if self.next.get() == waiting_for {
                self.save(&mut history, &mut cursor);
                self.act();
            }
        }
        self.finish();
        self.save(&mut history, &mut cursor);
        self.compare_with_saved(&history);
        (0..self.scenario.jobs.len()).for_each(|job| self.judge(job));
        self.check_nothing_is_left();
        self.tally(seen);
    }

    fn hear(&self, notice: &Notice) {
        let listen = || {
            self.story.borrow_mut().push(Line::Heard(notice.clone()));
            assert!(self.story.borrow().len() < MOST_NOTICES, "it does not end");
            self.ledger.borrow_mut().enter(notice, &self.scenario.options);
            match notice {
                // One event of the master gives several notices, and an attempt's end is among them.
                Notice::Attempt { state: AttemptState::Running, .. } => {}
                Notice::Attempt { dag_id, .. } | Notice::Dag { dag_id, .. } => {
                    let status = self.submitted.borrow()[job_of(dag_id)].client.dag_status(&[]);
                    check_progress(&status.unwrap(), &self.session.metrics());
                }
                _ => {}
            }
            self.heard.set(self.heard.get() + 1);
            if let Some((Cue::Notices(count), _)) = self.scenario.script.get(self.next.get())
                && self.heard.get() >= *count
            {
                self.act();
            }
        };
        if !self.listener_failed.get() && catch_unwind(AssertUnwindSafe(listen)).is_err() {
            self.listener_failed.set(true);
            self.session.close();
        }
    }

    /// Returns early if the session goes idle, or if the listener takes the next action.
    fn wait_for(&self, cue: Cue) {
        match cue {
            Cue::AtOnce => {}
            Cue::Steps(steps) => _ = self.step(steps),
            Cue::Notices(_) | Cue::Idle => assert!(self.step(MOST_STEPS), "it does not end"),
            Cue::Ms(ms) => drop(self.unfinished().map(|client| client.await_dag_status(&[], ms))),
        }
        assert!(!self.listener_failed.get(), "a check failed in the listener");
    }

    /// False if the steps ran out.
    fn step(&self, steps: u32) -> bool {
        let waiting_for = self.next.get();
        (0..steps).any(|_| match self.session.step(0.0).unwrap() {
            Step::More => self.next.get() != waiting_for,
            Step::Idle => true,
            Step::Outside(_) => panic!("it waits for the outside world, and no task does"),
        })
    }

    fn unfinished(&self) -> Option<DagClient> {
        let submitted = self.submitted.borrow();
        submitted
            .iter()
            .map(|job| &job.client)
            .find(|client| !client.state().is_completed())
            .cloned()
    }

    fn act(&self) {
        let index = self.next.replace(self.next.get() + 1);
        self.heard.set(0);
        self.story.borrow_mut().push(Line::Did(index));
        let with = |job: usize, verb: fn(&DagClient)| {
            self.submitted.borrow().get(job).iter().for_each(|job| verb(&job.client))
        };
        match self.scenario.script[index].1 {
            Action::SubmitNext => {
                let code =
                    Code::new(self.scenario.jobs[self.submitted.borrow().len()].clone(), true);
                let client = self.session.submit_dag(code.dag()).unwrap();
                self.submitted.borrow_mut().push(Submitted { code, client });
            }
            Action::Kill(job) => with(job, DagClient::try_kill_dag),
            Action::Suspend(job) => with(job, DagClient::suspend),
            Action::Resume(job) => with(job, DagClient::resume),
            Action::RerunAll(job) => self.rerun(job, Rerun::default()),
            Action::RerunFailed(job) => {
                self.rerun(job, Rerun { failed_only: true, skip: Vec::new() })
            }
            Action::RerunSkipping(job, bits) => {
                let skip = vertices_to_skip(&self.scenario.jobs[job], bits);
                self.rerun(job, Rerun { failed_only: false, skip })
            }
            // One that can be seen to miss is refused.
            Action::Inject(ref fault) => drop(self.session.inject(fault.clone())),
            Action::Purge(age) => drop(self.session.purge(age).unwrap()),
            Action::KillAll => self.session.kill_all(),
        }
    }

    fn rerun(&self, job: usize, rerun: Rerun) {
        let Some(Submitted { client, .. }) = self.submitted.borrow().get(job).cloned() else {
            return;
        };
        if !client.state().is_completed() {
            return assert!(client.rerun(&rerun).is_err());
        }
        self.judge(job);
        if let Err(error) = client.rerun(&rerun) {
            let error = error.to_string();
            assert!(
                ["purged", "evicted", "cannot skip"].iter().any(|why| error.contains(why)),
                "{error}"
            );
        }
    }

    /// Resumes whatever is suspended, until everything has ended.
    fn finish(&self) {
        loop {
            self.wait_for(Cue::Idle);
            if self.unfinished().is_none() {
                return self.ledger.borrow().assert_all_ended();
            }
            let submitted = self.submitted.borrow();
            let suspended = submitted.iter().find(|job| job.client.state() == DagState::Suspended);
            suspended.expect("the session is idle with work to do").client.resume();
        }
    }

    fn judge(&self, job: usize) {
        let Submitted { code, client } = &self.submitted.borrow()[job];
        let tasks = code.job.vertices.iter().map(|spec| client.tasks(spec.name).unwrap()).collect();
        Ending { scenario: &self.scenario, job, code, client, tasks, now: self.session.now() }
            .check();
        let runs = client.dag_status(&[]).unwrap().run + 1;
        assert!(code.effects.borrow().iter().all(|effects| effects.commit_calls <= runs));
    }

    /// Streams the history out in parts, as a viewer gets it.
    fn save(&self, history: &mut History, cursor: &mut Cursor) {
        let mut part = self.session.export_history_since(cursor).unwrap();
        if self.scenario.through_json {
            part = serde_json::from_str(&serde_json::to_string(&part).unwrap()).unwrap();
        }
        history.append(part).unwrap();
    }

    fn compare_with_saved(&self, history: &History) {
        for Submitted { client, code } in self.submitted.borrow().iter() {
            let id = client.dag_identifier();
            if self.session.dag_client(&id).is_ok() {
                let saved = history.dag_client(&id, Time::MAX).unwrap();
                let counters = [StatusOption::GetCounters];
                assert_eq!(saved.dag_status(&counters), client.dag_status(&counters));
                let first = code.job.vertices[0].name;
                assert_eq!(saved.tasks(first), client.tasks(first));
            }
        }
    }

    fn check_nothing_is_left(&self) {
        self.session.purge(0).unwrap();
        let metrics = self.session.metrics();
        assert_eq!((metrics.busy_slots, metrics.queued_attempts), (0, 0));
        assert_eq!(
            (metrics.dags_unfinished, metrics.dags_retained, metrics.stored_bytes),
            (0, 0, 0)
        );
    }

    fn tally(&self, seen: &mut Seen) {
        let struck =
            self.session.faults().into_iter().filter(|fault| fault.state == FaultState::Struck);
        struck.for_each(|status| seen.add(status.fault.kind.name()));
        for line in self.story.borrow().iter() {
            match line {
                Line::Heard(Notice::Attempt { cause: Some(cause), .. }) => seen.add(cause.name()),
                Line::Heard(Notice::Dag { state: DagState::Submitted, run: 1.., .. }) => {
                    seen.add("rerun")
                }
                Line::Heard(Notice::Dag { state, .. }) if state.is_completed() => {
                    seen.add(state.name())
                }
                _ => {}
            }
        }
    }

    /// The scenario, and the last things that happened.
    pub fn story(&self) -> String {
        let mut lines = vec![serde_json::to_string(&self.scenario.options).unwrap()];
        for (index, job) in self.scenario.jobs.iter().enumerate() {
            lines.extend(job.vertices.iter().map(|vertex| format!("job {index}: {vertex:?}")));
        }
        let story = self.story.borrow();
        lines.extend(story[story.len().saturating_sub(300)..].iter().map(|line| match line {
            Line::Did(index) => match &self.scenario.script[*index] {
                (_, Action::Inject(fault)) => {
                    format!("> {}", serde_json::to_string(fault).unwrap())
                }
                (_, action) => format!("> {action:?}"),
            },
            Line::Heard(notice) => describe(notice),
        }));
        lines.join("\n")
    }
}

pub fn describe(notice: &Notice) -> String {
    match notice {
        Notice::Dag { at_ms, dag_id, run, state } => {
            format!("{at_ms}: job {}, run {run} {state}", job_of(dag_id))
        }
        Notice::Vertex { at_ms, dag_id, vertex, state } => {
            format!("{at_ms}: job {}, {vertex} {state}", job_of(dag_id))
        }
        Notice::Attempt { at_ms, dag_id, vertex, task, attempt, state, cause, .. } => {
            let cause = cause.map_or("", AttemptCause::name);
            format!(
                "{at_ms}: job {}, {vertex} task {task} attempt {attempt} {state} {cause}",
                job_of(dag_id)
            )
        }
        other => serde_json::to_string(other).unwrap(),
    }
}

/// A skipped vertex keeps what it read. In a job that is not steady, its output could be told
/// from a plain evaluation's unless its producers are skipped too.
fn vertices_to_skip(job: &Job, bits: u32) -> Vec<String> {
    let mut skipped = Vec::new();
    for (index, vertex) in job.vertices.iter().enumerate() {
        let mut producers = vertex.inputs.iter().flat_map(|edge| &edge.producers);
        if bits >> index & 1 == 1
            && (job.is_steady() || producers.all(|from| skipped.contains(from)))
        {
            skipped.push(index);
        }
    }
    skipped.into_iter().map(|index| job.vertices[index].name.into()).collect()
}
