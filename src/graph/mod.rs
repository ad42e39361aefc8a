//! The DAG as data: what a user declares, and the checked graph that it becomes. It holds no
//! user code and no records.

#[cfg(feature = "schema")]
mod schema;
mod spec;
mod validate;

#[cfg(feature = "schema")]
pub use schema::dag_file_schema;
pub use spec::{AutoParallelism, Builtin, Combine, Movement, Sla};
pub(crate) use spec::{
    CombineSpec, DagSpec, EdgeSpec, Function, GroupSpec, ProcessorSpec, SourceSpec, VertexSpec,
};
pub(crate) use validate::{Checked, validate};

use serde::{Deserialize, Serialize};
use std::rc::Rc;

pub const MAX_VERTICES: usize = 20_000;
/// Counted after groups are expanded.
pub const MAX_EDGES: usize = 200_000;
pub const MAX_TASKS: u64 = 1_000_000;
pub(crate) const DEFAULT_CONTAINER_GROUP: &str = "default";

/// Vertices and edges, as the master schedules them and the history records them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Graph {
    pub vertices: Vec<Rc<VertexInfo>>,
    pub edges: Vec<EdgeInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct VertexInfo {
    pub name: String,
    pub tasks: u32,
    pub container_group: String,
    pub max_failed_percent: f64,
    pub auto_parallelism: Option<AutoParallelism>,
    pub commits: bool,
    pub breakpoint: bool,
    /// Present if the vertex is a stage of an RDD job.
    pub stage: Option<StageInfo>,
}

/// The RDD operators that one stage runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct StageInfo {
    /// In the order that records pass through them.
    pub operators: Vec<Operator>,
    /// Why the stage ends where it does, in a sentence.
    pub ends_because: String,
}

/// One call in the user's program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Operator {
    pub name: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// What `setName` called its result.
    pub label: Option<String>,
    pub cached: bool,
}

/// `from` and `to` are vertex indices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct EdgeInfo {
    pub from: u32,
    pub to: u32,
    pub movement: Movement,
    pub ordered: bool,
    pub combined: bool,
}

impl VertexInfo {
    pub(crate) fn new(name: String, tasks: u32) -> Self {
        Self {
            name,
            tasks,
            container_group: DEFAULT_CONTAINER_GROUP.into(),
            max_failed_percent: 0.0,
            auto_parallelism: None,
            commits: false,
            breakpoint: false,
            stage: None,
        }
    }
}

impl Graph {
    pub(crate) fn append(&mut self, more: &Graph) {
        self.vertices.extend_from_slice(&more.vertices);
        self.edges.extend_from_slice(&more.edges);
    }

    /// The index of a vertex that a user named.
    pub(crate) fn find(&self, name: &str) -> Result<u32, String> {
        let names = || self.vertices.iter().map(|vertex| vertex.name.as_str());
        let found = names().position(|other| other == name).map(|index| index as u32);
        found.ok_or_else(|| unknown_vertex(name, names()))
    }
}

pub(crate) fn unknown_vertex<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    format!("unknown vertex \"{name}\"{}", crate::error::suggest(name, known))
}
