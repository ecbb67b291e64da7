//! Makes a segment of one sentence, and remembers what its codes and edges stand for.

use std::ops::Range;

use super::accelerator::Accelerator;
use super::escape::Escapes;
use super::expand::{Path, Run};
use super::icu::{ChoiceKind, quoted_length};
use super::token::{CodeToken, Origin, Token, Tokenizer};
use super::{Marked, Syntax};
use crate::placeholder::Shape;
use crate::{Code, CodeKind, Piece, PluralForm, Segment, has_words};

pub(super) struct Leaf<'a> {
    pub(super) segment: Segment,
    pub(super) has_words: bool,
    pub(super) tokens: Vec<Token<'a>>,
    /// The tokens that the segment is made of. The others are its edges.
    pub(super) body: Range<usize>,
    /// The white space between each edge and the segment.
    pub(super) margins: (&'a str, &'a str),
    /// For each code, the index of its (opening) token.
    pub(super) origins: Vec<usize>,
    pub(super) escapes: Escapes,
    pub(super) accelerator: Option<Accelerator>,
    pub(super) numbers_arguments: bool,
    /// The characters that need ICU quotes here.
    pub(super) reserved: &'static [char],
    /// An apostrophe before a brace could be read as an ICU quote.
    pub(super) guards_apostrophes: bool,
}

impl<'a> Leaf<'a> {
    pub(super) fn whole(marked: Marked<'a>, syntax: Syntax, form: Option<&PluralForm>) -> Self {
        let mut tokenizer = Tokenizer { marked, syntax, tokens: Vec::new() };
        tokenizer.push(0..marked.text.len(), None);
        Self::new(tokenizer, form, None)
    }

    pub(super) fn branch(marked: Marked<'a>, runs: &[Run<'_, 'a>], syntax: Syntax, path: &Path<'_, 'a>) -> Self {
        // Arguments are counted over the whole message, so one branch cannot number them.
        let mut tokenizer =
            Tokenizer { marked, syntax: Syntax { numbers_arguments: false, ..syntax }, tokens: Vec::new() };
        runs.iter().for_each(|run| tokenizer.push(run.range.clone(), Some((run, path))));
        let mut leaf = Self::new(tokenizer, path.form.as_ref(), path.counter.map(|counter| counter.variable));
        leaf.segment.context.disambiguation = Some(path.label.clone()).filter(|label| !label.is_empty());
        let is_in_plural = path.parent.is_some_and(|parent| parent.kind != ChoiceKind::Select);
        leaf.reserved = if is_in_plural { &['{', '}', '#'] } else { &['{', '}'] };
        leaf
    }

    fn new(mut tokenizer: Tokenizer<'a>, form: Option<&PluralForm>, counter: Option<&str>) -> Self {
        let (marked, syntax) = (tokenizer.marked, tokenizer.syntax);
        let accelerator = syntax.accelerator.and_then(|marker| Accelerator::take(&mut tokenizer.tokens, marker));
        let tokens = tokenizer.finish();
        let escapes = Escapes::of(&tokens, syntax, accelerator.is_some());
        let quotes_braces = || {
            let mut quotes = marked.text.match_indices('\'').map(|(at, _)| &marked.text[at..]);
            quotes.any(|quote| quote.starts_with("'{") && quoted_length(quote).is_none())
        };
        let mut leaf = Self {
            segment: Segment { plural: form.cloned(), ..Segment::default() },
            has_words: tokens.iter().any(|token| matches!(token, Token::Text(text) if has_words(text))),
            body: 0..tokens.len(),
            margins: ("", ""),
            origins: Vec::new(),
            numbers_arguments: syntax.numbers_arguments && can_number(&tokens),
            reserved: &[],
            guards_apostrophes: syntax.is_message && !escapes.escapes('\'') && !quotes_braces(),
            tokens,
            escapes,
            accelerator,
        };
        if leaf.has_words {
            leaf.trim_edges();
        }
        leaf.build_segment(marked);
        if let Some(form) = form {
            leaf.mark_count(form, counter);
        }
        leaf
    }

    /// Leaves out white space, codes that have no part in the sentence, and pairs around all of it or nothing.
    fn trim_edges(&mut self) {
        let is_idle = |token: &Token| match token {
            Token::Text(text) => text.trim().is_empty(),
            Token::Code(code) => matches!(code.kind, CodeKind::Anchor | CodeKind::Break),
        };
        let is_silent = |token: &Token| is_idle(token) || token.code().is_some_and(|code| code.partner.is_some());
        let first_spoken = self.tokens.iter().position(|token| !is_silent(token)).unwrap_or(0);
        let last_spoken = self.tokens.iter().rposition(|token| !is_silent(token)).unwrap_or(0);
        let partner = |index: usize| self.tokens[index].code().and_then(|code| code.partner);
        // A pair with one side among the words stays in the segment, with all that it holds.
        let (mut start, mut end) = (first_spoken, last_spoken);
        for side in (first_spoken..=last_spoken).filter_map(partner) {
            (start, end) = (start.min(side), end.max(side));
        }
        if let Token::Text(text) = &mut self.tokens[start] {
            (self.margins.0, *text) = text.split_at(text.len() - text.trim_start().len());
        }
        if let Token::Text(text) = &mut self.tokens[end] {
            (*text, self.margins.1) = text.split_at(text.trim_end().len());
        }
        self.body = start..end + 1;
    }

    fn build_segment(&mut self, marked: Marked) {
        let Segment { source, codes, .. } = &mut self.segment;
        let mut open = Vec::new();
        for (index, token) in self.tokens.iter().enumerate().take(self.body.end).skip(self.body.start) {
            let CodeToken { origin, kind, ordered, partner } = match token {
                Token::Code(code) => code,
                Token::Text(text) => {
                    source.push_text(&self.escapes.decode(text));
                    continue;
                }
            };
            let label = match origin {
                Origin::Mark(mark) => &*marked.marks[*mark].label,
                Origin::Placeholder(text, _) => text,
            };
            if let (Origin::Placeholder(..), Some(plain)) = (origin, self.escapes.entity(label)) {
                source.push_text(plain.encode_utf8(&mut [0; 4]));
            } else if partner.is_some_and(|partner| partner < index) {
                source.push(Piece::Close(open.pop().unwrap_or_default()));
            } else {
                let is_numbered_later = self.numbers_arguments && is_unnumbered_argument(token);
                codes.push(Code { ordered: *ordered && !is_numbered_later, ..Code::new(*kind, label) });
                self.origins.push(index);
                open.extend(partner.map(|_| codes.len()));
                source.push(if partner.is_some() { Piece::Open(codes.len()) } else { Piece::Code(codes.len()) });
            }
        }
    }

    /// Finds the code for the number that chose the plural form.
    fn mark_count(&mut self, form: &PluralForm, counter: Option<&str>) {
        let shapes: Vec<_> =
            self.origins.iter().map(|&index| self.tokens[index].placeholder().map(|(_, s)| s)).collect();
        let codes = &mut self.segment.codes;
        let is_named =
            |index: usize, wanted: &str| matches!(shapes[index], Some(Shape::Variable { name, .. }) if name == wanted);
        let is_argument = |index: &usize| matches!(shapes[*index], Some(Shape::Printf { .. } | Shape::Variable { .. }));
        let arguments: Vec<_> = (0..codes.len()).filter(is_argument).collect();
        let first = |kind| codes.iter().position(|code: &Code| code.kind == kind);
        let count = match counter {
            Some(counter) => (0..codes.len()).find(|&index| is_named(index, counter)),
            None => first(CodeKind::Count)
                .or_else(|| (0..codes.len()).find(|&index| is_named(index, "count")))
                .or_else(|| first(CodeKind::Number))
                // A lone `%s` in a plural message is its number, already formatted.
                .or_else(|| {
                    arguments.first().copied().filter(|&only| arguments.len() == 1 && codes[only].label.contains('%'))
                }),
        };
        let Some(count) = count else { return };
        // printf fails on a gap in its arguments, and a lone `%s` may not be the count after all.
        let is_droppable = match shapes[count] {
            Some(Shape::Printf { kind, .. }) => {
                kind == CodeKind::Number && arguments.len() == 1 && !codes[count].ordered
            }
            _ => !codes[count].ordered && codes[count].kind != CodeKind::Word || counter.is_some(),
        };
        codes[count].kind = CodeKind::Count;
        codes[count].optional = form.single && is_droppable;
    }
}

pub(super) fn is_unnumbered_argument(token: &Token) -> bool {
    matches!(token.placeholder(), Some((_, Shape::Printf { named: false, .. })))
}

/// Arguments can be numbered if all are plain and unnumbered, and none hides inside another code.
fn can_number(tokens: &[Token]) -> bool {
    tokens.iter().all(|token| match (token.placeholder(), token.code()) {
        (Some((text, Shape::Printf { named, .. })), _) => !named && !text.contains('*'),
        (Some((text, _)), Some(code)) => !code.ordered && !text.starts_with('%'),
        (None, Some(code)) => !(code.ordered && code.kind.is_grammatical()),
        _ => true,
    })
}
