//! Source and result files, kept in a folder or a bucket under keys such as `batch/source`. Each ends in its checksum.

mod bucket;
mod folder;
mod pause;

use std::io;
use std::path::PathBuf;
use std::pin::Pin;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub use self::bucket::Bucket;
use self::folder::Folder;
use crate::{Error, Result};

const PIECE_BYTES: u64 = 1 << 18;

/// Keys are made of ids that Tolka generated, never of names that a user gave. Each starts with its owner's id.
#[derive(Clone)]
pub struct Blobs(Place);

#[derive(Clone)]
enum Place {
    Folder(Folder),
    Bucket(Bucket),
}

impl Blobs {
    /// A blob is on the disk when `put` returns.
    pub fn in_folder(path: PathBuf) -> Self {
        Self(Place::Folder(Folder { path, flush: true }))
    }

    /// The same place, for a batch's blobs. Those of an attached one are short-lived copies of what its caller has, and
    /// not worth waiting for the disk. A power cut can then damage them, which `get` notices.
    pub fn for_batch(&self, is_attached: bool) -> Self {
        match &self.0 {
            Place::Folder(folder) => Self(Place::Folder(Folder { flush: !is_attached, ..folder.clone() })),
            Place::Bucket(_) => self.clone(),
        }
    }

    pub fn in_bucket(bucket: Bucket) -> Self {
        Self(Place::Bucket(bucket))
    }

    /// A key is written once, before any row refers to it.
    pub async fn put(&self, key: &str, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<()> {
        match &self.0 {
            Place::Folder(folder) => folder.put(key, bytes).await,
            Place::Bucket(bucket) => Box::pin(bucket.put(key, bytes)).await,
        }
    }

    pub async fn get(&self, key: &str) -> Result<Vec<u8>> {
        let bytes = match &self.0 {
            Place::Folder(folder) => folder.get(key).await?,
            Place::Bucket(bucket) => Box::pin(bucket.get(key)).await?,
        };
        bytes.ok_or_else(|| Error::DamagedBlob(key.to_owned()))
    }

    /// Like `put`, for a blob that arrives in pieces.
    pub async fn create(&self, key: &str) -> Result<BlobWriter> {
        let sink = match &self.0 {
            Place::Folder(folder) => Sink::File(folder.create(key).await?),
            Place::Bucket(bucket) => Sink::Object(Box::new(bucket.create(key)?)),
        };
        Ok(BlobWriter { blobs: self.clone(), key: key.to_owned(), sink, hash: Box::default() })
    }

    /// Like `get`, in pieces.
    pub async fn open(&self, key: &str) -> Result<BlobReader> {
        let opened = match &self.0 {
            Place::Folder(folder) => folder.open(key).await?,
            Place::Bucket(bucket) => Box::pin(bucket.open(key)).await?,
        };
        let opened = opened.and_then(|(source, size)| Some((source, size.checked_sub(size_of::<u64>() as u64)?)));
        let (source, remaining) = opened.ok_or_else(|| Error::DamagedBlob(key.to_owned()))?;
        Ok(BlobReader { blobs: self.clone(), key: key.to_owned(), source, hash: Box::default(), remaining })
    }

    /// Deletes every blob whose key starts with `prefix/`: at once or, during a backup, after it.
    pub async fn delete_under(&self, prefix: &str) -> Result<()> {
        if self.is_deleting_paused().await? { self.postpone(prefix).await } else { self.delete_now(prefix).await }
    }

    /// The keys that start with `prefix/` or, with an empty prefix, all.
    pub async fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        match &self.0 {
            Place::Folder(folder) => folder.keys(prefix).await,
            Place::Bucket(bucket) => Box::pin(bucket.keys(prefix)).await,
        }
    }

    async fn delete_now(&self, prefix: &str) -> Result<()> {
        match &self.0 {
            Place::Folder(folder) => folder.delete_under(prefix).await,
            Place::Bucket(bucket) => Box::pin(bucket.delete_under(prefix)).await,
        }
    }

    fn failed(&self, key: &str, source: io::Error) -> Error {
        match &self.0 {
            Place::Folder(folder) => Error::File { path: folder.path.join(key), source },
            Place::Bucket(_) => Error::Bucket(source.to_string()),
        }
    }
}

enum Source {
    File(tokio::fs::File),
    Object(Pin<Box<dyn futures_util::AsyncRead + Send>>),
}

impl Source {
    async fn fill(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        match self {
            Self::File(file) => file.read_exact(buffer).await.map(drop),
            Self::Object(object) => futures_util::AsyncReadExt::read_exact(object, buffer).await,
        }
    }
}

enum Sink {
    File(tokio::fs::File),
    Object(Box<object_store::buffered::BufWriter>),
}

pub struct BlobWriter {
    blobs: Blobs,
    key: String,
    sink: Sink,
    hash: Box<Xxh3>,
}

impl BlobWriter {
    pub async fn write(&mut self, piece: &[u8]) -> Result<()> {
        self.hash.update(piece);
        let written = match &mut self.sink {
            Sink::File(file) => file.write_all(piece).await,
            Sink::Object(object) => object.write_all(piece).await,
        };
        written.map_err(|source| self.blobs.failed(&self.key, source))
    }

    /// Without this, the blob counts as damaged.
    pub async fn finish(mut self) -> Result<()> {
        self.write(&self.hash.digest().to_le_bytes()).await?;
        let finished = match &mut self.sink {
            Sink::Object(object) => object.shutdown().await,
            Sink::File(file) => match file.flush().await {
                Ok(()) if matches!(self.blobs.0, Place::Folder(Folder { flush: true, .. })) => file.sync_data().await,
                flushed => flushed,
            },
        };
        finished.map_err(|source| self.blobs.failed(&self.key, source))
    }
}

pub struct BlobReader {
    blobs: Blobs,
    key: String,
    source: Source,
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
        let failed = |source| self.blobs.failed(&self.key, source);
        let mut piece = vec![0; self.remaining.min(PIECE_BYTES) as usize];
        self.source.fill(&mut piece).await.map_err(failed)?;
        self.remaining -= piece.len() as u64;
        self.hash.update(&piece);
        let mut ending = self.hash.digest().to_le_bytes();
        if self.remaining == 0 {
            self.source.fill(&mut ending).await.map_err(failed)?;
        }
        if ending != self.hash.digest().to_le_bytes() {
            return Err(Error::DamagedBlob(self.key.clone()));
        }
        Ok(Some(piece))
    }
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    xxh3_64(bytes).to_le_bytes()
}

/// The bytes without their checksum, if it agrees.
fn verified(mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    let ending = bytes.split_off(bytes.len().saturating_sub(size_of::<u64>()));
    (ending == checksum(&bytes)).then_some(bytes)
}
