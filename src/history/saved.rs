//! Saved runs, and histories that are read back from them.

use super::{ContainerEvent, DagList, DagRecord, Entry, Event, ListOptions, dag_id, filter};
use crate::Time;
use crate::collect::CollectVec;
use crate::error::{Result, bad_input};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::rc::Rc;

/// A session's history as plain data, or the part of it that is new since an earlier export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SavedRun {
    pub format: String,
    pub version: u32,
    /// The session clock when it was saved.
    pub end_ms: Time,
    pub dags: Vec<SavedDag>,
    pub containers: Vec<ContainerEvent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedDag {
    pub number: u32,
    pub name: String,
    /// How many of its events came in earlier exports.
    pub offset: usize,
    pub events: Vec<Entry>,
}

impl SavedRun {
    pub const FORMAT: &str = "dagling-run";
    pub const VERSION: u32 = 1;

    pub(crate) fn new(end_ms: Time, dags: Vec<SavedDag>, containers: Vec<ContainerEvent>) -> Self {
        Self { format: Self::FORMAT.into(), version: Self::VERSION, end_ms, dags, containers }
    }

    pub(crate) fn check_format(format: &str, version: u32) -> Result<()> {
        if format != Self::FORMAT {
            return Err(bad_input!(
                "this is not a saved dagling run: its \"format\" is not \"{}\"",
                Self::FORMAT
            ));
        }
        if version != Self::VERSION {
            return Err(bad_input!(
                "this run was saved in format version {version}, and this dagling reads version {}",
                Self::VERSION
            ));
        }
        Ok(())
    }
}

impl DagRecord {
    pub fn save(&self, offset: usize) -> SavedDag {
        SavedDag {
            number: self.number,
            name: self.name.clone(),
            offset,
            events: self.entries[offset..].to_vec(),
        }
    }
}

/// A saved run, open for status calls at any moment of it.
#[derive(Default)]
pub struct History {
    /// By number.
    dags: Vec<Rc<RefCell<DagRecord>>>,
    containers: Vec<ContainerEvent>,
    end: Time,
}

impl History {
    pub fn load(run: SavedRun) -> Result<Self> {
        let mut history = Self::default();
        history.append(run).map(|()| history)
    }

    /// Adds the next part of a run that is still going. On an error, nothing is added.
    pub fn append(&mut self, run: SavedRun) -> Result<()> {
        SavedRun::check_format(&run.format, run.version)?;
        let mut lengths_before = Vec::new();
        let added = run.dags.into_iter().try_for_each(|dag| {
            let record = self.record_to_extend(&dag);
            lengths_before.push((record.clone(), record.borrow().entries.len()));
            extend(&mut record.borrow_mut(), dag, run.end_ms)
        });
        if added.is_ok() {
            self.containers.extend(run.containers);
            self.end = self.end.max(run.end_ms);
        } else {
            for (record, len) in &lengths_before {
                record.borrow_mut().truncate(*len);
            }
            self.dags.retain(|record| !record.borrow().entries.is_empty());
        }
        added
    }

    fn record_to_extend(&mut self, dag: &SavedDag) -> Rc<RefCell<DagRecord>> {
        let index = self.position(dag.number).unwrap_or_else(|index| {
            self.dags
                .insert(index, Rc::new(RefCell::new(DagRecord::new(dag.number, dag.name.clone()))));
            index
        });
        self.dags[index].clone()
    }

    fn position(&self, number: u32) -> Result<usize, usize> {
        self.dags.binary_search_by_key(&number, |record| record.borrow().number)
    }

    /// The last moment that it covers.
    pub fn end(&self) -> Time {
        self.end
    }

    pub fn containers(&self) -> &[ContainerEvent] {
        &self.containers
    }

    /// The start and the end of each stretch in which a DAG had no master, DAG by DAG.
    pub fn outages(&self) -> Vec<(Time, Time)> {
        let mut outages = Vec::new();
        for record in &self.dags {
            let mut since = None;
            for Entry(at, event) in &record.borrow().entries {
                match (event, since) {
                    (Event::MasterDown(true), None) => since = Some(*at),
                    (Event::MasterDown(false), Some(start)) => {
                        outages.push((start, *at));
                        since = None;
                    }
                    _ => {}
                }
            }
            if let Some(start) = since {
                outages.push((start, self.end));
            }
        }
        outages
    }

    /// The whole of it, to be saved again.
    pub fn save(&self) -> SavedRun {
        SavedRun::new(
            self.end,
            self.dags.iter().map(|record| record.borrow().save(0)).collect_vec(),
            self.containers.clone(),
        )
    }

    pub fn list_dags(&self, at: Time, options: &ListOptions) -> Result<DagList> {
        filter::list(&mut self.dags.iter(), at.min(self.end), options)
    }

    /// The nearest moment after (or before) `at` when something happened to a DAG.
    pub fn next_event(&self, at: Time, backwards: bool) -> Option<Time> {
        let nearest = self.dags.iter().filter_map(|record| {
            let entries = &record.borrow().entries;
            let index = match backwards {
                true => entries.partition_point(|entry| entry.0 < at).checked_sub(1)?,
                false => entries.partition_point(|entry| entry.0 <= at),
            };
            Some(entries.get(index)?.0)
        });
        if backwards { nearest.max() } else { nearest.min() }
    }

    pub(crate) fn record(&self, number: u32, at: Time) -> Result<Rc<RefCell<DagRecord>>> {
        let record = self.position(number).map(|index| self.dags[index].clone());
        let record = record.map_err(|_| bad_input!("the history has no DAG {}", dag_id(number)))?;
        let submitted = record.borrow().submitted();
        if submitted > at {
            return Err(bad_input!("{} was not submitted until {submitted}", dag_id(number)));
        }
        Ok(record)
    }
}

fn extend(record: &mut DagRecord, dag: SavedDag, end: Time) -> Result<()> {
    let damaged =
        |what: &str| bad_input!("the saved run is damaged: in DAG {}, {what}", dag.number);
    if dag.offset != record.entries.len() {
        return Err(damaged("events are missing or repeated"));
    }
    if dag.offset == 0 && !matches!(dag.events.first(), Some(Entry(_, Event::Planned(_)))) {
        return Err(damaged("the plan is missing"));
    }
    if !record
        .entries
        .last()
        .into_iter()
        .chain(&dag.events)
        .map(|entry| entry.0)
        .chain([end])
        .is_sorted()
    {
        return Err(damaged("events are out of order"));
    }
    dag.events.into_iter().for_each(|entry| record.push(entry));
    record
        .try_view(Time::MAX)
        .map(drop)
        .map_err(|index| damaged(&format!("event {index} does not fit those before it")))
}
