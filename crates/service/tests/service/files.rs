//! Reading from and writing to the roots.

use serde_json::{Value, json};
use tolka_service::ErrorCode::*;
use tolka_service::{FileAccess, Session};

use crate::app::{App, column};

async fn translated(app: &App, path: &str, languages: &[&str]) -> Value {
    app.write(path, r#"{"hello": "Good day"}"#);
    let create = json!({ "file_path": path, "source_language": "en", "target_languages": languages });
    app.translate(&app.ok("create_translation", create).await["id"]).await["id"].take()
}

#[tokio::test]
async fn results_go_where_the_ecosystem_or_the_caller_wants_them() {
    let app = App::new();
    let id = translated(&app, "locales/en/app.json", &["de", "fr"]).await;
    for (output_path, expected) in [
        (None, ["locales/de/app.json", "locales/fr/app.json"]),
        (Some("out/{lang}.json"), ["out/de.json", "out/fr.json"]),
        (Some("out"), ["out/de/app.json", "out/fr/app.json"]),
        (Some("new/"), ["new/de/app.json", "new/fr/app.json"]),
    ] {
        let result = app.ok("get_batch_result_link", json!({ "batch_id": id, "output_path": output_path })).await;
        for (number, path) in expected.into_iter().enumerate() {
            assert_eq!(result["files"][number]["path"], json!(app.root.join(path)));
            assert_eq!(app.read(path), r#"{"hello": "GOOD DAY"}"#);
        }
    }
    let one_path = |language| json!({ "batch_id": id, "output_path": "one.json", "language": language });
    app.refused("get_batch_result_link", one_path(None), InvalidArgument, "{lang}").await;
    app.refused("get_batch_result_link", one_path(Some("da")), NotFound, "de, fr").await;
    assert_eq!(app.ok("get_batch_result_link", one_path(Some("French"))).await["file_name"], "one.json");
}

#[tokio::test]
async fn nothing_is_written_if_one_file_is_in_the_way() {
    let app = App::new();
    let id = translated(&app, "en.json", &["de", "fr"]).await;
    app.write("fr.json", "mine");
    app.refused("get_batch_result_link", json!({ "batch_id": id }), PathNotAllowed, "overwrite").await;
    assert_eq!((std::fs::read_dir(&app.root).unwrap().count(), app.read("fr.json").as_str()), (2, "mine"));
    app.ok("get_batch_result_link", json!({ "batch_id": id, "overwrite": true })).await;
    assert_eq!(app.read("fr.json"), app.read("de.json"));
    app.ok("get_batch_result_link", json!({ "batch_id": id })).await;
}

#[tokio::test]
async fn paths_stay_inside_the_roots_and_out_of_hidden_files() {
    let app = App::new();
    let id = translated(&app, "en.json", &["de"]).await;
    let outside = app.root.with_file_name("root-too").join("a.txt");
    for path in ["../root-too/a.txt", ".env.txt", ".git/notes.txt"] {
        app.write(path, "Private words");
    }
    let mut paths = vec!["../root-too/a.txt", outside.to_str().unwrap(), "../missing.txt", "new/../../b.txt"];
    paths.extend([".env.txt", ".git/notes.txt", ".new/a.txt"]);
    #[cfg(unix)]
    for (link, target) in [("link.txt", "../root-too/a.txt"), ("folder", "../root-too"), ("env.txt", ".env.txt")] {
        std::os::unix::fs::symlink(target, app.root.join(link)).unwrap();
        paths.push(if link == "folder" { "folder/new.txt" } else { link });
    }
    for path in paths {
        app.refused("create_translation", json!({ "file_path": path }), PathNotAllowed, path).await;
        let write = json!({ "batch_id": id, "output_path": path, "overwrite": true });
        app.refused("get_batch_result_link", write, PathNotAllowed, path).await;
    }
    assert_eq!(column(&app.ok("list_files", json!({})).await, "path"), json!(["en.json"]));
    app.refused("create_translation", json!({ "file_path": "missing.txt" }), NotFound, "Check the path").await;
    let remote = Session { files: FileAccess::None, ..app.session.clone() };
    let read = app.call_as(&remote, "create_translation", json!({ "file_path": app.root.join("en.json") }));
    assert_eq!(read.await.unwrap_err().code, PathNotAllowed);
}

#[tokio::test]
async fn files_are_listed_by_pattern() {
    let app = App::new();
    for path in ["a.txt", "b.exe", "docs/Guide.TXT", "docs/en.json", "node_modules/x/package.json"] {
        app.write(path, "Words");
    }
    for (arguments, expected) in [
        (json!({}), &["a.txt", "docs/Guide.TXT", "docs/en.json"][..]),
        (json!({ "pattern": "*.txt" }), &["a.txt", "docs/Guide.TXT"]),
        (json!({ "pattern": "**/*.txt" }), &["a.txt", "docs/Guide.TXT"]),
        (json!({ "pattern": "./docs/*.json" }), &["docs/en.json"]),
        (json!({ "pattern": "guide" }), &["docs/Guide.TXT"]),
        (json!({ "limit": 1, "cursor": "1" }), &["docs/Guide.TXT"]),
    ] {
        assert_eq!(column(&app.ok("list_files", arguments).await, "path"), json!(expected));
    }
}
