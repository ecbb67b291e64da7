//! `tolka mcp`: the MCP server on standard input and output, with a worker beside it.

use std::path::PathBuf;

use tolka_server::mcp::Server;
use tolka_service::{FileAccess, Result, Role, Service, Session, Surface, Worker};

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
}

impl Arguments {
    pub async fn run(self, context: Context) -> Result<Exit> {
        let log = tracing_subscriber::fmt().with_writer(std::io::stderr);
        log.with_max_level(tracing_subscriber::filter::LevelFilter::WARN).init();
        let engines = context.settings.engines()?;
        let service = Service::new(context.settings, engines, Role::Server);
        let caller = service.local_caller(context.workspace.as_deref()).await?;
        let session = Session { caller, surface: Surface::McpStdio, files: FileAccess::within(&self.roots)? };
        let server = Server::new(service.clone(), session, &self.toolsets)?;

        let stop = on_interrupt();
        let worker = tokio::spawn(Worker::new(service.clone(), stop.clone()).run());
        let served = server.serve_stdio(stop.clone()).await;
        // The worker hands back its chunks, so the next server on this home goes on with them at once.
        stop.cancel();
        let _ = worker.await;
        service.close().await;
        served.map(|()| Exit::Done)
    }
}
