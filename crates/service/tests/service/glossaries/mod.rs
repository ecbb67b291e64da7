//! Glossaries, from import to the translated file.

use serde_json::{Value, json};
use tolka_service::ErrorCode;

use crate::app::{App, column};

async fn add(app: &App, pair: &str, name: &str, terms: Value) {
    app.ok("edit_glossary_terms", json!({ "language_pair": pair, "name": name, "terms": terms })).await;
}

#[tokio::test]
async fn terms_apply_in_any_case_and_are_checked_allowing_inflection() {
    let app = App::new();
    add(
        &app,
        "en-US-de",
        "default",
        json!({ "lender": "Kreditgeber", "borrower": "Kreditnehmer", "loan": "darlehen", "unused": "x" }),
    )
    .await;
    add(&app, "en-de", "more", json!({ "lamp": "Lampe" })).await;
    let id = app
        .create(&[
            "The LENDER pays the borrower.",
            "Loan due",
            "Two lenders",
            "Two lenders kreditgebern",
            "A blender lamp",
        ])
        .await;
    let batch = app.translate(&id).await;
    assert_eq!(
        batch["plan"]["glossaries"],
        json!([{ "name": "default", "language_pair": "en-US-de", "terms_matched": 3 }])
    );
    let expected = "THE KREDITGEBER PAYS THE Kreditnehmer.\n\nDarlehen DUE\n\nTWO LENDERS\n\nTWO LENDERS KREDITGEBERN\n\nA BLENDER LAMP";
    assert_eq!(app.content(&id).await, expected);
    let flagged = app.ok("list_segments", json!({ "batch_id": id, "state": "flagged" })).await;
    assert_eq!(column(&flagged, "source"), json!(["Two lenders"]));
    assert_eq!(flagged["data"][0]["terms"], json!({ "lender": "Kreditgeber" }));
}

#[tokio::test]
async fn named_and_closer_glossaries_win_and_a_plan_keeps_its_terms() {
    let app = App::new();
    add(&app, "en-pt", "default", json!({ "bus": "general", "train": "general", "tram": "general" })).await;
    add(&app, "en-pt-BR", "default", json!({ "bus": "regional", "train": "regional" })).await;
    add(&app, "en-pt-PT", "default", json!({ "tram": "sibling" })).await;
    add(&app, "en-pt", "rail", json!({ "Train": "named" })).await;
    let arguments =
        json!({ "content": "a bus, train or tram", "target_languages": ["pt-BR"], "glossaries": ["rail", "air"] });
    let batch = app.ok("create_translation", arguments).await;
    assert_eq!(batch["plan"]["not_included"], json!(["There is no glossary named \"air\" for these languages."]));
    app.ok("delete_glossary", json!({ "language_pair": "en-pt", "name": "rail" })).await;
    app.translate(&batch["id"]).await;
    assert_eq!(app.content(&batch["id"]).await, "A regional, named OR general");
    assert_eq!(
        column(&app.ok("list_glossaries", json!({})).await, "language_pair"),
        json!(["en-pt", "en-pt-BR", "en-pt-PT"])
    );
}

#[tokio::test]
async fn files_import_however_they_were_saved() {
    let app = App::new();
    let expected = json!({ "+plus": "Zusatz", "kettle": "Wasserkocher" });
    let (english, german) = ("en".parse().unwrap(), "de".parse().unwrap());
    let term = |source: &str, target: &str| tolka_text::glossary::Term {
        source: source.to_owned(),
        target: target.to_owned(),
    };
    let exported =
        tolka_formats::terms::to_tbx(&[term("kettle", "Wasserkocher"), term("+plus", "Zusatz")], &english, &german);
    let with_statuses = exported.replace(
        "<tig><term>Zusatz",
        "<tig><term>Alt</term><termNote type='administrativeStatus'>deprecatedTerm-admn-sts</termNote></tig><tig><term>Zusatz",
    );
    for (filename, content) in [
        ("a.csv", "kettle,Wasserkocher\n'+plus,Zusatz\n"),
        (
            "a.csv",
            "\u{FEFF}Our terms\r\n\r\nNote;German;English\r\nx;Wasserkocher; kettle\r\n;;\r\n;Zusatz;+plus\r\n;;cup\r\n",
        ),
        ("a.tsv", "Source term\tTarget term\nkettle\tWasserkocher\nKETTLE\tKessel\n+plus\tZusatz"),
        ("a.tbx", &exported),
        ("a.TBX", &with_statuses),
    ] {
        let arguments =
            json!({ "language_pair": "en-de", "filename": filename, "content": content, "replace_all": true });
        app.ok("edit_glossary_terms", arguments).await;
        assert_eq!(app.ok("get_glossary", json!({ "language_pair": "EN_de" })).await["terms"], expected, "{content}");
    }
    for (arguments, code, words) in [
        (
            json!({ "language_pair": "en-de", "content": "en,fr\nkettle,bouilloire" }),
            ErrorCode::InvalidFile,
            "headed en and de",
        ),
        (
            json!({ "language_pair": "en-de", "terms": { "cup": "Tasse", "pot": " " } }),
            ErrorCode::InvalidArgument,
            "\"pot\"",
        ),
        (json!({ "language_pair": "en-de", "replace_all": true }), ErrorCode::InvalidArgument, "no terms"),
        (json!({ "language_pair": "en-xx", "terms": { "a": "b" } }), ErrorCode::UnsupportedLanguage, "en-de"),
    ] {
        app.refused("edit_glossary_terms", arguments, code, words).await;
    }
    assert_eq!(app.ok("get_glossary", json!({ "language_pair": "en-de" })).await["terms"], expected);
}
