//! Opening and migrating the database, and the little that differs between SQLite and PostgreSQL.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions, AnyRow};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, ConnectOptions, Executor, Row, SqlStr, Transaction};
use tokio::sync::Mutex;

use crate::files::{create_private, with_file};
use crate::sql::Sql;
use crate::{Error, Result};

/// A released migration never changes: add another.
pub(crate) const MIGRATIONS: &[(&str, &str)] = &[
    ("batches", include_str!("../migrations/0001_batches.sql")),
    ("access", include_str!("../migrations/0002_access.sql")),
    ("account", include_str!("../migrations/0003_account.sql")),
    ("glossaries", include_str!("../migrations/0004_glossaries.sql")),
    ("translation", include_str!("../migrations/0005_translation.sql")),
    ("memory", include_str!("../migrations/0006_memory.sql")),
    ("team", include_str!("../migrations/0007_team.sql")),
    ("projects", include_str!("../migrations/0008_projects.sql")),
];

/// `secure_delete` zeroes what is deleted.
const SQLITE_SETUP: &str = "PRAGMA busy_timeout = 60000; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;";
/// With the write-ahead log, this can lose the last commits to a power cut, but never corrupts.
const SQLITE_FEWER_FLUSHES: &str = "PRAGMA synchronous = NORMAL";
/// The file then shrinks when rows go. It can only be chosen before the first table is made.
const SQLITE_SHRINK: &str = "PRAGMA synchronous = OFF; PRAGMA auto_vacuum = FULL";
/// A command erases what it has stored, so up to 260 MB of it need never be copied from the log to the file. Nor need
/// the zeroes of erased pages be written, if those stay in memory until the file shrinks.
const SQLITE_DEFER_WRITES: &str = "PRAGMA wal_autocheckpoint = 65000; PRAGMA cache_spill = 65000";
/// The switch writes only to an empty database, so it needs no flush.
const SQLITE_USE_LOG: &str = "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;";

#[derive(Clone)]
pub enum Location {
    /// The database file. Its folder must exist.
    Sqlite(PathBuf),
    /// A `postgres://` URL.
    Postgres(String),
}

#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    /// A server's SQLite connection for [`Store::look_up`].
    reader: Option<Arc<Mutex<AnyConnection>>>,
    /// When the last scrub that succeeded began.
    scrubbed: Arc<Mutex<Option<Instant>>>,
    pub(crate) is_sqlite: bool,
}

impl Store {
    /// Opens the database with at most `connections` at a time, creating and migrating it as needed.
    pub async fn open(location: &Location, connections: u32) -> Result<Self> {
        let (mut store, _lock) = Self::connect(location, connections).await?;
        migrator(MIGRATIONS.len()).run(&store.pool).await?;
        if store.is_sqlite && connections > 1 {
            store.reader = Some(Arc::new(Mutex::new(store.pool.acquire().await?.detach())));
        } else if store.is_sqlite {
            store.pool.execute(SQLITE_DEFER_WRITES).await?;
        }
        Ok(store)
    }

    /// With the lock that keeps other processes from migrating an SQLite file meanwhile.
    pub(crate) async fn connect(location: &Location, connections: u32) -> Result<(Self, Option<File>)> {
        sqlx::any::install_default_drivers();
        let pool = AnyPoolOptions::new().max_connections(connections);
        let (pool, url, lock) = match location {
            Location::Sqlite(path) => {
                let lock = with_file(path.clone(), lock_and_create);
                let file = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
                let pool = pool.test_before_acquire(false).acquire_timeout(Duration::from_secs(120));
                let pool = pool.after_connect(|connection, _| Box::pin(set_up_sqlite(connection)));
                (pool, format!("sqlite:{file}"), Some(lock.await?))
            }
            Location::Postgres(url) => (pool.acquire_timeout(Duration::from_secs(10)), url.clone(), None),
        };
        let pool = pool.connect_with(url.parse::<AnyConnectOptions>()?.disable_statement_logging()).await?;
        if let Some((_, is_new)) = lock {
            let mut connection = pool.acquire().await?;
            if is_new {
                connection.execute(SQLITE_SHRINK).await?;
            }
            connection.execute(SQLITE_USE_LOG).await?;
        }
        let store = Self { pool, reader: None, scrubbed: Arc::default(), is_sqlite: lock.is_some() };
        Ok((store, lock.map(|(lock, _)| lock)))
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// A transaction that sees the database as it is now, and holds up no writer.
    pub(crate) async fn snapshot(&self) -> Result<Transaction<'static, Any>> {
        let begin = if self.is_sqlite { "BEGIN" } else { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" };
        Ok(self.pool.begin_with(begin).await?)
    }

    pub(crate) async fn connection(&self) -> Result<PoolConnection<Any>> {
        Ok(self.pool.acquire().await?)
    }

    /// Reads one row by its key. The pool pings each connection that it gets back, which on SQLite is a second trip
    /// to another thread, and costs as much as such a query.
    pub(crate) async fn look_up(&self, select: Sql) -> Result<Option<AnyRow>> {
        match &self.reader {
            Some(reader) => select.row(&mut *reader.lock().await).await,
            None => select.row(&mut *self.connection().await?).await,
        }
    }

    /// SQLite takes the write lock first, because it cannot wait for it once the transaction has read.
    pub(crate) async fn begin(&self) -> Result<Transaction<'static, Any>> {
        Ok(self.pool.begin_with(if self.is_sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" }).await?)
    }

    /// Empties SQLite's write-ahead log, which still holds the pages of deleted rows.
    pub async fn scrub(&self) -> Result<()> {
        if !self.is_sqlite {
            return Ok(());
        }
        // One scrub serves all who asked before it began.
        let (asked, mut scrubbed) = (Instant::now(), self.scrubbed.lock().await);
        if scrubbed.is_none_or(|began| began <= asked) {
            let began = Instant::now();
            self.empty_log().await?;
            *scrubbed = Some(began);
        }
        Ok(())
    }

    async fn empty_log(&self) -> Result<()> {
        // A checkpoint keeps writers out while it waits for a long reader, such as a backup, so it waits in slices.
        let checkpoint = "PRAGMA busy_timeout = 50; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = 60000";
        let started = Instant::now();
        while started.elapsed() < Duration::from_secs(120) {
            let mut connection = self.connection().await?;
            let outcome = connection.fetch_all(checkpoint).await.inspect_err(|_| connection.close_on_drop())?;
            drop(connection);
            if outcome.get(1).is_some_and(|row| row.try_get::<i64, _>(0).is_ok_and(|busy| busy == 0)) {
                return Ok(());
            }
            tokio::time::sleep(started.elapsed().min(Duration::from_millis(500))).await;
        }
        Err(sqlx::Error::Protocol("another process keeps the deleted text in the write-ahead log".to_owned()).into())
    }
}

async fn set_up_sqlite(connection: &mut AnyConnection) -> sqlx::Result<()> {
    connection.execute(SQLITE_SETUP).await?;
    // This reads the file. The pool would hide an error here and try again until it times out, whereas the first query
    // reports it. Meanwhile the default is only slower.
    let _ = connection.execute(SQLITE_FEWER_FLUSHES).await;
    Ok(())
}

/// sqlx locks only PostgreSQL while it migrates, and SQLite's switch to WAL does not wait for other processes.
/// Also tells whether the database is new.
fn lock_and_create(database: &Path) -> std::io::Result<(File, bool)> {
    let lock = File::create(database.with_extension("db-lock"))?;
    lock.lock()?;
    let is_new = !database.try_exists()?;
    if is_new {
        create_private(database)?;
    }
    Ok((lock, is_new))
}

/// For the first `count` migrations.
pub(crate) fn migrator(count: usize) -> Migrator {
    let migrations = (1..).zip(&MIGRATIONS[..count]).map(|(version, &(name, sql))| {
        Migration::new(version, name.into(), MigrationType::Simple, SqlStr::from_static(sql), false)
    });
    Migrator::with_migrations(migrations.collect())
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::NewerDatabase,
            error => Self::Migration(error),
        }
    }
}
