//! `tolka serve` and `tolka worker`: the processes that stay running.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tolka_server::http::{Server, check_database, log_to_stderr};
use tolka_service::{ErrorCode, Result, Role, Service, Settings, Worker};

use super::Context;
use crate::console::Exit;
use crate::runtime::on_interrupt;

pub(super) const DEFAULT_ADDRESS: &str = "127.0.0.1:8790";

#[derive(clap::Args)]
pub struct Arguments {
    /// The address and port to listen on. Port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// Translate nothing here, and leave the work to `tolka worker`
    #[arg(long)]
    no_worker: bool,
}

impl Arguments {
    pub async fn run(self, context: Context) -> Result<Exit> {
        let unusable = |error| {
            ErrorCode::InvalidArgument.error(format!(
                "Tolka cannot listen on {} ({error}). Give --listen a free address, such as 127.0.0.1:8791.",
                self.listen
            ))
        };
        let listener = TcpListener::bind(&self.listen).await.map_err(unusable)?;
        let url = local_url(listener.local_addr().map_err(unusable)?);
        let mut settings = context.settings;
        settings.public_url.get_or_insert_with(|| url.clone());
        let (service, stop) = start(settings)?;
        let server = Server::new(service.clone(), stop.clone()).await?;
        // The link is a secret, so it stays out of the log.
        let setup_url = service.setup_link().await?.map(|link| link.url);
        context.console.show(&json!({ "url": url, "setup_url": setup_url }), || match &setup_url {
            Some(link) => format!("Listening on {url}\nCreate the owner's account with this one-time link: {link}"),
            None => format!("Listening on {url}"),
        })?;
        let background = tokio::spawn(work_until_stop(service.clone(), stop, !self.no_worker));
        server.serve(listener).await;
        let _ = background.await;
        service.close().await;
        Ok(Exit::Done)
    }
}

pub async fn work(context: Context) -> Result<Exit> {
    let (service, stop) = start(context.settings)?;
    check_database(&service).await?;
    work_until_stop(service.clone(), stop, true).await;
    service.close().await;
    Ok(Exit::Done)
}

fn start(settings: Settings) -> Result<(Service, CancellationToken)> {
    log_to_stderr();
    let stop = on_interrupt();
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())
            .map_err(|error| ErrorCode::Internal.error(format!("Tolka cannot listen for signals: {error}.")))?;
        let stop = stop.clone();
        tokio::spawn(async move { terminate.recv().await.inspect(|()| stop.cancel()) });
    }
    let engines = settings.engines()?;
    Ok((Service::new(settings, engines, Role::Server), stop))
}

async fn work_until_stop(service: Service, stop: CancellationToken, translates: bool) {
    let worker = Worker::new(service.clone(), stop.clone());
    tokio::join!(service.keep_clean(stop), async {
        if translates {
            worker.run().await;
        }
    });
}

/// "Every address" is none that a client can use.
fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(IpAddr::V4(Ipv4Addr::LOCALHOST));
    }
    format!("http://{address}")
}
