//! The transactions that take a batch from approval to its end, each with its credits.
//!
//! Every one of them locks the batch's row first, so they run one at a time for a batch and cannot deadlock.

use sqlx::{AnyConnection, Row};

use crate::account::{Action, Event, holds};
use crate::batches::read_batch;
use crate::memory::{NewEntry, erase_batch_entries};
use crate::queue::MERGE_POSITION;
use crate::sql::Sql;
use crate::targets::put_targets;
use crate::{Batch, Caller, ChunkTargets, Entry, EntryKind, Lease, Result, Status, Store, TokenCounts, now};

pub struct Approval {
    pub plan_revision: u64,
    pub quality: String,
    pub engine: String,
    /// 0 if the engine is free.
    pub words_per_credit: u64,
    /// The quote, which is reserved and never exceeded.
    pub credits: u64,
    /// The targets that each chunk starts with, in order. Without them, every segment is pending.
    pub first_targets: Vec<ChunkTargets>,
    /// The pending segments are submitted, and no worker translates them.
    pub is_awaited: bool,
}

#[derive(Clone, Default)]
pub struct ChunkOutcome {
    pub targets: ChunkTargets,
    /// What enters the memory.
    pub entries: Vec<NewEntry>,
    /// The words to pay for: those of the segments that the engine translated under this lease.
    pub words: u64,
    pub tokens: TokenCounts,
    /// The error that cut the work short, and stops the batch.
    pub stopped: Option<String>,
}

pub enum Ending {
    /// `kept` counts the translations that the merge could not write, which are added to the failed segments.
    Completed { results: String, kept: u64 },
    /// The chunks in flight may finish first. Finished work stays charged, and the batch can be reopened.
    Stopped { error: String },
    /// No file can be made, so all charges are given back.
    Refunded { error: String },
}

impl Store {
    /// Reserves the credits and enqueues the chunks. `None` unless the batch awaits approval at that revision.
    pub async fn approve(&self, caller: &Caller, id: &str, approval: Approval) -> Result<Option<Batch>> {
        let update = sql!(
            "UPDATE batches SET status = 'translating', quality = ?, engine = ?, words_per_credit = ?,
                credits_reserved = ?, approved_by = ?, approved_at = ?, attached = attached * ?",
            approval.quality,
            &approval.engine,
            approval.words_per_credit,
            approval.credits,
            &caller.actor,
            now(),
            // The run that made it does not stay for the submissions.
            !approval.is_awaited,
        )
        .then(caller.where_batch(id))
        .then(sql!("AND status = 'awaiting_approval' AND plan_revision = ? RETURNING *", approval.plan_revision));
        let mut transaction = self.begin().await?;
        let Some(batch) = read_batch(update.row(&mut transaction).await?)? else { return Ok(None) };
        holds::reserve(&mut transaction, &batch, self.for_update()).await?;
        Event::about(&batch, &caller.actor, Action::Approved, approval.credits).append(&mut transaction).await?;
        Entry::new(EntryKind::Reserve, approval.credits).append(&mut transaction, &batch).await?;
        for (position, targets) in (0..).zip(approval.first_targets) {
            put_targets(&mut transaction, id, position, targets).await?;
        }
        if !approval.is_awaited {
            let enqueue = sql!(
                "INSERT INTO tasks (batch_id, position, workspace_id, engine, attached)
                 SELECT batch_id, position, ?, ?, ? FROM chunks LEFT JOIN targets USING (batch_id, position)
                 WHERE batch_id = ? AND COALESCE(pending, 1) > 0",
                &batch.workspace,
                approval.engine,
                batch.attached,
                id,
            );
            enqueue.execute(&mut transaction).await?;
        }
        let batch = advance(&mut transaction, id).await?;
        transaction.commit().await?;
        Ok(batch)
    }

    /// Stores a chunk's targets together with their charge. `false`, and nothing stored, if the lease is lost.
    pub async fn store_chunk(&self, lease: &Lease, outcome: ChunkOutcome) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let Some(batch) = self.take_task(&mut transaction, lease).await? else { return Ok(false) };
        let ChunkOutcome { targets, entries, words, tokens, stopped } = outcome;
        put_targets(&mut transaction, &batch.id, lease.position, targets).await?;
        let select = sql!("SELECT language FROM chunks WHERE batch_id = ? AND position = ?", &batch.id, lease.position);
        let chunk = select.row(&mut transaction).await?.ok_or(sqlx::Error::RowNotFound)?;

        // Rounding up on the running total makes the chunks' charges add up to the quote.
        let due = match batch.words_per_credit {
            0 => 0,
            rate => (batch.words_translated + words).div_ceil(rate),
        };
        let credits = (due - batch.credits_charged).min(batch.credits_reserved);
        let charge = Entry { kind: EntryKind::Charge, credits, words, language: chunk.try_get("language")?, tokens };
        charge.append(&mut transaction, &batch).await?;
        holds::settle(&mut transaction, &batch, credits).await?;
        let update = sql!(
            "UPDATE batches SET credits_charged = credits_charged + ?, credits_reserved = credits_reserved - ?,
                words_translated = words_translated + ?, input_tokens = input_tokens + ?,
                cached_tokens = cached_tokens + ?, output_tokens = output_tokens + ?
             WHERE id = ?",
            credits,
            credits,
            words,
            tokens.input,
            tokens.cached_input,
            tokens.output,
            &batch.id,
        );
        update.execute(&mut transaction).await?;
        if let Some(error) = stopped {
            stop(&mut transaction, &batch, error).await?;
        }
        advance(&mut transaction, &batch.id).await?;
        self.remember(&mut transaction, &batch, entries).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Ends the leased batch. `false`, and nothing changed, if the lease is lost.
    pub async fn end_batch(&self, lease: &Lease, ending: Ending) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let Some(batch) = self.take_task(&mut transaction, lease).await? else { return Ok(false) };
        match ending {
            Ending::Completed { results, kept } => {
                let changes = sql!(", results = ?, failed = failed + ?", results, kept);
                close(&mut transaction, &batch, batch.payer(), Status::Completed, changes).await?
            }
            Ending::Stopped { error } => {
                stop(&mut transaction, &batch, error).await?;
                advance(&mut transaction, &batch.id).await?
            }
            Ending::Refunded { error } => {
                holds::release(&mut transaction, &batch, true).await?;
                let refund = Entry::new(EntryKind::Refund, batch.credits_charged);
                Entry { words: batch.words_translated, ..refund }.append(&mut transaction, &batch).await?;
                let changes = sql!(", error = ?, credits_charged = 0", error);
                close(&mut transaction, &batch, batch.payer(), Status::Failed, changes).await?
            }
        };
        transaction.commit().await?;
        Ok(true)
    }

    /// Drops the remaining work and releases its credits. A batch that has ended stays as it is.
    pub async fn cancel(&self, caller: &Caller, id: &str) -> Result<Option<Batch>> {
        let mut transaction = self.begin().await?;
        let batch = self.cancel_within(&mut transaction, caller, id).await?;
        transaction.commit().await?;
        Ok(batch)
    }

    /// Cancels and erases a batch, leaving only its ledger entries and events. `false` if the caller has no such batch.
    /// Follow it with [`Store::scrub`].
    pub async fn delete_batch(&self, caller: &Caller, id: &str) -> Result<bool> {
        self.erase_batch(caller, id, false).await
    }

    /// Like [`Store::delete_batch`], but what the batch added to the memory may stay.
    pub async fn erase_batch(&self, caller: &Caller, id: &str, keeps_memory: bool) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let Some(batch) = self.cancel_within(&mut transaction, caller, id).await? else { return Ok(false) };
        Event::about(&batch, &caller.actor, Action::Deleted, 0).append(&mut transaction).await?;
        sql!("DELETE FROM batches WHERE id = ?", id).execute(&mut transaction).await?;
        if !keeps_memory {
            erase_batch_entries(&mut transaction, id).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    async fn cancel_within(&self, connection: &mut AnyConnection, caller: &Caller, id: &str) -> Result<Option<Batch>> {
        match self.lock_batch(connection, caller.where_batch(id)).await? {
            Some(batch) if !batch.status.is_finished() => {
                close(connection, &batch, &caller.actor, Status::Cancelled, sql!("")).await
            }
            batch => Ok(batch),
        }
    }

    /// Removes the task from the queue and returns its batch, if the lease still holds.
    async fn take_task(&self, connection: &mut AnyConnection, lease: &Lease) -> Result<Option<Batch>> {
        let batch = self.lock_batch(connection, sql!("WHERE id = ?", &lease.batch.id)).await?;
        let deleted = sql!("DELETE FROM tasks").then(lease.where_held()).execute(connection).await?;
        Ok(batch.filter(|_| deleted == 1))
    }

    pub(crate) async fn lock_batch(&self, connection: &mut AnyConnection, which: Sql) -> Result<Option<Batch>> {
        read_batch(sql!("SELECT * FROM batches").then(which).then(self.for_update()).row(connection).await?)
    }

    /// SQLite's transactions already hold the only write lock.
    fn for_update(&self) -> Sql {
        sql!(if self.is_sqlite { "" } else { "FOR UPDATE" })
    }
}

/// Records the first error, and drops the tasks that nobody is working on.
async fn stop(connection: &mut AnyConnection, batch: &Batch, error: String) -> Result<()> {
    sql!("UPDATE batches SET error = COALESCE(error, ?) WHERE id = ?", error, &batch.id).execute(connection).await?;
    sql!("DELETE FROM tasks WHERE batch_id = ? AND leased_until <= ?", &batch.id, now()).execute(connection).await?;
    Ok(())
}

/// Once a running batch has no task left, it fails if it was stopped, and is merged if no segment is pending.
pub(crate) async fn advance(connection: &mut AnyConnection, batch_id: &str) -> Result<Option<Batch>> {
    let select = sql!(
        "SELECT *, (SELECT position FROM tasks WHERE batch_id = batches.id LIMIT 1) AS task FROM batches WHERE id = ?",
        batch_id
    );
    let row = select.row(connection).await?;
    let task: Option<i64> = row.as_ref().map_or(Ok(None), |row| row.try_get("task"))?;
    match read_batch(row)? {
        Some(batch) if task.is_some() || batch.status != Status::Translating => Ok(Some(batch)),
        Some(batch) if batch.error.is_some() => {
            close(connection, &batch, batch.payer(), Status::Failed, sql!("")).await
        }
        Some(batch) if batch.counts.pending == 0 => {
            let insert = sql!("INSERT INTO tasks (batch_id, position, workspace_id, attached)");
            insert
                .then(sql!("VALUES (?, ?, ?, ?)", batch_id, MERGE_POSITION, &batch.workspace, batch.attached))
                .execute(connection)
                .await?;
            Ok(Some(batch))
        }
        batch => Ok(batch),
    }
}

async fn close(
    connection: &mut AnyConnection,
    batch: &Batch,
    actor: &str,
    status: Status,
    changes: Sql,
) -> Result<Option<Batch>> {
    sql!("DELETE FROM tasks WHERE batch_id = ?", &batch.id).execute(connection).await?;
    holds::release(connection, batch, false).await?;
    Entry::new(EntryKind::Release, batch.credits_reserved).append(connection, batch).await?;
    let update = sql!("UPDATE batches SET status = ?, finished_at = ?, credits_reserved = 0", status.name(), now());
    let update = update.then(changes).then(sql!("WHERE id = ? RETURNING *", &batch.id));
    let Some(closed) = read_batch(update.row(connection).await?)? else { return Ok(None) };
    let action = match status {
        Status::Completed => Action::Completed,
        Status::Cancelled => Action::Cancelled,
        _ => Action::Failed,
    };
    Event::about(&closed, actor, action, closed.credits_charged).append(connection).await?;
    Ok(Some(closed))
}
