//! Cuts a text into sentences, only where that is beyond doubt: a missed cut costs a match, a wrong one the sense.

use std::collections::HashMap;

use tolka_text::{CodeKind, Content, Piece, Segment};

const STOPS: [char; 7] = ['.', '!', '?', '؟', '۔', '।', '։'];
/// No space needs to follow these.
const WIDE_STOPS: [char; 3] = ['。', '！', '？'];
const CLOSERS: [char; 11] = ['"', '\'', '”', '“', '’', '»', '«', ')', '）', '」', '』'];
const ABBREVIATIONS: &[&str] = &[
    "approx", "bzw", "ca", "capt", "cf", "co", "corp", "dept", "etc", "evtl", "ggf", "inc", "incl", "inkl", "mlle",
    "prof", "sept", "sog", "srta", "usw", "vgl", "vs", "zzgl", "г", "им", "см", "ул",
];
const FEWEST_WORDS: usize = 2;

/// Its codes have the numbers of the whole text.
#[derive(Default)]
pub(super) struct Sentence {
    pub content: Content,
    /// The spaces, line breaks and footnote marks after it.
    pub gap: Content,
}

/// The sentences of a segment's source or translation, or none if there is only one. No pair of codes is cut.
pub(super) fn split(segment: &Segment, content: &Content) -> Vec<Sentence> {
    let stops =
        |text: &str| text.trim_end_matches(STOPS).contains(|sign| STOPS.contains(&sign) || WIDE_STOPS.contains(&sign));
    // A plural form or a length limit concerns the whole text.
    let is_whole = segment.plural.is_some() || segment.context.max_length.is_some();
    if is_whole || matches!(content.pieces(), [Piece::Text(text)] if !stops(text)) {
        return Vec::new();
    }
    let mut splitter = Splitter::default();
    for piece in content.pieces() {
        match piece {
            Piece::Text(text) => splitter.text(text),
            Piece::Code(number) => splitter.code(piece, segment.code(*number).map(|code| code.kind)),
            Piece::Open(_) | Piece::Close(_) => splitter.code(piece, Some(CodeKind::Pair)),
        }
    }
    splitter.finish()
}

#[derive(Default)]
struct Splitter {
    finished: Vec<Sentence>,
    current: Sentence,
    /// The stop at which the current sentence may have ended. What follows decides.
    stop: Option<char>,
    depth: usize,
}

impl Splitter {
    fn text(&mut self, mut text: &str) {
        while let Some(next) = text.chars().next() {
            let mut length = next.len_utf8();
            if self.stop.is_some() && next.is_whitespace() && next != '\u{A0}' {
                self.current.gap.push_text(&text[..length]);
            } else if self.stop.is_some() && self.current.gap.pieces().is_empty() && CLOSERS.contains(&next) {
                self.current.content.push_text(&text[..length]);
            } else {
                let first = text.chars().take(4).find(|character| character.is_alphanumeric());
                self.resume(
                    !STOPS.contains(&next) && first.is_some_and(|first| first.is_alphabetic() && !first.is_lowercase()),
                );
                let found = text.char_indices().find(|(_, sign)| STOPS.contains(sign) || WIDE_STOPS.contains(sign));
                length = found.map_or(text.len(), |(at, sign)| at + sign.len_utf8());
                self.current.content.push_text(&text[..length]);
                self.stop = found.filter(|&(at, sign)| sign != '.' || ends_sentence(&text[..at])).map(|(_, sign)| sign);
            }
            text = &text[length..];
        }
    }

    fn code(&mut self, piece: &Piece, kind: Option<CodeKind>) {
        match piece {
            Piece::Code(_) if self.stop.is_some() && matches!(kind, Some(CodeKind::Anchor | CodeKind::Break)) => {
                return self.current.gap.push(piece.clone());
            }
            Piece::Close(_) if self.current.gap.pieces().is_empty() => {}
            _ => self.resume(true),
        }
        match piece {
            Piece::Open(_) => self.depth += 1,
            Piece::Close(_) => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.current.content.push(piece.clone());
    }

    /// The text goes on after a possible end, in a way that `may_start` a sentence or not.
    fn resume(&mut self, may_start: bool) {
        let Some(stop) = self.stop.take() else { return };
        let is_apart = WIDE_STOPS.contains(&stop) || !self.current.gap.pieces().is_empty();
        if may_start && is_apart && self.depth == 0 && self.current.is_long_enough() {
            self.finished.push(std::mem::take(&mut self.current));
        } else {
            self.current.close_gap();
        }
    }

    fn finish(mut self) -> Vec<Sentence> {
        if self.finished.is_empty() {
            return Vec::new();
        }
        self.finished.push(self.current);
        self.finished
    }
}

impl Sentence {
    fn is_long_enough(&self) -> bool {
        // Counting all of a long text at each of its stops would take quadratic time.
        let mut texts = self.content.texts();
        self.content.pieces().len() > 8 || texts.any(|text| text.len() > 100) || self.content.words() >= FEWEST_WORDS
    }

    fn close_gap(&mut self) {
        std::mem::take(&mut self.gap).pieces().iter().for_each(|piece| self.content.push(piece.clone()));
    }
}

/// Whether a full stop after this text ends a sentence, rather than "Dr", "z. B", "e.g" or the ordinal "3".
fn ends_sentence(before: &str) -> bool {
    let word = before.rsplit(|character: char| !character.is_alphanumeric()).next().unwrap_or_default();
    let length = word.chars().count();
    let is_title = length <= 3 && word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let is_ordinal = length <= 2 && word.starts_with(|first: char| first.is_ascii_digit());
    let is_listed = length <= 6 && ABBREVIATIONS.contains(&word.to_lowercase().as_str());
    !(length == 1 || is_title || is_ordinal || is_listed)
}

/// A stretch of a segment as a segment of its own, with its codes numbered from 1.
pub(super) struct Excerpt {
    pub segment: Segment,
    /// The number that each of its codes has in the whole.
    numbers: Vec<usize>,
}

impl Excerpt {
    pub fn new(whole: &Segment, stretch: &Content) -> Self {
        let opened = stretch.pieces().iter().filter_map(|piece| match piece {
            Piece::Open(number) | Piece::Code(number) => Some(*number),
            _ => None,
        });
        let numbers: Vec<_> = opened.collect();
        let segment = Segment {
            id: whole.id.clone(),
            location: whole.location.clone(),
            codes: numbers.iter().filter_map(|&number| whole.code(number).cloned()).collect(),
            context: whole.context.clone(),
            ..Segment::default()
        };
        let mut excerpt = Self { segment, numbers };
        excerpt.segment.source = excerpt.inward(stretch);
        excerpt
    }

    /// From the whole's numbers to the excerpt's. A code from elsewhere becomes number 0, which the checks refuse.
    pub fn inward(&self, content: &Content) -> Content {
        let own: HashMap<_, _> = self.numbers.iter().zip(1..).collect();
        content.renumbered(|number| own.get(&number).copied().unwrap_or(0))
    }

    pub fn outward(&self, content: &Content) -> Content {
        content.renumbered(|number| self.numbers.get(number.wrapping_sub(1)).copied().unwrap_or(0))
    }
}
