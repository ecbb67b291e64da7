//! Reading, listing, renaming and deleting batches.

use std::time::Duration;

use futures_util::TryFutureExt;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use tolka_engines::Quality;
use tolka_store::{BatchFilter, Scope, Status};

use super::page::invalid_cursor;
use super::{Page, Paging, check_label, no_such_batch};
use crate::plan::tier_name;
use crate::view::is_working;
use crate::{BatchView, Call, Confirmation, Effect, ErrorCode, Operation, Result, Spec, Surface};

/// Hosts give up on a call after about a minute.
const LONGEST_WAIT_SECONDS: u64 = 50;
/// How soon a waiting caller notices the work of another process.
const POLL: Duration = Duration::from_millis(250);

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetBatch {
    pub batch_id: String,
    /// At most 50.
    pub wait_seconds: Option<u64>,
}

impl Operation for GetBatch {
    type Output = BatchView;

    const SPEC: Spec = Spec {
        name: "get_batch",
        title: "Get a batch",
        description: "Show a batch's status, plan, progress and next step. With `wait_seconds`, the answer comes as \
            soon as the batch stops running; call again while it is still `translating`.",
        toolset: "files",
        scope: Scope::BatchesRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<BatchView> {
        let deadline = Instant::now() + Duration::from_secs(self.wait_seconds.unwrap_or(0).min(LONGEST_WAIT_SECONDS));
        // Subscribing before reading means that no change falls in between.
        let mut changes = call.service.changes();
        loop {
            let batch = call.batch(&self.batch_id).await?;
            if !is_working(&batch) || Instant::now() >= deadline {
                return BatchView::new(batch);
            }
            let _ = timeout_at(deadline.min(Instant::now() + POLL), changes.changed()).await;
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListBatches {
    pub status: Option<Status>,
    /// `true` lists the archived ones instead.
    pub archived: Option<bool>,
    /// Part of the name or the file name.
    pub search: Option<String>,
    pub quality_tier: Option<Quality>,
    /// A date (midnight UTC) or an RFC 3339 time.
    pub created_after: Option<String>,
    pub created_before: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ListBatches {
    type Output = Page<BatchView>;

    const SPEC: Spec = Spec {
        name: "list_batches",
        title: "List batches",
        description: "List batches, newest first, without their plans.",
        toolset: "files",
        scope: Scope::BatchesRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<BatchView>> {
        if self.paging.cursor.as_ref().is_some_and(|cursor| !cursor.starts_with("bat_")) {
            return Err(invalid_cursor());
        }
        let filter = BatchFilter {
            status: self.status,
            archived: self.archived.or(Some(false)),
            attached: None,
            search: self.search,
            quality: self.quality_tier.map(|tier| tier_name(tier).to_owned()),
            created_after: self.created_after.as_deref().map(read_time).transpose()?,
            created_before: self.created_before.as_deref().map(read_time).transpose()?,
            older_than: self.paging.cursor.clone(),
        };
        let batches = call.store().await?.batches(&call.session.caller, filter, self.paging.wanted() as u64).await?;
        let items = batches.into_iter().map(|batch| {
            let cursor = batch.id.clone();
            Ok((BatchView { plan: None, suggested_instructions: Vec::new(), ..BatchView::new(batch)? }, cursor))
        });
        Ok(self.paging.page(items.collect::<Result<_>>()?))
    }
}

pub(super) fn read_time(text: &str) -> Result<i64> {
    let time = text.parse().or_else(|_| format!("{text}T00:00:00Z").parse());
    time.map(Timestamp::as_millisecond).map_err(|_| {
        ErrorCode::InvalidArgument.error(format!("\"{text}\" is not a time. Write 2026-05-31 or 2026-05-31T14:00:00Z."))
    })
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct UpdateBatch {
    pub batch_id: String,
    pub name: Option<String>,
    /// Hides the batch from lists. `false` brings it back.
    pub archived: Option<bool>,
}

impl Operation for UpdateBatch {
    type Output = BatchView;

    const SPEC: Spec = Spec {
        name: "update_batch",
        title: "Rename or archive a batch",
        description: "Rename a batch, archive it or bring it back. Its files and translations stay as they are.",
        toolset: "files",
        scope: Scope::BatchesWrite,
        effect: Effect::Changes,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<BatchView> {
        self.name.iter().try_for_each(|name| check_label("name", name))?;
        let (store, batch) = (call.store().await?, call.batch(&self.batch_id).await?);
        let batch = store.update_batch(&call.session.caller, &batch, self.name.as_deref(), self.archived).await?;
        BatchView::new(batch.ok_or_else(|| no_such_batch(&self.batch_id))?)
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeleteBatch {
    pub batch_id: String,
    pub keep_memory: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Deleted {
    pub id: String,
    pub deleted: bool,
}

impl Operation for DeleteBatch {
    type Output = Deleted;

    const SPEC: Spec = Spec {
        name: "delete_batch",
        title: "Delete a batch",
        description: "Erase a batch with Tolka's copies of its files, its segments and its memory entries, cancelling \
            it if it is running. This cannot be undone. Files on the user's disk and the record of credits stay.",
        toolset: "files",
        scope: Scope::BatchesWrite,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn confirmation(&self, call: Call<'_>) -> Result<Option<Confirmation>> {
        let batch = call.batch(&self.batch_id).await?;
        let message =
            format!("Erase the batch \"{}\" with its files and translations? This cannot be undone.", batch.name);
        Ok(Some(Confirmation { message, binding: batch.plan_revision.to_string() }))
    }

    async fn run(self, call: Call<'_>) -> Result<Deleted> {
        let store = call.store().await?;
        let batch = call.batch(&self.batch_id).await?;
        call.release_from_job(&batch).await?;
        store.mark_loose(&batch.id).await?;
        if !store.erase_batch(&call.session.caller, &self.batch_id, self.keep_memory == Some(true)).await? {
            return Err(no_such_batch(&self.batch_id));
        }
        call.service.announce_change();
        let files = call.service.blobs().delete_under(&batch.id).and_then(|()| store.unmark_loose(&batch.id)).await;
        // Last, because a write after it would start a new log, which costs several flushes.
        files.and(store.scrub().await)?;
        Ok(Deleted { id: self.batch_id, deleted: true })
    }
}
