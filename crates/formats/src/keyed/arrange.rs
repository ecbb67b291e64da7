//! Turns changes to a group's entries into edits, with the separators and the white space that they need.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::indent::{self, Indent};
use super::layout::Group;
use super::tree::{Node, Tree};
use crate::splice::Splice;

type Removes<'a> = &'a dyn Fn(&[String]) -> bool;

/// The file that entries are taken from, with all other entries edited out of it.
pub(super) struct Donor<'a> {
    tree: &'a Tree,
    pruned: Splice<'a>,
    /// The keys to take, and the groups that hold them.
    wanted: HashSet<&'a [String]>,
    unit: &'a str,
    reindents: bool,
}

impl<'a> Donor<'a> {
    pub(super) fn new(text: &'a str, tree: &'a Tree, keys: &HashSet<&'a [String]>, reindents: bool) -> Self {
        let mut pruned = Splice::new(text, false);
        Arranger { tree, donor: None }.apply(&mut pruned, &|key| !keys.contains(key));
        let wanted = keys.iter().flat_map(|key| (0..=key.len()).map(|depth| &key[..depth])).collect();
        Self { tree, pruned, wanted, unit: indent::unit(text), reindents }
    }

    /// A replaced entry keeps the comments that it had, and the wrapping of what has not changed.
    fn replace(&self, old: Node, new: Node, indent: Indent, splice: &mut Splice) {
        let body = |file: &Splice, node: Node| file.span_of(indent::after_comments(&file.text()[node.span()]));
        let mut parts: Vec<_> = old.values().iter().cloned().zip(new.values().iter().cloned()).collect();
        let text = parts.pop().unwrap_or_else(|| (body(splice, old), body(&self.pruned, new)));
        let unwrapped = |text: &str| text.replace(['"', ' ', '\r', '\n'], "");
        parts
            .retain(|(old, new)| unwrapped(&splice.text()[old.clone()]) != unwrapped(&self.pruned.text()[new.clone()]));
        for (replaced, taken) in parts.into_iter().chain([text]) {
            splice.replace(replaced, self.take(new, taken, indent, splice.newline()));
        }
    }

    /// Copies a `span` within a node.
    fn take(&self, node: Node, span: Range<usize>, to: Indent, newline: &str) -> String {
        let mut text = String::new();
        self.pruned.copy(span, &mut text);
        let base = self.pruned.indent_before(node.span().start).filter(|_| self.reindents);
        indent::shift(&text, base.map_or(to, |base| Indent { base, unit: self.unit }), to, newline)
    }
}

pub(super) struct Arranger<'a> {
    pub(super) tree: &'a Tree,
    pub(super) donor: Option<&'a Donor<'a>>,
}

/// One of a group's children, and what becomes of it.
struct Slot<'a> {
    span: Range<usize>,
    /// Where the separator after it is.
    separator: Option<Range<usize>>,
    stays: bool,
    followers: Vec<Node<'a>>,
}

/// How a group lays out its children.
struct Style<'a> {
    indent: Indent<'a>,
    /// The white space between two children.
    gap: String,
    separator: &'static str,
    has_trailing_separator: bool,
}

impl<'a> Arranger<'a> {
    pub(super) fn apply(&self, splice: &mut Splice, removes: Removes) {
        let unit = indent::unit(splice.text());
        if let Some(root) = self.tree.find(&[]).next() {
            self.arrange(root, unit, splice, removes);
        }
    }

    /// Edits a group, and says whether it is still needed.
    fn arrange(&self, node: Node<'a>, unit: &str, splice: &mut Splice, removes: Removes) -> bool {
        let Some(group) = node.group() else { return !removes(node.path()) };
        let children: Vec<_> = node.children().collect();
        let mut slots: Vec<_> = children.iter().map(|child| Slot::new(*child, group, splice.text())).collect();
        let style = self.style(node, group, &slots, unit, splice);
        for (slot, child) in slots.iter_mut().zip(&children) {
            slot.stays = self.arrange(*child, unit, splice, removes);
        }
        let leaders = self.take_from_donor(node, &children, &mut slots, &style, splice);
        let is_needed = slots.is_empty() || !leaders.is_empty() || slots.iter().any(|slot| slot.stays);
        if is_needed || node.path().is_empty() {
            self.write(node, group, &mut slots, &leaders, &style, splice);
        }
        is_needed
    }

    /// Replaces the entries that exist, and queues the others behind their neighbours. Gives those that come first.
    fn take_from_donor(
        &self,
        group: Node,
        children: &[Node],
        slots: &mut [Slot<'a>],
        style: &Style,
        splice: &mut Splice,
    ) -> Vec<Node<'a>> {
        let mut leaders = Vec::new();
        let is_last_of_its_name =
            self.tree.find(group.path()).next_back().is_some_and(|last| last.index == group.index);
        let Some(donor) = self.donor.filter(|donor| donor.wanted.contains(group.path()) && is_last_of_its_name) else {
            return leaders;
        };
        let slot_of: HashMap<_, _> = children.iter().enumerate().map(|(slot, child)| (child.index, slot)).collect();
        let (mut anchor, mut replaced) = (None, HashMap::<_, usize>::new());
        for offered in donor.tree.find(group.path()).flat_map(Node::children) {
            let existing: Vec<_> =
                self.tree.find(offered.path()).filter_map(|node| slot_of.get(&node.index).copied()).collect();
            if !donor.wanted.contains(offered.path()) || (offered.group().is_some() && !existing.is_empty()) {
                anchor = existing.into_iter().rfind(|&slot| slots[slot].stays).or(anchor);
            } else if let Some(&slot) = replaced.get(offered.path()) {
                slots[slot].followers.push(offered);
            } else if let Some(&first) = existing.first() {
                donor.replace(children[first], offered, style.indent, splice);
                existing.iter().for_each(|&slot| slots[slot].stays = slot == first);
                replaced.insert(offered.path(), first);
                anchor = Some(first);
            } else {
                anchor.map_or(&mut leaders, |slot| &mut slots[slot].followers).push(offered);
            }
        }
        leaders
    }

    fn style<'t>(&'t self, node: Node, group: &Group, slots: &[Slot], unit: &'t str, splice: &Splice<'t>) -> Style<'t> {
        let text = splice.text();
        let model = self.donor.and_then(|donor| Some((donor, donor.tree.find(node.path()).next()?.children().last()?)));
        let model_indent = model.and_then(|(donor, child)| donor.pruned.indent_before(child.span().start));
        let is_spaced = match slots {
            [] | [_] => {
                model.is_some_and(|(donor, child)| indent::breaks_before(donor.pruned.text(), child.span().start) > 1)
            }
            [_, rest @ ..] => rest.iter().all(|slot| indent::breaks_before(text, slot.span.start) > 1),
        };
        let own_indent = slots.last().and_then(|slot| splice.indent_before(slot.span.start));
        let base = if slots.is_empty() { model_indent } else { own_indent };
        let gap = base.map_or(" ".to_owned(), |base| splice.newline().repeat(1 + usize::from(is_spaced)) + base);
        let has_trailing_separator = slots.last().is_some_and(|slot| slot.separator.is_some());
        Style {
            indent: Indent { base: base.unwrap_or_default(), unit },
            gap,
            separator: group.separator,
            has_trailing_separator,
        }
    }

    fn write(
        &self,
        node: Node,
        group: &Group,
        slots: &mut [Slot],
        leaders: &[Node],
        style: &Style,
        splice: &mut Splice,
    ) {
        let (text, newline) = (splice.text(), splice.newline());
        let join = |nodes: &[Node]| {
            let texts = self
                .donor
                .into_iter()
                .flat_map(|donor| nodes.iter().map(move |node| donor.take(*node, node.span(), style.indent, newline)));
            texts.collect::<Vec<_>>().join(&[style.separator, &style.gap].concat())
        };
        if !leaders.is_empty() {
            match (slots.iter().position(|slot| slot.stays), slots.first_mut()) {
                (Some(first), _) => {
                    splice.insert(slots[first].span.start, [&join(leaders), style.separator, &style.gap].concat())
                }
                (None, Some(slot)) => {
                    slot.stays = true;
                    splice.replace(slot.span.clone(), join(leaders));
                }
                (None, None) => {
                    let at = text[..group.end_of_body].trim_end().len();
                    let is_on_lines = style.gap.starts_with(newline);
                    let is_followed = !text[at..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
                    let own_indent = splice.indent_before(node.span().start).unwrap_or_default();
                    let before = if at > 0 && is_on_lines { &style.gap } else { "" };
                    let after = if is_on_lines && is_followed { [newline, own_indent].concat() } else { String::new() };
                    splice.insert(at, [before, &join(leaders), &after].concat());
                }
            }
        }
        let last = slots.iter().rposition(|slot| slot.stays);
        for (index, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.stays) {
            let ending = if Some(index) != last || style.has_trailing_separator { style.separator } else { "" };
            match (&slot.separator, if slot.followers.is_empty() { ending } else { style.separator }) {
                (Some(separator), "") => splice.delete(separator.clone()),
                (None, needed) if !needed.is_empty() => splice.insert(slot.span.end, needed),
                _ => {}
            }
            if !slot.followers.is_empty() {
                let reach = slots.get(index + 1).map_or(text.len(), |next| next.span.start);
                splice.insert(slot.end(text, reach), [&style.gap, &join(&slot.followers), ending].concat());
            }
        }
        remove(slots, node.span().end, splice);
    }
}

/// Deletes the slots that do not stay, each run of them with the white space on one side.
fn remove(slots: &[Slot], end_of_group: usize, splice: &mut Splice) {
    let text = splice.text();
    let end_of =
        |index: usize| slots[index].end(text, slots.get(index + 1).map_or(end_of_group, |next| next.span.start));
    let touches_next =
        |index: usize| slots.get(index + 1).is_some_and(|next| text[end_of(index)..next.span.start].trim().is_empty());
    let mut start = None;
    for (index, slot) in slots.iter().enumerate().filter(|(_, slot)| !slot.stays) {
        let (first, from) = *start.get_or_insert((index, slot.span.start));
        let next = slots.get(index + 1).filter(|_| touches_next(index));
        if next.is_some_and(|next| !next.stays) {
            continue;
        }
        start = None;
        // The wider gap stays, since it may set off a section.
        match next.filter(|next| {
            first == 0 || indent::breaks_before(text, from) > indent::breaks_before(text, next.span.start)
        }) {
            Some(next) => splice.delete(from..next.span.start),
            None => {
                // Spaces at the end of the entry before may be part of its text.
                let before =
                    slots[..first].last().map_or("", |slot| text[..slot.span.end].trim_end_matches(['\r', '\n']));
                splice.delete(text[..from].trim_end().len().max(before.len())..end_of(index));
            }
        }
    }
}

impl Slot<'_> {
    fn new(node: Node, group: &Group, text: &str) -> Self {
        let rest = text[node.span().end..].trim_start();
        let at = text.len() - rest.len();
        let has_separator = !group.separator.is_empty() && rest.starts_with(group.separator);
        Self {
            span: node.span(),
            separator: has_separator.then(|| at..at + group.separator.len()),
            stays: true,
            followers: Vec::new(),
        }
    }

    /// The end of its separator, or of a comment on the same line that ends within `reach`.
    fn end(&self, text: &str, reach: usize) -> usize {
        let end = self.separator.as_ref().map_or(self.span.end, |separator| separator.end);
        let rest = text[end..].trim_start_matches([' ', '\t']);
        indent::comment(rest)
            .map(|length| text.len() - rest.len() + length)
            .filter(|&after| after <= reach)
            .unwrap_or(end)
    }
}
