//! What the memory has for one segment. A plan keeps it, so that the price cannot change after it was shown.

use serde::{Deserialize, Serialize};
use tolka_engines::{Outcome, Quality};
use tolka_text::{Content, Issue, Language, Piece, Segment, errors};

use super::sentences::{Excerpt, Sentence};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reuse {
    /// Of the segment, in its chunk.
    pub index: usize,
    /// `None` if it holds for both qualities.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    only: Option<Quality>,
    /// Their codes have the segment's numbers.
    parts: Vec<Part>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub issues: Vec<Issue>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    Translated(Content),
    /// Sentences in a row that the engine must translate.
    Open(Content),
}

impl Reuse {
    pub(super) fn of_whole(index: usize, target: Content, issues: Vec<Issue>) -> Self {
        Self { index, only: None, parts: vec![Part::Translated(target)], issues }
    }

    /// `found` has the translation of each sentence that has one.
    pub(super) fn of_sentences(
        index: usize,
        sentences: &[Sentence],
        found: Vec<Option<(Content, Vec<Issue>)>>,
        to: &Language,
    ) -> Self {
        let mut reuse = Self { index, only: None, parts: Vec::new(), issues: Vec::new() };
        let mut before: Option<&Sentence> = None;
        for (sentence, found) in sentences.iter().zip(found) {
            match (before, reuse.parts.last(), &found) {
                (Some(before), Some(Part::Open(_)), None) => reuse.push(Part::Open(before.gap.clone())),
                (Some(before), ..) => reuse.push(Part::Translated(gap_in(to, &before.gap))),
                (None, ..) => {}
            }
            match found {
                Some((target, issues)) => {
                    reuse.push(Part::Translated(target));
                    reuse.issues.extend(issues);
                }
                None => reuse.push(Part::Open(sentence.content.clone())),
            }
            before = Some(sentence);
        }
        before.into_iter().for_each(|last| reuse.push(Part::Translated(last.gap.clone())));
        reuse
    }

    fn push(&mut self, part: Part) {
        match (self.parts.last_mut(), part) {
            (Some(Part::Translated(last)), Part::Translated(next)) | (Some(Part::Open(last)), Part::Open(next)) => {
                append(last, &next);
            }
            (_, part) => self.parts.push(part),
        }
    }

    pub(super) fn only_for(&self, quality: Quality) -> Self {
        Self { only: Some(quality), ..self.clone() }
    }

    pub fn serves(&self, quality: Quality) -> bool {
        self.only.is_none_or(|only| only == quality)
    }

    /// The translation, if nothing is left for the engine.
    pub fn whole(&self) -> Option<&Content> {
        match &self.parts[..] {
            [Part::Translated(target)] => Some(target),
            _ => None,
        }
    }

    fn open(&self) -> impl Iterator<Item = &Content> {
        self.parts.iter().filter_map(|part| match part {
            Part::Open(source) => Some(source),
            Part::Translated(_) => None,
        })
    }

    /// The words that are sent and charged.
    pub fn open_words(&self) -> u64 {
        self.open().map(Content::words).sum::<usize>() as u64
    }

    /// What the engine is given in place of the segment.
    pub fn open_segments(&self, segment: &Segment) -> Vec<Segment> {
        self.open().map(|source| Excerpt::new(segment, source).segment).collect()
    }

    /// Takes the outcome of each open segment. If one has no translation, the whole has none.
    pub fn assemble(&self, segment: &Segment, outcomes: impl Iterator<Item = Outcome>) -> Outcome {
        let mut outcomes = outcomes.take(self.open().count()).collect::<Vec<_>>().into_iter();
        let (mut target, mut issues) = (Content::default(), self.issues.clone());
        for part in &self.parts {
            match part {
                Part::Translated(translated) => append(&mut target, translated),
                Part::Open(source) => match outcomes.next() {
                    Some(Outcome { target: Some(translated), issues: warnings }) => {
                        append(&mut target, &Excerpt::new(segment, source).outward(&translated));
                        issues.extend(warnings);
                    }
                    failed => return failed.unwrap_or(Outcome { target: None, issues: Vec::new() }),
                },
            }
        }
        match errors(segment, &target) {
            errors if errors.is_empty() => Outcome { target: Some(target), issues },
            errors => Outcome { target: None, issues: errors },
        }
    }
}

fn append(content: &mut Content, more: &Content) {
    more.pieces().iter().for_each(|piece| content.push(piece.clone()));
}

/// Chinese and Japanese put no space between sentences.
fn gap_in(language: &Language, gap: &Content) -> Content {
    let is_spaced = !matches!(language.base(), "ja" | "yue" | "zh");
    match gap.pieces() {
        [] if is_spaced => Content::from_text(" "),
        [Piece::Text(text)] if !is_spaced && text.trim_matches(' ').is_empty() => Content::default(),
        _ => gap.clone(),
    }
}
