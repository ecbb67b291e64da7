//! The Hugging Face cache on this machine, in the layout that other programs share.
//!
//! A model's folder holds `blobs/<hash>`, `snapshots/<commit>/<file>` links to them and `refs/main`.
//! Tolka adds `tolka/`, for what it derives from a snapshot.

mod download;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::Serialize;

pub(crate) use download::{Fault, Remote, in_cache};

use crate::Error;
use crate::local::{Architecture, catalogue};

/// The first that a model has is used.
const WEIGHTS: [&str; 2] = ["model.safetensors", "pytorch_model.bin"];

/// Where models come from, and where they are kept.
#[derive(Clone)]
pub struct Hub {
    pub cache: PathBuf,
    pub endpoint: String,
    pub token: Option<String>,
    pub offline: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ModelInfo {
    pub name: String,
    pub licence: String,
    /// Such as `en-de`.
    pub pairs: Vec<String>,
    pub cached: bool,
    /// What it takes on this machine, with its packed form and any unfinished download.
    pub size_bytes: u64,
}

impl Hub {
    /// Follows the `HF_*` variables as Hugging Face's own client does.
    pub fn from_env() -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let user = env::home_dir().unwrap_or_else(env::temp_dir);
        let path =
            |name| variable(name).map(|path| path.strip_prefix("~/").map_or((&path).into(), |rest| user.join(rest)));
        let caches = path("XDG_CACHE_HOME").unwrap_or_else(|| user.join(".cache"));
        let home = path("HF_HOME").unwrap_or_else(|| caches.join("huggingface"));
        let stored_token = || fs::read_to_string(path("HF_TOKEN_PATH").unwrap_or_else(|| home.join("token"))).ok();
        let token = variable("HF_TOKEN").or_else(stored_token).map(|token| token.trim().to_owned());
        Self {
            cache: path("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")),
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            token: token.filter(|token| !token.is_empty()),
            offline: variable("HF_HUB_OFFLINE").is_some_and(|value| is_true(&value)),
        }
    }

    /// The models of the catalogue.
    pub fn list(&self) -> Vec<ModelInfo> {
        let mut models: Vec<ModelInfo> = Vec::new();
        for entry in catalogue::entries() {
            let pair = format!("{}-{}", entry.from, entry.to);
            match models.iter_mut().find(|model| model.name == entry.name) {
                Some(model) => model.pairs.push(pair),
                None => models.push(ModelInfo {
                    name: entry.name.to_owned(),
                    licence: entry.licence.to_owned(),
                    pairs: vec![pair],
                    cached: self.snapshot(entry.name, entry.revision).is_some(),
                    size_bytes: size(&self.repository(entry.name)),
                }),
            }
        }
        models
    }

    /// Deletes a model from the cache, and returns the bytes that this freed.
    pub fn remove(&self, name: &str) -> Result<u64, Error> {
        let repository = self.repository(name);
        if !is_model_name(name) || !repository.is_dir() {
            let message = format!("The model {name} is not on this machine. `tolka models` lists those that are.");
            return Err(Error::NotFound(message));
        }
        let freed = size(&repository);
        fs::remove_dir_all(&repository).map_err(|cause| cache_error(&repository, cause))?;
        Ok(freed)
    }

    /// The folder of a model that is all here: the pinned revision, or else the last one fetched as `main`.
    pub(crate) fn snapshot(&self, name: &str, revision: Option<&str>) -> Option<PathBuf> {
        let repository = self.repository(name);
        let main = fs::read_to_string(repository.join("refs/main")).ok();
        let commits = revision.into_iter().chain(main.as_deref().map(str::trim));
        commits.map(|commit| repository.join("snapshots").join(commit)).find(|folder| is_complete(folder))
    }

    pub(crate) fn repository(&self, name: &str) -> PathBuf {
        self.cache.join(folder_name(name))
    }
}

/// Whether a variable's value switches something on.
pub(crate) fn is_true(value: &str) -> bool {
    ["1", "on", "yes", "true"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Whether this has the form `owner/model`, and so is safe in a path and in an address.
pub(crate) fn is_model_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

fn cache_error(path: &Path, cause: io::Error) -> Error {
    Error::Unavailable(format!(
        "Cannot write {} in the model cache: {cause}. Free some space, or set HF_HOME to a folder that Tolka may write.",
        path.display()
    ))
}

fn folder_name(name: &str) -> String {
    format!("models--{}", name.replace('/', "--"))
}

fn is_complete(folder: &Path) -> bool {
    let has = |file: &&str| folder.join(file).is_file();
    WEIGHTS.iter().any(has) && Architecture::read(folder).is_ok_and(|kind| kind.tokenizer_files().iter().all(has))
}

/// Links are not followed, so each blob counts once.
fn size(folder: &Path) -> u64 {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let sizes = entries.map(|entry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => size(&entry.path()),
        Ok(metadata) if metadata.is_file() => metadata.len(),
        _ => 0,
    });
    sizes.sum()
}
