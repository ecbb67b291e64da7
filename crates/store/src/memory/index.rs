//! The buckets of the fuzzy index, and the record of which entries are in them. The service decides what they hold.

use std::collections::HashMap;
use std::ops::Range;

use sqlx::{AnyConnection, Row};

use super::Entries;
use crate::sql::{Sql, get_count};
use crate::{Result, Store};

pub const BLOCK_ENTRIES: i64 = 1 << 16;
/// In each block.
pub const BUCKETS: i64 = 1 << 14;
/// A bucket of this size takes no more: what so many texts share does not tell them apart.
pub const FULL_BUCKET_BYTES: usize = 6 << 10;

pub struct IndexState {
    pub blocks: i64,
    /// The ids that are not indexed. Each range lies within one block.
    pub pending: Vec<Range<i64>>,
    erasures: i64,
}

impl Store {
    pub async fn index_state(&self) -> Result<IndexState> {
        let select = sql!(
            "SELECT next_id, erasures,
                (SELECT COALESCE(string_agg(block || ' ' || indexed_until, ' '), '') FROM memory_blocks)
             FROM memory_counters"
        );
        let row = self.look_up(select).await?.ok_or(sqlx::Error::RowNotFound)?;
        let (next_id, erasures, progress): (i64, i64, String) = (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?);
        let numbers: Vec<i64> = progress.split(' ').filter_map(|number| number.parse().ok()).collect();
        let indexed: HashMap<_, _> = numbers.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        let blocks = (next_id + BLOCK_ENTRIES - 1) / BLOCK_ENTRIES;
        let pending = (0..blocks).map(|block| {
            indexed.get(&block).copied().unwrap_or(block * BLOCK_ENTRIES)..next_id.min((block + 1) * BLOCK_ENTRIES)
        });
        Ok(IndexState { blocks, pending: pending.filter(|ids| !ids.is_empty()).collect(), erasures })
    }

    /// Of all workspaces.
    pub async fn entries_to_index(&self, ids: Range<i64>) -> Result<Entries> {
        self.select_entries(sql!("id >= ? AND id < ?", ids.start, ids.end)).await
    }

    /// Appends to buckets the postings of one of `state`'s pending ranges. Nothing happens if another process has
    /// done so first, or has erased entries since.
    pub async fn extend_index(&self, state: &IndexState, ids: Range<i64>, postings: &[(i64, String)]) -> Result<()> {
        let (mut transaction, block) = (self.begin().await?, ids.start / BLOCK_ENTRIES);
        let lock = sql!("UPDATE memory_counters SET erasures = erasures WHERE erasures = ?", state.erasures);
        let advance = sql!(
            "INSERT INTO memory_blocks (block, indexed_until) VALUES (?, ?) ON CONFLICT (block)
             DO UPDATE SET indexed_until = excluded.indexed_until WHERE memory_blocks.indexed_until = ?",
            block,
            ids.end,
            ids.start,
        );
        if lock.execute(&mut transaction).await? == 1 && advance.execute(&mut transaction).await? == 1 {
            let append =
                sql!("INSERT INTO memory_buckets (bucket, postings) SELECT CAST(value ->> 0 AS BIGINT), value ->> 1")
                    .then(self.rows_of(&postings)?)
                    .then(sql!(
                        "ON CONFLICT (bucket) DO UPDATE SET postings = memory_buckets.postings || excluded.postings
                     WHERE length(memory_buckets.postings) < ?",
                        FULL_BUCKET_BYTES as u64
                    ));
            append.execute(&mut transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// A line for each bucket that exists: its number, a space and its postings.
    pub async fn buckets(&self, buckets: &[i64]) -> Result<String> {
        let select =
            sql!("SELECT COALESCE(string_agg(bucket || ' ' || postings, '\n'), '') FROM memory_buckets WHERE bucket");
        self.lines(select.then(self.is_among(buckets)?)).await
    }
}

/// Deletes entries, and counts the whole ones. Their postings could confirm a guess at their text, so their blocks are indexed afresh.
pub(super) async fn erase(connection: &mut AnyConnection, which: Sql) -> Result<u64> {
    sql!("UPDATE memory_counters SET erasures = erasures + 1").execute(connection).await?;
    let select = sql!("SELECT id / ?, CAST(SUM(1 - is_sentence) AS BIGINT) AS whole FROM memory WHERE", BLOCK_ENTRIES);
    let mut erased = 0;
    for row in select.then(which.clone()).then(sql!("GROUP BY 1")).rows(connection).await? {
        erased += get_count(&row, "whole")?;
        let block: i64 = row.try_get(0)?;
        sql!("DELETE FROM memory_blocks WHERE block = ?", block).execute(connection).await?;
        let delete =
            sql!("DELETE FROM memory_buckets WHERE bucket >= ? AND bucket < ?", block * BUCKETS, (block + 1) * BUCKETS);
        delete.execute(connection).await?;
    }
    sql!("DELETE FROM memory WHERE").then(which).execute(connection).await?;
    Ok(erased)
}

/// A writer takes this lock before it touches any entry, so that two of them cannot deadlock.
pub(super) async fn lock(connection: &mut AnyConnection) -> Result<()> {
    sql!("UPDATE memory_counters SET next_id = next_id").execute(connection).await.map(drop)
}
