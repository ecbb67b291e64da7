//! The attributes that people read. Each is a segment of its own, and its edit travels with its tag.

use tolka_text::CodeKind;
use tolka_text::message::Role;

use super::escape::{Fragment, Quote, fragments};
use super::tag::{Attribute, Delimiter, Tag, in_lower_case};
use crate::Result;
use crate::markup::flow::Flow;
use crate::markup::run::{Code, Run};
use crate::markup::write::{self, Syntax};

const PROSE: [&str; 8] = [
    "title",
    "alt",
    "placeholder",
    "aria-label",
    "aria-description",
    "aria-placeholder",
    "aria-roledescription",
    "aria-valuetext",
];
const PROSE_METADATA: [&str; 8] = [
    "description",
    "keywords",
    "og:title",
    "og:description",
    "og:image:alt",
    "twitter:title",
    "twitter:description",
    "twitter:image:alt",
];
/// The properties of components that hold prose by convention.
pub(crate) const PROSE_PROPERTIES: [&str; 12] = [
    "title",
    "subtitle",
    "label",
    "description",
    "caption",
    "summary",
    "heading",
    "text",
    "question",
    "answer",
    "explain",
    "explanation",
];

fn is_prose(tag: &Tag, name: &str) -> bool {
    let is_component = tag.name.starts_with(|first: char| first.is_ascii_uppercase());
    match (&*tag.name, &*in_lower_case(name)) {
        // A style sheet's title is the name of the set that it belongs to.
        ("style", _) => false,
        ("link", "title") => !tag.has("rel", &["stylesheet"]),
        ("meta", "content") => tag.has("name", &PROSE_METADATA) || tag.has("property", &PROSE_METADATA),
        // The form sends a named button's value to the server.
        ("input", "value") => tag.has("type", &["submit", "button", "reset"]) && tag.value("name").is_none(),
        ("option" | "optgroup" | "track", "label") | ("th", "abbr") | ("table", "summary") => true,
        (_, name) => PROSE.contains(&name) || (is_component && PROSE_PROPERTIES.contains(&name)),
    }
}

impl Flow<'_, '_, '_> {
    pub(crate) fn attributes(&mut self, tag: &Tag) -> Result<()> {
        for attribute in &tag.attributes {
            if attribute.delimiter == Delimiter::Braces {
                self.expression(
                    attribute.value,
                    attribute.span.start,
                    is_prose(tag, attribute.name).then_some(attribute.name),
                )?;
            } else if !attribute.value.is_empty() && is_prose(tag, attribute.name) {
                self.attribute(attribute)?;
            }
        }
        Ok(())
    }

    fn attribute(&mut self, attribute: &Attribute) -> Result<()> {
        let mut run = Run::default();
        for (span, fragment) in fragments(attribute.value, attribute.span.start) {
            match fragment {
                Fragment::Literal(text) => run.push_literal(span.start, text),
                Fragment::Decoded(text) if text == "\n" => {
                    run.push_code(span, Code::new(Role::Alone(CodeKind::Break), "line break"))
                }
                Fragment::Decoded(text) => run.push_decoded(span, &text),
                Fragment::Code(role, text) => run.push_code(span, Code::quoting(role, text)),
            }
        }
        let mark = if let Delimiter::Quote(mark) = attribute.delimiter { mark } else { '"' };
        let is_in_cell = matches!(self.syntax, Syntax::Markdown(place) if place.is_cell());
        let syntax = Syntax::Html(Quote { mark: Some(mark), is_in_cell });
        let is_reworded = write::translate(&run.items, attribute.name, syntax, self.splice, self.pass)?;
        if is_reworded && attribute.delimiter == Delimiter::Bare {
            self.splice.insert(attribute.span.start, "\"");
            self.splice.insert(attribute.span.end, "\"");
        }
        Ok(())
    }
}
