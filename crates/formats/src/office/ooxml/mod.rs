//! What Word, PowerPoint and Excel files have in common. Elements are known by their local names, which are the
//! same in Transitional and Strict files.

mod chart_data;
mod drawing;
mod parts;
mod rich_text;
mod shrink;
mod template;

pub(super) use chart_data::update_chart_data;
pub(crate) use drawing::Drawing;
pub(crate) use parts::{Parts, Relationship};
pub(crate) use rich_text::RichText;
pub(super) use template::Template;

use crate::splice::Splice;
use crate::xml::Node;

/// Adds a child where the schema wants it: after those of its `predecessors` that are there.
pub(crate) fn insert_child(parent: Node, predecessors: &[&str], xml: String, splice: &mut Splice) {
    match parent.elements().filter(|child| predecessors.contains(&child.local())).last() {
        Some(predecessor) => splice.insert(predecessor.span().end, xml),
        None if parent.end_tag().is_empty() => parent.set_content(splice, xml),
        None => splice.insert(parent.content().start, xml),
    }
}

/// The element at a path of local names.
pub(super) fn find<'a>(node: Node<'a>, path: &[&str]) -> Option<Node<'a>> {
    path.iter().try_fold(node, |node, name| node.child(name))
}

pub(super) fn number(node: Node, attribute: &str) -> Option<f64> {
    node.attribute(attribute)?.parse().ok().filter(|number: &f64| number.is_finite())
}

pub(super) fn is_true(node: Node, attribute: &str) -> bool {
    node.attribute(attribute).is_some_and(|value| value == "1" || value == "true")
}
