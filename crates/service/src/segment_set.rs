//! Chosen segments as the source of a batch, which is how jobs, repository sync and instant text join the one flow.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use tolka_store::Batch;
use tolka_text::{Content, IssueCode, Language, Segment};

use crate::documents::{Target, Targets};
use crate::service::blocking;
use crate::{ErrorCode, Origin, Result, Service};

const EXTENSION: &str = ".segments";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SegmentSet {
    pub source_language: Language,
    /// By the tag of the target language. Ids are unique within a language.
    pub segments: BTreeMap<String, Vec<Segment>>,
}

/// The translations by language and id. Segments without one are left out.
pub type SegmentResults = BTreeMap<String, BTreeMap<String, SegmentResult>>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SegmentResult {
    pub text: Content,
    pub origin: Origin,
    pub flagged: bool,
    pub reviewed: bool,
    pub version: u64,
}

impl SegmentSet {
    pub(crate) const FORMAT: &str = "segments";

    /// The name by which a file is known to hold a set.
    pub fn file_name(name: &str) -> String {
        format!("{}{EXTENSION}", name.replace(['/', '\\'], " "))
    }

    /// The name that [`Self::file_name`] was given, if this is the name of a set.
    pub fn name_in(file_name: &str) -> Option<&str> {
        file_name.strip_suffix(EXTENSION)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a set holds only strings and numbers")
    }

    /// A set can come from any client, so nothing about it is taken on trust.
    pub(crate) fn read(bytes: &[u8]) -> Result<Self> {
        let invalid = |fault: String| {
            ErrorCode::InvalidFile.error(format!("This is not a set of segments as Tolka writes it: {fault}."))
        };
        let set: Self = serde_json::from_slice(bytes).map_err(|error| invalid(error.to_string()))?;
        for (tag, segments) in &set.segments {
            if Language::parse(tag)?.tag() != tag {
                return Err(invalid(format!("\"{tag}\" is not a language tag in its usual spelling")));
            }
            let mut ids = HashSet::with_capacity(segments.len());
            if let Some(segment) = segments.iter().find(|segment| !ids.insert(&segment.id) || !has_its_codes(segment)) {
                return Err(invalid(format!("the segment \"{}\" comes twice, or its codes do not fit", segment.id)));
            }
        }
        Ok(set)
    }

    pub(crate) fn targets(&self) -> Result<Vec<Language>> {
        self.segments.keys().map(|tag| Ok(Language::parse(tag)?)).collect()
    }
}

fn has_its_codes(segment: &Segment) -> bool {
    let is_about_codes = |code| matches!(code, IssueCode::CodeAdded | IssueCode::CodeLost | IssueCode::CodeMisnested);
    !tolka_text::errors(segment, &segment.source).iter().any(|issue| is_about_codes(issue.code))
}

/// The targets of a batch's chunks, each with its language.
pub(crate) fn collect_results(chunks: impl IntoIterator<Item = (String, Vec<Target>)>) -> SegmentResults {
    let mut results = SegmentResults::new();
    for (language, targets) in chunks {
        results.entry(language).or_default().extend(targets.into_iter().filter_map(|target| {
            let (flagged, reviewed, version) = (target.is_flagged(), target.reviewer.is_some(), target.version());
            Some((target.id, SegmentResult { text: target.text?, origin: target.origin, flagged, reviewed, version }))
        }));
    }
    results
}

impl Service {
    /// The translations that a batch has so far.
    pub(crate) async fn segment_results(&self, batch: &Batch) -> Result<SegmentResults> {
        let chunks = self.store().await?.batch_targets(batch).await?;
        blocking(move || {
            let read = |(language, targets): (String, String)| {
                Ok((language, serde_json::from_str::<Targets>(&targets)?.targets))
            };
            Ok(collect_results(chunks.into_iter().map(read).collect::<Result<Vec<_>>>()?))
        })
        .await
    }
}
