//! Calls the operations, in this process or on a remote server, and strings them into a whole translation run.

mod remote;
mod run;
pub mod sync;

pub use remote::{Login, Remote, SignIn};
pub use run::{FileOutcome, Request, Run};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tolka_service::{Caller, FileAccess, Operation, Result, Role, Service, Session, Settings, Surface};

pub struct Client {
    /// With a remote server, it opens no database.
    service: Service,
    session: Session,
    remote: Option<Remote>,
}

impl Client {
    /// A client of the service in this process.
    pub async fn local(settings: Settings, workspace: Option<&str>) -> Result<Self> {
        let engines = settings.engines()?;
        let service = Service::new(settings, engines, Role::Command);
        let session = command_line(service.local_caller(workspace).await?);
        Ok(Self { service, session, remote: None })
    }

    pub async fn call<O>(&self, input: O) -> Result<O::Output>
    where
        O: Operation<Output: DeserializeOwned> + Serialize,
    {
        match &self.remote {
            None => self.service.call(&self.session, input).await,
            Some(remote) => remote.call(&self.session, input).await,
        }
    }

    pub async fn close(self) {
        self.service.close().await;
    }
}

impl From<Remote> for Client {
    fn from(remote: Remote) -> Self {
        // The server knows the real caller by the key.
        Self { service: remote.local.clone(), session: command_line(Caller::local("")), remote: Some(remote) }
    }
}

fn command_line(caller: Caller) -> Session {
    Session { caller, surface: Surface::CommandLine, files: FileAccess::Anywhere }
}
