//! Bindings only: each converts its arguments, calls one method, and converts back.
//!
//! Exports take `&self`, and no borrow is held while JavaScript runs, so user code may call in.

#[cfg(feature = "sdk-allocator")]
mod allocator;
mod attempt;
mod client;
mod convert;
mod dag;
mod engine;
mod files;
mod memory;
mod python;
mod rdd;
mod rdd_task;
mod reader;
mod replay;
mod spec;
mod sweep;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub(crate) fn real_time_ms() -> f64;
}

#[wasm_bindgen(js_name = logPanics)]
pub fn log_panics() {
    console_error_panic_hook::set_once();
}

/// The SDK cannot use the module's own export, as the build renames it.
#[wasm_bindgen(js_name = wasmMemory, unchecked_return_type = "WebAssembly.Memory")]
pub fn wasm_memory() -> JsValue {
    wasm_bindgen::memory()
}

#[cfg(feature = "test-trap")]
#[wasm_bindgen]
pub fn trap() {
    panic!("a test asked for a trap");
}
