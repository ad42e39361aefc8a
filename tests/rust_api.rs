//! What is particular to the Rust front end: closures, types, futures and re-entrant calls.

mod common;

use common::{session, wait, word_count};
use dagling::*;
use std::assert_matches;
use std::cell::RefCell;
use std::rc::Rc;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

fn single(vertex: Vertex) -> Dag {
    Dag::new("single").vertex(vertex.parallelism(1))
}

/// Two pairs under one key go from "Writer" over `edge` to `reader`.
fn pair(edge: Edge, reader: Vertex) -> Dag {
    let writer = Vertex::new("Writer")
        .processor(|ctx| (1..=2).try_for_each(|value| ctx.output("Reader")?.write("key", value)));
    single(writer).vertex(reader.parallelism(1)).edge(edge)
}

fn shuffle() -> Edge {
    Edge::scatter_gather("Writer", "Reader")
}

/// The DAG fails with `message`, and leaves its session clean and usable.
#[track_caller]
fn assert_fails(dag: Dag, message: &str) {
    let session = session(SessionOptions::default());
    let status = wait(&session.submit_dag(dag).unwrap());
    assert_eq!(status.state, DagState::Failed);
    assert!(status.diagnostics.concat().contains(message), "{:?}", status.diagnostics);
    assert_eq!(wait(&session.submit_dag(word_count()).unwrap()).state, DagState::Succeeded);
    session.purge(0).unwrap();
    assert_eq!((session.metrics().busy_slots, session.metrics().stored_bytes), (0, 0));
}

/// wasm cannot unwind, so there a panic is a trap.
#[cfg(not(target_arch = "wasm32"))]
mod natively {
    use super::*;

    #[test]
    fn a_panic_in_any_closure_fails_its_dag_alone() {
        let (task, reader) =
            (|| Vertex::new("Task"), || Vertex::new("Reader").builtin(Builtin::Identity));
        let two_readers = |edge| {
            let writer = Vertex::new("Writer").source([("key", 1)]).builtin(Builtin::Identity);
            single(writer).vertex(reader().parallelism(2)).edge(edge)
        };
        for dag in [
            single(task().processor(|_| panic!("boom"))),
            single(task().async_processor(|ctx| async move {
                ctx.sleep(5).await;
                panic!("boom")
            })),
            single(task().commit(|_| panic!("boom"))),
            pair(shuffle().combine_with(|_: u32, _| panic!("boom")), reader()),
            two_readers(shuffle().partitioner(|_: &String, _| panic!("boom"))),
            two_readers(Edge::custom("Writer", "Reader", 1, |_| panic!("boom"))),
        ] {
            assert_fails(dag, "panicked: boom");
        }
    }

    #[test]
    fn a_panic_in_a_listener_harms_no_dag() {
        let session = Session::default();
        session.subscribe(|notice| assert!(!matches!(notice, Notice::Dag { .. }))).unwrap();
        assert_eq!(wait(&session.submit_dag(word_count()).unwrap()).state, DagState::Succeeded);
    }

    #[test]
    fn a_task_can_await_another_thread() {
        let task = Vertex::new("Task").async_processor(|ctx| async move {
            let (answer, answered) = futures::channel::oneshot::channel();
            std::thread::spawn(move || {
                std::thread::sleep(std::time::Duration::from_millis(5));
                answer.send(42)
            });
            ctx.emit(answered.await?)
        });
        let client = Session::default().submit_dag(single(task)).unwrap();
        wait(&client);
        assert_eq!(client.output::<u32>("Task").unwrap(), [[42]]);
    }

    #[test]
    fn a_future_that_never_wakes_times_out() {
        let options =
            SessionOptions { attempt_timeout_ms: Some(5.into()), ..SessionOptions::default() };
        let task = Vertex::new("Task").async_processor(|_| std::future::pending());
        let status = wait(&session(options).submit_dag(single(task)).unwrap());
        assert_eq!(status.progress.failed_task_attempt_count, 4);
        assert!(status.diagnostics.concat().contains("timed out after 5 ms"));
    }
}

#[test]
fn a_mismatch_of_types_or_names_says_what_was_expected() {
    let reading = |read: fn(&TaskContext) -> TaskResult| Vertex::new("Reader").processor(read);
    let as_numbers =
        reading(|ctx| Ok(ctx.input::<u32, u32>("Writer")?.try_for_each(|pair| pair.map(drop))?));
    assert_fails(
        pair(shuffle(), as_numbers.clone()),
        "a key from \"Writer\": expected an integer that fits u32, found \"key\"",
    );
    let as_text = reading(|ctx| {
        Ok(ctx.grouped_input::<&str, &str>("Writer")?.try_for_each(|group| group.map(drop))?)
    });
    assert_fails(pair(shuffle().ordered(), as_text), "a value from \"Writer\": expected a string");
    assert_fails(pair(shuffle().ordered(), as_numbers), "read it with grouped_input");
    let misspelt = reading(|ctx| ctx.input::<&str, u32>("Writr").map(drop));
    assert_fails(pair(shuffle(), misspelt), "did you mean \"Writer\"?");
    let joining_text = shuffle().combine_with(|a: String, b| a + &b);
    assert_fails(pair(joining_text, Vertex::new("Reader")), "expected a string, found 1");
}

#[test]
fn output_is_refused_before_success_and_in_the_wrong_type() {
    let client = Session::default().submit_dag(word_count()).unwrap();
    assert_matches!(client.output::<(u32, String)>("Report"), Err(Error::IllegalState(_)));
    wait(&client);
    assert!(client.output::<(u32, String)>("Report").unwrap().concat().contains(&(4, "to".into())));
    let error = client.output::<(String, u32)>("Report").unwrap_err().to_string();
    assert!(error.starts_with("expected a string, found "), "{error}");
    assert!(
        client.output::<()>("Reprt").unwrap_err().to_string().contains("did you mean \"Report\"?")
    );
}

#[test]
fn the_output_of_a_failed_dag_gives_the_error_with_its_sources() {
    #[derive(Debug)]
    struct BadRow(&'static str, std::num::ParseIntError);
    impl std::fmt::Display for BadRow {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str(self.0)
        }
    }
    impl std::error::Error for BadRow {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(&self.1)
        }
    }
    let whole = "bad row: invalid digit found in string";
    for shown in ["bad row", whole] {
        let task = Vertex::new("Task")
            .processor(move |ctx| ctx.emit("x".parse::<u32>().map_err(|e| BadRow(shown, e))?));
        let client = Session::default().submit_dag(single(task)).unwrap();
        wait(&client);
        let error = client.output::<u32>("Task").unwrap_err().to_string();
        assert!(error.contains(&format!("has output: {whole}\n")), "{error}");
    }
}

#[test]
fn a_source_with_records_needs_a_task() {
    let submit = |vertex: Vertex| {
        Session::default().submit_dag(Dag::new("idle").vertex(vertex.parallelism(0)))
    };
    for vertex in [Vertex::new("Load").source([1]), Vertex::new("Load").text("a")] {
        let error = submit(vertex).unwrap_err().to_string();
        assert!(error.contains("\"Load\" has parallelism 0, so no task would read"), "{error}");
    }
    for vertex in [Vertex::new("Load").source([0; 0]), Vertex::new("Load").text("\u{feff}")] {
        assert_eq!(wait(&submit(vertex).unwrap()).state, DagState::Succeeded);
    }
}

#[test]
fn sleeps_follow_each_other_or_overlap_on_the_session_clock() {
    let task = Vertex::new("Task").async_processor(|ctx| async move {
        ctx.sleep(60_000).await;
        futures::future::join(ctx.sleep(30_000), ctx.sleep(20_000)).await;
        ctx.spend(5);
        Ok(())
    });
    let session = session(SessionOptions { costs: Costs::FREE, ..SessionOptions::default() });
    assert_eq!(wait(&session.submit_dag(single(task)).unwrap()).end_ms, Some(90_005.into()));
}

#[test]
fn a_wait_after_a_kill_drops_the_futures_and_tells_the_listeners() {
    let (session, held, heard) = (Session::default(), Rc::new(()), Rc::new(RefCell::new(None)));
    let (weak, last) = (Rc::downgrade(&held), heard.clone());
    session.subscribe(move |notice| *last.borrow_mut() = Some(notice.clone())).unwrap();
    let task = Vertex::new("Task").async_processor(move |ctx| {
        let held = weak.upgrade();
        async move {
            ctx.sleep(60_000).await;
            ctx.emit(held.is_some())
        }
    });
    let client = session.submit_dag(single(task)).unwrap();
    client.await_dag_status(&[], 1000).unwrap();
    assert_eq!(Rc::strong_count(&held), 2);
    client.try_kill_dag();
    assert_eq!(wait(&client).state, DagState::Killed);
    assert_eq!(Rc::strong_count(&held), 1);
    assert_matches!(*heard.borrow(), Some(Notice::Dag { state: DagState::Killed, .. }));
}

#[test]
fn a_task_can_call_its_session_but_not_wait_for_it() {
    let session = session(SessionOptions::default());
    let (inner, own) = (Rc::new(RefCell::new(None)), session.clone());
    let submitted = inner.clone();
    let task = Vertex::new("Task").processor(move |ctx| {
        let client = own.submit_dag(word_count())?;
        ctx.emit(client.wait_for_completion(&[]).unwrap_err().to_string())?;
        ctx.emit(client.dag_status(&[])?.state.name())?;
        *submitted.borrow_mut() = Some(client);
        Ok(())
    });
    let outer = session.submit_dag(single(task)).unwrap();
    wait(&outer);
    let emitted = outer.output::<String>("Task").unwrap();
    assert_eq!(emitted, [["a task cannot wait for a job of its own session", "RUNNING"]]);
    assert_eq!(wait(&inner.take().unwrap()).state, DagState::Succeeded);
}

#[test]
fn a_task_or_a_commit_can_kill_its_dag_or_close_its_session() {
    for stop in [Session::kill_all, Session::close] {
        for from_commit in [false, true] {
            let session = session(SessionOptions::default());
            let own = session.clone();
            let stopping = move || {
                stop(&own);
                Ok(())
            };
            let task = match from_commit {
                true => Vertex::new("Task").commit(move |_| stopping()),
                false => Vertex::new("Task").processor(move |ctx| stopping().and(ctx.emit(1))),
            };
            assert_eq!(wait(&session.submit_dag(single(task)).unwrap()).state, DagState::Killed);
            assert_eq!(session.metrics().stored_bytes, 0);
        }
    }
}

#[test]
fn a_client_outlives_its_closed_session() {
    let session = Session::default();
    let client = session.submit_dag(word_count()).unwrap();
    let (status, output) = (wait(&client), client.output::<(u32, String)>("Report").unwrap());
    session.close();
    assert_eq!((wait(&client), client.output("Report").unwrap()), (status, output));
    assert_eq!(client.rerun(&Rerun::default()), Err(Error::Closed));
    assert_eq!(session.submit_dag(word_count()).unwrap_err(), Error::Closed);
}

#[test]
fn a_chain_of_10_000_vertices_survives_a_kill_a_rerun_and_the_loss_of_everything() {
    let name = |index: u32| format!("v{index}");
    let mut dag = single(Vertex::new("v0").source([("key", 1)]).builtin(Builtin::Identity));
    for index in 1..10_000 {
        dag = dag.vertex(Vertex::new(&name(index)).builtin(Builtin::Identity));
        dag = dag.edge(Edge::one_to_one(&name(index - 1), &name(index)));
    }
    let session = Session::default();
    assert_eq!(session.dry_run(&dag).unwrap().critical_path.len(), 10_000);
    session.inject(Fault::kill_dag().at_progress(0.5)).unwrap();
    let client = session.submit_dag(dag).unwrap();
    assert_eq!(wait(&client).progress.killed_task_count, 5000);

    session.inject(Fault::kill_container(0).at_progress(0.9999)).unwrap();
    client.rerun(&Rerun { failed_only: true, ..Rerun::default() }).unwrap();
    assert_eq!(wait(&client).progress.failed_task_attempt_count, 9999);
    assert_eq!(client.output::<(String, u32)>("v9999").unwrap(), [[("key".into(), 1)]]);
}
