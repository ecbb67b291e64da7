//! Accepting connections, and closing them in good order. `axum::serve` would wait for a request's head for ever.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

/// Also how long an idle connection stays open. Load balancers give up on theirs after 60 seconds, and should be first.
const TIME_TO_SEND_HEAD: Duration = Duration::from_secs(75);
/// Within the 30 seconds that container platforms give a process before they kill it.
const TIME_TO_FINISH: Duration = Duration::from_secs(25);

pub(super) async fn serve(mut listener: TcpListener, router: Router, stop: &CancellationToken) {
    let mut connections = JoinSet::new();
    while let Some((stream, _)) = stop.run_until_cancelled(Listener::accept(&mut listener)).await {
        connections.spawn(serve_connection(stream, router.clone(), stop.child_token()));
        while connections.try_join_next().is_some() {}
    }
    drop(listener);
    let finish = async { while connections.join_next().await.is_some() {} };
    if tokio::time::timeout(TIME_TO_FINISH, finish).await.is_err() {
        tracing::warn!(connections = connections.len(), "stopped before every request had ended");
    }
}

/// A connection that fails concerns only its client.
async fn serve_connection(stream: TcpStream, router: Router, stop: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(TIME_TO_SEND_HEAD);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)));
    if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
