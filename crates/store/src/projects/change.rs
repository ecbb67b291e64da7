//! The one way to change a project: a transaction that begins only if nothing has changed since the project was read.
//!
//! So whatever was worked out from reads after that one, outside any transaction, still holds when it is written.

use sqlx::{Any, Transaction};

use super::{Project, event, replace_members};
use crate::account::Action;
use crate::{Caller, Result, Store};

pub struct ProjectChange {
    pub(super) transaction: Transaction<'static, Any>,
    pub(super) caller: Caller,
    pub(super) project_id: String,
}

impl Store {
    /// `None` if the project has changed since it was read: read it again and start over.
    pub async fn change_project(&self, caller: &Caller, project: &Project) -> Result<Option<ProjectChange>> {
        let mut transaction = self.begin().await?;
        let update = sql!(
            "UPDATE projects SET revision = revision + 1 WHERE id = ? AND revision = ?",
            &project.id,
            project.revision
        );
        if update.execute(&mut transaction).await? == 0 {
            transaction.rollback().await?;
            return Ok(None);
        }
        Ok(Some(ProjectChange { transaction, caller: caller.clone(), project_id: project.id.clone() }))
    }
}

impl ProjectChange {
    pub async fn describe(&mut self, name: &str, target_languages: &[String]) -> Result<()> {
        let update = sql!(
            "UPDATE projects SET name = ?, target_languages = ? WHERE id = ?",
            name,
            target_languages.join(" "),
            &self.project_id
        );
        update.execute(&mut self.transaction).await?;
        self.record(Action::ProjectUpdated, "settings").await
    }

    pub async fn set_members(&mut self, members: &[String]) -> Result<()> {
        replace_members(&mut self.transaction, &self.project_id, members).await?;
        self.record(Action::ProjectUpdated, "members").await
    }

    /// Its files and batches go first, since they have blobs.
    pub async fn delete(mut self) -> Result<()> {
        sql!("DELETE FROM projects WHERE id = ?", &self.project_id).execute(&mut self.transaction).await?;
        self.record(Action::ProjectDeleted, "").await?;
        self.commit().await
    }

    pub async fn record(&mut self, action: Action, detail: &str) -> Result<()> {
        event(&self.caller, &self.project_id, action, detail).append(&mut self.transaction).await
    }

    pub async fn commit(self) -> Result<()> {
        Ok(self.transaction.commit().await?)
    }
}
