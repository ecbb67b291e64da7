//! A paragraph as a flat list of pieces, and the fields among them.
//!
//! A field is no element. It is a `begin` mark, an instruction, perhaps a `separate` mark and the result last shown,
//! and an `end` mark, in any number of runs. Fields nest, and a table of contents spans paragraphs.

use std::collections::HashMap;

use super::runs::properties;
use crate::office::flow::Markup;
use crate::xml::Node;

/// Fields whose result is text of the document, rather than something that Word works out again.
const TRANSLATED_RESULTS: [(&str, &str); 3] =
    [("HYPERLINK", "link"), ("TOC", "table of contents"), ("FORMTEXT", "form field")];
/// Fields that repeat text from elsewhere in the document.
const REFERENCES: [&str; 2] = ["REF", "STYLEREF"];
const INVISIBLE: [&str; 5] = ["XE", "TC", "TA", "SET", "ADVANCE"];

#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    /// A run, and one of its children.
    InRun(Node<'a>, Node<'a>),
    /// An element between runs, taken whole.
    Whole(Node<'a>),
    /// The start or the end of an element around runs.
    Open(Node<'a>),
    Close(Node<'a>),
}

impl Piece<'_> {
    pub(super) fn add_to(self, markup: &mut Markup) {
        match self {
            Self::InRun(run, child) => {
                let head_end = properties(run).map_or(run.content().start, |properties| properties.span().end);
                markup.extend([run.span().start..head_end, child.span(), run.end_tag()]);
            }
            Self::Whole(node) => markup.push(node.span()),
            Self::Open(node) => markup.push(node.span().start..inner_span(node).start),
            Self::Close(node) => markup.push(inner_span(node).end..node.span().end),
        }
    }
}

pub(super) fn markup(pieces: &[Piece]) -> Markup {
    let mut markup = Markup::new();
    pieces.iter().for_each(|piece| piece.add_to(&mut markup));
    markup
}

/// What an element around runs holds, without its settings.
fn inner_span(node: Node) -> std::ops::Range<usize> {
    match (node.child("sdtContent"), node.elements().next().filter(|first| is_settings(*first))) {
        (Some(content), _) => content.content(),
        (None, Some(settings)) => settings.span().end..node.content().end,
        (None, None) => node.content(),
    }
}

pub(super) fn is_settings(node: Node) -> bool {
    matches!(node.local(), "customXmlPr" | "smartTagPr" | "fldData")
}

/// Where a field's other marks are among the pieces. A mark in another paragraph or element is out of reach.
#[derive(Default, Clone, Copy)]
pub(super) struct Field {
    pub(super) separator: Option<usize>,
    pub(super) end: Option<usize>,
}

/// The fields, by the index of their `begin` mark.
pub(super) fn find_fields(pieces: &[Piece]) -> HashMap<usize, Field> {
    let mut fields = HashMap::<usize, Field>::new();
    // Both hold indices of pieces; a field also has that of the element that it began in.
    let (mut open_fields, mut open_elements) = (Vec::new(), Vec::new());
    for (index, piece) in pieces.iter().enumerate() {
        let mark = match piece {
            Piece::InRun(_, child) if child.local() == "fldChar" => child.attribute("fldCharType"),
            Piece::Open(_) => {
                open_elements.push(index);
                continue;
            }
            Piece::Close(_) => {
                open_elements.pop();
                continue;
            }
            _ => continue,
        };
        let element = open_elements.last().copied();
        let reachable = open_fields.last().filter(|(_, began_in)| *began_in == element).map(|(begin, _)| *begin);
        let field = reachable.map(|begin| fields.entry(begin).or_default());
        match (mark.as_deref(), field) {
            (Some("begin"), _) => open_fields.push((index, element)),
            (Some("separate"), Some(field)) => field.separator = field.separator.or(Some(index)),
            (Some("end"), field) => {
                field.into_iter().for_each(|field| field.end = Some(index));
                open_fields.pop();
            }
            _ => {}
        }
    }
    fields
}

pub(super) enum FieldKind {
    /// With its label.
    Translated(&'static str),
    Reference,
    Invisible,
    CheckBox,
    Computed,
}

impl FieldKind {
    pub(super) fn of(instruction: &str) -> Self {
        let name = instruction.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty());
        let is_named = |candidate: &str| name.is_some_and(|name| name.eq_ignore_ascii_case(candidate));
        match TRANSLATED_RESULTS.iter().find(|(name, _)| is_named(name)) {
            Some((_, label)) => Self::Translated(label),
            None if INVISIBLE.into_iter().any(is_named) => Self::Invisible,
            None if REFERENCES.into_iter().any(is_named) => Self::Reference,
            None if is_named("FORMCHECKBOX") => Self::CheckBox,
            None => Self::Computed,
        }
    }
}

/// Those children of runs that have this name.
pub(super) fn named<'a>(pieces: &[Piece<'a>], name: &str) -> Vec<Node<'a>> {
    let children = pieces.iter().filter_map(|piece| match piece {
        Piece::InRun(_, child) if child.local() == name => Some(*child),
        _ => None,
    });
    children.collect()
}

pub(super) fn text_of(nodes: &[Node]) -> String {
    nodes.iter().map(|node| node.text()).collect()
}
