//! Counts the words of a text file, most frequent first, and shows the DAG's counters on stderr.
//!
//!     cargo run --example word_count -- FILE

use dagling::{Combine, Dag, DagState, Edge, Session, StatusOption, Vertex};
use std::error::Error;
use std::io::{BufWriter, ErrorKind, Write, stdout};
use std::process::ExitCode;

fn word_count(text: Vec<u8>) -> Dag {
    let tokenizer = Vertex::new("Tokenizer").parallelism(4).text(text).processor(|ctx| {
        let out = ctx.output("Summation")?;
        for line in ctx.source::<&str>() {
            line?.split_ascii_whitespace().try_for_each(|word| out.write(word, 1))?;
        }
        Ok(())
    });
    let summation = Vertex::new("Summation").parallelism(2).processor(|ctx| {
        for group in ctx.grouped_input::<&str, u64>("Tokenizer")? {
            let (word, counts) = group?;
            ctx.emit((word, counts.iter().sum::<u64>()))?;
        }
        Ok(())
    });
    let shuffle = Edge::scatter_gather("Tokenizer", "Summation").ordered().combine(Combine::Sum);
    Dag::new("wordcount").vertex(tokenizer).vertex(summation).edge(shuffle)
}

fn run(text: Vec<u8>) -> Result<(), Box<dyn Error>> {
    let client = Session::default().submit_dag(word_count(text))?;
    let status = client.wait_for_completion(&[StatusOption::GetCounters])?;
    if status.state != DagState::Succeeded {
        return Err(status.diagnostics.join("\n").into());
    }
    let mut counts: Vec<(String, u64)> = client.output("Summation")?.concat();
    counts.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));

    let mut out = BufWriter::new(stdout().lock());
    let printed = counts.iter().try_for_each(|(word, count)| writeln!(out, "{word}\t{count}"));
    // A reader such as `head` may have seen enough.
    if let Err(error) = printed.and_then(|()| out.flush())
        && error.kind() != ErrorKind::BrokenPipe
    {
        return Err(error.into());
    }
    eprintln!("{}", status.counters.unwrap_or_default());
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [path] = arguments.as_slice() else {
        eprintln!("usage: cargo run --example word_count -- FILE");
        return ExitCode::from(2);
    };
    match std::fs::read(path).map(run) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
        Err(error) => {
            eprintln!("cannot read {}: {error}", path.display());
            ExitCode::from(2)
        }
    }
}
