//! A sweep's search. The SDK runs the job and compares the answers.

use super::attempt::context;
use super::convert::{JsResult, to_js};
use super::engine::Engine;
use crate::collect::CollectVec;
use crate::testing::search::{Outcome, Search, Summary};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct SweepSearch(RefCell<Search>);

#[wasm_bindgen]
impl SweepSearch {
    /// `plain` is the session of the plain run, which may be yet to run.
    #[wasm_bindgen(constructor)]
    pub fn new(
        plain: &Engine,
        runs: Option<u32>,
        seed: u32,
        partitioning: bool,
        order: bool,
        faults: bool,
    ) -> Self {
        Self(RefCell::new(Search::new(&plain.session, runs, seed, [partitioning, order, faults])))
    }

    #[wasm_bindgen(unchecked_return_type = "Perturb | null")]
    pub fn propose(&self) -> JsValue {
        to_js(&self.0.borrow_mut().propose())
    }

    pub fn tell(&self, differs: bool, failed: bool, ambiguous_numbers: Option<String>) -> bool {
        self.0.borrow_mut().tell(match (failed, differs) {
            (true, _) => Outcome::Failed,
            (_, true) => Outcome::Different,
            _ => ambiguous_numbers.map_or(Outcome::Same, Outcome::Ambiguous),
        })
    }

    #[wasm_bindgen(js_name = isProbing)]
    pub fn is_probing(&self) -> bool {
        self.0.borrow().is_probing()
    }

    #[wasm_bindgen(js_name = addLimitation)]
    pub fn add_limitation(&self, limitation: String) {
        self.0.borrow_mut().add_limitation(limitation);
    }

    pub fn runs(&self) -> u32 {
        self.0.borrow().runs
    }

    /// The cause if there is one, the message and the limitations.
    #[wasm_bindgen(unchecked_return_type = "[Cause | null, string, string[]]")]
    pub fn summarize(&self) -> JsValue {
        let Summary { cause, message, limitations } = self.0.borrow().summarize();
        to_js(&(cause, message, limitations))
    }
}

#[wasm_bindgen(js_name = decompressFile)]
pub fn decompress_file(path: &str, bytes: &[u8]) -> Vec<u8> {
    crate::files::decompress_file(path, bytes)
}

#[wasm_bindgen(js_name = useTaskIndex)]
pub fn use_task_index(handle: u32) -> JsResult<u32> {
    Ok(context(handle)?.task_index())
}

/// The end of a message about an unknown name. `known` has spaces between its names.
#[wasm_bindgen]
pub fn suggest(unknown: &str, known: &str) -> String {
    crate::error::suggest(unknown, known.split_ascii_whitespace().collect_vec())
}
