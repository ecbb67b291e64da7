//! What holds for every operation.

use serde_json::{Value, json};
use tolka_service::ErrorCode::*;
use tolka_service::{Caller, Descriptor, Effect, FileAccess, Scope, Session, Surface, operations, readable};

use crate::app::App;
use crate::team::{PASSWORD, connect_app};

const PRIVATE: &str = "Confidential";
const MEMBER: &str = "member@example.com";
const PRIVATE_AMOUNT: u64 = 7_654_321_987;

/// A workspace with one of everything in it.
struct Furnished {
    app: App,
    planned: Value,
    completed: Value,
    key_id: Value,
    upload_id: Value,
    invitation_id: Value,
    app_id: Value,
    project_id: Value,
    job_id: Value,
}

impl Furnished {
    async fn new() -> Self {
        let mut app = App::new();
        app.session = Session { surface: Surface::Rest, files: FileAccess::None, ..app.session.clone() };
        app.ok("grant_credits", json!({ "amount": PRIVATE_AMOUNT })).await;
        app.ok("edit_glossary_terms", json!({ "language_pair": "en-fr", "terms": { PRIVATE: PRIVATE } })).await;
        app.ok("set_style_guide", json!({ "name": "sample", "text": PRIVATE })).await;
        let feedback = json!({ "situation": PRIVATE, "observed_problem": PRIVATE, "expected_solution": PRIVATE });
        app.ok("send_feedback", feedback).await;
        let (planned, completed) = (app.create(&[PRIVATE]).await, app.create(&[PRIVATE]).await);
        app.translate(&completed).await;
        let key_id = app.ok("create_key", json!({ "name": PRIVATE })).await["id"].take();
        let file = futures_util::stream::iter([std::io::Result::Ok(PRIVATE)]);
        let upload_id = app.service.stage_upload(&app.session, "a.txt", file).await.unwrap().upload_id.into();
        app.ok("add_user", json!({ "email": MEMBER, "name": PRIVATE, "role": "viewer", "password": PASSWORD })).await;
        let invitation = json!({ "email": "guest@example.com", "role": "viewer" });
        let invitation_id = app.ok("invite_user", invitation).await["id"].take();
        connect_app(&app.service, MEMBER, PRIVATE).await;
        let app_id = app.ok("list_connected_apps", json!({})).await["data"][0]["id"].take();
        let project = json!({ "name": PRIVATE, "source_language": "en", "target_languages": ["de", "fr"] });
        let project_id = app.ok("create_project", project).await["id"].take();
        app.ok("add_project_file", json!({ "project_id": project_id, "filename": "b.txt", "content": PRIVATE })).await;
        let job = json!({ "project_id": project_id, "name": PRIVATE, "target_languages": ["fr"] });
        let job_id = app.ok("create_job", job).await["id"].take();
        Self { app, planned, completed, key_id, upload_id, invitation_id, app_id, project_id, job_id }
    }

    /// Arguments with which the owner's call succeeds, and whether they name something that exists only here.
    fn arguments(&self, operation: &Descriptor) -> (Value, bool) {
        let (name, schema) = (operation.spec.name, operation.input_schema().as_value());
        let mut arguments = match name {
            "create_translation" => json!({ "upload_id": self.upload_id }),
            "edit_glossary_terms" => json!({ "terms": { "Other": "Autre" }, "replace_all": true }),
            "submit_translations" => json!({ "accept": ["none"] }),
            "search_memory" => json!({ "min_score": 0 }),
            "import_memory" => json!({ "content": "msgid \"Door\"\nmsgstr \"Tür\"", "filename": "de.po" }),
            "delete_memory" => json!({ "all": true }),
            "add_project_file" => json!({ "content": "Other words" }),
            "tag_strings" => json!({ "add": ["sample"] }),
            "list_glossaries" => json!({ "expand": ["terms"] }),
            _ => json!({}),
        };
        for required in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            arguments[required] = match required {
                "batch_id" if ["get_batch_result_link", "submit_translations"].contains(&name) => {
                    self.completed.clone()
                }
                "batch_id" => self.planned.clone(),
                "key_id" => self.key_id.clone(),
                "user_id" => json!(MEMBER),
                "invitation_id" => self.invitation_id.clone(),
                "app_id" => self.app_id.clone(),
                "project_id" => self.project_id.clone(),
                "job_id" => self.job_id.clone(),
                "string_ids" | "members" => json!([]),
                "source_language" => json!("en"),
                "target_languages" => json!(["de"]),
                "email" => json!(format!("{name}@example.com")),
                "role" => json!("viewer"),
                "password" => json!(PASSWORD),
                "language_pair" => json!("en-fr"),
                "language" | "target_language" => json!("de"),
                "texts" => json!(["sample"]),
                "filename" => json!("b.txt"),
                _ if schema["properties"][required]["type"] == "integer" => json!(1),
                _ => json!("sample"),
            };
        }
        let names = |argument: &str| arguments.get(argument).is_some();
        let is_aimed = ["batch_id", "key_id", "upload_id", "user_id", "invitation_id", "app_id"].into_iter().any(names)
            || ["project_id", "job_id"].into_iter().any(names)
            || name == "delete_style_guide"
            || (names("language_pair") && name != "edit_glossary_terms");
        (arguments, is_aimed)
    }

    /// Everything that can be read without changing anything.
    async fn contents(&self) -> Vec<Value> {
        let mut contents = Vec::new();
        for operation in operations::all() {
            if operation.spec.effect == Effect::ReadOnly && operation.spec.admit(&self.app.session).is_ok() {
                let mut value = self.app.ok(operation.spec.name, self.arguments(operation).0).await;
                // The default span of a report moves with the clock.
                value.as_object_mut().unwrap().retain(|field, _| field != "from" && field != "to");
                contents.push(value);
            }
        }
        contents
    }
}

/// `before` is what `own` holds, which no call here may change.
async fn check_isolation(operation: &Descriptor, own: &Furnished, before: &[Value]) {
    let spec = &operation.spec;
    let (app, name, (arguments, is_aimed)) = (&own.app, spec.name, own.arguments(operation));
    let surface = if spec.surfaces.contains(&Surface::Rest) { Surface::Rest } else { spec.surfaces[0] };
    let session = |caller| Session { caller, surface, files: app.session.files.clone() };
    let key = app.ok("create_workspace", json!({ "name": name })).await["key"].take();
    let elsewhere = app.service.authenticate(key.as_str().unwrap()).await.unwrap().workspace;

    let scopes = Scope::ALL.iter().copied().filter(|scope| *scope != spec.scope).collect();
    let unscoped = session(Caller { scopes, ..app.session.caller.clone() });
    // It has the owner's name and every scope, so only the workspace keeps it out.
    let stranger = session(Caller::local(elsewhere));
    let ask = async |session: &Session| {
        let question = app.service.confirmation_json(session, name, arguments.as_object().unwrap().clone()).await;
        (question, app.call_as(session, name, arguments.clone()).await)
    };
    let (question, outcome) = ask(&unscoped).await;
    assert_eq!([question.unwrap_err().code, outcome.unwrap_err().code], [InsufficientScope; 2], "{name}");

    let (question, outcome) = ask(&stranger).await;
    assert_eq!(outcome.as_ref().err().map(|error| error.code), is_aimed.then_some(NotFound), "{name}: {outcome:?}");
    let seen = format!("{:?} {}", question.ok(), outcome.unwrap_or_default());
    let ids = [&own.planned, &own.completed, &own.key_id, &own.invitation_id].map(|id| id.as_str().unwrap());
    for private in ids.into_iter().chain([PRIVATE, &PRIVATE_AMOUNT.to_string()[..8]]) {
        assert!(!seen.contains(private), "{name} shows {private}: {seen}");
    }
    if name == "get_usage" {
        assert!(seen.contains("\"words_translated\":0") && !seen.contains("\"words_translated\":1"), "{seen}");
    }
    assert_eq!(own.contents().await, before, "{name} changed another workspace");
    // Otherwise the refusals above could be those of bad arguments.
    let fresh = if spec.effect == Effect::ReadOnly { None } else { Some(Furnished::new().await) };
    let target = fresh.as_ref().unwrap_or(own);
    let owner = Session { surface, ..target.app.session.clone() };
    target.app.call_as(&owner, name, target.arguments(operation).0).await.expect(name);
}

#[tokio::test]
async fn every_operation_needs_its_scope_and_sees_no_other_workspace() {
    let own = Furnished::new().await;
    let before = own.contents().await;
    for operation in operations::all() {
        check_isolation(operation, &own, &before).await;
    }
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
