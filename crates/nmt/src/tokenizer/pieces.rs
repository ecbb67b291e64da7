//! Tables of strings in the packed file, and the unigram model that splits text into them.

use std::ops::Range;

use crate::Error;
use crate::packed::{Section, Sections};

/// How much less likely than the rarest piece an unknown character is, in SentencePiece.
const UNKNOWN_PENALTY: f32 = 10.0;

pub struct Strings {
    bytes: Section<u8>,
    ends: Section<u32>,
    /// The indices in the order of their strings.
    sorted: Section<u32>,
}

impl Strings {
    pub fn new<'a>(sections: &mut Sections, strings: impl Iterator<Item = &'a str>) -> Result<Self, Error> {
        let strings: Vec<&str> = strings.collect();
        let mut sorted: Vec<u32> = (0..strings.len() as u32).collect();
        sorted.sort_by_key(|&index| strings[index as usize]);
        let (mut bytes, mut ends) = (Vec::new(), Vec::new());
        for string in strings {
            bytes.extend(string.bytes());
            ends.push(bytes.len() as u32);
        }
        Ok(Self { bytes: sections.next(&bytes)?, ends: sections.next(&ends)?, sorted: sections.next(&sorted)? })
    }

    /// The string at `index`, or an empty one past the end.
    pub fn get(&self, index: usize) -> &[u8] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.bytes[start as usize..end as usize]
    }

    pub fn position(&self, string: &str) -> Option<u32> {
        let rank = self.sorted.binary_search_by_key(&string.as_bytes(), |&index| self.get(index as usize));
        rank.ok().map(|rank| self.sorted[rank])
    }
}

pub struct Entry {
    pub text: String,
    pub score: f32,
    pub id: u32,
}

/// Pieces in byte order, so that those which share a start lie together and need no index built at load.
pub struct Unigram {
    texts: Strings,
    scores: Section<f32>,
    ids: Section<u32>,
    unknown_score: f32,
}

/// The best way found to reach a position: its score, and its last piece.
#[derive(Clone, Copy)]
struct Arrival {
    score: f32,
    start: usize,
    piece: Option<usize>,
}

impl Unigram {
    pub fn new(sections: &mut Sections, mut entries: Vec<Entry>) -> Result<Self, Error> {
        entries.sort_by(|a, b| a.text.cmp(&b.text));
        entries.dedup_by(|a, b| a.text == b.text);
        let texts = Strings::new(sections, entries.iter().map(|entry| entry.text.as_str()))?;
        let scores = sections.next(&entries.iter().map(|entry| entry.score).collect::<Vec<_>>())?;
        let ids = sections.next(&entries.iter().map(|entry| entry.id).collect::<Vec<_>>())?;
        let unknown_score = scores.iter().copied().fold(0.0, f32::min) - UNKNOWN_PENALTY;
        Ok(Self { texts, scores, ids, unknown_score })
    }

    /// The likeliest split of `text`: each piece's bytes and id. A run of unknown characters is one piece without id.
    pub fn split(&self, text: &str) -> Vec<(Range<usize>, Option<u32>)> {
        let mut arrivals: Vec<Option<Arrival>> = vec![None; text.len() + 1];
        for (start, character) in text.char_indices() {
            let score_so_far = arrivals[start].map_or(0.0, |arrival| arrival.score);
            let mut arrive = |length: usize, piece: Option<usize>| {
                let score = score_so_far + piece.map_or(self.unknown_score, |piece| self.scores[piece]);
                if arrivals[start + length].is_none_or(|best| score > best.score) {
                    arrivals[start + length] = Some(Arrival { score, start, piece });
                }
            };
            arrive(character.len_utf8(), None);
            self.for_each_match(&text.as_bytes()[start..], |length, piece| arrive(length, Some(piece)));
        }

        let mut pieces: Vec<(Range<usize>, Option<u32>)> = Vec::new();
        let mut end = text.len();
        while let Some(Arrival { start, piece, .. }) = arrivals[end] {
            match (pieces.last_mut(), piece) {
                (Some((run, None)), None) => run.start = start,
                _ => pieces.push((start..end, piece.map(|piece| self.ids[piece]))),
            }
            end = start;
        }
        pieces.reverse();
        pieces
    }

    /// Visits the length and the index of each piece that `text` starts with.
    fn for_each_match(&self, text: &[u8], mut visit: impl FnMut(usize, usize)) {
        let mut matching = 0..self.ids.len();
        for (depth, byte) in text.iter().enumerate() {
            matching.start = partition_point(matching.clone(), |index| self.texts.get(index).get(depth) < Some(byte));
            matching.end = partition_point(matching.clone(), |index| self.texts.get(index).get(depth) == Some(byte));
            if matching.is_empty() {
                break;
            }
            if self.texts.get(matching.start).len() == depth + 1 {
                visit(depth + 1, matching.start);
            }
        }
    }
}

fn partition_point(mut range: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        if is_before(middle) { range.start = middle + 1 } else { range.end = middle }
    }
    range.start
}
