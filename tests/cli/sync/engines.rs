//! Syncs with an assistant, with a provider that charges, and ones that are interrupted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use tolka_mock::{Provider, Reply, translation};

use super::*;
use crate::mcp::{Connection, MODERN};

fn with_provider(sandbox: Sandbox, provider: &Provider, settings: &str) -> Sandbox {
    std::fs::create_dir(sandbox.home()).unwrap();
    std::fs::write(sandbox.home().join("config.toml"), provider.config("openai") + settings).unwrap();
    sandbox
}

fn credits_used(sandbox: &Sandbox) -> Value {
    sandbox.ok("usage --json").json()["totals"]["credits_used"].take()
}

/// Submits, for each pending segment, its source after its plural form.
fn assist(sandbox: &Sandbox, batch: &str, language: &str) {
    let mut server = Connection::open(sandbox.command("mcp"), MODERN);
    let page = server.call("list_segments", json!({ "batch_id": batch, "language": language, "state": "pending" }));
    let translate = |segment: &Value| {
        let form = segment["plural"]["category"].as_str().unwrap_or(language);
        (segment["id"].as_str().unwrap().to_owned(), json!(format!("{form}: {}", segment["source"].as_str().unwrap())))
    };
    let translations: serde_json::Map<_, _> =
        page["structuredContent"]["data"].as_array().unwrap().iter().map(translate).collect();
    let answer = server
        .call("submit_translations", json!({ "batch_id": batch, "language": language, "translations": translations }));
    assert_eq!(answer["structuredContent"]["rejected"], json!([]), "{answer}");
    server.close();
}

#[test]
fn an_assistant_translates_into_russian_and_japanese() {
    let sandbox = strings(
        "ru ja",
        &[("en.json", r#"{"tea": "Tea", "cup_one": "{{count}} cup", "cup_other": "{{count}} cups"}"#)],
    );
    let batch = sandbox.run("sync --engine agent").expect(4, "waits for 7").stdout;
    assist(&sandbox, batch.trim(), "ru");
    assert_eq!(sandbox.run("sync --engine agent").expect(4, "waits for 2").stdout, batch);
    assist(&sandbox, batch.trim(), "ja");
    assert_eq!(sandbox.ok("sync --engine agent").stdout, "ja.json\nru.json\n");
    assert_eq!(sandbox.read("ja.json"), r#"{"tea": "ja: Tea", "cup_other": "other: {{count}} cups"}"#);
    let forms = ["one", "few", "many", "other"].map(|form| format!(r#""cup_{form}": "{form}: {{{{count}}}} cups""#));
    assert_eq!(sandbox.read("ru.json"), format!(r#"{{"tea": "ru: Tea", {}}}"#, forms.join(", ")));
    assert_eq!(sandbox.origin("ru.json", "cup_few"), "agent");
    sandbox.expect_idle();
}

#[test]
fn an_assistants_work_outlives_a_change_of_source_or_engine() {
    let sandbox = strings("ru ja", &[("en.json", r#"{"tea": "Tea"}"#)]);
    let first = sandbox.run("sync --engine agent").stdout;
    assist(&sandbox, first.trim(), "ru");
    sandbox.replace("en.json", "}", r#", "salt": "Salt"}"#);
    let second = sandbox.run("sync --engine agent --json").expect(4, "waits for 3").json()["batch_id"].take();
    assist(&sandbox, second.as_str().unwrap(), "ja");
    sandbox.ok(SYNC);
    assert_eq!(sandbox.read("ru.json"), r#"{"tea": "ru: Tea", "salt": "«Sált»"}"#);
    assert_eq!(sandbox.read("ja.json"), r#"{"tea": "ja: Tea", "salt": "ja: Salt"}"#);
    assert_eq!(sandbox.ok("batches --json").json()["data"], json!([]));
}

#[test]
fn a_translation_that_is_to_be_replaced_stays_until_its_successor_is_there() {
    let sandbox = strings("de", &[("en.json", r#"{"tea": "Tea"}"#), ("de.json", r#"{"tea": "Tee"}"#)]);
    let batch = sandbox.run("sync --engine agent --retranslate tea").expect(4, "").stdout;
    assert_eq!(sandbox.read("de.json"), r#"{"tea": "Tee"}"#);
    assist(&sandbox, batch.trim(), "de");
    sandbox.ok("sync --engine agent");
    assert_eq!(sandbox.read("de.json"), r#"{"tea": "de: Tea"}"#);
}

#[test]
fn strings_from_a_person_the_memory_and_an_engine_keep_their_origin_and_review_state() {
    let provider = Provider::start(|request| request.answer(|text| translation(text).replace("45", "54")));
    let files = [("en.json", r#"{"own": "Tea", "known": "Green tea"}"#), ("de.json", r#"{"own": "Tee"}"#)];
    let sandbox = with_provider(strings("de", &files), &provider, "");
    sandbox.ok("sync --yes");
    sandbox.replace("en.json", "}", r#", "again": "Green tea", "odd": "Wait 45 seconds", "seen": "Stir 45 times"}"#);
    sandbox.ok("sync --yes");
    sandbox.replace("de.json", "Tee", "Schwarztee");
    sandbox.ok("sync --accept seen");
    sandbox.replace("en.json", "}", r#", "new": "Salt"}"#);
    sandbox.ok("sync --yes");
    let origins = ["own", "known", "again", "odd", "seen"].map(|key| sandbox.origin("de.json", key));
    assert_eq!(origins, ["person", "engine", "memory", "engine flagged", "engine reviewed"]);
}

#[test]
fn a_flagged_message_is_fuzzy_once_and_not_translated_again() {
    let provider = Provider::start(|request| request.answer(|text| translation(text).replace("45", "54")));
    let files = [("a.pot", "msgid \"Wait 45 seconds\"\nmsgstr \"\"\n")];
    let sandbox = with_provider(repository("a.pot", "{lang}.po", "de", &files), &provider, "");
    sandbox.ok("sync --yes");
    sandbox.write("de.po", sandbox.read("de.po") + "\n");
    sandbox.expect_idle();
    sandbox.replace("de.po", "#, fuzzy\n", "");
    sandbox.ok("sync");
    assert_eq!(sandbox.origin("de.po", "\"Wait 45 seconds\""), "engine reviewed");
}

#[test]
fn there_is_one_question_and_one_budget_for_all_files() {
    let (provider, files) = (Provider::translating(), [("en/a.json", r#"{"a": "Green tea"}"#), ("en/b.md", "Salt")]);
    let sandbox = with_provider(repository("en/*", "{lang}/{name}.{ext}", "de fr", &files), &provider, "");
    let before = sandbox.snapshot();
    assert_eq!(sandbox.run("sync").expect(2, "Add --yes").stderr.matches("standard: 6 credits").count(), 1);
    sandbox.run("sync --yes --max-credits 5").expect(1, "over_budget");
    assert!(provider.requests().is_empty() && sandbox.snapshot() == before);
    sandbox.ok("sync --yes --max-credits 6");
    assert_eq!(credits_used(&sandbox), 6);
}

#[test]
fn a_failed_segment_is_left_out_and_tried_again() {
    let is_failing = Arc::new(AtomicBool::new(true));
    let fails = is_failing.clone();
    let provider = Provider::start(move |request| {
        request.answer(|text| {
            translation(&if fails.load(Ordering::Relaxed) { text.replace("<x1/>", "") } else { text.into() })
        })
    });
    let files = [("en/a.json", r#"{"hi": "Hi {name}", "tea": "Tea"}"#), ("en/b.md", "Run `it` now.\n\nSalt\n")];
    let sandbox = with_provider(repository("en/*", "{lang}/{name}.{ext}", "de", &files), &provider, "");
    for _ in 0..2 {
        sandbox.run("sync --yes").expect(3, "en/a.json: hi (de)");
        assert_eq!(
            [sandbox.read("de/a.json"), sandbox.read("de/b.md")],
            [r#"{"tea": "TEA"}"#, "Run `it` now.\n\nSALT\n"]
        );
        sandbox.run("check").expect(1, "2 missing");
    }
    is_failing.store(false, Ordering::Relaxed);
    sandbox.ok("sync --yes");
    assert_eq!(
        [sandbox.read("de/a.json"), sandbox.read("de/b.md")],
        [r#"{"hi": "HI {name}", "tea": "TEA"}"#, "RUN `it` NOW.\n\nSALT\n"]
    );
    assert_eq!(credits_used(&sandbox), 5);
    // What was made for another source does not stay in its place.
    is_failing.store(true, Ordering::Relaxed);
    sandbox.replace("en/a.json", "Hi {name}", "Hello {user}");
    sandbox.run("sync --yes").expect(3, "");
    assert_eq!(sandbox.read("de/a.json"), r#"{"tea": "TEA"}"#);
}

#[test]
fn an_outage_keeps_what_was_finished_and_charges_nothing_twice() {
    let provider =
        Provider::start(
            |request| if request.number == 1 { Reply::Status(503, json!({})) } else { request.translate() },
        );
    let sandbox = with_provider(
        strings("de fr", &[("en.json", r#"{"a": "Green tea"}"#)]),
        &provider,
        "retries = 0\nparallelism = 1",
    );
    assert_eq!(sandbox.run("sync --yes").expect(1, "engine_unavailable").stdout, "de.json\n");
    assert_eq!(sandbox.ok("sync --yes").stdout, "fr.json\n");
    assert_eq!((provider.requests().len(), credits_used(&sandbox)), (3, json!(4)));
}

#[test]
fn a_sync_that_is_killed_leaves_every_file_whole_and_charges_nothing_twice() {
    let (provider, count) = (Provider::translating(), 150);
    let sandbox = with_provider(repository("en/*.json", "{lang}/{name}.json", "de fr", &[]), &provider, "");
    for number in 0..count {
        sandbox.write(&format!("en/{number}.json"), format!(r#"{{"old": "Tea", "new": "Cup {number}"}}"#));
        sandbox.write(&format!("de/{number}.json"), r#"{"old": "Tee"}"#);
    }
    // Once while it translates, and once while it writes.
    let moments: [&dyn Fn() -> bool; 2] =
        [&|| !provider.requests().is_empty(), &|| sandbox.read("de/0.json").contains("new")];
    for has_come in moments {
        let mut child = sandbox.command("sync --yes").spawn().unwrap();
        while !has_come() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        for number in 0..count {
            let whole = [r#"{"old": "Tee"}"#.to_owned(), format!(r#"{{"old": "Tee", "new": "CUP {number}"}}"#)];
            assert!(whole.contains(&sandbox.read(&format!("de/{number}.json"))));
        }
    }
    let requests = provider.requests().len();
    sandbox.ok("sync --yes");
    assert_eq!((provider.requests().len(), credits_used(&sandbox)), (requests, json!(2 * 2 * count + 1)));
    assert_eq!(
        (sandbox.files().len(), sandbox.read("tolka.lock").matches(" engine").count()),
        (3 * count + 2, 3 * count)
    );
    sandbox.expect_idle();
}
