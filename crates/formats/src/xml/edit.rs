//! Edits to XML that leave the rest of an element as it was written.

use super::Node;
use crate::splice::Splice;

/// The library escapes every carriage return, but one that belongs to the file's line end must stay as it is.
pub(crate) fn escape_text(text: &str, out: &mut String) {
    for (index, line) in text.split("\r\n").enumerate() {
        out.extend([if index > 0 { "\r\n" } else { "" }, &quick_xml::escape::partial_escape(line)]);
    }
}

/// For a value in either kind of quotes. A parser would turn a bare line end or tab into a space.
pub(crate) fn escape_attribute(text: &str) -> String {
    quick_xml::escape::escape(text).replace('\n', "&#10;").replace('\t', "&#9;")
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
        if let Some((name, value)) = self.attributes().find(|(candidate, _)| *candidate == name) {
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
