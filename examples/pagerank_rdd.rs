//! PageRank with RDDs. Give it a file with a link on each line, `from to`, or let it use its own.

use dagling::{ListOptions, Session, TaskError};

const ROUNDS: u32 = 10;
const LINKS: &str = "home docs\nhome blog\nhome shop\ndocs home\ndocs faq\nblog home\nblog docs\n\
                     shop blog\nfaq docs";

fn main() -> dagling::Result<()> {
    let session = Session::default();
    let sc = session.spark_context();
    let lines = match std::env::args().nth(1) {
        Some(path) => sc.text_file(&path, None),
        None => sc.parallelize(LINKS.lines().map(String::from), 2),
    };
    let edges = lines.filter(|line| !line.trim().is_empty()).try_map(|line| {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [from, to] => Ok((from.to_string(), to.to_string())),
            _ => Err(TaskError::fatal("a link is two names")),
        }
    });

    // The links stay on one partitioner, so no round's join needs a shuffle.
    let links = edges.distinct(None).group_by_key(None).set_name("links").cache();
    let mut ranks = links.map_values(|_| 1.0);
    for _ in 0..ROUNDS {
        let shares = links.join(&ranks, None).flat_map(|(page, (targets, rank))| {
            let share = rank / targets.len() as f64;
            // The zero keeps a page that nothing links to.
            targets.into_iter().map(move |target| (target, share)).chain([(page, 0.0)])
        });
        ranks = shares.reduce_by_key(|a, b| a + b, None).map_values(|sum| 0.15 + 0.85 * sum);
    }
    for (page, rank) in ranks.top_by(10, |a, b| a.1.total_cmp(&b.1))? {
        println!("{rank:.4}  {page}");
    }

    let job = &session.list_dags(&ListOptions::default())?.dags[0];
    let stages = session.dag_client(&job.id)?.stages();
    let shuffled: u64 = stages.iter().map(|stage| stage.shuffle_write_records).sum();
    println!("{}: {} stages, {shuffled} records shuffled", job.name, stages.len());
    Ok(())
}
