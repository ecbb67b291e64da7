//! MCP's Streamable HTTP transport. Every request stands alone, in every protocol version.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use futures_util::StreamExt;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use tolka_service::operations::team::everyday_scopes;
use tolka_service::{Descriptor, Surface};
use url::form_urlencoded;

use super::failure::Failure;
use super::read_body;
use super::visitor::Visitor;
use crate::MAX_REQUEST_BYTES;
use crate::mcp::Server;

pub(super) const CODE_MODE: &str = "/mcp/code";

pub(super) async fn handle(visitor: Visitor, request: Request) -> Result<Response, Failure> {
    let visitor = Arc::new(visitor);
    let (session, stop) = (visitor.session(Surface::McpHttp), visitor.node.stop.clone());
    let server = Server::new(visitor.clone(), session, toolsets(request.uri().query()), stop)?;
    let server = Arc::new(server.with_code_mode(request.uri().path() == CODE_MODE));
    let (parts, body) = request.into_parts();
    let body = read_body(body).await?;
    ask_for_missing_scope(&visitor, &body).await?;
    let request = Request::from_parts(parts, Body::from(body));

    // The host has been checked already, as for every route.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES);
    let transport =
        StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config);
    let response = transport.handle(request).await.map(Body::new);
    if response.headers().get(CONTENT_TYPE).is_some_and(|media_type| media_type == "text/event-stream") {
        return Ok(response.map(|events| Body::from_stream(events.into_data_stream().take_until(visitor.revoked()))));
    }
    Ok(response)
}

#[derive(Deserialize)]
struct Message {
    method: String,
    params: Named,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

/// A 403 makes a host ask its user for consent again. Where that cannot help, as with a key or a lower role, the
/// refusal is left to be the tool's result, which the model gets to read.
async fn ask_for_missing_scope(visitor: &Visitor, body: &[u8]) -> Result<(), Failure> {
    let session = visitor.session(Surface::McpHttp);
    if everyday_scopes().iter().all(|scope| session.caller.scopes.contains(scope)) {
        return Ok(());
    }
    let call = serde_json::from_slice::<Message>(body).ok().filter(|message| message.method == "tools/call");
    let Some(operation) = call.and_then(|call| Descriptor::named(&call.params.name).ok()) else { return Ok(()) };
    let spec = &operation.spec;
    let is_lacking = spec.surfaces.contains(&session.surface) && !session.caller.scopes.contains(&spec.scope);
    if is_lacking && visitor.node.service.could_consent_to(&session.caller, spec.scope).await? {
        return visitor.admit(spec, &session);
    }
    Ok(())
}

fn toolsets(query: Option<&str>) -> Vec<String> {
    let mut toolsets = Vec::new();
    for (_, list) in form_urlencoded::parse(query.unwrap_or_default().as_bytes()).filter(|(name, _)| name == "toolsets")
    {
        toolsets.extend(list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned));
    }
    toolsets
}
