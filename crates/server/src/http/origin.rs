//! The `Host` and `Origin` checks, which keep a web page from using its visitor's browser to reach this server.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::header::*;
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tolka_service::ErrorCode;
use url::{Host, Origin, Url};

use super::Node;
use super::failure::Failure;
use crate::oauth;

/// A credential for these comes in a header or in the path, and never in a cookie.
const API_PREFIXES: [&str; 4] = ["/mcp", "/v1/", "/uploads/", "/downloads/"];

/// Runs the request if it may be answered, and lets a page on another site read the answer if that is allowed (CORS).
pub(super) async fn guard(node: &Node, request: Request, next: Next) -> Response {
    // A probe names the server however it reaches it, and learns nothing.
    if request.uri().path() == "/healthz" {
        return next.run(request).await;
    }
    let welcome =
        request.headers().get(ORIGIN).filter(|origin| is_welcome(node, origin, request.uri().path())).cloned();
    if let Err(failure) = check(&request, &node.public_origin, welcome.as_ref()) {
        return failure.into_response();
    }
    let Some(origin) = welcome else { return next.run(request).await };
    let mut response = if request.method() == Method::OPTIONS { preflight(&request) } else { next.run(request).await };
    let headers = response.headers_mut();
    headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
    headers.append(VARY, HeaderValue::from_static("origin"));
    response
}

fn is_welcome(node: &Node, origin: &HeaderValue, path: &str) -> bool {
    let is_listed = || {
        let mut allowed = node.service.settings().config.allowed_origins.iter();
        allowed.any(|allowed| allowed.trim_end_matches('/').as_bytes().eq_ignore_ascii_case(origin.as_bytes()))
    };
    oauth::is_open_to_pages(path) || (API_PREFIXES.iter().any(|prefix| path.starts_with(prefix)) && is_listed())
}

fn preflight(request: &Request) -> Response {
    let mut response = (StatusCode::NO_CONTENT, [(ACCESS_CONTROL_ALLOW_METHODS, "*")]).into_response();
    // A wildcard would not cover `Authorization`.
    if let Some(names) = request.headers().get(ACCESS_CONTROL_REQUEST_HEADERS) {
        response.headers_mut().insert(ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
    }
    response
}

fn check(request: &Request, public: &Origin, welcome: Option<&HeaderValue>) -> Result<(), Failure> {
    let refuse = |message| Err(Failure::new(StatusCode::FORBIDDEN, ErrorCode::Unauthorized.error(message)));
    let authority = request.headers().get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(authority) = authority.filter(|authority| is_own_host(authority.host(), public)) else {
        return refuse("This server does not answer to that host name. Use its address, or set TOLKA_PUBLIC_URL.");
    };
    let is_own_origin = |origin: &str| {
        origin.split_once("://").is_some_and(|(_, rest)| authority == rest)
            || Url::parse(origin).is_ok_and(|origin| origin.origin() == *public)
    };
    let is_allowed = |origin: &HeaderValue| Some(origin) == welcome || origin.to_str().is_ok_and(is_own_origin);
    if !request.headers().get_all(ORIGIN).iter().all(is_allowed) {
        return refuse("Pages on that site may not call this server. The operator can list it in `allowed_origins`.");
    }
    Ok(())
}

/// Only a name can be rebound to this server by someone else's DNS, so any address will do.
fn is_own_host(host: &str, public: &Origin) -> bool {
    matches!(public, Origin::Tuple(_, Host::Domain(name), _) if host.eq_ignore_ascii_case(name))
        || host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
