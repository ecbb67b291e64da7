//! A paragraph under construction: decoded text, and the format's markup within it.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::message::{Mark, Marked, Part, Role};

use crate::splice::Splice;

/// Each mark has a payload that lets the format write it again: usually its span in the file.
pub(crate) struct Inline<T = Range<usize>> {
    text: String,
    marks: Vec<Mark>,
    payloads: Vec<T>,
}

impl<T> Default for Inline<T> {
    fn default() -> Self {
        Self { text: String::new(), marks: Vec::new(), payloads: Vec::new() }
    }
}

impl<T> Inline<T> {
    pub(crate) fn push_text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// `label` is what a translator is told that the mark stands for, such as "bold" or "link".
    pub(crate) fn push_mark(&mut self, role: Role, label: impl Into<Cow<'static, str>>, payload: T) {
        self.marks.push(Mark { at: self.text.len(), role, label: label.into() });
        self.payloads.push(payload);
    }

    /// The text so far, without the marks.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The payload of a `Part::Mark`.
    pub(crate) fn payload(&self, mark: usize) -> &T {
        &self.payloads[mark]
    }

    pub(crate) fn payloads(&self) -> &[T] {
        &self.payloads
    }

    pub(crate) fn marked(&self) -> Marked<'_> {
        Marked { text: &self.text, marks: &self.marks }
    }

    /// Makes each run of white space one space, as HTML shows it. The two ends are layout, and stay.
    pub(crate) fn collapse_spaces(&mut self) {
        let is_space = |character: char| character.is_ascii_whitespace();
        let start = self.text.len() - self.text.trim_start_matches(is_space).len();
        let start = self.marks.first().map_or(start, |mark| start.min(mark.at));
        let end = self.text.trim_end_matches(is_space).len().max(start);
        let end = self.marks.last().map_or(end, |mark| end.max(mark.at));
        let mut collapsed = String::with_capacity(self.text.len());
        collapsed.push_str(&self.text[..start]);
        let mut at = start;
        let mut append = |collapsed: &mut String, to: usize| {
            for (index, word) in self.text[at..to].split(is_space).enumerate() {
                if index > 0 && (index == 1 || !collapsed.ends_with(' ')) {
                    collapsed.push(' ');
                }
                collapsed.push_str(word);
            }
            at = to;
        };
        for mark in &mut self.marks {
            append(&mut collapsed, mark.at);
            mark.at = collapsed.len();
        }
        append(&mut collapsed, end);
        collapsed.push_str(&self.text[end..]);
        self.text = collapsed;
    }
}

impl Inline {
    /// Writes a translation, copying each mark from the file and passing all text through `escape`.
    pub(crate) fn write(&self, parts: &[Part], splice: &Splice, mut escape: impl FnMut(&str, &mut String)) -> String {
        let mut out = String::with_capacity(self.text.len() * 2);
        for part in parts {
            match part {
                Part::Text(text) | Part::Kept(text) => escape(&splice.with_line_ends(text), &mut out),
                Part::Mark(mark) => splice.copy(self.payloads[*mark].clone(), &mut out),
            }
        }
        out
    }
}
