//! Parses XML into a flat list of nodes in document order, and checks that it is well formed.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::Event;

use super::{Kind, Node};
use crate::{Error, Limits, Result};

pub(crate) struct Document<'a> {
    pub(super) text: &'a str,
    pub(super) records: Vec<Record>,
    root: usize,
}

/// Offsets are 32 bits wide, since a workbook has millions of nodes.
pub(super) struct Record {
    pub(super) kind: Kind,
    /// With its colon.
    pub(super) prefix_length: u8,
    pub(super) name_length: u16,
    pub(super) start: u32,
    pub(super) content_start: u32,
    pub(super) content_end: u32,
    pub(super) end: u32,
    pub(super) parent: u32,
    /// The index after its last descendant.
    pub(super) after: u32,
}

pub(super) const NO_PARENT: u32 = u32::MAX;

impl Record {
    #[inline]
    pub(super) fn name(&self) -> Range<usize> {
        let start = self.start as usize + 1;
        start..start + usize::from(self.name_length)
    }

    #[inline]
    pub(super) fn local(&self) -> Range<usize> {
        self.name().start + usize::from(self.prefix_length)..self.name().end
    }
}

impl<'a> Document<'a> {
    pub(crate) fn parse(text: &'a str, limits: &Limits) -> Result<Self> {
        if u32::try_from(text.len()).is_err() {
            return Err(Error::TooLarge("An XML part is larger than 4 GiB. Split the file.".to_owned()));
        }
        let fault = |at: u32, message: &dyn std::fmt::Display| Error::invalid_at(text, at as usize, message);
        // The reader would skip a second byte-order mark, and count its offsets from there.
        if text.starts_with('\u{FEFF}') {
            return Err(fault(0, &"the byte-order mark is there twice"));
        }
        let mut reader = Reader::from_str(text);
        let mut records: Vec<Record> = Vec::with_capacity(text.len() / 32);
        let (mut open, mut root, mut has_doctype) = (Vec::<u32>::new(), None, false);
        loop {
            let start = reader.buffer_position() as u32;
            let event = reader.read_event().map_err(|error| fault(reader.error_position() as u32, &cause(&error)))?;
            let end = reader.buffer_position() as u32;
            let (kind, content, (prefix_length, name_length)) = match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    let lengths = name_lengths(tag.name().0);
                    let lengths = lengths.ok_or_else(|| fault(start, &"a < starts no tag; write it as &lt;"))?;
                    if tag.len() > tag.name().0.len()
                        && let Some(error) = tag.attributes().with_checks(false).find_map(std::result::Result::err)
                    {
                        return Err(fault(start, &format_args!("an attribute is malformed ({error})")));
                    }
                    if open.is_empty() && root.replace(records.len()).is_some() {
                        return Err(fault(start, &"there is a second root element"));
                    }
                    (Kind::Element, end..end, lengths)
                }
                Event::End(_) => {
                    let after = records.len() as u32;
                    let record =
                        &mut records[open.pop().ok_or_else(|| fault(start, &"this tag closes nothing"))? as usize];
                    (record.content_end, record.end, record.after) = (start, end, after);
                    continue;
                }
                Event::GeneralRef(reference) => {
                    match reference.resolve_char_ref().map_err(|error| fault(start, &cause(&error)))? {
                        None if resolve_xml_entity(reference).is_none() && has_doctype => {
                            (Kind::Entity, start + 1..end - 1, (0, 0))
                        }
                        None if resolve_xml_entity(reference).is_none() => {
                            return Err(fault(start, &format_args!("the entity &{}; is not defined", &**reference)));
                        }
                        _ => (Kind::Text, start..end, (0, 0)),
                    }
                }
                Event::Text(_) => (Kind::Text, start..end, (0, 0)),
                Event::CData(_) => (Kind::CData, start + "<![CDATA[".len() as u32..end - "]]>".len() as u32, (0, 0)),
                Event::Comment(_) => (Kind::Comment, start + "<!--".len() as u32..end - "-->".len() as u32, (0, 0)),
                Event::Eof => break,
                _ => (Kind::Instruction, start..end, (0, 0)),
            };
            has_doctype |= matches!(event, Event::DocType(_));
            if open.is_empty()
                && matches!(kind, Kind::Text | Kind::CData)
                && !text[start as usize..end as usize].trim().is_empty()
            {
                return Err(fault(start, &"there is text outside the root element"));
            }
            let (index, parent) = (records.len() as u32, open.last().copied().unwrap_or(NO_PARENT));
            if let Some(last) =
                records.last_mut().filter(|last| kind == Kind::Text && last.kind == kind && last.end == start)
            {
                (last.content_end, last.end) = (end, end);
                continue;
            }
            let (content_start, content_end) = (content.start, content.end);
            records.push(Record {
                kind,
                prefix_length,
                name_length,
                start,
                content_start,
                content_end,
                end,
                parent,
                after: index + 1,
            });
            if matches!(event, Event::Start(_)) {
                open.push(index);
                limits.check_nesting(open.len())?;
            }
        }
        let document = Self { text, records, root: root.ok_or_else(|| fault(0, &"there is no XML element"))? };
        match open.last().map(|&index| Node::new(&document, index as usize)) {
            Some(node) => Err(fault(node.span().start as u32, &format_args!("<{}> is never closed", node.name()))),
            None => Ok(document),
        }
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node::new(self, self.root)
    }
}

/// The lengths of a name's prefix and of all of it, if it is a name.
fn name_lengths(name: &str) -> Option<(u8, u16)> {
    let prefix = name.bytes().position(|byte| byte == b':').map_or(0, |colon| colon + 1);
    let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    prefix.try_into().ok().zip(name.len().try_into().ok()).filter(|_| is_name)
}

/// The library's error says only what kind it is, and its innermost source what is wrong.
pub(crate) fn cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), cause)
}
