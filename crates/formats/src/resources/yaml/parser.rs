//! Builds the tree from YAML's events.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{Event, Options, ScalarStyle, StrInput, StructureStyle, Tag};

use super::scalar::{BLANKS, is_typed};
use crate::resources::comment;
use crate::resources::tree::{Collection, Entry, Place, Scalar, Value};
use crate::splice::lines;
use crate::{Error, Limits, Result};

/// The documents from `offset` to the end of `text`.
pub(in crate::resources) fn parse<'a>(text: &'a str, offset: usize, limits: &Limits) -> Result<Vec<Entry<'a>>> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    // Above our own limit, so that ours is the one that is reported.
    options.flow_nesting_limit = limits.nesting.saturating_mul(8);
    options.block_nesting_limit = options.flow_nesting_limit;
    let events = granit_parser::Parser::new_from_str_with_options(&text[offset..], options);
    let mut parser = Parser { events, text, offset, done: offset, limits };
    let mut documents = Vec::new();
    loop {
        match parser.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(documents),
            first if first.0.is_node() => documents.push(parser.node(first, false, 1)?),
            _ => {}
        }
    }
}

type Spanned<'a> = (Event<'a>, Range<usize>);

struct Parser<'a, 'l> {
    events: granit_parser::Parser<'a, StrInput<'a>>,
    text: &'a str,
    offset: usize,
    /// The end of the last key, value or indicator.
    done: usize,
    limits: &'l Limits,
}

impl<'a> Parser<'a, '_> {
    fn next(&mut self) -> Result<Spanned<'a>> {
        match self.events.next_event() {
            Some(Ok((event, span))) => {
                let span = span.byte_range().unwrap_or_default();
                Ok((event, self.offset + span.start..self.offset + span.end))
            }
            Some(Err(error)) => {
                let at = self.offset + error.marker().byte_offset().unwrap_or_default();
                Err(Error::invalid_at(self.text, at, error.info()))
            }
            None => Err(Error::invalid_at(self.text, self.text.len(), "the file ends before the YAML is complete")),
        }
    }

    fn node(&mut self, (event, span): Spanned<'a>, is_in_flow: bool, depth: usize) -> Result<Entry<'a>> {
        let entry = match event {
            Event::Scalar { value, style, tag, .. } => self.scalar(value, style, tag.as_deref(), span, is_in_flow),
            Event::MappingStart { style, .. } => self.collection(true, style == StructureStyle::Flow, span, depth)?,
            Event::SequenceStart { style, .. } => self.collection(false, style == StructureStyle::Flow, span, depth)?,
            _ => Entry::unnamed(span, Value::Other),
        };
        self.done = self.done.max(entry.span.end);
        Ok(entry)
    }

    fn scalar(
        &self,
        text: Cow<'a, str>,
        style: ScalarStyle,
        tag: Option<&Tag>,
        span: Range<usize>,
        is_in_flow: bool,
    ) -> Entry<'a> {
        let is_plain = matches!(style, ScalarStyle::Plain { .. });
        let is_text = match tag {
            Some(tag) => tag.is_yaml_core_schema_tag("str") || tag.original() == "!",
            None => !(is_plain && is_typed(&text)),
        };
        let scalar = match style {
            ScalarStyle::Literal { .. } => self.block(&text, span, false),
            ScalarStyle::Folded { .. } => self.block(&text, span, true),
            _ if text.is_empty() && is_plain || text == "~" && !self.text[span.clone()].contains('~') => None,
            _ => Some(Scalar { text, span, place: if is_in_flow { Place::Flow } else { Place::Line } }),
        };
        match scalar {
            Some(scalar) => {
                Entry::unnamed(scalar.span.clone(), if is_text { Value::Text(scalar) } else { Value::Other })
            }
            // An empty value has no position of its own. In a block, its tag or header is the rest of the line.
            None => {
                let rest = if is_in_flow { "" } else { lines(&self.text[self.done..]).next().unwrap_or_default() };
                Entry::unnamed(self.done..self.done + rest.trim_end().len(), Value::Other)
            }
        }
    }

    /// A block's span and text leave out the white space at both ends, which its header and indent describe.
    fn block(&self, text: &str, span: Range<usize>, is_folded: bool) -> Option<Scalar<'a>> {
        let raw = &self.text[span.clone()];
        let start = span.end - raw.trim_start_matches(BLANKS).len();
        let indent = |before: &str| before.len() - before.trim_end_matches([' ', '\t']).len();
        let own_indent = indent(&text[..text.len() - text.trim_start_matches(BLANKS).len()]);
        let place = Place::Block { indent: indent(&self.text[..start]).saturating_sub(own_indent), is_folded };
        let text = Some(text.trim_matches(BLANKS)).filter(|text| !text.is_empty())?;
        Some(Scalar { text: text.to_owned().into(), span: start..start + raw.trim_matches(BLANKS).len(), place })
    }

    fn collection(&mut self, is_map: bool, is_flow: bool, open: Range<usize>, depth: usize) -> Result<Entry<'a>> {
        self.limits.check_nesting(depth)?;
        // The pair in `[a: b]` is a map without braces.
        let has_brackets = is_flow && self.text[open.clone()].starts_with(if is_map { '{' } else { '[' });
        if has_brackets {
            self.done = open.start + 1;
        }
        let mut entries: Vec<Entry> = Vec::new();
        let close = loop {
            let floor = self.done;
            let mut entry = match self.next()? {
                (Event::MappingEnd { .. } | Event::SequenceEnd { .. }, close) => break close,
                first if is_map => self.member(first, is_flow, depth + 1)?,
                first => self.item(first, is_flow, depth + 1)?,
            };
            if !is_flow {
                self.done = comment::end_beside(self.text, entry.span.end);
                entry.outer = comment::start_above(self.text, floor, entry.span.start, &["#"])..self.done;
            }
            entries.push(entry);
        };
        let (start, body) = match entries.first().filter(|_| !has_brackets) {
            Some(first) => (first.outer.start, first.outer.start),
            None => (open.start, self.text.len().min(open.start + 1)),
        };
        let is_closed = has_brackets && self.text[close.clone()].starts_with([']', '}']);
        let end = if is_closed { close.start + 1 } else { self.done.max(start) };
        let collection = Collection { entries, body: Some(body), separator: if is_flow { "," } else { "" } };
        Ok(Entry::unnamed(start..end, if is_map { Value::Map(collection) } else { Value::List(collection) }))
    }

    fn member(&mut self, first: Spanned<'a>, is_in_flow: bool, depth: usize) -> Result<Entry<'a>> {
        let name = if let Event::Scalar { value, .. } = &first.0 { Some(value.clone()) } else { None };
        let key_span = self.node(first, true, depth)?.span;
        let after = self.text[self.done..].trim_start_matches([' ', '\t']);
        self.done = after.strip_prefix(':').map_or(self.done, |rest| self.text.len() - rest.len());
        let first = self.next()?;
        let name = name.unwrap_or_else(|| self.text[key_span.clone()].into());
        Ok(self.node(first, is_in_flow, depth)?.named(name, key_span))
    }

    fn item(&mut self, first: Spanned<'a>, is_in_flow: bool, depth: usize) -> Result<Entry<'a>> {
        let dash = if is_in_flow { None } else { self.next_dash() };
        self.done = dash.map_or(self.done, |dash| dash + 1);
        let item = self.node(first, is_in_flow, depth)?;
        Ok(Entry::unnamed(dash.unwrap_or(item.span.start).min(item.span.end)..item.span.end, item.value))
    }

    /// Only comments, anchors and tags stand between the last value and the dash of the next item.
    fn next_dash(&self) -> Option<usize> {
        let mut rest = &self.text[self.done..];
        loop {
            rest = rest.trim_start_matches(BLANKS);
            let word = if rest.starts_with('#') { lines(rest).next() } else { rest.split(BLANKS).next() };
            match word.filter(|word| !word.is_empty())? {
                "-" => return Some(self.text.len() - rest.len()),
                word => rest = &rest[word.len()..],
            }
        }
    }
}
