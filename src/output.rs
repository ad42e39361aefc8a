//! Stores the records that the tasks of a Rust DAG emit, for its clients and commits to decode.

use crate::error::{Error, Result};
use crate::record::{Column, Decode};
use crate::session::{DagClient, OutputReference};
use crate::{DagState, HashMap};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// One vertex's records, by task index.
type VertexRecords = Rc<RefCell<HashMap<u32, Column>>>;

/// What the tasks of one vertex emitted.
#[derive(Clone)]
pub struct Partitions {
    tasks: u32,
    records: VertexRecords,
}

impl Partitions {
    /// One list of records for each task.
    pub fn decode<T: for<'a> Decode<'a>>(&self) -> Result<Vec<Vec<T>>> {
        let records = self.records.borrow();
        let decode = |column: &Column| column.decode(0..column.len());
        (0..self.tasks).map(|task| records.get(&task).map_or(Ok(Vec::new()), decode)).collect()
    }
}

/// One DAG's records. Its clients share them with the session.
#[derive(Default)]
pub(crate) struct DagRecords {
    by_vertex: RefCell<HashMap<String, VertexRecords>>,
    /// True if this is an empty replacement for records that were freed.
    is_evicted: Cell<bool>,
}

impl DagRecords {
    fn get_vertex(&self, vertex: &str) -> VertexRecords {
        self.by_vertex.borrow_mut().entry(vertex.into()).or_default().clone()
    }

    /// `None` discards the task's records.
    pub fn set_task_records(&self, vertex: &str, task: u32, records: Option<Column>) {
        let tasks = self.get_vertex(vertex);
        match records {
            Some(records) => tasks.borrow_mut().insert(task, records),
            None => tasks.borrow_mut().remove(&task),
        };
    }

    pub fn get_partitions(&self, vertex: &str, tasks: u32) -> Partitions {
        Partitions { tasks, records: self.get_vertex(vertex) }
    }
}

/// The session's reference to a DAG's records.
pub(crate) struct RecordsReference {
    strong: RefCell<Option<Rc<DagRecords>>>,
    weak: RefCell<Weak<DagRecords>>,
}

impl RecordsReference {
    pub fn new() -> Self {
        let records = Rc::default();
        Self { weak: RefCell::new(Rc::downgrade(&records)), strong: RefCell::new(Some(records)) }
    }

    pub fn get_records(&self) -> Rc<DagRecords> {
        let records = self.weak.borrow().upgrade().unwrap_or_else(|| {
            Rc::new(DagRecords { is_evicted: Cell::new(true), ..DagRecords::default() })
        });
        self.weak.replace(Rc::downgrade(&records));
        records
    }
}

impl OutputReference for RecordsReference {
    fn get_client_handle(&self) -> Option<Rc<dyn Any>> {
        Some(self.get_records())
    }

    fn has_records(&self) -> bool {
        !self.get_records().is_evicted.get()
    }

    fn downgrade(&self) {
        self.strong.take();
    }

    fn upgrade(&self) {
        let records = self.get_records();
        records.is_evicted.set(false);
        self.strong.replace(Some(records));
    }
}

impl DagClient {
    /// A vertex's committed output: one list of emitted records for each task. It is an error
    /// unless the DAG has succeeded, or if the session evicted the output while no client held it.
    pub fn output<T: for<'a> Decode<'a>>(&self, vertex: &str) -> Result<Vec<Vec<T>>> {
        let tasks = self.committed_tasks(vertex).map_err(|error| match error {
            Error::IllegalState(message) if self.state() == DagState::Failed => {
                Error::IllegalState(format!("{message}: {}", self.explain_failure()))
            }
            other => other,
        })?;
        let no_records = DagRecords::default();
        let records = self.outputs.as_ref().and_then(|outputs| outputs.downcast_ref());
        let records = records.unwrap_or(&no_records);
        if records.is_evicted.get() {
            return Err(Error::IllegalState(format!(
                "the output of {} was evicted under maxMemoryBytes while no client held it; \
                 keep the client that submit_dag returns",
                self.dag_identifier()
            )));
        }
        records.get_partitions(vertex, tasks).decode()
    }
}
