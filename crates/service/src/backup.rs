//! A backup: one ZIP with the database as it was at one moment, and every blob that it refers to.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use tolka_store::{Error as StoreError, Store, new_id};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::disk::{check_writable, create_private_folder, file_error};
use crate::{Error, ErrorCode, Result, Service};

const DATABASE: &str = "database.jsonl";
const BLOBS: &str = "blobs/";
/// How long deletions wait for a backup that was killed.
const PAUSE: Duration = Duration::from_mins(30);

#[derive(Debug, Default, Serialize)]
pub struct BackupReport {
    pub files: u64,
    /// Stored files that could not be read whole. Those that were still being written are of no concern.
    pub skipped: Vec<String>,
}

/// Both block their thread on the archive, so they are for a process that does nothing else.
impl Service {
    pub async fn back_up(&self, path: &Path, overwrite: bool) -> Result<BackupReport> {
        check_writable(path, overwrite)?;
        let (store, holder) = (self.store().await?, new_id("backup"));
        self.blobs().pause_deleting(&holder, PAUSE).await?;
        let extend = async {
            loop {
                tokio::time::sleep(PAUSE / 6).await;
                if let Err(error) = self.blobs().pause_deleting(&holder, PAUSE).await {
                    return Err(error.into());
                }
            }
        };
        let outcome = tokio::select! {
            outcome = self.write_archive(store, path) => outcome,
            outcome = extend => outcome,
        };
        let resumed = self.blobs().resume_deleting(&holder).await;
        outcome.and_then(|report| Ok(resumed.map(|()| report)?))
    }

    async fn write_archive(&self, store: &Store, path: &Path) -> Result<BackupReport> {
        let failed = |error: std::io::Error| file_error("write", path, &error);
        let folder = path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder).map_err(failed)?;
        // It is private from the start, and has its name only when it is whole.
        let file = tempfile::NamedTempFile::new_in(folder).map_err(failed)?;
        let mut archive = ZipWriter::new(BufWriter::new(file.as_file()));
        let options =
            SimpleFileOptions::default().compression_method(CompressionMethod::Deflated).compression_level(Some(2));
        archive.start_file(DATABASE, options.large_file(true)).map_err(|error| failed(error.into()))?;
        let mut keys = Vec::new();
        let owners = async {
            keys = self.blobs().keys("").await?;
            Ok(keys.iter().map(|key| owner(key).to_owned()).collect())
        };
        let mut lines = BufWriter::new(&mut archive);
        let owners = store.dump(&mut lines, owners).await?;
        lines.flush().map_err(failed)?;
        drop(lines);
        let mut report = BackupReport::default();
        for key in keys.into_iter().filter(|key| owners.contains(owner(key))) {
            let bytes = match self.blobs().get(&key).await {
                Err(StoreError::DamagedBlob(key)) => {
                    report.skipped.push(key);
                    continue;
                }
                bytes => bytes?,
            };
            let options = options.large_file(bytes.len() > i32::MAX as usize);
            archive.start_file(format!("{BLOBS}{key}"), options).map_err(|error| failed(error.into()))?;
            archive.write_all(&bytes).map_err(failed)?;
            report.files += 1;
        }
        archive.finish().map_err(|error| failed(error.into()))?.flush().map_err(failed)?;
        file.as_file().sync_all().map_err(failed)?;
        file.persist(path).map_err(|error| failed(error.error))?;
        Ok(report)
    }

    /// Into a database that was never used. If it fails, that is still so.
    pub async fn restore(&self, path: &Path) -> Result<BackupReport> {
        let open = || {
            let file = File::open(path).map_err(|error| file_error("read", path, &error))?;
            ZipArchive::new(BufReader::new(file)).map_err(|error| not_a_backup(path, error))
        };
        let (mut rows, mut archive, mut report) = (open()?, open()?, BackupReport::default());
        let rows = BufReader::new(rows.by_name(DATABASE).map_err(|error| not_a_backup(path, error))?);
        create_private_folder(&self.settings().home)?;
        let copy_blobs = async || {
            for index in 0..archive.len() {
                let mut entry = archive.by_index(index).map_err(|error| not_a_backup(path, error))?;
                let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
                let Some(key) = name.strip_prefix(BLOBS).filter(|_| entry.is_file()) else { continue };
                if !key.split('/').all(|part| {
                    !part.is_empty()
                        && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
                }) {
                    return Err(not_a_backup(path, format!("it holds {name}")));
                }
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes).map_err(|error| not_a_backup(path, error))?;
                self.blobs().put(key, bytes).await?;
                report.files += 1;
            }
            Ok(())
        };
        Store::restore(&self.settings().database(), rows, copy_blobs).await?;
        Ok(report)
    }
}

fn owner(key: &str) -> &str {
    key.split('/').next().unwrap_or(key)
}

fn not_a_backup(path: &Path, cause: impl std::fmt::Display) -> Error {
    let message = format!("{} is not a whole backup ({cause}). Give a file that `tolka backup` wrote.", path.display());
    ErrorCode::InvalidFile.error(message)
}
