//! All of Tolka's state: batches, their chunks, the work queue and the ledger in SQL, and files in a blob store.
//!
//! The same queries run on SQLite and PostgreSQL. Each takes a [`Caller`], or a [`Lease`] that a caller's approval
//! created. Plans, segments and targets are documents that the store keeps without reading.

#[macro_use]
mod sql;

pub mod access;
pub mod account;
mod batches;
mod blobs;
mod caller;
mod caps;
mod chunks;
mod database;
mod dump;
mod error;
mod files;
pub mod glossaries;
mod ledger;
mod lifecycle;
pub mod memory;
pub mod projects;
mod queue;
mod style_guides;
mod targets;
pub mod team;

pub use batches::{Batch, BatchFilter, NewBatch, Planned, Status};
pub use blobs::{BlobReader, BlobWriter, Blobs, Bucket};
pub use caller::{Caller, DEFAULT_WORKSPACE, Scope};
pub use caps::Allowance;
pub use chunks::{Chunk, ChunkFilter, NewChunk};
pub use database::{Location, Store};
pub use error::{Error, Result};
pub use ledger::{Entry, EntryKind, TokenCounts};
pub use lifecycle::{Approval, ChunkOutcome, Ending};
pub use queue::{Lease, Task, Wanted};
pub use style_guides::StoredStyleGuide;
pub use targets::{ChunkEdit, ChunkTargets, Counts};

use std::time::{Duration, SystemTime};

/// Milliseconds since 1970.
pub fn now() -> i64 {
    since_epoch().as_millis() as i64
}

/// A unique id. Ids with the same prefix sort by the time they were made.
pub fn new_id(prefix: &str) -> String {
    let random = getrandom::u64().expect("the operating system provides random numbers");
    format!("{prefix}_{:013x}{:011x}", since_epoch().as_micros(), random >> 20)
}

fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
