//! What is particular to DeepL: its limits, its language codes and its tags.

use serde_json::json;
use tolka_engines::{Engine, Formality, Job};
use tolka_mock::{Provider, Reply};
use tolka_text::glossary::Term;
use tolka_text::{CodeKind, PluralCategory, PluralForm, Segment};

use crate::providers::{deepl, settings};
use crate::{job, pair, segment, silent, targets, translate};

#[tokio::test]
async fn a_request_has_at_most_fifty_texts_and_128_kib() {
    let mock = Provider::translating();
    let engine = deepl(settings(&mock));
    translate(&engine, &job(&[]), &["Text"; 120]).await;
    assert_eq!(mock.texts().iter().map(Vec::len).collect::<Vec<_>>(), [50, 50, 20]);
    let paragraph =
        |sentences: usize| Vec::from_iter((0..sentences).map(|n| format!("Say \"é\" {n} times."))).join(" ");
    let translated = translate(&engine, &job(&[]), &[&paragraph(3000), &paragraph(3000), &paragraph(7000)]).await;
    assert!(translated.outcomes.iter().all(|outcome| outcome.target.is_some()));
    assert!(mock.requests().iter().all(|request| request.body.to_string().len() <= 128 * 1024));
}

#[tokio::test]
async fn languages_get_deepls_codes_and_others_are_refused_in_the_plan() {
    let mock = Provider::translating();
    let engine = deepl(settings(&mock));
    for (from, to, expected) in [
        ("en-GB", "de-AT", ["EN", "DE"]),
        ("pt-BR", "en", ["PT", "EN-US"]),
        ("no", "zh-TW", ["NB", "ZH-HANT"]),
        ("zh-TW", "pt-AO", ["ZH", "PT-PT"]),
        ("de", "es-MX", ["DE", "ES-419"]),
    ] {
        translate(&engine, &Job { pair: pair(from, to), ..job(&[]) }, &["Text"]).await;
        let body = mock.requests().pop().unwrap().body;
        assert_eq!([&body["source_lang"], &body["target_lang"]], expected);
    }
    for to in ["am", "sr-Latn"] {
        assert_eq!(engine.models(&pair("en", to)).await.unwrap_err().code(), "unsupported_language");
    }
}

#[tokio::test]
async fn counts_terms_notes_and_formality_reach_it_in_its_own_way() {
    let mut job = job(&[]);
    job.guidance.terms = vec![Term { source: "lamps".into(), target: "Leuchten".into() }];
    job.guidance.formality = Some(Formality::Informal);
    let plural = Some(PluralForm::covering(PluralCategory::Few, &[2, 3]));
    let mut segments =
        [Segment { plural, ..segment("Buy <x1/> lamps &amp; more", &[CodeKind::Count]) }, segment("Seal", &[])];
    segments[1].context.note = Some("animal".into());
    let mock =
        Provider::start(|request| request.answer(|text| text.replace("<x2/>", "<x2></x2>").replace("Buy", "Kauf")));
    let translated = tolka_engines::translate(&deepl(settings(&mock)), &job, &segments, &silent()).await.unwrap();
    assert_eq!(targets(&translated), ["Kauf <x1/> Leuchten &amp; more", "Seal"]);
    assert_eq!(mock.texts(), [["Buy <x1>2</x1> <x2/> &amp; more"], ["Seal"]]);
    let body = &mock.requests()[1].body;
    assert_eq!([&body["context"], &body["formality"], &body["tag_handling"]], ["animal", "prefer_less", "xml"]);
}

#[tokio::test]
async fn a_short_list_is_never_matched_by_position_and_a_warning_is_not_bought_twice() {
    let mock = Provider::start(|request| match request.number {
        0 => Reply::Status(200, json!({"translations": [{"text": "Zwei"}]})),
        _ => request.answer(|_| "Nur noch 25".into()),
    });
    let translated = translate(&deepl(settings(&mock)), &job(&[]), &["Only 250 left", "Only 25 left"]).await;
    assert_eq!(targets(&translated), ["Nur noch 25"; 2]);
    assert_eq!((translated.outcomes[0].issues.len(), mock.requests().len()), (1, 3));
}
