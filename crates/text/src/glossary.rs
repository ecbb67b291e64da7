//! Finds terms in a text, in any letter case, and checks that a translation uses a glossary's terms.

use std::cmp::Reverse;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

use crate::{Content, Issue, IssueCode, Language, is_letter_or_digit, is_unspaced};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Term {
    pub source: String,
    pub target: String,
}

#[derive(Debug, thiserror::Error)]
#[error("There are too many terms ({0}). Give fewer.")]
pub struct TooManyTerms(#[from] aho_corasick::BuildError);

/// Finds terms as whole words, whatever their letter case.
pub struct TermFinder(AhoCorasick);

impl TermFinder {
    pub fn new(terms: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, TooManyTerms> {
        Ok(Self(AhoCorasick::new(terms.into_iter().map(|term| fold_term(term.as_ref())))?))
    }

    /// Each term's place and index, from left to right. Of two that overlap, the longer and then the earlier one wins.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let mut offsets = Vec::with_capacity(text.len() + 1);
        let folded = fold(text, |at, length| offsets.resize(length, at));
        offsets.push(text.len());
        self.find_folded(text, &folded, |at| offsets[at])
    }

    /// `origin` gives the offset in `text` that an offset in `folded` came from.
    fn find_folded(&self, text: &str, folded: &str, origin: impl Fn(usize) -> usize) -> Vec<(Range<usize>, usize)> {
        let is_spaced_word = |character: char| is_letter_or_digit(character) && !is_unspaced(character);
        let is_boundary = |at: usize| !(text[..at].ends_with(is_spaced_word) && text[at..].starts_with(is_spaced_word));
        let found = self.0.find_overlapping_iter(folded);
        let found = found.map(|found| (origin(found.start())..origin(found.end()), found.pattern().as_usize()));
        let mut found: Vec<_> =
            found.filter(|(at, _)| !at.is_empty() && is_boundary(at.start) && is_boundary(at.end)).collect();
        found.sort_by_key(|(at, index)| (at.start, Reverse(at.end), *index));
        found.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
        found
    }
}

/// The spelling by which two terms count as the same.
pub fn fold_term(term: &str) -> String {
    fold(term.trim(), |_, _| {})
}

/// The text with one spelling for each letter, space and apostrophe. After each character, `trace` is told its offset
/// and the length of the result so far.
fn fold(text: &str, mut trace: impl FnMut(usize, usize)) -> String {
    let mut folded = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        match character {
            '!'..='~' => folded.push(character.to_ascii_lowercase()),
            '’' => folded.push('\''),
            'İ' => folded.push('i'),
            _ if character.is_whitespace() && folded.ends_with(' ') => {}
            _ if character.is_whitespace() => folded.push(' '),
            // By way of the capital, ß equals ss and a final sigma equals the other.
            _ => folded.extend(character.to_uppercase().flat_map(char::to_lowercase)),
        }
        trace(at, folded.len());
    }
    folded
}

/// Terms for one language pair, which also match when they are inflected.
pub struct Glossary<'a> {
    terms: &'a [Term],
    stems: TermFinder,
    from: Stems,
    to: Stems,
}

impl<'a> Glossary<'a> {
    /// Of two terms with one source, the earlier counts.
    pub fn new(terms: &'a [Term], from: &Language, to: &Language) -> Result<Self, TooManyTerms> {
        let (from, to) = (Stems::of(from), Stems::of(to));
        Ok(Self {
            stems: TermFinder(AhoCorasick::new(terms.iter().map(|term| from.reduce(&fold_term(&term.source))))?),
            terms,
            from,
            to,
        })
    }

    /// The indices of the terms in a source text, each once.
    pub fn find(&self, source: &Content) -> Vec<usize> {
        if self.terms.is_empty() {
            return Vec::new();
        }
        let folded = fold_term(&source.spaced());
        let stems = self.from.reduce(&folded);
        let mut found = Vec::new();
        for (at, first) in self.stems.find_folded(&stems, &stems, |at| at) {
            // "lend" and "lending" have one stem. Those that are spelled as in the text go first.
            let same_stem =
                self.stems.0.find_overlapping_iter(&stems[at.clone()]).filter(|other| other.len() == at.len());
            let exact = same_stem.map(|other| other.pattern().as_usize());
            let before = found.len();
            found.extend(exact.filter(|&index| folded.contains(&fold_term(&self.terms[index].source))));
            found.extend((found.len() == before).then_some(first));
        }
        found.sort_by_cached_key(|&index| (fold_term(&self.terms[index].source), index));
        found.dedup_by_key(|index| fold_term(&self.terms[*index].source));
        found
    }

    /// A warning for each term of the source that the translation lacks, even inflected or within a compound.
    pub fn missed(&self, source: &Content, target: &Content) -> Vec<Issue> {
        let terms = self.find(source);
        if terms.is_empty() {
            return Vec::new();
        }
        let folded = fold_term(&target.spaced());
        let stems = self.to.reduce(&folded);
        let is_used = |term: &Term| {
            self.to
                .reduce(&fold_term(&term.target))
                .split(' ')
                .all(|stem| stems.contains(stem) || folded.contains(stem))
        };
        let missed = terms.into_iter().map(|index| &self.terms[index]).filter(|term| !is_used(term));
        missed
            .map(|Term { source, target }| {
                Issue::new(IssueCode::TermMissed, format!("the glossary has \"{target}\" for \"{source}\""))
            })
            .collect()
    }
}

/// Takes the endings off words.
struct Stems(Option<Stemmer>);

/// Without a stemmer, a word keeps this many letters and loses its final vowels.
const SHORTEST_STEM: usize = 4;

impl Stems {
    fn of(language: &Language) -> Self {
        let algorithm = match language.base() {
            "ar" => Algorithm::Arabic,
            "da" => Algorithm::Danish,
            "de" => Algorithm::German,
            "el" => Algorithm::Greek,
            "en" => Algorithm::English,
            "es" => Algorithm::Spanish,
            "fi" => Algorithm::Finnish,
            "fr" => Algorithm::French,
            "hu" => Algorithm::Hungarian,
            "it" => Algorithm::Italian,
            "nb" | "no" => Algorithm::Norwegian,
            "nl" => Algorithm::Dutch,
            "pt" => Algorithm::Portuguese,
            "ro" => Algorithm::Romanian,
            "ru" => Algorithm::Russian,
            "sv" => Algorithm::Swedish,
            "ta" => Algorithm::Tamil,
            "tr" => Algorithm::Turkish,
            _ => return Self(None),
        };
        Self(Some(Stemmer::create(algorithm)))
    }

    /// A folded text with each word as its stem. Signs stay, so that "C++" is not "C".
    fn reduce(&self, folded: &str) -> String {
        let mut reduced = String::with_capacity(folded.len());
        for piece in folded.split_inclusive(|character| !is_letter_or_digit(character)) {
            let word = piece.trim_end_matches(|character| !is_letter_or_digit(character));
            match &self.0 {
                Some(stemmer) => reduced.push_str(&stemmer.stem(word)),
                None => {
                    let shortest = word.char_indices().nth(SHORTEST_STEM).map_or(word.len(), |(at, _)| at);
                    let bare = word.trim_end_matches(|letter| "aeiouyáąéęěíóúůýаеиоуяії".contains(letter));
                    reduced.push_str(&word[..bare.len().max(shortest)]);
                }
            }
            reduced.push_str(&piece[word.len()..]);
        }
        reduced
    }
}
