//! The tools and the routes, from `tools/list`, the OpenAPI document and the registry.

use tolka_service::{Descriptor, operations};

use super::*;

const TRANSPORTS: [&str; 2] = ["Stdio only.", "HTTP only."];

/// `lists` are the tools over each of the [`TRANSPORTS`].
pub(super) fn tools(lists: [&[Value]; 2]) -> String {
    let (mut page, mut toolset) = (String::new(), "");
    for operation in operations::all() {
        let (spec, forms) = (&operation.spec, lists.map(|list| find(list, operation.spec.name)));
        let Some(tool) = forms[0].or(forms[1]) else { continue };
        if std::mem::replace(&mut toolset, spec.toolset) != spec.toolset {
            page.push_str(&format!("\n## Toolset `{toolset}`\n"));
        }
        let hints = [("readOnlyHint", "Only reads."), ("destructiveHint", "Spends or erases.")];
        let hints = hints.iter().filter(|(hint, _)| tool["annotations"][hint] == true).map(|(_, words)| *words);
        let scope = format!("Scope `{}`.", spec.scope.name());
        let offered = forms.map(|form| form.is_some());
        let notes: Vec<_> = [&*scope].into_iter().chain(hints).chain(only(offered)).collect();
        // `tools/list` leaves out what an earlier tool has explained, and the registry does not.
        let schema = operation.input_schema().as_value();
        let arguments = fields(&schema["properties"]).filter_map(|(name, argument)| {
            let takes = forms.map(|form| form.is_some_and(|form| form["inputSchema"]["properties"][name].is_object()));
            let transport = only(takes).filter(|_| takes != offered);
            takes.contains(&true).then(|| argument_row(name, argument, is_required(schema, name), transport))
        });
        let (description, arguments) = (prose(text(&tool["description"])), table(ARGUMENTS, arguments));
        page.push_str(&format!("\n### {}\n\n{description}\n\n{}\n{arguments}", spec.name, notes.join(" ")));
    }
    page
}

/// An operation that is among the `tools` is described there.
pub(super) fn routes(openapi: &Value, tools: &[Value]) -> String {
    let (mut rows, mut sections) = (Vec::new(), String::new());
    for (path, methods) in fields(&openapi["paths"]) {
        for (method, route) in fields(methods) {
            let (name, line) = (text(&route["operationId"]), format!("`{} {path}`", method.to_uppercase()));
            let page = if find(tools, name).is_some() { "tools.md" } else { "" };
            let scope = route["security"][0]["key"][0].as_str().map_or("Any".to_owned(), |scope| format!("`{scope}`"));
            let title = text(&route["summary"]);
            let is_described = Descriptor::named(name).is_ok();
            rows.push([line, if is_described { format!("[{title}]({page}#{name})") } else { title.to_owned() }, scope]);
            if is_described && page.is_empty() {
                let arguments = table(ARGUMENTS, route_arguments(route));
                sections.push_str(&format!("\n## {name}\n\n{}\n{arguments}", prose(text(&route["description"]))));
            }
        }
    }
    table(["Route", "Does", "Scope"], rows) + &sections
}

const ARGUMENTS: [&str; 3] = ["Argument", "Type", "Meaning"];

fn route_arguments(route: &Value) -> impl Iterator<Item = [String; 3]> {
    let body = &route["requestBody"]["content"]["application/json"]["schema"];
    let parameters = route["parameters"].as_array().into_iter().flatten();
    let parameters =
        parameters.map(|one| argument_row(text(&one["name"]), &one["schema"], one["required"] == true, None));
    parameters
        .chain(fields(&body["properties"]).map(|(name, one)| argument_row(name, one, is_required(body, name), None)))
}

fn argument_row(name: &str, schema: &Value, is_required: bool, transport: Option<&str>) -> [String; 3] {
    let description = prose(text(&schema["description"]));
    let notes = [is_required.then_some("Required."), transport, Some(&*description)];
    [format!("`{name}`"), type_of(schema), Vec::from_iter(notes.into_iter().flatten()).join(" ").trim().to_owned()]
}

/// `null` is left out, since it means the same as no argument.
fn type_of(schema: &Value) -> String {
    let several = |keyword| schema[keyword].as_array().into_iter().flatten();
    let choices = several("anyOf").chain(several("oneOf")).map(type_of);
    let values = several("enum").chain(schema.get("const")).filter_map(Value::as_str).map(|value| format!("`{value}`"));
    let mut types: Vec<_> = choices.chain(values).filter(|name| !name.is_empty()).collect();
    if types.is_empty() {
        let names = several("type").chain([&schema["type"]]).filter_map(Value::as_str).filter(|name| *name != "null");
        let spell = |name: &str| {
            if name == "array" { format!("list of {}", type_of(&schema["items"])) } else { name.to_owned() }
        };
        types.extend(names.map(spell));
    }
    types.join(", ")
}

fn only(transports: [bool; 2]) -> Option<&'static str> {
    (transports[0] != transports[1]).then(|| TRANSPORTS[usize::from(transports[1])])
}

fn find<'a>(tools: &'a [Value], name: &str) -> Option<&'a Value> {
    tools.iter().find(|tool| tool["name"] == name)
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.iter().any(|listed| listed == name))
}
