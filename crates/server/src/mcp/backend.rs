//! Where an MCP server's calls go.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Map, Value};
use tolka_service::{Confirmation, Reply, Result, Service, Session, Settings};

pub type Pending<'a, T> = BoxFuture<'a, Result<T>>;

/// The service in this process, or one that is reached over the network.
pub trait Backend: Send + Sync {
    fn call<'a>(&'a self, session: &'a Session, name: &'a str, arguments: Map<String, Value>) -> Pending<'a, Reply>;

    fn confirmation<'a>(
        &'a self,
        session: &'a Session,
        name: &'a str,
        arguments: Map<String, Value>,
    ) -> Pending<'a, Option<Confirmation>>;

    /// The session with what its credential allows by now, for work that makes many calls.
    fn renew<'a>(&'a self, session: &'a Session) -> Pending<'a, Session> {
        async { Ok(session.clone()) }.boxed()
    }

    /// Signs the state that a client holds between a question and its answer. At least 32 bytes.
    fn signing_key(&self) -> Pending<'_, Vec<u8>>;

    fn settings(&self) -> &Settings;
}

impl Backend for Service {
    fn call<'a>(&'a self, session: &'a Session, name: &'a str, arguments: Map<String, Value>) -> Pending<'a, Reply> {
        self.call_json(session, name, arguments).boxed()
    }

    fn confirmation<'a>(
        &'a self,
        session: &'a Session,
        name: &'a str,
        arguments: Map<String, Value>,
    ) -> Pending<'a, Option<Confirmation>> {
        self.confirmation_json(session, name, arguments).boxed()
    }

    fn signing_key(&self) -> Pending<'_, Vec<u8>> {
        async { Ok(Service::signing_key(self, "confirmation").await?.to_vec()) }.boxed()
    }

    fn settings(&self) -> &Settings {
        Service::settings(self)
    }
}
