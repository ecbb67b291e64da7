//! The worker: it leases a task, works on it outside any transaction, and stores the outcome under its lease.

mod merge;
mod translate;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tolka_store::{Lease, Store, Task, Wanted};

use crate::{Result, Service};

/// How long a dead worker's task waits for another worker.
const LEASE: Duration = Duration::from_secs(20);
/// Also how soon a worker notices that another process cancelled its batch.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// How soon an idle worker notices work from another process.
const POLL: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(10);
/// A task whose workers die this often is given up, so that it cannot bring down every worker for ever.
const MAX_ATTEMPTS: u64 = 5;

#[derive(Debug, Clone)]
pub enum Progress {
    /// Bytes of one file of a model.
    Download { model: String, file: String, done: u64, total: u64 },
    /// Words of the whole batch. It can step back when segments are tried again.
    Words { done: u64, total: u64 },
}

/// Receives progress, from any thread.
pub type Observer = Arc<dyn Fn(Progress) + Send + Sync>;

pub struct Worker {
    service: Service,
    stop: CancellationToken,
    observer: Observer,
}

impl Worker {
    /// Once `stop` is cancelled, the worker hands back its tasks and returns.
    pub fn new(service: Service, stop: CancellationToken) -> Self {
        Self { service, stop, observer: Arc::new(drop) }
    }

    pub fn observed_by(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Works on every batch that is not a command-line run's, until it is stopped.
    pub async fn run(self) {
        // An engine gets one chunk at a time, and a slow engine holds up no other.
        join_all(self.engine_names().map(|name| self.serve(Wanted { engines: vec![name], batch: None }))).await;
    }

    /// Works on one batch until none of its tasks is free.
    pub async fn run_batch(&self, batch_id: &str) -> Result<()> {
        let wanted = Wanted { engines: self.engine_names().collect(), batch: Some(batch_id.to_owned()) };
        while !self.stop.is_cancelled() && self.step(&wanted).await? {}
        Ok(())
    }

    fn engine_names(&self) -> impl Iterator<Item = String> {
        self.service.engines().all().iter().map(|engine| engine.description().name.clone())
    }

    async fn serve(&self, wanted: Wanted) {
        let mut changes = self.service.changes();
        while !self.stop.is_cancelled() {
            let pause = match self.step(&wanted).await {
                Ok(true) => continue,
                Ok(false) => POLL,
                Err(error) => {
                    tracing::warn!("{error}");
                    PAUSE_AFTER_FAULT
                }
            };
            self.stop.run_until_cancelled(timeout(pause, changes.changed())).await;
        }
    }

    /// Whether there was a task.
    async fn step(&self, wanted: &Wanted) -> Result<bool> {
        let store = self.service.store().await?;
        let Some((lease, task)) = store.lease(wanted, LEASE).await? else { return Ok(false) };
        match task {
            Task::Translate { language, segments } => self.translate(store, &lease, &language, segments).await?,
            Task::Merge => self.merge(store, &lease).await?,
        }
        self.service.announce_change();
        Ok(true)
    }

    /// Runs `work` while keeping the lease alive. `None` if the lease was lost or the worker stopped first.
    async fn holding<T>(&self, store: &Store, lease: &Lease, work: impl Future<Output = T>) -> Result<Option<T>> {
        let mut changes = self.service.changes();
        let heartbeats = async {
            loop {
                let _ = timeout(HEARTBEAT, changes.changed()).await;
                // The work is worth finishing through a short outage: the fence decides whether it counts.
                if let Ok(false) = store.heartbeat(lease, LEASE).await {
                    break;
                }
            }
        };
        let outcome = tokio::select! {
            outcome = work => Some(outcome),
            () = heartbeats => None,
            () = self.stop.cancelled() => None,
        };
        if outcome.is_none() {
            store.release(lease).await?;
        }
        Ok(outcome)
    }
}
