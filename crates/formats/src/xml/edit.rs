//! Edits to XML that leave the rest of an element as it was written.

use std::borrow::Cow;

use quick_xml::escape::{escape, partial_escape};

use super::Node;
use crate::splice::Splice;

/// XML has no way to write most control characters, and one of them would make the whole file unreadable.
pub(crate) fn is_forbidden(character: char) -> bool {
    matches!(character, '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..='\x1F' | '\u{FFFE}' | '\u{FFFF}')
}

pub(crate) fn escape_text(text: &str, out: &mut String) {
    escape_lines(text, out, |line| partial_escape(line));
}

pub(crate) fn escape_with_quotes(text: &str, out: &mut String) {
    escape_lines(text, out, |line| escape(line));
}

/// The library escapes every carriage return, but one that belongs to the file's line end must stay as it is.
fn escape_lines(text: &str, out: &mut String, escape: impl Fn(&str) -> Cow<'_, str>) {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\r', text.as_bytes()).filter(|&at| text[at..].starts_with("\r\n")) {
        out.extend([&*escape(&text[start..end]), "\r\n"]);
        start = end + 2;
    }
    out.push_str(&escape(&text[start..]));
}

/// For a value in either kind of quotes. A parser would turn a bare line end or tab into a space.
pub(crate) fn escape_attribute(text: &str) -> String {
    escape(text).replace('\n', "&#10;").replace('\t', "&#9;")
}

impl Node<'_> {
    /// Replaces the value of an attribute, or adds the attribute after the others.
    pub(crate) fn set_attribute(self, splice: &mut Splice, name: &str, value: &str) {
        let value = escape_attribute(value);
        match self.attributes().find(|(candidate, _)| *candidate == name) {
            Some((_, span)) => splice.replace(span, value),
            None => {
                let end = self
                    .attributes()
                    .last()
                    .map_or(self.span().start + 1 + self.name().len(), |(_, span)| span.end + 1);
                splice.insert(end, format!(" {name}=\"{value}\""));
            }
        }
    }

    pub(crate) fn remove_attribute(self, splice: &mut Splice, name: &str) {
        if self.may_have(name)
            && let Some((name, value)) = self.attributes().find(|(candidate, _)| *candidate == name)
        {
            splice.delete(splice.text()[..splice.span_of(name).start].trim_end().len()..value.end + 1);
        }
    }

    /// Replaces all that is between the tags with XML, opening up `<target/>` if need be.
    pub(crate) fn set_content(self, splice: &mut Splice, xml: String) {
        if !self.end_tag().is_empty() {
            splice.replace(self.content(), xml);
        } else if !xml.is_empty() {
            let before_slash = splice.text()[..self.span().end - 2].trim_end().len();
            splice.replace(before_slash..self.span().end, format!(">{xml}</{}>", self.name()));
        }
    }
}
