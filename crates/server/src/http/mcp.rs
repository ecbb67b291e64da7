//! MCP's Streamable HTTP transport. Every request stands alone, in every protocol version.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use futures_util::StreamExt;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tolka_service::Surface;
use url::form_urlencoded;

use super::failure::Failure;
use super::read_body;
use super::visitor::Visitor;
use crate::MAX_REQUEST_BYTES;
use crate::mcp::Server;

pub(super) async fn handle(visitor: Visitor, request: Request) -> Result<Response, Failure> {
    let visitor = Arc::new(visitor);
    let (session, stop) = (visitor.session(Surface::McpHttp), visitor.node.stop.clone());
    let server = Arc::new(Server::new(visitor.clone(), session, toolsets(request.uri().query()), stop)?);
    let (parts, body) = request.into_parts();
    let request = Request::from_parts(parts, Body::from(read_body(body).await?));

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

fn toolsets(query: Option<&str>) -> Vec<String> {
    let mut toolsets = Vec::new();
    for (_, list) in form_urlencoded::parse(query.unwrap_or_default().as_bytes()).filter(|(name, _)| name == "toolsets")
    {
        toolsets.extend(list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned));
    }
    toolsets
}
