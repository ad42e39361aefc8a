//! Seeded damage to saved runs, job filters and Python's keys, which must give errors and never panics.

mod common;

use dagling::*;
use fastrand::Rng;
use serde_json::{Value, json};
use std::assert_matches;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

/// `DAGLING_SEEDS` makes a longer run.
fn seeds() -> u64 {
    std::env::var("DAGLING_SEEDS").map_or(1500, |count| count.parse().unwrap())
}

/// Changes one thing, most often inside an event or in the order of events.
fn damage(rng: &mut Rng, run: &mut Value, intact: &Value) {
    let events_of = |rng: &mut Rng| format!("/dags/{}/events", rng.usize(..2));
    let donors = intact.pointer(&events_of(rng)).unwrap().as_array().unwrap();
    let donor = rng.choice(donors).unwrap()[1].clone();
    if rng.u32(..20) == 0 {
        return damage_within(rng, run);
    }
    let Some(Value::Array(events)) = run.pointer_mut(&events_of(rng)) else { return };
    // The plan is one event of many, and everything else refers to it.
    let index = if rng.u32(..6) == 0 { 0 } else { rng.usize(..events.len().max(1)) };
    let Some(at) = events.get(index).and_then(|entry| entry.get(0)).cloned() else { return };
    let rare = [
        json!({ "skipped": [rng.u32(..3), [[rng.u32(..3), rng.u32(..5)]]] }),
        json!({ "resized": [rng.u32(..3), rng.u32(..4)] }),
        json!({ "taskFailed": [rng.u32(..3), rng.u32(..4)] }),
        json!({ "rerun": [rng.u32(..4)] }),
    ];
    match rng.u32(..8) {
        0 => drop(events.remove(index)),
        1 => events.insert(index + 1, json!([at, donor])),
        2 => events.insert(index + 1, json!([at, rng.choice(rare)])),
        3 => events.truncate(index),
        _ => damage_within(rng, &mut events[index]),
    }
}

fn damage_within(rng: &mut Rng, value: &mut Value) {
    let children: Vec<&mut Value> = match value {
        _ if rng.u32(..30) == 0 => Vec::new(),
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(child) = rng.choice(children) {
        return damage_within(rng, child);
    }
    let numbers =
        [json!(0), json!(1), json!(2), json!(5), json!(u32::MAX), json!(1e300), json!(-1)];
    let others =
        [json!(null), json!([]), json!(true), json!("KILLED"), json!("OUTPUT_LOST"), json!("Dice")];
    *value = if value.is_number() { rng.choice(numbers) } else { rng.choice(others) }.unwrap();
}

/// Every status call, whether it answers or refuses.
fn ask_everything(history: &History, at: Time) {
    let options = [StatusOption::GetCounters, StatusOption::GetMemoryUsage];
    _ = (history.next_event(at, true), history.next_event(at, false));
    let list = ListOptions { filter: "sortby=lastmodifiedtime".into(), ..ListOptions::default() };
    for dag in history.list_dags(at, &list).unwrap().dags {
        let client = history.dag_client(&dag.id, at).unwrap();
        drop((client.dag_status(&options), client.stages()));
        for vertex in client.graph().vertices {
            let name = &vertex.name;
            drop((client.vertex_status(name, &options), client.tasks(name), client.task(name, 2)));
        }
    }
}

#[test]
fn a_damaged_run_is_refused_or_answers_every_status_call() {
    let intact = serde_json::to_value(common::eventful_run()).unwrap();
    let (mut refused, mut loaded) = (0, 0);
    for seed in 0..seeds() {
        let (rng, mut run) = (&mut Rng::with_seed(seed), intact.clone());
        (0..rng.u32(1..4)).for_each(|_| damage(rng, &mut run, &intact));
        let Ok(run) = serde_json::from_value(run) else { continue };
        // Shown only if the test fails.
        println!("seed {seed}");
        let mut history = History::default();
        match history.append(run) {
            Ok(()) => loaded += 1,
            Err(error) => {
                assert_matches!(error, Error::BadInput(_));
                assert_eq!(history.save().dags, [], "a refused run left something behind");
                refused += 1;
            }
        }
        ask_everything(&history, Time::MAX);
        ask_everything(&history, rng.u32(..4000).into());
    }
    assert!(refused > seeds() / 10 && loaded > seeds() / 10, "{refused} refused, {loaded} loaded");
}

#[test]
fn a_damaged_filter_is_refused_by_name_or_gives_a_page() {
    let history = History::load(common::eventful_run()).unwrap();
    let items = "status=SUCCEEDED Name=game text=wor user=local id=dag_1 group=x sortby=createdtime \
                 startcreatedtime=-2d endcreatedtime=18446744073709551615";
    let items: Vec<&str> = items.split(' ').collect();
    let pages = [i32::MIN, -1, 0, 1, 2, i32::MAX];
    let (mut refused, mut listed) = (0, 0);
    for seed in 0..seeds() {
        let rng = &mut Rng::with_seed(seed);
        let chosen: Vec<&str> = (0..rng.u32(1..4)).map(|_| *rng.choice(&items).unwrap()).collect();
        let mut filter: Vec<char> = chosen.join(";").chars().collect();
        for _ in 0..rng.u32(..3) {
            let place = rng.usize(..filter.len());
            let stray =
                rng.choice(['=', ';', '-', ' ', '9', 'd', 'é', '🦀', '\0']).filter(|_| rng.bool());
            filter.splice(place..place + rng.usize(..2), stray);
        }
        let [offset, len] = [(); 2].map(|()| rng.choice(pages).unwrap());
        match history
            .list_dags(history.end(), &ListOptions { filter: filter.iter().collect(), offset, len })
        {
            Ok(list) => {
                assert_eq!(
                    list.dags.len(),
                    list.total.saturating_sub(list.offset - 1).min(list.len)
                );
                listed += 1;
            }
            Err(error) => {
                assert!(error.to_string().starts_with("invalid filter item"), "{error}");
                refused += 1;
            }
        }
    }
    assert!(refused > seeds() / 10 && listed > seeds() / 10, "{refused} refused, {listed} listed");
}

#[test]
fn damaged_python_keys_are_refused_or_hashed() {
    // A list of three: a long integer, a text, and a tuple of None, a float and bytes.
    let intact = b"[\x03\0\0\0l\xFE\xFF\xFF\xFF\x01\0\x02\0u\x06\0\0\0\xC3\xA9\xF0\x9F\x98\x80\
                   (\x03\0\0\0Ng\0\0\0\0\0\0\xF8\x3Fs\x01\0\0\0x";
    assert_eq!(record::python::portable_hashes(intact).map(|hashes| hashes.len()), Some(3));
    let mut hashed = 0;
    for seed in 0..seeds() {
        let (rng, mut bytes) = (&mut Rng::with_seed(seed), intact.to_vec());
        for _ in 0..rng.u32(1..4) {
            let (place, any) = (rng.usize(..bytes.len()), rng.u8(..));
            let strays = [any, 0, 0x7F, 0x80, 0xFF, b'(', b'l', b'u'];
            let stray = rng.choice(strays).filter(|_| rng.u32(..8) > 0);
            bytes.splice(place..=place, stray);
        }
        if let Some(hashes) = record::python::portable_hashes(&bytes) {
            assert!(hashes.len() < bytes.len() && !hashes.contains(&-1), "seed {seed}");
            hashed += 1;
        }
    }
    assert!(hashed > seeds() / 20 && hashed < seeds(), "{hashed} hashed");
    let deep = [&b"[\x01\0\0\0"[..], &b"(\x01\0\0\0".repeat(1_000_000), b"N"].concat();
    assert_eq!(record::python::portable_hashes(&deep), None);
}
