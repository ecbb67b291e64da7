//! A service on a throwaway home, with an engine that misbehaves on cue.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tolka_engines as engines;
use tolka_service::*;
use tolka_text::{Content, Piece};

const SCRIPTED_TIERS: &str = "[tiers]\nstandard = 'scripted'\nlite = 'scripted'";

/// Four words fill a chunk. It shouts its source, except that `CRASH` panics, `OUTAGE` stops it, `STALL` hangs once,
/// `LOSE` gets no answer and `ECHO` comes back as it is. It knows no Swahili, and cannot reach its Icelandic model.
struct Scripted {
    description: engines::Description,
    log: Arc<Log>,
}

#[derive(Default)]
pub struct Log {
    pub sent: Mutex<Vec<String>>,
    pub stalled: Notify,
    pub guidance: Mutex<Vec<engines::Guidance>>,
    /// Ends the outage.
    pub is_mended: AtomicBool,
}

#[async_trait]
impl engines::Engine for Scripted {
    fn description(&self) -> &engines::Description {
        &self.description
    }

    async fn models(&self, pair: &engines::Pair) -> std::result::Result<Vec<String>, engines::Error> {
        if pair.to.tag() == "sw" {
            let (engine, pair) = (self.description.name.clone(), Box::new(pair.clone()));
            return Err(engines::Error::UnsupportedLanguage { engine, pair, others: Vec::new() });
        }
        if pair.to.tag() == "is" {
            return Err(engines::Error::Unavailable("The model cannot be fetched.".to_owned()));
        }
        Ok(vec!["shouter".to_owned()])
    }

    async fn attempt(
        &self,
        job: &engines::Job,
        items: &[engines::Item<'_>],
        _: &engines::Report,
    ) -> std::result::Result<engines::Attempt, engines::Error> {
        self.log.guidance.lock().unwrap().push(job.guidance.clone());
        let mut replies = Vec::new();
        for item in items {
            let text = item.segment.source.plain();
            let is_new = !self.log.sent.lock().unwrap().contains(&text);
            self.log.sent.lock().unwrap().push(text.clone());
            let shout = |piece: &Piece| match piece {
                Piece::Text(text) => Piece::Text(text.to_uppercase()),
                code => code.clone(),
            };
            let target: Content = match text.split(' ').next().unwrap() {
                "CRASH" => panic!("the scripted crash"),
                "OUTAGE" if !self.log.is_mended.load(Ordering::Relaxed) => {
                    return Err(engines::Error::Unavailable("The engine is down.".to_owned()));
                }
                "LOSE" => continue,
                "ECHO" => item.segment.source.clone(),
                "STALL" if is_new => {
                    self.log.stalled.notify_one();
                    std::future::pending().await
                }
                _ => item.segment.source.pieces().iter().map(shout).collect(),
            };
            replies.push(engines::Reply { id: item.id, target: Ok(target) });
        }
        Ok(engines::Attempt { replies, models: vec!["shouter".to_owned()], ..engines::Attempt::default() })
    }
}

pub struct App {
    pub service: Service,
    pub session: Session,
    pub root: PathBuf,
    pub log: Arc<Log>,
    pub folder: TempDir,
}

impl App {
    pub fn new() -> Self {
        Self::with_config(SCRIPTED_TIERS)
    }

    pub fn with_config(config: &str) -> Self {
        Self::with(config, |_| {})
    }

    /// With a scripted engine that describes itself differently.
    pub fn with_engine(change: impl FnOnce(&mut engines::Description)) -> Self {
        Self::with(SCRIPTED_TIERS, change)
    }

    fn with(config: &str, change: impl FnOnce(&mut engines::Description)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [home, root] = ["home", "root"].map(|name| folder.path().canonicalize().unwrap().join(name));
        [&home, &root].into_iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        std::fs::write(home.join("config.toml"), config).unwrap();
        let (mut engines, log) = (engines::Engines::default(), Arc::<Log>::default());
        engines.add(engines::Pseudo::default());
        let pseudo = engines.all()[0].description().clone();
        let mut description = engines::Description {
            name: "scripted".to_owned(),
            is_free: false,
            chunk_words: 4,
            parallelism: 1,
            ..pseudo
        };
        change(&mut description);
        engines.add(Scripted { description, log: log.clone() });
        Waiting::add_all(&mut engines);
        let files = FileAccess::within(std::slice::from_ref(&root)).unwrap();
        let session = Session { caller: Caller::local("default"), surface: Surface::McpStdio, files };
        Self {
            service: Service::new(
                Settings { database_url: new_postgres_schema(), ..Settings::in_home(&home).unwrap() },
                engines,
                Role::Server,
            ),
            session,
            root,
            log,
            folder,
        }
    }

    pub async fn call_as(&self, session: &Session, name: &str, arguments: Value) -> Result<Value> {
        let arguments = arguments.as_object().unwrap().clone();
        Ok(self.service.call_json(session, name, arguments).await?.value)
    }

    pub async fn ok(&self, name: &str, arguments: Value) -> Value {
        self.call_as(&self.session, name, arguments).await.unwrap()
    }

    /// Expects a refusal with this code, whose message holds `words`.
    pub async fn refused(&self, name: &str, arguments: Value, code: ErrorCode, words: &str) -> Error {
        let error = self.call_as(&self.session, name, arguments.clone()).await.expect_err(&arguments.to_string());
        assert!(error.code == code && error.message.contains(words), "{arguments}: {error:?}");
        error
    }

    /// A batch into German of a text file with these paragraphs. Gives its id.
    pub async fn create(&self, paragraphs: &[&str]) -> Value {
        let arguments =
            json!({ "content": paragraphs.join("\n\n"), "source_language": "en", "target_languages": ["de"] });
        self.ok("create_translation", arguments).await["id"].take()
    }

    pub async fn approve(&self, id: &Value) -> Value {
        let revision = self.get(id).await["plan_revision"].take();
        self.ok("approve_translation", json!({ "batch_id": id, "expected_plan_revision": revision })).await
    }

    pub async fn get(&self, id: &Value) -> Value {
        self.ok("get_batch", json!({ "batch_id": id })).await
    }

    /// Approves the batch, works on it to its end and gives it.
    pub async fn translate(&self, id: &Value) -> Value {
        self.approve(id).await;
        Worker::new(self.service.clone(), CancellationToken::new()).run_batch(id.as_str().unwrap()).await.unwrap();
        self.get(id).await
    }

    pub async fn content(&self, id: &Value) -> Value {
        self.ok("get_batch_result_link", json!({ "batch_id": id, "format": "content" })).await["content"].take()
    }

    /// Every row of the database, and the bytes of the files that lie directly in the home.
    pub async fn stored(&self) -> String {
        let files = std::fs::read_dir(&self.service.settings().home).unwrap();
        let mut stored: Vec<u8> = files.flat_map(|entry| std::fs::read(entry.unwrap().path())).flatten().collect();
        let store = tolka_store::Store::open(&self.service.settings().database(), 1).await.unwrap();
        store.dump(&mut stored, async { Ok(Default::default()) }).await.unwrap();
        String::from_utf8_lossy(&stored).into_owned()
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }
}

/// With `TOLKA_TEST_POSTGRES_URL`, which names a throwaway database, every test runs there in place of SQLite.
fn new_postgres_schema() -> Option<String> {
    let (url, schema) = (std::env::var("TOLKA_TEST_POSTGRES_URL").ok()?, tolka_store::new_id("test"));
    let created = std::process::Command::new("psql").args([&url, "-qc", &format!("CREATE SCHEMA {schema}")]).status();
    assert!(created.unwrap().success());
    Some(format!("{url}{}options[search_path]={schema}", if url.contains('?') { '&' } else { '?' }))
}

/// One field of every item on a page.
pub fn column(page: &Value, field: &str) -> Value {
    page["data"].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
