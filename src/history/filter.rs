//! Lists DAGs, with Oozie's filter grammar and paging.

use super::{DagRecord, DagState, dag_id};
use crate::Time;
use crate::collect::CollectVec;
use crate::error::{Result, bad_input, suggest};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
pub struct ListOptions {
    /// `key=value` items joined by `;`. A repeated key means or; different keys mean and.
    pub filter: String,
    /// From 1.
    pub offset: i32,
    /// 50 unless it is 1 or more.
    pub len: i32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DagList {
    /// How many match, on all pages.
    pub total: usize,
    pub offset: usize,
    pub len: usize,
    /// Newest first.
    pub dags: Vec<DagSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DagSummary {
    pub id: String,
    pub name: String,
    pub state: DagState,
    pub run: u32,
}

/// Every DAG of a session has this one user.
const USER: &str = "local";
const KEYS: [&str; 9] = [
    "status",
    "name",
    "user",
    "id",
    "text",
    "startcreatedtime",
    "endcreatedtime",
    "sortby",
    "group",
];

#[derive(Default)]
struct Filter<'a> {
    states: Vec<&'a str>,
    names: Vec<&'a str>,
    users: Vec<&'a str>,
    ids: Vec<&'a str>,
    text: Option<&'a str>,
    created_from: Option<f64>,
    created_until: Option<f64>,
    by_last_change: Option<bool>,
}

impl<'a> Filter<'a> {
    fn parse(text: &'a str, now: Time) -> Result<Self> {
        let mut filter = Self::default();
        for item in text.split(';').filter(|item| !item.trim().is_empty()) {
            filter
                .add(item, now)
                .map_err(|why| bad_input!("invalid filter item \"{item}\": {why}"))?;
        }
        Ok(filter)
    }

    fn add(&mut self, item: &'a str, now: Time) -> Result<(), String> {
        let parts =
            item.split_once('=').filter(|(_, value)| !value.is_empty() && !value.contains('='));
        let (key, value) = parts.ok_or("write it as key=value")?;
        let once = |repeated: bool| {
            if repeated { Err(format!("{key} can be given only once")) } else { Ok(()) }
        };
        match key.trim().to_ascii_lowercase().as_str() {
            "status" if DagState::NAMES.contains(&value) => self.states.push(value),
            "status" => {
                return Err(format!(
                    "unknown status{}",
                    suggest(value, DagState::NAMES.iter().copied())
                ));
            }
            "name" => self.names.push(value),
            "user" => self.users.push(value),
            "id" => self.ids.push(value),
            "text" => once(self.text.replace(value).is_some())?,
            "startcreatedtime" => {
                once(self.created_from.replace(parse_time(value, now)?).is_some())?
            }
            "endcreatedtime" => {
                once(self.created_until.replace(parse_time(value, now)?).is_some())?
            }
            "sortby" => once(self.by_last_change.replace(parse_sort(value)?).is_some())?,
            // Oozie accepts it and ignores it.
            "group" => {}
            _ => return Err(format!("unknown key{}", suggest(key, KEYS))),
        }
        Ok(())
    }

    fn matches(&self, record: &DagRecord, state: DagState) -> bool {
        let any = |wanted: &[&str], actual: &str| wanted.is_empty() || wanted.contains(&actual);
        let created = record.submitted().ms();
        any(&self.states, state.name())
            && any(&self.names, &record.name)
            && any(&self.users, USER)
            && (self.ids.is_empty() || any(&self.ids, &dag_id(record.number)))
            && self.text.is_none_or(|text| {
                holds(&record.name, text) || holds(USER, text) || dag_id(record.number) == text
            })
            && self.created_from.is_none_or(|from| created >= from)
            && self.created_until.is_none_or(|until| created <= until)
    }
}

/// `str::contains` adds a kilobyte to the wasm, and names are short.
fn holds(name: &str, text: &str) -> bool {
    name.as_bytes().windows(text.len()).any(|part| part == text.as_bytes())
}

fn parse_sort(value: &str) -> Result<bool, &'static str> {
    match value.to_ascii_lowercase().as_str() {
        "createdtime" => Ok(false),
        "lastmodifiedtime" => Ok(true),
        _ => Err("sort by createdtime or lastmodifiedtime"),
    }
}

/// The session clock has no dates, so milliseconds on it stand in for Oozie's.
fn parse_time(value: &str, now: Time) -> Result<f64, &'static str> {
    let whole = |digits: &str| digits.parse::<u64>().ok().map(|number| number as f64);
    let units = [('d', 86_400_000.0), ('h', 3_600_000.0), ('m', 60_000.0), ('s', 1000.0)];
    let ago = |offset: &str| {
        units
            .iter()
            .find_map(|(unit, ms)| Some(now.ms() - whole(offset.strip_suffix(*unit)?)? * ms))
    };
    value.strip_prefix('-').map_or_else(|| whole(value), ago).ok_or(
        "give milliseconds on the session clock, or an offset such as -2d, -3h, -10m or -30s",
    )
}

/// `records` come oldest first.
pub(crate) fn list(
    records: &mut dyn Iterator<Item = &Rc<RefCell<DagRecord>>>,
    at: Time,
    options: &ListOptions,
) -> Result<DagList> {
    let filter = Filter::parse(&options.filter, at)?;
    let mut matching = Vec::new();
    for shared in records {
        let record = shared.borrow();
        if let Some(milestone) =
            record.milestone(at).filter(|milestone| filter.matches(&record, milestone.state))
        {
            let last_change =
                || record.entries[record.entries.partition_point(|entry| entry.0 <= at) - 1].0;
            let key = if filter.by_last_change == Some(true) { last_change() } else { Time::ZERO };
            matching.insert(
                matching.partition_point(|(other, _, _)| *other <= key),
                (key, shared, milestone),
            );
        }
    }
    let (offset, len) =
        (options.offset.max(1) as usize, if options.len < 1 { 50 } else { options.len as usize });
    let dags = matching.iter().rev().skip(offset - 1).take(len).map(|(_, record, milestone)| {
        let record = record.borrow();
        DagSummary {
            id: dag_id(record.number),
            name: record.name.clone(),
            state: milestone.state,
            run: milestone.run,
        }
    });
    Ok(DagList { total: matching.len(), offset, len, dags: dags.collect_vec() })
}
