//! A request that has shown its credential. A handler reaches the operations only through one.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use futures_util::FutureExt;
use tolka_service::{
    Caller, Confirmation, Error, ErrorCode, FileAccess, Reply, Result, Session, Settings, Spec, Surface,
};

use super::Node;
use super::failure::Failure;
use super::telemetry::Trace;
use crate::Arguments;
use crate::mcp::{Backend, Pending};
use crate::oauth::Resource;

const RECHECK: Duration = Duration::from_secs(1);

pub(crate) struct Visitor {
    pub node: Arc<Node>,
    caller: Caller,
    credential: String,
    resource: Resource,
    trace: Arc<Trace>,
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

impl Node {
    /// Counts a request against the rate limit.
    pub(crate) fn is_over_limit(&self, actor: &String) -> bool {
        self.limiter.as_ref().is_some_and(|limiter| limiter.check_key(actor).is_err())
    }
}

impl FromRequestParts<Arc<Node>> for Visitor {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> std::result::Result<Self, Failure> {
        let trace = parts.extensions.remove::<Arc<Trace>>().ok_or_else(Error::panicked)?;
        let resource = Resource::at(parts.uri.path(), &parts.headers);
        let Some(credential) = bearer(&parts.headers) else {
            let message =
                "Sign in with OAuth, or send a key as `Authorization: Bearer KEY`. `tolka keys create` makes one.";
            return Err(resource.ask_for_credential(node, ErrorCode::Unauthorized.error(message)));
        };
        let caller = node.service.authenticate_at(credential, resource.path).await;
        let caller = caller.map_err(|error| resource.refuse_credential(node, error))?;
        trace.record_caller(&caller);
        if node.is_over_limit(&caller.actor) {
            let limit = node.service.settings().rate_limit;
            let message = format!("You are over the limit of {limit} requests a second. Try again in a second.");
            return Err(ErrorCode::RateLimited.error(message).into());
        }
        Ok(Self { node: node.clone(), caller, credential: credential.to_owned(), resource, trace })
    }
}

impl Visitor {
    pub fn session(&self, surface: Surface) -> Session {
        Session { caller: self.caller.clone(), surface, files: FileAccess::None }
    }

    /// The permission check, whose refusal names the missing scope to an OAuth client.
    pub fn admit(&self, spec: &Spec, session: &Session) -> std::result::Result<(), Failure> {
        spec.admit(session).map_err(|error| self.resource.ask_for_scope(&self.node, error, &self.caller, spec.scope))
    }

    /// Ends once the credential is no longer good for all that it was.
    pub(super) async fn revoked(self: Arc<Self>) {
        loop {
            tokio::time::sleep(RECHECK).await;
            match self.caller_now().await {
                Err(error) if error.code == ErrorCode::Unauthorized => return,
                Ok(caller) if !allows_as_much(&caller, &self.caller) => return,
                _ => {}
            }
        }
    }

    async fn caller_now(&self) -> Result<Caller> {
        self.node.service.authenticate_at(&self.credential, self.resource.path).await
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

fn allows_as_much(now: &Caller, before: &Caller) -> bool {
    let sees_as_much = now.projects.as_ref().is_none_or(|projects| {
        before.projects.as_ref().is_some_and(|earlier| earlier.iter().all(|project| projects.contains(project)))
    });
    sees_as_much && before.scopes.iter().all(|scope| now.scopes.contains(scope))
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

    fn renew<'a>(&'a self, session: &'a Session) -> Pending<'a, Session> {
        async { Ok(Session { caller: self.caller_now().await?, ..session.clone() }) }.boxed()
    }

    fn signing_key(&self) -> Pending<'_, Vec<u8>> {
        Backend::signing_key(&self.node.service)
    }

    fn settings(&self) -> &Settings {
        self.node.service.settings()
    }
}
