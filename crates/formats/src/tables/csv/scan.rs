//! Splits delimited text into records and fields, and finds out which delimiter it uses.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use crate::splice::with_line_feeds;

const DELIMITERS: [u8; 4] = *b",;\t|";
const SAMPLE_BYTES: usize = 1 << 16;
const SAMPLE_RECORDS: usize = 100;

pub(super) struct Field {
    /// With any quotes, but without spaces around those.
    pub(super) span: Range<usize>,
    pub(super) quoting: Quoting,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    Bare,
    Quoted,
    /// It starts with a quote that closes before the field ends. Its quotes are then part of its text.
    Stray,
    Unclosed,
}

impl Field {
    pub(super) fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let raw = &text[self.span.clone()];
        if self.quoting != Quoting::Quoted {
            return raw.into();
        }
        let inner = &raw[1..raw.len() - 1];
        match memchr::memchr2(b'"', b'\r', inner.as_bytes()) {
            Some(_) => with_line_feeds(&inner.replace("\"\"", "\"")).into(),
            None => inner.into(),
        }
    }
}

/// The fields of one record. Afterwards, `at` is where its line ends.
pub(super) struct Fields<'a> {
    text: &'a str,
    delimiter: u8,
    pub(super) at: usize,
    is_done: bool,
}

impl<'a> Fields<'a> {
    pub(super) fn new(text: &'a str, at: usize, delimiter: u8) -> Self {
        Self { text, delimiter, at, is_done: false }
    }

    pub(super) fn next_record(&self) -> usize {
        self.at + if self.text[self.at..].starts_with("\r\n") { 2 } else { 1 }
    }

    fn field_end(&self, from: usize) -> usize {
        memchr::memchr3(self.delimiter, b'\r', b'\n', &self.text.as_bytes()[from..])
            .map_or(self.text.len(), |at| from + at)
    }
}

impl Iterator for Fields<'_> {
    type Item = Field;

    fn next(&mut self) -> Option<Field> {
        if self.is_done {
            return None;
        }
        let mut end = self.field_end(self.at);
        let mut field = Field { span: self.at..end, quoting: Quoting::Bare };
        let opening = end - self.text[self.at..end].trim_start_matches(' ').len();
        if self.text[opening..end].starts_with('"') {
            let after = closing_quote(&self.text[opening + 1..]).map(|at| opening + at + 2);
            match after.map(|after| (after, self.field_end(after))) {
                Some((after, later_end)) if self.text[after..later_end].trim_start_matches(' ').is_empty() => {
                    (field, end) = (Field { span: opening..after, quoting: Quoting::Quoted }, later_end);
                }
                // Many programs write tab-separated text with no quoting at all.
                _ if self.delimiter == b'\t' => {}
                Some((_, later_end)) => {
                    (field, end) = (Field { span: self.at..later_end, quoting: Quoting::Stray }, later_end)
                }
                None => field.quoting = Quoting::Unclosed,
            }
        }
        self.is_done = self.text.as_bytes().get(end) != Some(&self.delimiter);
        self.at = end + usize::from(!self.is_done);
        Some(field)
    }
}

/// The first quote that is not doubled.
pub(in crate::tables) fn closing_quote(text: &str) -> Option<usize> {
    let mut quotes = memchr::memchr_iter(b'"', text.as_bytes());
    loop {
        let at = quotes.next()?;
        if text.as_bytes().get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        quotes.next();
    }
}

/// The delimiter that Excel's `sep=;` line names, and where the table starts after it.
pub(super) fn declared_delimiter(text: &str) -> Option<(u8, usize)> {
    let mut line = Fields::new(text, 0, b'\n');
    line.at = line.field_end(0);
    let declaration = text[..line.at].trim_start_matches('"');
    let delimiter = *declaration.as_bytes().get("sep=".len())?;
    let is_padding = |byte: u8| byte == b'"' || DELIMITERS.contains(&byte);
    let is_declaration =
        declaration.get(..4)?.eq_ignore_ascii_case("sep=") && declaration.bytes().skip(5).all(is_padding);
    (is_declaration && delimiter.is_ascii() && delimiter != b'"').then(|| (delimiter, line.next_record()))
}

/// The delimiter that splits most of the first records into equally many fields. One column has none: a comma.
pub(super) fn guess_delimiter(text: &str) -> u8 {
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let score = |delimiter: u8| {
        let (mut widths, mut at) = (Vec::new(), 0);
        while at < sample.len() && widths.len() < SAMPLE_RECORDS {
            let mut fields = Fields::new(sample, at, delimiter);
            let (width, is_sound) = fields.by_ref().fold((0, true), |(width, is_sound), field| {
                (width + 1, is_sound && matches!(field.quoting, Quoting::Bare | Quoting::Quoted))
            });
            widths.extend((fields.at > at).then_some(if is_sound { width } else { 0 }));
            at = fields.next_record();
        }
        widths.sort_unstable();
        let split = &widths[widths.partition_point(|width| *width < 2)..];
        let (agreeing, width) = split.chunk_by(usize::eq).map(|run| (run.len(), run[0])).max()?;
        // Decimal commas and commas in prose also stand in every line of a file with another delimiter.
        (split.len() * 3 > widths.len()).then_some((agreeing, delimiter != b',' && delimiter != b'|', width))
    };
    let scored = DELIMITERS.into_iter().filter_map(|delimiter| Some((Reverse(score(delimiter)?), delimiter)));
    scored.min().map_or(b',', |(_, delimiter)| delimiter)
}
