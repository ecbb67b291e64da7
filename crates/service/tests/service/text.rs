//! Instant text, style guides and sets of segments.

use serde_json::{Value, json};
use tolka_service::{ErrorCode, Formality};

use crate::app::App;

fn texts(answer: &Value) -> Vec<&str> {
    answer["translations"].as_array().unwrap().iter().map(|one| one["text"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn texts_come_back_in_order_with_their_syntax_and_leave_no_batch() {
    let app = App::new();
    let sources = [
        " Hello {name} ",
        "",
        "42",
        "{n, plural, one {# <b>cup</b>} other {# cups}}",
        "LOSE it",
        "Hello {name}",
        "{n, plural, broken",
    ];
    let answer = app.ok("translate_text", json!({ "texts": sources, "target_language": "German" })).await;
    let expected = [
        " HELLO {name} ",
        "",
        "42",
        "{n, plural, one {# <b>CUP</b>} other {# CUPS}}",
        "LOSE it",
        "HELLO {name}",
        "{N, PLURAL, BROKEN",
    ];
    assert_eq!(texts(&answer), expected);
    let failed = &answer["translations"][4];
    assert_eq!([&failed["origin"], &failed["issues"][0]["code"]], [&Value::Null, &json!("no_translation")]);
    assert_eq!(app.ok("get_usage", json!({})).await["totals"]["credits_used"], answer["credits_charged"]);
    assert_eq!(app.ok("list_batches", json!({})).await["data"], json!([]));
    assert_eq!(std::fs::read_dir(app.folder.path().join("home/blobs")).unwrap().count(), 0);
}

#[tokio::test]
async fn an_idempotency_key_gives_the_same_answer_for_one_charge() {
    let app = App::new();
    let mut request = json!({ "texts": ["Open the door"], "target_language": "de", "idempotency_key": "once" });
    let (first, second) =
        tokio::join!(app.ok("translate_text", request.clone()), app.ok("translate_text", request.clone()));
    assert_eq!([&first, &second], [&app.ok("translate_text", request.clone()).await; 2]);
    assert_eq!(app.log.sent.lock().unwrap().len(), 1);
    assert_eq!(app.ok("get_usage", json!({})).await["totals"]["credits_used"], 3);
    assert_eq!(app.ok("list_batches", json!({})).await["data"], json!([]));
    request["texts"] = json!(["Shut the door"]);
    app.refused("translate_text", request, ErrorCode::IdempotencyKeyReused, "new key").await;
}

#[tokio::test]
async fn text_that_cannot_be_translated_at_once_costs_nothing() {
    let app = App::new();
    for (mut arguments, code, words) in [
        (json!({ "texts": ["word ".repeat(1001)] }), ErrorCode::TooLarge, "1,000 words"),
        (json!({ "texts": ["Open the door"], "max_credits": 2 }), ErrorCode::OverBudget, "3 credits"),
        (json!({ "texts": ["Open the door"], "engine": "agent" }), ErrorCode::InvalidArgument, "at once"),
        (json!({ "texts": ["OUTAGE"] }), ErrorCode::EngineUnavailable, "down"),
    ] {
        arguments["target_language"] = json!("de");
        app.refused("translate_text", arguments, code, words).await;
    }
    assert_eq!(app.ok("get_usage", json!({})).await["totals"]["credits_used"], 0);
    assert_eq!(app.ok("get_credit_balance", json!({})).await["reserved"], 0);
}

#[tokio::test]
async fn an_engine_gets_the_style_guides_as_they_were_when_the_plan_was_made() {
    let app = App::with_engine(|engine| engine.follows.instructions = true);
    for guide in [
        json!({ "name": "default", "language": "German", "text": "No anglicisms.", "formality": "informal" }),
        json!({ "name": "default", "text": "Be brief.", "formality": "formal" }),
        json!({ "name": "default", "language": "fr", "text": "Use guillemets." }),
        json!({ "name": "legal", "text": "Be exact." }),
    ] {
        app.ok("set_style_guide", guide).await;
    }
    let id = app.create(&["Open the door"]).await;
    app.ok("plan_translation", json!({ "batch_id": id, "custom_instructions": "For children." })).await;
    app.ok("set_style_guide", json!({ "name": "default", "text": "Be wordy." })).await;
    app.translate(&id).await;
    app.ok("translate_text", json!({ "texts": ["Sign"], "target_language": "de", "style_guide": "legal" })).await;
    let listed = app.ok("list_segments", json!({ "batch_id": id })).await;
    let guidance = app.log.guidance.lock().unwrap();
    assert_eq!(guidance[0].instructions, ["Be brief.", "No anglicisms.", "For children."]);
    assert_eq!(listed["guidance"]["de"]["instructions"], json!(guidance[0].instructions));
    assert_eq!(
        (guidance[0].formality, &guidance[1].instructions[..]),
        (Some(Formality::Informal), &["Be exact.".to_owned()][..])
    );
}

#[tokio::test]
async fn a_style_guide_that_will_have_no_effect_is_not_included() {
    let app = App::new();
    app.ok("set_style_guide", json!({ "name": "legal", "text": "Be exact." })).await;
    for (name, words) in [("legal", "cannot follow guidance"), ("other", "no style guide named")] {
        let request = json!({ "content": "Sign here", "target_languages": ["de"], "style_guide": name });
        let plan = app.ok("create_translation", request).await["plan"].take();
        assert!(plan["not_included"][0].as_str().unwrap().contains(words), "{plan}");
    }
    app.refused("set_style_guide", json!({ "name": "legal", "text": " " }), ErrorCode::InvalidArgument, "empty").await;
}

#[tokio::test]
async fn a_set_of_segments_travels_as_a_file_and_is_not_trusted() {
    let app = App::new();
    let request = |segments: Value| {
        let set = json!({ "source_language": "en", "segments": { "de": segments } });
        json!({ "content": set.to_string(), "filename": "Missing.segments" })
    };
    let segment = |id: &str, source: &str| json!({ "id": id, "location": "here", "source": source });
    let id = app.ok("create_translation", request(json!([segment("a", "Open")]))).await["id"].take();
    assert_eq!(app.translate(&id).await["name"], "Missing");
    let results: Value = serde_json::from_str(app.content(&id).await.as_str().unwrap()).unwrap();
    assert_eq!(results["de"]["a"]["text"], "OPEN");
    for segments in [json!([segment("a", "Open"), segment("a", "Shut")]), json!([segment("a", "Open <x7/>")]), json!(1)]
    {
        app.refused("create_translation", request(segments), ErrorCode::InvalidFile, "set of segments").await;
    }
}
