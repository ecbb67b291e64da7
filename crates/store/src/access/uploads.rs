//! Uploads. Each moves forward through its states, and each state has a deadline.

use sqlx::Row;
use sqlx::any::AnyRow;

use crate::sql::{get_count, get_named, texts};
use crate::{Caller, Result, Store, now};

named_enum! {
    UploadState {
        Awaited = "awaited",
        Arriving = "arriving",
        Complete = "complete",
        /// Its one attempt went wrong.
        Failed = "failed",
        /// Its bytes are gone, because it has expired or become a batch.
        Erased = "erased",
    }
}

#[derive(Debug, Clone)]
pub struct Upload {
    pub id: String,
    pub file_name: String,
    pub size_bytes: u64,
    pub state: UploadState,
    pub expires_at: i64,
}

impl Store {
    pub async fn create_upload(&self, caller: &Caller, upload: &Upload, secret_hash: Option<&str>) -> Result<()> {
        let insert = sql!(
            "INSERT INTO uploads (id, workspace_id, created_by, file_name, size_bytes, secret_hash, state, expires_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            &upload.id,
            &caller.workspace,
            &caller.actor,
            &upload.file_name,
            upload.size_bytes,
            secret_hash,
            upload.state.name(),
            upload.expires_at,
        );
        insert.execute(&mut *self.connection().await?).await.map(drop)
    }

    /// The size of all the uploads that the caller has announced or sent, and not yet used.
    pub async fn pending_upload_bytes(&self, caller: &Caller) -> Result<u64> {
        let select = sql!(
            "SELECT CAST(COALESCE(SUM(size_bytes), 0) AS BIGINT) AS bytes FROM uploads
             WHERE expires_at > ? AND workspace_id = ? AND created_by = ? AND state NOT IN ('failed', 'erased')",
            now(),
            &caller.workspace,
            &caller.actor
        );
        get_count(&select.row(&mut *self.connection().await?).await?.ok_or(sqlx::Error::RowNotFound)?, "bytes")
    }

    /// Only the user or key that began an upload finds it.
    pub async fn upload(&self, caller: &Caller, id: &str) -> Result<Option<Upload>> {
        let select = sql!(
            "SELECT * FROM uploads WHERE id = ? AND workspace_id = ? AND created_by = ?",
            id,
            &caller.workspace,
            &caller.actor
        );
        select.row(&mut *self.connection().await?).await?.as_ref().map(Upload::from_row).transpose()
    }

    pub async fn upload_by_secret(&self, id: &str, secret_hash: &str) -> Result<Option<Upload>> {
        let select = sql!("SELECT * FROM uploads WHERE id = ? AND secret_hash = ?", id, secret_hash);
        select.row(&mut *self.connection().await?).await?.as_ref().map(Upload::from_row).transpose()
    }

    /// Stores the upload's state, size and deadline. `false` if it has left the state `from`, or is past its deadline.
    pub async fn advance_upload(&self, from: UploadState, upload: &Upload) -> Result<bool> {
        let update = sql!(
            "UPDATE uploads SET state = ?, size_bytes = ?, expires_at = ? WHERE id = ? AND state = ? AND expires_at > ?",
            upload.state.name(),
            upload.size_bytes,
            upload.expires_at,
            &upload.id,
            from.name(),
            now(),
        );
        Ok(update.execute(&mut *self.connection().await?).await? == 1)
    }

    /// Records that an upload's bytes are gone, and drops its file's name with them.
    pub async fn mark_upload_erased(&self, id: &str) -> Result<()> {
        let update = sql!("UPDATE uploads SET state = 'erased', file_name = '' WHERE id = ?", id);
        update.execute(&mut *self.connection().await?).await.map(drop)
    }

    /// The ids of the uploads that are past their deadline and may still have bytes.
    pub async fn expired_uploads(&self) -> Result<Vec<String>> {
        let select = sql!("SELECT id FROM uploads WHERE expires_at <= ? AND state <> 'erased'", now());
        texts(select, &mut *self.connection().await?).await
    }

    pub async fn forget_uploads(&self, expired_before: i64) -> Result<()> {
        let delete = sql!("DELETE FROM uploads WHERE state = 'erased' AND expires_at <= ?", expired_before);
        delete.execute(&mut *self.connection().await?).await.map(drop)
    }
}

impl Upload {
    fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            file_name: row.try_get("file_name")?,
            size_bytes: get_count(row, "size_bytes")?,
            state: get_named(row, "state")?,
            expires_at: row.try_get("expires_at")?,
        })
    }
}
