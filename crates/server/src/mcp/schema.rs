//! Reduces a JSON Schema to the plain subset that every MCP host accepts.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Map, Value};

/// An optional argument is simply not required, so nothing needs to say that it may be `null`.
pub(super) fn normalised(schema: &Schema) -> Map<String, Value> {
    let mut schema = schema.clone();
    RecursiveTransform(simplify).transform(&mut schema);
    std::mem::take(schema.ensure_object())
}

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
