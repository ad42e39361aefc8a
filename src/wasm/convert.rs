//! Values on their way across the boundary.

use super::reader;
use crate::error::{Error, TaskError};
use crate::record::Column;
use js_sys::{Array, Function, Reflect, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

/// What an export returns.
pub type JsResult<T = JsValue> = Result<T, Thrown>;
/// What a call into JavaScript returns.
pub type Caught<T = ()> = Result<T, JsValue>;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** A column's cells and its heap. Both sides always take a copy. */
export type Encoded = readonly [Uint8Array, Uint8Array];
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Encoded")]
    pub type Encoded;
    #[wasm_bindgen(method, indexing_getter)]
    fn part(this: &Encoded, index: u32) -> Uint8Array;

    /// What the SDK throws when user code has failed.
    type Failure;
    #[wasm_bindgen(method, getter)]
    fn message(this: &Failure) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn fatal(this: &Failure) -> Option<bool>;
}

impl Encoded {
    pub fn new(column: &Column) -> Self {
        let (cells, heap) = column.as_bytes();
        Array::of2(&Uint8Array::from(cells), &Uint8Array::from(heap)).unchecked_into()
    }

    pub fn bytes(&self) -> usize {
        self.part(0).length() as usize + self.part(1).length() as usize
    }

    pub fn column(&self) -> Column {
        let bytes = self.part(0);
        let mut cells = vec![[0; 8]; bytes.length() as usize / 8];
        bytes.copy_to(cells.as_flattened_mut());
        Column { cells, heap: self.part(1).to_vec() }
    }

    /// Reads the options or the spec in a column of one value.
    pub fn read<T: DeserializeOwned>(&self, what: &str) -> JsResult<T> {
        reader::read(self, what)
    }
}

/// `None` becomes null, so that status is JSON data once the SDK has turned Maps into objects.
pub fn to_js(value: &impl Serialize) -> JsValue {
    value
        .serialize(&serde_wasm_bindgen::Serializer::new().serialize_missing_as_null(true))
        .unwrap_or_else(|_| unreachable!("status holds only what JavaScript can"))
}

/// Calls a function of the SDK's own, which catches whatever user code throws.
pub fn call(function: &Function, first: &JsValue, second: &JsValue) {
    _ = function.call2(&JsValue::UNDEFINED, first, second);
}

pub fn failure(thrown: JsValue) -> TaskError {
    let failure: Failure = thrown.unchecked_into();
    TaskError {
        message: failure.message().unwrap_or_default(),
        fatal: failure.fatal() == Some(true),
    }
}

/// An `Error` for JavaScript, with a `code` by which the SDK tells it from a trap.
pub struct Thrown(JsValue);

impl Thrown {
    fn new(message: &str, code: &str) -> Self {
        let error = js_sys::Error::new(message);
        _ = Reflect::set(&error, &"code".into(), &code.into());
        Self(error.into())
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self::new(&error.to_string(), error.code())
    }
}

impl From<TaskError> for Thrown {
    fn from(error: TaskError) -> Self {
        Self::new(&error.message, if error.fatal { "FATAL" } else { "TASK_FAILED" })
    }
}
