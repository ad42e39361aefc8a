//! Reads Rust values from what JavaScript sends: specs, options, saved runs and packed histories.
//!
//! serde-wasm-bindgen never sees the keys that a struct does not ask for, so it would let a
//! misspelt option through, and it stops at the first problem.

mod deserializer;
mod packed;
mod problem;
mod record;

pub use packed::{pack, unpack};

use super::convert::{Encoded, JsResult};
use crate::error::{Error, bad_input};
use crate::record::Datum;
use deserializer::Reader;
use problem::Read;
use record::RecordSource;
use serde::de::DeserializeOwned;

/// Reads a value that has to be faultless. `what` starts the message.
pub fn read<T: DeserializeOwned>(encoded: &Encoded, what: &str) -> JsResult<T> {
    let mut value = None;
    read_faultless(encoded, what, &mut |reader| fill(&mut value, reader))?;
    Ok(value.expect("a value that cannot be read has a problem"))
}

/// The same for a value that may be large, and so is read only once.
pub fn read_or_first_problem<T: DeserializeOwned>(datum: Datum, what: &str) -> Result<T, Error> {
    let mut source = RecordSource::new(datum, &[]);
    T::deserialize(Reader(&mut source))
        .map_err(|problem| bad_input!("{what}: {}", source.describe(&problem).unwrap_or_default()))
}

/// Reads as much of an object as is sound: a field with a problem is noted and then left out,
/// as those in `leave_out` are from the start.
pub fn read_leniently<T: DeserializeOwned>(
    datum: Datum,
    what: &str,
    leave_out: &[&str],
    problems: &mut Vec<String>,
) -> Option<T> {
    let mut value = None;
    let usable = retry(datum, what, leave_out, problems, &mut |reader| fill(&mut value, reader));
    value.filter(|_| usable)
}

type Fill<'f> = &'f mut dyn FnMut(Reader) -> Read<()>;

fn fill<T: DeserializeOwned>(value: &mut Option<T>, reader: Reader) -> Read<()> {
    *value = Some(T::deserialize(reader)?);
    Ok(())
}

fn read_faultless(encoded: &Encoded, what: &str, fill: Fill) -> JsResult<()> {
    let mut problems = Vec::new();
    retry(encoded.column().get(0), what, &[], &mut problems, fill);
    if problems.is_empty() { Ok(()) } else { Err(Error::BadInput(problems.join("\n")).into()) }
}

/// serde stops at a problem, so each is found by reading again without the fields that had one.
/// The value is of no use if one of those was required.
fn retry(
    datum: Datum,
    what: &str,
    leave_out: &[&str],
    problems: &mut Vec<String>,
    fill: Fill,
) -> bool {
    const MOST_PROBLEMS: usize = 20;
    let most = problems.len() + MOST_PROBLEMS;
    let mut source = RecordSource::new(datum, leave_out);
    while let Err(problem) = fill(Reader(&mut source)) {
        if let Some(text) = source.describe(&problem) {
            problems.push(format!("{what}: {text}"));
        }
        if problems.len() == most || !source.restart_after(&problem) {
            return false;
        }
    }
    source.is_whole()
}
