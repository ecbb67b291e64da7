//! `tolka serve`: everything that is offered over HTTP.

mod admission;
mod connections;
pub(crate) mod failure;
pub(crate) mod files;
mod mcp;
mod origin;
pub(crate) mod telemetry;
pub(crate) mod visitor;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE, HeaderValue, X_CONTENT_TYPE_OPTIONS};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, put};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use serde_json::{Value, json};
pub use telemetry::log_to_stderr;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tolka_service::{Error, ErrorCode, Result, Service};
use url::Url;

use self::admission::Admission;
use self::failure::Failure;
use self::telemetry::{Metrics, Trace};
use self::visitor::Visitor;
use crate::{MAX_REQUEST_BYTES, oauth, rest, web};

pub(crate) const TIME_TO_SEND_BODY: Duration = Duration::from_secs(120);

/// What the requests to this process share. None of it is state that another node would need.
pub(crate) struct Node {
    pub service: Service,
    /// Without a slash at its end.
    pub public_url: String,
    public_origin: url::Origin,
    limiter: Option<DefaultKeyedRateLimiter<String>>,
    admission: Admission,
    metrics: Metrics,
    stop: CancellationToken,
}

pub struct Server(Arc<Node>);

impl Server {
    /// Opens the database, so that a fault in it stops the start. The service's settings must hold the public URL.
    pub async fn new(service: Service, stop: CancellationToken) -> Result<Self> {
        let public_url = service.settings().public_url.clone().unwrap_or_default();
        let public = Url::parse(&public_url).map_err(|error| {
            ErrorCode::InvalidArgument.error(format!("Set TOLKA_PUBLIC_URL to this server's address ({error})."))
        })?;
        check_database(&service).await?;
        let limiter = NonZeroU32::new(service.settings().rate_limit).map(Quota::per_second).map(RateLimiter::keyed);
        let metrics = Metrics::new();
        Ok(Self(Arc::new(Node {
            service,
            public_url,
            public_origin: public.origin(),
            limiter,
            admission: Admission::new(),
            metrics,
            stop,
        })))
    }

    /// Serves until it is stopped, and then finishes the requests that have begun.
    pub async fn serve(self, listener: TcpListener) {
        let Self(node) = self;
        let router = Router::new()
            .route("/mcp", any(mcp::handle))
            .route(mcp::CODE_MODE, any(mcp::handle))
            .route("/uploads/{upload_id}", put(files::upload))
            .route("/downloads/{token}", get(files::download))
            .route("/healthz", get(health))
            .route("/metrics", get(async |visitor: Visitor| visitor.node.metrics.response()))
            .merge(rest::router(&node))
            .merge(web::router(&node))
            .merge(oauth::router())
            .fallback(not_found)
            .method_not_allowed_fallback(async || {
                let error = ErrorCode::InvalidArgument.error("This route does not take that method. See /docs/rest.");
                Failure::new(StatusCode::METHOD_NOT_ALLOWED, error)
            })
            .layer(middleware::from_fn_with_state(node.clone(), around_request))
            .with_state(node.clone());
        connections::serve(listener, router, &node.stop).await;
    }
}

/// What happens to every request, whatever its route.
async fn around_request(State(node): State<Arc<Node>>, mut request: Request, next: Next) -> Response {
    let trace = Arc::new(Trace::begin(&request));
    request.extensions_mut().insert(trace.clone());
    let mut response = match node.admission.admit(&request) {
        Some(_admitted) => origin::guard(&node, request, next).await,
        None => admission::turn_away(request.into_body()).await,
    };
    if let Some(error) = failure::fill_in(&mut response, &node.public_url) {
        trace.record_error(&error);
    }
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    trace.end(&mut response, &node.metrics);
    response
}

async fn not_found(State(node): State<Arc<Node>>, request: Request) -> Response {
    if request.headers().get(ACCEPT).is_some_and(|accepted| accepted.as_bytes().starts_with(b"text/html")) {
        return web::not_found(&node, request).await;
    }
    Failure::from(ErrorCode::NotFound.error("There is no such route. See /docs/rest.")).into_response()
}

async fn health(State(node): State<Arc<Node>>) -> std::result::Result<Response, Failure> {
    check_database(&node.service).await.map_err(|error| {
        tracing::error!("{error}");
        let error = ErrorCode::Internal.error("The database cannot be reached. The server's log says why.");
        Failure::new(StatusCode::SERVICE_UNAVAILABLE, error)
    })?;
    Ok(json_response(&json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") })))
}

/// Reads one row, the workspace that every database has.
pub async fn check_database(service: &Service) -> Result<()> {
    service.local_caller(Some("default")).await.map(drop)
}

pub(crate) fn json_response(value: &Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

pub(crate) async fn read_body(body: Body) -> Result<Bytes> {
    let late = |_| ErrorCode::InvalidArgument.error("The request's body did not arrive in time. Send it again.");
    // The other cause of an error is a client that has left, and reads no message.
    tokio::time::timeout(TIME_TO_SEND_BODY, to_bytes(body, MAX_REQUEST_BYTES))
        .await
        .map_err(late)?
        .map_err(|_| too_large())
}

pub(crate) fn too_large() -> Error {
    ErrorCode::TooLarge.error("A request can hold 8 MiB. Send a larger file through create_upload_url.")
}
