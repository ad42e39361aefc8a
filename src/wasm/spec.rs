//! Reads a DAG's spec. Each vertex, edge and group is read apart, so that one's problem does not
//! hide another's.

use super::reader::read_leniently;
use crate::graph::{DagSpec, EdgeSpec, MAX_EDGES, Movement};
use crate::record::Datum;
use serde::de::DeserializeOwned;

pub fn read_spec(dag: Datum, problems: &mut Vec<String>) -> DagSpec {
    let read = read_leniently(dag, "the DAG", &["vertices", "edges", "groups"], problems);
    let mut spec: DagSpec = read.unwrap_or_default();
    for (index, part) in parts(dag, "vertices", problems).enumerate() {
        let name = text(part, "name");
        let label = || Some(format!("vertex \"{}\"", name?));
        let (vertex, sound) = read_part(part, ("vertices", index), &label, problems);
        spec.vertices.extend(vertex);
        spec.unread.parts_of.extend(name.filter(|_| !sound).map(String::from));
    }
    spec.unread.vertices = !matches!(dag, Datum::Object(_))
        || field(dag, "vertices").is_some_and(|_| !problems.is_empty());
    for (index, part) in parts(dag, "edges", problems).enumerate() {
        let (from, to) = (text(part, "from"), text(part, "to"));
        let label = || Some(format!("edge \"{}\" -> \"{}\"", from?, to?));
        match (read_part(part, ("edges", index), &label, problems).0, from, to) {
            (Some(edge), ..) => spec.edges.push(edge),
            (None, Some(from), Some(to)) => {
                // Any movement will do for finding cycles and unknown ends.
                spec.edges.push(EdgeSpec::new(from.into(), to.into(), Movement::Broadcast));
                spec.unread.parts_of.push(to.into());
            }
            (None, _, to) => spec.unread.parts_of.extend(to.map(String::from)),
        }
    }
    for (index, part) in parts(dag, "groups", problems).enumerate() {
        let label = || Some(format!("group \"{}\"", text(part, "name")?));
        spec.groups.extend(read_part(part, ("groups", index), &label, problems).0);
    }
    spec
}

pub fn field<'a>(object: Datum<'a>, name: &str) -> Option<Datum<'a>> {
    let Datum::Object(fields) = object else { return None };
    let is_named = |key: &Datum| matches!(key, Datum::Text(key) if *key == name.as_bytes());
    fields.entries().find(|(key, _)| is_named(key)).map(|(_, value)| value)
}

pub fn text<'a>(object: Datum<'a>, name: &str) -> Option<&'a str> {
    let Datum::Text(text) = field(object, name)? else { return None };
    str::from_utf8(text).ok()
}

fn parts<'a>(
    dag: Datum<'a>,
    name: &str,
    problems: &mut Vec<String>,
) -> impl Iterator<Item = Datum<'a>> + use<'a> {
    let list = match field(dag, name) {
        Some(Datum::Array(parts)) => Some(parts),
        None | Some(Datum::Undefined | Datum::Null) => None,
        Some(other) => {
            problems.push(format!("the DAG: {name}: expected an array, found {}", other.preview()));
            None
        }
    };
    // One more than any limit is enough to be refused by it.
    list.into_iter().flat_map(|parts| parts.iter()).take(MAX_EDGES + 1)
}

/// As much of a part as can be read, and whether that is all of it.
fn read_part<T: DeserializeOwned>(
    part: Datum,
    (list, index): (&str, usize),
    label: &dyn Fn() -> Option<String>,
    problems: &mut Vec<String>,
) -> (Option<T>, bool) {
    let before = problems.len();
    let value = read_leniently(part, "", &[], problems);
    for problem in &mut problems[before..] {
        problem.insert_str(0, &label().unwrap_or_else(|| format!("{list}[{index}]")));
    }
    (value, problems.len() == before)
}
