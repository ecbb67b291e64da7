//! Taking in a file, and planning its translation.

use std::path::{Component, Path};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use tolka_store::{Batch, NewBatch, Planned, Scope, Status, new_id};
use xxhash_rust::xxh3::Xxh3;

use super::check_label;
use crate::disk::{file_error, read_source};
use crate::documents::source_key;
use crate::plan::{self, PlanSettings, Source};
use crate::service::blocking;
use crate::{BatchView, Call, Effect, ErrorCode, Operation, PlanArguments, Result, Spec, Surface};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct CreateTranslation {
    /// A file on this machine, absolute or relative to a root folder. Give this or `content`.
    pub file_path: Option<String>,
    /// The whole text of a file, for text formats.
    pub content: Option<String>,
    /// The name that goes with `content`. Its extension gives the format; the default is `text.txt`.
    pub filename: Option<String>,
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
        description: "Hand Tolka a file and get a batch with a plan: what will be translated and what will not, by \
            which engine, and at what price. Nothing is translated or spent until approve_translation. Name the \
            languages in `target_languages` or in `instruction`; without any, the batch suggests instructions for \
            plan_translation. Prefer `file_path`, which also takes Office files. If you can neither name a path nor \
            pass the text, say so at once and offer the `tolka translate` command.",
        toolset: "files",
        scope: Scope::BatchesCreate,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<BatchView> {
        let Self { file_path, content, filename, idempotency_key: key, plan: arguments } = self;
        key.iter().try_for_each(|key| check_label("idempotency_key", key))?;
        let is_on_disk = file_path.is_some();
        let source = match (file_path, content, filename) {
            (Some(path), None, filename) => from_disk(&call, path, filename).await?,
            (None, Some(content), filename) => from_content(content, filename)?,
            _ => return Err(ErrorCode::InvalidArgument.error("Give exactly one of `file_path` and `content`.")),
        };
        let request_hash = match key {
            Some(_) => hash_request(source.clone(), &arguments).await?,
            None => String::new(),
        };
        if let Some(earlier) = repeated(&call, key.as_deref(), &request_hash).await? {
            return BatchView::new(earlier);
        }

        let planned = plan::make(call.service, source.clone(), PlanSettings::default(), arguments, None).await?;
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
        };
        match store_batch(&call, batch, planned, source).await? {
            Some(batch) => BatchView::new(batch),
            // Another request with the same key got there first.
            None => {
                let earlier = repeated(&call, key.as_deref(), &request_hash).await?;
                BatchView::new(earlier.ok_or_else(|| super::no_such_batch(&id))?)
            }
        }
    }
}

/// `None` if the idempotency key is taken.
async fn store_batch(call: &Call<'_>, batch: NewBatch, planned: Planned, source: Source) -> Result<Option<Batch>> {
    let (store, blobs, caller) = (call.store().await?, call.service.blobs(), &call.session.caller);
    let (id, key) = (batch.id.clone(), source_key(&batch.id));
    // Others may approve a batch as soon as they see it, so its file comes first. A run is alone with its batch, and
    // there the row comes first, so that a kill leaves no file that the next run cannot find and erase.
    let stored = async {
        if !batch.attached {
            blobs.put(&key, source).await?;
            return store.create_batch(caller, batch, planned).await;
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

async fn from_disk(call: &Call<'_>, path: String, filename: Option<String>) -> Result<Source> {
    if filename.is_some_and(|name| !Path::new(&path).ends_with(name)) {
        return Err(ErrorCode::InvalidArgument.error("A `file_path` has its own name. Leave out `filename`."));
    }
    let (files, limits) = (call.session.files.clone(), call.service.settings().config.limits.clone());
    blocking(move || {
        let path = files.resolve(Path::new(&path))?;
        let bytes = Arc::new(read_source(&path, &limits)?);
        let absolute = std::path::absolute(&path).map_err(|error| file_error("read", &path, &error))?;
        Ok(Source { name: absolute.to_string_lossy().into_owned(), bytes })
    })
    .await
}

fn from_content(content: String, filename: Option<String>) -> Result<Source> {
    let name = filename.unwrap_or_else(|| "text.txt".to_owned());
    check_label("filename", &name)?;
    // The name shapes the result's path.
    if Path::new(&name).components().any(|component| component == Component::ParentDir) {
        return Err(ErrorCode::InvalidArgument.error("Give `filename` without `..` in it."));
    }
    if !tolka_formats::find_format(&name)?.is_text() {
        return Err(ErrorCode::InvalidArgument.error(format!("{name} is not a text file. Give it as `file_path`.")));
    }
    Ok(Source { name, bytes: Arc::new(content.into_bytes()) })
}

async fn hash_request(source: Source, arguments: &PlanArguments) -> Result<String> {
    let mut hash = Xxh3::new();
    hash.update(&serde_json::to_vec(&(&source.name, arguments))?);
    blocking(move || {
        hash.update(&source.bytes);
        Ok(format!("{:032x}", hash.digest128()))
    })
    .await
}

/// The batch that the same request made before.
async fn repeated(call: &Call<'_>, key: Option<&str>, request_hash: &str) -> Result<Option<Batch>> {
    let Some(key) = key else { return Ok(None) };
    match call.store().await?.batch_by_key(&call.session.caller, key).await? {
        Some(batch) if batch.request_hash != request_hash => Err(ErrorCode::IdempotencyKeyReused.error(format!(
            "That key made the batch {} from another file or other arguments. Use a new key, or plan_translation.",
            batch.id
        ))),
        batch => Ok(batch),
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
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
        description: "Make or change the plan of a batch that is not yet approved. `instruction` plans afresh, while \
            `refinement` and the other arguments adjust the current plan. It is free, and raises `plan_revision`. \
            Whatever was asked and will not happen is in `not_included`: tell the user.",
        toolset: "files",
        scope: Scope::BatchesCreate,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<BatchView> {
        let batch = call.batch(&self.batch_id).await?;
        if !matches!(batch.status, Status::AwaitingInstructions | Status::AwaitingApproval) {
            let status = batch.status.name();
            let message = format!("This batch is {status}, so its plan is fixed. Create a new translation.");
            return Err(ErrorCode::InvalidState.error(message));
        }
        let (source, earlier) = (call.service.source(&batch).await?, serde_json::from_str(&batch.settings)?);
        let planned = plan::make(call.service, source, earlier, self.plan, self.refinement).await?;
        let replanned = call.store().await?.replan_batch(&call.session.caller, &batch, planned).await?;
        BatchView::new(replanned.ok_or_else(|| {
            ErrorCode::PlanChanged.error("Someone else changed this batch meanwhile. Read it with get_batch.")
        })?)
    }
}
