//! Results over HTTP: signed links and inline content.

use std::io::{Cursor, read_to_string};
use std::time::Duration;

use futures_util::TryStreamExt;
use tolka_service::ErrorCode::*;

use super::*;

const GERMAN: &str = r#"{"a": "«Góód dáy»"}"#;

async fn translated(app: &App) -> Value {
    let create = json!({ "content": r#"{"a": "Good day"}"#, "filename": "/locales/en/app.json", "target_languages": ["de", "fr"] });
    app.translate(&app.ok("create_translation", create).await["id"]).await["id"].take()
}

fn token(result: &Value) -> &str {
    result["download_url"].as_str().unwrap().strip_prefix(&format!("{PUBLIC_URL}/downloads/")).unwrap()
}

async fn fetch(service: &Service, token: &str) -> Result<Vec<u8>> {
    let download = service.open_download(token).await?;
    let bytes = download.body.try_concat().await?;
    assert_eq!(download.size_bytes, bytes.len() as u64);
    Ok(bytes)
}

#[tokio::test]
async fn a_link_leads_to_one_file_or_a_zip_on_any_node() {
    let app = served("").await;
    let (id, other) = (translated(&app).await, node(&app, Lifetimes::default()));
    let one = app.ok("get_batch_result_link", json!({ "batch_id": id, "language": "de" })).await;
    let all = app.ok("get_batch_result_link", json!({ "batch_id": id })).await;
    assert_eq!([&one["file_name"], &all["file_name"]], ["app.json", "app.translations.zip"]);
    for result in [&one, &all["files"][1]] {
        assert_eq!(fetch(&other, token(result)).await.unwrap(), GERMAN.as_bytes());
    }
    let mut archive = zip::ZipArchive::new(Cursor::new(fetch(&other, token(&all)).await.unwrap())).unwrap();
    assert_eq!(archive.len(), 2);
    for name in ["de/app.json", "fr/app.json"] {
        assert_eq!(read_to_string(archive.by_name(name).unwrap()).unwrap(), GERMAN);
    }
}

#[tokio::test]
async fn a_link_that_is_altered_foreign_expired_or_to_a_deleted_batch_is_refused() {
    let mut app = served("").await;
    let request = json!({ "batch_id": translated(&app).await });
    let result = app.ok("get_batch_result_link", request.clone()).await;
    let link = token(&result);
    for (at, letter) in link.char_indices() {
        let altered = format!("{}{}{}", &link[..at], if letter == 'A' { 'B' } else { 'A' }, &link[at + 1..]);
        assert_eq!(code(fetch(&app.service, &altered).await), Unauthorized);
        assert_eq!(code(fetch(&app.service, &link[..at]).await), Unauthorized);
    }
    assert_eq!(code(fetch(&served("").await.service, link).await), Unauthorized);

    app.service = node(&app, Lifetimes { download_link: Duration::ZERO, ..Lifetimes::default() });
    let expired = app.ok("get_batch_result_link", request.clone()).await;
    assert!(fetch(&app.service, token(&expired)).await.unwrap_err().message.contains("expired"));
    app.ok("delete_batch", request).await;
    assert_eq!(code(fetch(&app.service, link).await), NotFound);
}

#[tokio::test]
async fn a_result_is_opened_only_with_the_scope_in_its_workspace_and_never_written() {
    let app = served("").await;
    let id = translated(&app).await;
    let unscoped = Caller { scopes: vec![Scope::BatchesCreate], ..app.session.caller.clone() };
    for (caller, expected) in [(unscoped, InsufficientScope), (Caller::local("elsewhere"), NotFound)] {
        let session = Session { caller, ..app.session.clone() };
        assert_eq!(code(app.service.open_result(&session, id.as_str().unwrap(), None).await), expected);
    }
    let write = json!({ "batch_id": id, "output_path": app.root.join("{lang}.json") });
    app.refused("get_batch_result_link", write, PathNotAllowed, "cannot reach your files").await;
}

#[tokio::test]
async fn content_is_given_only_under_two_megabytes() {
    let app = served("").await;
    let content = format!(r#"{{"a": "Good day"{}}}"#, " ".repeat(2_000_000));
    let create = json!({ "content": content, "filename": "en.json", "target_languages": ["de"] });
    let id = app.translate(&app.ok("create_translation", create).await["id"]).await["id"].take();
    app.refused("get_batch_result_link", json!({ "batch_id": id, "format": "content" }), TooLarge, "2 MB").await;
    let result = app.ok("get_batch_result_link", json!({ "batch_id": id })).await;
    assert_eq!(fetch(&app.service, token(&result)).await.unwrap().len(), 2_000_000 + GERMAN.len());
}
