//! What a walk over one XML part carries along, and the texts that are offered the same way in every part.

use std::collections::HashMap;

use tolka_text::has_words;
use tolka_text::message::Part;

use super::locale::Locale;
use super::paragraph::Paragraph;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::{Node, escape_attribute, escape_text};
use crate::{Error, Result};

const PICTURE_EXTENSIONS: [&str; 9] = ["bmp", "emf", "gif", "jpeg", "jpg", "png", "svg", "tif", "wmf"];

/// Translations, by source text, of what the file also stores elsewhere: a chart's label, or a field's property.
pub(crate) type Repeats = HashMap<String, String>;

/// How many times its own size a part may copy, beyond an amount that is harmless in any file.
const MOST_GROWTH: usize = 32;
const HARMLESS_BYTES: usize = 1 << 20;

/// Where in a document a text is.
#[derive(Clone, Default)]
pub(crate) struct Place {
    /// Leads each location: "slide 3, notes". Empty in the body of a document.
    pub(crate) name: String,
    /// What the plan counts the words under: "notes".
    pub(crate) part: String,
    pub(crate) slide: Option<usize>,
}

impl Place {
    pub(crate) fn new(name: impl Into<String>, part: impl Into<String>) -> Self {
        Self { name: name.into(), part: part.into(), slide: None }
    }

    pub(super) fn slide(number: usize) -> Self {
        Self { slide: Some(number), ..Self::new(format!("slide {number}"), "slides") }
    }

    /// Something on the same slide, or in the same part of the document.
    pub(super) fn within(&self, name: &str, part: &str) -> Self {
        Self { name: self.locate(name), part: part.to_owned(), slide: self.slide }
    }

    pub(super) fn locate(&self, what: &str) -> String {
        if self.name.is_empty() { what.to_owned() } else { format!("{}, {what}", self.name) }
    }

    fn unit<'a>(&'a self, location: &'a str) -> Unit<'a> {
        Unit { part: Some(&self.part), slide: self.slide, ..Unit::prose(location) }
    }
}

pub(crate) struct Visitor<'v, 's, 'p> {
    pub(crate) splice: &'v mut Splice<'s>,
    pub(crate) pass: &'v mut Pass<'p>,
    pub(crate) place: Place,
    pub(super) locale: Locale,
    /// How many paragraphs with words the place has had.
    pub(super) paragraphs: usize,
    pub(super) repeats: Repeats,
    pub(super) has_translated: bool,
    /// What writing the paragraphs so far takes, besides their text.
    copied_bytes: usize,
}

impl<'v, 's, 'p> Visitor<'v, 's, 'p> {
    pub(crate) fn new(place: Place, splice: &'v mut Splice<'s>, pass: &'v mut Pass<'p>) -> Self {
        Self {
            locale: Locale::new(pass.target()),
            splice,
            pass,
            place,
            paragraphs: 0,
            repeats: Repeats::new(),
            has_translated: false,
            copied_bytes: 0,
        }
    }

    pub(super) fn offer(&mut self, paragraph: &Paragraph) -> Result<Option<Vec<Part>>> {
        if !has_words(paragraph.inline.text()) {
            return Ok(None);
        }
        self.paragraphs += 1;
        self.copied_bytes += paragraph.copied_bytes();
        if self.copied_bytes > MOST_GROWTH * self.splice.text().len() + HARMLESS_BYTES {
            return Err(Error::TooLarge(format!(
                "The formatting of {} would be repeated so often that the translation could not be saved. \
                 Clear it, and format the text anew.",
                self.place.locate(&format!("paragraph {}", self.paragraphs))
            )));
        }
        let location = self.place.locate(&format!("paragraph {}", self.paragraphs));
        let translated = self.pass.inline(&self.place.unit(&location), &paragraph.inline)?;
        self.has_translated |= translated.is_some();
        Ok(translated.map(|translated| translated.value))
    }

    pub(super) fn offer_text(&mut self, text: &str, what: &str) -> Result<Option<String>> {
        let location = self.place.locate(what);
        let translated = self.pass.text(&self.place.unit(&location), text)?;
        self.has_translated |= translated.is_some();
        Ok(translated.map(|translated| translated.value))
    }

    /// Translates an element that holds only text.
    pub(super) fn translate_content(&mut self, node: Node, what: &str) -> Result<()> {
        if let Some(text) = self.offer_text(&node.text(), what)? {
            set_text(node, &text, self.splice);
        }
        Ok(())
    }

    /// Like [`Self::translate_content`], and remembers the translation among the repeats.
    pub(super) fn translate_repeat(&mut self, node: Node, what: &str) -> Result<()> {
        if let Some(text) = self.offer_text(&node.text(), what)? {
            set_text(node, &text, self.splice);
            self.repeats.entry(node.text().into_owned()).or_insert(text);
        }
        Ok(())
    }

    /// Programs fill in a picture's file name as its description, and that is no prose.
    pub(super) fn translate_attribute(&mut self, node: Node, name: &str, what: &str) -> Result<()> {
        let is_file_name = |text: &str| {
            let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
            PICTURE_EXTENSIONS.iter().any(|picture| picture.eq_ignore_ascii_case(extension))
        };
        if let (Some(span), Some(text)) = (node.attribute_span(name), node.attribute(name))
            && !is_file_name(&text)
            && let Some(text) = self.offer_text(&text, what)?
        {
            self.splice.replace(span, escape_attribute(&text));
        }
        Ok(())
    }
}

/// Whether a label has a word, rather than a letter that is a bullet or a numeral.
pub(super) fn has_whole_word(label: &str) -> bool {
    label.split(|letter: char| !letter.is_alphabetic()).any(|word| word.len() > 2)
}

pub(super) fn set_text(node: Node, text: &str, splice: &mut Splice) {
    let mut xml = String::new();
    escape_text(text, &mut xml);
    node.set_content(splice, xml);
}

/// Sets a document's language, and counts its title, subject and description, which no page shows.
pub(super) fn visit_property(property: Node, splice: &mut Splice, pass: &mut Pass) {
    match property.local() {
        "title" | "subject" | "description" if has_words(&property.text()) => pass.report.skip("document properties"),
        "language" if pass.is_merging() => set_text(property, &Locale::new(pass.target()).tag, splice),
        _ => {}
    }
}
