use super::convert::{Encoded, JsResult, call, to_js};
use super::reader::{pack, unpack};
use crate::Time;
use crate::error::{Error, Result};
use crate::history::{DagRecord, Entry, StatusOption};
use crate::session::{DagClient, ProgressLines, StatusClient, Waiter};
use js_sys::Function;
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

/// A DAG's status closures, and its verbs while a session has it.
#[wasm_bindgen]
pub struct Client {
    status: StatusClient,
    live: Option<DagClient>,
}

fn read_options(options: Option<Encoded>) -> JsResult<Vec<StatusOption>> {
    options.map_or(Ok(Vec::new()), |options| options.read("status options"))
}

impl Client {
    pub(super) fn live(client: DagClient) -> Self {
        Self { status: StatusClient::clone(&client), live: Some(client) }
    }

    pub(super) fn read_only(status: StatusClient) -> Self {
        Self { status, live: None }
    }

    pub(super) fn verbs(&self) -> Result<&DagClient> {
        self.live.as_ref().ok_or_else(|| {
            Error::IllegalState(format!(
                "{} has been purged, or its session closed",
                self.status.dag_identifier()
            ))
        })
    }
}

#[wasm_bindgen]
impl Client {
    /// The DAG's events, compactly. Memory in wasm is invisible to JavaScript's collector, so a
    /// client that outlives its DAG keeps these bytes instead of a pointer.
    pub fn detach(&self) -> JsResult<Vec<u8>> {
        let record = self.verbs()?.record.borrow();
        Ok(pack(&(record.number, &record.name, &record.entries)))
    }

    pub fn restore(detached: &[u8]) -> Client {
        let (number, name, entries): (u32, String, Vec<Entry>) = unpack(detached);
        let mut record = DagRecord::new(number, name);
        entries.into_iter().for_each(|entry| record.push(entry));
        Client::read_only(StatusClient::new(
            Rc::new(RefCell::new(record)),
            Time::MAX,
            Rc::new(|| None),
        ))
    }

    pub fn number(&self) -> u32 {
        self.status.number()
    }

    pub fn id(&self) -> String {
        self.status.dag_identifier()
    }

    #[wasm_bindgen(js_name = sessionId)]
    pub fn session_id(&self) -> String {
        self.status.session_identifier().into()
    }

    #[wasm_bindgen(js_name = executionContext)]
    pub fn execution_context(&self) -> String {
        self.status.execution_context()
    }

    #[wasm_bindgen(js_name = dagStatus, unchecked_return_type = "DagStatus")]
    pub fn dag_status(&self, options: Option<Encoded>) -> JsResult {
        Ok(to_js(&self.status.dag_status(&read_options(options)?)?))
    }

    #[wasm_bindgen(js_name = vertexStatus, unchecked_return_type = "VertexStatus")]
    pub fn vertex_status(&self, name: &str, options: Option<Encoded>) -> JsResult {
        Ok(to_js(&self.status.vertex_status(name, &read_options(options)?)?))
    }

    #[wasm_bindgen(unchecked_return_type = "TaskStatus[]")]
    pub fn tasks(&self, vertex: &str, tried_only: bool) -> JsResult {
        let view = self.status.view();
        let tasks = if tried_only { view.tried_tasks(vertex) } else { view.tasks(vertex) };
        drop(view);
        Ok(to_js(&tasks?))
    }

    #[wasm_bindgen(unchecked_return_type = "TaskStatus")]
    pub fn task(&self, vertex: &str, index: &Encoded) -> JsResult {
        Ok(to_js(&self.status.task(vertex, index.read("task index")?)?))
    }

    #[wasm_bindgen(unchecked_return_type = "StageStatus[]")]
    pub fn stages(&self) -> JsValue {
        to_js(&self.status.stages())
    }

    #[wasm_bindgen(js_name = shuffleCount)]
    pub fn shuffle_count(&self) -> usize {
        self.status.shuffle_count()
    }

    #[wasm_bindgen(unchecked_return_type = "GraphStatus")]
    pub fn graph(&self) -> JsValue {
        to_js(&self.status.graph())
    }

    #[wasm_bindgen(js_name = committedTasks)]
    pub fn committed_tasks(&self, vertex: &str) -> JsResult<u32> {
        Ok(self.status.committed_tasks(vertex)?)
    }

    /// Calls `settle` with the status when the DAG ends or the time is up.
    pub fn wait(
        &self,
        options: Option<Encoded>,
        timeout_ms: Option<f64>,
        moves_clock: bool,
        #[wasm_bindgen(unchecked_param_type = "(status: DagStatus) => void")] settle: Function,
    ) -> JsResult<()> {
        let options = read_options(options)?;
        let settle = Box::new(move |status| call(&settle, &to_js(&status), &JsValue::UNDEFINED));
        match &self.live {
            Some(client) => client.add_waiter(Waiter {
                timeout: timeout_ms.map(Time::from_ms),
                moves_clock,
                options: Some(options),
                settle,
            }),
            None => settle(Some(Box::new(self.status.status_despite_limits(&options)))),
        }
        Ok(())
    }

    pub fn kill(&self) {
        self.live.iter().for_each(DagClient::try_kill_dag);
    }

    pub fn suspend(&self) {
        self.live.iter().for_each(DagClient::suspend);
    }

    pub fn resume(&self) {
        self.live.iter().for_each(DagClient::resume);
    }

    pub fn rerun(&self, options: &Encoded) -> JsResult<()> {
        Ok(self.verbs()?.rerun(&options.read("rerun")?)?)
    }
}

#[wasm_bindgen]
#[derive(Default)]
pub struct ProgressPrinter(RefCell<ProgressLines>);

#[wasm_bindgen]
impl ProgressPrinter {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = pollMs)]
    pub fn poll_ms(&self) -> u32 {
        ProgressLines::POLL_MS
    }

    pub fn lines(&self, client: &Client, options: Option<Encoded>) -> JsResult<Vec<String>> {
        let now = client.live.as_ref().map_or(Time::ZERO, DagClient::now);
        Ok(self.0.borrow_mut().lines(&client.status, &read_options(options)?, now))
    }
}
