//! Projects and their members.
//!
//! Only finding a project or a job takes a [`Caller`]. The other queries take what was found.

mod change;
mod files;
mod jobs;
mod rounds;
mod slots;
mod strings;

pub use change::ProjectChange;
pub use files::ProjectFile;
pub use jobs::{Job, JobEdit, JobFilter, JobStatus};
pub use rounds::{Claim, Round};
pub use slots::{Slot, SlotFilter, StringState, Translation};
pub use strings::{ProjectString, StringFilter};

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use crate::account::{Action, Event};
use crate::sql::{Sql, get_count, insert_all, texts};
use crate::{Caller, Result, Store};

#[derive(Debug, Clone)]
pub struct Project {
    pub id: String,
    pub name: String,
    pub source_language: String,
    pub target_languages: Vec<String>,
    pub revision: u64,
    pub created_by: String,
    pub created_at: i64,
}

impl Store {
    pub async fn create_project(&self, caller: &Caller, project: &Project, members: &[String]) -> Result<()> {
        let insert = sql!(
            "INSERT INTO projects (id, workspace_id, name, source_language, target_languages, created_by, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            &project.id,
            &caller.workspace,
            &project.name,
            &project.source_language,
            project.target_languages.join(" "),
            &project.created_by,
            project.created_at,
        );
        let mut transaction = self.begin().await?;
        insert.execute(&mut transaction).await?;
        replace_members(&mut transaction, &project.id, members).await?;
        event(caller, &project.id, Action::ProjectCreated, "").append(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn project(&self, caller: &Caller, id: &str) -> Result<Option<Project>> {
        let select = visible_projects(caller).then(sql!("AND id = ?", id));
        select.row(&mut *self.connection().await?).await?.as_ref().map(read_project).transpose()
    }

    /// Newest first.
    pub async fn projects(&self, caller: &Caller, older_than: Option<&str>, limit: u64) -> Result<Vec<Project>> {
        let select = visible_projects(caller).filter("AND id < ?", older_than);
        let select = select.then(sql!("ORDER BY id DESC LIMIT ?", limit));
        select.rows(&mut *self.connection().await?).await?.iter().map(read_project).collect()
    }

    pub async fn project_members(&self, project: &Project) -> Result<Vec<String>> {
        let select = sql!("SELECT user_id FROM project_members WHERE project_id = ? ORDER BY user_id", &project.id);
        texts(select, &mut *self.connection().await?).await
    }
}

fn visible_projects(caller: &Caller) -> Sql {
    sql!("SELECT * FROM (SELECT projects.*, id AS project_id FROM projects) AS named WHERE").then(caller.can_see())
}

fn read_project(row: &AnyRow) -> Result<Project> {
    Ok(Project {
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        source_language: row.try_get("source_language")?,
        target_languages: read_languages(row)?,
        revision: get_count(row, "revision")?,
        created_by: row.try_get("created_by")?,
        created_at: row.try_get("created_at")?,
    })
}

fn read_languages(row: &AnyRow) -> Result<Vec<String>> {
    Ok(row.try_get::<String, _>("target_languages")?.split(' ').map(str::to_owned).collect())
}

async fn replace_members(connection: &mut AnyConnection, project_id: &str, members: &[String]) -> Result<()> {
    sql!("DELETE FROM project_members WHERE project_id = ?", project_id).execute(connection).await?;
    let head = "INSERT INTO project_members (project_id, user_id) VALUES";
    insert_all(connection, head, members, |user| sql!("(?, ?)", project_id, user), "ON CONFLICT DO NOTHING").await
}

fn event(caller: &Caller, project_id: &str, action: Action, detail: &str) -> Event {
    Event { project: Some(project_id.to_owned()), ..Event::by(caller, action, detail) }
}
