//! A list of the batches whose blobs a crash could orphan.
//!
//! Comparing the blob store with the batches would find orphans too, but would erase every file as soon as Tolka is
//! pointed at another database.

use sqlx::Row;

use crate::sql::get_count;
use crate::{Result, Store, now};

impl Store {
    /// Call this before a batch's blobs and its row get out of step.
    pub async fn mark_loose(&self, batch_id: &str) -> Result<()> {
        let insert = sql!(
            "INSERT INTO loose_blobs (batch_id, since) VALUES (?, ?)
             ON CONFLICT (batch_id) DO UPDATE SET since = excluded.since",
            batch_id,
            now()
        );
        insert.execute(&mut *self.connection().await?).await.map(drop)
    }

    pub async fn unmark_loose(&self, batch_id: &str) -> Result<()> {
        let delete = sql!("DELETE FROM loose_blobs WHERE batch_id = ?", batch_id);
        delete.execute(&mut *self.connection().await?).await.map(drop)
    }

    /// The ids that were marked up to this time, each with whether its batch exists.
    pub async fn loose_batches(&self, until: i64) -> Result<Vec<(String, bool)>> {
        let select = sql!(
            "SELECT batch_id, (SELECT COUNT(*) FROM batches WHERE id = batch_id) AS found
             FROM loose_blobs WHERE since <= ?",
            until
        );
        let rows = select.rows(&mut *self.connection().await?).await?;
        rows.iter().map(|row| Ok((row.try_get("batch_id")?, get_count(row, "found")? > 0))).collect()
    }
}
