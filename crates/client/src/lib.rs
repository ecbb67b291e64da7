//! Calls the operations on behalf of the command line, and strings them into a whole translation run.

mod run;

pub use run::{FileOutcome, Request, Run};

use tolka_service::{FileAccess, Operation, Result, Service, Session, Settings, Surface};

pub struct Client {
    service: Service,
    session: Session,
}

impl Client {
    /// A client of the service in this process.
    pub async fn local(settings: Settings, workspace: Option<&str>) -> Result<Self> {
        let engines = settings.engines()?;
        // A command does one thing at a time, and a second connection costs more to open than it saves.
        let service = Service::new(settings, engines, 1);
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
