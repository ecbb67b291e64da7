//! The documents by which a client finds its way from a bare URL: RFC 9728, and then RFC 8414.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use serde_json::json;
use tolka_service::operations::team::everyday_scopes;

use super::{AUTHORIZE, REGISTER, REVOKE, Resource, TOKEN};
use crate::http::{Node, json_response};

pub(super) fn resource(node: &Node, resource: &Resource) -> Response {
    json_response(&json!({
        "resource": format!("{}{}", resource.server_url(node), resource.path),
        "resource_name": "Tolka",
        "authorization_servers": [node.public_url],
        "scopes_supported": everyday_scopes(),
        "bearer_methods_supported": ["header"],
        "resource_documentation": format!("{}/docs/oauth", node.public_url),
    }))
}

/// `admin` is not listed, since some hosts ask for every scope that is.
pub(super) async fn server(State(node): State<Arc<Node>>) -> Response {
    let issuer = &node.public_url;
    let methods = ["none", "client_secret_basic", "client_secret_post"];
    json_response(&json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}{AUTHORIZE}"),
        "token_endpoint": format!("{issuer}{TOKEN}"),
        "registration_endpoint": format!("{issuer}{REGISTER}"),
        "revocation_endpoint": format!("{issuer}{REVOKE}"),
        "scopes_supported": everyday_scopes(),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": methods,
        "revocation_endpoint_auth_methods_supported": methods,
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
        "service_documentation": format!("{issuer}/docs/oauth"),
    }))
}
