//! Translating with a configured provider.

use serde_json::json;
use tolka_mock::{Provider, Reply};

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
