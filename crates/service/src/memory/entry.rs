//! An entry of the memory, and the hashes under which it is stored.

use serde::{Deserialize, Serialize};
use tolka_store::memory::NewEntry;
use tolka_text::{Content, Context, Issue, Language, Segment};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::sentences::Excerpt;
use crate::{Origin, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub from: String,
    pub to: String,
    pub origin: Origin,
    pub updated_at: i64,
    /// It has no id and no location.
    pub segment: Segment,
    pub target: Content,
    /// The warnings that it had when it was made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub issues: Vec<Issue>,
    /// For an engine's translation, a hash of all that shaped it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recipe: Option<u64>,
}

impl Entry {
    pub fn new((from, to): (&Language, &Language), segment: &Segment, target: Content, origin: Origin) -> Self {
        let context = Context { speaker: None, part: None, ..segment.context.clone() };
        let (source, codes, plural) = (segment.source.clone(), segment.codes.clone(), segment.plural.clone());
        Self {
            from: from.to_string(),
            to: to.to_string(),
            origin,
            updated_at: tolka_store::now(),
            segment: Segment { source, codes, context, plural, ..Segment::default() },
            target,
            issues: Vec::new(),
            recipe: None,
        }
    }

    /// People's and imported translations come first, then an assistant's, then an engine's.
    pub fn trust(&self) -> u8 {
        match self.origin {
            Origin::Person | Origin::Import => 2,
            Origin::Agent => 1,
            Origin::Engine | Origin::Memory => 0,
        }
    }

    /// Importing it again takes the same slot.
    pub fn imported(&self, shelves: Shelves) -> Result<NewEntry> {
        let key = self.segment.context.key.as_deref().unwrap_or_default();
        let slot = hash(shelves.key(&self.segment) as u64, [&self.from, &self.to, key, &self.target.to_wire()]);
        self.stored(shelves, slot, false)
    }

    pub fn stored(&self, shelves: Shelves, slot: u64, is_sentence: bool) -> Result<NewEntry> {
        Ok(NewEntry {
            source_language: self.from.clone(),
            target_language: self.to.clone(),
            origin: self.origin.name(),
            shelf: if self.trust() > 0 { shelves.trusted() } else { shelves.of_engines() },
            source_key: shelves.key(&self.segment),
            slot: slot as i64,
            is_sentence,
            document: serde_json::to_string(self)?,
        })
    }
}

/// Where a workspace keeps a pair of languages, whatever their regions. Engines have a shelf of their own, since
/// their translations are no example to follow.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shelves(u64);

impl Shelves {
    pub fn new(workspace: &str, (from, to): (&Language, &Language)) -> Self {
        Self(hash(0, [workspace, from.base(), to.base(), &to.likely_script()]))
    }

    pub fn trusted(self) -> i64 {
        self.0 as i64
    }

    pub fn of_engines(self) -> i64 {
        !self.trusted()
    }

    /// Equal if the source, the note, the disambiguation and the plural form are. What codes stand for may differ.
    pub fn key(self, segment: &Segment) -> i64 {
        self.key_of(&segment.source, segment)
    }

    /// The key that a stretch of a segment has as a segment of its own.
    pub fn key_within(self, whole: &Segment, stretch: &Content) -> i64 {
        if whole.codes.is_empty() {
            self.key_of(stretch, whole)
        } else {
            self.key(&Excerpt::new(whole, stretch).segment)
        }
    }

    fn key_of(self, source: &Content, Segment { context, plural, .. }: &Segment) -> i64 {
        let [note, disambiguation] = [&context.note, &context.disambiguation].map(|text| text.as_deref().unwrap_or(""));
        let form = plural.as_ref().map_or("", |form| form.category.name());
        hash(self.0, [&source.to_wire(), note, disambiguation, form]) as i64
    }
}

/// These hashes are stored, so they must not vary by platform or release.
pub(super) fn hash<'a>(seed: u64, fields: impl IntoIterator<Item = &'a str>) -> u64 {
    fields.into_iter().fold(seed, |hash, field| xxh3_64_with_seed(field.as_bytes(), hash))
}
