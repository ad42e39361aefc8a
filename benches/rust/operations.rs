//! Status calls, saved runs and the sweep. Each answers with the size that it has seen.

use crate::{Reply, timed};
use dagling::testing::Sweep;
use dagling::{Dag, DagClient, Edge, History, Result, Session, StatusOption, Vertex};

#[derive(serde::Deserialize)]
pub struct Request {
    work: String,
    size: u32,
}

const COUNTERS: &[StatusOption] = &[StatusOption::GetCounters];
const POLL_MS: u32 = 500;

fn submit(session: &Session, tasks: u32) -> Result<DagClient> {
    let counting = |name| {
        let vertex = Vertex::new(name).parallelism(tasks / 2);
        vertex.processor(|ctx| Ok(ctx.increment("Bench", "TASKS", 1)?))
    };
    let dag = Dag::new("counted").vertex(counting("First")).vertex(counting("Second"));
    session.submit_dag(dag.edge(Edge::one_to_one("First", "Second")))
}

fn counted(status: dagling::DagStatus) -> u32 {
    let count = status.counters.and_then(|counters| counters.get("Bench", "TASKS"));
    count.unwrap_or_default() as u32
}

pub fn serve(&Request { ref work, size }: &Request) -> Reply {
    let session = Session::default();
    let finished = || {
        let client = submit(&session, size).expect("the DAG is valid");
        client.wait_for_completion(&[]).expect("the DAG ends");
        client
    };
    match work.as_str() {
        "run" => timed(|| Ok(counted(finished().dag_status(COUNTERS)?)), Reply::from),
        "poll" => timed(|| poll(&submit(&session, size)?), Reply::from),
        "tasks" => {
            let client = finished();
            timed(|| Ok(client.tasks("First")?.len() + client.tasks("Second")?.len()), Reply::from)
        }
        "save and load" => {
            let id = finished().dag_status(&[]).expect("the DAG is known").id;
            timed(|| save_and_load(&session, &id), Reply::from)
        }
        "sweep" => timed(|| sweep(size), Reply::from),
        other => panic!("there is no work {other}"),
    }
}

fn poll(client: &DagClient) -> Result<u32> {
    loop {
        let status = client.await_dag_status(COUNTERS, POLL_MS)?;
        if status.is_completed {
            return Ok(counted(status));
        }
    }
}

fn save_and_load(session: &Session, id: &str) -> Result<u32> {
    let json = serde_json::to_string(&session.export_history()?).expect("a run is JSON data");
    let history = History::load(serde_json::from_str(&json).expect("a run reads back"))?;
    Ok(counted(history.dag_client(id, history.end())?.dag_status(COUNTERS)?))
}

/// The job of benches/jobs/three-stages.mjs.
fn sweep(records: u32) -> Result<u32> {
    let keys = records / 10 + 1;
    let pairs: Vec<_> =
        (0..records).map(|row| (format!("key{}", row * 37 % keys), u64::from(row))).collect();
    let report = Sweep::default().run(|session| {
        let sums = session.spark_context().parallelize(pairs.clone(), None);
        let sums = sums.reduce_by_key(|a, b| a + b, None).map(|(_, sum)| (sum % 7, sum));
        sums.group_by_key(None).map_values(|sums| sums.into_iter().max()).collect()
    })?;
    report.assert_ok();
    Ok(records)
}
