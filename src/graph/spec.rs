//! What a user declares. Functions and source records appear only as marks: whoever supplies
//! them keeps them, and hands them over by vertex or edge index.

use crate::Time;
use crate::names::named_enum;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct DagSpec {
    pub name: Option<String>,
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = super::MAX_VERTICES)))]
    pub vertices: Vec<VertexSpec>,
    #[cfg_attr(feature = "schema", schemars(length(max = super::MAX_EDGES)))]
    pub edges: Vec<EdgeSpec>,
    pub groups: Vec<GroupSpec>,
    /// For every vertex that names none. Only vertices of one group share containers.
    pub container_group: Option<String>,
    pub sla: Option<Sla>,
    /// The DAG is suspended just before each of these vertices starts its first task.
    pub breakpoints: Vec<String>,
    /// Set when a part could not be read, so that what then seems to be missing is not reported.
    #[serde(skip)]
    pub unread: Unread,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Unread {
    pub vertices: bool,
    /// The vertices that have a malformed field or input edge.
    pub parts_of: Vec<String>,
}

impl DagSpec {
    /// Whether an edge, a group or a breakpoint names a vertex or group that is not declared.
    #[cfg(target_arch = "wasm32")]
    pub fn has_undeclared_name(&self) -> bool {
        let vertex_names = self.vertices.iter().map(|vertex| &vertex.name);
        let declared: std::collections::HashSet<_> =
            vertex_names.chain(self.groups.iter().map(|group| &group.name)).collect();
        let endpoints = self.edges.iter().flat_map(|edge| [&edge.from, &edge.to]);
        let members = self.groups.iter().flat_map(|group| &group.members);
        endpoints.chain(members).chain(&self.breakpoints).any(|name| !declared.contains(name))
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("dag")
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Vertex"))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct VertexSpec {
    #[cfg_attr(feature = "schema", schemars(pattern(r"\S")))]
    pub name: String,
    /// The number of tasks. Omitted, or -1: taken from a one-to-one producer.
    // Any number is read, so that validation can say what is wrong with it.
    #[cfg_attr(feature = "schema", schemars(with = "Option<i32>"))]
    #[cfg_attr(feature = "schema", schemars(range(min = -1, max = super::MAX_TASKS)))]
    pub parallelism: Option<f64>,
    pub source: Option<SourceSpec>,
    pub processor: Option<ProcessorSpec>,
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub commit: Option<Function>,
    pub container_group: Option<String>,
    /// The vertex succeeds although up to this share of its tasks fail.
    #[cfg_attr(feature = "schema", schemars(range(min = 0, max = 100)))]
    pub max_failed_percent: Option<f64>,
    #[serde(default, deserialize_with = "flag_or_settings")]
    #[cfg_attr(
        feature = "schema",
        schemars(with = "super::schema::FlagOrSettings", skip_serializing_if = "Option::is_none")
    )]
    pub auto_parallelism: Option<AutoParallelism>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Edge"))]
#[serde(deny_unknown_fields)]
pub(crate) struct EdgeSpec {
    /// A vertex or a group.
    pub from: String,
    pub to: String,
    pub movement: Movement,
    /// The consumer reads its input grouped by key, in key order.
    #[serde(default)]
    pub ordered: bool,
    pub combine: Option<CombineSpec>,
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub partitioner: Option<Function>,
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub partitions: Option<u32>,
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub route: Option<Function>,
}

/// A union of vertices, which can be an edge's `from`.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Group"))]
#[serde(deny_unknown_fields)]
pub(crate) struct GroupSpec {
    pub name: String,
    #[cfg_attr(feature = "schema", schemars(length(min = 2)))]
    pub members: Vec<String>,
}

named_enum! {
    /// Which consumer tasks read which producer tasks.
    #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
    Movement {
        OneToOne = "one-to-one",
        ScatterGather = "scatter-gather",
        Broadcast = "broadcast",
        #[cfg_attr(feature = "schema", schemars(skip))]
        Custom = "custom",
    }
}

impl EdgeSpec {
    pub fn new(from: String, to: String, movement: Movement) -> Self {
        Self {
            from,
            to,
            movement,
            ordered: false,
            combine: None,
            partitioner: None,
            partitions: None,
            route: None,
        }
    }
}

impl Movement {
    /// Whether each consumer waits for every producer.
    pub fn is_wide(self) -> bool {
        self != Movement::OneToOne
    }
}

named_enum! {
    /// The built-in combiners.
    #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
    Combine {
        Sum = "sum",
        Min = "min",
        Max = "max",
    }
}

/// Deadlines, counted from submission. They only report; they never stop a DAG.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Sla {
    #[serde(default)]
    pub should_start_ms: Option<Time>,
    pub should_end_ms: Time,
    /// Counted from the actual start.
    #[serde(default)]
    pub max_duration_ms: Option<Time>,
}

/// Lets a vertex run fewer tasks when its input turns out small.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AutoParallelism {
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = u32::MAX)))]
    pub desired_task_input_bytes: u32,
    #[cfg_attr(feature = "schema", schemars(range(max = u32::MAX)))]
    pub min_task_parallelism: u32,
}

impl Default for AutoParallelism {
    fn default() -> Self {
        Self { desired_task_input_bytes: 100 << 20, min_task_parallelism: 1 }
    }
}

/// Processors that need no user code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    /// Splits lines at ASCII white space into `[word, 1]`.
    Tokenize,
    /// Adds up the values of each key.
    Sum,
    /// Turns `[key, value]` into `[value, key]`.
    Swap,
    Identity,
    /// Waits, then passes its input on.
    Sleep(Time),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function;

/// The records themselves come apart from the spec.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourceSpec {
    pub has_records: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ProcessorSpec {
    Function,
    Builtin(Builtin),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum CombineSpec {
    Function,
    Builtin(Combine),
}

/// Reads a field that takes several forms. serde's untagged enums would hide why none matched.
macro_rules! forms {
    ($type:ty, $expecting:literal, $deserializer:ident, { $($visits:tt)* }) => {{
        struct Forms;
        impl<'de> Visitor<'de> for Forms {
            type Value = $type;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str($expecting)
            }
            $($visits)*
        }
        $deserializer.deserialize_any(Forms)
    }};
}

impl<'de> Deserialize<'de> for Function {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        forms!(Function, "a function", deserializer, {
            fn visit_bytes<E>(self, _: &[u8]) -> Result<Function, E> {
                Ok(Function)
            }
        })
    }
}

impl<'de> Deserialize<'de> for SourceSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Text {
            text: String,
        }
        forms!(SourceSpec, "an array or { text }", deserializer, {
            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<SourceSpec, A::Error> {
                let has_records = items.next_element::<String>()?.is_some();
                Ok(SourceSpec { has_records })
            }
            fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<SourceSpec, A::Error> {
                let Text { text } = Text::deserialize(MapAccessDeserializer::new(fields))?;
                Ok(SourceSpec { has_records: !text.is_empty() })
            }
        })
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct BuiltinFields {
    builtin: BuiltinName,
    /// How long `sleep` waits.
    ms: Option<Time>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum BuiltinName {
    Tokenize,
    Sum,
    Swap,
    Identity,
    Sleep,
}

impl<'de> Deserialize<'de> for ProcessorSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        forms!(ProcessorSpec, "a function or { builtin }", deserializer, {
            fn visit_bytes<E>(self, _: &[u8]) -> Result<ProcessorSpec, E> {
                Ok(ProcessorSpec::Function)
            }
            fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<ProcessorSpec, A::Error> {
                let BuiltinFields { builtin, ms } =
                    BuiltinFields::deserialize(MapAccessDeserializer::new(fields))?;
                Ok(ProcessorSpec::Builtin(match (builtin, ms) {
                    (BuiltinName::Sleep, Some(ms)) => Builtin::Sleep(ms),
                    (BuiltinName::Sleep, None) => return Err(A::Error::missing_field("ms")),
                    (_, Some(_)) => {
                        return Err(A::Error::custom("only the sleep built-in takes \"ms\""));
                    }
                    (BuiltinName::Tokenize, None) => Builtin::Tokenize,
                    (BuiltinName::Sum, None) => Builtin::Sum,
                    (BuiltinName::Swap, None) => Builtin::Swap,
                    (BuiltinName::Identity, None) => Builtin::Identity,
                }))
            }
        })
    }
}

impl<'de> Deserialize<'de> for CombineSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        forms!(CombineSpec, "\"sum\", \"min\", \"max\" or a function", deserializer, {
            fn visit_bytes<E>(self, _: &[u8]) -> Result<CombineSpec, E> {
                Ok(CombineSpec::Function)
            }
            fn visit_str<E: Error>(self, name: &str) -> Result<CombineSpec, E> {
                Combine::deserialize(StrDeserializer::new(name)).map(CombineSpec::Builtin)
            }
        })
    }
}

fn flag_or_settings<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<AutoParallelism>, D::Error> {
    forms!(Option<AutoParallelism>, "true, false or an object", deserializer, {
        fn visit_bool<E>(self, on: bool) -> Result<Self::Value, E> {
            Ok(on.then(AutoParallelism::default))
        }
        fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
            let settings = AutoParallelism::deserialize(MapAccessDeserializer::new(fields))?;
            match settings.desired_task_input_bytes {
                0 => Err(A::Error::custom("expected desiredTaskInputBytes above 0, found 0")),
                _ => Ok(Some(settings)),
            }
        }
    })
}
