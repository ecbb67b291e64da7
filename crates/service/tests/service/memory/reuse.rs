//! What is reused, what is sent, and what it costs.

use serde_json::json;
use tolka_service::Surface;

use super::*;

const GUIDE: &str = "Fill the kettle\n\nSwitch it on\n\nWait for the click\n\nSwitch it on";

#[tokio::test]
async fn a_second_run_is_free_and_a_change_sends_only_itself() {
    let app = app();
    let first = run(&app, GUIDE, json!({})).await;
    let second = run(&app, GUIDE, json!({})).await;
    assert!(second.sent.is_empty());
    assert_eq!([&first.batch["credits_charged"], &second.batch["credits_charged"]], [10, 0]);
    assert_eq!(second.batch["report"], json!({ "translated": 0, "reused": 4, "flagged": 0, "failed": 0 }));
    assert_eq!(second.origins, json!(vec!["memory"; 4]));
    assert_eq!(app.content(&second.id).await, app.content(&first.id).await);

    let changed = run(&app, &GUIDE.replace("click", "whistle"), json!({})).await;
    assert_eq!(changed.sent, ["Wait for the whistle"]);
    assert_eq!([&changed.batch["credits_charged"], &changed.batch["plan"]["credits"]["standard"]], [4, 4]);
    assert_eq!(run(&app, GUIDE, json!({ "reuse": false })).await.sent.len(), 3);
}

#[tokio::test]
async fn each_quality_has_its_own_reuse_and_price() {
    let app = app();
    run(&app, GUIDE, json!({})).await;
    import(&app, &[("Fill the kettle", "Kessel füllen")]).await;
    let mut batch = plan(&app, GUIDE, json!({})).await;
    let plan = batch["plan"].take();
    assert_eq!(plan["credits"], json!({ "standard": 0, "lite": 3 }));
    assert_eq!([&plan["engines"][0]["reused_words"], &plan["engines"][1]["reused_words"]], [13, 6]);
    assert_eq!(plan["totals"]["reused_words"], 13);
    let approval =
        json!({ "batch_id": batch["id"], "expected_plan_revision": batch["plan_revision"], "quality": "lite" });
    app.ok("approve_translation", approval).await;
    let done = app.translate(&batch["id"]).await;
    assert_eq!([&done["credits_charged"], &done["report"]["translated"]], [3, 2]);
}

#[tokio::test]
async fn an_engine_is_asked_again_when_what_guided_it_changes() {
    let app = over_rest(App::with_engine(|engine| engine.follows.instructions = true));
    run(&app, GUIDE, json!({})).await;
    assert_eq!(run(&app, GUIDE, json!({ "custom_instructions": "Be brief." })).await.sent.len(), 3);
    assert_eq!(run(&app, GUIDE, json!({ "target_languages": ["de-CH"] })).await.sent.len(), 3);
    assert_eq!(run(&app, GUIDE, json!({ "keep": ["click"] })).await.sent, ["Wait for the "]);
    for term in ["Kessel", "Kocher"] {
        app.ok("edit_glossary_terms", json!({ "language_pair": "en-de", "terms": { "kettle": term } })).await;
        let changed = run(&app, GUIDE, json!({})).await;
        assert_eq!((changed.sent.len(), &changed.targets[0]), (1, &json!(format!("FILL THE {term}"))));
    }
    assert!(run(&app, GUIDE, json!({})).await.sent.is_empty());
}

#[tokio::test]
async fn a_note_is_part_of_the_key_but_what_a_code_stands_for_is_not() {
    let app = app();
    let file = |note, name| format!(r#"{{"a": "Seal", "@a": {{"description": "{note}"}}, "b": "Hello {{{name}}}"}}"#);
    run(&app, &file("animal", "name"), json!({ "filename": "app.arb" })).await;
    let second = run(&app, &file("close tightly", "user"), json!({ "filename": "app.arb" })).await;
    assert_eq!(second.sent, ["Seal"]);
    assert!(app.content(&second.id).await.as_str().unwrap().contains("HELLO {user}"));
}

#[tokio::test]
async fn only_sentences_without_a_match_are_sent_and_charged() {
    let app = app();
    import(&app, &[("Then press <bpt i='1'/>Stop<ept i='1'/> now.", "Dann <bpt i='1'/>Halt<ept i='1'/> drücken.")])
        .await;
    let text = "Call `help` first. Ask Dr. Smith. Then press **Stop** now. You are *done* now.";
    let ran = run(&app, text, json!({ "filename": "a.md" })).await;
    assert_eq!(ran.sent, ["Call  first. Ask Dr. Smith.", "You are done now."]);
    assert_eq!([&ran.batch["credits_charged"], &ran.batch["plan"]["credits"]["standard"]], [9, 9]);
    assert_eq!(
        app.content(&ran.id).await,
        "CALL `help` FIRST. ASK DR. SMITH. Dann **Halt** drücken. YOU ARE *DONE* NOW."
    );

    run(&app, "The door is red. The wall is blue.", json!({})).await;
    let ran = run(&app, "The wall is blue. The roof is old.\n\nThe wall is blue. The door is red.", json!({})).await;
    assert_eq!((ran.sent, ran.origins), (vec!["The roof is old.".to_owned()], json!(["engine", "memory"])));
    let failed = run(&app, "The wall is blue. LOSE this one.", json!({})).await;
    assert_eq!((failed.targets, &failed.batch["credits_charged"]), (json!([null]), &json!(0)));
}

#[tokio::test]
async fn sentences_are_joined_as_the_target_language_does() {
    let app = app();
    let pairs = [("It rains today.", "今日は雨です。"), ("We stay home.", "家にいます。")];
    app.ok("import_memory", json!({ "content": tmx("ja", &pairs) })).await;
    let ran = run(&app, "It rains today. We stay home.", json!({ "target_languages": ["ja"] })).await;
    assert_eq!(ran.targets, json!(["今日は雨です。家にいます。"]));
}

#[tokio::test]
async fn people_and_imports_outrank_assistants_and_engines() {
    let mut app = app();
    let text = "The door is red. The wall is blue.";
    let first = run(&app, text, json!({})).await;
    import(&app, &[("The door is red.", "Die Tür ist rot.")]).await;
    assert_eq!(run(&app, text, json!({})).await.targets, json!(["Die Tür ist rot. THE WALL IS BLUE."]));

    submit_first(&app, &first.id, "Rote Tür, blaue Wand.").await;
    assert_eq!(search(&app, "The wall is blue.").await["data"], json!([]));
    app.session.surface = Surface::McpStdio;
    let waiting = plan(&app, text, json!({ "engine": "agent", "reuse": false })).await["id"].take();
    app.approve(&waiting).await;
    submit_first(&app, &waiting, "Tür rot und Wand blau.").await;
    assert_eq!(run(&app, text, json!({})).await.targets, json!(["Rote Tür, blaue Wand."]));
    assert_eq!(column(&search(&app, text).await, "origin"), json!(["person", "agent"]));

    app.session.surface = Surface::Rest;
    import(&app, &[(text, "Eine alte Fassung.")]).await;
    assert_eq!(run(&app, text, json!({})).await.targets, json!(["Rote Tür, blaue Wand."]));

    app.ok("delete_memory", json!({ "origin": "import" })).await;
    app.ok("delete_batch", json!({ "batch_id": first.id })).await;
    let waited = run(&app, text, json!({ "engine": "agent" })).await;
    assert_eq!((waited.targets, &waited.batch["status"]), (json!(["Tür rot und Wand blau."]), &json!("completed")));
}

#[tokio::test]
async fn a_reuse_is_checked_against_its_new_place() {
    let app = app();
    import(&app, &[("Open the Acme door", "Gipfel-Tür öffnen"), ("Copy {a} to {b}", "Nach {b} {a} kopieren")]).await;
    app.ok("edit_glossary_terms", json!({ "language_pair": "en-de", "terms": { "door": "Pforte" } })).await;
    let flagged = run(&app, "Open the Acme door", json!({})).await;
    assert_eq!((flagged.origins, &flagged.batch["report"]["flagged"]), (json!(["memory"]), &json!(1)));
    for (content, options) in [
        ("Open the Acme door", json!({ "keep": ["Acme"] })),
        ("Open the Acme door", json!({ "target_languages": ["de-CH"] })),
        ("Open the Acme door", json!({ "engine": "pseudo" })),
        // These arguments are filled in by position.
        (r#"{"a": "Copy {} to {}"}"#, json!({ "filename": "a.json" })),
    ] {
        assert_eq!(run(&app, content, options.clone()).await.origins, json!(["engine"]), "{options}");
    }
}

#[tokio::test]
async fn failures_tests_and_private_texts_are_not_remembered() {
    let app = app();
    run(&app, "LOSE this\n\nECHO stays as it is", json!({})).await;
    run(&app, "A test run", json!({ "engine": "pseudo" })).await;
    let private = run(&app, "A secret", json!({ "remember": false })).await;
    submit_first(&app, &private.id, "Ein Geheimnis").await;
    let texts =
        json!({ "texts": ["Quick note", "ECHO stays as it is"], "source_language": "en", "target_language": "de" });
    let instant = app.ok("translate_text", texts).await;
    assert_eq!([&instant["translations"][1]["origin"], &instant["credits_charged"]], [&json!("memory"), &json!(2)]);
    assert_eq!(instant["translations"][1]["issues"][0]["code"], "same_as_source");
    assert_eq!(column(&app.ok("list_memory", json!({})).await, "source"), json!(["ECHO stays as it is"]));
}

#[tokio::test]
async fn a_stopped_batch_goes_on_at_the_price_of_what_is_still_open() {
    let app = app();
    import(&app, &[("Mind the gap.", "Achtung, Lücke."), ("Good night", "Gute Nacht")]).await;
    let stopped = run(&app, "One two three four\n\nMind the gap. OUTAGE comes here.\n\nGood night", json!({})).await;
    app.log.is_mended.store(true, std::sync::atomic::Ordering::Relaxed);
    let rest = app.ok("plan_translation", json!({ "batch_id": stopped.id })).await;
    assert_eq!(rest["plan"]["credits"]["standard"], 3);
    assert_eq!(app.translate(&stopped.id).await["credits_charged"], 7);
    assert_eq!(
        app.content(&stopped.id).await,
        "ONE TWO THREE FOUR\n\nAchtung, Lücke. OUTAGE COMES HERE.\n\nGute Nacht"
    );
}

#[tokio::test]
async fn any_paragraph_is_pieced_together_whole() {
    let (app, mut random) = (app(), fastrand::Rng::with_seed(9));
    let sentences = [
        "The door is <b>red</b>.",
        "Ask Mr. Smith about it!",
        "Is {name} there?",
        "<i>It rains. We stay in.</i>",
        "She said “go home.”",
        "{count} files are left.",
        "See section 3. of the guide...",
        "Yes.",
    ];
    let mut reused = 0;
    for _ in 0..40 {
        let mut sentence =
            |_| [random.choice(sentences).unwrap(), random.choice([" ", "  ", "<br>", "\n"]).unwrap()].concat();
        let file = json!({ "a": String::from_iter((0..4).map(&mut sentence)) }).to_string();
        let pieced = run(&app, &file, json!({ "filename": "en.json" })).await;
        let fresh = run(&app, &file, json!({ "filename": "en.json", "reuse": false, "remember": false })).await;
        assert_eq!(pieced.targets, fresh.targets, "{file}");
        assert_eq!(pieced.batch["credits_charged"], pieced.batch["plan"]["credits"]["standard"], "{file}");
        reused += u32::from(pieced.batch["credits_charged"] != fresh.batch["credits_charged"]);
    }
    assert!(reused > 25, "{reused}");
}

#[tokio::test]
async fn a_large_file_is_matched_in_its_order() {
    let app = over_rest(App::with_engine(|engine| engine.chunk_words = 5000));
    import(&app, &[("Row 1", "Zeile 1"), ("Row 20000", "Zeile 20000")]).await;
    let text = String::from_iter((0..=20_000).map(|number| format!("Row {number}\n\n")));
    let id = plan(&app, &text, json!({ "engine": "agent" })).await["id"].take();
    app.approve(&id).await;
    let done = app.ok("list_segments", json!({ "batch_id": id, "state": "done" })).await;
    assert_eq!(column(&done, "target"), json!(["Zeile 1", "Zeile 20000"]));
}
