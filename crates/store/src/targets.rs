//! Writing a chunk's targets, and keeping its batch's counts equal to the sum over its chunks.

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use crate::account::{Action, Event};
use crate::batches::read_batch;
use crate::lifecycle::advance;
use crate::memory::NewEntry;
use crate::sql::get_count;
use crate::{Batch, Caller, Lease, Result, Status, Store};

/// Segments by outcome.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Counts {
    /// Translated for this batch.
    pub translated: u64,
    /// Took the translation of an equal segment, in the batch or in the memory.
    pub reused: u64,
    /// Translated or reused, with a warning that nobody has accepted.
    pub flagged: u64,
    /// Kept their source text.
    pub failed: u64,
    /// Wait for an assistant or a person, or were not reached before the engine stopped.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub pending: u64,
    /// Accepted by a reviewer.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub reviewed: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Counts {
    pub(crate) fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            translated: get_count(row, "translated")?,
            reused: get_count(row, "reused")?,
            flagged: get_count(row, "flagged")?,
            failed: get_count(row, "failed")?,
            pending: get_count(row, "pending")?,
            reviewed: get_count(row, "reviewed")?,
        })
    }
}

/// All the targets of one chunk.
#[derive(Clone, Default)]
pub struct ChunkTargets {
    pub document: String,
    pub counts: Counts,
    /// Those of the chunk's words that are in pending segments.
    pub pending_words: u64,
}

/// New targets for a chunk, made from those of this version.
pub struct ChunkEdit {
    pub position: u64,
    pub version: u64,
    pub targets: ChunkTargets,
    /// What enters the memory.
    pub entries: Vec<NewEntry>,
}

impl Store {
    /// Stores what an assistant or a person submitted. `None`, and nothing changed, if the batch or one of the chunks
    /// is no longer as it was read.
    pub async fn edit_targets(
        &self,
        caller: &Caller,
        batch_id: &str,
        edits: Vec<ChunkEdit>,
        summary: &str,
    ) -> Result<Option<Batch>> {
        let mut transaction = self.begin().await?;
        let batch = self.lock_batch(&mut transaction, caller.where_batch(batch_id)).await?;
        let Some(batch) = batch.filter(|batch| matches!(batch.status, Status::Translating | Status::Completed)) else {
            return Ok(None);
        };
        let mut remembered = Vec::new();
        for ChunkEdit { position, version, targets, entries } in edits {
            remembered.extend(entries);
            if put_targets(&mut transaction, batch_id, position as i64, targets).await? != version {
                transaction.rollback().await?;
                return Ok(None);
            }
        }
        let event = Event::about(&batch, &caller.actor, Action::TranslationsSubmitted, 0);
        Event { detail: summary.to_owned(), ..event }.append(&mut transaction).await?;
        sql!("UPDATE batches SET edits = edits + 1 WHERE id = ?", batch_id).execute(&mut transaction).await?;
        let advanced = advance(&mut transaction, batch_id).await?;
        self.remember(&mut transaction, &batch, remembered).await?;
        transaction.commit().await?;
        Ok(advanced)
    }

    /// Puts rebuilt files in place of a completed batch's. `None` if someone else has done so first.
    pub async fn replace_results(&self, batch: &Batch, results: String, more_failed: i64) -> Result<Option<Batch>> {
        let update = sql!(
            "UPDATE batches SET results = ?, failed = failed + ? WHERE id = ? AND results = ? RETURNING *",
            results,
            more_failed,
            &batch.id,
            batch.results.as_ref(),
        );
        read_batch(update.row(&mut *self.connection().await?).await?)
    }

    /// The language and the targets of each chunk that has any, in order.
    pub async fn batch_targets(&self, batch: &Batch) -> Result<Vec<(String, String)>> {
        let select = sql!(
            "SELECT language, targets FROM chunks JOIN targets USING (batch_id, position)
             WHERE batch_id = ? ORDER BY position",
            &batch.id
        );
        let rows = select.rows(&mut *self.connection().await?).await?;
        rows.into_iter().map(|row| Ok((row.try_get("language")?, row.try_get("targets")?))).collect()
    }

    /// How the leased batch renders its recurring terms in a language. The first `proposal` to arrive holds for good.
    pub async fn renderings(&self, lease: &Lease, language: &str, proposal: Option<String>) -> Result<Option<String>> {
        let (mut connection, id) = (self.connection().await?, &lease.batch.id);
        if let Some(terms) = proposal {
            let insert = sql!(
                "INSERT INTO renderings (batch_id, language, terms) SELECT id, ?, ? FROM batches WHERE id = ?
                 ON CONFLICT DO NOTHING",
                language,
                terms,
                id
            );
            insert.execute(&mut connection).await?;
        }
        let select = sql!("SELECT terms FROM renderings WHERE batch_id = ? AND language = ?", id, language);
        Ok(select.row(&mut connection).await?.map(|row| row.try_get("terms")).transpose()?)
    }
}

/// Gives the version that it replaced, or 0. The batch must be locked.
pub(crate) async fn put_targets(
    connection: &mut AnyConnection,
    batch_id: &str,
    position: i64,
    ChunkTargets { document, counts, pending_words }: ChunkTargets,
) -> Result<u64> {
    let of_chunk = || sql!("WHERE batch_id = ? AND position = ?", batch_id, position);
    let delete = sql!("DELETE FROM targets").then(of_chunk());
    let returning = sql!("RETURNING version, translated, reused, flagged, failed, pending, reviewed, pending_words");
    let (version, before, words_before) = match delete.then(returning).row(connection).await? {
        Some(row) => {
            (get_count(&row, "version")?, Counts::from_row(&row)?, sql!("?", get_count(&row, "pending_words")?))
        }
        None => (0, Counts::default(), sql!("(SELECT words FROM chunks").then(of_chunk()).then(sql!(")"))),
    };
    let Counts { translated, reused, flagged, failed, pending, reviewed } = counts;
    let insert = sql!(
        "INSERT INTO targets (batch_id, position, version, translated, reused, flagged, failed, pending, reviewed,
            pending_words, targets)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        batch_id,
        position,
        version + 1,
        translated,
        reused,
        flagged,
        failed,
        pending,
        reviewed,
        pending_words,
        document,
    );
    insert.execute(connection).await?;
    let rise = |count: fn(Counts) -> u64| count(counts) as i64 - count(before) as i64;
    let update = sql!(
        "UPDATE batches SET translated = translated + ?, reused = reused + ?, flagged = flagged + ?,
            failed = failed + ?, pending = pending + ?, reviewed = reviewed + ?, words_finished = words_finished - ? +",
        rise(|counts| counts.translated),
        rise(|counts| counts.reused),
        rise(|counts| counts.flagged),
        rise(|counts| counts.failed),
        rise(|counts| counts.pending),
        rise(|counts| counts.reviewed),
        pending_words,
    );
    update.then(words_before).then(sql!("WHERE id = ?", batch_id)).execute(connection).await?;
    Ok(version)
}
