//! What a plan measures, prices and owns up to.

use serde_json::json;
use tolka_service::ErrorCode::*;

use crate::app::App;

const SHOP: &str = r#"{"cart": {"title": "Your shopping cart", "save": "Save it"}, "user": {"save": "Save it"}}"#;

#[tokio::test]
async fn a_plan_counts_every_language_and_repeats_are_free() {
    let app = App::new();
    let create = json!({ "content": SHOP, "filename": "fr.json", "target_languages": ["German", "pt_BR", "de"] });
    let plan = app.ok("create_translation", create).await["plan"].take();
    assert_eq!(plan["languages"][1], json!({ "source": "fr", "target": "pt-BR", "segments": 3, "words": 7 }));
    assert_eq!(plan["source_language_basis"], "path");
    assert_eq!([&plan["totals"]["words"], &plan["totals"]["reused_words"], &plan["totals"]["files"]], [14, 4, 1]);
    assert_eq!(plan["credits"], json!({ "standard": 10, "lite": 4 }));
    assert_eq!(plan["engines"][0]["host"], "this machine");
    assert_eq!(plan["engines"][0]["models"], json!(["shouter"]));
    assert_eq!(plan["outputs"][1]["file_name"], "pt-BR.json");
    assert_eq!(plan["preview"][0], json!({ "location": "cart.title", "source_text": "Your shopping cart" }));
}

#[tokio::test]
async fn without_a_target_the_batch_waits_for_instructions() {
    let app = App::new();
    let batch = app.ok("create_translation", json!({ "content": "Good morning" })).await;
    assert_eq!((&batch["status"], &batch["plan"]), (&json!("awaiting_instructions"), &json!(null)));
    assert!(batch["suggested_instructions"][0].is_string());
    let approve = |revision| json!({ "batch_id": batch["id"], "expected_plan_revision": revision });
    app.refused("approve_translation", approve(0), NoPlanYet, "target language").await;

    let plan =
        |languages| app.ok("plan_translation", json!({ "batch_id": batch["id"], "target_languages": languages }));
    assert_eq!(plan(["de"]).await["plan_revision"], 1);
    assert_eq!(plan(["da"]).await["plan"]["languages"][0]["target"], "da");
    app.refused("approve_translation", approve(1), PlanChanged, "revision 2").await;
    app.ok("approve_translation", approve(2)).await;
    app.refused("plan_translation", json!({ "batch_id": batch["id"] }), InvalidState, "translating").await;
}

#[tokio::test]
async fn the_selection_and_kept_terms_reach_the_file() {
    let app = App::new();
    let create = json!({
        "content": SHOP, "filename": "en.json", "target_languages": ["de"], "engine": "pseudo",
        "keep": ["shopping"], "select": { "keys": ["cart.*"] },
    });
    let batch = app.ok("create_translation", create).await;
    assert_eq!(batch["plan"]["credits"], json!({ "standard": 0, "lite": 0 }));
    assert_eq!(app.translate(&batch["id"]).await["credits_charged"], 0);
    let expected = r#"{"cart": {"title": "«Yóúr shopping cárt»", "save": "«Sávé ít»"}, "user": {"save": "Save it"}}"#;
    assert_eq!(app.content(&batch["id"]).await, expected);
}

#[tokio::test]
async fn whatever_will_not_happen_is_in_not_included() {
    let app = App::new();
    let create = json!({
        "content": SHOP, "filename": "en.json", "target_languages": ["de"], "select": { "keys": ["basket.*"] },
        "glossaries": ["legal"], "style_guide": "house", "custom_instructions": "Be cheerful",
    });
    let batch = app.ok("create_translation", create).await;
    let not_included = batch["plan"]["not_included"].to_string();
    assert!(
        ["basket", "legal", "house", "Be cheerful"].iter().all(|word| not_included.contains(word)),
        "{not_included}"
    );
    let approve = json!({ "batch_id": batch["id"], "expected_plan_revision": 1 });
    app.refused("approve_translation", approve, NothingToTranslate, "basket").await;
}

#[tokio::test]
async fn a_quality_whose_engine_lacks_the_language_is_left_out() {
    let app = App::with_config("[tiers]\nstandard = 'pseudo'\nlite = 'scripted'");
    let batch = app.ok("create_translation", json!({ "content": "Good day", "target_languages": ["sw"] })).await;
    assert_eq!(batch["plan"]["credits"], json!({ "standard": 0, "lite": null }));
    let approve = json!({ "batch_id": batch["id"], "expected_plan_revision": 1, "quality": "lite" });
    app.refused("approve_translation", approve, UnsupportedLanguage, "other quality").await;
}

#[tokio::test]
async fn what_cannot_be_planned_makes_no_batch() {
    let app =
        App::with_config("[tiers]\nstandard = 'scripted'\nlite = 'scripted'\n[limits]\ntext_bytes = 99\nsegments = 3");
    for (filename, content, languages, code, words) in [
        ("a.txt", "Hello", &["Elvish"][..], UnsupportedLanguage, "such as de"),
        ("a.txt", "Hello", &["sw"], UnsupportedLanguage, "pseudo"),
        ("a.exe", "Hello", &["de"], UnsupportedFormat, "txt"),
        ("a.txt", "", &["de"], NothingToTranslate, "no text"),
        ("a.json", "[1, 2]", &[], NothingToTranslate, "no text"),
        ("a.txt", &"long ".repeat(20), &["de"], TooLarge, "99 bytes"),
        ("a.txt", "One\n\nTwo", &["de", "fr"], TooLarge, "fewer languages"),
    ] {
        let create = json!({ "filename": filename, "content": content, "target_languages": languages });
        app.refused("create_translation", create, code, words).await;
    }
    let broken = json!({ "filename": "a.json", "content": "{\n  \"a\": oops}" });
    let error = app.refused("create_translation", broken, InvalidFile, "a.json").await;
    assert_eq!((error.line, error.column), (Some(2), Some(8)));
    assert_eq!(app.ok("list_batches", json!({})).await["data"], json!([]));
}

#[tokio::test]
async fn an_idempotency_key_repeats_only_the_same_request() {
    let app = App::new();
    let create = |content| json!({ "content": content, "target_languages": ["de"], "idempotency_key": "once" });
    let (first, second) =
        tokio::join!(app.ok("create_translation", create("Hi")), app.ok("create_translation", create("Hi")));
    assert_eq!(first["id"], second["id"]);
    assert_eq!(std::fs::read_dir(app.folder.path().join("home/blobs")).unwrap().count(), 1);
    app.refused("create_translation", create("Bye"), IdempotencyKeyReused, "new key").await;
}

#[tokio::test]
async fn an_instruction_plans_afresh_and_a_refinement_adjusts() {
    let app = App::new();
    let create = json!({ "content": SHOP, "filename": "en.json", "engine": "pseudo" });
    let id = app.ok("create_translation", create).await["id"].take();
    for (mut arguments, targets, segments, not_included) in [
        (json!({ "instruction": "Translate into German, only keys under cart" }), &["de"][..], 2, ""),
        (json!({ "refinement": "also French" }), &["de", "fr"], 4, ""),
        (json!({ "instruction": "formal tone" }), &["de", "fr"], 6, "cannot follow"),
        (json!({ "instruction": "into Danish", "target_languages": ["pl"] }), &["pl"], 3, "Danish"),
        (json!({ "instruction": "not French", "target_languages": ["fr", "pl"] }), &["pl"], 3, ""),
        (json!({ "instruction": "Into Danish. Frobnicate the widgets" }), &["da"], 3, "Frobnicate the widgets"),
    ] {
        arguments["batch_id"] = id.clone();
        let plan = app.ok("plan_translation", arguments.clone()).await["plan"].take();
        let planned: Vec<_> = plan["languages"].as_array().unwrap().iter().map(|pair| &pair["target"]).collect();
        assert_eq!(json!([planned, plan["totals"]["segments"]]), json!([targets, segments]), "{arguments}");
        assert_eq!(plan["engines"][0]["engine"], "pseudo");
        assert_eq!(plan["not_included"] == json!([]), not_included.is_empty(), "{plan}");
        assert!(plan["not_included"].to_string().contains(not_included), "{plan}");
    }
}

#[tokio::test]
async fn one_qualitys_engine_being_down_does_not_stop_the_other() {
    let app = App::with_config("[tiers]\nstandard = 'pseudo'\nlite = 'scripted'");
    let batch = app.ok("create_translation", json!({ "content": "Hello", "target_languages": ["is"] })).await;
    let lite = json!({ "batch_id": batch["id"], "expected_plan_revision": 1, "quality": "lite" });
    app.refused("approve_translation", lite, tolka_service::ErrorCode::UnsupportedLanguage, "cannot be fetched").await;
    assert_eq!(app.translate(&batch["id"]).await["status"], "completed");
}
