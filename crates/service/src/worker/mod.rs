//! The worker: it leases a task, works on it outside any transaction, and stores the outcome under its lease.

mod merge;
mod progress;
mod remember;
mod renderings;
mod translate;
mod work;

use std::collections::HashMap;
use std::num::NonZeroU16;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, RwLock};
use tokio::task::{Id, JoinSet};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tolka_store::{Lease, Store, Task, Wanted};

use self::progress::Meter;
pub use self::progress::{Observer, Progress};
use crate::{Error, Result, Service};

const DEFAULT_LEASE_SECONDS: u16 = 20;
/// Also how soon a worker notices that another process cancelled its batch.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// How soon an idle worker notices work from another process.
const POLL: Duration = Duration::from_millis(500);
/// New entries gather for this long, since indexing many costs little more than indexing few.
const INDEXING_PAUSE: Duration = Duration::from_secs(3);
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(2);
/// How long a server's worker waits out a fault of the store, rather than lose a task's outcome.
const PATIENCE: Duration = Duration::from_mins(5);
/// A task whose workers die this often is given up, so that it cannot bring down every worker for ever.
const MAX_ATTEMPTS: u64 = 5;
/// From this attempt on, a task runs with no other beside it, so that a crash is laid at the right door.
const FIRST_ATTEMPT_ALONE: u64 = 3;
/// Each holds a whole file in memory. With two, a large file does not hold up the small ones.
const MERGES_AT_ONCE: usize = 2;

#[derive(Clone)]
pub struct Worker {
    service: Service,
    stop: CancellationToken,
    meter: Meter,
    /// Keeps chunks that start together from each having the recurring terms translated.
    rendering: Arc<Mutex<()>>,
    /// Shared by the tasks at work, and taken whole by one that must run alone.
    floor: Arc<RwLock<()>>,
    patience: Duration,
}

/// The tasks in flight, each with the engine that it occupies. A merge occupies none.
#[derive(Default)]
struct Flight {
    tasks: JoinSet<Result<()>>,
    engines: HashMap<Id, Option<String>>,
    alone: Option<Id>,
}

impl Flight {
    fn count(&self, engine: Option<&str>) -> usize {
        self.engines.values().filter(|occupied| occupied.as_deref() == engine).count()
    }

    /// The outcome of the next task to end, or `None` if there is none.
    async fn next(&mut self) -> Option<Result<()>> {
        let (id, outcome) =
            self.tasks.join_next_with_id().await?.unwrap_or_else(|panic| (panic.id(), Err(Error::panicked())));
        self.engines.remove(&id);
        self.alone.take_if(|alone| *alone == id);
        Some(outcome)
    }
}

impl Worker {
    /// Once `stop` is cancelled, the worker hands back its tasks and returns.
    pub fn new(service: Service, stop: CancellationToken) -> Self {
        Self {
            service,
            stop,
            meter: Meter::new(Arc::new(drop)),
            rendering: Arc::default(),
            floor: Arc::default(),
            patience: Duration::ZERO,
        }
    }

    /// For a worker that runs one batch.
    pub fn observed_by(self, observer: Observer) -> Self {
        Self { meter: Meter::new(observer), ..self }
    }

    /// Works on every batch that is not a command-line run's, and indexes the memory, until it is stopped.
    pub async fn run(mut self) {
        self.patience = PATIENCE;
        tokio::join!(self.serve(), self.stop.run_until_cancelled(self.index_memory()));
    }

    async fn index_memory(&self) {
        loop {
            let indexed = self.service.index_memory(0).await.map_err(|error| tracing::warn!("{error}"));
            tokio::time::sleep(if indexed.is_ok() { INDEXING_PAUSE } else { PAUSE_AFTER_FAULT }).await;
        }
    }

    async fn serve(&self) {
        let (mut flight, mut changes) = (Flight::default(), self.service.changes());
        let warn = |error| tracing::warn!("{error}");
        while !self.stop.is_cancelled() {
            let pause = self.fill(&mut flight, None).await.map_err(warn).map_or(PAUSE_AFTER_FAULT, |()| POLL);
            tokio::select! {
                Some(outcome) = flight.next() => outcome.unwrap_or_else(warn),
                _ = timeout(pause, changes.changed()) => {}
                () = self.stop.cancelled() => {}
            }
        }
        while let Some(outcome) = flight.next().await {
            outcome.unwrap_or_else(warn);
        }
    }

    /// Works on one batch until none of its tasks is free. After an error, it only finishes those in flight.
    pub async fn run_batch(&self, batch_id: &str) -> Result<()> {
        let (mut flight, mut outcome) = (Flight::default(), Ok(()));
        loop {
            if outcome.is_ok() {
                outcome = self.fill(&mut flight, Some(batch_id)).await;
            }
            let Some(ended) = flight.next().await else { return outcome };
            outcome = outcome.and(ended);
        }
    }

    /// Starts free tasks for as long as their engines have room, so a slow engine holds up no other.
    async fn fill(&self, flight: &mut Flight, batch: Option<&str>) -> Result<()> {
        let store = self.service.store().await?;
        while !self.stop.is_cancelled() && flight.alone.is_none() {
            let engines = self.service.engines().all().iter().map(|engine| engine.description());
            let engines = engines.filter(|engine| flight.count(Some(&engine.name)) < engine.parallelism);
            let wanted = Wanted {
                engines: engines.map(|engine| engine.name.clone()).collect(),
                merges: flight.count(None) < MERGES_AT_ONCE,
                batch: batch.map(str::to_owned),
            };
            let Some((lease, task)) = store.lease(&wanted, self.lease_time()).await? else { break };
            let engine = lease.batch.engine.clone().filter(|_| !matches!(task, Task::Merge));
            let is_alone = lease.attempt >= FIRST_ATTEMPT_ALONE;
            let id = flight.tasks.spawn(self.clone().work_on(lease, task)).id();
            flight.engines.insert(id, engine);
            flight.alone = is_alone.then_some(id);
        }
        Ok(())
    }

    async fn work_on(self, lease: Lease, task: Task) -> Result<()> {
        let store = self.service.store().await?;
        match task {
            Task::Translate { language, segments, targets } => {
                self.translate(store, &lease, work::Chunk { language, segments, targets }).await?;
            }
            Task::Merge => self.merge(store, &lease).await?,
        }
        self.service.announce_change();
        Ok(())
    }

    fn lease_time(&self) -> Duration {
        Duration::from_secs(
            self.service.settings().config.lease_seconds.map_or(DEFAULT_LEASE_SECONDS, NonZeroU16::get).into(),
        )
    }

    /// Repeats a step that fails for the store's sake, such as an outage.
    async fn patiently<T, F: Future<Output = Result<T>>>(&self, step: impl Fn() -> F) -> Result<T> {
        let started = Instant::now();
        loop {
            match step().await {
                Err(error) if started.elapsed() < self.patience && !self.stop.is_cancelled() => {
                    tracing::warn!("{error}")
                }
                outcome => return outcome,
            }
            self.stop.run_until_cancelled(tokio::time::sleep(PAUSE_AFTER_FAULT)).await;
        }
    }

    /// Runs `work` while keeping the lease alive. `None` if the lease was lost or the worker stopped first.
    async fn holding<T>(&self, store: &Store, lease: &Lease, work: impl Future<Output = T>) -> Result<Option<T>> {
        let mut changes = self.service.changes();
        let work = async {
            let _shared = if lease.attempt < FIRST_ATTEMPT_ALONE { Some(self.floor.read().await) } else { None };
            let _whole = if lease.attempt < FIRST_ATTEMPT_ALONE { None } else { Some(self.floor.write().await) };
            work.await
        };
        let heartbeats = async {
            loop {
                let _ = timeout(HEARTBEAT.min(self.lease_time() / 4), changes.changed()).await;
                // The work is worth finishing through a short outage: the fence decides whether it counts.
                if let Ok(false) = store.heartbeat(lease, self.lease_time()).await {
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
