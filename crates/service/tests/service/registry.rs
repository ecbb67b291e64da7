//! What holds for every operation.

use serde_json::{Map, Value, json};
use tolka_service::ErrorCode::*;
use tolka_service::{Caller, Descriptor, Scope, Session, Surface, operations, readable};

use crate::app::App;

/// The required arguments of an operation, aimed at one batch.
fn required(operation: &Descriptor, batch_id: &Value) -> Value {
    let names = operation.input_schema().get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let value = |name: &str| (name.to_owned(), if name == "batch_id" { batch_id.clone() } else { json!(1) });
    names.iter().map(|name| value(name.as_str().unwrap())).collect::<Map<_, _>>().into()
}

#[tokio::test]
async fn every_operation_needs_its_scope_and_sees_no_other_workspace() {
    let app = App::new();
    let id = app.create(&["A private matter."]).await;
    for operation in operations::all() {
        let (name, arguments) = (operation.spec.name, required(operation, &id));
        let scopes = Scope::ALL.iter().copied().filter(|scope| *scope != operation.spec.scope).collect();
        let unscoped = Session { caller: Caller { scopes, ..app.session.caller.clone() }, ..app.session.clone() };
        assert_eq!(
            app.call_as(&unscoped, name, arguments.clone()).await.unwrap_err().code,
            InsufficientScope,
            "{name}"
        );

        let stranger = Session { caller: Caller::local("elsewhere"), ..app.session.clone() };
        let outcome = app.call_as(&stranger, name, arguments.clone()).await;
        if arguments.get("batch_id").is_some() {
            assert_eq!(outcome.unwrap_err().code, NotFound, "{name}");
        } else if let Ok(page) = outcome {
            assert_eq!(page["data"], json!([]), "{name}");
        }
    }
    assert_eq!(app.get(&id).await["status"], "awaiting_approval");
}

#[test]
fn every_operation_is_described_within_the_limits_of_hosts() {
    for operation in operations::all() {
        let spec = &operation.spec;
        assert!(spec.name.len() < 40 && !spec.title.is_empty() && spec.description.len() < 2048, "{}", spec.name);
        assert_eq!(operation.input_schema().get("type"), Some(&json!("object")), "{}", spec.name);
        assert_eq!(operation.output_schema().get("type"), Some(&json!("object")), "{}", spec.name);
    }
}

#[tokio::test]
async fn an_operation_exists_only_on_its_surfaces() {
    let app = App::new();
    let remote = Session { surface: Surface::Rest, ..app.session.clone() };
    assert_eq!(app.call_as(&remote, "list_files", json!({})).await.unwrap_err().code, NotFound);
}

#[tokio::test]
async fn a_bad_argument_is_named() {
    let app = App::new();
    for (name, arguments, words) in [
        ("get_batch", json!({}), "missing field `batch_id`"),
        ("get_batch", json!({ "batch_id": "b", "wait_seconds": -1 }), "`wait_seconds`"),
        ("get_batch", json!({ "wait_seconds": 1, "batch_id": 7 }), "`batch_id`"),
        ("create_translation", json!({ "content": "Hi", "target_language": "de" }), "no argument `target_language`"),
        ("create_translation", json!({ "content": "Hi", "target_languages": "de" }), "`target_languages`"),
        ("create_translation", json!({ "content": "Hi", "select": { "kees": [] } }), "`select`"),
        ("create_translation", json!({ "content": "Hi", "file_path": "a.txt" }), "exactly one"),
        ("create_translation", json!({ "content": null }), "exactly one"),
        ("create_translation", json!({ "content": "Hi", "filename": "../a.txt" }), "without `..`"),
        ("create_translation", json!({ "content": "Hi", "engine": "magic" }), "pseudo"),
        ("list_batches", json!({ "status": "done" }), "completed"),
        ("list_batches", json!({ "created_after": "yesterday" }), "not a time"),
        ("list_batches", json!({ "cursor": "7" }), "cursor"),
    ] {
        app.refused(name, arguments, InvalidArgument, words).await;
    }
}

#[test]
fn the_text_form_keeps_a_file_from_posing_as_fields() {
    let value =
        json!({ "id": 1, "error": null, "data": [{ "a": "x\nstatus: done", "b": [] }, "y"], "content": "1\n 2\n" });
    assert_eq!(readable(&value), "id: 1\ndata:\n  - a: \"x\\nstatus: done\"\n  - y\ncontent:\n1\n 2\n");
    assert_eq!(readable(&json!({ "data": [], "has_more": false })), "data: []\nhas_more: false");
}
