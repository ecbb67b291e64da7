//! Workspaces, keys and uploads. The queries that find out who a caller is take none.

mod keys;
mod loose;
mod uploads;
mod workspaces;

pub use keys::Key;
pub use uploads::{Upload, UploadState};
pub use workspaces::Workspace;
