//! Nested keys and values, as JSON, YAML and TOML hold them. Each of those only parses into this tree and quotes
//! a string; the conventions of the frameworks that use them are the same in all three.

mod convention;
mod plural;
mod setting;
mod walker;

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use tolka_text::ByteSet;

use super::comment;
use crate::splice::Splice;
pub(super) use setting::{enter_language, follow_target, is_language_tag, setting_kind};
pub(super) use walker::walk;

/// Spells a text so that it can stand in a scalar's place.
pub(super) type Quote = fn(&Splice, &Scalar, &str) -> String;

/// A member of a map, or with an empty key an item of a list or a whole document.
pub(super) struct Entry<'a> {
    pub(super) key: Cow<'a, str>,
    /// With its quotes. Of a dotted key, only the last name.
    pub(super) key_span: Range<usize>,
    /// From the key to the end of the value.
    pub(super) span: Range<usize>,
    /// The same, with the comments above and beside it.
    pub(super) outer: Range<usize>,
    pub(super) value: Value<'a>,
}

pub(super) enum Value<'a> {
    Text(Scalar<'a>),
    Map(Collection<'a>),
    List(Collection<'a>),
    /// A number, a boolean, a date, a null or an alias.
    Other,
}

pub(super) struct Scalar<'a> {
    pub(super) text: Cow<'a, str>,
    /// With its quotes.
    pub(super) span: Range<usize>,
    pub(super) place: Place,
}

/// What YAML's spelling of a string depends on, besides its own quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Line,
    /// Between brackets or braces.
    Flow,
    Block {
        indent: usize,
        is_folded: bool,
    },
}

pub(super) struct Collection<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    /// Where a first entry would go. What TOML's dotted keys or repeated headers create has no such place.
    pub(super) body: Option<usize>,
    /// What must stand between two entries. If nothing, each has its own line.
    pub(super) separator: &'static str,
}

impl<'a> Entry<'a> {
    pub(super) fn unnamed(span: Range<usize>, value: Value<'a>) -> Self {
        Self { key: "".into(), key_span: span.start..span.start, outer: span.clone(), span, value }
    }

    pub(super) fn named(self, key: Cow<'a, str>, key_span: Range<usize>) -> Self {
        let span = key_span.start..self.span.end.max(key_span.end);
        Self { key, key_span, outer: span.clone(), span, value: self.value }
    }

    pub(super) fn scalar(&self) -> Option<&Scalar<'a>> {
        if let Value::Text(scalar) = &self.value { Some(scalar) } else { None }
    }

    pub(super) fn text(&self) -> Option<&str> {
        self.scalar().map(|scalar| &*scalar.text)
    }

    /// The entries of a map. Any other value has none.
    pub(super) fn members(&self) -> &[Entry<'a>] {
        if let Value::Map(map) = &self.value { &map.entries } else { &[] }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Entry<'a>> {
        self.members().iter().find(|entry| entry.key == key)
    }

    pub(super) fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    pub(super) fn note(&self, file: &str) -> String {
        if self.outer == self.span {
            return String::new();
        }
        comment::note([&file[self.outer.start..self.span.start], &file[self.span.end..self.outer.end]])
    }
}

impl<'a> Scalar<'a> {
    pub(super) fn new(text: Cow<'a, str>, span: Range<usize>) -> Self {
        Self { text, span, place: Place::Line }
    }

    /// A text that has not changed keeps its spelling.
    pub(super) fn replace(&self, splice: &mut Splice, text: &str, quote: Quote) {
        if text != self.text {
            splice.replace(self.span.clone(), quote(splice, self, text));
        }
    }
}

/// Whether a character can stand for itself within a line, for every reader of the three formats.
pub(super) fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}

/// A string in the escapes that JSON, YAML and TOML have in common.
pub(super) fn double_quoted(text: &str) -> String {
    /// The last three lead the characters beyond ASCII that are not printable.
    const RESERVED: ByteSet = ByteSet::of(b"\"\\\x7F\xC2\xE2\xEF").and_controls();
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    RESERVED.escape(text, &mut quoted, |character, out| match character {
        '"' | '\\' => out.extend(['\\', character]),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        _ if is_printable(character) => out.push(character),
        _ => drop(write!(out, "\\u{:04x}", u32::from(character))),
    });
    quoted.push('"');
    quoted
}
