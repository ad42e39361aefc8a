//! A DAG's plan, worked out without calling user code.

use super::SessionOptions;
use crate::Time;
use crate::collect::CollectVec;
use crate::graph::{Builtin, Checked, DagSpec, Movement, ProcessorSpec};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct DryRun {
    pub name: String,
    pub total_tasks: u32,
    /// Producers come before their consumers.
    pub vertices: Vec<PlannedVertex>,
    pub edges: Vec<PlannedEdge>,
    /// The chain of vertices with the most modelled time.
    pub critical_path: Vec<String>,
    /// Its time from waves of tasks and built-in sleeps. Record counts are not known yet.
    pub critical_path_ms: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PlannedVertex {
    pub name: String,
    pub tasks: u32,
    /// How many times its tasks fill the session's slots.
    pub waves: u32,
    pub container_group: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct PlannedEdge {
    pub from: String,
    pub to: String,
    pub movement: Movement,
    pub wide: bool,
    pub ordered: bool,
    pub combined: bool,
}

impl DryRun {
    pub(crate) fn new(
        spec: &DagSpec,
        Checked { graph, vertex_specs, .. }: &Checked,
        options: &SessionOptions,
    ) -> Self {
        let slots = options.containers * options.slots_per_container;
        let name = |vertex: usize| graph.vertices[vertex].name.clone();
        let planned = graph.vertices.iter().map(|vertex| PlannedVertex {
            name: vertex.name.clone(),
            tasks: vertex.tasks,
            waves: vertex.tasks.div_ceil(slots),
            container_group: vertex.container_group.clone(),
        });
        let vertices: Vec<PlannedVertex> = planned.collect_vec();

        let mut producers = vec![Vec::new(); vertices.len()];
        graph.edges.iter().for_each(|edge| producers[edge.to as usize].push(edge.from as usize));
        // For each vertex: when its slowest chain ends, how long that is, and the vertex before it.
        let mut chains: Vec<(Time, u32, Option<usize>)> = Vec::new();
        for (index, vertex) in vertices.iter().enumerate() {
            let sleep = match spec.vertices[vertex_specs[index]].processor {
                Some(ProcessorSpec::Builtin(Builtin::Sleep(span))) => span,
                _ => Time::ZERO,
            };
            let before = slowest(producers[index].iter().copied(), &chains);
            let (start, length) =
                before.map_or((Time::ZERO, 0), |before| (chains[before].0, chains[before].1));
            chains.push((
                start + (options.costs.task_ms + sleep).times(vertex.waves.into()),
                length + 1,
                before,
            ));
        }
        let last = slowest(0..chains.len(), &chains);
        let mut critical_path: Vec<String> =
            std::iter::successors(last, |&vertex| chains[vertex].2).map(name).collect_vec();
        critical_path.reverse();

        let edges = graph.edges.iter().map(|edge| PlannedEdge {
            from: name(edge.from as usize),
            to: name(edge.to as usize),
            movement: edge.movement,
            wide: edge.movement.is_wide(),
            ordered: edge.ordered,
            combined: edge.combined,
        });
        DryRun {
            name: spec.name().into(),
            total_tasks: vertices.iter().map(|vertex| vertex.tasks).sum(),
            edges: edges.collect_vec(),
            critical_path,
            critical_path_ms: last.map_or(Time::ZERO, |last| chains[last].0),
            vertices,
        }
    }
}

/// On a tie, the longer chain, and then the first.
fn slowest(
    vertices: impl DoubleEndedIterator<Item = usize>,
    chains: &[(Time, u32, Option<usize>)],
) -> Option<usize> {
    vertices.rev().max_by_key(|&vertex| (chains[vertex].0, chains[vertex].1))
}
