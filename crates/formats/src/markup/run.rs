//! A run: the text and inline markup of one paragraph, each piece with its place in the file.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::message::Role;
use tolka_text::{CodeKind, has_words};

use crate::plain::wrap::single_spaced;

/// An end tag looks no further back for its start, so that pairing is linear.
const DEEPEST_PAIR: usize = 32;
const LONGEST_LABEL: usize = 80;

pub(crate) struct Item {
    pub(super) span: Range<usize>,
    pub(super) content: Content,
}

pub(crate) enum Content {
    /// Decoded, with single spaces inside and none at its ends.
    Text(String),
    Space,
    Code(Code),
}

pub(crate) struct Code {
    pub(super) role: Role,
    pub(super) label: Cow<'static, str>,
    pub(super) spelling: Spelling,
    /// One side of a link, a button or the like, whose text can be a message of its own.
    pub(super) stands_apart: bool,
}

/// How a code is written into a translation.
#[derive(PartialEq)]
pub(crate) enum Spelling {
    /// As in the file.
    Source,
    /// A Markdown delimiter, with the HTML element that means the same.
    Emphasis(&'static str),
    /// One side of a Markdown link.
    Bracket,
    /// The end of a link whose text was also its label, which must now be spelled out.
    Reference(String),
}

impl Code {
    pub(super) fn new(role: Role, label: impl Into<Cow<'static, str>>) -> Self {
        Self { role, label: label.into(), spelling: Spelling::Source, stands_apart: false }
    }

    /// A code that is best described by its own text.
    pub(super) fn quoting(role: Role, text: &str) -> Self {
        let mut label = String::new();
        extend_label(&mut label, text);
        Self::new(role, label)
    }

    /// The start of a pair. It keeps its order until [`Run::close`] finds its other half.
    pub(super) fn opener(label: impl Into<Cow<'static, str>>, spelling: Spelling, stands_apart: bool) -> Self {
        Self { spelling, stands_apart, ..Self::new(Role::InOrder(CodeKind::Anchor), label) }
    }
}

fn extend_label(label: &mut String, text: &str) {
    for word in text.split_ascii_whitespace() {
        let Some(room) = LONGEST_LABEL.checked_sub(label.len() + 1) else { return };
        label.extend([if label.is_empty() { "" } else { " " }, &word[..word.floor_char_boundary(room)]]);
    }
}

impl Item {
    pub(super) fn code(&self) -> Option<&Code> {
        if let Content::Code(code) = &self.content { Some(code) } else { None }
    }

    pub(super) fn has_words(&self) -> bool {
        matches!(&self.content, Content::Text(text) if has_words(text))
    }

    fn is_break(&self) -> bool {
        self.code()
            .is_some_and(|code| matches!(code.role, Role::Alone(CodeKind::Break) | Role::InOrder(CodeKind::Break)))
    }

    pub(super) fn is_space(&self) -> bool {
        matches!(self.content, Content::Space)
    }
}

#[derive(Default)]
pub(crate) struct Run {
    pub(super) items: Vec<Item>,
    /// The items that wait for their other half, with their element's name. Markdown's have none.
    open: Vec<(usize, Option<String>)>,
    open_in_markdown: usize,
    /// Set while the last item is an untranslated element that is still growing, to the role it has once whole.
    growing: Option<Role>,
}

impl Run {
    /// White space and breaks take in the layout around them: indents and the marks of a quotation.
    fn push(&mut self, item: Item) {
        self.growing = None;
        if let Some(last) = self.items.last_mut() {
            if item.is_space() && (last.is_space() || last.is_break()) {
                last.span.end = last.span.end.max(item.span.end);
                return;
            }
            if item.is_break() && last.is_space() {
                (last.span.end, last.content) = (item.span.end, item.content);
                return;
            }
            if last.is_space() || last.is_break() {
                last.span.end = item.span.start.max(last.span.start);
            }
        }
        self.items.push(item);
    }

    pub(super) fn push_space(&mut self, span: Range<usize>) {
        self.push(Item { span, content: Content::Space });
    }

    /// Adds text as it stands in the file at `at`.
    pub(super) fn push_literal(&mut self, at: usize, text: &str) {
        let (start, end) = (text.len() - text.trim_ascii_start().len(), text.trim_ascii_end().len());
        if start > 0 {
            self.push_space(at..at + start);
        }
        if start < end {
            let words = &text[start..end];
            if words.contains("  ") || memchr::memchr3(b'\n', b'\r', b'\t', words.as_bytes()).is_some() {
                self.push_decoded(at + start..at + end, &single_spaced(words));
            } else {
                self.push_decoded(at + start..at + end, words);
            }
            if end < text.len() {
                self.push_space(at + end..at + text.len());
            }
        }
    }

    /// Adds what an escape or a character reference stands for.
    pub(super) fn push_decoded(&mut self, span: Range<usize>, text: &str) {
        if text.trim_ascii().is_empty() {
            self.push_space(span);
        } else {
            self.push(Item { span, content: Content::Text(text.to_owned()) });
        }
    }

    pub(super) fn push_code(&mut self, span: Range<usize>, code: Code) {
        self.push(Item { span, content: Content::Code(code) });
    }

    /// Makes `span` a part of the code that ends right before it, if there is one.
    pub(super) fn attach(&mut self, span: Range<usize>) -> bool {
        let is_plain = |code: &Code| matches!(code.spelling, Spelling::Source | Spelling::Bracket);
        let last =
            self.items.last_mut().filter(|last| last.span.end == span.start && last.code().is_some_and(is_plain));
        last.map(|last| last.span.end = span.end).is_some()
    }

    pub(super) fn open(&mut self, span: Range<usize>, element: Option<&str>, code: Code) {
        self.push_code(span, code);
        self.open_in_markdown += usize::from(element.is_none());
        self.open.push((self.items.len() - 1, element.map(str::to_owned)));
    }

    /// Ends a pair. A tag never pairs across Markdown's own markup.
    pub(super) fn close(&mut self, span: Range<usize>, element: Option<&str>, spelling: Spelling) {
        let depth = match element {
            None => self.open.iter().rposition(|(_, name)| name.is_none()),
            Some(element) => {
                let mut names = self.open.iter().rev().take(DEEPEST_PAIR).map_while(|(_, name)| name.as_deref());
                names.position(|name| name == element).map(|distance| self.open.len() - 1 - distance)
            }
        };
        let mut closer = Code::opener("end tag", spelling, false);
        if let Some((first, _)) = depth.and_then(|depth| self.open.drain(depth..).next()) {
            self.open_in_markdown -= usize::from(element.is_none());
            let whole = self.as_one_code(first, element).filter(|_| !matches!(closer.spelling, Spelling::Emphasis(_)));
            if let Some(whole) = whole {
                self.items.truncate(first + 1);
                self.items[first] =
                    Item { span: self.items[first].span.start..span.end, content: Content::Code(whole) };
                return;
            }
            if let Content::Code(opener) = &mut self.items[first].content {
                (opener.role, closer.role, closer.stands_apart) = (Role::Open, Role::Close, opener.stands_apart);
            }
        }
        self.push_code(span, closer);
    }

    /// A pair with no text, such as a link around an image, is one code. So is the raised number of a footnote.
    fn as_one_code(&self, first: usize, element: Option<&str>) -> Option<Code> {
        let (opener, inside) = (self.items[first].code()?, &self.items[first + 1..]);
        let is_text = |item: &Item| match &item.content {
            Content::Text(text) => element != Some("sup") || has_words(text),
            Content::Space => inside.len() == 1,
            Content::Code(code) => matches!(code.role, Role::Close | Role::InOrder(_)),
        };
        if inside.iter().rev().any(is_text) {
            return None;
        }
        let word = inside.iter().filter_map(Item::code).find(|code| code.role == Role::Alone(CodeKind::Word));
        Some(word.map_or_else(
            || Code::new(Role::Alone(CodeKind::Anchor), opener.label.clone()),
            |word| Code::new(word.role, word.label.clone()),
        ))
    }

    pub(super) fn ends_with_break(&self) -> bool {
        self.items.last().is_some_and(Item::is_break)
    }

    pub(super) fn has_open_pair(&self) -> bool {
        !self.open.is_empty()
    }

    pub(super) fn is_within_markdown_pair(&self) -> bool {
        self.open_in_markdown > 0
    }

    /// Starts one code for a whole element that is not translated.
    pub(super) fn start_whole(&mut self, span: Range<usize>, role: Role) {
        self.push_code(span, Code::new(Role::InOrder(CodeKind::Anchor), ""));
        self.growing = Some(role);
    }

    pub(super) fn is_growing(&self) -> bool {
        self.growing.is_some()
    }

    /// Adds to the element that is not translated; `text` is what a reader sees of it.
    pub(super) fn grow_whole(&mut self, span: Range<usize>, text: &str) {
        if self.growing.is_none() {
            self.start_whole(span.clone(), Role::InOrder(CodeKind::Anchor));
        }
        if let Some(Item { span: whole, content: Content::Code(code) }) = self.items.last_mut() {
            whole.end = span.end;
            extend_label(code.label.to_mut(), text);
        }
    }

    pub(super) fn finish_whole(&mut self, element: &str) {
        if let (Some(role), Some(Item { content: Content::Code(code), .. })) =
            (self.growing.take(), self.items.last_mut())
        {
            code.role = role;
            if code.label.is_empty() || role != Role::Alone(CodeKind::Word) {
                code.label = element.to_owned().into();
            }
        }
    }

    /// The whole run, or each link if it is a row of links with no words between them.
    pub(super) fn messages(&self) -> Vec<&[Item]> {
        let (mut messages, mut depth, mut start) = (Vec::new(), 0_usize, 0);
        for (index, item) in self.items.iter().enumerate() {
            match item.code().filter(|code| code.stands_apart).map(|code| code.role) {
                Some(Role::Open) => (start, depth) = (if depth == 0 { index } else { start }, depth + 1),
                Some(Role::Close) => {
                    depth -= 1;
                    messages.extend((depth == 0).then(|| &self.items[start..=index]));
                }
                _ if depth == 0 && item.has_words() => return vec![&self.items],
                _ => {}
            }
        }
        if messages.len() == 1 { vec![&self.items] } else { messages }
    }

    pub(super) fn clear(&mut self) {
        self.items.clear();
        self.open.clear();
        (self.open_in_markdown, self.growing) = (0, None);
    }
}
