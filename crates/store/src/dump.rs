//! The whole database as lines of JSON, which either kind of database can read back.
//!
//! The first line gives the number of migrations. Each table follows as a heading with its columns, and its rows.

use std::collections::HashSet;
use std::io::{self, BufRead, Write};

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Column, Executor, Row};

use crate::database::{MIGRATIONS, migrator};
use crate::{Error, Location, Result, Store};

/// The columns whose values start the keys of blobs.
const OWNER_COLUMNS: [&str; 2] = ["id", "blob_id"];
/// Within both databases' limits on parameters.
const VALUES_PER_STATEMENT: usize = 2000;
const BYTES_PER_STATEMENT: usize = 4 << 20;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Row(Vec<Value>),
    Heading { table: String, columns: Vec<String> },
    Start { migrations: usize },
}

/// In the order of their creation, so that a row comes after those that it refers to.
fn tables(migrations: usize) -> impl DoubleEndedIterator<Item = &'static str> {
    let lines = MIGRATIONS[..migrations].iter().flat_map(|(_, sql)| sql.lines());
    lines.filter_map(|line| line.strip_prefix("CREATE TABLE ")?.split(' ').next())
}

impl Store {
    /// Writes the database as it is at one moment. `owners` is asked after that moment, and the answer is those of
    /// its ids that the database then had.
    pub async fn dump(
        &self,
        output: &mut impl Write,
        owners: impl Future<Output = Result<HashSet<String>>>,
    ) -> Result<HashSet<String>> {
        let mut write = |line: Line| -> io::Result<()> {
            serde_json::to_writer(&mut *output, &line)?;
            output.write_all(b"\n")
        };
        let mut snapshot = self.snapshot().await?;
        // The first read fixes the moment.
        snapshot.execute("SELECT id FROM workspaces").await?;
        let (mut unclaimed, mut claimed) = (owners.await?, HashSet::new());
        write(Line::Start { migrations: MIGRATIONS.len() })?;
        for table in tables(MIGRATIONS.len()) {
            let (mut rows, mut has_heading) = (snapshot.fetch(AssertSqlSafe(format!("SELECT * FROM {table}"))), false);
            while let Some(row) = rows.try_next().await? {
                let names = || row.columns().iter().map(Column::name);
                if !std::mem::replace(&mut has_heading, true) {
                    write(Line::Heading { table: table.to_owned(), columns: names().map(str::to_owned).collect() })?;
                }
                let values = (0..row.len()).map(|index| value(&row, index)).collect::<Result<Vec<_>>>()?;
                let ids = names().zip(&values).filter(|(name, _)| OWNER_COLUMNS.contains(name));
                claimed.extend(ids.filter_map(|(_, value)| unclaimed.take(value.as_str()?)));
                write(Line::Row(values))?;
            }
        }
        Ok(claimed)
    }

    /// Fills a database that has no tables yet, all or nothing. `before_commit` runs once the rows are known to fit.
    pub async fn restore<E: From<Error>>(
        location: &Location,
        input: impl BufRead,
        before_commit: impl AsyncFnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let (store, _lock) = Self::connect(location, 1).await?;
        let mut transaction = store.begin().await?;
        store.load(&mut transaction, input).await?;
        before_commit().await?;
        transaction.commit().await.map_err(Error::from)?;
        store.close().await;
        Ok(())
    }

    async fn load(&self, connection: &mut AnyConnection, input: impl BufRead) -> Result<()> {
        let existing = sql!(if self.is_sqlite {
            "SELECT 1 FROM sqlite_master"
        } else {
            "SELECT 1 FROM information_schema.tables WHERE table_schema = current_schema()"
        });
        if existing.row(connection).await?.is_some() {
            return Err(Error::NotEmpty);
        }
        let mut lines = input.lines().map(|line| -> io::Result<(Line, usize)> {
            let line = line?;
            Ok((serde_json::from_str(&line)?, line.len()))
        });
        let Some((Line::Start { migrations }, _)) = lines.next().transpose()? else { return Err(malformed()) };
        if migrations > MIGRATIONS.len() {
            return Err(Error::NewerDatabase);
        }
        migrator(migrations).run(&mut *connection).await?;
        // Migrations make a few rows, which the dump has too.
        for table in tables(migrations).rev() {
            connection.execute(AssertSqlSafe(format!("DELETE FROM {table}"))).await?;
        }
        let mut insert = Insert::default();
        for line in lines {
            match line? {
                (Line::Row(values), bytes) if values.len() == insert.columns.len() && !values.is_empty() => {
                    insert.values.extend(values);
                    insert.bytes += bytes;
                    if insert.values.len() >= VALUES_PER_STATEMENT || insert.bytes >= BYTES_PER_STATEMENT {
                        insert.flush(connection).await?;
                    }
                }
                (Line::Heading { table, columns }, _) if columns.iter().all(|name| is_identifier(name)) => {
                    insert.flush(connection).await?;
                    let table = tables(migrations).find(|known| *known == table).ok_or_else(malformed)?;
                    insert = Insert { table, columns, ..Insert::default() };
                }
                _ => return Err(malformed()),
            }
        }
        insert.flush(connection).await?;
        Ok(migrator(MIGRATIONS.len()).run(connection).await?)
    }
}

fn value(row: &AnyRow, index: usize) -> Result<Value> {
    match row.try_get::<Option<String>, _>(index) {
        Ok(text) => Ok(text.into()),
        Err(_) => Ok(row.try_get::<Option<i64>, _>(index)?.into()),
    }
}

fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

fn malformed() -> Error {
    io::Error::new(io::ErrorKind::InvalidData, "its database is not as Tolka writes it").into()
}

/// Rows that wait to be inserted together.
#[derive(Default)]
struct Insert {
    table: &'static str,
    columns: Vec<String>,
    values: Vec<Value>,
    bytes: usize,
}

impl Insert {
    async fn flush(&mut self, connection: &mut AnyConnection) -> Result<()> {
        if self.values.is_empty() {
            return Ok(());
        }
        let mut numbers = 1..;
        // PostgreSQL would want to know the type of a null parameter.
        let mut mark = |value: &Value| {
            if value.is_null() { "NULL".to_owned() } else { format!("${}", numbers.next().unwrap_or(0)) }
        };
        let rows =
            self.values.chunks(self.columns.len()).map(|row| row.iter().map(&mut mark).collect::<Vec<_>>().join(", "));
        let rows = rows.collect::<Vec<_>>().join("), (");
        let text = format!("INSERT INTO {} ({}) VALUES ({rows})", self.table, self.columns.join(", "));
        let mut query = sqlx::query(AssertSqlSafe(text));
        for value in self.values.drain(..) {
            query = match value {
                Value::Null => query,
                Value::String(text) => query.bind(text),
                number => query.bind(number.as_i64().ok_or_else(malformed)?),
            };
        }
        self.bytes = 0;
        Ok(query.execute(connection).await.map(drop)?)
    }
}
