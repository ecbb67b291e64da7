//! Finds the two-word terms that recur in a text, which a glossary should perhaps fix.

use std::cmp::Reverse;
use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_text::glossary::{Glossary, Term};
use tolka_text::{Content, Language, Segment};

use crate::Result;

/// A longer text is sampled evenly, so that a plan's time does not grow with it.
const SAMPLE_BYTES: usize = 150_000;
const FEWEST_SEGMENTS: u64 = 5;
const MOST_TERMS: usize = 10;
const EXAMPLE_MARGIN_BYTES: usize = 40;
/// Shorter words are mostly grammar, in any language.
const FEWEST_LETTERS: usize = 4;
/// The longer words of English grammar. Those of other languages are too common on their own to pass for terms.
const GRAMMAR: &str = "about after also been before being between both cannot could does each either every from have \
    here into itself just like many might more most much must need needs only other over please same shall should \
    some such than that their them then there these they this those through under until used using very were what \
    when where whether which while will with within without would your";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SuggestedTerm {
    pub term: String,
    /// The words around its first occurrence.
    pub example: String,
}

struct Pair<'a> {
    text: &'a str,
    /// Of the first occurrence, in `text`.
    start: usize,
    spelled: &'a str,
    /// Among the pairs, by first occurrence.
    rank: usize,
    segments: u64,
    last_segment: usize,
}

/// The most frequent first, without those that `known` terms cover.
pub(super) fn suggest(
    segments: &[&Segment],
    known: &[Term],
    (from, to): (&Language, &Language),
) -> Result<Vec<SuggestedTerm>> {
    if (segments.len() as u64) < FEWEST_SEGMENTS {
        return Ok(Vec::new());
    }
    let bytes: usize = segments.iter().flat_map(|segment| segment.source.texts()).map(str::len).sum();
    let (mut counts, mut pairs) = (HashMap::<u64, u64>::new(), HashMap::<(u64, u64), Pair>::new());
    for (number, segment) in segments.iter().enumerate().step_by(bytes / SAMPLE_BYTES + 1) {
        for text in segment.source.texts() {
            let mut before: Option<(u64, usize, usize)> = None;
            for (start, word) in words(&text[..text.floor_char_boundary(SAMPLE_BYTES)]) {
                let (key, end) = (folded_hash(word), start + word.len());
                *counts.entry(key).or_default() += 1;
                let neighbour = before.replace((key, start, end)).filter(|&(_, _, gap)| &text[gap..start] == " ");
                let Some((first, start, _)) = neighbour else { continue };
                let (rank, spelled) = (pairs.len(), &text[start..end]);
                let pair = Pair { text, start, spelled, rank, segments: 1, last_segment: number };
                let pair = pairs.entry((first, key)).or_insert(pair);
                pair.segments += u64::from(std::mem::replace(&mut pair.last_segment, number) != number);
            }
        }
    }
    // Words that belong together are seldom found apart.
    let mut frequent: Vec<_> = pairs.into_iter().collect();
    frequent.retain(|((first, second), pair)| {
        pair.segments >= FEWEST_SEGMENTS
            && pair.segments * 5 >= counts[first] + counts[second]
            && !pair.spelled.split(' ').any(|word| GRAMMAR.split(' ').any(|other| other.eq_ignore_ascii_case(word)))
    });
    frequent.sort_by_key(|(_, pair)| (Reverse(pair.segments), pair.rank));
    let glossary = Glossary::new(known, from, to)?;
    let (mut taken, mut suggested) = (Vec::new(), Vec::new());
    for ((first, second), pair) in frequent {
        let is_known = || !glossary.find(&Content::from_text(pair.spelled)).is_empty();
        // Otherwise "dock keeper opens" would give "keeper opens" as well.
        if suggested.len() < MOST_TERMS && !taken.iter().any(|&(start, end)| end == first || start == second) {
            taken.push((first, second));
            suggested.extend((!is_known()).then(|| pair.suggestion()));
        }
    }
    Ok(suggested)
}

impl Pair<'_> {
    fn suggestion(&self) -> SuggestedTerm {
        let Self { text, start, spelled, .. } = *self;
        let (from, to) = (start.saturating_sub(EXAMPLE_MARGIN_BYTES), start + spelled.len() + EXAMPLE_MARGIN_BYTES);
        let example = text[text.floor_char_boundary(from)..text.floor_char_boundary(to)].trim().to_owned();
        SuggestedTerm { term: spelled.to_owned(), example }
    }
}

/// The words that can be part of a term, each with its offset.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|character: char| !character.is_alphabetic() && character != '-');
    let words = words.filter(|word| word.len() <= 60 && word.chars().nth(FEWEST_LETTERS - 1).is_some());
    words.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

fn folded_hash(word: &str) -> u64 {
    let folded = word.chars().flat_map(char::to_lowercase);
    folded.fold(0, |hash: u64, letter| hash.wrapping_mul(0x0100_0000_01B3).wrapping_add(letter.into()))
}
