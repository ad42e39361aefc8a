//! Runs the Rust programs in examples/ as a user would.
#![cfg(not(target_arch = "wasm32"))]

use std::collections::BTreeMap;
use std::process::Command;

/// The exit code, stdout and stderr.
fn run(example: &str, arguments: &[&str]) -> (i32, String, String) {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo
        .args(["run", "--quiet", "--example", example, "--"])
        .args(arguments)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn word_count_equals_a_plain_count() {
    let (text, mut counts) = (include_str!("../LICENSE"), BTreeMap::new());
    text.split_ascii_whitespace().for_each(|word| *counts.entry(word).or_insert(0) += 1);
    let mut expected = Vec::from_iter(&counts);
    expected.sort_by_key(|(_, count)| -**count);
    let expected: String =
        expected.iter().map(|(word, count)| format!("{word}\t{count}\n")).collect();

    let as_windows_saves_it = concat!(env!("CARGO_TARGET_TMPDIR"), "/licence.txt");
    std::fs::write(as_windows_saves_it, format!("\u{FEFF}{}", text.trim().replace('\n', "\r\n")))
        .unwrap();
    for file in ["LICENSE", as_windows_saves_it] {
        let (code, stdout, stderr) = run("word_count", &[file]);
        assert_eq!((code, &stdout), (0, &expected));
        assert!(stderr.contains(&format!("REDUCE_INPUT_GROUPS={}\n", counts.len())), "{stderr}");
    }
}

#[test]
fn word_count_names_a_missing_file() {
    let (code, stdout, stderr) = run("word_count", &["no-such-file.txt"]);
    assert_eq!((code, stdout.as_str()), (2, ""));
    assert!(stderr.contains("cannot read no-such-file.txt: No such file"), "{stderr}");
    assert!(run("word_count", &[]).2.contains("usage: "));
}

#[test]
fn speculation_trades_wasted_work_for_time() {
    let stdout = run("straggler", &[]).1;
    let totals: Vec<&str> = stdout.lines().filter(|line| !line.starts_with(' ')).collect();
    // After a launch and one wave of 1,000 ms: 61,000 ms, or 2,000 ms of patience and a copy.
    let expected = [
        "speculation false: 62500 ms modelled, 0 ms wasted",
        "speculation true: 4500 ms modelled, 3000 ms wasted",
    ];
    assert_eq!(totals, expected);
}

#[test]
fn the_rerun_does_not_read_again() {
    let expected = [
        "reading slice 0",
        "reading slice 1",
        "run 0 FAILED: TaskAttempt 0 failed, info=[no exchange rate]",
        r#"run 1 SUCCEEDED: [("rice", 45.0), ("salt", 3.0), ("tea", 30.0)]"#,
    ];
    assert_eq!(Vec::from_iter(run("rerun", &[]).1.lines()), expected);
}
