//! Seeded simulations of whole sessions: random jobs, faults and operator's verbs.
//!
//! `DAGLING_SEEDS` is how many seeds to run and `DAGLING_FIRST_SEED` is where to start.
#![cfg(not(target_arch = "wasm32"))]

mod code;
mod job;
mod ledger;
mod lineage;
mod plain;
mod run;
mod scenario;
mod verdict;

use lineage::LineageSimulation;
use run::{Seen, Simulation};
use scenario::Scenario;
use std::panic::{AssertUnwindSafe, catch_unwind};

const DEFAULT_SEEDS: u64 = 2000;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| {
        value.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {value:?}"))
    })
}

/// `play` gives the story of a seed that fails. Returns how many seeds ran.
fn for_each_seed(mut play: impl FnMut(u64) -> Result<(), String>) -> u64 {
    let (first, count) =
        (setting("DAGLING_FIRST_SEED", 0), setting("DAGLING_SEEDS", DEFAULT_SEEDS));
    for (seed, done) in (first..first + count).zip(1..) {
        if let Err(story) = play(seed) {
            panic!(
                "{story}\nseed {seed} failed; repeat it with DAGLING_FIRST_SEED={seed} DAGLING_SEEDS=1"
            );
        }
        if done % 50_000 == 0 || done == count {
            println!("{done} seeds passed");
        }
    }
    count
}

#[test]
fn dags_keep_the_invariants_and_give_the_plain_answer() {
    let mut seen = Seen::default();
    let count = for_each_seed(|seed| {
        let simulation = Simulation::new(Scenario::new(seed));
        catch_unwind(AssertUnwindSafe(|| simulation.play(&mut seen)))
            .map_err(|_| simulation.story())
    });
    println!("{seen:#?}");
    if count >= DEFAULT_SEEDS {
        seen.assert_varied();
    }
}

#[test]
fn rdd_jobs_keep_the_invariants_and_every_record() {
    for_each_seed(|seed| {
        let simulation = LineageSimulation::new(seed);
        catch_unwind(AssertUnwindSafe(|| simulation.play())).map_err(|_| simulation.story())
    });
}
