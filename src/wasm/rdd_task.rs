//! What the SDK calls while it runs the steps of an RDD task.

use super::attempt::{HostCombiner, context, host};
use super::convert::{Encoded, JsResult};
use super::rdd::JobHost;
use crate::collect::CollectVec;
use crate::lineage::{RddTask, StepKind};
use crate::record::Column;
use crate::task::Started;
use js_sys::{Array, Uint32Array};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

thread_local! {
    /// RDD tasks are synchronous, so the one that calls is the innermost that is running.
    static RUNNING: RefCell<Vec<Rc<RddTask>>> = RefCell::default();
}

pub fn run(task: RddTask, job: &JobHost) -> Started {
    let task = Rc::new(task);
    RUNNING.with_borrow_mut(|running| running.push(task.clone()));
    let started = host(Some(&task.context), &|handle| {
        let steps = task.steps.iter().flat_map(|step| {
            let (kind, inputs) = match step.kind {
                StepKind::Compute { inputs } => (0, inputs),
                StepKind::Load(_) => (1, 0),
                StepKind::Save(_) => (2, 0),
            };
            [kind, step.node.id, step.partition, inputs]
        });
        job.run(
            handle,
            steps.collect_vec(),
            task.context.task(),
            task.partition,
            task.shuffle_reader,
        )
    });
    RUNNING.with_borrow_mut(Vec::pop);
    started
}

/// The handle is checked, as user code can keep an iterator past the end of its task.
pub fn running(handle: u32) -> JsResult<Rc<RddTask>> {
    context(handle)?;
    Ok(RUNNING
        .with_borrow(|running| running.last().cloned())
        .expect("an RDD task ends with its call"))
}

fn pair(keys: &Column, values: &Column) -> JsValue {
    Array::of2(&Encoded::new(keys), &Encoded::new(values)).into()
}

#[wasm_bindgen(js_name = readShuffle, unchecked_return_type = "[Encoded, Encoded]")]
pub fn read_shuffle(handle: u32, step: usize, sort_descending: Option<bool>) -> JsResult {
    let (keys, values) = running(handle)?.read_shuffle(step, sort_descending)?;
    Ok(pair(&keys, &values))
}

/// The keys, and then for each parent its values and where each key's values end.
#[wasm_bindgen(js_name = readCogroups, unchecked_return_type = "[Encoded, ...[Encoded, Uint32Array][]]")]
pub fn read_cogroups(
    handle: u32,
    step: usize,
    #[wasm_bindgen(unchecked_param_type = "Encoded[]")] narrow_keys: &Array,
) -> JsResult {
    let narrow_keys =
        narrow_keys.iter().map(|keys| keys.unchecked_into::<Encoded>().column()).collect_vec();
    let groups = running(handle)?.read_groups(step, narrow_keys)?;
    let all = Array::of1(&Encoded::new(&groups.keys));
    for side in &groups.sides {
        all.push(&Array::of2(&Encoded::new(&side.values), &Uint32Array::from(&side.ends[..])));
    }
    Ok(all.into())
}

#[wasm_bindgen(js_name = loadPartition, unchecked_return_type = "[Encoded, Encoded]")]
pub fn load_partition(handle: u32, step: usize) -> JsResult {
    let segment = running(handle)?.load(step);
    Ok(pair(&segment.keys, &segment.values))
}

#[wasm_bindgen(js_name = savePartition)]
pub fn save_partition(handle: u32, step: usize, keys: &Encoded, values: &Encoded) -> JsResult<()> {
    Ok(running(handle)?.save(step, keys.column(), values.column())?)
}

/// Has the task's shuffle combined on the map side. The values then stay in JavaScript until the
/// end, and only keys are written.
#[wasm_bindgen(js_name = combineShuffle)]
pub fn combine_shuffle(handle: u32, combiner: HostCombiner) -> JsResult<()> {
    context(handle)?.writer_with(0, || Some(Box::new(combiner)))?;
    Ok(())
}

/// Counts the records that the task took from sources, and those that it gave to its action.
#[wasm_bindgen(js_name = countRecords)]
pub fn count_records(
    handle: u32,
    from_sources: Option<usize>,
    to_action: Option<usize>,
) -> JsResult<()> {
    let context = context(handle)?;
    from_sources
        .into_iter()
        .for_each(|records| context.count_records("INPUT_RECORDS_PROCESSED", records));
    to_action.into_iter().for_each(|records| context.count_records("OUTPUT_RECORDS", records));
    Ok(())
}

/// Offers a preview of a record that the task took from a source, or gave to its action.
#[wasm_bindgen(js_name = sampleRecord)]
pub fn sample_record(handle: u32, to_action: bool, preview: String) -> JsResult<()> {
    if let Some((mut samples, most)) = context(handle)?.samples() {
        let list = if to_action { samples.output() } else { samples.input() };
        if list.len() < most {
            list.push(preview);
        }
    }
    Ok(())
}
