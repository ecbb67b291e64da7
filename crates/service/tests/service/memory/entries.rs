//! Importing, exporting and erasing entries, and who sees them.

use serde_json::json;
use tolka_service::{Caller, ErrorCode};

use super::*;

async fn count(app: &App) -> Value {
    app.ok("get_memory", json!({})).await["entries"].take()
}

#[tokio::test]
async fn an_import_skips_errors_repeats_harmlessly_and_is_refused_whole() {
    let app = app();
    for _ in 0..2 {
        let done = import(&app, &[("Door", "Tür"), ("Door", "Tür"), ("Hi {name}", "Hallo"), ("Roof", "")]).await;
        assert_eq!([&done["skipped"], &count(&app).await], [2, 1]);
    }
    let cut = tmx("de", &[("Wall", "Wand"), ("Floor", "Boden")]).replace("Boden</seg>", "Boden");
    let error =
        app.refused("import_memory", json!({ "content": cut }), ErrorCode::InvalidFile, "Nothing was imported").await;
    assert_eq!((error.line, count(&app).await), (Some(3), json!(1)));
    let other = json!({ "content": tmx("de", &[("Wall", "Wand")]), "target_language": "fr" });
    app.refused("import_memory", other, ErrorCode::InvalidFile, "1 skipped").await;
}

#[tokio::test]
async fn a_pair_of_resource_files_serves_each_key_with_its_own_translation() {
    let app = app();
    let (english, german) = (r#"{"verb": "Open", "state": "Open"}"#, r#"{"state": "Offen", "verb": "Öffnen"}"#);
    app.ok("import_memory", json!({ "content": german, "filename": "de.json", "source_file": { "content": english } }))
        .await;
    for (key, expected) in [("verb", "Öffnen"), ("state", "Offen")] {
        let ran = run(&app, &format!(r#"{{"{key}": "Open"}}"#), json!({ "filename": "en.json" })).await;
        assert_eq!(ran.targets, json!([expected]));
    }
}

#[tokio::test]
async fn an_export_carries_notes_codes_and_plural_forms_to_another_memory() {
    let (old, new) = (app(), app());
    let file = r#"{"a": "Seal <b>it</b> for {name}", "@a": {"description": "verb"}, "b": "{n, plural, one {# cup} other {# cups}}"}"#;
    let options = json!({ "filename": "app.arb", "target_languages": ["ru"] });
    let first = run(&old, file, options.clone()).await;
    let filler: Vec<_> = (0..2100).map(|number| format!("Text {number}")).collect();
    import(&old, &Vec::from_iter(filler.iter().map(|text| (text.as_str(), text.as_str())))).await;
    let (mut exported, mut piece) = (String::new(), json!({}));
    for is_last in [false, true] {
        piece = old.ok("export_memory", json!({ "cursor": piece["next_cursor"] })).await;
        exported.push_str(piece["tmx"].as_str().unwrap());
        assert_eq!(piece["next_cursor"].is_null(), is_last);
    }
    assert_eq!(new.ok("import_memory", json!({ "content": exported })).await["imported"], 2105);
    let second = run(&new, file, options).await;
    assert_eq!((second.sent.len(), second.targets), (0, first.targets));
}

#[tokio::test]
async fn deleting_a_batch_erases_what_it_alone_made() {
    let app = app();
    import(&app, &[("Imported", "Eingeführt")]).await;
    let first = run(&app, "Imported\n\nShared\n\nPrivate words here. And more of them.", json!({})).await;
    let second = run(&app, "Shared", json!({ "reuse": false })).await;
    app.ok("delete_batch", json!({ "batch_id": first.id })).await;
    app.ok("delete_batch", json!({ "batch_id": second.id, "keep_memory": true })).await;
    assert_eq!(column(&app.ok("list_memory", json!({})).await, "source"), json!(["Shared", "Imported"]));
    assert_eq!(search(&app, "Private words here.").await["data"], json!([]));
}

#[tokio::test]
async fn entries_are_erased_by_id_with_their_sentences_or_by_a_condition() {
    let app = app();
    run(&app, "Hello\n\nThe door is red. The wall is blue.", json!({})).await;
    app.ok("import_memory", json!({ "content": tmx("pt-BR", &[("Door", "Porta")]) })).await;
    import(&app, &[("Door", "Tür")]).await;
    app.refused("delete_memory", json!({}), ErrorCode::InvalidArgument, "`all`").await;
    let id = search(&app, "The door is red. The wall is blue.").await["data"][0]["id"].take();
    for (which, deleted) in [
        (json!({ "ids": [] }), 0),
        (json!({ "ids": [id] }), 1),
        (json!({ "target_language": "pt-PT" }), 0),
        (json!({ "target_language": "pt" }), 1),
        (json!({ "origin": "engine" }), 1),
        (json!({ "all": true }), 1),
    ] {
        assert_eq!(app.ok("delete_memory", which.clone()).await["deleted"], deleted, "{which}");
        assert!(which["ids"] == json!([]) || search(&app, "The wall is blue.").await["data"] == json!([]));
    }
}

#[tokio::test]
async fn a_projects_entries_stay_with_those_who_see_the_project() {
    let mut app = app();
    let project = json!({ "name": "Merger", "source_language": "en", "target_languages": ["de"] });
    let project = app.ok("create_project", project).await["id"].take();
    app.ok(
        "add_project_file",
        json!({ "project_id": project, "filename": "en.json", "content": r#"{"a": "We buy Acme"}"# }),
    )
    .await;
    let job = app.ok("create_job", json!({ "project_id": project, "name": "All" })).await;
    app.translate(&job["batch_id"]).await;
    for (projects, seen) in [(vec![project.as_str().unwrap().to_owned()], 1), (Vec::new(), 0)] {
        app.session.caller = Caller { projects: Some(projects), ..app.session.caller.clone() };
        assert_eq!(search(&app, "We buy Acme!").await["data"].as_array().unwrap().len(), seen);
        assert_eq!(count(&app).await, seen);
        assert_eq!(plan(&app, "We buy Acme", json!({})).await["plan"]["totals"]["reused_words"], 3 * seen);
    }
    assert_eq!(app.ok("delete_memory", json!({ "all": true })).await["deleted"], 0);
}
