//! Reads a catalogue's messages, and where each of their parts is.

use std::borrow::Cow;
use std::ops::Range;

use super::string::unescape;
use crate::Result;
use crate::resources::quoted;
use crate::splice::{Splice, lines};

pub(super) struct Message<'a> {
    /// From the first comment to the last quote.
    pub(super) span: Range<usize>,
    pub(super) comments: Vec<&'a str>,
    pub(super) flags: Vec<&'a str>,
    pub(super) context: Option<Field<'a>>,
    pub(super) id: Field<'a>,
    pub(super) plural: Option<Field<'a>>,
    /// At least one.
    pub(super) targets: Vec<Field<'a>>,
}

pub(super) struct Field<'a> {
    /// From the keyword to the last quote.
    pub(super) span: Range<usize>,
    /// Each string as it is spelled, without its quotes. Most fields have only the last.
    pub(super) earlier_pieces: Vec<&'a str>,
    pub(super) last_piece: &'a str,
    pub(super) text: Cow<'a, str>,
}

impl<'a> Message<'a> {
    /// What follows a marker such as `#.`, in each comment that has it.
    pub(super) fn comments(&self, marker: &str) -> impl Iterator<Item = &'a str> {
        self.comments.iter().filter_map(move |comment| comment.strip_prefix(marker))
    }

    pub(super) fn has_flag(&self, name: &str) -> bool {
        self.flags.contains(&name)
    }

    /// Its context and its id, joined as gettext itself does.
    pub(super) fn name(&self) -> Cow<'a, str> {
        let with_context = |context: &Field| format!("{}\u{4}{}", context.text, self.id.text).into();
        self.context.as_ref().map_or_else(|| self.id.text.clone(), with_context)
    }

    pub(super) fn is_header(&self) -> bool {
        self.id.text.is_empty() && self.context.is_none()
    }

    /// The `m` of its first keyword. Flags replace it, so that what is inserted before the message comes before them.
    pub(super) fn first_letter(&self) -> Range<usize> {
        let start = self.context.as_ref().unwrap_or(&self.id).span.start;
        start..start + 1
    }

    pub(super) fn targets_span(&self) -> Range<usize> {
        self.targets[0].span.start..self.span.end
    }
}

pub(super) fn parse<'a>(splice: &Splice<'a>) -> Result<Vec<Message<'a>>> {
    let mut parser = Parser { splice, rest: splice.text().trim_start() };
    let mut messages = Vec::with_capacity(memchr::memmem::find_iter(parser.rest.as_bytes(), "msgid ").count());
    loop {
        let mut comments = Vec::new();
        while parser.rest.starts_with('#') {
            let comment = lines(parser.rest).next().unwrap_or_default();
            parser.skip(comment.len());
            comments.push(comment);
            // An obsolete message takes the comments above it along.
            if comment.starts_with("#~") {
                comments.clear();
            }
        }
        if parser.rest.is_empty() {
            return Ok(messages);
        }
        if parser.field("domain")?.is_none() {
            messages.push(parser.message(comments)?);
        }
    }
}

struct Parser<'s, 'a> {
    splice: &'s Splice<'a>,
    /// Starts with no white space.
    rest: &'a str,
}

impl<'a> Parser<'_, 'a> {
    fn at(&self) -> usize {
        self.splice.text().len() - self.rest.len()
    }

    fn skip(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_ascii_start();
    }

    fn message(&mut self, comments: Vec<&'a str>) -> Result<Message<'a>> {
        let start = comments.first().map_or(self.at(), |first| self.splice.span_of(first).start);
        let context = self.field("msgctxt")?;
        let id = self.expect("msgid")?;
        let plural = self.field("msgid_plural")?;
        let mut targets = vec![self.expect(if plural.is_some() { "msgstr[0]" } else { "msgstr" })?];
        while plural.is_some() && self.rest.starts_with("msgstr") {
            targets.push(self.expect(&format!("msgstr[{}]", targets.len()))?);
        }
        let flag_lines = comments.iter().filter_map(|comment| comment.strip_prefix("#,"));
        let flags = flag_lines.flat_map(|line| line.split(',')).map(str::trim).collect();
        Ok(Message { span: start..targets[targets.len() - 1].span.end, comments, flags, context, id, plural, targets })
    }

    fn expect(&mut self, keyword: &str) -> Result<Field<'a>> {
        self.field(keyword)?.ok_or_else(|| {
            self.splice.error(self.at(), format_args!("{keyword} and a string in double quotes are expected here"))
        })
    }

    #[inline]
    fn field(&mut self, keyword: &str) -> Result<Option<Field<'a>>> {
        match self.rest.strip_prefix(keyword).map(str::trim_ascii_start) {
            Some(strings) if strings.starts_with('"') => self.strings(strings).map(Some),
            _ => Ok(None),
        }
    }

    /// Reads the strings that follow a keyword.
    fn strings(&mut self, strings: &'a str) -> Result<Field<'a>> {
        let (start, mut earlier_pieces) = (self.at(), Vec::new());
        self.rest = strings;
        loop {
            let piece = quoted::inside(self.rest).filter(|piece| memchr::memchr(b'\n', piece.as_bytes()).is_none());
            let piece = piece.ok_or_else(|| self.splice.error(self.at(), "this string has no closing quote"))?;
            let span = start..self.at() + piece.len() + 2;
            self.skip(piece.len() + 2);
            if !self.rest.starts_with('"') {
                return Ok(Field { span, text: unescape(&earlier_pieces, piece), earlier_pieces, last_piece: piece });
            }
            earlier_pieces.push(piece);
        }
    }
}
