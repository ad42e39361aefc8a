//! Lets the second step of a pipeline fail, mends the cause, and reruns only what did not succeed.
//!
//!     cargo run --example rerun

use dagling::{Dag, Edge, Rerun, Session, TaskError, Vertex};
use std::cell::Cell;
use std::rc::Rc;

fn main() -> dagling::Result<()> {
    let exchange_rate = Rc::new(Cell::new(None));
    let orders = [("tea", 12), ("rice", 30), ("tea", 8), ("salt", 2)];
    let read = Vertex::new("Read").parallelism(2).source(orders).processor(|ctx| {
        println!("reading slice {}", ctx.task_index());
        for order in ctx.source::<(&str, u32)>() {
            let (item, amount) = order?;
            ctx.output("Convert")?.write(item, amount)?;
        }
        Ok(())
    });
    let known_rate = exchange_rate.clone();
    let convert = Vertex::new("Convert").parallelism(1).processor(move |ctx| {
        let rate: f64 = known_rate.get().ok_or_else(|| TaskError::fatal("no exchange rate"))?;
        for group in ctx.grouped_input::<&str, f64>("Read")? {
            let (item, amounts) = group?;
            ctx.emit((item, amounts.iter().sum::<f64>() * rate))?;
        }
        Ok(())
    });
    let shuffle = Edge::scatter_gather("Read", "Convert").ordered();
    let dag = Dag::new("revenue").vertex(read).vertex(convert).edge(shuffle);

    let client = Session::default().submit_dag(dag)?;
    let status = client.wait_for_completion(&[])?;
    let why = client.task("Convert", 0)?.diagnostics.join(", ");
    println!("run {} {}: {why}", status.run, status.state);

    exchange_rate.set(Some(1.5));
    client.rerun(&Rerun { failed_only: true, ..Rerun::default() })?;
    let status = client.wait_for_completion(&[])?;
    let revenue: Vec<(String, f64)> = client.output("Convert")?.concat();
    println!("run {} {}: {revenue:?}", status.run, status.state);
    Ok(())
}
