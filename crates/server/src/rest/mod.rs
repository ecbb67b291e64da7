//! REST under `/v1`, and its OpenAPI document.

pub(crate) mod arguments;
mod events;
mod memory;
mod openapi;
mod routes;

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Request};
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use axum::routing::{MethodFilter, get, on, post};
use serde_json::{Value, json};
use tolka_service::operations::projects::GetProjectFile;
use tolka_service::{Descriptor, Effect, Error, ErrorCode, Operation, Session, Surface, catalogue};

use self::routes::{Route, Special};
use crate::http::failure::Failure;
use crate::http::visitor::Visitor;
use crate::http::{Node, files, json_response, read_body};
use crate::mcp::Backend;
use crate::{Arguments, MAX_REQUEST_BYTES, manual};

pub(crate) fn router(node: &Node) -> Router<Arc<Node>> {
    let routes = routes::all();
    let document = Bytes::from(openapi::document(&routes, &node.public_url).to_string());

    let mut router = Router::new()
        .route("/openapi.json", get(async move || ([(CONTENT_TYPE, "application/json")], document)))
        .route("/v1/languages", get(async |_: Visitor| whole_list(json!(catalogue::languages()))))
        .route("/v1/formats", get(formats_list))
        .route("/v1/operations/{name}/confirmation", post(confirmation));
    for route in routes.into_iter().map(Arc::new) {
        let method = MethodFilter::try_from(route.method.clone()).expect("the routes use standard methods");
        let path = route.path.clone();
        router = router.route(&path, on(method, move |visitor, request| answer(route, visitor, request)));
    }
    router.layer(DefaultBodyLimit::max(largest_form(node)))
}

/// In bytes, with its file.
pub(crate) fn largest_form(node: &Node) -> usize {
    let formats = catalogue::formats(&node.service.settings().config.limits);
    let largest_file = formats.iter().map(|format| format.max_bytes).max().unwrap_or(0);
    usize::try_from(largest_file).unwrap_or(usize::MAX).saturating_add(MAX_REQUEST_BYTES)
}

async fn answer(route: Arc<Route>, visitor: Visitor, request: Request) -> Result<Response, Failure> {
    let (spec, session) = (&route.operation.spec, visitor.session(Surface::Rest));
    visitor.admit(spec, &session)?;
    let mut arguments = arguments::read(&route, &visitor.node.service, &session, request).await?;
    match (route.special, arguments.get("format").and_then(Value::as_str)) {
        (Special::ResultAsFile, Some("file")) if spec.name == GetProjectFile::SPEC.name => {
            return project_file(&visitor, &session, arguments).await;
        }
        (Special::ResultAsFile, Some("file")) => return result_file(&visitor, &session, &arguments).await,
        (Special::EventsAsCsv, Some("csv")) => {
            return Ok(events::csv(visitor, session, arguments).await?);
        }
        (Special::MemoryAsTmx, Some("tmx")) => return Ok(memory::tmx(&visitor, session, arguments).await?),
        (Special::EventsAsCsv | Special::MemoryAsTmx, Some("json")) => drop(arguments.remove("format")),
        (Special::ReplacesAll, _) => arguments::add(&mut arguments, "replace_all", true.into())?,
        _ => {}
    }
    let node = visitor.node.clone();
    let call = async move { visitor.call(&session, spec.name, arguments).await };
    // A handler is dropped when its client leaves, and work that changes something must not stop half-way.
    let outcome = match spec.effect {
        Effect::ReadOnly => call.await,
        _ => tokio::spawn(call).await.unwrap_or_else(|_| Err(Error::panicked())),
    };
    let mut value = outcome?.value;
    manual::link_error(&mut value, &node.public_url);
    if route.special == Special::ByName || !is_list(&value) {
        value = Value::from_iter([("data", value)]);
    }
    Ok(json_response(&value))
}

/// `fields` is an output, or the properties of its schema.
fn is_list(fields: &Value) -> bool {
    fields.get("data").is_some() && fields.get("has_more").is_some()
}

async fn result_file(visitor: &Visitor, session: &Session, arguments: &Arguments) -> Result<Response, Failure> {
    if let Some(name) = arguments.keys().find(|name| !["batch_id", "format", "language"].contains(&name.as_str())) {
        return Err(ErrorCode::InvalidArgument.error(format!("`format=file` takes `language`, not `{name}`.")).into());
    }
    let text = |name| arguments.get(name).and_then(Value::as_str);
    let download = visitor.node.service.open_result(session, text("batch_id").unwrap_or_default(), text("language"));
    Ok(files::attachment(download.await?))
}

async fn project_file(visitor: &Visitor, session: &Session, arguments: Arguments) -> Result<Response, Failure> {
    let request = arguments::typed(session, arguments)?;
    Ok(files::attachment(visitor.node.service.open_project_file(session, request).await?))
}

/// What a client that has a person at hand should ask before it makes a call.
async fn confirmation(visitor: Visitor, Path(name): Path<String>, request: Request) -> Result<Response, Failure> {
    let session = visitor.session(Surface::Rest);
    visitor.admit(&Descriptor::named(&name)?.spec, &session)?;
    let arguments = arguments::from_json(&read_body(request.into_body()).await?)?;
    Ok(json_response(&json!({ "data": visitor.confirmation(&session, &name, arguments).await? })))
}

async fn formats_list(visitor: Visitor) -> Response {
    whole_list(json!(catalogue::formats(&visitor.settings().config.limits)))
}

fn whole_list(items: Value) -> Response {
    json_response(&json!({ "data": items, "has_more": false, "next_cursor": null }))
}
