//! Splits a sentence into text and codes, and pairs up the codes that open and close.

use std::borrow::Cow;
use std::ops::Range;

use super::expand::{Path, Run};
use super::icu::quoted_length;
use super::{Marked, Role, Syntax};
use crate::CodeKind;
use crate::placeholder::{self, Shape, Side};

const LINE_TAGS: [&str; 14] = ["br", "hr", "p", "div", "li", "ul", "ol", "tr", "td", "h1", "h2", "h3", "html", "body"];
const DEEPEST_TAG_SEARCH: usize = 16;

#[derive(Clone)]
pub(super) enum Token<'a> {
    Text(&'a str),
    Code(CodeToken<'a>),
}

#[derive(Clone)]
pub(super) struct CodeToken<'a> {
    pub(super) origin: Origin<'a>,
    pub(super) kind: CodeKind,
    pub(super) ordered: bool,
    /// The index of the token that closes or opens this one.
    pub(super) partner: Option<usize>,
}

#[derive(Clone)]
pub(super) enum Origin<'a> {
    Mark(usize),
    Placeholder(Cow<'a, str>, Shape<'a>),
}

impl<'a> Token<'a> {
    pub(super) fn code(&self) -> Option<&CodeToken<'a>> {
        match self {
            Self::Code(code) => Some(code),
            Self::Text(_) => None,
        }
    }

    pub(super) fn placeholder(&self) -> Option<(&str, Shape<'a>)> {
        match &self.code()?.origin {
            Origin::Placeholder(text, shape) => Some((text, *shape)),
            Origin::Mark(_) => None,
        }
    }

    fn from_placeholder(text: Cow<'a, str>, shape: Shape<'a>) -> Self {
        let (kind, ordered) = match shape {
            Shape::Printf { kind, named } => (kind, !named),
            Shape::Variable { kind, name } => (kind, name.is_empty()),
            Shape::Address { has_arguments } => (CodeKind::Word, has_arguments),
            Shape::Literal(kind) => (kind, false),
            Shape::Entity => (CodeKind::Word, false),
            Shape::Tag { name, .. } if LINE_TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(name)) => {
                (CodeKind::Break, false)
            }
            // An argument inside a tag, as in `<a href="%s">`, counts in the order of arguments.
            Shape::Tag { side, .. } => {
                let has_argument =
                    |found: placeholder::Placeholder| matches!(found.shape, Shape::Printf { named: false, .. });
                let kind = if side == Side::Close { CodeKind::Anchor } else { CodeKind::Word };
                (kind, placeholder::scan(&text[1..], false).any(has_argument))
            }
        };
        Self::Code(CodeToken { origin: Origin::Placeholder(text, shape), kind, ordered, partner: None })
    }
}

pub(super) struct Tokenizer<'a> {
    pub(super) marked: Marked<'a>,
    pub(super) syntax: Syntax,
    pub(super) tokens: Vec<Token<'a>>,
}

impl<'a> Tokenizer<'a> {
    /// Adds a stretch of the text with its marks. `icu` says where it stands in an ICU message.
    pub(super) fn push(&mut self, range: Range<usize>, icu: Option<(&Run<'_, 'a>, &Path<'_, 'a>)>) {
        let Marked { text, marks } = self.marked;
        let first = marks.partition_point(|mark| mark.at < range.start);
        let mut at = range.start;
        for (index, mark) in marks.iter().enumerate().skip(first).take_while(|(_, mark)| mark.at <= range.end) {
            self.push_unmarked(&text[at..mark.at], icu);
            let (kind, ordered) = match mark.role {
                Role::Alone(kind) => (kind, false),
                Role::InOrder(kind) => (kind, true),
                Role::Open | Role::Close => (CodeKind::Anchor, false),
            };
            self.tokens.push(Token::Code(CodeToken { origin: Origin::Mark(index), kind, ordered, partner: None }));
            at = mark.at;
        }
        self.push_unmarked(&text[at..range.end], icu);
    }

    fn push_unmarked(&mut self, text: &'a str, icu: Option<(&Run<'_, 'a>, &Path<'_, 'a>)>) {
        let mut at = 0;
        for found in placeholder::scan(text, self.syntax.is_message) {
            self.push_plain(&text[at..found.range.start], icu);
            at = found.range.end;
            self.tokens.push(Token::from_placeholder(text[found.range].into(), found.shape));
        }
        self.push_plain(&text[at..], icu);
    }

    fn push_plain(&mut self, mut text: &'a str, icu: Option<(&Run<'_, 'a>, &Path<'_, 'a>)>) {
        if let Some((run, path)) = icu {
            let mut from = 0;
            while let Some(at) = text[from..].find(['#', '\'', '{', '}']).map(|offset| from + offset) {
                let Some((length, token)) = icu_token(&text[at..], run, path) else {
                    from = at + 1;
                    continue;
                };
                self.tokens.extend((at > 0).then(|| Token::Text(&text[..at])));
                self.tokens.push(token);
                (text, from) = (&text[at + length..], 0);
            }
        }
        self.tokens.extend((!text.is_empty()).then_some(Token::Text(text)));
    }

    /// Pairs the codes. The format's own markup goes first: a tag in the text never pairs across it.
    pub(super) fn finish(mut self) -> Vec<Token<'a>> {
        let mut open: Vec<(usize, Option<&str>)> = Vec::new();
        let mut pairs = Vec::new();
        let mut is_cut = false;
        for (index, token) in self.tokens.iter().enumerate() {
            let (name, side) = match token.code().map(|code| &code.origin) {
                Some(Origin::Mark(mark)) if self.marked.marks[*mark].role == Role::Open => (None, Side::Open),
                Some(Origin::Mark(mark)) if self.marked.marks[*mark].role == Role::Close => (None, Side::Close),
                Some(Origin::Placeholder(_, Shape::Tag { name, side })) => (Some(*name), *side),
                _ => continue,
            };
            let opener = match (side, name) {
                (Side::Open | Side::Alone, _) => None,
                (_, None) => open.iter().rposition(|(_, name)| name.is_none()),
                (_, Some(name)) => {
                    let reachable = open.iter().rev().take(DEEPEST_TAG_SEARCH).map_while(|(_, name)| *name);
                    let depth = reachable.into_iter().position(|candidate| candidate.eq_ignore_ascii_case(name));
                    depth.map(|depth| open.len() - 1 - depth)
                }
            };
            match opener {
                Some(depth) => pairs.extend(open.drain(depth..).next().map(|(opener, _)| (opener, index))),
                None if matches!(side, Side::Open | Side::Either) => open.push((index, name)),
                None => is_cut |= name.is_none(),
            }
        }
        // With half of the format's pair in another segment, any move could break the nesting.
        if is_cut || open.iter().any(|(_, name)| name.is_none()) {
            self.codes_mut().for_each(|code| code.ordered |= matches!(code.origin, Origin::Mark(_)));
            return self.tokens;
        }
        for (index, partner) in pairs.into_iter().flat_map(|(opener, closer)| [(opener, closer), (closer, opener)]) {
            if let Token::Code(code) = &mut self.tokens[index] {
                (code.kind, code.partner) = (CodeKind::Pair, Some(partner));
            }
        }
        self.tokens
    }

    fn codes_mut(&mut self) -> impl Iterator<Item = &mut CodeToken<'a>> {
        self.tokens.iter_mut().filter_map(|token| match token {
            Token::Code(code) => Some(code),
            Token::Text(_) => None,
        })
    }
}

/// ICU's own syntax within a branch: quoted characters, the braces of an unknown argument, and `#`.
fn icu_token<'a>(text: &'a str, run: &Run<'_, 'a>, path: &Path<'_, 'a>) -> Option<(usize, Token<'a>)> {
    if let Some(length) = quoted_length(text).filter(|_| run.counter.is_some() || !text.starts_with("'#")) {
        return Some((length, Token::Text(&text[1..length - 1])));
    }
    if text.starts_with(['{', '}']) {
        let brace = Origin::Placeholder(text[..1].into(), Shape::Literal(CodeKind::Word));
        return Some((1, Token::Code(CodeToken { origin: brace, kind: CodeKind::Word, ordered: true, partner: None })));
    }
    let name = run.counter.filter(|_| text.starts_with('#'))?.variable;
    // Moved into another choice, a `#` would stand for that one's number.
    let has_moved = run.parent.map(std::ptr::from_ref) != path.parent.map(std::ptr::from_ref);
    let spelling = if has_moved { format!("{{{name}, number}}").into() } else { "#".into() };
    Some((1, Token::from_placeholder(spelling, Shape::Variable { kind: CodeKind::Number, name })))
}
