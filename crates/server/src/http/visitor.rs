//! A request that has shown its credential. A handler reaches the operations only through one.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use futures_util::FutureExt;
use tolka_service::{Caller, Confirmation, Error, ErrorCode, FileAccess, Reply, Result, Session, Settings, Surface};

use super::Node;
use super::failure::Failure;
use super::telemetry::Trace;
use crate::Arguments;
use crate::mcp::{Backend, Pending};

const RECHECK: Duration = Duration::from_secs(1);

pub(crate) struct Visitor {
    pub node: Arc<Node>,
    caller: Caller,
    credential: String,
    trace: Arc<Trace>,
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

impl FromRequestParts<Arc<Node>> for Visitor {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> std::result::Result<Self, Failure> {
        let trace = parts.extensions.remove::<Arc<Trace>>().ok_or_else(Error::panicked)?;
        let credential = bearer(&parts.headers).ok_or_else(|| {
            ErrorCode::Unauthorized.error("Send a key as `Authorization: Bearer KEY`. `tolka keys create` makes one.")
        })?;
        let caller = node.service.authenticate(credential).await?;
        trace.record_caller(&caller);
        if node.limiter.as_ref().is_some_and(|limiter| limiter.check_key(&caller.actor).is_err()) {
            let limit = node.service.settings().rate_limit;
            let message = format!("This key is over its limit of {limit} requests a second. Try again in a second.");
            return Err(ErrorCode::RateLimited.error(message).into());
        }
        Ok(Self { node: node.clone(), caller, credential: credential.to_owned(), trace })
    }
}

impl Visitor {
    pub fn session(&self, surface: Surface) -> Session {
        Session { caller: self.caller.clone(), surface, files: FileAccess::None }
    }

    /// Ends once the credential is no longer good.
    pub(super) async fn revoked(self: Arc<Self>) {
        loop {
            tokio::time::sleep(RECHECK).await;
            let outcome = self.node.service.authenticate(&self.credential).await;
            if outcome.is_err_and(|error| error.code == ErrorCode::Unauthorized) {
                return;
            }
        }
    }

    /// A call that is only waiting must not hold up a stopping server, so it then answers with what there is.
    async fn call_until_stop(&self, session: &Session, name: &str, mut arguments: Arguments) -> Result<Reply> {
        let Node { service, stop, .. } = &*self.node;
        if arguments.contains_key("wait_seconds") {
            if let Some(outcome) = stop.run_until_cancelled(service.call_json(session, name, arguments.clone())).await {
                return outcome;
            }
            arguments.remove("wait_seconds");
        }
        service.call_json(session, name, arguments).await
    }
}

impl Backend for Visitor {
    fn call<'a>(&'a self, session: &'a Session, name: &'a str, arguments: Arguments) -> Pending<'a, Reply> {
        Box::pin(async move {
            let outcome = self.call_until_stop(session, name, arguments).await;
            self.trace.record_operation(name, outcome.as_ref().err());
            outcome
        })
    }

    fn confirmation<'a>(
        &'a self,
        session: &'a Session,
        name: &'a str,
        arguments: Arguments,
    ) -> Pending<'a, Option<Confirmation>> {
        self.node.service.confirmation_json(session, name, arguments).boxed()
    }

    fn signing_key(&self) -> Pending<'_, Vec<u8>> {
        Backend::signing_key(&self.node.service)
    }

    fn settings(&self) -> &Settings {
        self.node.service.settings()
    }
}
