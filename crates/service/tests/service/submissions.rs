//! Translations, corrections and acceptances from an assistant or a person.

use serde_json::{Value, json};
use tolka_service::{Caller, ErrorCode, Session, Surface};

use crate::app::{App, column};

async fn waiting(app: &App, content: &str, language: &str) -> (Value, Vec<String>) {
    let file = json!({ "content": content, "filename": "en.json", "target_languages": [language], "engine": "agent" });
    let id = app.ok("create_translation", file).await["id"].take();
    assert_eq!(app.approve(&id).await["waiting_for"], "agent");
    let pending = app.ok("list_segments", json!({ "batch_id": id, "state": "pending" })).await;
    (id, serde_json::from_value(column(&pending, "id")).unwrap())
}

async fn completed(app: &App, paragraphs: &[&str]) -> (Value, Vec<String>) {
    let id = app.create(paragraphs).await;
    app.translate(&id).await;
    let ids = column(&app.ok("list_segments", json!({ "batch_id": id })).await, "id");
    (id, serde_json::from_value(ids).unwrap())
}

fn person(app: &App, name: &str) -> Session {
    let caller = Caller { actor: name.to_owned(), ..app.session.caller.clone() };
    Session { caller, surface: Surface::Rest, ..app.session.clone() }
}

async fn submit(app: &App, session: &Session, id: &Value, mut arguments: Value) -> Value {
    (arguments["batch_id"], arguments["language"]) = (id.clone(), json!("de"));
    app.call_as(session, "submit_translations", arguments).await.unwrap()
}

fn codes(outcome: &Value) -> Vec<&str> {
    outcome["rejected"].as_array().unwrap().iter().map(|rejected| rejected["code"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn an_assistant_fills_a_waiting_batch_and_is_told_what_to_mend() {
    let app = App::new();
    let (id, ids) = waiting(&app, r#"{"a": "Hello {name}, welcome", "b": "Save", "c": "Save"}"#, "de").await;
    assert_eq!(ids.len(), 2, "a repeat is not asked for");
    let batch = app.ok("get_batch", json!({ "batch_id": id, "wait_seconds": 50 })).await;
    assert!(batch["next_action"].as_str().unwrap().contains("submit_translations"));

    let texts = json!({ &ids[0]: "Hallo, willkommen", &ids[1]: "Speichern", "nowhere": "Nichts" });
    let outcome = submit(&app, &app.session, &id, json!({ "translations": texts })).await;
    assert_eq!((codes(&outcome), &outcome["pending"]), (vec!["code_lost", "unknown_id"], &json!(1)));
    assert_eq!(outcome["rejected"][0]["message"], "<x1/> ({name}) is missing");

    let mended = json!({ "translations": { &ids[0]: "Willkommen, <x1/>, &amp; hallo" } });
    for _ in 0..2 {
        let outcome = submit(&app, &app.session, &id, mended.clone()).await;
        assert_eq!([&outcome["accepted"], &outcome["pending"]], [&json!([ids[0]]), &json!(0)]);
    }
    let batch = app.translate(&id).await;
    assert_eq!(batch["report"], json!({ "translated": 2, "reused": 1, "flagged": 0, "failed": 0 }));
    assert_eq!(batch["credits_charged"], 0);
    assert_eq!(app.content(&id).await, r#"{"a": "Willkommen, {name}, & hallo", "b": "Speichern", "c": "Speichern"}"#);
    let segments = app.ok("list_segments", json!({ "batch_id": id })).await;
    assert_eq!(
        [column(&segments, "origin"), column(&segments, "version")],
        [json!(["agent", "agent", "agent"]), json!([1, 1, 1])]
    );
    assert!(app.log.sent.lock().unwrap().is_empty());
}

#[tokio::test]
async fn a_correction_rebuilds_the_file_and_mends_a_failed_segment() {
    let app = App::new();
    let (id, ids) = completed(&app, &["Open the garden door", "LOSE this one"]).await;
    let outcome = submit(&app, &person(&app, "one"), &id, json!({ "accept": [ids[1]] })).await;
    assert_eq!(codes(&outcome), ["not_translated"]);
    for text in ["Diesen verlieren", "Verliere diesen"] {
        submit(&app, &person(&app, "one"), &id, json!({ "translations": { &ids[1]: text } })).await;
        assert_eq!(app.content(&id).await, format!("OPEN THE GARDEN DOOR\n\n{text}"));
    }
    let batch = app.get(&id).await;
    assert_eq!([&batch["report"]["failed"], &batch["credits_charged"]], [0, 4]);
    let page = app.ok("list_segments", json!({ "batch_id": id, "segment_id": ids[1] })).await;
    assert_eq!(
        [column(&page, "origin"), column(&page, "author"), column(&page, "version")],
        [json!(["person"]), json!(["one"]), json!([2])]
    );
    let folders = std::fs::read_dir(app.folder.path().join("home/blobs").join(id.as_str().unwrap())).unwrap();
    assert_eq!(folders.count(), 2, "the source and the latest files");
}

#[tokio::test]
async fn nobody_replaces_a_text_that_they_have_not_seen() {
    let app = App::new();
    let (id, ids) = completed(&app, &["Open the garden door"]).await;
    let (one, other, assistant) = (person(&app, "local"), person(&app, "other"), app.session.clone());
    for (session, text, version, rejection) in [
        (&one, "Tür auf", Some(1), None),
        (&other, "Tor auf", Some(1), Some("version_conflict")),
        (&other, "Tor auf", None, Some("version_conflict")),
        (&assistant, "Pforte auf", None, Some("version_conflict")),
        (&other, "Tor auf", Some(2), None),
        (&other, "Tor auf", Some(2), None),
    ] {
        let versions = version.map(|version| json!({ &ids[0]: version }));
        let arguments = json!({ "translations": { &ids[0]: text }, "expected_versions": versions });
        assert_eq!(codes(&submit(&app, session, &id, arguments).await).pop(), rejection, "{text} at {version:?}");
    }
    let stale = json!({ "accept": ids, "expected_versions": { &ids[0]: 2 } });
    assert_eq!(codes(&submit(&app, &one, &id, stale).await), ["version_conflict"]);
    assert_eq!(app.content(&id).await, "Tor auf");
}

#[tokio::test]
async fn submissions_at_the_same_time_are_all_kept() {
    let app = App::new();
    let entries: Vec<String> = (0..20).map(|number| format!(r#""k{number}": "Text {number}""#)).collect();
    let (id, ids) = waiting(&app, &format!("{{{}}}", entries.join(",")), "de").await;
    let one = |(number, segment): (usize, &String)| {
        submit(&app, &app.session, &id, json!({ "translations": { segment: format!("Satz {number}") } }))
    };
    futures_util::future::join_all(ids.iter().enumerate().map(one)).await;
    assert_eq!(app.translate(&id).await["report"]["translated"], 20);
    assert_eq!(app.content(&id).await, format!("{{{}}}", entries.join(",").replace("Text", "Satz")));
}

#[tokio::test]
async fn accepting_clears_a_flag_until_the_text_changes() {
    let app = App::new();
    let (id, ids) = completed(&app, &["ECHO comes back as it is"]).await;
    for (arguments, state) in [
        (json!({ "accept": ids }), "reviewed"),
        (json!({ "translations": { &ids[0]: "Das Echo kommt zurück" } }), "done"),
    ] {
        submit(&app, &person(&app, "one"), &id, arguments).await;
        assert_eq!(column(&app.ok("list_segments", json!({ "batch_id": id, "state": state })).await, "id"), json!(ids));
        assert_eq!(app.get(&id).await["report"]["flagged"], 0);
    }
}

#[tokio::test]
async fn a_submission_that_cannot_apply_is_refused_whole() {
    let app = App::new();
    let (planned, (id, ids)) = (app.create(&["Hello"]).await, completed(&app, &["Hello there"]).await);
    for (arguments, code, words) in [
        (json!({ "batch_id": planned, "language": "de", "accept": ids }), ErrorCode::InvalidState, "awaiting_approval"),
        (json!({ "batch_id": id, "language": "fr", "accept": ids }), ErrorCode::InvalidArgument, "one of: de"),
        (json!({ "batch_id": id, "language": "German" }), ErrorCode::InvalidArgument, "nothing to submit"),
    ] {
        app.refused("submit_translations", arguments, code, words).await;
    }
}
