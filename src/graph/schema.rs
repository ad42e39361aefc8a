//! The JSON Schema of a DAG file. Most of it is derived in `spec`; here are the fields that take
//! several forms, less the forms that only a program can give.

use super::spec::BuiltinFields;
use super::{AutoParallelism, Combine, CombineSpec, DagSpec, ProcessorSpec, SourceSpec};
use crate::Time;
use schemars::generate::SchemaSettings;
use schemars::transform::RestrictFormats;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use std::borrow::Cow;

/// It gives the shape of a file. Names, cycles and task counts are left to validation.
pub fn dag_file_schema() -> Schema {
    // Draft 7 is the newest that editors all support in full.
    let settings = SchemaSettings::draft07().with_transform(RestrictFormats::default());
    let mut schema = settings.into_generator().into_root_schema_for::<DagSpec>();
    schema.insert("title".into(), "A dagling DAG file".into());
    schema.insert("required".into(), ["vertices"].into());
    let properties = schema.get_mut("properties").expect("a DAG is an object");
    properties["$schema"] = json_schema!({ "type": "string" }).into();
    schema
}

/// Stands for the forms of `autoParallelism`.
pub(super) enum FlagOrSettings {}

macro_rules! schema {
    ($type:ty, $name:literal, |$generator:pat_param| $schema:expr) => {
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                $name.into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

schema!(Time, "Milliseconds", |_| json_schema!({ "type": "number", "minimum": 0 }));

schema!(CombineSpec, "Combiner", |generator| Combine::json_schema(generator));

schema!(FlagOrSettings, "AutoParallelismOrFlag", |generator| json_schema!({
    "anyOf": [{ "type": "boolean" }, generator.subschema_for::<AutoParallelism>()],
}));

schema!(SourceSpec, "Source", |_| json_schema!({
    "description": "Records, or the lines of a text, sliced evenly over the tasks.",
    "anyOf": [
        { "type": "array" },
        only_string("text", "The text itself."),
        only_string("file", "A UTF-8 text file, by its path from the folder of this file."),
    ],
}));

schema!(ProcessorSpec, "Processor", |generator| json_schema!({
    "description": "A built-in. It writes to all its edges, and emits its records if it has none.",
    "allOf": [BuiltinFields::json_schema(generator)],
    "if": { "type": "object", "properties": { "builtin": { "const": "sleep" } } },
    "then": { "type": "object", "properties": { "ms": { "type": "number" } }, "required": ["ms"] },
    "else": { "type": "object", "properties": { "ms": { "type": "null" } } },
}));

fn only_string(key: &str, description: &str) -> Schema {
    json_schema!({
        "type": "object",
        "properties": { key: { "type": "string", "description": description } },
        "required": [key],
        "additionalProperties": false,
    })
}
