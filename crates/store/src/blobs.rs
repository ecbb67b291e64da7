//! Source and result files, kept in a folder under keys such as `batch/source`. Each ends in its checksum.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::files::{create_private, with_file};
use crate::{Error, Result};

const PIECE_BYTES: u64 = 1 << 18;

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
            let mut file = create_with_folders(path)?;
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

    /// Like `put`, for a blob that arrives in pieces.
    pub async fn create(&self, key: &str) -> Result<BlobWriter> {
        let path = self.folder.join(key);
        let file = with_file(path.clone(), create_with_folders).await?.into();
        Ok(BlobWriter { path, file, hash: Box::default(), flush: self.flush })
    }

    /// Like `get`, in pieces.
    pub async fn open(&self, key: &str) -> Result<BlobReader> {
        let path = self.folder.join(key);
        let (file, size) = with_file(path.clone(), |path| Ok((fs::File::open(path)?, path.metadata()?.len()))).await?;
        let remaining = size.checked_sub(size_of::<u64>() as u64).ok_or_else(|| Error::DamagedBlob(key.to_owned()))?;
        Ok(BlobReader { key: key.to_owned(), path, file: file.into(), hash: Box::default(), remaining })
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

pub struct BlobWriter {
    path: PathBuf,
    file: tokio::fs::File,
    hash: Box<Xxh3>,
    flush: bool,
}

impl BlobWriter {
    pub async fn write(&mut self, piece: &[u8]) -> Result<()> {
        self.hash.update(piece);
        self.file.write_all(piece).await.map_err(|source| Error::File { path: self.path.clone(), source })
    }

    /// Without this, the blob counts as damaged.
    pub async fn finish(mut self) -> Result<()> {
        let finished = async {
            self.file.write_u64_le(self.hash.digest()).await?;
            self.file.flush().await?;
            if self.flush { self.file.sync_data().await } else { Ok(()) }
        };
        finished.await.map_err(|source| Error::File { path: self.path, source })
    }
}

pub struct BlobReader {
    key: String,
    path: PathBuf,
    file: tokio::fs::File,
    hash: Box<Xxh3>,
    remaining: u64,
}

impl BlobReader {
    /// The bytes that have not been read.
    pub fn remaining(&self) -> u64 {
        self.remaining
    }

    /// The next piece. The last is given only if the checksum agrees, so a damaged blob never seems complete.
    pub async fn read(&mut self) -> Result<Option<Vec<u8>>> {
        if self.remaining == 0 {
            return Ok(None);
        }
        let failed = |source| Error::File { path: self.path.clone(), source };
        let mut piece = vec![0; self.remaining.min(PIECE_BYTES) as usize];
        self.remaining -= self.file.read_exact(&mut piece).await.map_err(failed)? as u64;
        self.hash.update(&piece);
        if self.remaining == 0 && self.file.read_u64_le().await.map_err(failed)? != self.hash.digest() {
            return Err(Error::DamagedBlob(self.key.clone()));
        }
        Ok(Some(piece))
    }
}

fn create_with_folders(path: &Path) -> io::Result<fs::File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    create_private(path)
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    xxh3_64(bytes).to_le_bytes()
}
