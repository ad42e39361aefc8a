//! Sums of counters, which are kept from one status call to the next.

mod common;

use common::*;
use dagling::*;

#[test]
fn polled_counters_are_the_sums_over_the_tasks_at_every_moment() {
    let faults = [Fault::random(0.3), Fault::kill_container(1).at_progress(0.6)];
    let options = with_faults(faults);
    let session = session(SessionOptions { speculation: true, max_failed_attempts: 20, ..options });
    let vertex = |name| {
        let tenths = |ctx: &TaskContext| f64::from(ctx.task_index()) / 10.0;
        Vertex::new(name)
            .parallelism(30)
            .processor(move |ctx| Ok(ctx.increment("G", "n", tenths(ctx))?))
    };
    let dag = Dag::new("sums").vertex(vertex("A")).vertex(vertex("B"));
    let client = session.submit_dag(dag.edge(Edge::scatter_gather("A", "B"))).unwrap();

    let check = |status: DagStatus| {
        let (counters, tasks) =
            (status.counters.unwrap(), ["A", "B"].map(|name| client.tasks(name).unwrap()));
        let sum = |tasks: &Vec<history::TaskStatus>| {
            tasks.iter().filter_map(|task| task.counters.get("G", "n")).reduce(|a, b| a + b)
        };
        assert_eq!(counters.get("G", "n"), tasks.iter().filter_map(sum).reduce(|a, b| a + b));
        let attempts = || tasks.iter().flatten().flat_map(|task| &task.attempts);
        let launched = attempts().filter(|attempt| attempt.start_ms.is_some()).count();
        assert_eq!(
            counters.get("DAGCounter", "TOTAL_LAUNCHED_TASKS").unwrap_or(0.0),
            launched as f64
        );
        attempts().any(|attempt| attempt.lost_ms.is_some())
    };
    while !client.state().is_completed() {
        check(client.await_dag_status(&[StatusOption::GetCounters], 20).unwrap());
    }
    assert_eq!(client.state(), DagState::Succeeded);
    assert!(check(wait(&client)), "the run took back counts that had been added");
}
