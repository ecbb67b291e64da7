//! Reads Fluent's messages with their positions, which the `fluent-syntax` crate does not give.

use std::ops::Range;

use crate::resources::quoted;
use crate::splice::lines;
use crate::{Error, Limits};

const BLANKS: [char; 3] = [' ', '\r', '\n'];

/// A message, or a term if its name starts with a dash.
pub(super) struct Message<'a> {
    pub(super) name: &'a str,
    pub(super) span: Range<usize>,
    /// The value, if there is one, under an empty name, and then the attributes.
    pub(super) patterns: Vec<(&'a str, Pattern<'a>)>,
}

pub(super) struct Pattern<'a> {
    /// From the first character to the last.
    pub(super) span: Range<usize>,
    pub(super) elements: Vec<Element<'a>>,
    /// What its lines have in common, if it has more than the one it is named on.
    pub(super) indent: Option<usize>,
}

pub(super) enum Element<'a> {
    /// Within one line.
    Text(&'a str),
    /// Some line ends, and the indent after the last.
    Break {
        count: usize,
        indent: usize,
    },
    /// With its braces.
    Placeable(&'a str),
    Select(Select<'a>),
}

pub(super) struct Select<'a> {
    /// `{ $count ->`
    pub(super) head: &'a str,
    pub(super) selector: &'a str,
    pub(super) variants: Vec<Variant<'a>>,
    /// The white space before the closing brace.
    pub(super) closing_indent: &'a str,
}

pub(super) struct Variant<'a> {
    pub(super) key: &'a str,
    pub(super) is_default: bool,
    /// The column of its `[`.
    pub(super) column: usize,
    pub(super) pattern: Pattern<'a>,
}

pub(super) enum Fault {
    /// Fluent's runtime ignores the entry that it is in.
    Syntax {
        at: usize,
        expected: &'static str,
    },
    Refusal(Error),
}

type Parsed<T> = Result<T, Fault>;

pub(super) struct Parser<'a, 'l> {
    text: &'a str,
    rest: &'a str,
    limits: &'l Limits,
}

impl<'a> Iterator for Parser<'a, '_> {
    type Item = Parsed<Message<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.skip_lines(|line| line.starts_with('#') || line.trim().is_empty());
        let start = Some(self.rest).filter(|rest| !rest.is_empty())?;
        let message = self.message();
        if message.is_err() {
            self.rest = start;
        }
        self.skip_line();
        if message.is_err() {
            self.skip_lines(|line| {
                !line.starts_with(|first: char| first.is_ascii_alphabetic() || "#-".contains(first))
            });
        }
        Some(message)
    }
}

impl<'a, 'l> Parser<'a, 'l> {
    pub(super) fn new(text: &'a str, limits: &'l Limits) -> Self {
        Self { text, rest: text, limits }
    }

    fn at(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_all(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.len() - self.rest.trim_start_matches(test).len())
    }

    fn skip_line(&mut self) {
        self.take(self.rest.find('\n').map_or(self.rest.len(), |end| end + 1));
    }

    fn skip_lines(&mut self, test: impl Fn(&str) -> bool) {
        while lines(self.rest).next().is_some_and(&test) {
            self.skip_line();
        }
    }

    fn fault(&self, expected: &'static str) -> Fault {
        Fault::Syntax { at: self.at(), expected }
    }

    fn expect(&mut self, sign: char, expected: &'static str) -> Parsed<()> {
        self.rest = self.rest.trim_start_matches(' ').strip_prefix(sign).ok_or_else(|| self.fault(expected))?;
        Ok(())
    }

    fn name(&mut self) -> Parsed<&'a str> {
        if !self.rest.strip_prefix('-').unwrap_or(self.rest).starts_with(|first: char| first.is_ascii_alphabetic()) {
            return Err(self.fault("a name"));
        }
        let name = self.take_all(|character| character.is_ascii_alphanumeric() || "_-".contains(character));
        self.expect('=', "an equals sign").map(|()| name)
    }

    fn message(&mut self) -> Parsed<Message<'a>> {
        let start = self.at();
        let name = self.name()?;
        let mut patterns: Vec<_> = self.pattern(1)?.map(|value| ("", value)).into_iter().collect();
        while let Some(attribute) = self.rest.trim_start_matches(BLANKS).strip_prefix('.') {
            self.rest = attribute;
            patterns.push((self.name()?, self.pattern(1)?.ok_or_else(|| self.fault("a value"))?));
        }
        if self.rest.trim_start_matches(' ').starts_with('}') {
            return Err(self.fault("text, in which a brace is written {\"}\"},"));
        }
        let end = patterns.last().ok_or_else(|| self.fault("a value"))?.1.span.end;
        Ok(Message { name, span: start..end, patterns })
    }

    /// Stops before the white space that follows the pattern.
    fn pattern(&mut self, depth: usize) -> Parsed<Option<Pattern<'a>>> {
        self.limits.check_nesting(depth).map_err(Fault::Refusal)?;
        let mut pattern = Pattern { span: 0..0, elements: Vec::new(), indent: None };
        loop {
            let next = self.rest.trim_start_matches(BLANKS);
            let gap = &self.rest[..self.rest.len() - next.len()];
            let indent = gap.rsplit_once('\n').map(|(_, indent)| indent.len());
            let is_end = match (next.chars().next(), indent) {
                (None | Some('}'), _) => true,
                (Some(first), Some(indent)) => first != '{' && (indent == 0 || "[*.".contains(first)),
                (Some(_), None) => false,
            };
            if is_end {
                return Ok((!pattern.elements.is_empty()).then_some(pattern));
            }
            self.rest = next;
            pattern.indent = pattern.indent.into_iter().chain(indent).min();
            match indent {
                _ if pattern.elements.is_empty() => pattern.span.start = self.at(),
                Some(indent) => pattern.elements.push(Element::Break { count: gap.matches('\n').count(), indent }),
                None => pattern.elements.extend((!gap.is_empty()).then_some(Element::Text(gap))),
            }
            pattern.elements.push(if next.starts_with('{') { self.placeable(depth)? } else { self.text() });
            pattern.span.end = self.at();
        }
    }

    fn text(&mut self) -> Element<'a> {
        let end = memchr::memchr3(b'{', b'}', b'\n', self.rest.as_bytes()).unwrap_or(self.rest.len());
        Element::Text(self.take(self.rest[..end].trim_end_matches(BLANKS).len()))
    }

    fn placeable(&mut self, depth: usize) -> Parsed<Element<'a>> {
        let (start, mut open) = (self.at(), 0);
        loop {
            self.take_all(|character| character.is_ascii_alphanumeric() || " \r\n$_.,:()".contains(character));
            let length = match self.rest.as_bytes() {
                [b'-', b'>', ..] if open == 1 => break,
                [b'"', ..] => {
                    let inside = quoted::inside(self.rest).filter(|inside| !inside.contains('\n'));
                    inside.ok_or_else(|| self.fault("a string that ends on its line"))?.len() + 2
                }
                [sign @ (b'{' | b'}' | b'-'), ..] => {
                    open += i64::from(*sign == b'{') - i64::from(*sign == b'}');
                    1
                }
                _ => return Err(self.fault("a closing brace")),
            };
            self.take(length);
            if open == 0 {
                return Ok(Element::Placeable(&self.text[start..self.at()]));
            }
        }
        let selector = self.text[start + 1..self.at()].trim();
        self.take(2);
        let head = &self.text[start..self.at()];
        let (variants, closing_indent) = self.variants(depth)?;
        Ok(Element::Select(Select { head, selector, variants, closing_indent }))
    }

    fn variants(&mut self, depth: usize) -> Parsed<(Vec<Variant<'a>>, &'a str)> {
        let mut variants: Vec<Variant> = Vec::new();
        loop {
            let gap = self.take_all(|character| BLANKS.contains(&character));
            let (_, indent) = gap.rsplit_once('\n').ok_or_else(|| self.fault("a new line"))?;
            if self.rest.starts_with('}') {
                if variants.iter().filter(|variant| variant.is_default).count() != 1 {
                    return Err(self.fault("one default variant, marked with *,"));
                }
                self.take(1);
                return Ok((variants, indent));
            }
            let is_default = self.expect('*', "").is_ok();
            self.expect('[', "a variant or a closing brace")?;
            let key = self.take_all(|character| character.is_ascii_alphanumeric() || " _-.".contains(character)).trim();
            self.expect(']', "a closing bracket")?;
            let pattern = self.pattern(depth + 1)?.ok_or_else(|| self.fault("a value"))?;
            variants.push(Variant { key, is_default, column: indent.len() + usize::from(is_default), pattern });
        }
    }
}
