//! One source and one language: what goes into comparing them, and what comes out.

use std::collections::HashMap;

use serde::Serialize;
use tolka_formats::{File, Options, Translation, Translations};
use tolka_service::{Origin, SegmentResult};
use tolka_text::Segment;

use super::choices::Choices;
use super::orphans::Orphans;
use super::paths::Pair;
use super::record::{Hash, Record, State, rank};

/// By [`Task::batch_id`]. `None` is a segment that failed.
pub(super) type Answers = HashMap<String, Option<SegmentResult>>;

#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    /// Only finds what is wrong.
    Check,
    /// Tries the edits with the source's own words, so that a file that cannot take them costs nothing.
    Rehearse,
    Write(&'a Answers),
}

pub(super) struct Task<'a> {
    pub(super) pair: &'a Pair,
    pub(super) source: File<'a>,
    pub(super) target: Option<File<'a>>,
    pub(super) records: &'a [Record],
    pub(super) options: &'a Options,
    pub(super) choices: &'a Choices,
    /// Those of all files in this language.
    pub(super) orphans: Option<&'a Orphans>,
    pub(super) prunes: bool,
    pub(super) mode: Mode<'a>,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// The target's new content.
    pub(super) bytes: Option<Vec<u8>>,
    pub(super) records: Vec<Record>,
    /// What is still to be translated, and whether a person asked for it afresh.
    pub(super) needs: Vec<(Segment, bool)>,
    /// Translations whose key has left the source.
    pub(super) orphans: Orphans,
    pub(super) findings: Vec<Finding>,
    pub(super) warnings: Vec<String>,
    pub(super) tally: Tally,
}

/// Entries and paragraphs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub translated: usize,
    pub adopted: usize,
    pub removed: usize,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.translated += other.translated;
        self.adopted += other.adopted;
        self.removed += other.removed;
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    Missing,
    Stale,
    Broken,
    /// It could not be translated in this run.
    Failed,
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub kind: Fault,
    /// The translation's file or, for what it lacks, the source.
    pub file: String,
    pub line: Option<usize>,
    pub language: Option<String>,
    pub key: Option<String>,
    pub message: String,
    /// No sync mends it until it is accepted or translated again.
    pub needs_decision: bool,
}

/// What there is for the segments of one entry or paragraph.
pub(super) enum Answer {
    Given { translations: Translations, origin: Option<Origin>, state: State },
    Failed,
    Pending,
}

impl Task<'_> {
    /// One batch serves many files and languages, so an id there also tells those.
    fn batch_id(&self, segment: &Segment) -> String {
        format!("{}-{}", Hash::of(&self.pair.heading), segment.id)
    }

    pub(super) fn answer(&self, segments: &[Segment]) -> Answer {
        let (mut translations, mut origin, mut state) = (Translations::default(), None, None);
        for segment in segments {
            let (content, flagged) = match self.mode {
                Mode::Check => return Answer::Pending,
                Mode::Rehearse => (segment.source.clone(), false),
                Mode::Write(answers) => match answers.get(&self.batch_id(segment)) {
                    None => return Answer::Pending,
                    Some(None) => return Answer::Failed,
                    Some(Some(result)) => {
                        origin = std::cmp::max_by_key(origin, Some(result.origin), |origin| rank(*origin));
                        state = state.max(Some(match result {
                            SegmentResult { reviewed: true, .. } => State::Reviewed,
                            SegmentResult { flagged: true, .. } => State::Flagged,
                            _ => State::Plain,
                        }));
                        (result.text.clone(), result.flagged && !result.reviewed)
                    }
                },
            };
            translations.insert(segment.id.clone(), Translation { content, flagged });
        }
        Answer::Given { translations, origin, state: state.unwrap_or_default() }
    }

    /// Whether an entry with this answer is still to be translated.
    pub(super) fn is_open(&self, answer: &Answer) -> bool {
        !matches!((self.mode, answer), (Mode::Write(_), Answer::Given { .. }))
    }

    pub(super) fn need(&self, outcome: &mut Outcome, segments: &[Segment], is_forced: bool) {
        for mut segment in segments.iter().cloned() {
            segment.id = self.batch_id(&segment);
            segment.location = format!("{}: {}", self.pair.source, segment.location);
            segment.context.part = Some(self.pair.source.clone());
            outcome.needs.push((segment, is_forced));
        }
    }

    /// The origin of a translation that the lock does not know.
    pub(super) fn adoption(&self) -> Option<Origin> {
        Some(if self.records.is_empty() { Origin::Import } else { Origin::Person })
    }

    /// A finding at a line of the translation.
    pub(super) fn finding(&self, kind: Fault, line: Option<usize>, key: Option<&str>, message: &str) -> Finding {
        let (file, language) = (self.pair.target.clone(), Some(self.pair.language.to_string()));
        Finding {
            kind,
            file,
            line,
            language,
            key: key.map(str::to_owned),
            message: message.to_owned(),
            needs_decision: false,
        }
    }

    /// A person's translation that no longer fits its source.
    pub(super) fn stale(&self, line: Option<usize>, key: Option<&str>, message: &str) -> Finding {
        Finding { needs_decision: true, ..self.finding(Fault::Stale, line, key, message) }
    }

    /// A finding at a line of the source.
    pub(super) fn lack(&self, answer: &Answer, line: Option<usize>, key: Option<&str>) -> Finding {
        let (kind, message) = match answer {
            Answer::Failed => (Fault::Failed, "it could not be translated, and the next sync tries again".to_owned()),
            _ => (Fault::Missing, format!("{} has no translation", self.pair.target)),
        };
        Finding { file: self.pair.source.clone(), ..self.finding(kind, line, key, &message) }
    }
}

pub(super) const OUTDATED: &str = "its source has changed, and the next sync translates it again";
pub(super) const STALE: &str = "its source has changed since a person translated it";
