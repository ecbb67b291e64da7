//! The translation memory's entries. The service gives each its keys, and a document that the store does not read.
//!
//! A row costs the driver more than its text does, so rows travel in bulk: in as JSON, and out as lines.

mod index;

use std::collections::HashSet;
use std::ops::Range;

use sqlx::{AnyConnection, Row};

use crate::account::{Action, Event};
use crate::sql::{Sql, get_count};
use crate::{Batch, Caller, Result, Store};
pub use index::{BLOCK_ENTRIES, BUCKETS, FULL_BUCKET_BYTES, IndexState};

/// Keeps the parameter of one statement, and its answer, small.
const KEYS_AT_ONCE: usize = 100_000;

#[derive(Clone)]
pub struct NewEntry {
    pub source_language: String,
    pub target_language: String,
    pub origin: &'static str,
    pub shelf: i64,
    pub source_key: i64,
    pub slot: i64,
    pub is_sentence: bool,
    /// One line.
    pub document: String,
}

pub struct StoredEntry<'a> {
    pub id: i64,
    pub shelf: i64,
    pub source_key: i64,
    pub document: &'a str,
}

/// Entries in no particular order.
#[derive(Default)]
pub struct Entries(Vec<String>);

impl Entries {
    pub fn iter(&self) -> impl Iterator<Item = StoredEntry<'_>> {
        self.0.iter().flat_map(|lines| lines.lines()).filter_map(|line| {
            let mut fields = line.splitn(4, ' ');
            let mut number = || fields.next()?.parse().ok();
            Some(StoredEntry { id: number()?, shelf: number()?, source_key: number()?, document: fields.next()? })
        })
    }
}

/// A language without a region stands for its regional forms too.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EntryFilter {
    pub source_language: Option<String>,
    pub target_language: Option<String>,
    pub origin: Option<&'static str>,
    /// An entry and its sentences stand for each other.
    pub ids: Option<Vec<i64>>,
}

pub enum Order {
    /// From this id upwards.
    OldestFirst(i64),
    /// Below this id.
    NewestFirst(i64),
}

impl Store {
    /// Adds entries that belong to no batch. Record the import when it is complete.
    pub async fn import_entries(&self, caller: &Caller, entries: Vec<NewEntry>) -> Result<()> {
        let mut transaction = self.begin().await?;
        self.insert_entries(
            &mut transaction,
            sql!("?, CAST(NULL AS TEXT), CAST(NULL AS TEXT)", &caller.workspace),
            entries,
        )
        .await?;
        Ok(transaction.commit().await?)
    }

    /// The batch's row must be locked, so that it cannot be erased meanwhile.
    pub(crate) async fn remember(
        &self,
        connection: &mut AnyConnection,
        batch: &Batch,
        entries: Vec<NewEntry>,
    ) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        // A correction replaces the earlier translation, with all its sentences.
        let slots: Vec<_> = entries.iter().map(|entry| entry.slot).collect();
        index::lock(connection).await?;
        let delete = sql!("DELETE FROM memory WHERE batch_id = ? AND slot", &batch.id);
        delete.then(self.is_among(&slots)?).execute(connection).await?;
        let owner = sql!("?, ?, ?", &batch.workspace, batch.project.as_ref(), &batch.id);
        self.insert_entries(connection, owner, entries).await
    }

    /// `owner` is the workspace, the project and the batch.
    async fn insert_entries(
        &self,
        connection: &mut AnyConnection,
        owner: Sql,
        mut entries: Vec<NewEntry>,
    ) -> Result<()> {
        // PostgreSQL refuses a statement that writes one row twice. The last entry for a slot counts.
        let mut slots = HashSet::new();
        entries.reverse();
        entries.retain(|entry| slots.insert((entry.source_key, entry.slot)));
        let reserve = sql!("UPDATE memory_counters SET next_id = next_id + ? RETURNING next_id", entries.len() as u64);
        let end: i64 = reserve.row(connection).await?.ok_or(sqlx::Error::RowNotFound)?.try_get(0)?;
        let rows = (end - entries.len() as i64..).zip(entries.iter().rev()).map(|(id, entry)| {
            let NewEntry { source_language, target_language, origin, shelf, source_key, slot, is_sentence, document } =
                entry;
            (id, shelf, source_key, slot, u8::from(*is_sentence), source_language, target_language, origin, document)
        });
        let insert = sql!(
            "INSERT INTO memory (workspace_id, project_id, batch_id, id, shelf, source_key, slot, is_sentence,
                source_language, target_language, origin, document) SELECT"
        )
        .then(owner)
        .then(sql!(
            ", CAST(value ->> 0 AS BIGINT), CAST(value ->> 1 AS BIGINT), CAST(value ->> 2 AS BIGINT),
                CAST(value ->> 3 AS BIGINT), CAST(value ->> 4 AS BIGINT),
                value ->> 5, value ->> 6, value ->> 7, value ->> 8"
        ))
        .then(self.rows_of(&rows.collect::<Vec<_>>())?)
        .then(sql!("ON CONFLICT (source_key, slot) DO UPDATE SET document = excluded.document"));
        insert.execute(connection).await.map(drop)
    }

    pub async fn has_entries(&self, shelf: i64) -> Result<bool> {
        Ok(self.look_up(sql!("SELECT id FROM memory WHERE shelf = ? LIMIT 1", shelf)).await?.is_some())
    }

    pub async fn entries_by_key(&self, caller: &Caller, mut keys: Vec<i64>) -> Result<Entries> {
        // In order, neighbouring keys share the index's pages.
        keys.sort_unstable();
        keys.dedup();
        let mut entries = Entries::default();
        for keys in keys.chunks(KEYS_AT_ONCE) {
            // This way SQLite reads the rows in the order that they lie in the file.
            let start = if self.is_sqlite { "AND rowid IN (SELECT rowid FROM memory WHERE" } else { "AND (" };
            let which = caller.can_see().then(sql!(start)).then(sql!("source_key"));
            let which = which.then(self.is_among(keys)?).then(sql!(")"));
            entries.0.extend(self.select_entries(which).await?.0);
        }
        Ok(entries)
    }

    pub async fn entries_on_shelf(&self, caller: &Caller, shelf: i64, ids: Range<i64>) -> Result<Entries> {
        let which = sql!("AND shelf = ? AND id >= ? AND id < ?", shelf, ids.start, ids.end);
        self.select_entries(caller.can_see().then(which)).await
    }

    pub async fn entries_by_id(&self, caller: &Caller, ids: &[i64]) -> Result<Entries> {
        self.select_entries(caller.can_see().then(sql!("AND id")).then(self.is_among(ids)?)).await
    }

    /// The first `limit` whole entries in this order.
    pub async fn entries(&self, caller: &Caller, filter: &EntryFilter, order: Order, limit: u64) -> Result<Entries> {
        let page = match order {
            Order::OldestFirst(first) => sql!("AND id >= ? ORDER BY id LIMIT ?", first, limit),
            Order::NewestFirst(end) => sql!("AND id < ? ORDER BY id DESC LIMIT ?", end, limit),
        };
        self.select_entries(self.passing(caller, filter)?.then(sql!("AND is_sentence = 0")).then(page)).await
    }

    /// Each source and target language with its number of entries.
    pub async fn entry_counts(&self, caller: &Caller) -> Result<Vec<(String, String, u64)>> {
        let select = sql!("SELECT source_language, target_language, COUNT(*) AS entries FROM memory WHERE")
            .then(caller.can_see())
            .then(sql!("AND is_sentence = 0 GROUP BY 1, 2 ORDER BY 1, 2"));
        let rows = select.rows(&mut *self.connection().await?).await?;
        rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?, get_count(row, "entries")?))).collect()
    }

    /// Gives their number. Follow it with [`Store::scrub`].
    pub async fn delete_entries(&self, caller: &Caller, filter: &EntryFilter) -> Result<u64> {
        let mut transaction = self.begin().await?;
        let deleted = index::erase(&mut transaction, self.passing(caller, filter)?).await?;
        if deleted > 0 {
            Event::by(caller, Action::MemoryDeleted, &format!("{deleted} entries")).append(&mut transaction).await?;
        }
        transaction.commit().await?;
        Ok(deleted)
    }

    fn passing(&self, caller: &Caller, filter: &EntryFilter) -> Result<Sql> {
        let with_regions = |tag: &Option<String>| tag.as_ref().map(|tag| format!("{tag}-%"));
        let condition = (caller.can_see())
            .filter("AND source_language || '-' LIKE ?", with_regions(&filter.source_language))
            .filter("AND target_language || '-' LIKE ?", with_regions(&filter.target_language))
            .filter("AND origin = ?", filter.origin);
        Ok(match &filter.ids {
            Some(ids) => {
                let family = sql!("AND slot IN (SELECT slot FROM memory WHERE id").then(self.is_among(ids)?);
                condition.then(family).then(sql!(")"))
            }
            None => condition,
        })
    }

    async fn select_entries(&self, which: Sql) -> Result<Entries> {
        let select = sql!(
            "SELECT COALESCE(string_agg(id || ' ' || shelf || ' ' || source_key || ' ' || document, '\n'), '')
             FROM (SELECT id, shelf, source_key, document FROM memory WHERE"
        );
        Ok(Entries(vec![self.lines(select.then(which).then(sql!(") AS chosen"))).await?]))
    }

    async fn lines(&self, select: Sql) -> Result<String> {
        Ok(select.row(&mut *self.connection().await?).await?.ok_or(sqlx::Error::RowNotFound)?.try_get(0)?)
    }

    /// The `FROM` clause that gives each of `rows` as the JSON `value`.
    fn rows_of(&self, rows: &impl serde::Serialize) -> Result<Sql> {
        // Without a `WHERE`, SQLite would take an upsert's `ON` for that of a join.
        let table =
            if self.is_sqlite { "FROM json_each(?) WHERE true" } else { "FROM json_array_elements(CAST(? AS json))" };
        Ok(sql!(table, to_json(rows)?))
    }

    fn is_among(&self, numbers: &[i64]) -> Result<Sql> {
        let list = to_json(&numbers)?;
        Ok(if self.is_sqlite {
            sql!("IN (SELECT value FROM json_each(?))", list)
        } else {
            sql!("= ANY (CAST(translate(?, '[]', '{}') AS BIGINT[]))", list)
        })
    }
}

pub(crate) async fn erase_batch_entries(connection: &mut AnyConnection, batch_id: &str) -> Result<()> {
    index::erase(connection, sql!("batch_id = ?", batch_id)).await.map(drop)
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(|error| sqlx::Error::Encode(error.into()))?)
}
