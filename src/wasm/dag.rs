//! Stands closures in for the functions of a DAG from JavaScript.

use super::attempt::{HostCombiner, host};
use super::convert::{Caught, Encoded, failure};
use crate::error::Result;
use crate::graph::{CombineSpec, DagSpec, EdgeSpec, ProcessorSpec, VertexSpec};
use crate::session::{DagCode, EdgeCode, OutputReference, Source, VertexCode};
use crate::shuffle::Store;
use js_sys::{Array, Uint8Array};
use std::any::Any;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** Holds a DAG's functions and records. Vertices and edges go by their index in the spec. */
export interface DagHost {
  source(vertex: number): Encoded | Uint8Array;
  run(vertex: number, handle: number, task: number, attempt: number, parallelism: number): void;
  commit(vertex: number, handle: number, tasks: number): void;
  accept(vertex: number, task: number, records: Encoded | undefined): void;
  hasOutput(): boolean;
  setOutputRetained(isRetained: boolean): void;
  combiner(edge: number): HostCombiner;
  partition(edge: number, keys: Encoded, partitions: number): Uint32Array;
  route(edge: number, consumer: number): Uint32Array;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "DagHost")]
    pub type DagHost;
    #[wasm_bindgen(method)]
    fn source(this: &DagHost, vertex: usize) -> JsValue;
    #[wasm_bindgen(method, catch)]
    fn run(
        this: &DagHost,
        vertex: usize,
        handle: u32,
        task: u32,
        attempt: u32,
        parallelism: u32,
    ) -> Caught<()>;
    #[wasm_bindgen(method, catch)]
    fn commit(this: &DagHost, vertex: usize, handle: u32, tasks: u32) -> Caught<()>;
    #[wasm_bindgen(method)]
    fn accept(this: &DagHost, vertex: usize, task: u32, records: Option<Encoded>);
    #[wasm_bindgen(method, js_name = hasOutput)]
    fn has_output(this: &DagHost) -> bool;
    #[wasm_bindgen(method, js_name = setOutputRetained)]
    fn set_output_retained(this: &DagHost, is_retained: bool);
    #[wasm_bindgen(method)]
    fn combiner(this: &DagHost, edge: usize) -> HostCombiner;
    #[wasm_bindgen(method, catch)]
    fn partition(this: &DagHost, edge: usize, keys: Encoded, partitions: u32) -> Caught<Vec<u32>>;
    #[wasm_bindgen(method, catch)]
    fn route(this: &DagHost, edge: usize, consumer: u32) -> Caught<Vec<u32>>;
}

impl OutputReference for DagHost {
    fn get_client_handle(&self) -> Option<Rc<dyn Any>> {
        None
    }

    fn has_records(&self) -> bool {
        self.has_output()
    }

    fn downgrade(&self) {
        self.set_output_retained(false);
    }

    fn upgrade(&self) {
        self.set_output_retained(true);
    }
}

pub fn code(spec: &DagSpec, host: &Rc<DagHost>, store: &Rc<Store>) -> Result<DagCode> {
    // Sources are refused by their size, before they are copied in.
    let mut lease = store.lease();
    let mut admit = |bytes: usize| lease.resize(lease.bytes().saturating_add(bytes));
    let mut code = DagCode::default();
    for (index, vertex) in spec.vertices.iter().enumerate() {
        code.vertices.push(vertex_code(index, vertex, host, &mut admit)?);
    }
    for (index, edge) in spec.edges.iter().enumerate() {
        code.edges.push(edge_code(index, edge, host));
    }
    Ok(code)
}

fn vertex_code(
    index: usize,
    spec: &VertexSpec,
    dag: &Rc<DagHost>,
    admit: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<VertexCode> {
    let mut code = VertexCode::default();
    match spec.source.map(|_| dag.source(index).dyn_into::<Array>()) {
        Some(Ok(records)) => {
            let records: Encoded = records.unchecked_into();
            code.source = Some(admit(records.bytes()).map(|()| Source::Records(records.column()))?);
        }
        Some(Err(text)) => {
            let text: Uint8Array = text.unchecked_into();
            code.source =
                Some(admit(text.length() as usize).map(|()| Source::Text(text.to_vec()))?);
        }
        None => {}
    }
    if let Some(ProcessorSpec::Function) = spec.processor {
        let dag = dag.clone();
        code.processor = Some(Rc::new(move |ctx| {
            host(Some(ctx), &|handle| {
                dag.run(index, handle, ctx.task(), ctx.attempt(), ctx.parallelism())
            })
        }));
    }
    if spec.commit.is_some() {
        let dag = dag.clone();
        code.commit =
            Some(Rc::new(move |tasks| host(None, &|handle| dag.commit(index, handle, tasks))));
    }
    let dag = dag.clone();
    code.sink = Some(Rc::new(move |task, records| {
        dag.accept(index, task, records.as_ref().map(Encoded::new))
    }));
    Ok(code)
}

fn edge_code(index: usize, spec: &EdgeSpec, dag: &Rc<DagHost>) -> EdgeCode {
    let mut code = EdgeCode::default();
    if let Some(CombineSpec::Function) = spec.combine {
        let dag = dag.clone();
        code.combiner = Some(Rc::new(move || Box::new(dag.combiner(index))));
    }
    if spec.partitioner.is_some() {
        let dag = dag.clone();
        code.partitioner = Some(Rc::new(move |keys, partitions| {
            dag.partition(index, Encoded::new(keys), partitions).map_err(failure)
        }));
    }
    if spec.route.is_some() {
        let dag = dag.clone();
        code.route = Some(Rc::new(move |consumer| dag.route(index, consumer).map_err(failure)));
    }
    code
}
