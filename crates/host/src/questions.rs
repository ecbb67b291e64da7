//! Puts a server's question to the user, and never to the model.

use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction};
use serde_json::{Map, Value, json};

use crate::User;
use crate::server::Handler;

pub(crate) async fn put(request: &ElicitRequestParams, handler: &Handler) -> ElicitResult {
    answer(&json!(request), handler).await.unwrap_or_else(|| ElicitResult::new(ElicitationAction::Cancel))
}

/// `None` if there is nobody to answer.
pub(crate) async fn confirm(user: &dyn User, question: &str) -> Option<bool> {
    Some(is_yes(&user.ask(&format!("{question} [y/N]")).await?))
}

async fn answer(request: &Value, Handler { name, user }: &Handler) -> Option<ElicitResult> {
    let (accepted, declined) =
        (ElicitResult::new(ElicitationAction::Accept), ElicitResult::new(ElicitationAction::Decline));
    user.note(&format!("The server {name} asks: {}", request["message"].as_str().unwrap_or_default()));
    if let Some(url) = request["url"].as_str() {
        let is_wanted = confirm(&**user, &format!("Open {url}?")).await?;
        return Some(if is_wanted {
            user.browse(url);
            accepted
        } else {
            declined
        });
    }
    let schema = &request["requestedSchema"];
    let mut content = Map::new();
    let fields = schema["properties"].as_object().filter(|fields| !fields.is_empty());
    if fields.is_none() && !confirm(&**user, "Go ahead?").await? {
        return Some(declined);
    }
    for (key, field) in fields.into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|required| required.contains(&json!(key)));
        let value = loop {
            let line = user.ask(&label(key, field, is_required)).await?;
            if line.trim().is_empty() {
                break field.get("default").cloned();
            }
            match parse(line.trim(), field) {
                Some(value) => break Some(value),
                None => user.note("That is not a value that this field takes."),
            }
        };
        match value {
            Some(value) => drop(content.insert(key.clone(), value)),
            None if is_required => return Some(declined),
            None => {}
        }
    }
    Some(accepted.with_content(content.into()))
}

fn label(key: &str, field: &Value, is_required: bool) -> String {
    let choices = choices(field.get("items").unwrap_or(field));
    let kind = match field["type"].as_str() {
        Some("array") => Some(format!("any of {}", choices.join(", "))),
        _ if !choices.is_empty() => Some(choices.join(" or ")),
        Some("boolean") => Some("yes or no".to_owned()),
        kind => kind.filter(|kind| *kind != "string").map(str::to_owned),
    };
    let if_empty = match field.get("default") {
        Some(default) => format!("Enter for {default}"),
        None => format!("Enter to {}", if is_required { "decline" } else { "skip" }),
    };
    let notes = field["description"].as_str().map(str::to_owned).into_iter().chain(kind).chain([if_empty]);
    format!("{} ({}):", field["title"].as_str().unwrap_or(key), notes.collect::<Vec<_>>().join("; "))
}

fn choices(field: &Value) -> Vec<&str> {
    let listed = ["enum", "oneOf", "anyOf"].into_iter().filter_map(|key| field[key].as_array()).flatten();
    listed.filter_map(|choice| choice.as_str().or(choice["const"].as_str())).collect()
}

fn parse(line: &str, field: &Value) -> Option<Value> {
    let is_within = |size: f64, least: &str, most: &str| {
        field[least].as_f64().is_none_or(|least| size >= least) && field[most].as_f64().is_none_or(|most| size <= most)
    };
    let number = |value: Value| value.as_f64().filter(|size| is_within(*size, "minimum", "maximum")).map(|_| value);
    match field["type"].as_str() {
        Some("boolean") => {
            (is_yes(line) || ["n", "no", "false"].contains(&&*line.to_lowercase())).then(|| is_yes(line).into())
        }
        Some("integer") => number(line.parse::<i64>().ok()?.into()),
        Some("number") => number(line.parse::<f64>().ok()?.into()),
        Some("array") => line.split(',').map(|item| parse(item.trim(), &field["items"])).collect(),
        _ => {
            let choices = choices(field);
            let fits = is_within(line.chars().count() as f64, "minLength", "maxLength");
            (fits && (choices.is_empty() || choices.contains(&line))).then(|| line.into())
        }
    }
}

fn is_yes(line: &str) -> bool {
    ["y", "yes", "true"].contains(&&*line.trim().to_lowercase())
}
