//! Reading and writing the user's own files: within the size limits, whole or not at all, and never over one unasked.

use std::fs;
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use tolka_formats::Limits;

use crate::{Error, ErrorCode, Result};

/// Reads a file to translate. One that is too large, or in no known format, is refused unread.
pub fn read_source(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    let (name, (_, size)) = (path.to_string_lossy(), open_source(path)?);
    tolka_formats::find_format(&name)?.check_size(&name, size, limits)?;
    fs::read(path).map_err(|error| file_error("read", path, &error))
}

/// An ordinary file and its size. Opening anything else, such as a pipe, could wait for ever.
pub fn open_source(path: &Path) -> Result<(fs::File, u64)> {
    let failed = |error| file_error("read", path, &error);
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err(not_a_file(path));
    }
    Ok((fs::File::open(path).map_err(failed)?, metadata.len()))
}

/// Finds out, before any work is done, whether [`write_all`] would be refused.
pub fn check_writable(path: &Path, overwrite: bool) -> Result<()> {
    if existing_file(path)?.is_some() && !overwrite {
        return Err(already_exists(path));
    }
    let folder = path.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(folder).map(drop).map_err(|error| file_error("write", path, &error))
}

/// Writes every file beside its place, and moves them in only when all are complete.
/// A file that already holds the same bytes is left alone, so repeating a call is harmless.
pub fn write_all(files: &[(PathBuf, &[u8])], overwrite: bool) -> Result<()> {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let existing = existing_file(path)?;
        let is_same =
            |file: &fs::Metadata| file.len() == bytes.len() as u64 && fs::read(path).is_ok_and(|old| old == *bytes);
        match existing {
            Some(file) if is_same(&file) => {}
            Some(_) if !overwrite => return Err(already_exists(path)),
            _ => staged.push(stage(path, bytes, existing).map_err(|error| file_error("write", path, &error))?),
        }
    }
    staged.into_iter().try_for_each(|(file, path)| {
        let moved = if overwrite { file.persist(&path) } else { file.persist_noclobber(&path) };
        moved.map(drop).map_err(|failure| match failure.error.kind() {
            io::ErrorKind::AlreadyExists => already_exists(&path),
            _ => file_error("write", &path, &failure.error),
        })
    })
}

/// A replaced file keeps its permissions, and a link to it stays a link.
fn stage(path: &Path, bytes: &[u8], existing: Option<fs::Metadata>) -> io::Result<(NamedTempFile, PathBuf)> {
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(fs::Permissions::from_mode(0o666));
    let mut file = builder.prefix(".tolka-").tempfile_in(folder)?;
    if let Some(existing) = &existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    // A power cut may cost a new file, which can be made again, but must not cost the one it replaces.
    if existing.is_some() {
        file.as_file().sync_data()?;
    }
    Ok((file, path))
}

/// Replaces a file of secrets, whole or not at all, with one that only this account can read.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_private_folder(folder)?;
    let write = || {
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|error| file_error("write", path, &error))
}

fn existing_file(path: &Path) -> Result<Option<fs::Metadata>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(Some(metadata)),
        Ok(_) => Err(not_a_file(path)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(file_error("write", path, &error)),
    }
}

/// The home holds documents, so other accounts are kept out of it.
pub(crate) fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path).map_err(|error| file_error("create", path, &error))
}

/// `action` completes "Cannot … the path".
pub fn file_error(action: &str, path: &Path, error: &io::Error) -> Error {
    let path = path.display();
    let (code, advice) = match error.kind() {
        io::ErrorKind::NotFound => {
            return ErrorCode::NotFound.error(format!("There is no file {path}. Check the path."));
        }
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => (ErrorCode::Internal, "Make room on the disk"),
        _ => (ErrorCode::PathNotAllowed, "Check the path and its permissions"),
    };
    code.error(format!("Cannot {action} {path}: {error}. {advice}, then try again."))
}

fn not_a_file(path: &Path) -> Error {
    ErrorCode::InvalidArgument.error(format!("{} is a folder or a device. Name a file.", path.display()))
}

fn already_exists(path: &Path) -> Error {
    ErrorCode::PathNotAllowed.error(format!(
        "{} already exists. Choose another path, or replace it with --force (`overwrite: true` in a tool call).",
        path.display()
    ))
}
