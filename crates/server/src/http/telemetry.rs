//! Logs and metrics. They name a route by its pattern and an error by its code, because paths hold signed links and
//! messages quote documents.

use std::sync::OnceLock;
use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::http::Method;
use axum::http::header::{CONTENT_TYPE, HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tolka_service::{Caller, Descriptor, Error, ErrorCode};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// One JSON object a line. Libraries are left out, since they log what they are sent.
pub fn log_to_stderr() {
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false);
    let ours = Targets::new().with_target("tolka", LevelFilter::INFO);
    tracing_subscriber::registry().with(lines.with_writer(std::io::stderr)).with(ours).init();
}

/// What is learnt about a request on its way, for its line in the log.
pub(crate) struct Trace {
    id: String,
    started: Instant,
    method: Method,
    route: Option<MatchedPath>,
    workspace_and_actor: OnceLock<(String, String)>,
    operation: OnceLock<&'static str>,
    error: OnceLock<String>,
}

impl Trace {
    pub fn begin(request: &Request) -> Self {
        Self {
            id: format!("req_{:016x}", fastrand::u64(..)),
            started: Instant::now(),
            method: request.method().clone(),
            route: request.extensions().get().cloned(),
            workspace_and_actor: OnceLock::new(),
            operation: OnceLock::new(),
            error: OnceLock::new(),
        }
    }

    pub fn record_caller(&self, caller: &Caller) {
        self.workspace_and_actor.get_or_init(|| (caller.workspace.clone(), caller.actor.clone()));
    }

    pub fn record_operation(&self, name: &str, error: Option<&Error>) {
        if let Ok(operation) = Descriptor::named(name) {
            self.operation.get_or_init(|| operation.spec.name);
        }
        if let Some(error) = error {
            self.record_error(error);
        }
    }

    pub fn record_error(&self, error: &Error) {
        // Only the operator can mend the database or the disk, and needs the cause for it.
        if self.error.set(error.code.to_string()).is_ok() && error.code == ErrorCode::Internal {
            tracing::error!(request_id = self.id, "{error}");
        }
    }

    pub(super) fn end(&self, response: &mut Response, metrics: &Metrics) {
        let (elapsed, status) = (self.started.elapsed(), response.status().as_u16());
        let route = self.route.as_ref().map_or("unknown", MatchedPath::as_str);
        let (operation, error) = (self.operation.get().copied(), self.error.get().map(String::as_str));
        let (workspace, actor) =
            self.workspace_and_actor.get().map(|(one, other)| (one.as_str(), other.as_str())).unzip();
        tracing::info!(
            request_id = self.id,
            method = self.method.as_str(),
            route,
            status,
            duration_ms = elapsed.as_micros() as f64 / 1000.0,
            workspace,
            actor,
            operation,
            error,
            "request"
        );
        metrics.requests.get_or_create(&RequestLabels { route: route.to_owned(), status }).inc();
        metrics.durations.get_or_create(&RouteLabels { route: route.to_owned() }).observe(elapsed.as_secs_f64());
        if let Some(operation) = operation {
            let outcome = error.unwrap_or("ok").to_owned();
            metrics.operations.get_or_create(&OperationLabels { operation, outcome }).inc();
        }
        response.headers_mut().extend(HeaderValue::from_str(&self.id).map(|id| (REQUEST_ID, id)));
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RequestLabels {
    route: String,
    status: u16,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RouteLabels {
    route: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct OperationLabels {
    operation: &'static str,
    outcome: String,
}

pub(super) struct Metrics {
    registry: Registry,
    requests: Family<RequestLabels, Counter>,
    durations: Family<RouteLabels, Histogram>,
    operations: Family<OperationLabels, Counter>,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("tolka"),
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9))),
            operations: Family::default(),
        };
        let Self { registry, requests, durations, operations } = &mut metrics;
        registry.register("http_requests", "Requests that were answered", requests.clone());
        registry.register("http_request_duration_seconds", "The time until an answer began", durations.clone());
        registry.register("operations", "Calls, with `ok` or the error code as their outcome", operations.clone());
        metrics
    }

    pub fn response(&self) -> Response {
        let mut body = String::new();
        text::encode(&mut body, &self.registry).expect("writing to a string cannot fail");
        ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], body).into_response()
    }
}
