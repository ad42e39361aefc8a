//! The lineage primitives. The SDK knows a node by its id, and tells when it has dropped one.

use super::attempt::host;
use super::client::Client;
use super::convert::{Caught, Encoded, JsResult, failure};
use super::engine::Engine;
use super::rdd_task;
use crate::collect::CollectVec;
use crate::lineage::{self, Action, Call, Lineages, Node, actions, partition_count, sampling};
use crate::record::KeyOrder;
use crate::task::CommitFn;
use crate::{HashMap, Result};
use js_sys::Function;
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface JobHost {
  /** `steps` holds four numbers for each: its kind, its node, its partition and its inputs. */
  run(handle: number, steps: Uint32Array, task: number, partition: number, shuffleReader: number | undefined): void;
  commit(handle: number): void;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "JobHost")]
    pub type JobHost;
    #[wasm_bindgen(method, catch)]
    pub fn run(
        this: &JobHost,
        handle: u32,
        steps: Vec<u32>,
        task: u32,
        partition: u32,
        shuffle_reader: Option<u32>,
    ) -> Caught<()>;
    #[wasm_bindgen(method, catch)]
    fn commit(this: &JobHost, handle: u32) -> Caught<()>;
}

#[wasm_bindgen]
pub struct Placer(pub(super) lineage::Partitioner);

#[wasm_bindgen]
impl Placer {
    /// `place` is given encoded keys, and gives each one's partition.
    pub fn custom(
        partitions: u32,
        #[wasm_bindgen(unchecked_param_type = "(keys: Encoded) => Uint32Array")] place: Function,
        identity: u32,
    ) -> Placer {
        let place = move |keys: &_, _| {
            Ok(js_sys::Uint32Array::from(
                place.call1(&JsValue::UNDEFINED, &Encoded::new(keys)).map_err(failure)?,
            )
            .to_vec())
        };
        Placer(lineage::Partitioner::custom(partitions, Rc::new(place), Some(identity)))
    }

    pub fn hash(partitions: u32) -> Placer {
        Placer(lineage::Partitioner::hash(partitions))
    }

    pub fn range(
        partitions: u32,
        keys: &Encoded,
        sampled: &[u32],
        sizes: &[u32],
        descending: bool,
    ) -> Placer {
        Placer(lineage::Partitioner::range(
            sampling::range_bounds(partitions, &keys.column(), sampled, sizes),
            descending,
        ))
    }

    #[wasm_bindgen(js_name = ofFirstItem)]
    pub fn of_first_item(&self) -> Placer {
        Placer(self.0.of_first_item())
    }

    pub fn partitions(&self) -> u32 {
        self.0.partitions
    }

    pub fn equals(&self, other: &Placer) -> bool {
        self.0 == other.0
    }

    pub fn place(&self, keys: &Encoded) -> JsResult<Vec<u32>> {
        Ok(self.0.place(&keys.column())?)
    }
}

#[wasm_bindgen]
pub struct RddGraph {
    lineages: Rc<Lineages>,
    nodes: RefCell<HashMap<u32, Rc<Node>>>,
    /// What the nodes and jobs that come next belong to.
    call: RefCell<Rc<Call>>,
}

impl RddGraph {
    fn node(&self, id: u32) -> Rc<Node> {
        self.nodes.borrow()[&id].clone()
    }

    fn parents(&self, ids: &[u32]) -> Vec<Rc<Node>> {
        ids.iter().map(|&id| self.node(id)).collect_vec()
    }

    fn call(&self) -> Rc<Call> {
        self.call.borrow().clone()
    }

    fn add(&self, node: Result<Rc<Node>>) -> JsResult<u32> {
        let node = node?;
        self.nodes.borrow_mut().insert(node.id, node.clone());
        Ok(node.id)
    }
}

#[wasm_bindgen]
impl RddGraph {
    #[wasm_bindgen(constructor)]
    pub fn new(engine: &Engine) -> Self {
        let call = Rc::new(Call { name: String::new(), file: None, line: None });
        Self {
            lineages: Lineages::new(engine.session.clone()),
            nodes: RefCell::default(),
            call: RefCell::new(call),
        }
    }

    #[wasm_bindgen(js_name = beginCall)]
    pub fn begin_call(&self, name: String, file: Option<String>, line: Option<u32>) {
        self.call.replace(Rc::new(Call { name, file, line }));
    }

    #[wasm_bindgen(js_name = checkCount)]
    pub fn check_count(&self, count: f64) -> JsResult<u32> {
        Ok(partition_count(&self.call(), count, 1)?)
    }

    #[wasm_bindgen(js_name = defaultParallelism)]
    pub fn default_parallelism(&self) -> u32 {
        self.lineages.default_parallelism
    }

    #[wasm_bindgen(js_name = nextSeed)]
    pub fn next_seed(&self) -> u32 {
        self.lineages.next_seed()
    }

    #[wasm_bindgen(js_name = skipIds)]
    pub fn skip_ids(&self, count: u32) {
        self.lineages.skip_ids(count);
    }

    pub fn source(&self, class_name: &str, partitions: u32) -> JsResult<u32> {
        self.add(Ok(self.lineages.source(&self.call(), class_name, partitions)))
    }

    #[wasm_bindgen(js_name = sourcePartitions)]
    pub fn source_partitions(&self, usual: u32) -> u32 {
        self.lineages.source_partitions(&self.call(), usual)
    }

    #[wasm_bindgen(js_name = splitsReducerInput)]
    pub fn splits_reducer_input(&self) -> bool {
        self.lineages.splits_reducer_input(&self.call())
    }

    /// Where a partition starts and ends among a source's `len` records.
    pub fn slice(&self, node: u32, len: f64, partition: u32) -> Vec<f64> {
        let rows = self.node(node).slice(len as u64, partition);
        vec![rows.start as f64, rows.end as f64]
    }

    /// The user has asked for the node's partition count or its partitioner.
    #[wasm_bindgen(js_name = showCount)]
    pub fn show_count(&self, node: u32) {
        self.node(node).show(lineage::shows::COUNT);
    }

    pub fn aligned(
        &self,
        class_name: &str,
        parents: &[u32],
        keeps_partitioner: bool,
    ) -> JsResult<u32> {
        self.add(self.lineages.aligned(
            &self.call(),
            class_name,
            &self.parents(parents),
            keeps_partitioner,
        ))
    }

    pub fn partitioned(
        &self,
        class_name: &str,
        parents: &[u32],
        placer: &Placer,
        always_shuffles: bool,
    ) -> JsResult<u32> {
        self.add(self.lineages.partitioned(
            &self.call(),
            class_name,
            &self.parents(parents),
            &placer.0,
            always_shuffles,
        ))
    }

    #[wasm_bindgen(js_name = byKey)]
    pub fn by_key(&self, parent: u32, placer: &Placer) -> JsResult<u32> {
        self.add(self.lineages.by_key(&self.call(), &self.node(parent), &placer.0))
    }

    pub fn union(&self, parents: &[u32]) -> JsResult<u32> {
        self.add(self.lineages.union(&self.call(), &self.parents(parents)))
    }

    pub fn coalesce(&self, parent: u32, partitions: u32) -> JsResult<u32> {
        self.add(Ok(self.lineages.coalesce(&self.call(), &self.node(parent), partitions)))
    }

    pub fn cartesian(&self, left: u32, right: u32) -> JsResult<u32> {
        self.add(self.lineages.cartesian(&self.call(), &self.node(left), &self.node(right)))
    }

    pub fn release(&self, node: u32) {
        self.nodes.borrow_mut().remove(&node);
    }

    /// Its partition count, and then 1 for each parent that it reads through a shuffle and 0 for the others.
    pub fn shape(&self, node: u32) -> Vec<u32> {
        let node = self.node(node);
        std::iter::once(node.partitions)
            .chain(node.shuffled_parents().into_iter().map(u32::from))
            .collect_vec()
    }

    pub fn placer(&self, node: u32) -> Option<Placer> {
        self.node(node).partitioner.clone().map(Placer)
    }

    #[wasm_bindgen(js_name = defaultPlacer)]
    pub fn default_placer(&self, parents: &[u32]) -> Placer {
        Placer(self.lineages.default_partitioner(&self.parents(parents)))
    }

    #[wasm_bindgen(js_name = setCached)]
    pub fn set_cached(&self, node: u32, cached: bool) -> JsResult<()> {
        Ok(self.lineages.set_cached(&self.node(node), cached)?)
    }

    #[wasm_bindgen(js_name = setName)]
    pub fn set_name(&self, node: u32, name: String) {
        self.node(node).label.replace(Some(name));
    }

    #[wasm_bindgen(js_name = requestCheckpoint)]
    pub fn request_checkpoint(&self, node: u32) {
        self.node(node).request_checkpoint();
    }

    /// Returns the number of cached partitions and their size in bytes.
    #[wasm_bindgen(js_name = cacheUsage)]
    pub fn cache_usage(&self, node: u32) -> Vec<usize> {
        <[usize; 2]>::from(self.node(node).cache_usage().unwrap_or_default()).to_vec()
    }

    /// Keeps a sweep from changing the partition counts that the node's lineage shows.
    #[wasm_bindgen(js_name = showLineage)]
    pub fn show_lineage(&self, node: u32) {
        self.node(node).show(lineage::shows::LINEAGE);
    }

    #[wasm_bindgen(js_name = debugString)]
    pub fn debug_string(&self, node: u32) -> String {
        self.node(node).debug_string()
    }

    pub fn submit(
        &self,
        node: u32,
        partitions: Vec<u32>,
        job: JobHost,
        commits: bool,
        writes_checkpoint: bool,
    ) -> JsResult<RddJob> {
        let job = Rc::new(job);
        let committer = job.clone();
        let commit: CommitFn = Rc::new(move |_| host(None, &|handle| committer.commit(handle)));
        let run = Rc::new(move |task| rdd_task::run(task, &job));
        let action = Action {
            call: self.call(),
            node: self.node(node),
            partitions,
            run,
            commit: commits.then_some(commit),
            writes_checkpoint,
        };
        Ok(RddJob(self.lineages.submit(action)?))
    }
}

#[wasm_bindgen]
pub struct RddJob(lineage::Job);

#[wasm_bindgen]
impl RddJob {
    pub fn client(&self) -> Client {
        Client::live(self.0.client.clone())
    }

    /// Calls `ended` with whether the job succeeded.
    pub fn watch(
        &self,
        #[wasm_bindgen(unchecked_param_type = "(succeeded: boolean) => void")] ended: Function,
    ) {
        let client = self.0.client.clone();
        let settle = Box::new(move |_| {
            super::convert::call(
                &ended,
                &(client.state() == crate::DagState::Succeeded).into(),
                &JsValue::UNDEFINED,
            )
        });
        self.0.client.add_waiter(crate::session::Waiter {
            timeout: None,
            moves_clock: false,
            options: None,
            settle,
        });
    }

    #[wasm_bindgen(js_name = wantedCheckpoints)]
    pub fn wanted_checkpoints(&self) -> Vec<u32> {
        self.0.wanted_checkpoints.iter().map(|node| node.id).collect_vec()
    }

    #[wasm_bindgen(js_name = cutLineage)]
    pub fn cut_lineage(&self, graph: &RddGraph) {
        self.0.cut_lineage(&graph.lineages);
    }
}

#[wasm_bindgen(js_name = partitionsToTake)]
pub fn partitions_to_take(wanted: f64, found: f64, scanned: u32) -> u32 {
    actions::partitions_to_take(wanted, found, scanned)
}

#[wasm_bindgen(js_name = treeLevels)]
pub fn tree_levels(partitions: u32, depth: u32) -> Vec<u32> {
    actions::tree_levels(partitions, depth)
}

#[wasm_bindgen(js_name = firstDeal)]
pub fn first_deal(task: u32, partitions: u32) -> u32 {
    actions::first_deal(task, partitions)
}

/// With replacement, `high` is the mean number of copies.
#[wasm_bindgen(js_name = sampleCopies)]
pub fn sample_copies(
    with_replacement: bool,
    low: f64,
    high: f64,
    seed: u32,
    partition: u32,
    start: f64,
    count: u32,
) -> Vec<u32> {
    let draw = if with_replacement {
        sampling::Draw::Poisson(high)
    } else {
        sampling::Draw::Between(low, high)
    };
    sampling::copies(draw, seed, partition, start as u64..start as u64 + u64::from(count))
}

#[wasm_bindgen(js_name = samplePositions)]
pub fn sample_positions(len: u32, count: u32, with_replacement: bool, seed: u32) -> Vec<u32> {
    sampling::positions(len, count, with_replacement, seed)
}

#[wasm_bindgen(js_name = keysToSample)]
pub fn keys_to_sample(partitions: u32, inputs: u32) -> u32 {
    sampling::keys_to_sample(partitions, inputs)
}

#[wasm_bindgen(js_name = keysToResample)]
pub fn keys_to_resample(partitions: u32, sizes: &[u32]) -> Vec<u32> {
    sampling::keys_to_resample(partitions, sizes)
}

#[wasm_bindgen(js_name = sortedRows)]
pub fn sorted_rows(keys: &Encoded, descending: bool) -> Vec<u32> {
    KeyOrder::Utf16.sort(&keys.column(), descending)
}
