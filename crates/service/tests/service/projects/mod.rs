//! Projects, their strings and their jobs.

mod access;
mod files;
mod jobs;
mod review;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tolka_service::{ErrorCode, Session, Surface, Worker};

use crate::app::{App, column};

const APP: &str = r#"{"open": "Open the door", "hello": "Hello {name}", "quit": "Quit now"}"#;

/// A project from English into German and Polish, as the web app or a script sees it.
struct Site {
    app: App,
    project: Value,
}

impl Site {
    async fn empty() -> Self {
        let mut app = App::new();
        app.session = Session { surface: Surface::Rest, ..app.session.clone() };
        let project = json!({ "name": "Shop", "source_language": "English", "target_languages": ["de", "PL"] });
        Self { project: app.ok("create_project", project).await["id"].take(), app }
    }

    async fn new() -> Self {
        let site = Self::empty().await;
        site.add("en.json", APP).await;
        site
    }

    fn within(&self, mut arguments: Value) -> Value {
        arguments["project_id"] = self.project.clone();
        arguments
    }

    async fn ok(&self, name: &str, arguments: Value) -> Value {
        self.app.ok(name, self.within(arguments)).await
    }

    async fn refused(&self, name: &str, arguments: Value, code: ErrorCode, words: &str) {
        self.app.refused(name, self.within(arguments), code, words).await;
    }

    async fn add(&self, filename: &str, content: &str) -> Value {
        self.ok("add_project_file", json!({ "filename": filename, "content": content })).await
    }

    async fn keys(&self, filter: Value) -> Value {
        column(&self.ok("list_strings", filter).await, "key")
    }

    async fn string(&self, key: &str) -> Value {
        let page = self.ok("list_strings", json!({})).await;
        page["data"].as_array().unwrap().iter().find(|string| string["key"] == key).unwrap().clone()
    }

    async fn id(&self, key: &str) -> Value {
        self.string(key).await["id"].take()
    }

    /// Of each string.
    async fn states(&self, language: &str) -> Value {
        let translations = column(&self.ok("list_strings", json!({})).await, "translations");
        translations.as_array().unwrap().iter().map(|all| all[language]["state"].clone()).collect()
    }

    /// Into German, unless the arguments name languages.
    async fn create_job(&self, mut arguments: Value) -> Value {
        arguments["name"] = "Spring".into();
        arguments.as_object_mut().unwrap().entry("target_languages").or_insert(json!(["de"]));
        self.ok("create_job", arguments).await
    }

    async fn job(&self, job: &Value) -> Value {
        self.app.ok("get_job", json!({ "job_id": job["id"] })).await
    }

    async fn authorize(&self, job: &Value) -> Value {
        self.app
            .ok("authorize_job", json!({ "job_id": job["id"], "expected_plan_revision": job["plan_revision"] }))
            .await
    }

    async fn work(&self, job: &Value) {
        let worker = Worker::new(self.app.service.clone(), CancellationToken::new());
        worker.run_batch(job["batch_id"].as_str().unwrap()).await.unwrap();
    }

    async fn run(&self, job: &Value) -> Value {
        self.work(&self.authorize(job).await).await;
        self.job(job).await
    }

    async fn translate(&self, arguments: Value) -> Value {
        self.run(&self.create_job(arguments).await).await
    }

    /// In German, to the job's batch.
    async fn submit(&self, job: &Value, mut arguments: Value) -> Value {
        (arguments["batch_id"], arguments["language"]) = (job["batch_id"].clone(), "de".into());
        self.app.ok("submit_translations", arguments).await
    }

    async fn file(&self, filename: &str, language: &str) -> String {
        let get = json!({ "filename": filename, "language": language, "format": "content" });
        self.ok("get_project_file", get).await["content"].as_str().unwrap().to_owned()
    }
}

/// The named fields of an object, in order.
fn fields(value: &Value, names: &str) -> Value {
    names.split(' ').map(|name| value[name].clone()).collect()
}
