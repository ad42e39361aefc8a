//! Races, written down as lists of events.

use super::*;
use crate::graph::{EdgeInfo, Graph, Movement, VertexInfo};
use crate::history::{self, AttemptRef, DagState, VertexState};
use std::rc::Rc;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

const RUN: RunId = RunId { dag: 1, run: 0 };
const MAP: u32 = 0;
const REDUCE: u32 = 1;

/// A master with one container, and a DAG of two map tasks and one reduce task.
struct Race {
    master: Master,
    now: Time,
}

impl Race {
    fn new(slots: u32) -> Self {
        let config = Config {
            containers: 1,
            slots_per_container: slots,
            container_launch: Time::ZERO,
            container_idle: Time::MAX,
            max_failed_attempts: 2,
            forgives_losses: false,
            max_concurrent_dags: 1,
            priority: DagPriority::Fifo,
            speculation: true,
        };
        let mut race = Self { master: Master::new(config), now: Time::ZERO };
        race.start(RUN);
        race.hear(Event::ContainerReady(ContainerId { index: 0, lane: 0 }));
        race
    }

    fn start(&mut self, run: RunId) -> Vec<String> {
        let vertex = |name: &str, tasks| Rc::new(VertexInfo::new(name.into(), tasks));
        let movement = Movement::ScatterGather;
        let graph = Graph {
            vertices: vec![vertex("map", 2), vertex("reduce", 1)],
            edges: vec![EdgeInfo {
                from: MAP,
                to: REDUCE,
                movement,
                ordered: false,
                combined: false,
            }],
        };
        let fresh = || VertexSetup {
            on_demand: false,
            state: VertexState::New,
            span: None,
            carried_over: false,
            over_counter_limit: false,
            committed: false,
            breakpoint_hit: false,
            tasks: Vec::new(),
        };
        let setup = Setup { vertices: vec![fresh(), fresh()], ..Setup::default() };
        self.hear(Event::Submit(run, Rc::new(graph)));
        self.hear(Event::Dag(run, DagEvent::Start { setup, state: DagState::Submitted }))
    }

    /// Tells the master, 10 ms after the last event, and returns what became of attempts and the DAG.
    fn hear(&mut self, event: Event) -> Vec<String> {
        let mut commands = Vec::new();
        self.now = self.now + 10.into();
        self.master.handle(self.now, event, &mut commands);
        self.master.check_invariants().unwrap();
        let name = |AttemptRef(vertex, task, attempt)| {
            format!("{}{task}.{attempt}", ["map", "reduce"][vertex as usize])
        };
        let describe = |command| match command {
            Command::Launch(launch) => Some(format!("{} starts", name(launch.id.attempt))),
            Command::Record(_, history::Event::Ended(attempt, cause, _)) => {
                Some(format!("{} {}", name(attempt), cause.map_or("wins", AttemptCause::name)))
            }
            Command::Record(_, history::Event::Dag(state, _)) => Some(state.to_string()),
            _ => None,
        };
        commands.into_iter().filter_map(describe).collect()
    }

    #[track_caller]
    fn check<const N: usize>(&mut self, story: [(Event, &[&str]); N]) {
        for (step, (event, expected)) in story.into_iter().enumerate() {
            assert_eq!(self.hear(event), expected, "at step {step}");
        }
    }
}

fn succeeds(vertex: u32, task: u32, attempt: u32) -> Event {
    Event::Dag(RUN, DagEvent::Succeeded(AttemptRef(vertex, task, attempt), Success::default()))
}

fn fails(vertex: u32, task: u32, attempt: u32) -> Event {
    let (attempt, cause) = (AttemptRef(vertex, task, attempt), AttemptCause::FrameworkError);
    Event::Dag(RUN, DagEvent::Ended { attempt, cause, fatal: false })
}

fn output_goes(vertex: u32, task: u32) -> Event {
    let loss = Loss { outputs: vec![(vertex, task)], ..Loss::default() };
    Event::Loss { container: None, dags: vec![(RUN, loss)] }
}

fn look_for_stragglers() -> Event {
    Event::Dag(RUN, DagEvent::CheckStragglers { vertex: MAP })
}

#[test]
fn an_attempt_and_its_copy_both_finish_and_then_the_winner_loses_its_output() {
    Race::new(2).check([
        (succeeds(MAP, 0, 0), &["map0.0 wins"]),
        (look_for_stragglers(), &["map1.1 starts"]),
        (
            succeeds(MAP, 1, 1),
            &["map1.1 wins", "map1.0 TERMINATED_EFFECTIVE_SPECULATION", "reduce0.0 starts"],
        ),
        (succeeds(MAP, 1, 0), &[]),
        (
            output_goes(MAP, 1),
            &["reduce0.0 INTERNAL_PREEMPTION", "map1.1 OUTPUT_LOST", "map1.2 starts"],
        ),
        (succeeds(MAP, 1, 0), &[]),
        (succeeds(REDUCE, 0, 0), &[]),
        (succeeds(MAP, 1, 2), &["map1.2 wins", "reduce0.1 starts"]),
        (succeeds(REDUCE, 0, 1), &["reduce0.1 wins", "SUCCEEDED"]),
    ]);
}

#[test]
fn a_failure_starts_nothing_while_the_copy_lives() {
    Race::new(2).check([
        (succeeds(MAP, 0, 0), &["map0.0 wins"]),
        (look_for_stragglers(), &["map1.1 starts"]),
        (fails(MAP, 1, 0), &["map1.0 FRAMEWORK_ERROR"]),
        (fails(MAP, 1, 0), &[]),
        (succeeds(MAP, 1, 1), &["map1.1 wins", "reduce0.0 starts"]),
    ]);
}

#[test]
fn a_consumer_gives_up_the_only_slot_until_endless_loss_fails_the_producer() {
    Race::new(1).check([
        (succeeds(MAP, 0, 0), &["map0.0 wins", "map1.0 starts"]),
        (succeeds(MAP, 1, 0), &["map1.0 wins", "reduce0.0 starts"]),
        (
            output_goes(MAP, 0),
            &["reduce0.0 INTERNAL_PREEMPTION", "map0.0 OUTPUT_LOST", "map0.1 starts"],
        ),
        (output_goes(MAP, 0), &[]),
        (succeeds(MAP, 0, 1), &["map0.1 wins", "reduce0.1 starts"]),
        (output_goes(MAP, 0), &["reduce0.1 INTERNAL_PREEMPTION", "map0.1 OUTPUT_LOST", "FAILED"]),
    ]);
}

#[test]
fn late_reports_from_a_killed_run_do_not_touch_its_rerun() {
    let (mut race, kill) = (Race::new(1), || Event::Dag(RUN, DagEvent::Kill));
    race.check([
        (kill(), &["map0.0 TERMINATED_BY_CLIENT", "map1.0 TERMINATED_BY_CLIENT", "KILLED"]),
        (succeeds(MAP, 0, 0), &[]),
    ]);
    assert_eq!(race.start(RunId { run: 1, ..RUN }), ["RUNNING", "map0.0 starts"]);
    race.check([(succeeds(MAP, 0, 0), &[]), (fails(MAP, 0, 0), &[]), (kill(), &[])]);
    assert_eq!(race.master.pool_stats().busy_slots, 1);
}
