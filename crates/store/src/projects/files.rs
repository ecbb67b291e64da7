//! A project's files, of which the latest version is kept.

use sqlx::Row;

use super::{Project, ProjectChange};
use crate::account::Action;
use crate::sql::get_count;
use crate::{Result, Store, now};

#[derive(Debug, Clone)]
pub struct ProjectFile {
    pub id: String,
    pub name: String,
    pub version: u64,
    /// The prefix of this version's blob.
    pub blob_id: String,
    pub string_count: u64,
    pub updated_at: i64,
}

impl Store {
    /// Oldest first.
    pub async fn project_files(&self, project: &Project) -> Result<Vec<ProjectFile>> {
        let select = sql!("SELECT * FROM project_files WHERE project_id = ? ORDER BY id", &project.id);
        let rows = select.rows(&mut *self.connection().await?).await?;
        let files = rows.iter().map(|row| {
            Ok(ProjectFile {
                id: row.try_get("id")?,
                name: row.try_get("name")?,
                version: get_count(row, "version")?,
                blob_id: row.try_get("blob_id")?,
                string_count: get_count(row, "string_count")?,
                updated_at: row.try_get("updated_at")?,
            })
        });
        files.collect()
    }
}

impl ProjectChange {
    /// Adds a file or its next version. The blob of the version before becomes loose, and this one's no longer is.
    pub async fn put_file(&mut self, file: &ProjectFile) -> Result<()> {
        self.loosen_blob(file).await?;
        sql!("DELETE FROM loose_blobs WHERE batch_id = ?", &file.blob_id).execute(&mut self.transaction).await?;
        let upsert = sql!(
            "INSERT INTO project_files (project_id, id, name, version, blob_id, string_count, updated_at)
             VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (project_id, id) DO UPDATE SET version = excluded.version,
                blob_id = excluded.blob_id, string_count = excluded.string_count, updated_at = excluded.updated_at",
            &self.project_id,
            &file.id,
            &file.name,
            file.version,
            &file.blob_id,
            file.string_count,
            file.updated_at,
        );
        upsert.execute(&mut self.transaction).await?;
        self.record(Action::ProjectUpdated, &format!("{} version {}", file.id, file.version)).await
    }

    /// Takes its strings along, and leaves its blob loose.
    pub async fn remove_file(&mut self, file: &ProjectFile) -> Result<()> {
        self.loosen_blob(file).await?;
        let delete = sql!("DELETE FROM project_files WHERE project_id = ? AND id = ?", &self.project_id, &file.id);
        delete.execute(&mut self.transaction).await?;
        self.record(Action::ProjectUpdated, &format!("{} removed", file.id)).await
    }

    async fn loosen_blob(&mut self, file: &ProjectFile) -> Result<()> {
        let insert = sql!(
            "INSERT INTO loose_blobs (batch_id, since)
             SELECT blob_id, ? FROM project_files WHERE project_id = ? AND id = ?",
            now(),
            &self.project_id,
            &file.id,
        );
        insert.execute(&mut self.transaction).await.map(drop)
    }
}
