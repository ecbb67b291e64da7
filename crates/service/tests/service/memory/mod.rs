//! The translation memory.

mod entries;
mod reuse;
mod search;

use serde_json::{Value, json};
use tolka_service::{Session, Surface};

use crate::app::{App, column};

fn tmx(to: &str, pairs: &[(&str, &str)]) -> String {
    let unit = |(source, target): &(&str, &str)| {
        format!("<tu><tuv xml:lang='en'><seg>{source}</seg></tuv><tuv xml:lang='{to}'><seg>{target}</seg></tuv></tu>\n")
    };
    format!("<tmx><header srclang='en'/><body>\n{}</body></tmx>", String::from_iter(pairs.iter().map(unit)))
}

/// What a batch came to.
struct Ran {
    id: Value,
    batch: Value,
    sent: Vec<String>,
    targets: Value,
    origins: Value,
}

fn over_rest(mut app: App) -> App {
    app.session = Session { surface: Surface::Rest, ..app.session.clone() };
    app
}

fn app() -> App {
    over_rest(App::new())
}

async fn import(app: &App, pairs: &[(&str, &str)]) -> Value {
    app.ok("import_memory", json!({ "content": tmx("de", pairs) })).await
}

async fn search(app: &App, text: &str) -> Value {
    app.ok("search_memory", json!({ "text": text, "source_language": "en", "target_language": "de" })).await
}

async fn plan(app: &App, content: &str, options: Value) -> Value {
    let mut arguments = json!({ "content": content, "source_language": "en", "target_languages": ["de"] });
    arguments.as_object_mut().unwrap().extend(options.as_object().unwrap().clone());
    app.ok("create_translation", arguments).await
}

async fn run(app: &App, content: &str, options: Value) -> Ran {
    let before = app.log.sent.lock().unwrap().len();
    let id = plan(app, content, options).await["id"].take();
    let batch = app.translate(&id).await;
    let page = app.ok("list_segments", json!({ "batch_id": id })).await;
    let sent = app.log.sent.lock().unwrap()[before..].to_vec();
    Ran { id, batch, sent, targets: column(&page, "target"), origins: column(&page, "origin") }
}

async fn submit_first(app: &App, id: &Value, text: &str) {
    let segment = app.ok("list_segments", json!({ "batch_id": id })).await["data"][0]["id"].take();
    let translations = json!({ segment.as_str().unwrap(): text });
    let done = app.ok("submit_translations", json!({ "batch_id": id, "language": "de", "translations": translations }));
    assert_eq!(done.await["accepted"], json!([segment]));
}
