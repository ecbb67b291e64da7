//! Taking in a file, and planning its translation.

use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::{Batch, NewBatch, Planned, Scope, Status, new_id};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::access::{FileInput, ReceivedFile};
use super::check_label;
use crate::documents::source_key;
use crate::plan::{self, PlanSettings, Source};
use crate::service::blocking;
use crate::{BatchView, Call, Effect, Error, ErrorCode, Operation, PlanArguments, Result, Spec, Surface};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CreateTranslation {
    #[serde(flatten)]
    pub file: FileInput,
    /// Any unique text. Repeating the same request with it returns the same batch.
    pub idempotency_key: Option<String>,
    #[serde(flatten)]
    pub plan: PlanArguments,
}

impl Operation for CreateTranslation {
    type Output = BatchView;

    const SPEC: Spec = Spec {
        name: "create_translation",
        title: "Create a translation",
        description: "Hand Tolka a file, in exactly one way, and get a batch with a plan and a price. Nothing is \
            spent until approve_translation. Name the languages in `target_languages` or `instruction`. `content` is \
            for short text only. If you cannot hand the file over, say so at once and offer the web app, `tolka \
            translate` or an HTTPS link.",
        toolset: "files",
        scope: Scope::BatchesCreate,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<BatchView> {
        self.file.check()?;
        self.idempotency_key.iter().try_for_each(|key| check_label("idempotency_key", key))?;
        let plan_hash = format!("{:032x}", xxh3_128(&serde_json::to_vec(&self.plan)?));
        let Some(upload_id) = self.file.upload_id.clone() else {
            return BatchView::new(self.create(&call, &plan_hash).await?);
        };
        let (store, caller) = (call.store().await?, &call.session.caller);
        let batch = match store.batch_by_upload(caller, &upload_id).await? {
            Some(earlier) => earlier,
            None => match self.create(&call, &plan_hash).await {
                Ok(batch) => batch,
                // Another request with the same upload may have got there first.
                Err(error) => store.batch_by_upload(caller, &upload_id).await?.ok_or(error)?,
            },
        };
        let has_other_plan = !batch.request_hash.starts_with(&plan_hash);
        let mut view = BatchView::new(batch)?;
        if has_other_plan {
            let note = "This upload had already made this batch, so the instruction and plan arguments of this call \
                were not applied. To change the plan, call plan_translation.";
            view.next_action = format!("{note} Otherwise: {}", view.next_action);
            view.notes.push(note.to_owned());
        }
        Ok(view)
    }
}

impl CreateTranslation {
    async fn create(self, call: &Call<'_>, plan_hash: &str) -> Result<Batch> {
        let Self { file, idempotency_key: key, plan: arguments } = self;
        let upload_id = file.upload_id.clone();
        let ReceivedFile { name, bytes, is_on_disk } = file.read(call, "text.txt").await?;
        let source = Source { name, bytes: Arc::new(bytes) };
        let file_hash = if key.is_some() { hash_file(source.clone()).await? } else { String::new() };
        let request_hash = format!("{plan_hash}{file_hash}");
        if let Some(earlier) = repeated(call, key.as_deref(), &request_hash).await? {
            return Ok(earlier);
        }

        let planned = plan::make(call, source.clone(), PlanSettings::default(), arguments, None).await?;
        let id = new_id("bat");
        let base_name = Path::new(&source.name).file_name().filter(|_| is_on_disk);
        let batch = NewBatch {
            id: id.clone(),
            project: None,
            file_name: base_name.map_or_else(|| source.name.clone(), |name| name.to_string_lossy().into_owned()),
            source_path: is_on_disk.then(|| source.name.clone()),
            attached: call.session.surface == Surface::CommandLine,
            idempotency_key: key.clone(),
            request_hash: request_hash.clone(),
            upload_id: upload_id.clone(),
            expires_at: None,
        };
        let Some(batch) = store_batch(call, batch, planned, source).await? else {
            // Another request with the same key got there first.
            return repeated(call, key.as_deref(), &request_hash).await?.ok_or_else(|| super::no_such_batch(&id));
        };
        if let Some(upload_id) = upload_id {
            call.service.erase_upload(&upload_id).await?;
        }
        Ok(batch)
    }
}

/// `None` if the idempotency key or the upload is taken.
pub(super) async fn store_batch(
    call: &Call<'_>,
    batch: NewBatch,
    planned: Planned,
    source: Source,
) -> Result<Option<Batch>> {
    let (store, blobs, caller) =
        (call.store().await?, call.service.blobs().for_batch(batch.attached), &call.session.caller);
    let (id, settings) = (batch.id.clone(), serde_json::from_str::<PlanSettings>(&planned.settings)?);
    let key = source_key(&settings.source_prefix(&id));
    // Others may approve a batch as soon as they see it, so its file comes first. A run is alone with its batch, and
    // there the row comes first, so that a kill leaves no file that the next run cannot find and erase.
    let stored = async {
        if !batch.attached {
            store.mark_loose(&id).await?;
            blobs.put(&key, source).await?;
            let created = store.create_batch(caller, batch, planned).await?;
            return if created.is_some() { store.unmark_loose(&id).await.map(|()| created) } else { Ok(None) };
        }
        let created = store.create_batch(caller, batch, planned).await?;
        blobs.put(&key, source).await.map(|()| created)
    };
    let stored = stored.await;
    if !matches!(stored, Ok(Some(_))) {
        blobs.delete_under(&id).await?;
        store.delete_batch(caller, &id).await?;
    }
    Ok(stored?)
}

async fn hash_file(source: Source) -> Result<String> {
    blocking(move || {
        let mut hash = Xxh3::new();
        hash.update(&serde_json::to_vec(&source.name)?);
        hash.update(&source.bytes);
        Ok(format!("{:032x}", hash.digest128()))
    })
    .await
}

/// The batch that the same request made before.
pub(super) async fn repeated(call: &Call<'_>, key: Option<&str>, request_hash: &str) -> Result<Option<Batch>> {
    let Some(key) = key else { return Ok(None) };
    match call.store().await?.batch_by_key(&call.session.caller, key).await? {
        Some(batch) if batch.request_hash != request_hash => Err(ErrorCode::IdempotencyKeyReused.error(format!(
            "That key made the batch {} from another file or other arguments. Use a new key, or plan_translation.",
            batch.id
        ))),
        batch => Ok(batch),
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct PlanTranslation {
    pub batch_id: String,
    /// A change to the current plan, in plain words: "also into Danish".
    pub refinement: Option<String>,
    #[serde(flatten)]
    pub plan: PlanArguments,
}

impl Operation for PlanTranslation {
    type Output = BatchView;

    const SPEC: Spec = Spec {
        name: "plan_translation",
        title: "Plan a translation",
        description: "Plan a batch that is not yet approved, with the arguments of create_translation. `instruction` \
            plans afresh; `refinement` and the others adjust. It is free, and raises `plan_revision`. For a stopped \
            batch, it quotes the rest. Tell the user what is in `not_included`.",
        toolset: "files",
        scope: Scope::BatchesCreate,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<BatchView> {
        let batch = call.batch(&self.batch_id).await?;
        if plan::is_resumable(&batch) {
            return BatchView::new(self.reopen(&call, &batch).await?);
        }
        if !matches!(batch.status, Status::AwaitingInstructions | Status::AwaitingApproval) {
            let status = batch.status.name();
            let message = format!("This batch is {status}, so its plan is fixed. Create a new translation.");
            return Err(ErrorCode::InvalidState.error(message));
        }
        let (source, earlier) = (call.service.source(&batch).await?, serde_json::from_str(&batch.settings)?);
        let planned = plan::make(&call, source, earlier, self.plan, self.refinement).await?;
        let replanned = call.store().await?.replan_batch(&call.session.caller, &batch, planned).await?;
        BatchView::new(replanned.ok_or_else(changed_meanwhile)?)
    }
}

impl PlanTranslation {
    async fn reopen(self, call: &Call<'_>, batch: &Batch) -> Result<Batch> {
        if self.refinement.is_some() || self.plan != PlanArguments::default() {
            let message = "This batch has begun, so its plan is fixed. Give only `batch_id` to go on with it, or \
                create a new translation.";
            return Err(ErrorCode::InvalidState.error(message));
        }
        let plan = plan::remainder(call.service, batch)?;
        call.store().await?.reopen_batch(&call.session.caller, batch, plan).await?.ok_or_else(changed_meanwhile)
    }
}

pub(super) fn changed_meanwhile() -> Error {
    ErrorCode::PlanChanged.error("Someone else changed this batch meanwhile. Read it with get_batch.")
}
