//! Writes changed and new cells into a sheet, splitting the runs of equal cells and rows that they fall in.

use std::ops::Range;

use super::read::{COLUMNS_REPEATED, ROWS_REPEATED, RowOrigin, cells, members, paragraphs, repeats, runs};
use crate::splice::Splice;
use crate::tables::table::Table;
use crate::tables::walk::{Change, Content};
use crate::xml::{Node, escape_text};

type SheetChange<'t, 'a> = Change<'t, 'a, RowOrigin<'a>, Node<'a>, String>;

/// An element without its count: the start tag up to its `>`, and what is between the tags.
#[derive(Clone, PartialEq)]
struct Element {
    start: String,
    content: String,
}

pub(super) fn sheet(sheet: Node, table: &Table<RowOrigin, Node>, changes: Vec<SheetChange>, splice: &mut Splice) {
    if !changes.is_empty() {
        add_columns(sheet, table, splice);
    }
    let mut changes = changes.into_iter().peekable();
    while let Some((node, _)) = changes.peek().map(|change| change.row.origin) {
        let mut variants = Vec::new();
        while let Some(origin) = changes.peek().map(|change| change.row.origin).filter(|origin| origin.0 == node) {
            let in_row = std::iter::from_fn(|| changes.next_if(|change| change.row.origin == origin)).collect();
            let edits = row_edits(node, in_row, splice);
            if repeats(node, ROWS_REPEATED) == 1 {
                edits.into_iter().for_each(|(span, xml)| splice.replace(span, xml));
            } else {
                let content = with_edits(node.content(), edits, splice);
                variants.push((origin.1, Element { start: start_tag(node, &[ROWS_REPEATED], splice), content }));
            }
        }
        if !variants.is_empty() {
            let xml = split_run(node, ROWS_REPEATED, variants, splice);
            splice.replace(node.span(), xml);
        }
    }
}

fn row_edits(row: Node, changes: Vec<SheetChange>, splice: &Splice) -> Vec<(Range<usize>, String)> {
    let (mut edits, mut width) = (Vec::new(), 0);
    let mut changes = changes.into_iter().peekable();
    for (first, count, node) in runs(cells(row), COLUMNS_REPEATED) {
        width = first + count;
        let in_run = std::iter::from_fn(|| changes.next_if(|change| change.column < width));
        let variants: Vec<_> = in_run.map(|change| (change.column - first, cell(Some(node), change, splice))).collect();
        if !variants.is_empty() {
            edits.push((node.span(), split_run(node, COLUMNS_REPEATED, variants, splice)));
        }
    }
    let (name, mut added) = (format!("{}table-cell", row.prefix()), String::new());
    for change in changes {
        let empty = Element { start: format!("<{name}"), content: String::new() };
        empty.write(row, &name, COLUMNS_REPEATED, change.column - width, &mut added);
        width = change.column + 1;
        cell(None, change, splice).write(row, &name, COLUMNS_REPEATED, 1, &mut added);
    }
    edits.extend((!added.is_empty()).then(|| (row.content().end..row.content().end, added)));
    edits
}

/// The cell that takes the place of `existing`, which keeps its comment and its shapes.
fn cell(existing: Option<Node>, change: SheetChange, splice: &Splice) -> Element {
    let model = change.row.cells[0].origin;
    let source = change.source.map_or(model, |source| source.origin);
    let xml = match change.content {
        Content::Translation(xml) => xml,
        Content::Heading(text) => {
            let name = paragraphs(source).next().map_or("text:p", Node::name);
            let mut xml = format!("<{name}>");
            escape_text(&text, &mut xml);
            xml + "</" + name + ">"
        }
    };
    // A stored value would be shown instead of the text.
    let mut start = existing.map_or_else(
        || format!("<{}table-cell", source.prefix()),
        |node| start_tag(node, &[COLUMNS_REPEATED, "string-value"], splice),
    );
    for (name, value) in source.attributes().filter(|_| change.source.is_some()) {
        let is_missing = existing.is_none_or(|node| node.attribute_span(name).is_none());
        if is_missing && (name.ends_with(":style-name") || name.ends_with(":value-type")) {
            start.extend([" ", &splice.text()[splice.span_of(name).start..=value.end]]);
        }
    }
    let content = existing.map_or_else(String::new, |node| {
        with_edits(node.content(), paragraphs(node).map(|paragraph| (paragraph.span(), String::new())), splice)
    });
    Element { start, content: content + &xml }
}

/// Gives each new column the width of its source.
fn add_columns(sheet: Node, table: &Table<RowOrigin, Node>, splice: &mut Splice) {
    let declared: Vec<_> = runs(members(sheet, "table-column"), COLUMNS_REPEATED).collect();
    let like = |source: usize| {
        let (_, _, model) = declared.iter().find(|(first, count, _)| source < first + count)?;
        Some(Element { start: start_tag(*model, &[COLUMNS_REPEATED], splice), content: String::new() })
    };
    let new = table.routes.iter().flatten().filter(|route| route.destination >= table.columns.len());
    let mut new = new
        .filter_map(|route| Some((route.destination, like(route.source)?)))
        .collect::<Vec<_>>()
        .into_iter()
        .peekable();
    for &(first, count, node) in &declared {
        let in_run = std::iter::from_fn(|| new.next_if(|(column, _)| *column < first + count));
        let variants: Vec<_> = in_run.map(|(column, element)| (column - first, element)).collect();
        if !variants.is_empty() {
            let xml = split_run(node, COLUMNS_REPEATED, variants, splice);
            splice.replace(node.span(), xml);
        }
    }
    let Some(&(first, count, last)) = declared.last() else { return };
    let (mut width, mut added) = (first + count, String::new());
    for (column, element) in new {
        element.write(last, last.name(), COLUMNS_REPEATED, column + 1 - width, &mut added);
        width = column + 1;
    }
    splice.insert(last.span().end, added);
}

/// Writes a run again with other elements at some offsets, which are in order. Equal neighbours stay one element.
fn split_run(node: Node, attribute: &str, variants: Vec<(usize, Element)>, splice: &Splice) -> String {
    let original =
        || Element { start: start_tag(node, &[attribute], splice), content: with_edits(node.content(), [], splice) };
    let (mut pieces, mut at) = (Vec::<(Element, usize)>::new(), 0);
    for (offset, element) in variants {
        pieces.extend((offset > at).then(|| (original(), offset - at)));
        match pieces.last_mut().filter(|(last, _)| *last == element) {
            Some((_, count)) => *count += 1,
            None => pieces.push((element, 1)),
        }
        at = offset + 1;
    }
    let count = repeats(node, attribute);
    pieces.extend((count > at).then(|| (original(), count - at)));
    let mut xml = String::new();
    pieces.iter().for_each(|(element, count)| element.write(node, node.name(), attribute, *count, &mut xml));
    xml
}

impl Element {
    /// `neighbour` is any element in the table namespace.
    fn write(&self, neighbour: Node, name: &str, attribute: &str, count: usize, out: &mut String) {
        let counted = if count > 1 { format!(" {}{attribute}=\"{count}\"", neighbour.prefix()) } else { String::new() };
        match (count, self.content.is_empty()) {
            (0, _) => {}
            (_, true) => out.extend([&self.start, &counted, "/>"]),
            (_, false) => out.extend([&self.start, &counted, ">", &self.content, "</", name, ">"]),
        }
    }
}

/// Without its `>`, and without the attributes that have these local names.
fn start_tag(node: Node, dropped: &[&str], splice: &Splice) -> String {
    let mut tag = format!("<{}", node.name());
    for (name, value) in
        node.attributes().filter(|(name, _)| !dropped.contains(&name.rsplit(':').next().unwrap_or(name)))
    {
        tag.extend([" ", &splice.text()[splice.span_of(name).start..=value.end]]);
    }
    tag
}

/// A span with the edits already made in it, and these, which are in order.
fn with_edits(span: Range<usize>, edits: impl IntoIterator<Item = (Range<usize>, String)>, splice: &Splice) -> String {
    let (mut out, mut at) = (String::new(), span.start);
    for (edited, xml) in edits {
        splice.copy(at..edited.start, &mut out);
        out.push_str(&xml);
        at = edited.end;
    }
    splice.copy(at..span.end, &mut out);
    out
}
