//! The tasks extension. An approved batch is the task, so it is as durable as the batch and any node can show it.

use rmcp::ErrorData;
use rmcp::model::*;
use serde_json::{Value, json};
use tolka_service::operations::{ApproveTranslation, GetBatch};
use tolka_service::{ErrorCode, Operation, Reply, Session, Spec};

use super::{Context, Server, speaks, watch};

const POLL_MILLISECONDS: u64 = 1000;

/// The task that a call has started, if the client takes tasks and may read this one.
pub(super) fn started(spec: &Spec, batch: &Value, session: &Session, context: &Context) -> Option<Task> {
    let is_task = spec.name == ApproveTranslation::SPEC.name
        && watch::is_running(batch)
        && speaks(context, ProtocolVersion::V_2026_07_28)
        && context.client_capabilities().is_some_and(|capabilities| capabilities.supports_tasks())
        && GetBatch::SPEC.admit(session).is_ok();
    is_task.then(|| task_of(batch))
}

/// It has no `ttlMs`, since it lasts until the batch is deleted.
fn task_of(batch: &Value) -> Task {
    let text = |field: &str| batch[field].as_str().unwrap_or_default();
    let updated_at = batch["finished_at"].as_str().unwrap_or(text("created_at"));
    Task::new(text("id"), TaskStatus::Working, text("created_at"), updated_at)
        .with_status_message(watch::progress_message(batch))
        .with_poll_interval_ms(POLL_MILLISECONDS)
}

impl Server {
    pub(super) async fn task(&self, id: &str, context: &Context) -> Result<DetailedTask, ErrorData> {
        let batch = self.approved_batch(id).await?;
        let task = task_of(&batch);
        let payload = match batch["status"].as_str() {
            Some("cancelled") => TaskPayload::Cancelled,
            // The extension keeps `failed` for protocol errors. A failed batch is a result with `isError`.
            Some(status @ ("completed" | "failed")) => {
                let is_error = status == "failed";
                let result = json!(self.result(Reply { value: batch, links: Vec::new() }, is_error, context));
                TaskPayload::Completed { result: result.as_object().cloned().unwrap_or_default() }
            }
            _ => TaskPayload::Working,
        };
        Ok(DetailedTask::new(task, payload))
    }

    pub(super) async fn cancel(&self, id: &str) -> Result<(), ErrorData> {
        self.approved_batch(id).await?;
        match self.fetch("cancel_translation", json!({ "batch_id": id })).await {
            // A task that finished first is acknowledged all the same.
            Err(error) if error.code != ErrorCode::InvalidState => Err(self.protocol_error(error)),
            _ => Ok(()),
        }
    }

    async fn approved_batch(&self, id: &str) -> Result<Value, ErrorData> {
        let batch = self.batch(id).await.map_err(|error| self.protocol_error(error))?;
        if batch["approved_by"].is_null() {
            let message = format!("There is no task \"{id}\". A batch becomes one when it is approved.");
            return Err(self.protocol_error(ErrorCode::NotFound.error(message)));
        }
        Ok(batch)
    }
}
