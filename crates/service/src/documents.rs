//! What the service keeps in the store's document columns and blobs. A change here must still read old rows.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::{ChunkTargets, Counts};
use tolka_text::glossary::Term;
use tolka_text::{Content, Issue, Language, Segment};

use crate::memory::Reuse;
use crate::{Output, Plan, Quality, Result};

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
    /// The end of the paragraph before the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preceding: Option<String>,
    /// What the memory had when the plan was made. The approval chooses a quality's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reuse: Vec<Reuse>,
    /// What each quality's translations are remembered under.
    #[serde(default)]
    pub recipes: Vec<(Quality, u64)>,
}

impl Sources {
    /// In the order of [`Targets::targets`].
    pub fn all(&self) -> impl Iterator<Item = &Segment> {
        self.segments.iter().chain(self.repeats.iter().map(|(_, segment)| segment))
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Targets {
    pub targets: Vec<Target>,
    /// By index, the segments of which the memory has some sentences.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub begun: BTreeMap<usize, Reuse>,
    pub models: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Target {
    /// The segment's id, so that merging need not read the sources.
    pub id: String,
    /// `None` if the segment failed or, without issues, is pending.
    pub text: Option<Content>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub issues: Vec<Issue>,
    #[serde(skip_serializing_if = "Origin::is_engine")]
    pub origin: Origin,
    /// Who submitted the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// Who accepted the text as it is now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<String>,
    /// How often one text has replaced another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrections: Option<u64>,
}

impl Target {
    pub fn is_pending(&self) -> bool {
        self.text.is_none() && self.issues.is_empty()
    }

    pub fn is_flagged(&self) -> bool {
        self.text.is_some() && !self.issues.is_empty() && self.reviewer.is_none()
    }

    /// 0 until there is a text.
    pub fn version(&self) -> u64 {
        u64::from(self.text.is_some()) + self.corrections.unwrap_or(0)
    }

    /// Takes on another's text and all that is known of it.
    pub fn replace(&mut self, new: Self) {
        let corrections = Some(self.version()).filter(|&count| count > 0);
        *self = Self { id: std::mem::take(&mut self.id), corrections, ..new };
    }
}

impl Targets {
    /// The stored targets or, for a chunk that has none yet, those that it starts with.
    pub fn read(document: Option<&str>, sources: &Sources) -> Result<Self> {
        let Some(document) = document else {
            let pending = |segment: &Segment| Target { id: segment.id.clone(), ..Target::default() };
            return Ok(Self { targets: sources.all().map(pending).collect(), ..Self::default() });
        };
        Ok(serde_json::from_str(document)?)
    }

    /// What a chunk has on approval: what the memory gave for that quality.
    pub fn first(sources: &Sources, quality: Quality) -> Result<Self> {
        let mut first = Self::read(None, sources)?;
        for reuse in sources.reuse.iter().filter(|reuse| reuse.serves(quality)) {
            let Some(text) = reuse.whole().cloned() else {
                first.begun.insert(reuse.index, reuse.clone());
                continue;
            };
            let reused =
                Target { text: Some(text), issues: reuse.issues.clone(), origin: Origin::Memory, ..Target::default() };
            first.targets[reuse.index].replace(reused);
        }
        first.fill_repeats(sources);
        Ok(first)
    }

    /// The words that an engine is given for the segment at this index.
    pub fn open_words(&self, index: usize, segment: &Segment) -> u64 {
        self.begun.get(&index).map_or_else(|| segment.words() as u64, Reuse::open_words)
    }

    /// Gives each repeat that has no text the outcome of its first occurrence.
    pub fn fill_repeats(&mut self, sources: &Sources) {
        let (originals, repeats) = self.targets.split_at_mut(sources.segments.len());
        for (target, (first, _)) in repeats.iter_mut().zip(&sources.repeats).filter(|(target, _)| target.text.is_none())
        {
            target.replace(originals[*first].clone());
        }
    }

    pub fn stored(&self, sources: &Sources) -> Result<ChunkTargets> {
        let (mut counts, mut pending_words) = (Counts::default(), 0);
        for (index, target) in self.targets.iter().enumerate() {
            let original = sources.segments.get(index);
            match target.text {
                None if target.is_pending() => {
                    counts.pending += 1;
                    pending_words += original.map_or(0, |segment| self.open_words(index, segment));
                }
                None => counts.failed += 1,
                Some(_) if original.is_some() && target.origin != Origin::Memory => counts.translated += 1,
                Some(_) => counts.reused += 1,
            }
            counts.flagged += u64::from(target.is_flagged());
            counts.reviewed += u64::from(target.reviewer.is_some());
        }
        Ok(ChunkTargets { document: serde_json::to_string(self)?, counts, pending_words })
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
    pub fn name(self) -> &'static str {
        match self {
            Self::Engine => "engine",
            Self::Memory => "memory",
            Self::Agent => "agent",
            Self::Person => "person",
            Self::Import => "import",
        }
    }

    fn is_engine(&self) -> bool {
        *self == Self::Engine
    }
}

/// What the merge step made.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Results {
    pub files: Vec<ResultFile>,
    /// The batch's count of edits when the files were made.
    #[serde(default)]
    pub edits: u64,
    /// The translations that the files' format could not take.
    #[serde(default)]
    pub unwritten: u64,
    pub models: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ResultFile {
    pub output: Output,
    pub key: String,
}

/// What the document of a chunk's segments holds if this segment is among them.
pub(crate) fn trace_of(segment_id: &str) -> String {
    format!("{{\"id\":{},", serde_json::Value::from(segment_id))
}

/// Every blob of a batch lies under the batch's id.
pub(crate) fn source_key(batch_id: &str) -> String {
    format!("{batch_id}/source")
}
