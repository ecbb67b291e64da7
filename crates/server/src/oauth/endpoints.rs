//! The registration, token and revocation endpoints. They answer in OAuth's format, and not in Tolka's own.

use std::sync::Arc;

use axum::Json;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tolka_service::operations::team::{OAuthError, Parameters};
use tolka_service::{Error, ErrorCode};

use crate::http::failure::Failure;
use crate::http::{Node, TIME_TO_SEND_BODY};

/// Anyone may call these endpoints, and none needs more.
const LARGEST_REQUEST: usize = 64 << 10;

pub(super) struct Refusal(OAuthError);

impl From<OAuthError> for Refusal {
    fn from(error: OAuthError) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(error) = self;
        match error.error.as_str() {
            "invalid_client" => {
                (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Basic realm=\"tolka\"")], Json(error)).into_response()
            }
            "server_error" => (StatusCode::INTERNAL_SERVER_ERROR, Json(error)).into_response(),
            _ => (StatusCode::BAD_REQUEST, Json(error)).into_response(),
        }
    }
}

pub(super) async fn register(State(node): State<Arc<Node>>, request: Request) -> Result<Response, Refusal> {
    // Those who register are unknown, so they share one limit.
    if node.is_over_limit(&super::REGISTER.to_owned()) {
        let error = ErrorCode::RateLimited.error("Too many apps are registering. Try again in a second.");
        return Ok(Failure::from(error).into_response());
    }
    let metadata = serde_json::from_slice(&read(request).await?).map_err(|error| {
        OAuthError::new("invalid_client_metadata", &format!("Send the client's metadata as a JSON object: {error}."))
    })?;
    Ok((StatusCode::CREATED, Json(node.service.register_client(metadata).await?)).into_response())
}

pub(super) async fn token(State(node): State<Arc<Node>>, request: Request) -> Result<Response, Refusal> {
    let parameters = form(request).await?;
    // A handler is dropped when its client leaves, and ending a stolen connection must not depend on that.
    let issued = tokio::spawn(async move { node.service.issue_tokens(&parameters).await }).await;
    Ok(Json(issued.map_err(|_| OAuthError::from(Error::panicked()))??).into_response())
}

pub(super) async fn revoke(State(node): State<Arc<Node>>, request: Request) -> Result<Response, Refusal> {
    node.service.revoke_token(&form(request).await?).await?;
    Ok(Json(json!({})).into_response())
}

/// The form's parameters, with the client's id and secret if those came by Basic authentication.
async fn form(request: Request) -> Result<Parameters, OAuthError> {
    let header = request.headers().get(AUTHORIZATION).cloned();
    let mut parameters = Parameters::parse(&read(request).await?);
    parameters.add_basic_credentials(header.as_ref().and_then(|header| header.to_str().ok()).unwrap_or_default());
    Ok(parameters)
}

async fn read(request: Request) -> Result<axum::body::Bytes, OAuthError> {
    let body = tokio::time::timeout(TIME_TO_SEND_BODY, to_bytes(request.into_body(), LARGEST_REQUEST)).await;
    body.ok().and_then(Result::ok).ok_or_else(|| OAuthError::new("invalid_request", "Send a body of at most 64 KiB."))
}
