//! The first page: a file, and what to do with it.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::operations::{CreateTranslation, ListBatches};
use tolka_service::{BatchView, Result};

use super::plan::{self, PlanOptions};
use crate::web::show;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "upload.html")]
struct Upload<'a> {
    visit: &'a Visit,
    options: PlanOptions,
    batches: Vec<BatchView>,
}

pub async fn show(visit: Visit) -> Result<Response> {
    if !visit.may("create_translation") && visit.problem.is_none() {
        return Ok(visit.redirect("/batches"));
    }
    let batches = visit.call::<ListBatches>(json!({ "limit": 5 })).await?.data;
    Ok(visit.page("Translate a file", &Upload { visit: &visit, options: PlanOptions::load(&visit).await?, batches }))
}

pub async fn act(visit: Visit) -> Outcome {
    let mut arguments = plan::arguments(&visit.form);
    arguments["upload_id"] = visit.upload_id()?.into();
    let batch = visit.call::<CreateTranslation>(arguments).await?;
    Ok(visit.redirect(&format!("/batches/{}", batch.id)))
}
