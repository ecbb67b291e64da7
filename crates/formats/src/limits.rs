//! The sizes past which a file is refused.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const MEBIBYTE: u64 = 1 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub text_bytes: u64,
    pub package_bytes: u64,
    pub unpacked_bytes: u64,
    pub package_entries: usize,
    pub nesting: usize,
    pub segments: usize,
    pub glossary_terms: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            text_bytes: 64 * MEBIBYTE,
            package_bytes: 256 * MEBIBYTE,
            unpacked_bytes: 1024 * MEBIBYTE,
            package_entries: 20_000,
            nesting: 256,
            segments: 1_000_000,
            glossary_terms: 100_000,
        }
    }
}

impl Limits {
    #[inline]
    pub(crate) fn check_segments(&self, count: usize) -> Result<()> {
        if count <= self.segments {
            return Ok(());
        }
        Err(Error::TooLarge(format!("The file has more than {} segments. Split it, or select a part.", self.segments)))
    }

    #[inline]
    pub(crate) fn check_nesting(&self, depth: usize) -> Result<()> {
        if depth <= self.nesting {
            return Ok(());
        }
        Err(Error::TooLarge(format!("The file is nested more than {} levels deep. Flatten it.", self.nesting)))
    }
}

pub(crate) fn describe_size(bytes: u64) -> String {
    if bytes < MEBIBYTE { format!("{bytes} bytes") } else { format!("{} MiB", bytes.div_ceil(MEBIBYTE)) }
}
