//! The providers' protocols: keys, limits, retries and errors.

use std::sync::Barrier;
use std::time::Duration;

use serde_json::{Value, json};
use tolka_engines::{DeepL, Engine, Error, Llm, Tokens, Translated};
use tolka_llm::{Key, Model, ModelSettings, Protocol, ProviderSettings};
use tolka_mock::{Provider, Reply, Request};

use crate::{job, segment, silent, targets, translate};

const SECRET: &str = "sk-0123456789";

pub fn settings(mock: &Provider) -> ProviderSettings {
    ProviderSettings {
        base_url: format!("http://{}/", mock.host).parse().unwrap(),
        key: Some(Key { variable: "HOUSE_KEY".into(), secret: Some(format!("{SECRET}\n")) }),
        parallelism: 1.try_into().unwrap(),
        timeout: Duration::from_secs(60),
        retries: 2,
    }
}

pub fn llm(protocol: Protocol, provider: ProviderSettings, max_output_tokens: u32) -> Llm {
    let model = if protocol == Protocol::OpenAi { "house-medium" } else { "house" }.to_owned();
    let model = ModelSettings { protocol, model, context_tokens: 8192, max_output_tokens, temperature: None };
    Llm::new(Model::new(tolka_llm::Provider::new("house", provider), model), None)
}

pub fn deepl(provider: ProviderSettings) -> DeepL {
    DeepL::new(tolka_llm::Provider::new("house", provider), None)
}

fn engine(kind: &str, provider: ProviderSettings) -> Box<dyn Engine> {
    match kind {
        "openai" => Box::new(llm(Protocol::OpenAi, provider, 4096)),
        "anthropic" => Box::new(llm(Protocol::Anthropic, provider, 4096)),
        "gemini" => Box::new(llm(Protocol::Gemini, provider, 4096)),
        _ => Box::new(deepl(provider)),
    }
}

async fn hello(kind: &str, provider: ProviderSettings) -> Result<Translated, Error> {
    tolka_engines::translate(&*engine(kind, provider), &job(&[]), &[segment("Hello <x1/>", &[])], &silent()).await
}

#[tokio::test]
async fn each_protocol_has_its_path_key_and_counts() {
    let counted = Tokens { input: 100, cached_input: 40, output: 10 };
    for (kind, path, header, prefix, tokens) in [
        ("openai", "/chat/completions", "authorization", "Bearer ", counted),
        ("anthropic", "/messages", "x-api-key", "", counted),
        ("gemini", "/models/house:generateContent", "x-goog-api-key", "", counted),
        ("deepl", "/v2/translate", "authorization", "DeepL-Auth-Key ", Tokens::default()),
    ] {
        let mock = Provider::translating();
        let translated = hello(kind, settings(&mock)).await.unwrap();
        assert_eq!((targets(&translated), translated.tokens), (vec!["HELLO <x1/>".to_owned()], tokens), "{kind}");
        let [request] = &mock.requests()[..] else { panic!("{kind}") };
        assert_eq!(request.path, path);
        assert_eq!(request.headers[header], format!("{prefix}{SECRET}"));
        match kind {
            "openai" => assert_eq!(
                [&request.body["model"], &request.body["reasoning_effort"]],
                [&json!("house-medium"), &Value::Null]
            ),
            "anthropic" => assert_eq!(request.body["system"][0]["cache_control"]["type"], "ephemeral"),
            _ => {}
        }
    }
}

#[tokio::test]
async fn a_key_is_sent_only_if_one_is_configured_and_set() {
    let mock = Provider::translating();
    hello("openai", ProviderSettings { key: None, ..settings(&mock) }).await.unwrap();
    assert!(!mock.requests()[0].headers.contains_key("authorization"));
    for (variable, advice) in [("HOUSE_KEY", "Set HOUSE_KEY"), (SECRET, "that its `api_key_env` names")] {
        let key = Some(Key { variable: variable.into(), secret: None });
        let message = hello("openai", ProviderSettings { key, ..settings(&mock) }).await.unwrap_err().to_string();
        assert!(message.contains(advice) && !message.contains(SECRET), "{message}");
    }
    assert_eq!(mock.requests().len(), 1);
}

#[tokio::test]
async fn a_lasting_error_stops_at_once_and_never_shows_the_key() {
    let error = |message: &str| json!({"error": {"message": message}});
    let (wrong, spent) = ("Set HOUSE_KEY to a valid key", "is spent");
    let daily = json!({"error": {"details": [{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}]}});
    for (kind, status, body, expected) in [
        ("openai", 401, error("Incorrect key: sk-01***6789"), wrong),
        ("openai", 429, json!({"error": {"code": "insufficient_quota"}}), spent),
        ("openai", 404, error(&format!("No such model for {SECRET}.")), "No such model for [key]"),
        ("openai", 200, json!({"error": {"code": 402, "message": "No credits"}}), spent),
        ("openai", 200, json!({"greeting": "hello"}), "not in the format"),
        ("anthropic", 401, error(SECRET), wrong),
        ("anthropic", 400, error("prompt is too long"), "Set `context_tokens`"),
        ("anthropic", 402, error("Billing"), spent),
        ("anthropic", 400, error("Your credit balance is too low"), spent),
        ("anthropic", 429, json!({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}), spent),
        ("gemini", 400, json!({"error": {"details": [{"reason": "API_KEY_INVALID"}]}}), wrong),
        ("gemini", 429, daily, spent),
        ("gemini", 429, json!({"error": {"details": [{"retryDelay": "900s"}]}}), "Run again in 901 s"),
        ("deepl", 403, json!({"message": SECRET}), wrong),
        ("deepl", 456, json!({"message": "Quota exceeded"}), spent),
    ] {
        let mock = Provider::start(move |_| Reply::Status(status, body.clone()));
        let error = hello(kind, settings(&mock)).await.unwrap_err();
        assert!(
            error.to_string().contains(expected) && !error.to_string().contains("sk-0"),
            "{kind} {status}: {error}"
        );
        assert_eq!((error.code(), mock.requests().len()), ("engine_unavailable", 1), "{kind} {status}");
    }
}

#[tokio::test]
async fn a_passing_error_is_retried_until_the_retries_are_spent() {
    for (kind, reply) in [
        ("openai", Reply::RetryAfter("0.01")),
        ("anthropic", Reply::Status(529, json!({}))),
        ("gemini", Reply::Status(429, json!({"error": {"details": [{"retryDelay": "0s"}]}}))),
        ("deepl", Reply::RetryAfter("0")),
    ] {
        let mock =
            Provider::start(move |request| if request.number == 0 { reply.clone() } else { request.translate() });
        assert_eq!(targets(&hello(kind, settings(&mock)).await.unwrap()), ["HELLO <x1/>"], "{kind}");
    }
    for (when, requests) in [("0", 3), ("3600", 1), ("Fri, 01 Jan 2100 00:00:00 GMT", 1)] {
        let mock = Provider::start(move |_| Reply::RetryAfter(when));
        assert!(hello("openai", settings(&mock)).await.unwrap_err().to_string().contains("is busy"));
        assert_eq!(mock.requests().len(), requests, "{when}");
    }
}

#[tokio::test]
async fn a_silent_provider_times_out() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let base_url = format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap();
    let settings = settings(&Provider::translating());
    let provider = ProviderSettings { base_url, timeout: Duration::from_millis(50), retries: 0, ..settings };
    let message = hello("openai", provider).await.unwrap_err().to_string();
    assert!(message.contains("Raise `timeout_seconds`"), "{message}");
}

#[tokio::test]
async fn an_objection_fails_only_the_text_that_causes_it() {
    for (kind, status, body) in [
        ("openai", 400, json!({"error": {"code": "content_filter"}})),
        ("gemini", 200, json!({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})),
        ("deepl", 413, json!({})),
        ("deepl", 400, json!({"message": "Tag handling parsing failed, please check input."})),
    ] {
        let has_guard = |request: &Request| request.items().iter().any(|(_, text)| text.contains("guard"));
        let mock =
            Provider::start(
                move |request| {
                    if has_guard(request) { Reply::Status(status, body.clone()) } else { request.translate() }
                },
            );
        let translated =
            translate(&*engine(kind, settings(&mock)), &job(&[]), &["Run", "Kill the guard", "Hide"]).await;
        assert_eq!((targets(&translated).join(" "), translated.stopped), ("RUN FAILED HIDE".into(), None), "{kind}");
    }
}

#[tokio::test]
async fn a_request_beyond_the_context_is_divided() {
    let too_long = Reply::Status(400, json!({"error": {"code": "context_length_exceeded"}}));
    let mock =
        Provider::start(move |request| if request.items().len() > 2 { too_long.clone() } else { request.translate() });
    assert_eq!(targets(&translate(&*engine("openai", settings(&mock)), &job(&[]), &["Text"; 4]).await), ["TEXT"; 4]);
    assert_eq!(mock.texts().iter().map(Vec::len).collect::<Vec<_>>(), [4, 2, 2]);
}

#[tokio::test]
async fn the_limit_on_requests_is_reached_and_holds_across_chunks() {
    let together = Barrier::new(3);
    let mock = Provider::start(move |request| {
        together.wait();
        request.translate()
    });
    // Each text fills a request.
    let engine = llm(Protocol::OpenAi, ProviderSettings { parallelism: 3.try_into().unwrap(), ..settings(&mock) }, 16);
    let job = job(&[]);
    let chunk = || translate(&engine, &job, &["One", "Two", "Three"]);
    for translated in <[Translated; 3]>::from(tokio::join!(chunk(), chunk(), chunk())) {
        assert_eq!(targets(&translated), ["ONE", "TWO", "THREE"]);
    }
    assert_eq!((mock.requests().len(), mock.most_open()), (9, 3));
}

#[tokio::test]
async fn what_was_finished_before_an_error_is_handed_back() {
    let mock =
        Provider::start(|request| if request.number < 6 { request.translate() } else { Reply::Status(402, json!({})) });
    let translated = translate(&llm(Protocol::OpenAi, settings(&mock), 16), &job(&[]), &["Text"; 10]).await;
    assert_eq!(targets(&translated)[..6], ["TEXT"; 6]);
    assert!(translated.outcomes[6..].iter().all(|outcome| outcome.is_untried()));
    assert_eq!((translated.stopped.unwrap().code(), translated.tokens.output), ("engine_unavailable", 60));
    assert_eq!(mock.requests().len(), 7);
}
