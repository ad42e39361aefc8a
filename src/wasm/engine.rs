use super::attempt::is_running;
use super::client::Client;
use super::convert::{Encoded, JsResult, call, to_js};
use super::dag::{DagHost, code};
use super::spec::read_spec;
use crate::Time;
use crate::error::{Error, Result};
use crate::graph::{Checked, DagSpec};
use crate::history::Notice;
use crate::session::{Cursor, DryRun, Plan, Session, Step, Subscription};
use js_sys::Function;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Engine {
    pub(super) session: Session,
    subscription: Cell<Option<Subscription>>,
}

#[wasm_bindgen]
#[derive(Default)]
pub struct HistoryCursor(RefCell<Cursor>);

#[wasm_bindgen]
impl HistoryCursor {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(
        options: &Encoded,
        #[wasm_bindgen(unchecked_param_type = "(dag: number) => void")] purged: Function,
        #[wasm_bindgen(unchecked_param_type = "() => void")] on_memory_exhausted: Function,
    ) -> JsResult<Engine> {
        let session = Session::new(options.read("session options")?)?;
        session.on_purge(Rc::new(move |dag| call(&purged, &dag.into(), &JsValue::UNDEFINED)));
        session.store()?.set_on_exhausted(Box::new(move || {
            call(&on_memory_exhausted, &JsValue::UNDEFINED, &JsValue::UNDEFINED)
        }));
        Ok(Engine { session, subscription: Cell::new(None) })
    }

    /// The real milliseconds after which to step again: 0 for soon, infinity for when called.
    pub fn step(&self, budget_ms: f64) -> JsResult<f64> {
        Ok(match self.session.step(budget_ms)? {
            Step::More => 0.0,
            Step::Outside(Some(ms)) => ms,
            Step::Outside(None) | Step::Idle => f64::INFINITY,
        })
    }

    /// Runs the session until the DAG ends or cannot go on, for the few calls that cannot wait for a promise.
    #[wasm_bindgen(js_name = runUntilEnded)]
    pub fn run_until_ended(&self, client: &Client) -> JsResult<()> {
        Ok(client.verbs()?.wait_for_completion(&[]).map(drop)?)
    }

    /// `blocked_handles` are the attempts and commits that wait for jobs of this session.
    #[wasm_bindgen(js_name = diagnoseDeadlock)]
    pub fn diagnose_deadlock(&self, blocked_handles: &[u32]) -> Option<String> {
        let blocked_count = blocked_handles.iter().filter(|&&handle| is_running(handle)).count();
        self.session.diagnose_deadlock(blocked_count)
    }

    #[wasm_bindgen(js_name = redactDirectoryOf)]
    pub fn redact_directory_of(&self, path: &str) {
        self.session.redact_directory_of(path);
    }

    fn check(&self, dag: &Encoded, mut problems: Vec<String>) -> Result<(DagSpec, Checked)> {
        let spec = read_spec(dag.column().get(0), &mut problems);
        self.session.check(&spec, &problems).map(|checked| (spec, checked))
    }

    pub fn validate(&self, dag: &Encoded, problems: Vec<String>) -> JsResult<Vec<String>> {
        match self.check(dag, problems) {
            Ok(_) => Ok(Vec::new()),
            Err(Error::InvalidDag(problems)) => Ok(problems),
            Err(other) => Err(other.into()),
        }
    }

    /// Whether `dag` fails to parse or refers to an undeclared vertex. A DAG that only
    /// violates a rule, as a cycle does, is not malformed.
    #[wasm_bindgen(js_name = isMalformed)]
    pub fn is_malformed(&self, dag: &Encoded, mut problems: Vec<String>) -> bool {
        let spec = read_spec(dag.column().get(0), &mut problems);
        !problems.is_empty() || spec.has_undeclared_name()
    }

    #[wasm_bindgen(js_name = dryRun, unchecked_return_type = "DryRun")]
    pub fn dry_run(&self, dag: &Encoded, problems: Vec<String>) -> JsResult {
        let (spec, checked) = self.check(dag, problems)?;
        Ok(to_js(&DryRun::new(&spec, &checked, &self.session.config())))
    }

    pub fn submit(&self, dag: &Encoded, problems: Vec<String>, host: DagHost) -> JsResult<Client> {
        let (spec, checked) = self.check(dag, problems)?;
        let store = self.session.store()?;
        let host = Rc::new(host);
        let plan = Plan::new(&spec, checked, code(&spec, &host, &store)?, &store)?;
        Ok(Client::live(self.session.submit_plan(Plan { outputs: Some(host), ..plan })?))
    }

    pub fn client(&self, id: &str) -> JsResult<Client> {
        Ok(Client::live(self.session.dag_client(id)?))
    }

    #[wasm_bindgen(js_name = listDags, unchecked_return_type = "DagList")]
    pub fn list_dags(&self, options: &Encoded) -> JsResult {
        Ok(to_js(&self.session.list_dags(&options.read("listDAGs")?)?))
    }

    pub fn now(&self) -> f64 {
        self.session.now().ms()
    }

    /// The SDK has one listener for all of its own, and none while it has none. Attempts that
    /// start or succeed are routine, and converting their notices costs as much as running them.
    pub fn listen(
        &self,
        #[wasm_bindgen(unchecked_param_type = "((notice: Notice) => void) | undefined")]
        listener: JsValue,
        hears_routine: bool,
    ) -> JsResult<()> {
        self.subscription
            .take()
            .into_iter()
            .for_each(|subscription| self.session.unsubscribe(subscription));
        if let Ok(listener) = listener.dyn_into::<Function>() {
            self.subscription.set(Some(self.session.subscribe(move |notice| {
                if hears_routine || !matches!(notice, Notice::Attempt { cause: None, .. }) {
                    call(&listener, &to_js(notice), &JsValue::UNDEFINED)
                }
            })?));
        }
        Ok(())
    }

    pub fn inject(&self, fault: &Encoded) -> JsResult<()> {
        Ok(self.session.inject(fault.read("fault")?)?)
    }

    #[wasm_bindgen(unchecked_return_type = "unknown")]
    pub fn faults(&self) -> JsValue {
        to_js(&self.session.faults())
    }

    pub fn purge(&self, options: &Encoded) -> JsResult<usize> {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        struct Options {
            #[serde(default)]
            older_than_ms: Time,
        }
        Ok(self.session.purge(options.read::<Options>("purge")?.older_than_ms)?)
    }

    #[wasm_bindgen(js_name = exportHistory, unchecked_return_type = "unknown")]
    pub fn export_history(&self, cursor: &HistoryCursor) -> JsResult {
        Ok(to_js(&self.session.export_history_since(&mut cursor.0.borrow_mut())?))
    }

    #[wasm_bindgen(unchecked_return_type = "Metrics")]
    pub fn metrics(&self) -> JsValue {
        to_js(&self.session.metrics())
    }

    #[wasm_bindgen(unchecked_return_type = "Queue")]
    pub fn queue(&self) -> JsResult {
        Ok(to_js(&self.session.queue()?))
    }

    #[wasm_bindgen(unchecked_return_type = "SessionOptions")]
    pub fn config(&self) -> JsValue {
        to_js(&self.session.config())
    }

    #[wasm_bindgen(js_name = killAll)]
    pub fn kill_all(&self) {
        self.session.kill_all();
    }

    pub fn close(&self) {
        self.session.close();
    }
}
