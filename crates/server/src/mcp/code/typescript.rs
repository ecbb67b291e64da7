//! A JSON Schema as a TypeScript type, on one line.

use serde_json::Value;

pub(super) fn type_of(schema: &Value) -> String {
    if let Some(constant) = schema.get("const") {
        return literal(constant);
    }
    if let Some(values) = schema["enum"].as_array() {
        return union(values.iter().map(literal));
    }
    if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        let choices = union(choices.iter().map(type_of));
        // A flattened enum stands beside the fields that all of its choices share.
        return if schema.get("properties").is_some() { format!("{} & ({choices})", object(schema)) } else { choices };
    }
    let names = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    union(names.iter().map(|name| match name.as_str() {
        Some("object") => object(schema),
        Some("array") => match schema["prefixItems"].as_array() {
            Some(items) => format!("[{}]", items.iter().map(type_of).collect::<Vec<_>>().join(", ")),
            None => format!("Array<{}>", type_of(&schema["items"])),
        },
        Some("integer") => "number".to_owned(),
        Some(name) => name.to_owned(),
        None => "unknown".to_owned(),
    }))
}

/// Single quotes need no escape in the JSON that carries the type.
fn literal(value: &Value) -> String {
    value
        .as_str()
        .filter(|text| !text.contains(['\'', '\\']))
        .map_or_else(|| value.to_string(), |text| format!("'{text}'"))
}

fn union(types: impl Iterator<Item = String>) -> String {
    types.collect::<Vec<_>>().join(" | ")
}

fn object(schema: &Value) -> String {
    let Some(properties) = schema["properties"].as_object() else {
        let by_pattern = schema["patternProperties"].as_object().and_then(|patterns| patterns.values().next());
        return format!("Record<string, {}>", type_of(by_pattern.unwrap_or(&schema["additionalProperties"])));
    };
    let field = |(name, property): (&String, &Value)| {
        let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|listed| listed == name));
        let comment = property["description"].as_str().map(|text| text.replace('\n', " ").replace("*/", "*\\/"));
        let comment = comment.map(|text| format!("/** {text} */ ")).unwrap_or_default();
        format!(" {comment}{name}{}: {};", if is_required { "" } else { "?" }, type_of(property))
    };
    format!("{{{} }}", properties.iter().map(field).collect::<String>())
}
