use std::{env, fs};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/schema/dag.schema.json");

#[test]
fn the_published_schema_is_up_to_date() {
    let schema = serde_json::to_string_pretty(&dagling::graph::dag_file_schema()).unwrap() + "\n";
    if env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(FILE, &schema).unwrap();
    }
    assert!(
        fs::read_to_string(FILE).unwrap() == schema,
        "schema/dag.schema.json is stale; rewrite it with `UPDATE_SCHEMA=1 npm test -- schema`"
    );
}
