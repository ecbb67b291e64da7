//! XLIFF's inline elements, of both versions, as codes.

use std::borrow::Cow;

use tolka_text::CodeKind;
use tolka_text::message::Role;

use crate::inline::Inline;
use crate::xml::{Inlining, Kind, Node};
use crate::xml_resources::content::placeholder_role;

/// The attributes that may say what an element stands for, the most telling first.
const DESCRIPTIONS: [&str; 7] = ["equiv-text", "disp", "dispStart", "equiv", "equivStart", "ctype", "subType"];

pub(super) fn read(node: Node) -> Inline {
    let mut inline = Inline::default();
    push_children(node, &mut inline);
    inline
}

fn push_children(parent: Node, inline: &mut Inline) {
    if parent.elements().next().is_none() {
        return parent.children().for_each(|node| push_whole(node, inline));
    }
    let children: Vec<_> = parent.children().collect();
    let partners = find_partners(&children);
    let mut resume = 0;
    for (index, &node) in children.iter().enumerate() {
        match (node.local(), partners[index]) {
            _ if index < resume => {}
            ("sm", Some(end)) if is_protected(node) => {
                let text: String = children[index..end].iter().map(|node| node.text()).collect();
                inline.push_mark(Role::Alone(CodeKind::Word), text, node.span().start..children[end].span().end);
                resume = end + 1;
            }
            (_, Some(end)) if end > index => inline.push_mark(Role::Open, label(node), node.span()),
            (_, Some(_)) => inline.push_mark(Role::Close, "", node.span()),
            ("g" | "pc" | "mrk", None) if !is_protected(node) && !node.content().is_empty() => {
                inline.push_mark(Role::Open, label(node), node.start_tag());
                push_children(node, inline);
                inline.push_mark(Role::Close, "", node.end_tag());
            }
            _ => push_whole(node, inline),
        }
    }
}

fn push_whole(node: Node, inline: &mut Inline) {
    inline.push_xml(node, &mut |node| Inlining::Whole(role(node), label(node).into()));
}

fn is_protected(node: Node) -> bool {
    node.attribute("translate").is_some_and(|value| value == "no")
        || node.attribute("mtype").is_some_and(|value| value == "protected")
}

/// For an element that starts or ends a span of its siblings: whether it starts it, and what the span is called.
fn span_edge(node: Node) -> Option<(bool, Cow<str>)> {
    let id = || node.attribute("rid").or_else(|| node.attribute("id"));
    match node.local() {
        "bpt" | "bx" | "sc" | "sm" => Some((true, id()?)),
        "ept" | "ex" | "ec" | "em" => Some((false, node.attribute("startRef").or_else(id)?)),
        // Angular's START_LINK_1 is closed by CLOSE_LINK.
        "x" => {
            let id = id()?;
            let (edge, name) = id.split_once('_').filter(|(edge, _)| ["START", "CLOSE"].contains(edge))?;
            let name = name.rsplit_once('_').filter(|(_, n)| n.parse::<u32>().is_ok()).map_or(name, |(name, _)| name);
            Some((edge == "START", name.to_owned().into()))
        }
        _ => None,
    }
}

/// For each node, the other end of its span, if the spans nest.
fn find_partners(nodes: &[Node]) -> Vec<Option<usize>> {
    let (mut partners, mut open) = (vec![None; nodes.len()], Vec::new());
    for (index, (starts, name)) in nodes.iter().enumerate().filter_map(|(at, node)| Some((at, span_edge(*node)?))) {
        if starts {
            open.push((index, name));
        } else if let Some((start, _)) = open.pop_if(|(_, open_name)| *open_name == name) {
            (partners[start], partners[index]) = (Some(index), Some(start));
        }
    }
    partners
}

fn role(node: Node) -> Role {
    let kind = ["ctype", "subType", "type"].iter().find_map(|name| node.attribute(name)).unwrap_or_default();
    match (node.local(), &*kind) {
        (_, "lb" | "pb" | "xlf:lb" | "xlf:pb") | ("cp", _) => Role::Alone(CodeKind::Break),
        (_, "image") => Role::Alone(CodeKind::Anchor),
        ("g" | "pc" | "mrk", _) if node.content().is_empty() => Role::Alone(CodeKind::Anchor),
        (name, _) if name == "it" || span_edge(node).is_some() => Role::InOrder(CodeKind::Anchor),
        _ => placeholder_role(&label(node)),
    }
}

fn label(node: Node) -> String {
    let holds_code = !matches!(node.local(), "g" | "pc" | "mrk") || is_protected(node);
    let code = (holds_code && node.kind() == Kind::Element).then(|| node.text());
    let described = DESCRIPTIONS.iter().chain(&["mtype", "type"]).filter_map(|name| node.attribute(name));
    let fallback = if holds_code { "placeholder" } else { "formatting" };
    code.into_iter().chain(described).find(|label| !label.is_empty()).map_or(fallback.to_owned(), Cow::into_owned)
}
