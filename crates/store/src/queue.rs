//! The work queue. A worker holds a task for a limited time, under a token that fences out earlier holders.

use std::time::Duration;

use sqlx::Row;

use crate::batches::read_batch;
use crate::sql::{Sql, get_count};
use crate::{Batch, Caller, Result, Store, new_id, now};

pub(crate) const MERGE_POSITION: i64 = -1;

/// The tasks that a worker will take.
#[derive(Clone)]
pub struct Wanted {
    /// The names of the engines that it can run.
    pub engines: Vec<String>,
    pub merges: bool,
    /// Only this batch. With `None`, every batch that is not attached to a run.
    pub batch: Option<String>,
}

pub enum Task {
    Translate {
        language: String,
        segments: String,
        /// What was finished before the batch was stopped.
        targets: Option<String>,
    },
    /// The last step, once every chunk is stored.
    Merge,
}

#[derive(Clone)]
pub struct Lease {
    /// The batch as it was when the lease began.
    pub batch: Batch,
    pub token: String,
    /// 1, unless earlier holders died or stalled.
    pub attempt: u64,
    pub(crate) position: i64,
}

impl Lease {
    /// The `WHERE` clause that finds the task while this lease is its latest.
    pub(crate) fn where_held(&self) -> Sql {
        sql!("WHERE batch_id = ? AND position = ? AND lease = ?", &self.batch.id, self.position, &self.token)
    }
}

impl Store {
    /// Takes the next free task. Workspaces take turns, and within one, low positions go first, so that a short batch
    /// never waits for a long one.
    pub async fn lease(&self, wanted: &Wanted, duration: Duration) -> Result<Option<(Lease, Task)>> {
        let token = new_id("lease");
        let is_free = || {
            sql!("leased_until <= ? AND (engine IN", now())
                .then(Sql::list(&wanted.engines))
                .then(sql!(if wanted.merges { "OR engine IS NULL)" } else { ")" }))
        };
        let whose = match &wanted.batch {
            Some(id) => sql!("AND batch_id = ?", id),
            None => sql!(
                "AND attached = 0 AND workspace_id = (SELECT id FROM workspaces WHERE EXISTS (
                    SELECT 1 FROM tasks WHERE workspace_id = workspaces.id AND attached = 0 AND"
            )
            .then(is_free())
            .then(sql!(") ORDER BY last_turn LIMIT 1)")),
        };
        let update = sql!(
            "UPDATE tasks SET lease = ?, leased_until = ?, attempts = attempts + 1 WHERE (batch_id, position) = (
                SELECT batch_id, position FROM tasks WHERE",
            &token,
            expiry(duration),
        )
        .then(is_free())
        .then(whose)
        .then(sql!("ORDER BY position, batch_id LIMIT 1"))
        .then(sql!(if self.is_sqlite { "" } else { "FOR UPDATE SKIP LOCKED" }))
        .then(sql!(") RETURNING batch_id, position, attempts, workspace_id"));
        let mut connection = self.connection().await?;
        let Some(task) = update.row(&mut connection).await? else { return Ok(None) };
        if wanted.batch.is_none() {
            // The row is written only when the turn passes on, so one busy workspace is no bottleneck.
            let pass_on = sql!(
                "UPDATE workspaces SET last_turn = (SELECT MAX(last_turn) + 1 FROM workspaces) WHERE id = ?
                 AND EXISTS (SELECT 1 FROM workspaces other WHERE other.id <> workspaces.id
                    AND other.last_turn >= workspaces.last_turn)",
                task.try_get::<String, _>("workspace_id")?
            );
            pass_on.execute(&mut connection).await?;
        }
        let (batch_id, position): (String, i64) = (task.try_get("batch_id")?, task.try_get("position")?);
        let attempt = get_count(&task, "attempts")?;

        let select = sql!(
            "SELECT batches.*, language, segments, targets FROM batches
             LEFT JOIN chunks ON chunks.batch_id = id AND chunks.position = ?
             LEFT JOIN targets ON targets.batch_id = id AND targets.position = chunks.position
             WHERE id = ?",
            position,
            batch_id,
        );
        // The batch may have been deleted since.
        let Some(row) = select.row(&mut connection).await? else { return Ok(None) };
        let task = match position {
            MERGE_POSITION => Task::Merge,
            _ => Task::Translate {
                language: row.try_get("language")?,
                segments: row.try_get("segments")?,
                targets: row.try_get("targets")?,
            },
        };
        Ok(read_batch(Some(row))?.map(|batch| (Lease { batch, token, attempt, position }, task)))
    }

    /// Extends a lease. `false` if it is lost: another worker took the task, or the batch was cancelled.
    pub async fn heartbeat(&self, lease: &Lease, duration: Duration) -> Result<bool> {
        let update = sql!("UPDATE tasks SET leased_until = ?", expiry(duration)).then(lease.where_held());
        Ok(update.execute(&mut *self.connection().await?).await? == 1)
    }

    /// Hands a task back untried, as when the worker shuts down.
    pub async fn release(&self, lease: &Lease) -> Result<()> {
        let update = sql!("UPDATE tasks SET lease = NULL, leased_until = 0, attempts = attempts - 1");
        update.then(lease.where_held()).execute(&mut *self.connection().await?).await.map(drop)
    }

    /// Frees a batch's tasks without waiting for their leases to run out, for a caller who knows the holder is dead.
    pub async fn revoke_leases(&self, caller: &Caller, batch_id: &str) -> Result<()> {
        let update = sql!(
            "UPDATE tasks SET lease = NULL, leased_until = 0, attempts = 0 WHERE batch_id = (SELECT id FROM batches"
        );
        let update = update.then(caller.where_batch(batch_id)).then(sql!(")"));
        update.execute(&mut *self.connection().await?).await.map(drop)
    }
}

fn expiry(duration: Duration) -> i64 {
    now() + duration.as_millis() as i64
}
