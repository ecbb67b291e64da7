//! The append-only log of who did what.

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use crate::sql::{get_count, get_named};
use crate::{Batch, Caller, Result, Store, new_id, now};

named_enum! {
    /// An approval's credits are the quote, and those of a batch's end are what it was charged.
    Action {
        Created = "batch.created",
        Planned = "batch.planned",
        Approved = "batch.approved",
        Completed = "batch.completed",
        Failed = "batch.failed",
        Cancelled = "batch.cancelled",
        Updated = "batch.updated",
        Deleted = "batch.deleted",
        CreditsGranted = "credits.granted",
        ThresholdSet = "credits.threshold_set",
        GlossaryEdited = "glossary.edited",
        GlossaryDeleted = "glossary.deleted",
        KeyCreated = "key.created",
        KeyRevoked = "key.revoked",
        TranslationsSubmitted = "translations.submitted",
        StyleGuideSet = "style_guide.set",
        StyleGuideDeleted = "style_guide.deleted",
        MemoryImported = "memory.imported",
        MemoryDeleted = "memory.deleted",
        UserInvited = "user.invited",
        UserAdded = "user.added",
        UserChanged = "user.changed",
        UserRemoved = "user.removed",
        AppConnected = "app.connected",
        AppDisconnected = "app.disconnected",
        ProjectCreated = "project.created",
        ProjectUpdated = "project.updated",
        ProjectDeleted = "project.deleted",
        JobCreated = "job.created",
        JobUpdated = "job.updated",
    }
}

#[derive(Debug, Clone)]
pub struct Event {
    pub id: String,
    pub workspace: String,
    pub project: Option<String>,
    pub batch: Option<String>,
    pub actor: String,
    pub action: Action,
    pub credits: u64,
    /// Never a document's text or name, which must go when the document is erased.
    pub detail: String,
    pub created_at: i64,
}

#[derive(Debug, Default)]
pub struct EventFilter {
    pub batch: Option<String>,
    pub project: Option<String>,
    pub actor: Option<String>,
    pub from: Option<i64>,
    /// The first moment that is left out.
    pub until: Option<i64>,
    /// Continues below this id.
    pub before: Option<String>,
}

impl Event {
    pub(crate) fn by(caller: &Caller, action: Action, detail: &str) -> Self {
        Self { detail: detail.to_owned(), ..Self::new(&caller.workspace, &caller.actor, action) }
    }

    pub(crate) fn about(batch: &Batch, actor: &str, action: Action, credits: u64) -> Self {
        let (project, id) = (batch.project.clone(), Some(batch.id.clone()));
        Self { project, batch: id, credits, ..Self::new(&batch.workspace, actor, action) }
    }

    fn new(workspace: &str, actor: &str, action: Action) -> Self {
        Self {
            id: new_id("evt"),
            workspace: workspace.to_owned(),
            project: None,
            batch: None,
            actor: actor.to_owned(),
            action,
            credits: 0,
            detail: String::new(),
            created_at: now(),
        }
    }

    pub(crate) async fn append(self, connection: &mut AnyConnection) -> Result<()> {
        let insert = sql!(
            "INSERT INTO events (id, workspace_id, project_id, batch_id, actor, action, credits, detail, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            self.id,
            self.workspace,
            self.project,
            self.batch,
            self.actor,
            self.action.name(),
            self.credits,
            self.detail,
            self.created_at,
        );
        insert.execute(connection).await.map(drop)
    }

    fn read(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            workspace: row.try_get("workspace_id")?,
            project: row.try_get("project_id")?,
            batch: row.try_get("batch_id")?,
            actor: row.try_get("actor")?,
            action: get_named(row, "action")?,
            credits: get_count(row, "credits")?,
            detail: row.try_get("detail")?,
            created_at: row.try_get("created_at")?,
        })
    }
}

impl Store {
    /// Records something that concerns no batch.
    pub async fn record(&self, caller: &Caller, action: Action, detail: &str) -> Result<()> {
        Event::by(caller, action, detail).append(&mut *self.connection().await?).await
    }

    /// Newest first.
    pub async fn events(&self, caller: &Caller, filter: EventFilter, limit: u64) -> Result<Vec<Event>> {
        let select = sql!("SELECT * FROM events WHERE")
            .then(caller.can_see())
            .filter("AND batch_id = ?", filter.batch)
            .filter("AND project_id = ?", filter.project)
            .filter("AND actor = ?", filter.actor)
            .filter("AND created_at >= ?", filter.from)
            .filter("AND created_at < ?", filter.until)
            .filter("AND id < ?", filter.before)
            .then(sql!("ORDER BY id DESC LIMIT ?", limit));
        select.rows(&mut *self.connection().await?).await?.iter().map(Event::read).collect()
    }
}
