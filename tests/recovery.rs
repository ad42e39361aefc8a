//! Stories of loss, restart and rerun, most of them first met in the simulation.

mod common;

use common::{reasons, session, wait, with_faults, word_count};
use dagling::history::{ReasonKind::*, StatusSource, VertexState};
use dagling::*;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

const FAILED_ONLY: Rerun = Rerun { failed_only: true, skip: Vec::new() };

/// Deals the ids 0 to 99 to two readers, differently each time. The second reader is slow.
fn dealer(dealer: Vertex) -> Dag {
    let deals = Cell::new(0);
    let dealer = dealer.parallelism(1).processor(move |ctx| {
        let deal = deals.replace(deals.get() + 1);
        (0..100).try_for_each(|id| ctx.output("Reader")?.write(id + deal, id))
    });
    let reader = Vertex::new("Reader").parallelism(2).processor(|ctx| {
        ctx.spend(ctx.task_index() * 5000);
        ctx.input::<u32, u32>("Dealer")?.try_for_each(|pair| ctx.emit(pair?.1))
    });
    Dag::new("deal").vertex(dealer).vertex(reader).edge(Edge::scatter_gather("Dealer", "Reader"))
}

fn ids(client: &DagClient) -> Vec<u32> {
    let mut ids = client.output("Reader").unwrap().concat();
    ids.sort();
    ids
}

/// After the first reader has finished, and before the second has.
fn lose_the_deal() -> Fault {
    Fault::lose_output("Dealer", 0).at_progress(0.6)
}

/// Runs a DAG whose data pushes that of earlier DAGs out of a budget of 20,000 bytes.
fn evict(session: &Session) {
    let bulky = Vertex::new("Bulky").parallelism(1).source(["x".repeat(2500)]);
    wait(&session.submit_dag(Dag::new("bulky").vertex(bulky)).unwrap());
}

#[test]
fn finished_consumers_run_again_when_their_producer_writes_other_records() {
    let client =
        session(with_faults([lose_the_deal()])).submit_dag(dealer(Vertex::new("Dealer"))).unwrap();
    wait(&client);
    assert_eq!(ids(&client), Vec::from_iter(0..100));
    assert_eq!(reasons(&client, "Dealer"), [[OutputLost]]);
    assert_eq!(reasons(&client, "Reader"), [[InputChanged], [InputLost]]);
}

#[test]
fn a_tolerated_failure_is_empty_for_consumers_that_had_read_its_output() {
    let options = SessionOptions { max_failed_attempts: 1, ..with_faults([lose_the_deal()]) };
    let dag = dealer(Vertex::new("Dealer").max_failed_percent(100.0));
    let client = session(options).submit_dag(dag).unwrap();
    assert_eq!(wait(&client).progress.failed_task_count, 1);
    assert_eq!(ids(&client), [0; 0]);
}

#[test]
fn a_rerun_over_evicted_output_spends_no_attempt_and_mixes_no_deals() {
    let faults = with_faults([Fault::fail_attempt("Reader", 1).in_dag(1)]);
    let session =
        session(SessionOptions { max_failed_attempts: 1, max_memory_bytes: 20_000, ..faults });
    let client = session.submit_dag(dealer(Vertex::new("Dealer"))).unwrap();
    assert_eq!(wait(&client).state, DagState::Failed);
    evict(&session);
    client.rerun(&FAILED_ONLY).unwrap();
    assert_eq!(wait(&client).state, DagState::Succeeded);
    assert_eq!(reasons(&client, "Dealer"), [[OutputLost]]);
    assert_eq!(ids(&client), Vec::from_iter(0..100));
}

#[test]
fn a_committed_vertex_that_runs_again_commits_again() {
    let commits = Rc::new(Cell::new(0));
    let count = commits.clone();
    let committing = Vertex::new("Dealer").commit(move |_| {
        count.set(count.get() + 1);
        Ok(())
    });
    let session = session(SessionOptions::default());
    let client = session.submit_dag(dealer(committing)).unwrap();
    wait(&client);
    let skip_dealer = Rerun { skip: vec!["Dealer".into()], ..Rerun::default() };
    for (loses, expected) in [(false, 1), (true, 2)] {
        client.rerun(&skip_dealer).unwrap();
        if loses {
            session.inject(Fault::lose_output("Dealer", 0)).unwrap();
        }
        assert_eq!((wait(&client).state, commits.get()), (DagState::Succeeded, expected));
    }
}

#[test]
fn a_commit_outlives_a_restart_of_the_master_and_a_suspension() {
    let commits = Rc::new(RefCell::new(Vec::new()));
    let log = commits.clone();
    let sink =
        Vertex::new("Sink").parallelism(1).processor(|ctx| ctx.emit(7)).commit(move |output| {
            log.borrow_mut().push(output.decode::<u32>()?);
            Ok(())
        });
    let faults =
        [Fault::suspend_dag(), Fault::restart_master(100)].map(|fault| fault.at_progress(1.0));
    let client = session(with_faults(faults)).submit_dag(Dag::new("commit").vertex(sink)).unwrap();
    assert_eq!(wait(&client).state, DagState::Suspended);
    client.resume();
    assert_eq!(wait(&client).state, DagState::Succeeded);
    assert_eq!(*commits.borrow(), [[[7]]]);
}

#[test]
fn every_vertex_that_one_loss_exhausts_has_failed() {
    let faults = with_faults([Fault::kill_container(0).at_progress(0.6)]);
    let mut dag = Dag::new("join").vertex(Vertex::new("Join").parallelism(1));
    for side in ["Left", "Right"] {
        dag = dag.vertex(Vertex::new(side).parallelism(1)).edge(Edge::broadcast(side, "Join"));
    }
    let options = SessionOptions { containers: 1, max_failed_attempts: 1, ..faults };
    let client = session(options).submit_dag(dag).unwrap();
    wait(&client);
    let states =
        ["Left", "Right", "Join"].map(|name| client.vertex_status(name, &[]).unwrap().state);
    assert_eq!(states, [VertexState::Failed, VertexState::Failed, VertexState::Killed]);
}

#[test]
fn counters_past_the_limit_fail_a_rerun_that_keeps_them() {
    let counting = Vertex::new("Counting").parallelism(2).processor(|ctx| {
        let name = |index| format!("{}-{index}", ctx.task_index());
        Ok((0..700).try_for_each(|index| ctx.increment("many", &name(index), 1))?)
    });
    let client = Session::default().submit_dag(Dag::new("counters").vertex(counting)).unwrap();
    assert_eq!(wait(&client).state, DagState::Failed);
    client.rerun(&FAILED_ONLY).unwrap();
    assert_eq!(wait(&client).state, DagState::Failed);
}

#[test]
fn an_outage_that_was_cut_short_does_not_end_the_next_one() {
    let session = session(SessionOptions::default());
    session.inject(Fault::restart_master(100)).unwrap();
    session.kill_all();
    session.inject(Fault::restart_master(5000)).unwrap();
    let client = session.submit_dag(word_count()).unwrap();
    assert_eq!(client.await_dag_status(&[], 1000).unwrap().source, StatusSource::Cache);
    assert_eq!(wait(&client).start_ms, Some(5000.into()));
}

#[test]
fn a_fault_at_no_progress_strikes_a_queued_dag_as_it_starts() {
    let faults = with_faults([Fault::kill_dag().in_dag(2).at_progress(0.0)]);
    let session = session(SessionOptions { max_concurrent_dags: 1, ..faults });
    let [first, second] = [(); 2].map(|()| session.submit_dag(word_count()).unwrap());
    let status = wait(&second);
    assert_eq!((status.state, status.progress.succeeded_task_count), (DagState::Killed, 0));
    assert_eq!(first.state(), DagState::Succeeded);
}

#[test]
fn a_dag_that_is_purged_as_it_is_submitted_still_has_a_client() {
    let session = session(SessionOptions { retain_dags: 0, ..SessionOptions::default() });
    let client = session.submit_dag(Dag::new("empty").vertex(Vertex::new("None").parallelism(0)));
    assert_eq!(client.unwrap().state(), DagState::Succeeded);
}

#[test]
fn a_container_does_not_make_way_between_a_failure_and_its_retry() {
    let faults = with_faults([Fault::fail_attempt("Task", 0).in_dag(1)]);
    let session = session(SessionOptions { containers: 1, ..faults });
    let dag =
        |group| Dag::new(group).container_group(group).vertex(Vertex::new("Task").parallelism(1));
    let [red, blue] = ["red", "blue"].map(|group| session.submit_dag(dag(group)).unwrap());
    assert_eq!([wait(&red).end_ms, wait(&blue).end_ms], [Some(600.into()), Some(1150.into())]);
    assert_eq!(session.metrics().containers_launched, 2);
}
