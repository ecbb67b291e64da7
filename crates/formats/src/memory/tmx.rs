//! Reads TMX 1.1 to 1.4 one unit at a time, so that a file of any size needs little memory.

use std::fmt::Display;
use std::io::{self, Read};

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use tolka_text::message::Role;
use tolka_text::{CodeKind, Language};

use super::Aligned;
use super::stream::Utf8Stream;
use super::unit::{Aligner, Markup, Unit, Variant};
use crate::limits::describe_size;
use crate::xml::cause;
use crate::{Error, Limits, Result};

const LARGEST_UNIT_BYTES: usize = 16 << 20;

pub struct TmxReader<R> {
    name: String,
    xml: Reader<Utf8Stream<R>>,
    buffer: Vec<u8>,
    limits: Limits,
    depth: usize,
    has_root: bool,
    /// The header's source language.
    source: Option<String>,
    aligner: Aligner,
}

/// What the reader needs of an XML event.
enum Step {
    Start(BytesStart<'static>),
    End,
    Text(String),
}

impl<R: Read> TmxReader<R> {
    /// A language that is given chooses among each unit's texts, and stands for its regional forms too.
    pub fn new(name: &str, bytes: R, wanted: (Option<Language>, Option<Language>), limits: &Limits) -> Result<Self> {
        let stream = Utf8Stream::new(bytes).map_err(|error| Error::invalid(error).within(name))?;
        let mut xml = Reader::from_reader(stream);
        xml.config_mut().expand_empty_elements = true;
        Ok(Self {
            name: name.to_owned(),
            xml,
            buffer: Vec::new(),
            limits: limits.clone(),
            depth: 0,
            has_root: false,
            source: None,
            aligner: Aligner::new(wanted),
        })
    }

    /// Reads to the end, to find any fault before a unit is used.
    pub fn verify(mut self) -> Result<()> {
        while self.read_unit()?.is_some() {}
        Ok(())
    }

    /// The usable translations of the next unit, which may be none.
    pub fn next_unit(&mut self) -> Result<Option<Vec<Aligned>>> {
        Ok(self.read_unit()?.map(|unit| self.aligner.align(&unit)))
    }

    fn read_unit(&mut self) -> Result<Option<Unit>> {
        loop {
            self.xml.get_mut().allowance = LARGEST_UNIT_BYTES;
            let tag = match self.step()? {
                None if !self.has_root => return Err(self.fault("there is no <tmx> element")),
                None => return Ok(None),
                Some(Step::Start(tag)) => tag,
                Some(_) => continue,
            };
            match tag.local_name().into_inner() {
                "tmx" => self.has_root = true,
                name if !self.has_root => return Err(self.fault(format_args!("TMX starts with <tmx>, not <{name}>"))),
                "header" => self.source = self.attribute(&tag, "srclang")?,
                "tu" => return self.unit(&tag).map(Some),
                _ => {}
            }
        }
    }

    fn unit(&mut self, tag: &BytesStart) -> Result<Unit> {
        let source = self.attribute(tag, "srclang")?.or_else(|| self.source.clone());
        let (mut unit, depth) = (Unit { source, ..Unit::default() }, self.depth);
        let mut language = String::new();
        while let Some(step) = self.step_within(depth)? {
            let Step::Start(tag) = step else { continue };
            match tag.local_name().into_inner() {
                "prop" => unit.properties.push((self.attribute(&tag, "type")?.unwrap_or_default(), self.text()?)),
                "tuv" => language = self.attribute(&tag, "lang")?.unwrap_or_default(),
                "seg" => unit.variants.push(self.segment(std::mem::take(&mut language))?),
                _ => {}
            }
        }
        Ok(unit)
    }

    fn segment(&mut self, language: String) -> Result<Variant> {
        let (mut variant, depth) = (Variant { language, ..Variant::default() }, self.depth);
        while let Some(step) = self.step_within(depth)? {
            let mut markup = match step {
                Step::Text(text) => {
                    variant.text.push_str(&text);
                    continue;
                }
                Step::Start(tag) => self.markup(&tag)?,
                // Any other element has been read to its end.
                Step::End => Markup { role: Role::Close, partner: "hi".to_owned(), ..Markup::default() },
            };
            markup.at = variant.text.len();
            variant.markup.push(markup);
        }
        Ok(variant)
    }

    fn markup(&mut self, tag: &BytesStart) -> Result<Markup> {
        let (name, kind) = (tag.local_name().into_inner(), self.attribute(tag, "type")?.unwrap_or_default());
        let link = self.attribute(tag, "x")?;
        // `g` is XLIFF's, but some tools write it here too.
        if matches!(name, "hi" | "g") {
            let label = if kind.is_empty() { name.to_owned() } else { kind };
            return Ok(Markup { role: Role::Open, partner: "hi".to_owned(), link, label, at: 0 });
        }
        let role = match (name, kind.as_str()) {
            ("bpt", _) => Role::Open,
            ("ept", _) => Role::Close,
            (_, "lb" | "pb" | "cb" | "sb" | "x-tab") => Role::Alone(CodeKind::Break),
            ("it" | "ut", _) | (_, "fnote" | "enote" | "index" | "image" | "x-anchor") => Role::Alone(CodeKind::Anchor),
            _ => Role::Alone(CodeKind::Word),
        };
        let (partner, native) = (self.attribute(tag, "i")?.unwrap_or_default(), self.text()?);
        let label = [native, kind].into_iter().find(|label| !label.is_empty()).unwrap_or_else(|| name.to_owned());
        Ok(Markup { role, partner, link, label, at: 0 })
    }

    /// All the text up to the end of the element that has just started.
    fn text(&mut self) -> Result<String> {
        let (mut all, depth) = (String::new(), self.depth);
        while let Some(step) = self.step_within(depth)? {
            if let Step::Text(text) = step {
                all.push_str(&text);
            }
        }
        Ok(all)
    }

    /// By its local name, since TMX 1.1 has `lang` for `xml:lang`.
    fn attribute(&self, tag: &BytesStart, name: &str) -> Result<Option<String>> {
        for attribute in tag.attributes().with_checks(false) {
            let attribute =
                attribute.map_err(|error| self.fault(format_args!("an attribute is malformed ({error})")))?;
            if attribute.key.local_name().into_inner() == name {
                let value =
                    attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| self.fault(cause(&error)))?;
                return Ok(Some(value.into_owned()));
            }
        }
        Ok(None)
    }

    /// `None` at the end of the element at this depth.
    fn step_within(&mut self, depth: usize) -> Result<Option<Step>> {
        Ok(self.step()?.filter(|_| self.depth >= depth))
    }

    fn step(&mut self) -> Result<Option<Step>> {
        loop {
            self.buffer.clear();
            let step = match self.xml.read_event_into(&mut self.buffer) {
                Ok(Event::Start(tag)) => Ok(Step::Start(tag.into_owned())),
                Ok(Event::End(_)) => Ok(Step::End),
                Ok(Event::Text(text)) => Ok(Step::Text(text.xml10_content().into_owned())),
                Ok(Event::CData(text)) => Ok(Step::Text(text.xml10_content().into_owned())),
                Ok(Event::GeneralRef(reference)) => match reference.resolve_char_ref() {
                    Ok(Some(character)) => Ok(Step::Text(character.into())),
                    Ok(None) => resolve_xml_entity(&reference)
                        .map(|text| Step::Text(text.to_owned()))
                        .ok_or_else(|| format!("the entity &{}; is not defined", &*reference)),
                    Err(error) => Err(cause(&error)),
                },
                Ok(Event::Eof) if self.depth > 0 => Err("the file ends before </tmx>".to_owned()),
                Ok(Event::Eof) => return Ok(None),
                Ok(_) => continue,
                Err(quick_xml::Error::Io(error)) if error.kind() == io::ErrorKind::FileTooLarge => {
                    let (name, limit) = (&self.name, describe_size(LARGEST_UNIT_BYTES as u64));
                    return Err(Error::TooLarge(format!("A unit of {name} is over {limit}. Take it out of the file.")));
                }
                Err(quick_xml::Error::Io(error)) => Err(error.to_string()),
                Err(error) => Err(cause(&error)),
            };
            let step = step.map_err(|message| self.fault(message))?;
            match step {
                Step::Start(_) => self.depth += 1,
                Step::End => self.depth -= 1,
                Step::Text(_) => {}
            }
            self.limits.check_nesting(self.depth)?;
            return Ok(Some(step));
        }
    }

    fn fault(&self, message: impl Display) -> Error {
        let message = format!("{message}. Nothing was imported. Correct the file and try again.");
        Error::InvalidFile { file: self.name.clone(), position: Some(self.xml.get_ref().position), message }
    }
}
