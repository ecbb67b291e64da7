//! Terms to keep. They become codes before an engine sees them, so every engine leaves them alone.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use tolka_text::{CodeKind, Segment, is_unspaced};

use crate::Error;
use crate::hidden::hide;

pub(crate) struct KeptTerms {
    matcher: Option<AhoCorasick>,
}

impl KeptTerms {
    pub(crate) fn new(terms: &[String]) -> Result<Self, Error> {
        let terms = terms.iter().map(|term| fold(term.trim()).0);
        let terms: Vec<String> = terms.filter(|term| !term.is_empty()).collect();
        let matcher = (!terms.is_empty()).then(|| AhoCorasick::new(terms)).transpose();
        let too_many = |error| Error::Unavailable(format!("There are too many terms to keep ({error}). Give fewer."));
        Ok(Self { matcher: matcher.map_err(too_many)? })
    }

    /// The segment with a code for each term.
    pub(crate) fn hide<'a>(&self, segment: &'a Segment) -> Cow<'a, Segment> {
        let Some(matcher) = &self.matcher else { return Cow::Borrowed(segment) };
        hide(segment, |text| find(matcher, text).into_iter().map(|term| (term, CodeKind::Word)).collect())
    }
}

/// The terms that stand as whole words in `text`, from left to right and the longest first.
fn find(matcher: &AhoCorasick, text: &str) -> Vec<Range<usize>> {
    let (folded, offsets) = fold(text);
    let is_spaced_word = |character: char| character.is_alphanumeric() && !is_unspaced(character);
    let is_boundary = |at: usize| !(text[..at].ends_with(is_spaced_word) && text[at..].starts_with(is_spaced_word));
    let found = matcher.find_overlapping_iter(&folded).map(|found| offsets[found.start()]..offsets[found.end()]);
    let mut found: Vec<_> = found.filter(|term| is_boundary(term.start) && is_boundary(term.end)).collect();
    found.sort_by_key(|term| (term.start, Reverse(term.end)));
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
}

/// The text with one spelling for each letter, space and apostrophe, and where each of its bytes came from.
fn fold(text: &str) -> (String, Vec<usize>) {
    let mut folded = String::with_capacity(text.len());
    let mut offsets = Vec::with_capacity(text.len() + 1);
    for (at, character) in text.char_indices() {
        match character {
            '’' => folded.push('\''),
            'İ' => folded.push('i'),
            _ if character.is_whitespace() && folded.ends_with(' ') => {}
            _ if character.is_whitespace() => folded.push(' '),
            // By way of the capital, ß equals ss and a final sigma equals the other.
            _ => folded.extend(character.to_uppercase().flat_map(char::to_lowercase)),
        }
        offsets.resize(folded.len(), at);
    }
    offsets.push(text.len());
    (folded, offsets)
}
