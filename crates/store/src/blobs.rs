//! Source and result files, kept in a folder under keys such as `batch/source`. Each ends in its checksum.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use crate::files::{create_private, with_file};
use crate::{Error, Result};

/// Keys are made of ids that Tolka generated, never of names that a user gave.
#[derive(Clone)]
pub struct Blobs {
    folder: PathBuf,
    flush: bool,
}

impl Blobs {
    /// With `flush`, a blob is on the disk when `put` returns. Without, a power cut can damage it, which `get` notices.
    pub fn in_folder(folder: PathBuf, flush: bool) -> Self {
        Self { folder, flush }
    }

    /// A key is written once, before any row refers to it.
    pub async fn put(&self, key: &str, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<()> {
        let flush = self.flush;
        with_file(self.folder.join(key), move |path| {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = create_private(path)?;
            file.write_all(bytes.as_ref())?;
            file.write_all(&checksum(bytes.as_ref()))?;
            if flush { file.sync_data() } else { Ok(()) }
        })
        .await
    }

    pub async fn get(&self, key: &str) -> Result<Vec<u8>> {
        let read = with_file(self.folder.join(key), |path| {
            let mut bytes = fs::read(path)?;
            let ending = bytes.split_off(bytes.len().saturating_sub(size_of::<u64>()));
            Ok((ending == checksum(&bytes)).then_some(bytes))
        });
        read.await?.ok_or_else(|| Error::DamagedBlob(key.to_owned()))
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

fn checksum(bytes: &[u8]) -> [u8; 8] {
    xxh3_64(bytes).to_le_bytes()
}
