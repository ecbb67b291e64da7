//! Reads one tag of HTML or JSX, with the places of its attributes.

use std::borrow::Cow;
use std::ops::Range;

use crate::markup::markdown::script::expression_length;
use crate::markup::template::Template;

/// Any more stay as they are, which keeps looking one up quick.
const MOST_ATTRIBUTES: usize = 256;

pub(crate) struct Tag<'a> {
    pub(crate) span: Range<usize>,
    /// In lower case, except in JSX.
    pub(crate) name: Cow<'a, str>,
    pub(crate) is_end: bool,
    pub(crate) is_self_closing: bool,
    pub(super) attributes: Vec<Attribute<'a>>,
    /// Where another attribute would go.
    pub(super) attributes_end: usize,
}

pub(super) struct Attribute<'a> {
    pub(super) name: &'a str,
    /// As it is written, without its quotes.
    pub(super) value: &'a str,
    pub(super) span: Range<usize>,
    pub(super) delimiter: Delimiter,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delimiter {
    /// The attribute has no value.
    Absent,
    Bare,
    Quote(char),
    /// The value is a JavaScript expression.
    Braces,
}

impl<'a> Tag<'a> {
    pub(super) fn starts(text: &str) -> bool {
        matches!(text.as_bytes(), [b'<', b'/', first, ..] | [b'<', first, ..] if first.is_ascii_alphabetic())
    }

    /// The tag that `text` starts with, which stands at `base` in the file. As in a browser, anything goes until `>`.
    pub(crate) fn parse(text: &'a str, base: usize) -> Option<Self> {
        Self::starts(text).then(|| Cursor { text, at: 1, base, is_jsx: false }.tag())?
    }

    /// Like [`Self::parse`], for the stricter JSX.
    pub(crate) fn parse_jsx(text: &'a str, base: usize) -> Option<Self> {
        let is_fragment = text.starts_with("<>") || text.starts_with("</>");
        (is_fragment || Self::starts(text)).then(|| Cursor { text, at: 1, base, is_jsx: true }.tag())?
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&Attribute<'a>> {
        self.attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn value(&self, name: &str) -> Option<&'a str> {
        self.attribute(name).map(|attribute| attribute.value)
    }

    /// Whether the attribute has one of these values, in any case.
    pub(super) fn has(&self, name: &str, values: &[&str]) -> bool {
        self.value(name).is_some_and(|value| values.iter().any(|known| known.eq_ignore_ascii_case(value)))
    }
}

pub(super) fn in_lower_case(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) { name.to_ascii_lowercase().into() } else { name.into() }
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
    base: usize,
    is_jsx: bool,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline]
    fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.rest().starts_with(prefix);
        self.at += if is_there { prefix.len() } else { 0 };
        is_there
    }

    fn skip_space(&mut self) {
        self.at = self.text.len() - self.rest().trim_ascii_start().len();
    }

    /// Takes characters until one that `ends`, stepping over template tags.
    fn take_until(&mut self, ends: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        while let Some(&byte) = self.text.as_bytes().get(self.at).filter(|&&byte| !ends(byte)) {
            let template = (!self.is_jsx && matches!(byte, b'{' | b'<')).then(|| Template::at_start_of(self.rest()));
            self.at += template.flatten().map_or(1, |template| template.length);
        }
        &self.text[start..self.at]
    }

    fn name(&mut self) -> &'a str {
        match self.is_jsx {
            true => self.take_until(|byte| !byte.is_ascii_alphanumeric() && !b"_-.:$".contains(&byte)),
            false => self.take_until(|byte| byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>' | b'=')),
        }
    }

    fn tag(mut self) -> Option<Tag<'a>> {
        let (is_end, name) = (self.eat("/"), self.name());
        let name = if self.is_jsx { name.into() } else { in_lower_case(name) };
        let mut attributes = Vec::new();
        loop {
            let attributes_end = self.base + self.at;
            self.skip_space();
            let is_self_closing = self.eat("/>");
            if is_self_closing || self.eat(">") {
                let span = self.base..self.base + self.at;
                return Some(Tag { span, name, is_end, is_self_closing, attributes, attributes_end });
            }
            match self.name() {
                "" if self.is_jsx => self.at += expression_length(self.rest())?,
                "" if self.rest().is_empty() => return None,
                "" => self.at += 1,
                name => attributes.extend(Some(self.attribute(name)?).filter(|_| attributes.len() < MOST_ATTRIBUTES)),
            }
        }
    }

    fn attribute(&mut self, name: &'a str) -> Option<Attribute<'a>> {
        let name_end = self.at;
        self.skip_space();
        if !self.eat("=") {
            self.at = name_end;
            let span = self.base + name_end..self.base + name_end;
            return Some(Attribute { name, value: "", span, delimiter: Delimiter::Absent });
        }
        self.skip_space();
        let start = self.base + self.at;
        let (start, value, delimiter) = match *self.rest().as_bytes().first()? {
            quote @ (b'"' | b'\'') => {
                self.at += 1;
                let plain = memchr::memchr3(quote, b'{', b'<', self.rest().as_bytes());
                let from = self.at;
                self.at += plain?;
                self.take_until(|byte| byte == quote);
                let value = &self.text[from..self.at];
                self.at += self.rest().get(..1)?.len();
                (start + 1, value, Delimiter::Quote(quote.into()))
            }
            b'{' if self.is_jsx => {
                let value = &self.rest()[..expression_length(self.rest())?];
                self.at += value.len();
                (start, value, Delimiter::Braces)
            }
            _ if self.is_jsx => {
                (start, self.take_until(|byte| byte.is_ascii_whitespace() || b"<>".contains(&byte)), Delimiter::Bare)
            }
            _ => (start, self.take_until(|byte| byte.is_ascii_whitespace() || byte == b'>'), Delimiter::Bare),
        };
        Some(Attribute { name, value, span: start..start + value.len(), delimiter })
    }
}
