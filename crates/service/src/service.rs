//! The parts that operations and workers share.

use std::sync::{Arc, OnceLock};

use tokio::sync::{OnceCell, watch};
use tolka_engines::Engines;
use tolka_store::{Blobs, Caller, DEFAULT_WORKSPACE, Store};

use crate::disk::create_private_folder;
use crate::lanes::Lanes;
use crate::operations::access::Credentials;
use crate::{Error, ErrorCode, Result, Settings};

/// What the process is there for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It does one thing at a time, so a second connection would cost more than it saves.
    Command,
    Server,
}

const SERVER_CONNECTIONS: u32 = 4;

#[derive(Clone)]
pub struct Service(Arc<Shared>);

struct Shared {
    settings: Settings,
    engines: Engines,
    blobs: Blobs,
    credentials: Credentials,
    /// Made on first use, since counting the cores reads several files.
    lanes: OnceLock<Lanes>,
    /// Opened on first use, so that a server can list its tools at once.
    store: OnceCell<Store>,
    role: Role,
    /// Spares this process's waiters the delay of polling.
    changes: watch::Sender<()>,
}

impl Service {
    /// Touches neither the disk nor the network.
    pub fn new(settings: Settings, engines: Engines, role: Role) -> Self {
        let in_home = || Blobs::in_folder(settings.home.join("blobs"));
        let blobs = settings.bucket.clone().map_or_else(in_home, Blobs::in_bucket);
        let changes = watch::Sender::new(());
        let (credentials, store) = (Credentials::default(), OnceCell::new());
        Self(Arc::new(Shared { settings, engines, blobs, credentials, store, role, changes, lanes: OnceLock::new() }))
    }

    /// The caller for someone who runs this process, in the named workspace or the default one.
    pub async fn local_caller(&self, workspace: Option<&str>) -> Result<Caller> {
        let Some(name) = workspace else { return Ok(Caller::local(DEFAULT_WORKSPACE)) };
        self.store().await?.workspace_id(name).await?.map(Caller::local).ok_or_else(|| {
            ErrorCode::NotFound
                .error(format!("There is no workspace \"{name}\". Give --workspace one that `tolka workspaces` lists."))
        })
    }

    pub async fn close(&self) {
        if let Some(store) = self.0.store.get() {
            store.close().await;
        }
    }

    pub(crate) async fn store(&self) -> Result<&Store> {
        let open = async || {
            create_private_folder(&self.0.settings.home)?;
            let connections = if self.0.role == Role::Server { SERVER_CONNECTIONS } else { 1 };
            Ok(Store::open(&self.0.settings.database(), connections).await?)
        };
        // Boxed, or the opening's large future would be part of every operation's.
        self.0.store.get_or_try_init(|| Box::pin(open())).await
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn engines(&self) -> &Engines {
        &self.0.engines
    }

    pub(crate) fn blobs(&self) -> &Blobs {
        &self.0.blobs
    }

    pub(crate) fn credentials(&self) -> &Credentials {
        &self.0.credentials
    }

    /// Call this before a file of this size is read or parsed.
    pub(crate) async fn make_room(&self, bytes: u64) -> Result<()> {
        match self.0.role {
            Role::Command => Ok(()),
            Role::Server => self.0.lanes.get_or_init(Lanes::new).enter(bytes).await,
        }
    }

    pub(crate) fn announce_change(&self) {
        self.0.changes.send_replace(());
    }

    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.0.changes.subscribe()
    }
}

/// Runs heavy or blocking work off the async executor. A panic in it becomes an error.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(Error::panicked()))
}
