//! Source and result files, kept in a folder under keys such as `batch/source`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::Result;
use crate::error::with_file;

/// Keys are made of ids that Tolka generated, never of names that a user gave.
#[derive(Clone)]
pub struct Blobs {
    folder: PathBuf,
}

impl Blobs {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Returns once the bytes are on disk. A key is written once, before any row refers to it.
    pub async fn put(&self, key: &str, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<()> {
        with_file(self.folder.join(key), move |path| {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = fs::File::create(path)?;
            file.write_all(bytes.as_ref())?;
            file.sync_data()
        })
        .await
    }

    pub async fn get(&self, key: &str) -> Result<Vec<u8>> {
        with_file(self.folder.join(key), |path| fs::read(path)).await
    }

    /// Deletes every blob whose key starts with `prefix/`.
    pub async fn delete_under(&self, prefix: &str) -> Result<()> {
        with_file(self.folder.join(prefix), |path| match fs::remove_dir_all(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        })
        .await
    }
}
