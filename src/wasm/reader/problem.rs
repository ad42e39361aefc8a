//! Why a value could not be read, in JavaScript's words and not in Rust's.

use crate::error::suggest;
use serde::de::{self, Expected, Unexpected};
use std::fmt;

pub type Read<T> = Result<T, Problem>;

/// Boxed, as every derived visitor passes it along and grows with its size.
#[derive(Debug)]
pub struct Problem(pub Box<Kind>);

#[derive(Debug)]
pub enum Kind {
    /// The field is not there, which is no fault if it has a default.
    Absent,
    /// It has none.
    Required,
    /// The value is not what is described here.
    Expected(String),
    Other(String),
}

impl Problem {
    pub fn new(kind: Kind) -> Self {
        Problem(Box::new(kind))
    }

    pub fn unless_absent(self) -> Read<()> {
        if matches!(*self.0, Kind::Absent) { Ok(()) } else { Err(self) }
    }

    fn unknown(what: &str, name: &str, known: &[&str]) -> Self {
        let hint = suggest(name, known.iter().copied());
        de::Error::custom(format_args!("unknown {what} \"{name}\"{hint}"))
    }
}

/// Only its source knows where it is, and what was found there.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value is malformed")
    }
}

impl std::error::Error for Problem {}

impl de::Error for Problem {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Problem::new(Kind::Other(message.to_string()))
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        Problem::new(Kind::Expected(expected.to_string()))
    }

    /// Sources have checked numbers and variants by then, but for a `usize`.
    #[inline(always)]
    fn invalid_value(_: Unexpected, _: &dyn Expected) -> Self {
        too_large()
    }

    /// A struct is read as the sequence of its fields, so this is how it asks for one.
    #[inline(always)]
    fn invalid_length(_: usize, _: &dyn Expected) -> Self {
        required()
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Problem::unknown("value", name, known)
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Problem::unknown("key", name, known)
    }

    fn missing_field(name: &'static str) -> Self {
        Self::custom(format_args!("\"{name}\" is missing"))
    }
}

pub fn too_large() -> Problem {
    Problem::new(Kind::Expected("a smaller whole number".into()))
}

fn required() -> Problem {
    Problem::new(Kind::Required)
}
