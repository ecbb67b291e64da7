//! Gathers the top-level keys of a file for its outline.

use std::hash::BuildHasher;

use foldhash::HashSet;
use tolka_text::ByteSet;

use super::outline::{LONGEST_NAME, MOST_NAMES};

/// A key with one of these could not be selected by its name.
const UNSELECTABLE: ByteSet = ByteSet::of(b" *?{");
const NESTING: ByteSet = ByteSet::of(b".[");

#[derive(Default)]
pub(super) struct TopKeys {
    /// Each as it is selected: `title`, `checkout.*`, `menu_*`.
    pub(super) names: Vec<String>,
    hashes: HashSet<u64>,
}

impl TopKeys {
    pub(super) fn add(&mut self, key: &str) {
        if self.names.len() >= MOST_NAMES {
            return;
        }
        let underscore = || memchr::memchr(b'_', key.as_bytes()).filter(|&at| at > 0).map(|at| (&key[..at], "_*"));
        let nested = NESTING.find(key.as_bytes()).filter(|&at| at > 0).map(|at| (&key[..at], ".*"));
        let (stem, rest) = nested.or_else(underscore).unwrap_or((key, ""));
        let hash = self.hashes.hasher().hash_one((stem, rest));
        if !self.hashes.contains(&hash) && (1..=LONGEST_NAME).contains(&stem.len()) && !UNSELECTABLE.is_in(key) {
            self.hashes.insert(hash);
            self.names.push([stem, rest].concat());
        }
    }
}
