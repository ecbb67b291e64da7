//! The event log.

use askama::Template;
use axum::response::Response;
use serde_json::Value;
use tolka_service::Result;
use tolka_service::operations::Page;
use tolka_service::operations::account::{EventView, ListEvents};

use crate::web::show;
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "events.html")]
struct Events<'a> {
    visit: &'a Visit,
    page: Page<EventView>,
}

pub async fn show(visit: Visit) -> Result<Response> {
    let filters = ["user", "batch_id", "project_id", "from", "to", "cursor"].map(|name| (name, visit.query.get(name)));
    let page = visit.call::<ListEvents>(Value::from_iter(filters)).await?;
    Ok(visit.page("Event log", &Events { visit: &visit, page }))
}
