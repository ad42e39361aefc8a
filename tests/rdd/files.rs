//! Text files on the disk. tests/files.test.js has the rules for paths and splits.

use crate::session;
use dagling::TaskError;
use dagling::files::{Compression, ReadOptions};
use std::fs;

/// An empty directory, under cargo's own for tests.
fn scratch(name: &str) -> String {
    let directory = format!("{}/rdd-{name}", env!("CARGO_TARGET_TMPDIR"));
    _ = fs::remove_dir_all(&directory);
    fs::create_dir_all(&directory).unwrap();
    directory
}

#[test]
fn lines_and_whole_files_are_read() {
    let (root, sc) = (scratch("read"), session().spark_context());
    let text = "\u{feff}a\r\n\r\né😀\rb\n\nlast";
    fs::write(format!("{root}/a.txt"), text).unwrap();
    fs::write(format!("{root}/even.txt"), "aaa\nbbb\nccc\nddd\n").unwrap();
    for count in 1..25 {
        let lines = sc.text_file(&format!("{root}/x/../a.*"), count).collect().unwrap();
        assert_eq!(lines, ["a", "", "é😀", "b", "", "last"]);
    }
    let sizes = sc.text_file(&format!("{root}/even.txt"), 4).glom().map(|lines| lines.len());
    assert_eq!(sizes.collect().unwrap(), [2, 1, 1, 0]);
    let whole = sc.whole_text_files(&root, None).collect().unwrap();
    assert_eq!((whole.len(), &whole[0]), (2, &(format!("file:{root}/a.txt"), text.into())));
    let missing = sc.text_file(&format!("{root}/nope"), None).count().unwrap_err();
    assert_eq!(missing.to_string(), format!("Input path does not exist: {root}/nope"));
}

#[test]
fn a_save_writes_all_or_nothing_and_never_overwrites() {
    let (root, sc) = (scratch("save"), session().spark_context());
    let (out, numbers) = (format!("{root}/new/out"), sc.range(0, 3, 1, 2));
    let failing = numbers.try_map(|n| if n < 2 { Ok(n) } else { Err(TaskError::new("two")) });
    assert!(failing.save_as_text_file(&out).is_err());
    assert_eq!(fs::read_dir(&root).unwrap().count(), 0);

    numbers.save_as_text_file(&out).unwrap();
    let again = numbers.map(|n| -n).save_as_text_file(&out).unwrap_err();
    assert_eq!(again.to_string(), format!("Output directory {out} already exists"));
    let read = |name| fs::read_to_string(format!("{out}/{name}")).unwrap();
    assert_eq!(["part-00000", "part-00001", "_SUCCESS"].map(read), ["0\n", "1\n2\n", ""]);
}

#[test]
fn reads_compressed_output_with_a_custom_delimiter() {
    let (root, sc) = (scratch("compressed"), session().spark_context());
    for compression in [Compression::Gzip, Compression::Bzip2, Compression::Deflate] {
        let output_directory = format!("{root}/{compression:?}");
        sc.range(0, 4, 1, 1).save_as_text_file_with(&output_directory, compression).unwrap();
        let options = ReadOptions { delimiter: Some("\n2".into()), ..ReadOptions::default() };
        assert_eq!(sc.text_file(&output_directory, options).collect().unwrap(), ["0\n1", "\n3\n"]);
    }
}

#[test]
fn a_saved_run_omits_the_directory_of_its_files() {
    let (root, session) = (scratch("private"), session());
    let sc = session.spark_context();
    fs::write(format!("{root}/in.txt"), "a").unwrap();
    sc.text_file(&format!("{root}/in.txt"), None).count().unwrap();
    let numbers = sc.whole_text_files(&root, None).try_map(|(_, text)| Ok(text.parse::<i32>()?));
    assert!(numbers.count().unwrap_err().to_string().contains("file:/"));
    let json = serde_json::to_string(&session.export_history().unwrap()).unwrap();
    assert!(json.contains(r#""label":"in.txt""#), "{json}");
    assert!(!json.contains("file:/") && !json.contains(env!("CARGO_TARGET_TMPDIR")), "{json}");
}
