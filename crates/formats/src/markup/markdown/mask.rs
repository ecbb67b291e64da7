//! Hides what CommonMark does not know from its parser: shortcodes, admonition marks, and MDX's JavaScript and JSX.
//!
//! The parser reads a copy of the same length, so its offsets hold for the file. In the copy, an *island* inside a
//! paragraph is a row of `%`, and one that stands as a block is an empty heading, which ends a paragraph and
//! starts nothing.

use std::collections::VecDeque;
use std::ops::Range;

use tolka_text::CodeKind;
use tolka_text::message::Role;

use super::line::{self, Directive};
use super::script::{expression_length, statement_length};
use crate::markup::html::tag::Tag;
use crate::markup::template::{Template, end_of};
use crate::splice::{lines, span_within};
use crate::{Error, Result};

/// How far the end of a code span or a short mark is looked for, which keeps the scan linear.
const REACH: usize = 1000;
const ANCHOR: Role = Role::Alone(CodeKind::Anchor);
const WORD: Role = Role::Alone(CodeKind::Word);

pub(super) struct Island {
    pub(super) span: Range<usize>,
    pub(super) kind: Kind,
    /// What the plan counts it as.
    pub(super) skipped: Option<&'static str>,
    pub(super) is_block: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Code(Role),
    /// A list of attributes, which belongs to the link or image before it.
    Attributes,
    Tag,
    /// Ends a run: what follows the title of an admonition, or the `:` before a definition.
    Divider,
}

pub(super) struct Mask<'a> {
    text: &'a str,
    is_mdx: bool,
    copy: Vec<u8>,
    islands: VecDeque<Island>,
    /// For each open list item of MDX, the column of its content in the file and in the copy.
    items: Vec<(usize, usize)>,
    has_unclosed_comment: bool,
}

impl<'a> Mask<'a> {
    /// The copy of a text whose body begins at `start`, and its islands in order.
    pub(super) fn apply(text: &'a str, start: usize, is_mdx: bool) -> Result<(String, VecDeque<Island>)> {
        let mut mask = Self {
            text,
            is_mdx,
            copy: text.into(),
            islands: VecDeque::new(),
            items: Vec::new(),
            has_unclosed_comment: false,
        };
        mask.copy[..start].fill(b'\n');
        let mut at = start;
        while let Some(line) = lines(&text[at..]).next() {
            let end = mask.line(line)?;
            at = (end + if text[end..].starts_with("\r\n") { 2 } else { 1 }).min(text.len());
        }
        let copy = String::from_utf8(mask.copy).map_err(|error| Error::Internal(error.to_string()))?;
        Ok((copy, mask.islands))
    }

    /// Masks a line and whatever starts in it. Returns the end of the last line that it took.
    fn line(&mut self, line: &str) -> Result<usize> {
        let content = line::content(line);
        let span = span_within(self.text, content);
        if content.is_empty() {
            return Ok(span.end);
        }
        if self.is_mdx {
            self.dedent(line);
            if line.starts_with("import ") || line.starts_with("export ") {
                let before = &self.text[..span.start];
                let follows_block =
                    self.islands.back().is_some_and(|last| last.is_block && last.span.end >= before.trim_end().len());
                let previous = before.trim_end_matches(['\n', '\r', ' ']);
                if follows_block || before[previous.len()..].matches('\n').count() != 1 || previous.ends_with("---") {
                    let end = span.start + statement_length(&self.text[span.start..]);
                    return Ok(self.block(span.start..self.line_end(end), Some("imports and exports")));
                }
            }
        }
        if let Some(fence) = line::fence(content) {
            let closer = lines(&self.text[span.end..]).skip(1).find(|line| line::closes_fence(line, fence));
            let end = closer.map(|closer| span_within(self.text, closer).end);
            match end {
                Some(end) if fence == "$$" => return Ok(self.block(span.start..end, Some("formulas"))),
                None if fence == "$$" => {}
                _ if self.is_mdx => {
                    return Ok(self.block(span.start..end.unwrap_or(self.text.len()), Some("code blocks")));
                }
                _ => return Ok(end.unwrap_or(self.text.len())),
            }
        }
        match Directive::of(content) {
            Some(directive) => self.directive(span, &directive),
            None if content.starts_with([':', '~']) && content[1..].starts_with([' ', '\t']) => {
                let definition = span.end - content[1..].trim_start().len();
                self.island(span.start..definition, Kind::Divider, None);
                self.prose(definition..span.end)
            }
            None => self.prose(span),
        }
    }

    fn line_end(&self, at: usize) -> usize {
        at + lines(&self.text[at..]).next().map_or(0, str::len)
    }

    /// MDX has no indented code. What a list does not need of an indent moves to the end of the line before.
    fn dedent(&mut self, line: &str) {
        let (start, content) = (span_within(self.text, line).start, line.trim_start_matches([' ', '\t']));
        let indent = &line[..line.len() - content.len()];
        let column = indent.len() + 3 * indent.matches('\t').count();
        self.items.truncate(self.items.partition_point(|&(needed, _)| needed <= column));
        let kept = self.items.last().map_or(0, |&(_, kept)| kept);
        self.items.extend(line::list_mark_length(content).map(|mark| (column + mark, kept + mark)));
        let before = self.text[..start].strip_suffix('\n').map(|before| before.strip_suffix('\r').unwrap_or(before));
        if let Some(before) = before.filter(|before| kept <= indent.len() && column > kept && !before.ends_with('\\')) {
            let end = start + indent.len();
            self.copy[before.len()..end].fill(b' ');
            self.copy[end - kept - 1] = b'\n';
        }
    }

    fn block(&mut self, span: Range<usize>, skipped: Option<&'static str>) -> usize {
        self.copy[span.clone()].fill(b' ');
        self.copy[span.start] = b'#';
        self.islands.push_back(Island {
            span: span.clone(),
            kind: Kind::Code(Role::InOrder(CodeKind::Anchor)),
            skipped,
            is_block: true,
        });
        span.end
    }

    /// The title becomes the text of the heading that stands for the line.
    fn directive(&mut self, mut line: Range<usize>, directive: &Directive) -> Result<usize> {
        let title = directive.title.as_ref().map(|title| line.start + title.start..line.start + title.end);
        if directive.indents_body && !self.is_mdx && title.as_ref().is_none_or(|title| title.start > line.start + 5) {
            self.copy[line.start..line.start + 4].copy_from_slice(b"-   ");
            line.start += 4;
        } else if directive.indents_body && !self.is_mdx {
            // `=== "` leaves no room for both marks, so the title is the item's paragraph.
            self.copy[line.start..line.start + 4].copy_from_slice(b"-   ");
            self.island(line.start + 4..line.start + 5, Kind::Code(ANCHOR), None);
            return self.title(line.start + 5..title.map_or(line.end, |title| title.end), line.end);
        }
        self.block(line.start..title.as_ref().map_or(line.end, |title| title.start), None);
        title.map_or(Ok(line.end), |title| self.title(title, line.end))
    }

    fn title(&mut self, title: Range<usize>, line_end: usize) -> Result<usize> {
        let end = self.inline(title.clone())?.max(title.end);
        if end < line_end {
            self.island(end..line_end, Kind::Divider, None);
        }
        Ok(self.line_end(end))
    }

    fn prose(&mut self, mut line: Range<usize>) -> Result<usize> {
        let (start, first) = (line.start, self.islands.len());
        loop {
            let at = self.inline(line.clone())?;
            if at <= line.end {
                break;
            }
            line = at..self.line_end(at);
        }
        // A line of nothing but tags is a block.
        let mut at = start;
        for island in self.islands.range(first..) {
            let is_inline =
                !self.is_mdx && island.kind == Kind::Code(WORD) && !self.text[island.span.clone()].contains('\n');
            if is_inline
                || (island.skipped.is_none() && matches!(island.kind, Kind::Code(_)))
                || !self.text[at..island.span.start].trim().is_empty()
            {
                return Ok(line.end);
            }
            at = island.span.end;
        }
        if at > start && self.text[at..line.end].trim().is_empty() {
            self.copy[start..line.end].fill(b' ');
            self.copy[start] = b'#';
            self.islands.range_mut(first..).for_each(|island| island.is_block = true);
        }
        Ok(line.end)
    }

    /// Masks the islands that start in a stretch of a line. Returns where it stopped, which is later if one runs on.
    fn inline(&mut self, stretch: Range<usize>) -> Result<usize> {
        let (bytes, mut at) = (self.text.as_bytes(), stretch.start);
        while let Some(found) = bytes.get(at..stretch.end).and_then(|rest| {
            rest.iter().position(|byte| matches!(byte, b'\\' | b'`' | b'{' | b'<' | b'[' | b':' | b'~' | b'$'))
        }) {
            at += found;
            let rest = &self.text[at..];
            at += match self.find(at, stretch.end)? {
                Some((length, kind, skipped)) => self.island(at..at + length, kind, skipped),
                None if is_price(&self.text[..at], &self.text[at..stretch.end]) => {
                    self.copy[at] = b'%';
                    1
                }
                None if rest.starts_with('`') => code_span_length(rest),
                None => {
                    1 + usize::from(rest.starts_with('\\') && bytes.get(at + 1).is_some_and(u8::is_ascii_punctuation))
                }
            };
        }
        Ok(at)
    }

    fn island(&mut self, span: Range<usize>, kind: Kind, skipped: Option<&'static str>) -> usize {
        self.copy[span.clone()].fill(b'%');
        self.islands.push_back(Island { span: span.clone(), kind, skipped, is_block: false });
        span.len()
    }

    /// The length, kind and name in the plan of the island at `at`.
    fn find(&mut self, at: usize, line_end: usize) -> Result<Option<(usize, Kind, Option<&'static str>)>> {
        let (rest, line) = (&self.text[at..], &self.text[at..line_end]);
        if let Some(found) = short_mark(line, self.text[..at].chars().next_back()) {
            return Ok(Some(found));
        }
        if !self.is_mdx {
            let template = Template::at_start_of(rest).filter(|_| !rest.starts_with("<?"));
            return Ok(template.map(|template| (template.length, Kind::Code(template.role), Some("template tags"))));
        }
        if let Some(inside) = rest.strip_prefix('{') {
            let unclosed = || Error::invalid_at(self.text, at, "this { is never closed; write \\{ for a plain brace");
            let length = expression_length(rest).ok_or_else(unclosed)?;
            let is_comment = inside.trim_start().starts_with("/*");
            let is_silent = is_comment || !rest[..length].contains(char::is_alphanumeric);
            let skipped = if is_comment { "comments" } else { "expressions" };
            return Ok(Some((length, Kind::Code(if is_silent { ANCHOR } else { WORD }), Some(skipped))));
        }
        if rest.starts_with("<!--") && !self.has_unclosed_comment {
            let end = end_of(rest, 2, "-->", rest.len());
            self.has_unclosed_comment = end.is_none();
            return Ok(end.map(|end| (end, Kind::Code(ANCHOR), Some("comments"))));
        }
        Ok(Tag::parse_jsx(rest, at).map(|tag| (tag.span.len(), Kind::Tag, None)))
    }
}

/// The extensions that fit on a line: wiki links, footnote marks, formulas, subscripts, attribute lists and emoji names.
fn short_mark(line: &str, previous: Option<char>) -> Option<(usize, Kind, Option<&'static str>)> {
    let through = |end: &str| end_of(line, 2, end, REACH);
    let attributes =
        || through("}").filter(|&end| !line[1..end].contains('{')).map(|end| (end, Kind::Attributes, None));
    match line.as_bytes() {
        [b'[', b'[', ..] => {
            let end =
                through("]]").filter(|&end| !line[2..end - 2].contains(['[', ']']) && !line[end..].starts_with('('))?;
            // Glued to the end of a heading, it is that heading's anchor.
            let is_anchor = line[end..].trim().is_empty() && !line[..end].contains(' ');
            Some((end, Kind::Code(if is_anchor { ANCHOR } else { WORD }), None))
        }
        [b'[', b'^', ..] => {
            let is_definition = |end: usize| line[end..].starts_with(':') && previous.is_none_or(char::is_whitespace);
            let end = through("]")
                .filter(|&end| !line[..end].contains(' ') && !is_definition(end) && !line[end..].starts_with('('))?;
            Some((end, Kind::Code(ANCHOR), None))
        }
        [b'\\', b'\\', b'(', ..] => Some((through("\\\\)")?, Kind::Code(WORD), Some("formulas"))),
        [b'\\', b'(', ..] => {
            let end = through("\\)").filter(|&end| line[2..end - 2].contains(['\\', '^', '_', '=']))?;
            Some((end, Kind::Code(WORD), Some("formulas")))
        }
        [b'~', rest @ ..] if previous.is_some_and(char::is_alphanumeric) => {
            let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            ((1..4).contains(&length) && rest.get(length) == Some(&b'~')).then_some((
                length + 2,
                Kind::Code(ANCHOR),
                None,
            ))
        }
        [b'{', b':' | b'.', ..] | [b'{', b' ', b'#' | b'.', ..] => attributes(),
        [b'{', b'#', first, ..] if first.is_ascii_alphanumeric() || !first.is_ascii() => attributes(),
        [b'{', ..] if previous == Some(')') => attributes().filter(|(end, ..)| line[..*end].contains('=')),
        [b':', name @ ..] if previous.is_none_or(|previous| !previous.is_ascii_alphanumeric()) => {
            let length =
                name.iter().take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'+' | b'-')).count();
            let is_emoji = name.get(length) == Some(&b':') && name[..length].iter().any(u8::is_ascii_lowercase);
            is_emoji.then_some((length + 2, Kind::Code(ANCHOR), None))
        }
        _ => None,
    }
}

/// Whether a line goes on with a price whose `$` the parser would take for the end of a formula, as in "$5-$10".
fn is_price(before: &str, line: &str) -> bool {
    let starts_with_digit = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    let Some(amount) = line.strip_prefix('$').filter(|amount| starts_with_digit(amount)) else { return false };
    let opens_formula =
        amount.split_once('$').is_some_and(|(formula, after)| !formula.ends_with(' ') && !starts_with_digit(after));
    !opens_formula && before.ends_with(|last: char| !last.is_whitespace() && last != '$')
}

/// The length of a code span, or of its backticks alone if nothing in the paragraph closes them.
fn code_span_length(text: &str) -> usize {
    let ticks = |from: usize| text[from..].len() - text[from..].trim_start_matches('`').len();
    let (opening, mut at) = (ticks(0), ticks(0));
    while let Some(end) = end_of(text, at, "`", (opening + REACH).saturating_sub(at)) {
        at = end - 1 + ticks(end - 1);
        if at + 1 - end == opening {
            return if lines(&text[..at]).any(|line| line.trim().is_empty()) { opening } else { at };
        }
    }
    opening
}
