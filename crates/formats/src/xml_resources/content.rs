//! Reads and writes the content of an element, in the ways that several XML formats share.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::CodeKind;
use tolka_text::message::{Part, Role};

use crate::inline::Inline;
use crate::splice::Splice;
use crate::xml::{Inlining, Kind, Node, escape_text};

impl Node<'_> {
    pub(super) fn is_blank_text(self) -> bool {
        self.kind() == Kind::Text && self.raw().trim_ascii().is_empty()
    }

    /// Whether it has nothing in it but white space.
    pub(crate) fn is_blank(self) -> bool {
        self.children().all(Self::is_blank_text)
    }
}

/// The content of an element as a paragraph in which each child element is a pair of codes.
pub(super) fn read(node: Node) -> Inline {
    let mut inline = Inline::default();
    for child in node.children() {
        inline.push_xml(child, &mut |element| Inlining::Pair(element.name().to_owned().into()));
    }
    inline
}

/// The XML for a translation of `node`.
pub(super) fn write(node: Node, inline: &Inline, parts: &[Part], splice: &Splice) -> String {
    write_with(node.children(), |escape| inline.write(parts, splice, escape))
}

/// Gives `write` the escaping to use in place of `nodes`. One CDATA section stays one.
pub(super) fn write_with<'a>(
    nodes: impl Iterator<Item = Node<'a>>,
    write: impl FnOnce(fn(&str, &mut String)) -> String,
) -> String {
    let mut filled = nodes.filter(|node| !node.is_blank_text());
    if !(filled.next().is_some_and(|node| node.kind() == Kind::CData) && filled.next().is_none()) {
        return write(escape_text);
    }
    let text = write(|text, out| out.push_str(text)).replace("]]>", "]]]]><![CDATA[>");
    let (body, indent) = (text.trim_ascii(), text.len() - text.trim_ascii_start().len());
    format!("{}<![CDATA[{body}]]>{}", &text[..indent], &text[indent + body.len()..])
}

/// Whether the line breaks in a text come from the layout of the file, rather than being meant for the reader.
pub(super) fn is_wrapped(text: &str) -> bool {
    let text = text.trim_ascii().as_bytes();
    let mut continued = memchr::memchr_iter(b'\n', text).map(|end| &text[end + 1..]).peekable();
    continued.peek().is_some() && continued.all(|line| line.starts_with(b"  ") || line.starts_with(b"\t"))
}

/// A line break and the indent of `node`, or nothing if it does not start a line.
pub(super) fn break_before(node: Node, splice: &Splice) -> String {
    splice.indent_before(node.span().start).map(|indent| [splice.newline(), indent].concat()).unwrap_or_default()
}

/// The role of an element that stands for `original`, which may be a printf argument.
pub(super) fn placeholder_role(original: &str) -> Role {
    let is_argument = original.starts_with('%');
    let kind = if is_argument && original.ends_with(['d', 'f']) { CodeKind::Number } else { CodeKind::Word };
    if is_argument && !original.contains(['$', '{', '(']) { Role::InOrder(kind) } else { Role::Alone(kind) }
}

/// An element, and the comment that stands directly above it.
pub(super) struct Commented<'a> {
    pub(super) node: Node<'a>,
    pub(super) comment: Option<Cow<'a, str>>,
    /// With the comment.
    pub(super) span: Range<usize>,
}

pub(super) fn commented_elements<'a>(parent: Node<'a>) -> impl Iterator<Item = Commented<'a>> {
    let (mut comment, mut starts_line) = (None::<Node>, false);
    parent.children().filter_map(move |node| {
        let breaks = if node.kind() == Kind::Text { line_breaks(node.raw()) } else { 0 };
        let follows_break = std::mem::replace(&mut starts_line, breaks > 0);
        match node.kind() {
            Kind::Element => {
                let comment = comment.take();
                let span = comment.unwrap_or(node).span().start..node.span().end;
                return Some(Commented { node, comment: comment.map(Node::text), span });
            }
            // One that starts with a tag is an entry that was commented out.
            Kind::Comment => comment = (follows_break && !node.text().trim_start().starts_with('<')).then_some(node),
            _ if breaks > 1 => comment = None,
            _ => {}
        }
        None
    })
}

fn line_breaks(text: &str) -> usize {
    let count = |end: u8| text.bytes().filter(|&byte| byte == end).count();
    Some(count(b'\n')).filter(|&count| count > 0).unwrap_or_else(|| count(b'\r'))
}

/// The number after one of the `labels` in a developer's note, as in `[CHAR LIMIT=20]`.
pub(super) fn length_limit(note: &str, labels: &[&str]) -> Option<usize> {
    let label = labels.iter().find(|label| note.contains(**label))?;
    let rest = note.split_once(label)?.1.trim_start_matches([' ', '=', ':']);
    rest[..rest.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}
