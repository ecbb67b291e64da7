//! The short way for a text that has no markup, placeholder or escape, as most have not.

use super::{Marked, Part, Syntax};
use crate::{ByteSet, Content, PluralForm, Segment, has_words, placeholder};

/// Even outside a placeholder, these may be ICU syntax or an escape.
const SYNTAX: ByteSet = ByteSet::of(b"{%");

pub(super) struct Plain<'a> {
    pub(super) segment: Segment,
    /// The white space around the segment.
    margins: (&'a str, &'a str),
}

impl<'a> Plain<'a> {
    pub(super) fn fits(Marked { text, marks }: Marked, syntax: Syntax) -> bool {
        marks.is_empty()
            && !syntax.always_printf
            && !SYNTAX.is_in(text)
            && syntax.accelerator.is_none_or(|marker| !text.contains(marker))
            && placeholder::scan(text, syntax.is_message).next().is_none()
            && has_words(text)
    }

    #[inline]
    pub(super) fn new(text: &'a str, form: Option<&PluralForm>) -> Self {
        let (before, rest) = text.split_at(text.len() - text.trim_start().len());
        let (body, after) = rest.split_at(rest.trim_end().len());
        let segment = Segment { source: Content::from_text(body), plural: form.cloned(), ..Segment::default() };
        Self { segment, margins: (before, after) }
    }

    pub(super) fn render(&self, target: Option<&Content>) -> Vec<Part> {
        let mut parts = vec![Part::Text(target.unwrap_or(&self.segment.source).plain())];
        if !self.margins.0.is_empty() {
            parts.insert(0, Part::Kept(self.margins.0.to_owned()));
        }
        if !self.margins.1.is_empty() {
            parts.push(Part::Kept(self.margins.1.to_owned()));
        }
        parts
    }
}
