//! Joins a checked graph with its code and its storage.

use super::OutputReference;
use crate::collect::CollectVec;
use crate::error::Result;
use crate::graph::{
    Checked, Combine, CombineSpec, DagSpec, EdgeInfo, EdgeSpec, Graph, Movement, ProcessorSpec, Sla,
};
use crate::record::{Column, KeyHash, KeyOrder};
use crate::shuffle::{
    Combiner, Extreme, Keep, PartitionFn, Placement, Segment, Shelf, Store, Stored, Sum,
};
use crate::task::{
    self, CombinerFactory, CommitFn, EdgeSource, InputPlan, OutputPlan, ProcessorFn, RouteFn,
    Routing, SinkFn, VertexPlan,
};
use crate::text;
use std::cmp::Ordering;
use std::rc::Rc;

/// A DAG that is ready to submit.
#[derive(Default)]
pub(crate) struct Plan {
    pub name: String,
    pub graph: Graph,
    pub vertices: Vec<Rc<VertexPlan>>,
    /// Everything stored that it reads or writes.
    pub shelves: Vec<Rc<Shelf>>,
    pub sla: Option<Sla>,
    pub lineage: Option<Rc<dyn Lineage>>,
    /// Where its sinks put records.
    pub outputs: Option<Rc<dyn OutputReference>>,
}

/// What the session asks of a job whose stages can be skipped, or stood in for by caches.
pub(crate) trait Lineage {
    /// The stages above those listed so far, if lost data has made them matter.
    fn extension(&self) -> Option<Plan>;
    /// The edges that caches stand in for.
    fn covered_edges(&self) -> Vec<u32>;
    /// Each covered edge with each consumer task that now has to read it after all.
    fn new_readers(&self) -> Vec<(u32, u32)>;
    fn why_skipped(&self, vertex: u32) -> String;
    /// A task's input has changed, so what it cached is out of date.
    fn forget_cached(&self, vertex: u32, task: u32);
}

/// The functions and records that a spec only marks, in the spec's order. Code that is given for a
/// built-in takes its place.
#[derive(Clone, Default)]
pub(crate) struct DagCode {
    pub vertices: Vec<VertexCode>,
    pub edges: Vec<EdgeCode>,
}

#[derive(Clone, Default)]
pub(crate) struct VertexCode {
    pub source: Option<Source>,
    pub processor: Option<ProcessorFn>,
    pub commit: Option<CommitFn>,
    pub sink: Option<SinkFn>,
}

#[derive(Clone, Default)]
pub(crate) struct EdgeCode {
    pub combiner: Option<CombinerFactory>,
    pub partitioner: Option<PartitionFn>,
    pub route: Option<RouteFn>,
    pub key_order: KeyOrder,
}

#[derive(Clone)]
pub(crate) enum Source {
    Records(Column),
    Text(Vec<u8>),
}

impl Source {
    pub fn has_records(&self) -> bool {
        match self {
            Source::Records(records) => !records.is_empty(),
            Source::Text(bytes) => text::line_ranges(bytes).next().is_some(),
        }
    }

    /// Sources are shelved so that, once their DAG has ended, the budget can take them back.
    fn shelve(self, store: &Rc<Store>) -> Result<Rc<Shelf>> {
        let mut lease = store.lease();
        let values = match self {
            Source::Records(records) => records,
            Source::Text(bytes) => text::lines(&bytes, &mut lease)?,
        };
        lease.resize(values.bytes())?;
        let segment = Segment {
            keys: Column::default(),
            partitions: vec![(0, 0..values.len() as u32)],
            values,
            lease,
        };
        let shelf = store.shelf(Keep::Shuffle, 1);
        shelf.put(0, Stored { container: Stored::DURABLE, segment: Some(Rc::new(segment)) });
        Ok(shelf)
    }
}

impl Plan {
    pub fn new(
        spec: &DagSpec,
        checked: Checked,
        mut code: DagCode,
        store: &Rc<Store>,
    ) -> Result<Self> {
        let Checked { graph, vertex_specs, edge_specs } = checked;
        let mut shelves = Vec::new();
        let mut vertices = Vec::new();
        for declared in vertex_specs {
            let (spec, code) =
                (&spec.vertices[declared], std::mem::take(&mut code.vertices[declared]));
            let source = code.source.map(|source| source.shelve(store)).transpose()?;
            shelves.extend(source.clone());
            let processor = match spec.processor {
                Some(ProcessorSpec::Builtin(kind)) if code.processor.is_none() => {
                    Some(task::builtin::<Sum>(kind))
                }
                _ => code.processor,
            };
            vertices.push(VertexPlan {
                name: spec.name.as_str().into(),
                processor,
                commit: code.commit,
                sink: code.sink,
                source,
                ..VertexPlan::default()
            });
        }
        for ((edge, declared), index) in graph.edges.iter().zip(edge_specs).zip(0..) {
            let (spec, code) = (&spec.edges[declared], &code.edges[declared]);
            let producers = graph.vertices[edge.from as usize].tasks;
            let shelf = store.shelf(Keep::Shuffle, producers);
            shelves.push(shelf.clone());
            vertices[edge.from as usize].outputs.push(output(
                spec,
                code,
                &graph,
                edge,
                index,
                shelf.clone(),
            ));
            let inputs = &mut vertices[edge.to as usize].inputs;
            // The members of a group come one after another, and share an input.
            if inputs.last().is_none_or(|input| input.name != spec.from) {
                inputs.push(InputPlan {
                    name: spec.from.clone(),
                    sources: Vec::new(),
                    routing: routing(spec, code),
                    ordered: spec.ordered,
                    key_order: code.key_order,
                    combined: edge.combined,
                });
            }
            inputs.last_mut().expect("one was just added").sources.push(EdgeSource {
                edge: index,
                shelf,
                producers,
            });
        }
        let name = spec.name().into();
        Ok(Plan {
            name,
            graph,
            vertices: vertices.into_iter().map(Rc::new).collect_vec(),
            shelves,
            sla: spec.sla,
            lineage: None,
            outputs: None,
        })
    }
}

fn output(
    spec: &EdgeSpec,
    code: &EdgeCode,
    graph: &Graph,
    edge: &EdgeInfo,
    index: u32,
    shelf: Rc<Shelf>,
) -> OutputPlan {
    let order = code.key_order;
    OutputPlan {
        name: spec.to.clone(),
        edges: vec![index],
        shelf,
        placement: code
            .partitioner
            .clone()
            .map_or(Placement::Hash(KeyHash::Tez), Placement::Custom),
        partitions: match spec.movement {
            Movement::OneToOne | Movement::Broadcast => 1,
            Movement::ScatterGather => graph.vertices[edge.to as usize].tasks,
            Movement::Custom => spec.partitions.expect("validation requires it"),
        },
        combiner: match spec.combine {
            Some(CombineSpec::Builtin(kind)) if code.combiner.is_none() => {
                Some(Rc::new(move || builtin_combiner(kind, order)))
            }
            _ => code.combiner.clone(),
        },
    }
}

fn builtin_combiner(kind: Combine, order: KeyOrder) -> Box<dyn Combiner> {
    match kind {
        Combine::Sum => Box::new(Sum::default()),
        Combine::Min => Box::new(Extreme::new(Ordering::Less, order)),
        Combine::Max => Box::new(Extreme::new(Ordering::Greater, order)),
    }
}

fn routing(spec: &EdgeSpec, code: &EdgeCode) -> Routing {
    match spec.movement {
        Movement::OneToOne => Routing::OneToOne,
        Movement::Broadcast => Routing::Broadcast,
        Movement::ScatterGather => Routing::ScatterGather,
        Movement::Custom => {
            let (route, partitions) =
                code.route.clone().zip(spec.partitions).expect("validation requires both");
            Routing::Custom { route, partitions }
        }
    }
}
