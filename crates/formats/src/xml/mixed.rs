//! Reads mixed content, text with elements in it, as one paragraph.

use std::borrow::Cow;

use tolka_text::CodeKind;
use tolka_text::message::Role;

use super::{Kind, Node};
use crate::inline::Inline;

/// How an element takes part in the paragraph around it, and what a translator is told that it is.
pub(crate) enum Inlining {
    /// Its text is part of the sentence, between a pair of codes.
    Pair(Cow<'static, str>),
    /// It is one code, whatever it holds.
    Whole(Role, Cow<'static, str>),
}

impl Inline {
    /// Adds a node. Write the translation with [`Inline::write`] and `escape_text`; CDATA comes out as escaped text.
    pub(crate) fn push_xml<'a>(&mut self, node: Node<'a>, classify: &mut impl FnMut(Node<'a>) -> Inlining) {
        match node.kind() {
            Kind::Text | Kind::CData => self.push_text(&node.text()),
            Kind::Entity => self.push_mark(Role::Alone(CodeKind::Word), node.raw().to_owned(), node.span()),
            Kind::Comment | Kind::Instruction => self.push_mark(Role::Alone(CodeKind::Anchor), "comment", node.span()),
            Kind::Element => match classify(node) {
                Inlining::Whole(role, label) => self.push_mark(role, label, node.span()),
                Inlining::Pair(label) if node.content().is_empty() => {
                    self.push_mark(Role::Alone(CodeKind::Anchor), label, node.span())
                }
                Inlining::Pair(label) => {
                    self.push_mark(Role::Open, label, node.start_tag());
                    node.children().for_each(|child| self.push_xml(child, classify));
                    self.push_mark(Role::Close, "", node.end_tag());
                }
            },
        }
    }
}
