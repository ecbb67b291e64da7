//! A text and the edits to make to it. Whatever no edit touches is copied as it is.

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

use crate::{Error, Result};

/// Sorts by position; at one position, insertions come first and in the order made, then the widest
/// and latest replacement, which swallows those within it.
type EditKey = (usize, bool, Reverse<usize>, isize);

pub(crate) struct Splice<'a> {
    text: &'a str,
    /// Most edits are made in order, and those are only appended.
    edits: Vec<(EditKey, String)>,
    /// Those that were made after an edit further on.
    late_edits: BTreeMap<EditKey, String>,
    newline: &'static str,
    was_legacy: bool,
    /// The offset and the line last asked for, so that numbering a file's lines in order is linear.
    last_line: Cell<(usize, usize)>,
}

impl<'a> Splice<'a> {
    pub(crate) fn new(text: &'a str, was_legacy: bool) -> Self {
        let newline = match memchr::memchr2(b'\r', b'\n', text.as_bytes()).map(|at| &text.as_bytes()[at..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) if !text.contains('\n') => "\r",
            _ => "\n",
        };
        Self { text, edits: Vec::new(), late_edits: BTreeMap::new(), newline, was_legacy, last_line: Cell::new((0, 1)) }
    }

    /// The original, without its byte-order mark.
    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    /// The file's line end.
    pub(crate) fn newline(&self) -> &'static str {
        self.newline
    }

    /// `text` with each `\n` as the file's line end.
    pub(crate) fn with_line_ends<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.newline == "\n" || !text.contains('\n') { text.into() } else { text.replace('\n', self.newline).into() }
    }

    /// Whether the file was in an older encoding, so that its readers must be told that it is now UTF-8.
    pub(crate) fn was_legacy(&self) -> bool {
        self.was_legacy
    }

    /// The line of an offset, from 1.
    pub(crate) fn line(&self, at: usize) -> usize {
        let (last, line) = self.last_line.get();
        let end = self.newline.as_bytes()[self.newline.len() - 1];
        let between = memchr::memchr_iter(end, &self.text.as_bytes()[last.min(at)..last.max(at)]).count();
        let line = if at < last { line - between } else { line + between };
        self.last_line.set((at, line));
        line
    }

    /// The white space before `at`, if nothing else comes before it on its line.
    pub(crate) fn indent_before(&self, at: usize) -> Option<&'a str> {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| &self.text[before.len()..at])
    }

    /// The offset of a slice of the text.
    pub(crate) fn span_of(&self, slice: &str) -> Range<usize> {
        span_within(self.text, slice)
    }

    pub(crate) fn error(&self, at: usize, message: impl Display) -> Error {
        Error::invalid_at(self.text, at, message)
    }

    /// Replaces a span, and with it any edit inside it: [`Self::copy`] carries those along.
    pub(crate) fn replace(&mut self, span: Range<usize>, text: impl Into<String>) {
        let count = (self.edits.len() + self.late_edits.len()) as isize;
        let order = if span.is_empty() { count } else { -count };
        let key = (span.start, !span.is_empty(), Reverse(span.end), order);
        if self.edits.last().is_none_or(|(last, _)| *last < key) {
            self.edits.push((key, text.into()));
        } else {
            self.late_edits.insert(key, text.into());
        }
    }

    pub(crate) fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    pub(crate) fn delete(&mut self, span: Range<usize>) {
        self.replace(span, "");
    }

    /// Appends a span with the edits made inside it so far. This is how a code that moves takes its own
    /// translated text along. Insertions at its very ends are not inside it.
    pub(crate) fn copy(&self, span: Range<usize>, out: &mut String) {
        let mut at = span.start;
        let first = (span.start, true, Reverse(usize::MAX), isize::MIN);
        let is_within = |(key, _): &(&EditKey, &String)| key.0 < span.end;
        let in_order = self.edits[self.edits.partition_point(|(key, _)| *key < first)..].iter();
        let mut candidates: Vec<_> = in_order.map(|(key, text)| (key, text)).take_while(is_within).collect();
        candidates.extend(self.late_edits.range(first..).take_while(is_within));
        candidates.sort();
        for (&(start, _, Reverse(end), _), text) in candidates {
            if start >= at && end <= span.end {
                out.push_str(&self.text[at..start]);
                out.push_str(text);
                at = end;
            }
        }
        out.push_str(&self.text[at..span.end]);
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        let mut edits = self.edits.iter().map(|(key, text)| (key, text)).chain(&self.late_edits);
        edits.all(|(&(start, _, Reverse(end), _), text)| self.text.get(start..end) == Some(text))
    }

    fn into_sorted(mut self) -> Vec<(EditKey, String)> {
        if !self.late_edits.is_empty() {
            self.edits.extend(self.late_edits);
            self.edits.sort_by_key(|(key, _)| *key);
        }
        self.edits
    }

    /// The edits that no other swallows, in order.
    pub(crate) fn into_edits(self) -> Vec<(Range<usize>, String)> {
        let mut at = 0;
        let edits = self.into_sorted().into_iter().map(|((start, _, Reverse(end), _), text)| (start..end, text));
        edits.filter(|(span, _)| (span.start >= at).then(|| at = span.end).is_some()).collect()
    }

    pub(crate) fn finish(self) -> Result<String> {
        let (original, mut at) = (self.text, 0);
        let mut out = String::with_capacity(original.len() + original.len() / 4);
        for ((start, _, Reverse(end), _), text) in self.into_sorted() {
            if start >= at {
                out.push_str(&original[at..start]);
                out.push_str(&text);
                at = end;
            } else if end > at {
                return Err(Error::Internal(format!("Two edits overlap at byte {start}, so no file was written.")));
            }
        }
        out.push_str(&original[at..]);
        Ok(out)
    }
}

/// The offsets of `slice`, which must be borrowed from `text`.
pub(crate) fn span_within(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

/// The lines of a text without their ends, whichever kind those are.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (line, end) = rest.split_at(memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len()));
        let is_done = rest.is_empty();
        rest = end.strip_prefix("\r\n").or_else(|| end.get(1..)).unwrap_or(end);
        (!is_done).then_some(line)
    })
}

/// A text with `\n` for each line end, whichever kind those are.
pub(crate) fn with_line_feeds(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (index, piece) in text.split('\r').enumerate() {
        out.extend([if index > 0 && !piece.starts_with('\n') { "\n" } else { "" }, piece]);
    }
    out
}
