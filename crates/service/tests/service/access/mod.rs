//! Workspaces, keys, uploads, `file_url` and signed links, as a caller on another machine meets them.

mod keys;
mod links;
mod uploads;
mod urls;

use serde_json::{Value, json};
use tolka_service::operations::access::Lifetimes;
use tolka_service::*;

use crate::app::App;

const PUBLIC_URL: &str = "https://tolka.example";

/// An app whose session is that of a key over HTTP.
async fn served(config: &str) -> App {
    let mut app = App::with_config(&format!("[tiers]\nstandard = 'pseudo'\nlite = 'pseudo'\n{config}"));
    app.service = node(&app, Lifetimes::default());
    app.session = session_for(&app, new_key(&app, json!({ "name": "first" })).await["key"].as_str().unwrap()).await;
    app
}

/// Another process on the same home.
fn node(app: &App, lifetimes: Lifetimes) -> Service {
    let settings = Settings { public_url: Some(PUBLIC_URL.to_owned()), lifetimes, ..app.service.settings().clone() };
    let engines = settings.engines().unwrap();
    Service::new(settings, engines, Role::Server)
}

fn operator() -> Session {
    Session { caller: Caller::local("default"), surface: Surface::CommandLine, files: FileAccess::Anywhere }
}

async fn new_key(app: &App, arguments: Value) -> Value {
    app.call_as(&operator(), "create_key", arguments).await.unwrap()
}

async fn session_for(app: &App, key: &str) -> Session {
    Session { caller: app.service.authenticate(key).await.unwrap(), surface: Surface::Rest, files: FileAccess::None }
}

/// The batches and uploads that have blobs.
fn blob_owners(app: &App) -> Vec<String> {
    let entries = std::fs::read_dir(app.service.settings().home.join("blobs")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[track_caller]
fn code<T>(outcome: Result<T>) -> ErrorCode {
    outcome.err().expect("it should be refused").code
}
