//! The OpenAPI 3.1 document, made from the routes and their operations' schemas.

use axum::http::Method;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use tolka_service::Error;

use super::is_list;
use super::routes::{Route, Special};
use crate::http::failure::status_of;

const JSON: &str = "application/json";

pub(super) fn document(routes: &[Route], public_url: &str) -> Value {
    let mut paths = json!({});
    // A route by name is listed only for an operation that has no other.
    for routes in routes.chunk_by(|one, other| one.operation.spec.name == other.operation.spec.name) {
        for route in routes.iter().filter(|route| route.special != Special::ByName || routes.len() == 1) {
            paths[&route.path][route.method.as_str().to_lowercase()] = operation(route);
        }
    }
    for (name, summary) in [("languages", "List the languages"), ("formats", "List the file formats")] {
        let list = object_with("data", json!({ "type": "array", "items": { "type": "object" } }));
        paths[format!("/v1/{name}")]["get"] =
            json!({ "operationId": format!("list_{name}"), "summary": summary, "responses": responses(list) });
    }
    let error = error_schema();
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Tolka",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Translates files and keeps their format.",
        },
        "externalDocs": { "url": format!("{public_url}/docs/rest") },
        "servers": [{ "url": public_url }],
        "security": [{ "key": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "key": { "type": "http", "scheme": "bearer" } },
            "responses": { "Error": { "description": "A refusal or a fault", "content": { JSON: { "schema": error } } } },
        },
    })
}

/// Each code says which status it usually comes with.
fn error_schema() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().subschema_for::<Error>().to_value();
    for choice in schema["properties"]["code"]["oneOf"].as_array_mut().into_iter().flatten() {
        if let Ok(code) = serde_json::from_value(choice["const"].clone()) {
            choice["x-status"] = status_of(code).as_u16().into();
        }
    }
    object_with("error", schema)
}

fn operation(route: &Route) -> Value {
    let spec = &route.operation.spec;
    let output = route.operation.output_schema().to_value();
    let is_bare = route.special != Special::ByName && is_list(&output["properties"]);
    let mut operation = json!({
        "operationId": spec.name,
        "summary": spec.title,
        "description": spec.description,
        "security": [{ "key": [spec.scope.name()] }],
        "responses": responses(if is_bare { output } else { object_with("data", output) }),
    });
    let mut input = Value::from(route.input.clone());
    let file = json!({ "type": "string", "format": "binary" });
    match route.special {
        Special::EventsAsCsv => {
            let description = "`csv` gives every matching event as one file, whatever `limit` is.";
            input["properties"]["format"] =
                json!({ "type": "string", "enum": ["json", "csv"], "description": description });
            operation["responses"]["200"]["content"]["text/csv"] = json!({ "schema": { "type": "string" } });
        }
        Special::ResultAsFile => {
            let description = "`link` gives a signed link, `content` a text under 2 MB, and `file` the file itself.";
            input["properties"]["format"] =
                json!({ "type": "string", "enum": ["link", "content", "file"], "description": description });
            operation["responses"]["200"]["content"]["application/octet-stream"] = json!({ "schema": file });
        }
        Special::MemoryAsTmx => {
            let description = "`tmx` gives the whole file, and takes no `cursor`.";
            input["properties"]["format"] =
                json!({ "type": "string", "enum": ["json", "tmx"], "description": description });
            operation["responses"]["200"]["content"]["application/xml"] = json!({ "schema": file });
        }
        Special::ReplacesAll => {
            take_argument(&mut input, "replace_all");
            operation["operationId"] = "replace_glossary_terms".into();
            operation["summary"] = "Replace all of a glossary's terms".into();
        }
        Special::None | Special::ByName => {}
    }

    let has_body = !matches!(route.method, Method::GET | Method::DELETE);
    let names: Vec<String> = input["properties"].as_object().into_iter().flat_map(|all| all.keys().cloned()).collect();
    let mut parameters = Vec::new();
    for name in names {
        let place = if route.path.contains(&format!("{{{name}}}")) { "path" } else { "query" };
        if place == "path" || !has_body {
            let (schema, required) = take_argument(&mut input, &name);
            parameters.push(json!({ "name": name, "in": place, "required": required, "schema": schema }));
        }
    }
    operation["parameters"] = parameters.into();
    if has_body {
        input["additionalProperties"] = false.into();
        let required = input["required"].as_array().is_some_and(|names| !names.is_empty());
        operation["requestBody"] = json!({ "required": required, "content": { JSON: { "schema": input } } });
        if route.takes_file() {
            operation["requestBody"]["content"]["multipart/form-data"] = json!({ "schema": form(input, file) });
        }
    }
    operation
}

/// The arguments with `file` in place of the other ways to give one.
fn form(mut input: Value, file: Value) -> Value {
    for name in ["content", "file_url", "upload_id", "filename"] {
        take_argument(&mut input, name);
    }
    let mut required = input["required"].as_array().cloned().unwrap_or_default();
    required.push("file".into());
    input["required"] = required.into();
    input["properties"]["file"] = file;
    input
}

/// Removes an argument from a schema. Gives its own schema, and whether it was required.
fn take_argument(input: &mut Value, name: &str) -> (Value, bool) {
    let schema = input["properties"].as_object_mut().and_then(|properties| properties.shift_remove(name));
    let required = input.get_mut("required").and_then(Value::as_array_mut);
    let was_required = required.is_some_and(|names| names.extract_if(.., |other| other == name).count() > 0);
    (schema.unwrap_or_default(), was_required)
}

fn responses(schema: Value) -> Value {
    json!({
        "200": { "description": "The result", "content": { JSON: { "schema": schema } } },
        "default": { "$ref": "#/components/responses/Error" },
    })
}

fn object_with(name: &str, schema: Value) -> Value {
    json!({ "type": "object", "properties": { name: schema }, "required": [name] })
}
