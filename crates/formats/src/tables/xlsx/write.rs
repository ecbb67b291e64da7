//! Writes changed and new cells into a worksheet.

use super::read::{Origin, Storage, corners, positioned};
use super::strings::{Additions, text_element};
use crate::office::ooxml::insert_child;
use crate::splice::Splice;
use crate::tables::cell::column_letters;
use crate::tables::table::Table;
use crate::tables::walk::{Change, Content};
use crate::xml::{Node, escape_attribute};

type SheetChange<'t, 'a> = Change<'t, 'a, Node<'a>, Origin<'a>, String>;

pub(super) fn cells(changes: Vec<SheetChange>, additions: &mut Additions, splice: &mut Splice) {
    let mut changes = changes.into_iter().peekable();
    while let Some(row) = changes.peek().map(|change| change.row) {
        let mut neighbours = positioned(row.origin).peekable();
        let mut after_previous = row.origin.content().start;
        while let Some(Change { column, source, content, .. }) =
            changes.next_if(|change| change.row.number == row.number)
        {
            let prefix = row.origin.prefix();
            let inline = |xml: &str| ("inlineStr", format!("<{prefix}is>{xml}</{prefix}is>"));
            let is_in_place = source.is_some_and(|source| source.column == column);
            let (kind, xml) = match (content, source.map(|source| source.origin.storage)) {
                (Content::Translation(xml), Some(Storage::Shared(shared))) => match additions.store(shared, xml) {
                    index if is_in_place && index == shared as usize => continue,
                    index => ("s", format!("<{prefix}v>{index}</{prefix}v>")),
                },
                (Content::Translation(xml), _) => inline(&xml),
                (Content::Heading(text), _) => inline(&text_element(prefix, &text)),
            };
            while let Some((_, passed)) = neighbours.next_if(|(at, _)| *at < column) {
                after_previous = passed.span().end;
            }
            if let Some(&(_, cell)) = neighbours.peek().filter(|(at, _)| *at == column) {
                if cell.attribute("t").as_deref() != Some(kind) {
                    cell.set_attribute(splice, "t", kind);
                }
                cell.set_content(splice, xml);
            } else {
                let style = source.and_then(|source| source.origin.node.attribute("s"));
                let style = style.map_or_else(String::new, |style| format!(" s=\"{}\"", escape_attribute(&style)));
                let reference = format!("{}{}", column_letters(column), row.number);
                splice.insert(
                    after_previous,
                    format!("<{prefix}c r=\"{reference}\"{style} t=\"{kind}\">{xml}</{prefix}c>"),
                );
                row.origin.remove_attribute(splice, "spans");
            }
        }
    }
}

/// Extends the sheet's stated size over new columns, and makes each as wide as its source.
pub(super) fn make_room(sheet: Node, table: &Table<Node, Origin>, changes: &[SheetChange], splice: &mut Splice) {
    let new = || table.routes.iter().flatten().filter(|route| route.destination >= table.columns.len());
    let Some(last) = new().map(|route| route.destination).max().filter(|_| !changes.is_empty()) else { return };
    if let Some(dimension) = sheet.child("dimension")
        && let Some(((left, top), (right, bottom))) = dimension.attribute("ref").and_then(|range| corners(&range))
    {
        let range = format!("{}{top}:{}{bottom}", column_letters(left), column_letters(right.max(last)));
        dimension.set_attribute(splice, "ref", &range);
    }
    let Some(list) = sheet.child("cols") else { return };
    let bound =
        |node: Node, name: &str| node.attribute(name).and_then(|number| number.parse::<usize>().ok()).unwrap_or(0);
    let formatted = list.elements().map(|node| bound(node, "max")).max().unwrap_or(0);
    for route in new().filter(|route| route.destination >= formatted) {
        let model =
            list.elements().find(|node| (bound(*node, "min")..=bound(*node, "max")).contains(&(route.source + 1)));
        if let Some(width) = model.and_then(|model| model.attribute("width")) {
            let (prefix, number, width) = (list.prefix(), route.destination + 1, escape_attribute(&width));
            let column =
                format!("<{prefix}col min=\"{number}\" max=\"{number}\" width=\"{width}\" customWidth=\"1\"/>");
            splice.insert(list.content().end, column);
        }
    }
}

/// A right-to-left sheet has column A on the right.
pub(super) fn set_direction(sheet: Node, is_right_to_left: bool, splice: &mut Splice) {
    let views = sheet.child("sheetViews");
    for view in views.into_iter().flat_map(Node::elements).filter(|view| view.local() == "sheetView") {
        if is_right_to_left {
            view.set_attribute(splice, "rightToLeft", "1");
        } else if matches!(view.attribute("rightToLeft").as_deref(), Some("1" | "true")) {
            view.remove_attribute(splice, "rightToLeft");
        }
    }
    if views.is_none() && is_right_to_left {
        let views = format!(
            "<{0}sheetViews><{0}sheetView rightToLeft=\"1\" workbookViewId=\"0\"/></{0}sheetViews>",
            sheet.prefix()
        );
        insert_child(sheet, &["sheetPr", "dimension"], views, splice);
    }
}
