//! What the service keeps in the store's document columns and blobs. A change here must still read old rows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::Counts;
use tolka_text::glossary::Term;
use tolka_text::{Content, Issue, Language, Segment};

use crate::{Output, Plan};

/// What planning learnt about the file.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Analysis {
    pub format: String,
    pub source_language: Language,
    /// `None` while no target language is known.
    pub plan: Option<Plan>,
    pub suggested_instructions: Vec<String>,
}

/// A chunk's segments. A repeat rides in the chunk of its first occurrence, so each chunk is complete in itself.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sources {
    /// What the engine is given.
    pub segments: Vec<Segment>,
    /// Each with the index in `segments` of the one whose translation it takes.
    pub repeats: Vec<(usize, Segment)>,
    /// The glossary terms that occur in them.
    pub terms: Vec<Term>,
}

impl Sources {
    /// In the order of [`Targets::targets`].
    pub fn into_all(self) -> impl Iterator<Item = Segment> {
        self.segments.into_iter().chain(self.repeats.into_iter().map(|(_, segment)| segment))
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Targets {
    pub targets: Vec<Target>,
    pub models: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Target {
    /// The segment's id, so that merging need not read the sources.
    pub id: String,
    /// `None` if the segment failed.
    pub text: Option<Content>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub issues: Vec<Issue>,
    #[serde(default, skip_serializing_if = "Origin::is_engine")]
    pub origin: Origin,
}

impl Targets {
    /// The first `originals` targets are the engine's, and the rest are repeats.
    pub fn counts(&self, originals: usize) -> Counts {
        let mut counts = Counts::default();
        for (index, target) in self.targets.iter().enumerate() {
            match target.text {
                None => counts.failed += 1,
                Some(_) if index < originals => counts.translated += 1,
                Some(_) => counts.reused += 1,
            }
            counts.flagged += u64::from(target.text.is_some() && !target.issues.is_empty());
        }
        counts
    }
}

/// Where a translation came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    #[default]
    Engine,
    Memory,
    Agent,
    Person,
    Import,
}

impl Origin {
    fn is_engine(&self) -> bool {
        *self == Self::Engine
    }
}

/// What the merge step made.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Results {
    pub files: Vec<ResultFile>,
    pub models: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ResultFile {
    pub output: Output,
    pub key: String,
}

/// Every blob of a batch lies under the batch's id.
pub(crate) fn source_key(batch_id: &str) -> String {
    format!("{batch_id}/source")
}
