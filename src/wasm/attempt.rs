//! Attempts whose processor is JavaScript. The SDK knows each by a number, which costs far less
//! than an exported object would.

use super::convert::{Caught, Encoded, JsResult, call, failure};
use crate::error::{Error, Result, TaskError, TaskResult};
use crate::record::Column;
use crate::shuffle::{BATCH_ROWS, Combiner, Piece, concat};
use crate::task::{Started, TaskContext};
use crate::{HashMap, Time};
use futures::channel::oneshot;
use js_sys::{Array, Function, Uint32Array};
use std::cell::{Cell, RefCell};
use wasm_bindgen::prelude::*;

struct Hosted {
    /// A commit has none.
    context: Option<TaskContext>,
    finish: oneshot::Sender<TaskResult>,
}

thread_local! {
    static HOSTED: RefCell<HashMap<u32, Hosted>> = RefCell::default();
    static LAST_HANDLE: Cell<u32> = const { Cell::new(0) };
}

/// Makes a handle invalid when its work is over, however that came about.
struct Registration(u32);

impl Drop for Registration {
    fn drop(&mut self) {
        drop(HOSTED.with_borrow_mut(|hosted| hosted.remove(&self.0)));
    }
}

/// Calls JavaScript with a handle, which it passes to `finishAttempt` now or later.
pub fn host(context: Option<&TaskContext>, start: &dyn Fn(u32) -> Caught) -> Started {
    let registration = Registration(LAST_HANDLE.replace(LAST_HANDLE.get().wrapping_add(1)));
    let (finish, mut finished) = oneshot::channel();
    HOSTED.with_borrow_mut(|hosted| {
        hosted.insert(registration.0, Hosted { context: context.cloned(), finish })
    });
    if let Err(thrown) = start(registration.0) {
        return Started::Done(Err(failure(thrown)));
    }
    if let Ok(Some(result)) = finished.try_recv() {
        return Started::Done(result);
    }
    Started::Pending(Box::pin(async move {
        let _registration = registration;
        finished.await.expect("the sender lives as long as the registration")
    }))
}

/// False once the attempt or commit has finished or been stopped.
pub fn is_running(handle: u32) -> bool {
    HOSTED.with_borrow(|hosted| hosted.contains_key(&handle))
}

pub fn context(handle: u32) -> Result<TaskContext> {
    let context = HOSTED.with_borrow(|hosted| hosted.get(&handle)?.context.clone());
    context.ok_or_else(|| Error::IllegalState("the attempt has ended".into()))
}

/// Does nothing if the attempt has been stopped.
#[wasm_bindgen(js_name = finishAttempt)]
pub fn finish_attempt(handle: u32, error: Option<String>, fatal: bool) {
    if let Some(hosted) = HOSTED.with_borrow_mut(|hosted| hosted.remove(&handle)) {
        _ = hosted.finish.send(error.map_or(Ok(()), |message| Err(TaskError { message, fatal })));
    }
}

#[wasm_bindgen(js_name = watchAttempt)]
pub fn watch_attempt(
    handle: u32,
    #[wasm_bindgen(unchecked_param_type = "(accepted: boolean) => void")] ended: Function,
) -> JsResult<()> {
    context(handle)?
        .on_end(Box::new(move |accepted| call(&ended, &accepted.into(), &JsValue::UNDEFINED)));
    Ok(())
}

#[wasm_bindgen(js_name = readSource)]
pub fn read_source(handle: u32) -> JsResult<Encoded> {
    let context = context(handle)?;
    let records = concat(context.source_slice().cloned().as_slice(), |piece| &piece.segment.values);
    context.reach_in_source(records.len());
    Ok(Encoded::new(&records))
}

#[wasm_bindgen(js_name = findInput)]
pub fn find_input(handle: u32, from: &str) -> JsResult<usize> {
    Ok(context(handle)?.find_input(from)?)
}

/// Keys, values and where each key's values end; or nothing, if the input is not ordered.
#[wasm_bindgen(js_name = readGroups, unchecked_return_type = "[Encoded, Encoded, Uint32Array] | undefined")]
pub fn read_groups(handle: u32, input: usize) -> JsResult {
    let context = context(handle)?;
    let Some(groups) = &context.open_input(input)?.groups else { return Ok(JsValue::UNDEFINED) };
    let runs = &groups.sides[0];
    Ok(Array::of3(
        &Encoded::new(&groups.keys),
        &Encoded::new(&runs.values),
        &Uint32Array::from(&runs.ends[..]),
    )
    .into())
}

/// The keys and values of the batch that starts at row `start`. It is empty at the end.
#[wasm_bindgen(js_name = readPairs, unchecked_return_type = "[Encoded, Encoded]")]
pub fn read_pairs(handle: u32, input: usize, start: usize) -> JsResult {
    let context = context(handle)?;
    Ok(encode_pairs(&Piece::window(&context.open_input(input)?.pieces, start, BATCH_ROWS)))
}

pub fn encode_pairs(pieces: &[Piece]) -> JsValue {
    let (keys, values) = (
        concat(pieces, |piece| &piece.segment.keys),
        concat(pieces, |piece| &piece.segment.values),
    );
    Array::of2(&Encoded::new(&keys), &Encoded::new(&values)).into()
}

#[wasm_bindgen(js_name = reachInInput)]
pub fn reach_in_input(handle: u32, input: usize, taken: usize) -> JsResult<()> {
    context(handle)?.open_input(input)?.reach(taken);
    Ok(())
}

#[wasm_bindgen(js_name = findOutput)]
pub fn find_output(handle: u32, to: &str) -> JsResult<usize> {
    Ok(context(handle)?.find_output(to)?)
}

#[wasm_bindgen(js_name = writePairs)]
pub fn write_pairs(handle: u32, output: usize, keys: &Encoded, values: &Encoded) -> JsResult<()> {
    Ok(context(handle)?.writer(output)?.write_all(&keys.column(), &values.column())?)
}

#[wasm_bindgen(js_name = emitRecords)]
pub fn emit_records(handle: u32, records: &Encoded) -> JsResult<()> {
    let context = context(handle)?;
    Ok(context
        .writer(context.plan().outputs.len())?
        .write_all(&Column::default(), &records.column())?)
}

#[wasm_bindgen(js_name = incrementCounter)]
pub fn increment_counter(handle: u32, group: &str, name: &str, amount: f64) -> JsResult<()> {
    Ok(context(handle)?.increment(group, name, amount)?)
}

#[wasm_bindgen(js_name = logLine)]
pub fn log_line(handle: u32, text: String) -> JsResult<()> {
    context(handle)?.log(text);
    Ok(())
}

#[wasm_bindgen(js_name = nextRandom)]
pub fn next_random(handle: u32) -> JsResult<f64> {
    Ok(context(handle)?.random())
}

#[wasm_bindgen]
pub fn sleep(
    handle: u32,
    ms: f64,
    #[wasm_bindgen(unchecked_param_type = "() => void")] wake: Function,
) -> JsResult<()> {
    context(handle)?.after(
        Time::from_ms(ms),
        Box::new(move || call(&wake, &JsValue::UNDEFINED, &JsValue::UNDEFINED)),
    );
    Ok(())
}

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** Folds each key's values. `ids` numbers the keys in the order they were first met. */
export interface HostCombiner {
  add(ids: Uint32Array, values: Encoded): void;
  finish(): Encoded;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "HostCombiner")]
    pub type HostCombiner;
    #[wasm_bindgen(method, catch, js_name = add)]
    fn add_batch(this: &HostCombiner, ids: Uint32Array, values: Encoded) -> Caught<()>;
    #[wasm_bindgen(method, catch, js_name = finish)]
    fn folded(this: &HostCombiner) -> Caught<Encoded>;
}

impl Combiner for HostCombiner {
    fn add(&mut self, ids: &[u32], values: &Column) -> TaskResult {
        self.add_batch(ids.into(), Encoded::new(values)).map_err(failure)
    }

    fn finish(self: Box<Self>) -> TaskResult<Column> {
        Ok(self.folded().map_err(failure)?.column())
    }
}
