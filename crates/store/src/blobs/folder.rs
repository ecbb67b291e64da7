//! Blobs as files in a folder. `None` stands for one that is missing or damaged.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Source, checksum, verified};
use crate::Result;
use crate::files::{create_private, with_file};

#[derive(Clone)]
pub(super) struct Folder {
    pub path: PathBuf,
    pub flush: bool,
}

impl Folder {
    pub async fn put(&self, key: &str, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<()> {
        let flush = self.flush;
        with_file(self.path.join(key), move |path| {
            let mut file = create_with_folders(path)?;
            file.write_all(bytes.as_ref())?;
            file.write_all(&checksum(bytes.as_ref()))?;
            if flush { file.sync_data() } else { Ok(()) }
        })
        .await
    }

    pub async fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        with_file(self.path.join(key), |path| Ok(if_found(fs::read(path))?.and_then(verified))).await
    }

    pub async fn create(&self, key: &str) -> Result<tokio::fs::File> {
        Ok(with_file(self.path.join(key), create_with_folders).await?.into())
    }

    /// With its size.
    pub async fn open(&self, key: &str) -> Result<Option<(Source, u64)>> {
        with_file(self.path.join(key), |path| {
            let Some(file) = if_found(fs::File::open(path))? else { return Ok(None) };
            let size = file.metadata()?.len();
            Ok(Some((Source::File(file.into()), size)))
        })
        .await
    }

    pub async fn delete_under(&self, prefix: &str) -> Result<()> {
        with_file(self.path.join(prefix), |path| if_found(fs::remove_dir_all(path)).map(drop)).await
    }

    pub async fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        let mut folders = vec![prefix.to_owned()];
        with_file(self.path.clone(), move |root| {
            let mut keys = Vec::new();
            while let Some(folder) = folders.pop() {
                for entry in if_found(fs::read_dir(root.join(&folder)))?.into_iter().flatten() {
                    let entry = entry?;
                    let key = format!("{folder}/{}", entry.file_name().display()).trim_start_matches('/').to_owned();
                    if entry.file_type()?.is_dir() { folders.push(key) } else { keys.push(key) }
                }
            }
            Ok(keys)
        })
        .await
    }
}

fn if_found<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn create_with_folders(path: &Path) -> io::Result<fs::File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    create_private(path)
}
