//! The store's tests. Each runs on SQLite, and again on PostgreSQL when `TOLKA_TEST_POSTGRES_URL` names a server
//! on which it may create databases.

mod access;
mod account;
mod batches;
mod glossaries;
mod memory;
mod opening;
mod projects;
mod queue;
mod team;

use std::time::Duration;

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tolka_store::*;

const MINUTE: Duration = Duration::from_secs(60);

async fn connect(location: &Location) -> AnyConnection {
    sqlx::any::install_default_drivers();
    let url = match location {
        Location::Sqlite(path) => format!("sqlite://{}", path.display()),
        Location::Postgres(url) => url.clone(),
    };
    AnyConnection::connect(&url).await.unwrap()
}

async fn on_each_location(test: impl AsyncFn(Location)) {
    let folder = tempfile::Builder::new().prefix("home é ").tempdir().unwrap();
    test(Location::Sqlite(folder.path().join("tolka.db"))).await;

    let Ok(url) = std::env::var("TOLKA_TEST_POSTGRES_URL") else { return };
    let mut server = connect(&Location::Postgres(url.clone())).await;
    let name = new_id("tolka_test");
    server.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
    let separator = if url.contains('?') { '&' } else { '?' };
    test(Location::Postgres(format!("{url}{separator}dbname={name}"))).await;
    server.execute(AssertSqlSafe(format!("DROP DATABASE {name} WITH (FORCE)"))).await.unwrap();
}

async fn on_each_store(test: impl AsyncFn(Store)) {
    on_each_location(async |location| test(Store::open(&location, 4).await.unwrap()).await).await;
}

fn caller() -> Caller {
    Caller::local(DEFAULT_WORKSPACE)
}

fn new_batch(file_name: &str) -> NewBatch {
    NewBatch {
        expires_at: None,
        id: new_id("bat"),
        project: None,
        file_name: file_name.to_owned(),
        source_path: None,
        attached: false,
        idempotency_key: None,
        request_hash: String::new(),
        upload_id: None,
    }
}

/// A plan whose chunks hold ten words each.
fn planned(chunks: usize) -> Planned {
    let chunk = |number| NewChunk { language: "de".to_owned(), words: 10, segments: format!("segments {number}") };
    Planned { settings: "{}".to_owned(), plan: "{}".to_owned(), chunks: Some((0..chunks).map(chunk).collect()) }
}

fn approval(batch: &Batch) -> Approval {
    Approval {
        first_targets: Vec::new(),
        is_awaited: false,
        plan_revision: batch.plan_revision,
        quality: "lite".to_owned(),
        engine: "local".to_owned(),
        words_per_credit: 3,
        credits: batch.words_total.div_ceil(3),
    }
}

async fn create(store: &Store, batch: NewBatch, chunks: usize) -> Batch {
    store.create_batch(&caller(), batch, planned(chunks)).await.unwrap().unwrap()
}

async fn start(store: &Store, batch: NewBatch, chunks: usize) -> Batch {
    let batch = create(store, batch, chunks).await;
    store.approve(&caller(), &batch.id, approval(&batch)).await.unwrap().unwrap()
}

fn any_local_task() -> Wanted {
    Wanted { engines: vec!["local".to_owned()], merges: true, batch: None }
}

async fn lease(store: &Store) -> Option<(Lease, Task)> {
    store.lease(&any_local_task(), MINUTE).await.unwrap()
}

fn outcome() -> ChunkOutcome {
    let counts = Counts { translated: 2, ..Counts::default() };
    let targets = ChunkTargets { document: "targets".to_owned(), counts, pending_words: 0 };
    ChunkOutcome { targets, words: 10, ..ChunkOutcome::default() }
}

/// Credits reserved, charged, released and refunded.
async fn totals(store: &Store, batch: &Batch) -> Vec<u64> {
    let entries = store.ledger(&caller(), &batch.id).await.unwrap();
    let total = |kind: &EntryKind| entries.iter().filter(|entry| entry.kind == *kind).map(|entry| entry.credits).sum();
    EntryKind::ALL.iter().map(total).collect()
}
