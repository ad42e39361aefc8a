//! Follows a session's notices as a subscriber would, and asserts that each could come next.

use dagling::history::{AttemptCause, AttemptState, ContainerChange};
use dagling::{DagState, Notice, SessionOptions, Time};

#[derive(Default)]
pub struct Ledger {
    now: Time,
    dags: Vec<DagEntry>,
    containers: u32,
    master_down: bool,
}

struct DagEntry {
    run: u32,
    state: DagState,
    running: Vec<Attempt>,
    /// Those of this run.
    winners: Vec<Attempt>,
}

/// A vertex's name, packed, a task and an attempt.
type Attempt = (u128, u32, u32);

/// The index of the job with this DAG id.
pub fn job_of(dag_id: &str) -> usize {
    dag_id.rsplit('_').next().unwrap().parse::<usize>().unwrap() - 1
}

impl Ledger {
    pub fn enter(&mut self, notice: &Notice, options: &SessionOptions) {
        match notice {
            Notice::Dag { at_ms, dag_id, run, state } => {
                self.pass_time(*at_ms);
                self.change_state(job_of(dag_id), *run, *state);
                let started =
                    |dag: &&DagEntry| matches!(dag.state, DagState::Running | DagState::Suspended);
                let started = self.dags.iter().filter(started).count() as u32;
                assert!(started <= options.max_concurrent_dags, "too many DAGs run at once");
            }
            Notice::Attempt { at_ms, dag_id, vertex, task, attempt, state, cause, .. } => {
                self.pass_time(*at_ms);
                assert!(!self.master_down, "an attempt changed while the master was down");
                self.dags[job_of(dag_id)].change_attempt(
                    (
                        vertex.bytes().fold(0, |packed, byte| packed << 8 | u128::from(byte)),
                        *task,
                        *attempt,
                    ),
                    *state,
                    *cause,
                );
                let running: usize = self.dags.iter().map(|dag| dag.running.len()).sum();
                let slots = self.containers * options.slots_per_container;
                let started = *state == AttemptState::Running;
                assert!(
                    !started || running as u32 <= slots,
                    "more attempts run than there are slots"
                );
            }
            Notice::Vertex { at_ms, dag_id, .. } => {
                self.pass_time(*at_ms);
                assert!(!self.dags[job_of(dag_id)].state.is_completed(), "a finished DAG changed");
            }
            Notice::Container(event) => {
                self.pass_time(event.at_ms);
                match event.change {
                    ContainerChange::Launched => self.containers += 1,
                    ContainerChange::Ready => {}
                    _ => self.containers -= 1,
                }
                assert!(self.containers <= options.containers, "too many containers are alive");
            }
            Notice::Master { down, .. } => {
                assert_ne!(std::mem::replace(&mut self.master_down, *down), *down);
            }
            _ => {}
        }
    }

    fn pass_time(&mut self, now: Time) {
        assert!(std::mem::replace(&mut self.now, now) <= now, "the clock went back");
    }

    fn change_state(&mut self, job: usize, run: u32, state: DagState) {
        let new = DagEntry { run, state, running: Vec::new(), winners: Vec::new() };
        let Some(dag) = self.dags.get_mut(job) else {
            assert_eq!((job, run, state), (self.dags.len(), 0, DagState::Submitted));
            return self.dags.push(new);
        };
        if state == DagState::Submitted {
            assert!(
                dag.state.is_completed() && run == dag.run + 1,
                "a run began before the last ended"
            );
            return *dag = new;
        }
        assert!(run == dag.run && !dag.state.is_completed(), "a run changed after it ended");
        assert_ne!(dag.state, state, "a state was announced twice");
        assert!(!state.is_completed() || dag.running.is_empty(), "a finished DAG holds a slot");
        dag.state = state;
    }

    pub fn assert_all_ended(&self) {
        assert!(
            self.dags.iter().all(|dag| dag.state.is_completed()),
            "a run's end was not announced"
        );
    }
}

impl DagEntry {
    fn change_attempt(
        &mut self,
        attempt: Attempt,
        state: AttemptState,
        cause: Option<AttemptCause>,
    ) {
        let same_task = |other: &&Attempt| (other.0, other.1) == (attempt.0, attempt.1);
        let has_winner = self.winners.iter().any(|other| same_task(&other));
        let was_running = self.running.contains(&attempt);
        self.running.retain(|other| *other != attempt);
        assert!(!self.state.is_completed(), "an attempt of a finished DAG changed");
        match state {
            AttemptState::Running => {
                assert_eq!(self.state, DagState::Running, "an attempt started");
                assert!(!was_running && !has_winner, "an attempt started needlessly");
                assert!(
                    self.running.iter().filter(same_task).count() < 2,
                    "a task has three attempts"
                );
                self.running.push(attempt);
            }
            AttemptState::Succeeded => {
                assert!(was_running && !has_winner, "a task has two winners");
                self.winners.push(attempt);
            }
            _ if matches!(cause, Some(AttemptCause::OutputLost | AttemptCause::InputChanged)) => {
                self.winners.retain(|other| *other != attempt)
            }
            _ => assert!(!self.winners.contains(&attempt), "a winner ended twice"),
        }
    }
}
