//! Reduces a JSON Schema to the plain subset that every MCP host accepts, and that query strings are read by.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Map, Value};
use tolka_service::{Descriptor, Surface, operations};

/// The arguments that name a place on the disk which the caller shares with Tolka.
const LOCAL_ARGUMENTS: &[&str] = &["file_path", "output_path", "overwrite"];

/// The arguments of an operation that are of use on a surface. `properties` is always there.
pub(crate) fn input(operation: &Descriptor, surface: Surface) -> Map<String, Value> {
    let mut schema = operation.input_schema().clone();
    RecursiveTransform(simplify).transform(&mut schema);
    let mut schema = std::mem::take(schema.ensure_object());
    let useless = if surface == Surface::McpStdio { &["upload_id"] } else { LOCAL_ARGUMENTS };
    if let Value::Object(properties) = schema.entry("properties").or_insert_with(|| Map::new().into()) {
        properties.retain(|name, _| !useless.contains(&name.as_str()));
        // Over MCP it goes without saying.
        properties.retain(|name, _| name != "by_assistant" || !surface.is_mcp());
        if surface.is_mcp() {
            properties.iter_mut().for_each(|(name, argument)| shorten(operation, surface, name, argument));
        }
    }
    schema
}

/// The list of tools is in a model's context at every turn. So an argument that several tools share is explained by
/// the first of them in a toolset, and one with fields of its own is spelled out only once.
fn shorten(operation: &Descriptor, surface: Surface, name: &str, argument: &mut Value) {
    let Some(argument) = argument.as_object_mut() else { return };
    argument.shift_remove("minimum");
    let own = argument_of(operation, name);
    let earlier = operations::all().iter().take_while(|other| other.spec.name != operation.spec.name);
    let mut sharing = earlier.filter(|other| other.spec.surfaces.contains(&surface) && argument_of(other, name) == own);
    if !argument.contains_key("properties") {
        if sharing.any(|other| other.spec.toolset == operation.spec.toolset) {
            argument.shift_remove("description");
        }
    } else if let Some(first) = sharing.next() {
        argument.retain(|keyword, _| keyword == "type");
        argument.insert("description".to_owned(), format!("As in {}.", first.spec.name).into());
    }
}

fn argument_of<'a>(operation: &'a Descriptor, name: &str) -> Option<&'a Value> {
    operation.input_schema().get("properties")?.get(name)
}

/// An optional argument is simply not required, so nothing needs to say that it may be `null`.
fn simplify(schema: &mut Schema) {
    // `true` and `false` are fine as `additionalProperties`, the only place where they occur.
    let Some(schema) = schema.as_object_mut() else { return };
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = choices.as_mut_slice() {
            let only = std::mem::take(only);
            schema.shift_remove("anyOf");
            for (keyword, value) in only {
                schema.entry(keyword).or_insert(value);
            }
        }
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        match std::mem::take(types).as_slice() {
            [only] => schema.insert("type".to_owned(), only.clone()),
            several => {
                schema
                    .insert("anyOf".to_owned(), several.iter().map(|name| serde_json::json!({"type": name})).collect());
                schema.shift_remove("type")
            }
        };
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    schema.retain(|keyword, value| !matches!(keyword.as_str(), "format" | "title") && !value.is_null());
}
