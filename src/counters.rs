//! Named counts in groups, with Tez's limits.

use crate::Decimal;
use crate::collect::CollectVec;
use crate::entries::Entries;
use crate::error::{Error, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::fmt;

pub const TASK_COUNTER: &str = "TaskCounter";
pub const DAG_COUNTER: &str = "DAGCounter";

/// The most user counters in an attempt, a vertex or a DAG. The built-in groups are exempt.
pub const MAX_COUNTERS: usize = 1200;
pub const MAX_GROUPS: usize = 500;
const MAX_NAME_CHARS: usize = 64;
const MAX_GROUP_CHARS: usize = 256;

/// Counters by group and name. One that was never touched is absent rather than zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counters(
    /// Sorted by group, then name.
    Vec<Counter>,
);

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen(typescript_custom_section)]
const COUNTERS: &str = "export type Counters = Record<string, Record<string, number>>;";

/// Borrowed for the built-in counters, which every attempt touches.
type Name = Cow<'static, str>;

#[derive(Clone, Debug, PartialEq)]
struct Counter {
    group: Name,
    name: Name,
    value: f64,
}

impl Counter {
    fn is_limited(&self) -> bool {
        self.group != TASK_COUNTER && self.group != DAG_COUNTER
    }
}

impl Counters {
    pub fn get(&self, group: &str, name: &str) -> Option<f64> {
        self.find(group, name).ok().map(|index| self.0[index].value)
    }

    /// Every `(group, name, value)`, sorted.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, f64)> {
        self.0.iter().map(|counter| (&*counter.group, &*counter.name, counter.value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn find(&self, group: &str, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|counter| (&*counter.group, &*counter.name).cmp(&(group, name)))
    }

    fn add_counter(&mut self, counter: &Counter) {
        match self.find(&counter.group, &counter.name) {
            Ok(index) => self.0[index].value += counter.value,
            Err(index) => self.0.insert(index, counter.clone()),
        }
    }

    pub(crate) fn add(&mut self, group: &'static str, name: &'static str, value: f64) {
        self.add_counter(&Counter { group: group.into(), name: name.into(), value });
    }

    /// Adds to a counter that user code named, leaving room for `reserved` others.
    pub(crate) fn add_user(
        &mut self,
        group: &str,
        name: &str,
        value: f64,
        reserved: usize,
    ) -> Result<()> {
        let (group, name) = (cut(group, MAX_GROUP_CHARS), cut(name, MAX_NAME_CHARS));
        match self.find(group, name) {
            Ok(index) => self.0[index].value += value,
            Err(index) => {
                self.0.insert(
                    index,
                    Counter { group: group.to_owned().into(), name: name.to_owned().into(), value },
                );
                // The check reads every counter, so it is left out where it cannot fail.
                let neighbours = [index.wrapping_sub(1), index + 1].map(|at| self.0.get(at));
                let is_new_group = !neighbours.iter().flatten().any(|other| other.group == group);
                if is_new_group || self.0.len() + reserved > MAX_COUNTERS {
                    self.check_limits(reserved).inspect_err(|_| drop(self.0.remove(index)))?;
                }
            }
        }
        Ok(())
    }

    /// Adds `other`. A sum that is already past the limits is never shown, so it stops growing.
    pub(crate) fn merge(&mut self, other: &Counters) {
        if self.0.len() <= 2 * MAX_COUNTERS {
            other.0.iter().for_each(|counter| self.add_counter(counter));
        }
    }

    /// Those that count against the limits.
    pub(crate) fn user_counters(&self) -> Counters {
        Counters(self.0.iter().filter(|counter| counter.is_limited()).cloned().collect_vec())
    }

    pub(crate) fn check_limits(&self, reserved: usize) -> Result<()> {
        if self.0.len() <= MAX_GROUPS {
            return Ok(());
        }
        if self.0.iter().filter(|counter| counter.is_limited()).count() + reserved > MAX_COUNTERS {
            return Err(Error::CounterLimit { what: "counters", max: MAX_COUNTERS });
        }
        if self.groups().filter(|group| group[0].is_limited()).count() > MAX_GROUPS {
            return Err(Error::CounterLimit { what: "counter groups", max: MAX_GROUPS });
        }
        Ok(())
    }

    /// As Tez prints them.
    pub(crate) fn add_lines(&self, lines: &mut Vec<String>) {
        lines.push(format!("Counters: {}", self.0.len()));
        for group in self.groups() {
            lines.push(format!("\t{}", group[0].group));
            for counter in group {
                lines.push(format!("\t\t{}={}", counter.name, Decimal(counter.value)));
            }
        }
    }

    fn groups(&self) -> impl Iterator<Item = &[Counter]> {
        self.0.chunk_by(|a, b| a.group == b.group)
    }
}

/// As in Tez, a name at the limit stays, and a longer one is cut to one less than the limit.
fn cut(name: &str, limit: usize) -> &str {
    if name.len() <= limit {
        return name;
    }
    let mut starts = name.char_indices().map(|(start, _)| start).skip(limit - 1);
    match (starts.next(), starts.next()) {
        (Some(end), Some(_)) => name.get(..end).unwrap_or(name),
        _ => name,
    }
}

impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        self.add_lines(&mut lines);
        f.write_str(&lines.join("\n"))
    }
}

impl Serialize for Counters {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Group<'a>(&'a [Counter]);
        impl Serialize for Group<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().map(|counter| (&counter.name, counter.value)))
            }
        }
        let groups: Vec<_> =
            self.groups().map(|group| (&group[0].group, Group(group))).collect_vec();
        serializer.collect_map(groups)
    }
}

impl<'de> Deserialize<'de> for Counters {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut counters = Counters::default();
        for (group, names) in Entries::<Entries<f64>>::deserialize(deserializer)?.0 {
            for (name, value) in names.0 {
                counters.add_counter(&Counter {
                    group: group.clone().into(),
                    name: name.into(),
                    value,
                });
                if counters.0.len() > 2 * MAX_COUNTERS {
                    return Err(serde::de::Error::custom("too many counters"));
                }
            }
        }
        Ok(counters)
    }
}
