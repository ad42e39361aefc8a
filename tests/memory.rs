//! Emitted output under `max_memory_bytes`.
#![cfg(not(target_arch = "wasm32"))]

use dagling::{Dag, DagClient, Rerun, Session, SessionOptions, Vertex};

fn run_emitting_dag(session: &Session, bytes: usize) -> DagClient {
    let emit = Vertex::new("A").parallelism(1).processor(move |ctx| ctx.emit("x".repeat(bytes)));
    let client = session.submit_dag(Dag::new("emit").vertex(emit)).unwrap();
    client.wait_for_completion(&[]).unwrap();
    client
}

fn get_output_length(client: &DagClient) -> dagling::Result<usize> {
    client.wait_for_completion(&[])?;
    Ok(client.output::<String>("A")?[0][0].len())
}

fn create_session(max_memory_bytes: u64) -> Session {
    Session::new(SessionOptions { max_memory_bytes, ..Default::default() }).unwrap()
}

#[test]
fn output_counts_until_its_dag_is_purged() {
    let session = Session::default();
    let id = run_emitting_dag(&session, 100_000).dag_identifier();
    assert_eq!(session.metrics().stored_bytes, 100_013);
    let client = session.dag_client(&id).unwrap();
    session.purge(0).unwrap();
    assert_eq!((session.metrics().stored_bytes, get_output_length(&client)), (0, Ok(100_000)));
}

#[test]
fn evicted_output_survives_only_in_a_held_client() {
    let session = create_session(1_000_000);
    let held = run_emitting_dag(&session, 100_000);
    let dropped_id = run_emitting_dag(&session, 100_000).dag_identifier();
    (0..10).for_each(|_| drop(run_emitting_dag(&session, 100_000)));
    assert_eq!(session.metrics().stored_bytes, 4 * 100_013);

    let dropped = session.dag_client(&dropped_id).unwrap();
    let failed_only = Rerun { failed_only: true, ..Rerun::default() };
    for error in
        [get_output_length(&dropped).unwrap_err(), dropped.rerun(&failed_only).unwrap_err()]
    {
        assert!(error.to_string().contains("evicted under maxMemoryBytes"), "{error}");
    }
    assert_eq!(get_output_length(&held), Ok(100_000));
    held.rerun(&failed_only).unwrap();
    dropped.rerun(&Rerun::default()).unwrap();
    assert_eq!([get_output_length(&held), get_output_length(&dropped)], [Ok(100_000), Ok(100_000)]);
}

/// Runs the next test in a process that may allocate 256 MB.
#[test]
#[cfg(target_os = "linux")]
fn output_of_dropped_clients_fits_a_memory_cap() {
    let output = std::process::Command::new("sh")
        .args(["-c", "ulimit -d 262144; exec \"$0\" --ignored emits_1500_megabytes"])
        .arg(std::env::current_exe().unwrap())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}

#[test]
#[ignore = "another test runs it under a memory cap"]
fn emits_1500_megabytes() {
    let session = create_session(100_000_000);
    for _ in 0..1500 {
        assert_eq!(run_emitting_dag(&session, 1_000_000).state(), dagling::DagState::Succeeded);
    }
}
