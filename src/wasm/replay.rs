use super::client::Client;
use super::convert::{Encoded, JsResult, to_js};
use super::reader::read_or_first_problem;
use super::spec::{field, text};
use crate::Time;
use crate::history::{History, SavedRun};
use crate::record::Datum;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Default)]
pub struct Replay(RefCell<History>);

#[wasm_bindgen]
impl Replay {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn append(&self, run: &Encoded) -> JsResult<()> {
        let column = run.column();
        let run = column.get(0);
        // A file of another kind or version should be called that, and not damaged.
        let version = match field(run, "version") {
            Some(Datum::Number(version)) if version.fract() == 0.0 => version as u32,
            _ => 0,
        };
        SavedRun::check_format(text(run, "format").unwrap_or_default(), version)?;
        let run = read_or_first_problem(run, "the saved run is damaged")?;
        Ok(self.0.borrow_mut().append(run)?)
    }

    pub fn end(&self) -> f64 {
        self.0.borrow().end().ms()
    }

    #[wasm_bindgen(js_name = nextEvent)]
    pub fn next_event(&self, ms: f64, backwards: bool) -> Option<f64> {
        self.0.borrow().next_event(Time::from_ms(ms), backwards).map(Time::ms)
    }

    #[wasm_bindgen(unchecked_return_type = "ContainerEvent[]")]
    pub fn containers(&self) -> JsValue {
        to_js(&self.0.borrow().containers())
    }

    #[wasm_bindgen(unchecked_return_type = "[startMs: number, endMs: number][]")]
    pub fn outages(&self) -> JsValue {
        to_js(&self.0.borrow().outages())
    }

    #[wasm_bindgen(unchecked_return_type = "unknown")]
    pub fn save(&self) -> JsValue {
        to_js(&self.0.borrow().save())
    }

    #[wasm_bindgen(js_name = listDags, unchecked_return_type = "DagList")]
    pub fn list_dags(&self, ms: f64, options: &Encoded) -> JsResult {
        Ok(to_js(&self.0.borrow().list_dags(Time::from_ms(ms), &options.read("listDAGs")?)?))
    }

    pub fn client(&self, ms: f64, id: &str) -> JsResult<Client> {
        Ok(Client::read_only(self.0.borrow().dag_client(id, Time::from_ms(ms))?))
    }
}
