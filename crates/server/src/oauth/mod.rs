//! The OAuth 2.1 authorization server's endpoints for programs. The web app serves `/oauth/authorize`.

mod endpoints;
mod metadata;
mod resource;

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::routing::{get, post};
pub(crate) use resource::Resource;
use tolka_service::operations::team::RESOURCE_PATHS;

use crate::http::Node;

const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";
const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const AUTHORIZE: &str = "/oauth/authorize";
const TOKEN: &str = "/oauth/token";
const REGISTER: &str = "/oauth/register";
const REVOKE: &str = "/oauth/revoke";

pub(crate) fn router() -> Router<Arc<Node>> {
    let mut router = Router::new()
        .route(SERVER_METADATA, get(metadata::server))
        .route(TOKEN, post(endpoints::token))
        .route(REGISTER, post(endpoints::register))
        .route(REVOKE, post(endpoints::revoke));
    for path in RESOURCE_PATHS {
        let describe = async move |State(node): State<Arc<Node>>, headers: HeaderMap| {
            metadata::resource(&node, &Resource::at(path, &headers))
        };
        router = router.route(&format!("{RESOURCE_METADATA}{path}"), get(describe));
    }
    router
}

/// Whether a page on any site may call this path. None of these reads a cookie.
pub(crate) fn is_open_to_pages(path: &str) -> bool {
    path.starts_with("/.well-known/") || [TOKEN, REGISTER, REVOKE].contains(&path)
}
