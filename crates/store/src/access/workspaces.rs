//! Workspaces, which keep the batches, keys and credits of one team apart from another's.

use sqlx::Row;

use crate::{Result, Store, new_id};

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Workspace {
    pub id: String,
    pub name: String,
}

impl Store {
    /// The id of the workspace with this name.
    pub async fn workspace_id(&self, name: &str) -> Result<Option<String>> {
        let row = sql!("SELECT id FROM workspaces WHERE name = ?", name).row(&mut *self.connection().await?).await?;
        Ok(row.map(|row| row.try_get("id")).transpose()?)
    }

    /// Adds a workspace and returns its id, or `None` if the name is taken.
    pub async fn create_workspace(&self, name: &str) -> Result<Option<String>> {
        let id = new_id("wsp");
        let insert = sql!("INSERT INTO workspaces (id, name) VALUES (?, ?) ON CONFLICT DO NOTHING", &id, name);
        Ok((insert.execute(&mut *self.connection().await?).await? == 1).then_some(id))
    }

    /// Oldest first, from behind the id `after`. With `only`, just the workspace of that id.
    pub async fn workspaces(&self, only: Option<&str>, after: Option<&str>, limit: u64) -> Result<Vec<Workspace>> {
        let select = sql!("SELECT * FROM workspaces WHERE id > ?", after.unwrap_or_default())
            .filter("AND id = ?", only)
            .then(sql!("ORDER BY id LIMIT ?", limit));
        let rows = select.rows(&mut *self.connection().await?).await?;
        rows.iter().map(|row| Ok(Workspace { id: row.try_get("id")?, name: row.try_get("name")? })).collect()
    }
}
