//! Batches: creating, planning, finding and renaming them.

use sqlx::Row;
use sqlx::any::AnyRow;

use crate::account::{Action, Event};
use crate::chunks::insert_chunks;
use crate::sql::{containing, get_count, get_named};
use crate::{Caller, Counts, NewChunk, Result, Store, TokenCounts, now};

named_enum! {
    Status {
        Analyzing = "analyzing",
        AwaitingInstructions = "awaiting_instructions",
        AwaitingApproval = "awaiting_approval",
        Translating = "translating",
        Completed = "completed",
        Failed = "failed",
        Cancelled = "cancelled",
    }
}

impl Status {
    pub fn is_running(self) -> bool {
        matches!(self, Self::Analyzing | Self::Translating)
    }

    pub fn is_finished(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }
}

#[derive(Debug, Clone)]
pub struct Batch {
    pub id: String,
    pub workspace: String,
    pub project: Option<String>,
    pub name: String,
    pub file_name: String,
    /// Where the file was read from, if it was on this machine.
    pub source_path: Option<String>,
    pub status: Status,
    pub archived: bool,
    pub attached: bool,
    pub request_hash: String,
    pub settings: String,
    pub plan: String,
    pub plan_revision: u64,
    pub quality: Option<String>,
    pub engine: Option<String>,
    pub words_per_credit: u64,
    pub credits_reserved: u64,
    pub credits_charged: u64,
    pub words_total: u64,
    /// Words of the segments that are no longer pending, failed ones included.
    pub words_finished: u64,
    pub words_translated: u64,
    pub counts: Counts,
    pub tokens: TokenCounts,
    /// Rises with every submission.
    pub edits: u64,
    pub results: Option<String>,
    pub error: Option<String>,
    pub created_by: String,
    pub approved_by: Option<String>,
    pub created_at: i64,
    pub approved_at: Option<i64>,
    pub finished_at: Option<i64>,
}

#[derive(Default)]
pub struct NewBatch {
    pub id: String,
    pub project: Option<String>,
    pub file_name: String,
    pub source_path: Option<String>,
    /// Only a worker that names the batch will take its tasks.
    pub attached: bool,
    pub idempotency_key: Option<String>,
    /// Tells a repeated request from another one with the same key.
    pub request_hash: String,
    /// The upload that its file came from. Each makes one batch.
    pub upload_id: Option<String>,
    /// A batch that is only kept until then is left out of lists.
    pub expires_at: Option<i64>,
}

/// What planning found.
pub struct Planned {
    pub settings: String,
    pub plan: String,
    /// `None` while no target language is known.
    pub chunks: Option<Vec<NewChunk>>,
}

impl Planned {
    fn status(&self) -> Status {
        if self.chunks.is_some() { Status::AwaitingApproval } else { Status::AwaitingInstructions }
    }

    fn words(&self) -> u64 {
        self.chunks.iter().flatten().map(|chunk| chunk.words).sum()
    }
}

#[derive(Default)]
pub struct BatchFilter {
    pub status: Option<Status>,
    pub archived: Option<bool>,
    pub attached: Option<bool>,
    /// Part of the name or the file name, in any letter case.
    pub search: Option<String>,
    pub quality: Option<String>,
    pub created_after: Option<i64>,
    pub created_before: Option<i64>,
    /// The id of the last batch on the page before.
    pub older_than: Option<String>,
}

impl Store {
    /// `None` if the caller has already used the idempotency key or the upload.
    pub async fn create_batch(&self, caller: &Caller, batch: NewBatch, planned: Planned) -> Result<Option<Batch>> {
        let (status, words, revision) = (planned.status(), planned.words(), u64::from(planned.chunks.is_some()));
        let insert = sql!(
            "INSERT INTO batches (id, workspace_id, project_id, name, search_text, file_name, source_path, status,
                attached, idempotency_key, request_hash, settings, plan, plan_revision, words_total, created_by,
                created_at, upload_id, expires_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING *",
            &batch.id,
            &caller.workspace,
            batch.project,
            &batch.file_name,
            batch.file_name.to_lowercase(),
            batch.file_name,
            batch.source_path,
            status.name(),
            batch.attached,
            batch.idempotency_key,
            batch.request_hash,
            planned.settings,
            planned.plan,
            revision,
            words,
            &caller.actor,
            now(),
            batch.upload_id,
            batch.expires_at.unwrap_or(0),
        );
        let mut transaction = self.begin().await?;
        let Some(row) = insert.row(&mut transaction).await? else { return Ok(None) };
        insert_chunks(&mut transaction, &batch.id, planned.chunks.unwrap_or_default()).await?;
        commit_change(transaction, caller, Some(row), Action::Created).await
    }

    /// Replaces the plan. `None` if the batch was approved, cancelled or planned again since it was read.
    pub async fn replan_batch(&self, caller: &Caller, batch: &Batch, planned: Planned) -> Result<Option<Batch>> {
        let (status, words) = (planned.status(), planned.words());
        let update = sql!(
            "UPDATE batches SET status = ?, settings = ?, plan = ?, words_total = ?, plan_revision = plan_revision + 1",
            status.name(),
            planned.settings,
            planned.plan,
            words,
        )
        .then(caller.where_batch(&batch.id))
        .then(sql!(
            "AND plan_revision = ? AND status IN ('awaiting_instructions', 'awaiting_approval') AND engine IS NULL
             RETURNING *",
            batch.plan_revision
        ));
        let mut transaction = self.begin().await?;
        let Some(row) = update.row(&mut transaction).await? else { return Ok(None) };
        sql!("DELETE FROM chunks WHERE batch_id = ?", &batch.id).execute(&mut transaction).await?;
        insert_chunks(&mut transaction, &batch.id, planned.chunks.unwrap_or_default()).await?;
        commit_change(transaction, caller, Some(row), Action::Planned).await
    }

    /// Lets a stopped batch await approval for what it still lacks. `None` if it has changed since it was read.
    pub async fn reopen_batch(&self, caller: &Caller, batch: &Batch, plan: String) -> Result<Option<Batch>> {
        let update = sql!(
            "UPDATE batches SET status = 'awaiting_approval', plan = ?, plan_revision = plan_revision + 1,
                error = NULL, approved_by = NULL, finished_at = NULL",
            plan
        )
        .then(caller.where_batch(&batch.id))
        .then(sql!(
            "AND plan_revision = ? AND status = ? RETURNING *",
            batch.plan_revision,
            batch.status.name()
        ));
        let mut transaction = self.begin().await?;
        let row = update.row(&mut transaction).await?;
        commit_change(transaction, caller, row, Action::Planned).await
    }

    /// Some of the batches, of any workspace, whose time is up or that have been at rest since before `idle_since`.
    /// A project's batches last as long as it does.
    pub async fn expired_batches(&self, idle_since: Option<i64>) -> Result<Vec<Batch>> {
        let is_old = "OR (project_id IS NULL AND status <> 'translating' AND COALESCE(finished_at, created_at) < ?)";
        let select = sql!("SELECT * FROM batches WHERE (expires_at > 0 AND expires_at < ?)", now());
        let select = select.filter(is_old, idle_since).then(sql!("LIMIT 1000"));
        select.rows(&mut *self.connection().await?).await?.iter().map(Batch::from_row).collect()
    }

    pub async fn batch(&self, caller: &Caller, id: &str) -> Result<Option<Batch>> {
        read_batch(self.look_up(sql!("SELECT * FROM batches").then(caller.where_batch(id))).await?)
    }

    /// The batch that this caller created with an idempotency key.
    pub async fn batch_by_key(&self, caller: &Caller, key: &str) -> Result<Option<Batch>> {
        let select = sql!("SELECT * FROM batches WHERE created_by = ? AND idempotency_key = ? AND", &caller.actor, key);
        read_batch(select.then(caller.can_see()).row(&mut *self.connection().await?).await?)
    }

    /// The batch that this caller made from an upload.
    pub async fn batch_by_upload(&self, caller: &Caller, upload_id: &str) -> Result<Option<Batch>> {
        let select = sql!("SELECT * FROM batches WHERE created_by = ? AND upload_id = ? AND", &caller.actor, upload_id);
        read_batch(select.then(caller.can_see()).row(&mut *self.connection().await?).await?)
    }

    /// Newest first.
    pub async fn batches(&self, caller: &Caller, filter: BatchFilter, limit: u64) -> Result<Vec<Batch>> {
        let select = sql!("SELECT * FROM batches WHERE expires_at = 0 AND")
            .then(caller.can_see())
            .filter("AND status = ?", filter.status.map(Status::name))
            .filter("AND archived = ?", filter.archived)
            .filter("AND attached = ?", filter.attached)
            .filter("AND search_text LIKE ? ESCAPE '!'", filter.search.map(|text| containing(&text.to_lowercase())))
            .filter("AND quality = ?", filter.quality)
            .filter("AND created_at >= ?", filter.created_after)
            .filter("AND created_at < ?", filter.created_before)
            .filter("AND id < ?", filter.older_than)
            .then(sql!("ORDER BY id DESC LIMIT ?", limit));
        select.rows(&mut *self.connection().await?).await?.iter().map(Batch::from_row).collect()
    }

    /// Changes only what is given.
    pub async fn update_batch(
        &self,
        caller: &Caller,
        batch: &Batch,
        name: Option<&str>,
        archived: Option<bool>,
    ) -> Result<Option<Batch>> {
        let update = sql!("UPDATE batches SET name = COALESCE(?, name)", name)
            .filter(", search_text = ?", name.map(|name| format!("{name}\n{}", batch.file_name).to_lowercase()))
            .filter(", archived = ?", archived)
            .then(caller.where_batch(&batch.id))
            .then(sql!("RETURNING *"));
        let mut transaction = self.begin().await?;
        let row = update.row(&mut transaction).await?;
        commit_change(transaction, caller, row, Action::Updated).await
    }

    /// Makes a finished run's batch an ordinary one, and frees its idempotency key for the next run.
    pub async fn detach_batch(&self, caller: &Caller, id: &str) -> Result<()> {
        let update = sql!("UPDATE batches SET attached = 0, idempotency_key = NULL").then(caller.where_batch(id));
        update.execute(&mut *self.connection().await?).await.map(drop)
    }
}

pub(crate) fn read_batch(row: Option<AnyRow>) -> Result<Option<Batch>> {
    row.as_ref().map(Batch::from_row).transpose()
}

impl Batch {
    fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            workspace: row.try_get("workspace_id")?,
            project: row.try_get("project_id")?,
            name: row.try_get("name")?,
            file_name: row.try_get("file_name")?,
            source_path: row.try_get("source_path")?,
            status: get_named(row, "status")?,
            archived: get_count(row, "archived")? != 0,
            attached: get_count(row, "attached")? != 0,
            request_hash: row.try_get("request_hash")?,
            settings: row.try_get("settings")?,
            plan: row.try_get("plan")?,
            plan_revision: get_count(row, "plan_revision")?,
            quality: row.try_get("quality")?,
            engine: row.try_get("engine")?,
            words_per_credit: get_count(row, "words_per_credit")?,
            credits_reserved: get_count(row, "credits_reserved")?,
            credits_charged: get_count(row, "credits_charged")?,
            words_total: get_count(row, "words_total")?,
            words_finished: get_count(row, "words_finished")?,
            words_translated: get_count(row, "words_translated")?,
            counts: Counts::from_row(row)?,
            tokens: TokenCounts::from_row(row)?,
            edits: get_count(row, "edits")?,
            results: row.try_get("results")?,
            error: row.try_get("error")?,
            created_by: row.try_get("created_by")?,
            approved_by: row.try_get("approved_by")?,
            created_at: row.try_get("created_at")?,
            approved_at: row.try_get("approved_at")?,
            finished_at: row.try_get("finished_at")?,
        })
    }
}

/// Ends the transaction that changed a batch's row, with the event that says so.
async fn commit_change(
    mut transaction: sqlx::Transaction<'_, sqlx::Any>,
    caller: &Caller,
    row: Option<AnyRow>,
    action: Action,
) -> Result<Option<Batch>> {
    let Some(batch) = read_batch(row)? else { return Ok(None) };
    Event::about(&batch, &caller.actor, action, 0).append(&mut transaction).await?;
    transaction.commit().await?;
    Ok(Some(batch))
}
