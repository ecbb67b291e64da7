//! One batch, from its plan to its files.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::operations::account::GetCreditBalance;
use tolka_service::operations::{
    ApproveTranslation, CancelTranslation, DeleteBatch, GetBatch, ListSegments, PlanTranslation, SegmentView,
    UpdateBatch,
};
use tolka_service::{BatchView, Result, Status};

use super::plan;
use crate::http::files::attachment;
use crate::web::visit::{Outcome, Visit};
use crate::web::{show, wording};

#[derive(Template)]
#[template(path = "batch.html")]
struct BatchPage<'a> {
    visit: &'a Visit,
    batch: &'a BatchView,
    job_id: Option<String>,
    /// `None` in an unmetered workspace.
    balance: Option<u64>,
    preview: Vec<SegmentView>,
}

fn targets(batch: &BatchView) -> Vec<&str> {
    batch.plan.iter().flat_map(|plan| &plan.languages).map(|language| language.target.tag()).collect()
}

pub async fn show(visit: Visit) -> Result<Response> {
    let id = visit.route.text("batch_id");
    let batch = visit.call::<GetBatch>(json!({ "batch_id": id })).await?;
    let balance = visit.call::<GetCreditBalance>(json!({})).await?.balance;
    let preview = match batch.status {
        Status::AwaitingApproval | Status::Completed => {
            visit
                .call::<ListSegments>(json!({ "batch_id": id, "language": targets(&batch).first(), "limit": 5 }))
                .await?
                .data
        }
        _ => Vec::new(),
    };
    let job_id = visit.node.service.job_of_batch(&visit.session, id).await?;
    Ok(visit.page(&batch.name, &BatchPage { visit: &visit, batch: &batch, job_id, balance, preview }))
}

pub async fn act(visit: Visit) -> Outcome {
    let (id, form) = (visit.route.text("batch_id"), &visit.form);
    match visit.intent() {
        "plan" => {
            let mut arguments = plan::arguments(form);
            arguments["batch_id"] = id.into();
            arguments["refinement"] = form.get("refinement").into();
            visit.call::<PlanTranslation>(arguments).await?;
            Ok(visit.redirect(&visit.path))
        }
        // The page has shown the price, so its button is the confirmation.
        "approve" => {
            visit.call::<ApproveTranslation>(plan::approval(form, "batch_id", id)).await?;
            Ok(visit.redirect(&visit.path))
        }
        "cancel" => {
            visit
                .confirm("Stop this translation for good? Finished work stays charged, and no file is made.", "Stop")?;
            visit.call::<CancelTranslation>(json!({ "batch_id": id })).await?;
            visit.done_here("The translation is stopped.")
        }
        "rename" => {
            visit.call::<UpdateBatch>(json!({ "batch_id": id, "name": form.text("name").trim() })).await?;
            visit.done_here("Renamed.")
        }
        intent @ ("archive" | "restore") => {
            let batch = visit.call::<UpdateBatch>(json!({ "batch_id": id, "archived": intent == "archive" })).await?;
            visit.done_here(if batch.archived { "Moved to the archive." } else { "Back in the history." })
        }
        "delete" => {
            visit.call_confirmed::<DeleteBatch>(json!({ "batch_id": id }), "Delete").await?;
            visit.done("/batches", "Deleted.")
        }
        _ => visit.unknown_intent(),
    }
}

pub async fn download(visit: Visit) -> Result<Response> {
    let (id, language) = (visit.route.text("batch_id"), visit.query.get("language"));
    visit.node.service.open_result(&visit.session, id, language).await.map(attachment)
}
