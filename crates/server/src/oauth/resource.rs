//! The protected resource that a request is for, and the challenges that tell a client how to get in (RFC 6750).

use axum::http::header::HOST;
use axum::http::{HeaderMap, HeaderValue};
use tolka_service::operations::team::{RESOURCE_PATHS, everyday_scopes, is_same_server};
use tolka_service::{Caller, Error, ErrorCode, Scope};
use url::{Position, Url};

use super::RESOURCE_METADATA;
use crate::http::Node;
use crate::http::failure::Failure;

pub(crate) struct Resource {
    /// One of [`RESOURCE_PATHS`].
    pub path: &'static str,
    host: Option<HeaderValue>,
}

impl Resource {
    pub fn at(path: &str, headers: &HeaderMap) -> Self {
        let path = RESOURCE_PATHS.into_iter().rfind(|resource| path.starts_with(resource)).unwrap_or_default();
        Self { path, host: headers.get(HOST).cloned() }
    }

    /// The public URL as this client spells it, since a client rejects metadata about any other address.
    pub(super) fn server_url(&self, node: &Node) -> String {
        let respelt = || {
            let public = Url::parse(&node.public_url).ok()?;
            let asked = Url::parse(&format!("{}://{}", public.scheme(), self.host.as_ref()?.to_str().ok()?)).ok()?;
            let prefix = public.path().trim_end_matches('/');
            is_same_server(&public, &asked).then(|| format!("{}{prefix}", &asked[..Position::BeforePath]))
        };
        respelt().unwrap_or_else(|| node.public_url.clone())
    }

    /// It names all scopes at once, because few hosts manage to ask for more later.
    pub fn ask_for_credential(&self, node: &Node, error: Error) -> Failure {
        Failure::from(error).with_challenge(self.challenge(node, "", &everyday_scopes()))
    }

    pub fn refuse_credential(&self, node: &Node, error: Error) -> Failure {
        if error.code != ErrorCode::Unauthorized {
            return error.into();
        }
        Failure::from(error).with_challenge(self.challenge(node, "error=\"invalid_token\", ", &everyday_scopes()))
    }

    /// It repeats the scopes that the caller has, because some hosts ask for just what is named.
    pub fn ask_for_scope(&self, node: &Node, error: Error, caller: &Caller, missing: Scope) -> Failure {
        if error.code != ErrorCode::InsufficientScope {
            return error.into();
        }
        let scopes = [&caller.scopes[..], &[missing]].concat();
        Failure::from(error).with_challenge(self.challenge(node, "error=\"insufficient_scope\", ", &scopes))
    }

    fn challenge(&self, node: &Node, error: &str, scopes: &[Scope]) -> String {
        let metadata = format!("{}{RESOURCE_METADATA}{}", self.server_url(node), self.path);
        format!("Bearer {error}resource_metadata=\"{metadata}\", scope=\"{}\"", Scope::join(scopes))
    }
}
