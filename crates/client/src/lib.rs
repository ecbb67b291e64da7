//! Calls the operations on behalf of the command line, and strings them into a whole translation run.

mod run;

pub use run::{FileOutcome, Request, Run};

use tolka_service::{FileAccess, Operation, Result, Role, Service, Session, Settings, Surface};

pub struct Client {
    service: Service,
    session: Session,
}

impl Client {
    /// A client of the service in this process.
    pub async fn local(settings: Settings, workspace: Option<&str>) -> Result<Self> {
        let engines = settings.engines()?;
        let service = Service::new(settings, engines, Role::Command);
        let caller = service.local_caller(workspace).await?;
        Ok(Self { service, session: Session { caller, surface: Surface::CommandLine, files: FileAccess::Anywhere } })
    }

    pub async fn call<O: Operation>(&self, input: O) -> Result<O::Output> {
        self.service.call(&self.session, input).await
    }

    pub async fn close(self) {
        self.service.close().await;
    }
}
