//! Every batch, newest first.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::operations::{ListBatches, Page};
use tolka_service::{BatchView, Result, Status};

use crate::web::show;
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "history.html")]
struct History<'a> {
    visit: &'a Visit,
    batches: Vec<BatchView>,
    next_cursor: Option<String>,
}

pub async fn show(visit: Visit) -> Result<Response> {
    let query = &visit.query;
    let arguments = json!({
        "search": query.get("search"),
        "status": query.get("status"),
        "archived": query.has("archived"),
        "cursor": query.get("cursor"),
    });
    let Page { data: batches, next_cursor, .. } = visit.call::<ListBatches>(arguments).await?;
    Ok(visit.page("History", &History { visit: &visit, batches, next_cursor }))
}
