//! Lets a front end charge data that it stores itself to the session's memory budget.

use super::convert::JsResult;
use super::engine::Engine;
use crate::shuffle::Lease;
use wasm_bindgen::prelude::*;

/// Bytes that count against `maxMemoryBytes` until the handle is freed.
#[wasm_bindgen]
pub struct MemoryReservation {
    _lease: Lease,
}

#[wasm_bindgen]
impl MemoryReservation {
    /// Evicts idle data if necessary, and fails with `OUT_OF_MEMORY` if `bytes` still do not fit.
    #[wasm_bindgen(constructor)]
    pub fn new(engine: &Engine, bytes: f64) -> JsResult<MemoryReservation> {
        let mut lease = engine.session.store()?.lease();
        lease.resize(bytes as usize)?;
        Ok(Self { _lease: lease })
    }
}
