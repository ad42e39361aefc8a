//! Runs a DAG with one slow attempt, without speculation and then with it.
//!
//!     cargo run --example straggler

use dagling::{Dag, Fault, Session, SessionOptions, StatusOption, Vertex};

fn main() -> dagling::Result<()> {
    for speculation in [false, true] {
        let faults = vec![Fault::slow_attempt("Work", 5, 60_000)];
        let session = Session::new(SessionOptions { speculation, faults, ..Default::default() })?;
        let work = Vertex::new("Work").parallelism(8).processor(|ctx| {
            ctx.spend(950);
            Ok(())
        });
        let client = session.submit_dag(Dag::new("straggler").vertex(work))?;
        let status = client.wait_for_completion(&[StatusOption::GetCounters])?;

        let counters = status.counters.unwrap_or_default();
        let wasted = counters.get("DAGCounter", "DURATION_WASTED_TASKS_MILLIS").unwrap_or(0.0);
        println!("speculation {speculation}: {} modelled, {wasted} ms wasted", session.now());
        for attempt in client.task("Work", 5)?.attempts {
            let why = attempt.reason.map_or("The first attempt.".into(), |reason| reason.text);
            println!("  {} {}. {why}", attempt.id, attempt.state);
        }
    }
    Ok(())
}
