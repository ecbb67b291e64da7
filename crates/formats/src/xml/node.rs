//! Reads a node: its name, its attributes, its relatives and its text.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::escape::unescape;
use quick_xml::events::attributes::Attributes;

use super::document::{Document, NO_PARENT, Record};
use crate::splice::{span_within, with_line_feeds};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Element,
    /// With its character references and predefined entities.
    Text,
    CData,
    /// A reference to an entity of the document type, which stays unresolved.
    Entity,
    Comment,
    Instruction,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    document: &'a Document<'a>,
    index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    pub(super) fn new(document: &'a Document<'a>, index: usize) -> Self {
        Self { document, index }
    }

    #[inline]
    fn record(self) -> &'a Record {
        &self.document.records[self.index]
    }

    #[inline]
    pub(crate) fn kind(self) -> Kind {
        self.record().kind
    }

    /// The name with its prefix; empty for what is not an element.
    #[inline]
    pub(crate) fn name(self) -> &'a str {
        self.document.text.get(self.record().name()).unwrap_or_default()
    }

    /// The name without its prefix.
    #[inline]
    pub(crate) fn local(self) -> &'a str {
        self.document.text.get(self.record().local()).unwrap_or_default()
    }

    #[inline]
    fn is_named(self, local: &str) -> bool {
        self.record().local().len() == local.len() && self.local() == local
    }

    /// `w:` for `w:p`, to make new elements in the same namespace.
    pub(crate) fn prefix(self) -> &'a str {
        &self.name()[..self.record().prefix_length.into()]
    }

    /// The whole node.
    #[inline]
    pub(crate) fn span(self) -> Range<usize> {
        self.record().start as usize..self.record().end as usize
    }

    /// What is between its tags or delimiters.
    #[inline]
    pub(crate) fn content(self) -> Range<usize> {
        self.record().content_start as usize..self.record().content_end as usize
    }

    pub(crate) fn start_tag(self) -> Range<usize> {
        self.span().start..self.content().start
    }

    /// Empty for `<br/>`.
    pub(crate) fn end_tag(self) -> Range<usize> {
        self.content().end..self.span().end
    }

    /// The node as it stands in the file.
    pub(crate) fn raw(self) -> &'a str {
        &self.document.text[self.span()]
    }

    pub(crate) fn parent(self) -> Option<Self> {
        (self.record().parent != NO_PARENT).then(|| Self::new(self.document, self.record().parent as usize))
    }

    /// From the parent outwards.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub(crate) fn next_sibling(self) -> Option<Self> {
        let next = self.record().after as usize;
        self.document
            .records
            .get(next)
            .filter(|record| record.parent == self.record().parent)
            .map(|_| Self::new(self.document, next))
    }

    /// Nodes of every kind.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        let (mut next, after) = (self.index + 1, self.record().after as usize);
        std::iter::from_fn(move || {
            let child = (next < after).then(|| Self::new(self.document, next))?;
            next = child.record().after as usize;
            Some(child)
        })
    }

    /// The children that are elements.
    pub(crate) fn elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(|node| node.kind() == Kind::Element)
    }

    /// The first child with this local name.
    pub(crate) fn child(self, local: &str) -> Option<Self> {
        self.children().find(|node| node.is_named(local))
    }

    /// The children with this local name.
    pub(crate) fn children_named(self, local: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |node| node.is_named(local))
    }

    /// Nodes of every kind, in document order, without the node itself.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.record().after as usize).map(move |index| Self::new(self.document, index))
    }

    /// Each attribute's name with its prefix, and the span of its value inside the quotes.
    pub(crate) fn attributes(self) -> impl Iterator<Item = (&'a str, Range<usize>)> {
        let text = self.document.text;
        let tag =
            if self.kind() == Kind::Element { &text[self.span().start + 1..self.content().start - 1] } else { "" };
        let tag = if self.end_tag().is_empty() { tag.strip_suffix('/').unwrap_or(tag) } else { tag };
        let mut attributes = Attributes::new(tag, self.name().len());
        attributes.with_checks(false);
        attributes.flatten().map(move |attribute| (attribute.key.0, span_within(text, &attribute.value)))
    }

    /// Most attributes that are asked for are absent, which a search shows sooner than parsing does.
    #[inline]
    pub(super) fn may_have(self, name: &str) -> bool {
        let tag = self.document.text.as_bytes().get(self.record().name().end..self.content().start).unwrap_or_default();
        let ends_name = |sign: usize| tag[..sign].trim_ascii_end().ends_with(name.as_bytes());
        tag.len() > name.len() + 3 && memchr::memchr_iter(b'=', tag).any(ends_name)
    }

    /// `xml:lang` matches that name alone; `val` also matches `w:val`, if there is no plain `val`.
    pub(crate) fn attribute_span(self, name: &str) -> Option<Range<usize>> {
        if !self.may_have(name) {
            return None;
        }
        let mut prefixed = None;
        for (candidate, span) in self.attributes() {
            if candidate == name {
                return Some(span);
            }
            if prefixed.is_none() && without_prefix(candidate) == name && !candidate.starts_with("xmlns:") {
                prefixed = Some(span);
            }
        }
        prefixed
    }

    /// The decoded value of an attribute, found as by [`Self::attribute_span`].
    #[inline]
    pub(crate) fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        self.attribute_span(name).map(|span| decode(&self.document.text[span], true))
    }

    /// The decoded text of this node and all within it, with `\n` for line ends.
    pub(crate) fn text(self) -> Cow<'a, str> {
        if self.kind() != Kind::Element {
            return decode(&self.document.text[self.content()], self.kind() == Kind::Text);
        }
        let texts = self.descendants().filter(|node| matches!(node.kind(), Kind::Text | Kind::CData));
        texts.map(Self::text).reduce(|all, text| all + text).unwrap_or_default()
    }
}

fn without_prefix(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

fn decode(raw: &str, has_references: bool) -> Cow<'_, str> {
    if memchr::memchr2(b'&', b'\r', raw.as_bytes()).is_none() {
        return raw.into();
    }
    if raw.contains('\r') {
        return decode(&with_line_feeds(raw), has_references).into_owned().into();
    }
    (has_references && raw.contains('&')).then(|| unescape(raw).ok()).flatten().unwrap_or(raw.into())
}
