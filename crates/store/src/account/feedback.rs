//! What assistants report to the operator.

use sqlx::Row;

use crate::{Caller, Result, Store, new_id, now};

pub struct Feedback {
    pub id: String,
    pub actor: String,
    pub report: String,
    pub created_at: i64,
}

impl Store {
    /// Gives the new entry's id.
    pub async fn add_feedback(&self, caller: &Caller, report: String) -> Result<String> {
        let id = new_id("fbk");
        let insert = sql!(
            "INSERT INTO feedback (id, workspace_id, actor, report, created_at) VALUES (?, ?, ?, ?, ?)",
            &id,
            &caller.workspace,
            &caller.actor,
            report,
            now(),
        );
        insert.execute(&mut *self.connection().await?).await.map(|_| id)
    }

    /// Newest first, below the id `before`.
    pub async fn feedback(&self, caller: &Caller, before: Option<&str>, limit: u64) -> Result<Vec<Feedback>> {
        let select = sql!("SELECT * FROM feedback WHERE workspace_id = ?", &caller.workspace)
            .filter("AND id < ?", before)
            .then(sql!("ORDER BY id DESC LIMIT ?", limit));
        let rows = select.rows(&mut *self.connection().await?).await?;
        let entries = rows.iter().map(|row| {
            Ok(Feedback {
                id: row.try_get("id")?,
                actor: row.try_get("actor")?,
                report: row.try_get("report")?,
                created_at: row.try_get("created_at")?,
            })
        });
        entries.collect()
    }
}
