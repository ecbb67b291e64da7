//! `tolka mcp`: the MCP server on standard input and output, for the home or for a remote server.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value};
use tolka_client::Remote;
use tolka_server::mcp::{Backend, Pending, Server};
use tolka_service::{
    Caller, Confirmation, FileAccess, Reply, Result, Role, Service, Session, Settings, Surface, Worker,
};

use super::Context;
use crate::console::Exit;
use crate::runtime::on_interrupt;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder whose files the assistant may read and write [default: the working folder]
    #[arg(long = "root", value_name = "DIR")]
    roots: Vec<PathBuf>,
    /// Offer only these toolsets
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    toolsets: Vec<String>,
    /// Offer two tools, to search the operations and to run JavaScript that calls them
    #[arg(long)]
    code: bool,
}

impl Arguments {
    pub async fn run(self, context: Context) -> Result<Exit> {
        let log = tracing_subscriber::fmt().with_writer(std::io::stderr);
        log.with_max_level(tracing_subscriber::filter::LevelFilter::WARN).init();
        let (files, stop) = (FileAccess::within(&self.roots)?, on_interrupt());
        let server = |backend: Arc<dyn Backend>, caller| {
            Server::new(backend, Session { caller, surface: Surface::McpStdio, files }, self.toolsets, stop.clone())
                .map(|server| server.with_code_mode(self.code))
        };
        if let Some(remote) = context.remote().await? {
            // The credential decides the workspace and the scopes, on the server.
            let relay = Arc::new(Relay { remote, settings: context.settings });
            return server(relay, Caller::local("remote"))?.serve_stdio().await.map(|()| Exit::Done);
        }

        let engines = context.settings.engines()?;
        let service = Service::new(context.settings, engines, Role::Server);
        let server = server(Arc::new(service.clone()), service.local_caller(context.workspace.as_deref()).await?)?;
        let worker = tokio::spawn(Worker::new(service.clone(), stop.clone()).run());
        let served = server.serve_stdio().await;
        // The worker hands back its chunks, so the next server on this home goes on with them at once.
        stop.cancel();
        let _ = worker.await;
        service.close().await;
        served.map(|()| Exit::Done)
    }
}

struct Relay {
    remote: Remote,
    settings: Settings,
}

impl Backend for Relay {
    fn call<'a>(&'a self, session: &'a Session, name: &'a str, arguments: Map<String, Value>) -> Pending<'a, Reply> {
        Box::pin(self.remote.call_json(session, name, arguments))
    }

    fn confirmation<'a>(
        &'a self,
        session: &'a Session,
        name: &'a str,
        arguments: Map<String, Value>,
    ) -> Pending<'a, Option<Confirmation>> {
        Box::pin(self.remote.confirmation_json(session, name, arguments))
    }

    /// Whoever knows this can make any call without being asked, so it is secret enough for this.
    fn signing_key(&self) -> Pending<'_, Vec<u8>> {
        Box::pin(async { Ok(self.remote.secret().into()) })
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }
}
