//! What the Python front end needs beyond the lineage primitives.

use super::convert::JsResult;
use super::rdd::Placer;
use super::rdd_task::running;
use crate::lineage::Partitioner;
use crate::record::python::portable_hashes;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = batchPlacer)]
pub fn batch_placer(partitions: u32) -> Placer {
    Placer(Partitioner::of_batches(partitions))
}

#[wasm_bindgen(js_name = attemptNumber)]
pub fn attempt_number(handle: u32) -> JsResult<u32> {
    Ok(running(handle)?.context.attempt())
}

#[wasm_bindgen(js_name = attemptContainer)]
pub fn attempt_container(handle: u32) -> JsResult<u32> {
    Ok(running(handle)?.context.container())
}

#[wasm_bindgen(js_name = attemptVertexName)]
pub fn attempt_vertex_name(handle: u32) -> JsResult<String> {
    Ok(running(handle)?.context.vertex_name().into())
}

#[wasm_bindgen(js_name = writeBatch)]
pub fn write_batch(handle: u32, partition: u32, batch: &[u8]) -> JsResult<()> {
    Ok(running(handle)?.write_batch(partition, batch)?)
}

#[wasm_bindgen(js_name = readBatches)]
pub fn read_batches(handle: u32, step: usize) -> JsResult<Vec<u8>> {
    Ok(running(handle)?.read_batches(step)?)
}

#[wasm_bindgen]
pub fn arrivals(handle: u32, step: usize, keys: &[u32]) -> JsResult<Option<Vec<u32>>> {
    Ok(running(handle)?.arrivals(step, keys))
}

#[wasm_bindgen(js_name = saveBatch)]
pub fn save_batch(handle: u32, step: usize, batch: &[u8]) -> JsResult<()> {
    Ok(running(handle)?.save_batch(step, batch)?)
}

/// Returns each key's partition as eight bytes. `partitions` must be at least 1.
#[wasm_bindgen(js_name = pythonHashes)]
pub fn python_hashes(marshalled_keys: &[u8], partitions: u32) -> Option<Vec<u8>> {
    let hashes = portable_hashes(marshalled_keys)?;
    let mut bytes = Vec::with_capacity(8 * hashes.len());
    for hash in hashes {
        bytes.extend_from_slice(&hash.rem_euclid(partitions.into()).to_le_bytes());
    }
    Some(bytes)
}
