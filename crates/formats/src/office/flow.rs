//! A paragraph as it is read: runs of text, the objects between them, and groups such as links.
//!
//! Office programs split text into runs at every edit and spelling mistake. A flow forgets those seams, and
//! `Paragraph` then finds the few codes that the real formatting needs.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use tolka_text::message::Role;
use tolka_text::{CodeKind, has_words};

use super::look::Look;
use crate::xml::Node;

pub(super) const ANCHOR: Role = Role::Alone(CodeKind::Anchor);
pub(super) const BREAK: Role = Role::Alone(CodeKind::Break);
pub(super) const WORD: Role = Role::Alone(CodeKind::Word);
pub(super) const LINE_BREAK: &str = "line break";
pub(super) const TAB: &str = "tab";

/// Spans of the file that, copied one after another, write a code again.
pub(super) type Markup = Vec<Range<usize>>;

#[derive(Clone)]
pub(super) struct Run<'a> {
    /// The element whose formatting the translated text is written with.
    pub(super) node: Node<'a>,
    pub(super) look: Rc<Look<'a>>,
    /// It records a tracked change of formatting, which should not spread to other words.
    pub(super) is_revised: bool,
}

pub(super) enum Item<'a> {
    Text(Cow<'a, str>, Run<'a>),
    /// Text without words that stays out of the segment.
    Aside(Cow<'a, str>, Run<'a>),
    Code(Code),
    Group(Group<'a>),
}

pub(super) struct Code {
    pub(super) role: Role,
    pub(super) label: &'static str,
    pub(super) markup: Markup,
    /// Nothing is seen of it, so it can step out of the middle of a word.
    is_marker: bool,
}

#[derive(Default)]
pub(super) struct Group<'a> {
    pub(super) label: &'static str,
    pub(super) opening: Markup,
    pub(super) items: Vec<Item<'a>>,
    pub(super) closing: Markup,
}

#[derive(Default)]
pub(super) struct Flow<'a> {
    current: Group<'a>,
    outer: Vec<Group<'a>>,
}

impl<'a> Flow<'a> {
    pub(super) fn push_text(&mut self, mut text: Cow<'a, str>, run: &Run<'a>) {
        let items = &mut self.current.items;
        if let [.., Item::Text(before, _), Item::Code(Code { is_marker: true, .. })] = &items[..]
            && before.ends_with(char::is_alphabetic)
            && text.starts_with(char::is_lowercase)
        {
            let (ending, rest) = text.split_at(text.find(|letter: char| !letter.is_alphabetic()).unwrap_or(text.len()));
            items.insert(items.len() - 1, Item::Text(ending.to_owned().into(), run.clone()));
            text = rest.to_owned().into();
        }
        items.extend((!text.is_empty()).then(|| Item::Text(text, run.clone())));
    }

    pub(super) fn push_code(&mut self, role: Role, label: &'static str, markup: Markup) {
        self.push(Code { role, label, markup, is_marker: false });
    }

    /// Adds one end of a bookmark, of a comment's range or the like.
    pub(super) fn push_marker(&mut self, label: &'static str, markup: Markup) {
        self.push(Code { role: Role::InOrder(CodeKind::Anchor), label, markup, is_marker: true });
    }

    /// Anchors that stand together are one code.
    fn push(&mut self, code: Code) {
        match self.current.items.last_mut() {
            Some(Item::Code(last)) if last.kind() == CodeKind::Anchor && code.kind() == CodeKind::Anchor => {
                last.absorb(code);
            }
            _ => self.current.items.push(Item::Code(code)),
        }
    }

    pub(super) fn open(&mut self, label: &'static str, opening: Markup) {
        self.outer.push(std::mem::replace(&mut self.current, Group { label, opening, ..Group::default() }));
    }

    /// A group without text is one code.
    pub(super) fn close(&mut self, closing: Markup) {
        let Some(outer) = self.outer.pop() else { return };
        let group = std::mem::replace(&mut self.current, outer);
        if group.items.iter().any(|item| !matches!(item, Item::Code(_))) {
            return self.current.items.push(Item::Group(Group { closing, ..group }));
        }
        let mut whole = Code { role: ANCHOR, label: group.label, markup: group.opening, is_marker: false };
        for item in group.items {
            if let Item::Code(code) = item {
                whole.absorb(code);
            }
        }
        whole.markup.extend(closing);
        self.push(whole);
    }

    pub(super) fn depth(&self) -> usize {
        self.outer.len()
    }

    pub(super) fn into_items(mut self) -> Vec<Item<'a>> {
        set_margins_aside(&mut self.current.items);
        self.current.items
    }
}

impl Code {
    fn kind(&self) -> CodeKind {
        match self.role {
            Role::Alone(kind) | Role::InOrder(kind) => kind,
            Role::Open | Role::Close => CodeKind::Pair,
        }
    }

    fn absorb(&mut self, next: Self) {
        let kind =
            if self.kind() == CodeKind::Anchor || next.kind().is_grammatical() { next.kind() } else { self.kind() };
        let is_ordered = matches!(self.role, Role::InOrder(_)) || matches!(next.role, Role::InOrder(_));
        self.role = if is_ordered { Role::InOrder(kind) } else { Role::Alone(kind) };
        if self.is_marker && !next.is_marker {
            (self.label, self.is_marker) = (next.label, false);
        }
        self.markup.extend(next.markup);
    }
}

/// The part that a field plays in its sentence, by what it last showed.
pub(super) fn field_role(result: &str) -> Role {
    let is_number = !result.is_empty() && result.bytes().all(|byte| byte.is_ascii_digit());
    if is_number { Role::Alone(CodeKind::Number) } else { WORD }
}

/// Keeps the numbers that tabs part from the words out of the segment, so that the entry `1.2 → Prices → 14`
/// in a table of contents is the same segment as its heading.
fn set_margins_aside(items: &mut [Item]) {
    let (Some(first), Some(last)) = (items.iter().position(Item::has_words), items.iter().rposition(Item::has_words))
    else {
        return;
    };
    let is_tab = |item: &Item| matches!(item, Item::Code(code) if code.label == TAB);
    let start = items[..first].iter().rposition(is_tab).unwrap_or(0);
    let end = items[last..].iter().position(is_tab).map_or(items.len(), |tab| last + tab);
    items[..start].iter_mut().for_each(Item::set_aside);
    items[end..].iter_mut().for_each(Item::set_aside);
    if let (true, Item::Group(group)) = (first == last, &mut items[first]) {
        set_margins_aside(&mut group.items);
    }
}

impl Item<'_> {
    fn has_words(&self) -> bool {
        match self {
            Self::Text(text, _) => has_words(text),
            Self::Group(group) => group.items.iter().any(Self::has_words),
            Self::Aside(..) | Self::Code(_) => false,
        }
    }

    fn set_aside(&mut self) {
        match self {
            Self::Text(text, run) => *self = Self::Aside(std::mem::take(text), run.clone()),
            Self::Code(code) if code.kind().is_grammatical() => code.role = Role::InOrder(CodeKind::Anchor),
            Self::Group(group) => group.items.iter_mut().for_each(Self::set_aside),
            Self::Aside(..) | Self::Code(_) => {}
        }
    }
}
