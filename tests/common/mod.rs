//! What the Rust tests share. Each test file uses a part of it.
#![allow(dead_code)]

use dagling::history::ReasonKind;
use dagling::*;

/// A session that checks its master after every event.
pub fn session(options: SessionOptions) -> Session {
    let session = Session::new(options).unwrap();
    session.check_invariants();
    session
}

pub fn with_faults(faults: impl IntoIterator<Item = Fault>) -> SessionOptions {
    SessionOptions { faults: faults.into_iter().collect(), ..SessionOptions::default() }
}

pub fn wait(client: &DagClient) -> DagStatus {
    client.wait_for_completion(&[StatusOption::GetCounters]).unwrap()
}

/// The reason for each attempt after a task's first, by task.
pub fn reasons(client: &StatusClient, vertex: &str) -> Vec<Vec<ReasonKind>> {
    let of_task = |task: history::TaskStatus| {
        task.attempts.into_iter().filter_map(|attempt| Some(attempt.reason?.kind)).collect()
    };
    client.tasks(vertex).unwrap().into_iter().map(of_task).collect()
}

pub fn word_count() -> Dag {
    let lines = ["to be or not to be", "that is the question", "to sleep", "perchance to dream"];
    Dag::new("wordcount")
        .vertex(Vertex::new("Tokenizer").parallelism(3).source(lines).builtin(Builtin::Tokenize))
        .vertex(Vertex::new("Summation").parallelism(2).builtin(Builtin::Sum))
        .vertex(Vertex::new("Report").builtin(Builtin::Swap))
        .edge(Edge::scatter_gather("Tokenizer", "Summation").ordered().combine(Combine::Sum))
        .edge(Edge::one_to_one("Summation", "Report"))
}

/// A run whose history has most kinds of event and attempt in it.
pub fn eventful_run() -> SavedRun {
    let faults = [
        Fault::fail_attempt("Tokenizer", 0).in_dag(1),
        Fault::slow_attempt("Tokenizer", 2, 900).in_dag(1),
        Fault::kill_container(1).at_progress(0.5).in_dag(1),
        Fault::restart_master(200).at_progress(0.8).in_dag(1),
        Fault::random(0.3).in_dag(2),
    ];
    let options =
        SessionOptions { seed: 7, containers: 3, speculation: true, ..with_faults(faults) };
    let session = session(SessionOptions { dag_priority: DagPriority::Concurrent, ..options });
    let dice = Vertex::new("Dice").parallelism(3).max_failed_percent(50.0).async_processor(
        |ctx| async move {
            let roll = (ctx.random() * 6.0) as u32 + 1;
            ctx.sleep(roll * 7).await;
            ctx.log(format!("rolled {roll}"));
            ctx.increment("dice", "sum", ctx.random())?;
            ctx.output("Total")?.write(roll, ctx.task_index())?;
            if ctx.task_index() == 1 { Err(TaskError::fatal("loaded")) } else { Ok(()) }
        },
    );
    let total = Vertex::new("Total").parallelism(4).builtin(Builtin::Identity).commit(|_| Ok(()));
    let game = Dag::new("game")
        .vertex(dice)
        .vertex(total.auto_parallelism(AutoParallelism::default()))
        .edge(Edge::scatter_gather("Dice", "Total"))
        .container_group("casino")
        .breakpoint("Total")
        .sla(Sla { should_end_ms: 600.into(), ..Sla::default() });
    let [words, game] = [word_count(), game].map(|dag| session.submit_dag(dag).unwrap());
    assert_eq!(wait(&game).state, DagState::Suspended);
    game.resume();
    words.rerun(&Rerun { skip: vec!["Summation".into()], ..Rerun::default() }).unwrap();
    assert_eq!([wait(&words).state, wait(&game).state], [DagState::Succeeded; 2]);
    session.export_history().unwrap()
}
