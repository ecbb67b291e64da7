//! What a sync keeps in the home until its translations are in the repository, so that none is paid for twice.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tolka_service::disk::write_all;
use tolka_service::{Result, SegmentResult};

use super::record::Hash;

const FILE: &str = "journal.json";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Journal {
    /// A hash of all that the batches were asked for.
    pub(super) request: u64,
    /// Names the folder of the batches' files, and so sets them apart from those of any other sync.
    pub(super) attempt: u64,
    pub(super) batches: Vec<String>,
    /// By segment id.
    pub(super) results: HashMap<String, SegmentResult>,
}

/// The folder for one repository.
pub(super) fn folder(home: &Path, root: &Path) -> PathBuf {
    home.join(format!("sync-{}", Hash::of(root.as_os_str().as_encoded_bytes())))
}

impl Journal {
    /// One that another version of Tolka wrote counts as none.
    pub(super) fn read(folder: &Path) -> Self {
        fs::read(folder.join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub(super) fn save(&self, folder: &Path) -> Result<()> {
        write_all(&[(folder.join(FILE), &serde_json::to_vec(self)?)], true)
    }
}
