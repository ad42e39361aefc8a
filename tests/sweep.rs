//! The sweep and the assertions, through the Rust API.
#![cfg(not(target_arch = "wasm32"))]

use dagling::history::ReasonKind;
use dagling::rdd::Rdd;
use dagling::testing::*;
use dagling::{Dag, DagClient, Edge, Fault, Result, Session, SessionOptions, Vertex};
use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

fn pairs(session: &Session) -> Rdd<(u32, f64)> {
    session.spark_context().parallelize((1..=24).map(|n| (n % 3, f64::from(n * n))), None)
}

/// Checks the finding, and that its options replay it.
#[track_caller]
fn check<T: Debug + PartialEq>(cause: Cause, sentence: &str, job: impl Fn(&Session) -> Result<T>) {
    let report = sweep(&job).unwrap();
    assert!(report.message.contains(sentence), "{}", report.message);
    let found = report.counterexample.unwrap();
    assert_eq!(found.cause, cause);
    assert_eq!(job(&Session::default()).unwrap(), found.expected.answer);
    assert_eq!(job(&Session::new(found.options).unwrap()).unwrap(), found.actual.unwrap().answer);
}

fn panic_of(code: impl FnOnce()) -> String {
    *catch_unwind(AssertUnwindSafe(code)).unwrap_err().downcast().unwrap()
}

/// Each key's letters go over an ordered edge, and are joined after `arrange` has seen them.
fn join_letters(session: &Session, arrange: fn(&mut [&str])) -> Result<DagClient> {
    let source = ["a", "b", "c", "d", "e", "f"].into_iter().zip([0, 1].into_iter().cycle());
    let map = Vertex::new("Map").parallelism(3).source(source).processor(|ctx| {
        for pair in ctx.source::<(&str, u32)>() {
            let (letter, key) = pair?;
            ctx.output("Join")?.write(key, letter)?;
        }
        Ok(())
    });
    let join = Vertex::new("Join").parallelism(2).processor(move |ctx| {
        for group in ctx.grouped_input::<u32, &str>("Map")? {
            let mut letters = group?.1;
            arrange(&mut letters);
            ctx.emit(letters.concat())?;
        }
        Ok(())
    });
    let edge = Edge::scatter_gather("Map", "Join").ordered();
    let client = session.submit_dag(Dag::new("letters").vertex(map).vertex(join).edge(edge))?;
    client.wait_for_completion(&[])?;
    Ok(client)
}

#[test]
fn a_reducer_that_is_not_associative() {
    let (cause, sentence) = (Cause::Partitioning, "is not associative");
    check(cause, sentence, |session| {
        session.spark_context().parallelize(1..=6, 1).reduce(|a, b| a - b)
    });
    check(cause, sentence, |session| {
        pairs(session).reduce_by_key(|a, b| (a + b) / 2.0, None).collect()
    });
}

#[test]
fn a_reducer_that_is_not_commutative() {
    let (cause, sentence) = (Cause::Order, "its reducer is not commutative.");
    let words = |session: &Session| pairs(session).map_values(|n| n.to_string());
    check(cause, sentence, |session| words(session).values().reduce(|a, b| a + &b));
    check(cause, sentence, |session| words(session).reduce_by_key(|a, b| a + &b, None).collect());
}

#[test]
fn reliance_on_the_order_of_values() {
    let (cause, sentence) = (Cause::Order, "relies on the order of a key's values");
    check(cause, sentence, |session| {
        pairs(session).group_by_key(None).map_values(|all| all[0]).collect()
    });
    check(cause, sentence, |session| join_letters(session, |_| {})?.output::<String>("Join"));
}

#[test]
fn a_random_partition_key() {
    check(Cause::Faults, "a partition key is random", |session| {
        let random = std::cell::RefCell::new(fastrand::Rng::with_seed(1));
        let keyed = session
            .spark_context()
            .range(0, 200, 1, None)
            .key_by(move |_| random.borrow_mut().u32(0..4));
        keyed.partition_by(4).values().collect()
    });
}

#[test]
fn an_accumulator_in_a_transformation() {
    for shuffles in [false, true] {
        check(Cause::Faults, "an accumulator is updated in a transformation", |session| {
            let seen = session.spark_context().long_accumulator();
            let in_task = seen.clone();
            let counted = pairs(session).map(move |pair| {
                in_task.add(1);
                pair
            });
            if shuffles { counted.partition_by(2) } else { counted }.count()?;
            Ok(seen.value())
        });
    }
}

#[test]
fn a_panic_is_a_finding_only_under_a_variation() {
    let job = |session: &Session| {
        join_letters(session, |_| {})?.output::<String>("Join").inspect(|output| {
            assert!(output.concat().contains(&"ace".into()), "out of order");
        })
    };
    let report = sweep(job).unwrap();
    assert!(panic_of(|| report.assert_ok()).starts_with("The job fails when values reach edge"));
    assert!(report.counterexample.unwrap().actual.unwrap_err().contains("out of order"));
    assert!(sweep(|session| session.spark_context().empty_rdd::<u32>().first()).is_err());
}

#[test]
fn correct_jobs_raise_no_alarm() {
    fn passes<T: Debug>(job: impl Fn(&Session) -> Result<T>) {
        let checked = |session: &Session| {
            session.check_invariants();
            job(session)
        };
        let report = Sweep::default().runs(30).run(checked).unwrap();
        report.assert_ok();
        assert_eq!(report.runs, 30);
    }
    passes(|session| join_letters(session, |letters| letters.sort())?.output::<String>("Join"));
    passes(|session| {
        pairs(session).map_values(f64::recip).reduce_by_key(|a, b| a + b, None).collect()
    });
    passes(|session| pairs(session).count_by_key());
    passes(|session| pairs(session).values().map(f64::sqrt).stats());
    passes(|session| pairs(session).group_by_key(None).flat_map_values(|all| all).collect());
    passes(|session| pairs(session).group_by_key(None).flat_map_values(|all| all).take(2));
    passes(|session| pairs(session).glom().collect());
    passes(|session| pairs(session).sample(false, 0.5, None).collect());
    passes(|session| pairs(session).zip_with_unique_id().collect());
    passes(|session| pairs(session).zip_with_index().collect());
    passes(|session| pairs(session).repartition(3).first());
    passes(|session| pairs(session).num_partitions());
    passes(|session| pairs(session).distinct(None).to_debug_string());
    passes(|session| {
        let total = session.spark_context().double_accumulator();
        let in_task = total.clone();
        pairs(session).partition_by(2).foreach(move |(_, n)| in_task.add(n / 7.0))?;
        Ok(total.value())
    });
}

#[test]
fn runs_read_real_files_and_save_to_scratch_files() {
    let folder = format!("{}/sweep", env!("CARGO_TARGET_TMPDIR"));
    let (input, output) = (format!("{folder}/in.txt"), format!("{folder}/out"));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(&input, (1..=40).map(|n| format!("{}\n", n * n)).collect::<String>()).unwrap();
    let saving = |reduce: fn(f64, f64) -> f64| {
        sweep(|session| {
            let context = session.spark_context();
            let numbers = context.text_file(&input, None).map(|line| (0, line.parse().unwrap()));
            numbers.reduce_by_key(reduce, None).values().save_as_text_file(&output)?;
            context.text_file(&output, None).count()
        })
    };
    saving(|a, b| a + b).unwrap().assert_ok();
    let found = saving(|a, b| a - b).unwrap().counterexample.unwrap();
    assert_eq!((found.cause, found.expected.answer), (Cause::Partitioning, 1));
    assert_ne!(found.expected.saved, found.actual.unwrap().saved);
    assert!(!std::fs::exists(output).unwrap());
}

#[test]
fn the_comparison_can_be_replaced() {
    let calls = Cell::new(0);
    let job = |session: &Session| pairs(session).group_by_key(None).collect();
    let report = Sweep::default().runs(9).run_comparing(job, |expected, actual| {
        calls.set(calls.get() + 1);
        expected.answer.len() == actual.answer.len()
    });
    assert!(report.unwrap().ok() && !sweep(job).unwrap().ok());
    assert_eq!(calls.get(), 9);
}

#[test]
fn answers_are_the_same_up_to_row_order_and_rounding() {
    assert!(same_answer(&[1, 2, 2], &[2, 1, 2]));
    assert!(!same_answer(&[1, 2, 2], &[2, 1, 1]));
    assert!(!same_answer(&[[1, 2]], &[[2, 1]]));
    assert!(!same_answer(&(1, 2), &(2, 1)));
    assert!(same_answer(&[("a", 0.1 + 0.2), ("b", 0.0)], &[("b", 0.1 + 0.2 - 0.3), ("a", 0.3)]));
    assert!(same_answer(&[5e-7 + 1e-20, 7.0], &[7.0, 5e-7 - 1e-20]));
    assert!(same_answer(&1.0000000000000002e20, &1e20));
    assert!(!same_answer(&0.3, &0.300001));
    assert!(!same_answer(&1_700_000_000_000u64, &1_700_000_000_001));
    assert!(!same_answer("version 1.10", "version 1.1"));
    assert!(!same_answer(&["a, b", "c"], &["b, a", "c"]));
    assert!(!same_answer(&["\"], [", "x y"], &["\"], [", "xy"]));
    let map = |shift| (0..50).map(|n| (n, n + shift)).collect::<HashMap<_, _>>();
    assert!(same_answer(&(map(0), 1), &(map(0), 1)) && !same_answer(&map(0), &map(1)));
}

#[test]
fn assertions_say_what_they_found() {
    let faults = vec![Fault::fail_attempt("Map", 1)];
    let session = Session::new(SessionOptions { faults, ..SessionOptions::default() }).unwrap();
    let client = join_letters(&session, |_| {}).unwrap();
    assert_eq!(reruns(&client)[0].reasons, [ReasonKind::Retry]);
    assert_reran(&client, &[("Map", 1)]);
    assert!(panic_of(|| assert_reran(&client, &[])).contains(r#"are {("Map", 1)}"#));

    let sums = pairs(&session).reduce_by_key(|a, b| a + b, None);
    assert_eq!((sums.count().unwrap(), sums.count().unwrap()), (3, 3));
    assert_shuffles(&client, 1..=1);
    assert!(panic_of(|| assert_shuffles(&session, ..2)).contains("shuffles is 2"));

    assert_counter(&client, "TaskCounter", "REDUCE_INPUT_GROUPS", 2.0..=2.0);
    let at_most_one = |name| panic_of(|| assert_counter(&client, "TaskCounter", name, ..=1.0));
    assert!(at_most_one("REDUCE_INPUT_GROUPS").contains("is 2, but should be"));
    assert!(at_most_one("REDUCE_GROUPS").contains("there is no counter"));
}
