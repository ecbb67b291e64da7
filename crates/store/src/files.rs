//! File operations that the database and the blobs share.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Runs file operations on `path` off the async executor.
pub(crate) async fn with_file<T: Send + 'static>(
    path: PathBuf,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let own = path.clone();
    let outcome = tokio::task::spawn_blocking(move || work(&own)).await.unwrap_or_else(|error| Err(error.into()));
    outcome.map_err(|source| Error::File { path, source })
}

/// Creates a file that other accounts cannot read, even in a folder that they can.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)
}
