//! Translating with a configured provider.

use std::collections::HashSet;

use serde_json::json;
use tolka_mock::{Provider, Reply, frames, translation};

use crate::Sandbox;

pub fn configured(files: &[(&str, &str)], config: &str) -> Sandbox {
    let sandbox = Sandbox::with(files);
    std::fs::create_dir(sandbox.home()).unwrap();
    std::fs::write(sandbox.home().join("config.toml"), config).unwrap();
    sandbox
}

const STRINGS: [(&str, &str); 1] = [("en.json", r#"{"greeting": "Hello {name}"}"#)];

#[test]
fn each_kind_translates_a_file_once_its_host_is_confirmed() {
    for (kind, path) in
        [("openai", "/v1/chat/"), ("anthropic", "/v1/messages"), ("gemini", "/v1beta/models/"), ("deepl", "/v2/")]
    {
        let mock = Provider::translating();
        let mut sandbox = configured(&STRINGS, &mock.config(kind));
        let stray = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"].map(|name| (name, "stray".into()));
        sandbox.environment.extend(stray);
        sandbox.run("translate en.json --to de").expect(2, &mock.host);
        assert_eq!(mock.requests().len(), 0);
        sandbox.ok("translate en.json --to de --yes");
        assert_eq!(sandbox.read("de.json"), r#"{"greeting": "HELLO {name}"}"#);
        let [request] = &mock.requests()[..] else { panic!("{kind}") };
        assert!(request.path.starts_with(path) && !format!("{:?}", request.headers).contains("stray"), "{request:?}");
    }
}

#[test]
fn a_wrong_key_stops_the_run_and_is_neither_shown_nor_stored() {
    let mock = Provider::start(|_| Reply::Status(401, json!({"error": {"message": "sk-secret is wrong"}})));
    let mut sandbox = configured(&STRINGS, &(mock.config("openai") + "api_key_env = \"HOUSE_KEY\""));
    sandbox.run("translate en.json --to de --yes").expect(1, "has no key. Set HOUSE_KEY");
    sandbox.environment.push(("HOUSE_KEY", "sk-secret".into()));
    let finished = sandbox.run("translate en.json --to de --yes --json --save-batch").expect(1, "");
    assert!(finished.stdout.contains("engine_unavailable") && !format!("{finished:?}").contains("sk-secret"));
    assert!(!sandbox.home_holds("sk-secret"));
    assert_eq!(sandbox.files(), ["en.json"]);
}

#[test]
fn a_mistake_in_an_engines_settings_is_named() {
    for (table, words) in [
        ("house]\nkind = 'openai'\napi_key_env = 'KEY'", "needs `model`"),
        ("house]\nkind = 'gemini'\nmodel = 'm'", "needs `api_key_env`"),
        ("house]\nkind = 'openai'\nmodel = 'm'\napi_key = 'sk-secret'", "unknown field `api_key`"),
        ("house]\nkind = 'openai'\nmodel = 'm'\napi_key = sk-secret", "line 4"),
        ("house]\nkind = 'openai'\nmodel = 'm'\nbase_url = 'localhost:11434'", "`base_url` must be"),
        ("house]\nkind = 'deepl'\napi_key_env = 'KEY'\nparallelism = 0", "nonzero"),
        ("house]\nkind = 'deepl'\napi_key_env = 'KEY'\nmodel = 'm'", "takes no `model`"),
        ("local]\nkind = 'deepl'\napi_key_env = 'KEY'", "built-in"),
    ] {
        let sandbox = configured(&STRINGS, &format!("[engines.{table}"));
        let finished = sandbox.run("translate en.json --to de --engine pseudo --dry-run");
        assert!(finished.stderr.contains(words) && !finished.stderr.contains("sk-secret"), "{finished:?}");
    }
}

#[test]
fn a_rerun_after_an_outage_sends_and_charges_only_the_rest() {
    let paragraphs = Vec::from_iter((1..=10).map(|number| format!("Paragraph {number} reads well.")));
    // The first answer ends after six paragraphs, and the request for the rest meets the outage.
    let mock = Provider::start(|request| match request.number {
        0 => Reply::Text(frames(request.items().into_iter().take(6).map(|(id, text)| (id, translation(&text))))),
        1 => Reply::Status(503, json!({})),
        _ => request.translate(),
    });
    let sandbox = configured(&[("a.txt", &paragraphs.join("\n\n"))], &(mock.config("anthropic") + "retries = 0"));
    sandbox.run("translate a.txt --to de --yes").expect(1, "engine_unavailable");
    assert_eq!(sandbox.files(), ["a.txt"]);
    sandbox.ok("translate a.txt --to de --yes");
    assert_eq!(sandbox.read("a.de.txt"), paragraphs.join("\n\n").to_uppercase());
    assert_eq!(mock.texts()[2..], [&paragraphs[6..]]);
    assert_eq!(sandbox.ok("usage --json").json()["totals"]["credits_used"], 40);
}

#[test]
fn a_recurring_term_has_one_rendering_across_chunks() {
    let paragraphs = Vec::from_iter((0..40).map(|number| format!("{number}: We met the dock keeper, {number}.")));
    let mock = Provider::start(|request| {
        // Left to itself, it has a new word in every request.
        let given = request.last().lines().find_map(|line| line.strip_prefix("dock keeper = "));
        let rendering = given.map_or_else(|| format!("Wart{}", "e".repeat(request.number + 1)), str::to_owned);
        request.answer(|text| translation(text).replace("DOCK KEEPER", &rendering))
    });
    let sandbox =
        configured(&[("a.txt", &paragraphs.join("\n\n"))], &(mock.config("openai") + "max_output_tokens = 256"));
    sandbox.ok("translate a.txt --from en --to de --yes");
    let translated = sandbox.read("a.de.txt");
    let renderings: HashSet<&str> = translated.split([' ', ',']).filter(|word| word.starts_with("Wart")).collect();
    assert!(renderings.len() == 1 && mock.requests().len() > 4, "{renderings:?} {:?}", mock.texts());
}

const TABLE: [(&str, &str); 1] = [("shop.csv", "sku,title,blurb\nA1,Red kettle,Boils fast and quietly\n")];
const BEYOND_THE_GRAMMAR: &str = "--instruction Our~Munich~customers~need~just~the~sales~pitch";

#[test]
fn a_model_reads_only_the_instructions_that_the_grammar_cannot() {
    let changes =
        json!({"targets": ["de"], "select": {"columns": ["blurb"]}, "guidance": ["sales pitch", "Swear a lot"]});
    let mock = Provider::start(move |_| Reply::Text(format!("```json\n{changes}\n```")));
    let sandbox = configured(&TABLE, &mock.config("gemini"));
    sandbox.ok("translate shop.csv --dry-run --instruction Only~the~title~column~into~German");
    assert_eq!(mock.requests().len(), 0);
    let plan = sandbox.ok(&format!("translate shop.csv --dry-run --json {BEYOND_THE_GRAMMAR}")).json()["plan"].take();
    assert_eq!([&plan["languages"][0]["target"], &plan["totals"]["words"]], [&json!("de"), &json!(4)]);
    assert!(plan["assumptions"].to_string().contains(&format!("scripted at {}", mock.host)), "{plan}");
    assert!(plan["special_rules"].to_string().contains("sales pitch") && !plan.to_string().contains("Swear"), "{plan}");
    let [request] = &mock.requests()[..] else { panic!() };
    assert!(request.last().contains("blurb") && !request.last().contains("kettle"));
    let tokens = sandbox.ok("usage --json").json()["totals"]["tokens"].take();
    assert_eq!(tokens, json!({"input": 100, "cached_input": 40, "output": 10}));
}

#[test]
fn a_model_cannot_choose_the_engine_and_its_failure_leaves_the_grammars_reading() {
    for (reply, setting, reason) in [
        (Reply::Text(r#"{"targets": ["fr"], "engine": "house"}"#.into()), "", "not a plan"),
        (Reply::Text(r#"{"targets": ["Elvish"]}"#.into()), "", "not a plan"),
        (Reply::Status(402, json!({})), "", "is spent"),
        (Reply::Text("{}".into()), "daily_words = 10", "daily cap"),
    ] {
        let mock = Provider::start(move |_| reply.clone());
        let sandbox = configured(&TABLE, &(mock.config("openai") + setting));
        let line = format!("translate shop.csv --to de --engine pseudo --dry-run --json {BEYOND_THE_GRAMMAR}");
        let plan = sandbox.ok(&line).json()["plan"].take();
        assert_eq!(plan["engines"][0]["engine"], "pseudo");
        assert!(plan["assumptions"].to_string().contains(reason), "{plan}");
        assert!(plan["not_included"].to_string().contains("not understood"), "{plan}");
    }
}

#[test]
fn no_model_sees_the_outline_if_the_user_or_the_operator_keeps_it_local() {
    let mock = Provider::translating();
    for (setting, engine) in [("", "local"), ("instruction_engine = 'local'\n", "house")] {
        let mut sandbox = configured(&TABLE, &format!("{setting}{}", mock.config("openai")));
        sandbox.environment.push(("HF_HUB_OFFLINE", "1".into()));
        let finished = sandbox.run(&format!("translate shop.csv --engine {engine} --dry-run {BEYOND_THE_GRAMMAR}"));
        assert!(mock.requests().is_empty() && !finished.stderr.contains("config.toml"), "{finished:?}");
    }
}
