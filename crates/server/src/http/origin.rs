//! The `Host` and `Origin` checks, which keep a web page from using its visitor's browser to reach this server.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use tolka_service::ErrorCode;
use url::{Host, Origin, Url};

use super::failure::Failure;

pub(super) fn check(request: &Request, public: &Origin) -> Result<(), Failure> {
    let refuse = |message| Err(Failure::new(StatusCode::FORBIDDEN, ErrorCode::Unauthorized.error(message)));
    let authority = request.headers().get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(authority) = authority.filter(|authority| is_own_host(authority.host(), public)) else {
        return refuse("This server does not answer to that host name. Use its address, or set TOLKA_PUBLIC_URL.");
    };
    let is_own_origin = |origin: &str| {
        origin.split_once("://").is_some_and(|(_, rest)| authority == rest)
            || Url::parse(origin).is_ok_and(|origin| origin.origin() == *public)
    };
    if !request.headers().get_all(ORIGIN).iter().all(|origin| origin.to_str().is_ok_and(is_own_origin)) {
        return refuse("Pages on other sites may not call this server. Call it from a program, without `Origin`.");
    }
    Ok(())
}

/// Only a name can be rebound to this server by someone else's DNS, so any address will do.
fn is_own_host(host: &str, public: &Origin) -> bool {
    matches!(public, Origin::Tuple(_, Host::Domain(name), _) if host.eq_ignore_ascii_case(name))
        || host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
