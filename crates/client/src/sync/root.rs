//! The repository's folder, which nothing that `tolka.toml` names may leave.

use std::fs;
use std::path::{Component, Path, PathBuf};

use tolka_formats::Limits;
use tolka_service::disk::{file_error, open_source, read_source};
use tolka_service::{Error, ErrorCode, Result};

pub(super) struct Root {
    /// Without links.
    pub(super) path: PathBuf,
}

impl Root {
    pub(super) fn new(folder: &Path) -> Result<Self> {
        Ok(Self { path: folder.canonicalize().map_err(|error| file_error("read", folder, &error))? })
    }

    /// The full path, if it is in the repository even after links are followed.
    pub(super) fn confine(&self, relative: &str) -> Result<PathBuf> {
        check_spelling(relative)?;
        let path = self.path.join(relative);
        let nearest = path.ancestors().find(|known| known.symlink_metadata().is_ok()).unwrap_or(&self.path);
        let real = nearest.canonicalize().map_err(|_| outside(relative))?;
        real.strip_prefix(&self.path).is_ok_and(is_plain).then(|| path.clone()).ok_or_else(|| outside(relative))
    }

    /// A file to translate, or a translation. `None` if there is none.
    pub(super) fn read(&self, relative: &str, limits: &Limits) -> Result<Option<Vec<u8>>> {
        if_present(read_source(&self.path.join(relative), limits))
    }

    pub(super) fn read_plain(&self, relative: &str) -> Result<Option<Vec<u8>>> {
        let path = self.path.join(relative);
        if_present(open_source(&path).and_then(|_| fs::read(&path).map_err(|error| file_error("read", &path, &error))))
    }

    /// Removes the files that a killed process was about to move into place.
    pub(super) fn remove_leftovers(&self, folder: &Path) {
        let is_leftover =
            |name: &str| name.strip_prefix(".tolka-").is_some_and(|random| random.len() == 6 && !random.contains('.'));
        for file in fs::read_dir(self.path.join(folder)).into_iter().flatten().flatten() {
            if file.file_name().to_str().is_some_and(is_leftover) {
                // One that stays does no harm.
                let _ = fs::remove_file(file.path());
            }
        }
    }

    /// A path within the repository as `tolka.toml` and `tolka.lock` spell it on every system.
    pub(super) fn relative(&self, path: &Path) -> Option<String> {
        let names = path.strip_prefix(&self.path).ok()?.iter().map(|name| name.to_str());
        Some(names.collect::<Option<Vec<_>>>()?.join("/"))
    }
}

/// Refuses a path that leaves the repository by its very spelling.
pub(super) fn check_spelling(relative: &str) -> Result<()> {
    if is_plain(Path::new(relative)) { Ok(()) } else { Err(outside(relative)) }
}

fn is_plain(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")))
}

fn outside(relative: &str) -> Error {
    ErrorCode::PathNotAllowed.error(format!(
        "{relative} leads out of the folder that holds tolka.toml, or into .git. Give a path within that folder."
    ))
}

fn if_present(read: Result<Vec<u8>>) -> Result<Option<Vec<u8>>> {
    read.map(Some).or_else(|error| if error.code == ErrorCode::NotFound { Ok(None) } else { Err(error) })
}

/// UTF-8, or what a byte-order mark names.
pub(super) fn decode(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{FEFF}') => text,
        other => {
            let bytes = other.map_or_else(std::string::FromUtf8Error::into_bytes, String::into_bytes);
            encoding_rs::UTF_8.decode(&bytes).0.into_owned()
        }
    }
}
