//! A JavaScript value in the record codec, as a [`Source`] that can say where a problem is.

use super::deserializer::{Depth, Form, Names, Shape, Source};
use super::problem::{Kind, Problem, Read, too_large};
use crate::record::{Datum, Items};
use serde::de::Error;
use std::fmt::Write;

/// The tag of a function in a spec.
const FUNCTION_TAG: u8 = 14;

pub struct RecordSource<'a> {
    root: Datum<'a>,
    /// `None` for a field that is not there.
    current: Option<Datum<'a>>,
    /// What lies around the current value, outermost first.
    frames: Vec<Frame<'a>>,
    /// Fields of the root that count as absent.
    left_out: Vec<&'a str>,
    /// Those among them that are required. Each reads as a blank, so that later fields are reached.
    blanked: Vec<&'a str>,
    /// The key that the root has and should not.
    stray: Option<&'a str>,
}

struct Frame<'a> {
    rest: Rest<'a>,
    /// How many parts have been moved to.
    taken: usize,
    /// That of the current part, unless it is an element or a key.
    name: Option<&'a str>,
}

enum Rest<'a> {
    Elements(Items<'a>),
    /// With the entry whose key is being read.
    Entries(Items<'a>, Option<(Datum<'a>, Datum<'a>)>),
    Fields(Names, Vec<Option<Datum<'a>>>),
    Nothing,
}

impl<'a> RecordSource<'a> {
    pub fn new(root: Datum<'a>, leave_out: &[&'a str]) -> Self {
        let (left_out, blanked) = (leave_out.to_vec(), Vec::new());
        Self { root, current: Some(root), frames: Vec::new(), left_out, blanked, stray: None }
    }

    /// The problem with its path. Nothing, if it only follows from leaving a field out.
    pub fn describe(&self, problem: &Problem) -> Option<String> {
        let mut frames = &self.frames[..];
        let message = match &*problem.0 {
            Kind::Other(message) => message.clone(),
            Kind::Expected(what) => format!("expected {what}, found {}", self.current?.preview()),
            Kind::Absent | Kind::Required => {
                let name = frames.split_off_last()?.name?;
                if frames.is_empty() && self.left_out.contains(&name) {
                    return None;
                }
                format!("\"{name}\" is missing")
            }
        };
        let mut path = String::new();
        for frame in frames {
            _ = match (frame.name, &frame.rest) {
                (Some(name), _) => write!(path, "{}{name}", if path.is_empty() { "" } else { "." }),
                (None, Rest::Elements(_)) if frame.taken > 0 => {
                    write!(path, "[{}]", frame.taken - 1)
                }
                (None, _) => Ok(()),
            };
        }
        Some(if path.is_empty() { message } else { format!("{path}: {message}") })
    }

    /// Goes back to the start, without the field of the root that had the problem, if one did.
    pub fn restart_after(&mut self, problem: &Problem) -> bool {
        let field = self.stray.take().or(self.root_field());
        let Some(field) = field.filter(|field| !self.blanked.contains(field)) else { return false };
        if self.frames.len() == 1 && matches!(*problem.0, Kind::Required) {
            self.blanked.push(field);
        }
        self.left_out.push(field);
        self.frames.clear();
        self.current = Some(self.root);
        true
    }

    pub fn is_whole(&self) -> bool {
        self.blanked.is_empty()
    }

    fn root_field(&self) -> Option<&'a str> {
        self.frames.first().filter(|frame| matches!(frame.rest, Rest::Fields(..)))?.name
    }

    /// For a value that is not what is `expected`. It is `Ok` if a blank should stand in.
    fn refuse(&self, expected: &str) -> Read<()> {
        match self.current {
            Some(_) => Err(Problem::new(Kind::Expected(expected.into()))),
            None if self.root_field().is_some_and(|field| self.blanked.contains(&field)) => Ok(()),
            None => Err(Problem::new(Kind::Absent)),
        }
    }

    fn enter(&mut self, rest: Rest<'a>, name: Option<&'a str>) -> Depth {
        self.frames.push(Frame { rest, taken: 0, name });
        self.frames.len()
    }

    /// The values of an object in the order of `names`.
    fn fields(&mut self, mut items: Items<'a>, names: Names) -> Read<Rest<'a>> {
        let mut values = vec![None; names.len()];
        while let Some((key, value)) = next_entry(&mut items) {
            let is_root = self.frames.is_empty();
            match position(names, key) {
                _ if is_root && position(&self.left_out, key).is_some() => {}
                Some(index) => values[index] = Some(value),
                None => {
                    let key = utf8(key)?;
                    self.stray = is_root.then_some(key);
                    return Err(Problem::unknown_field(key, names));
                }
            }
        }
        Ok(Rest::Fields(names, values))
    }
}

/// A field set to undefined counts as absent, as it does in JavaScript.
fn next_entry<'a>(items: &mut Items<'a>) -> Option<(Datum<'a>, Datum<'a>)> {
    loop {
        match (items.pop()?, items.pop()?) {
            (_, Datum::Undefined) => {}
            entry => return Some(entry),
        }
    }
}

fn utf8(text: Datum<'_>) -> Read<&str> {
    let bytes = if let Datum::Text(bytes) = text { bytes } else { &[] };
    str::from_utf8(bytes).map_err(|_| Problem::custom("the text has a lone surrogate"))
}

fn position(names: &[&str], name: Datum) -> Option<usize> {
    let Datum::Text(name) = name else { return None };
    names.iter().position(|other| other.len() == name.len() && other.as_bytes() == name)
}

impl<'a> Source<'a> for RecordSource<'a> {
    fn form(&mut self) -> Read<Form> {
        Ok(match self.current.ok_or_else(|| Problem::new(Kind::Absent))? {
            Datum::Bool(_) => Form::Flag,
            Datum::Text(_) => Form::Text,
            Datum::Array(_) => Form::List,
            Datum::Object(_) => Form::Map,
            Datum::Opaque(FUNCTION_TAG, _) => Form::Function,
            _ => Form::Other,
        })
    }

    fn is_some(&mut self) -> bool {
        !matches!(self.current, None | Some(Datum::Null | Datum::Undefined))
    }

    fn flag(&mut self) -> Read<bool> {
        match self.current {
            Some(Datum::Bool(flag)) => Ok(flag),
            _ => self.refuse("a boolean").map(|()| false),
        }
    }

    fn number(&mut self) -> Read<f64> {
        match self.current {
            Some(Datum::Number(number)) => Ok(number),
            _ => self.refuse("a number").map(|()| 0.0),
        }
    }

    fn whole(&mut self, least: i64, most: i64) -> Read<i64> {
        let expected = if least < 0 { "a whole number" } else { "a whole number, 0 or more" };
        match self.current {
            Some(Datum::Number(number)) if number > most as f64 => Err(too_large()),
            Some(Datum::Number(number)) if (number as i64).max(least) as f64 == number => {
                Ok(number as i64)
            }
            _ => self.refuse(expected).map(|()| 0),
        }
    }

    fn text(&mut self) -> Read<&'a str> {
        match self.current {
            Some(text @ Datum::Text(_)) => utf8(text),
            _ => self.refuse("a string").map(|()| ""),
        }
    }

    /// It is a name, or an object of that one key.
    fn variant(&mut self, names: Names) -> Read<u32> {
        let entry = match self.current {
            Some(Datum::Object(mut items)) => {
                next_entry(&mut items).filter(|_| next_entry(&mut items).is_none())
            }
            Some(name @ Datum::Text(_)) => Some((name, Datum::Null)),
            Some(_) => None,
            None => return self.refuse("").map(|()| 0),
        };
        let Some((name, content)) = entry else {
            return Err(Problem::new(Kind::Expected(format!("one of {}", names.join(", ")))));
        };
        let Some(index) = position(names, name) else {
            return Err(Problem::unknown_variant(utf8(name)?, names));
        };
        self.enter(Rest::Nothing, Some(names[index]));
        self.current = Some(content);
        Ok(index as u32)
    }

    fn open(&mut self, shape: Shape) -> Read<Depth> {
        let rest = match (shape, self.current) {
            (Shape::List, Some(Datum::Array(items))) => Rest::Elements(items),
            (Shape::Tuple(len), Some(Datum::Array(items))) => {
                if items.iter().count() != len {
                    self.refuse(&format!("{len} items"))?;
                }
                Rest::Elements(items)
            }
            (Shape::Map, Some(Datum::Object(items))) => Rest::Entries(items, None),
            (Shape::Struct(names), Some(Datum::Object(items))) => self.fields(items, names)?,
            (Shape::List | Shape::Tuple(_), _) => {
                self.refuse("an array").map(|()| Rest::Nothing)?
            }
            (Shape::Map | Shape::Struct(_), _) => {
                self.refuse("an object").map(|()| Rest::Nothing)?
            }
        };
        Ok(self.enter(rest, None))
    }

    fn next(&mut self, depth: Depth) -> bool {
        self.frames.truncate(depth);
        let Frame { rest, taken, name } = &mut self.frames[depth - 1];
        *taken += 1;
        *name = None;
        self.current = match rest {
            Rest::Fields(names, values) => {
                *name = Some(names[*taken - 1]);
                self.current = values[*taken - 1];
                return true;
            }
            Rest::Elements(items) => items.pop(),
            Rest::Entries(items, entry) => match entry.take() {
                Some((key, value)) => {
                    *name = utf8(key).ok();
                    Some(value)
                }
                None => {
                    *entry = next_entry(items);
                    entry.map(|(key, _)| key)
                }
            },
            Rest::Nothing => None,
        };
        self.current.is_some()
    }
}
