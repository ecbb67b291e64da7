//! A batch's segments and their targets, stored by the chunk.

use sqlx::{AnyConnection, Row};

use crate::sql::get_count;
use crate::{Caller, Result, Store};

pub struct NewChunk {
    pub language: String,
    /// The words that the engine will be given.
    pub words: u64,
    pub segments: String,
}

pub struct Chunk {
    pub position: u64,
    pub language: String,
    pub segments: String,
    /// `None` until the chunk is translated.
    pub targets: Option<String>,
    /// Of the targets. 0 while there are none.
    pub version: u64,
}

#[derive(Default)]
pub struct ChunkFilter {
    pub language: Option<String>,
    pub only_pending: bool,
    pub with_flagged: bool,
    pub with_failed: bool,
    pub with_reviewed: bool,
    /// A piece of the segments' document.
    pub holding: Option<String>,
}

impl Store {
    /// The first chunk at or after `position` that passes the filter.
    pub async fn next_chunk(
        &self,
        caller: &Caller,
        batch_id: &str,
        position: u64,
        filter: &ChunkFilter,
    ) -> Result<Option<Chunk>> {
        let select = sql!(
            "SELECT position, language, segments, targets, COALESCE(version, 0) AS version
             FROM chunks LEFT JOIN targets USING (batch_id, position)
             WHERE position >= ? AND batch_id = (SELECT id FROM batches",
            position
        )
        .then(caller.where_batch(batch_id))
        .then(sql!(")"))
        .filter("AND language = ?", filter.language.as_ref())
        .filter("AND flagged > ?", filter.with_flagged.then_some(0_u64))
        .filter("AND failed > ?", filter.with_failed.then_some(0_u64))
        .filter("AND reviewed > ?", filter.with_reviewed.then_some(0_u64))
        .filter(
            if self.is_sqlite { "AND instr(segments, ?) > 0" } else { "AND strpos(segments, ?) > 0" },
            filter.holding.as_ref(),
        )
        .then(sql!(if filter.only_pending { "AND COALESCE(pending, 1) > 0" } else { "" }))
        .then(sql!("ORDER BY position LIMIT 1"));
        let Some(row) = select.row(&mut *self.connection().await?).await? else { return Ok(None) };
        Ok(Some(Chunk {
            position: get_count(&row, "position")?,
            language: row.try_get("language")?,
            segments: row.try_get("segments")?,
            targets: row.try_get("targets")?,
            version: get_count(&row, "version")?,
        }))
    }
}

pub(crate) async fn insert_chunks(connection: &mut AnyConnection, batch_id: &str, chunks: Vec<NewChunk>) -> Result<()> {
    for (position, chunk) in (0_u64..).zip(chunks) {
        let insert = sql!(
            "INSERT INTO chunks (batch_id, position, language, words, segments) VALUES (?, ?, ?, ?, ?)",
            batch_id,
            position,
            chunk.language,
            chunk.words,
            chunk.segments,
        );
        insert.execute(connection).await?;
    }
    Ok(())
}
