//! The parts that hang on a sheet: comments, text boxes and charts, and tables that depend on its cells' text.

use std::collections::HashSet;

use super::read::{SheetRow, corners};
use crate::Result;
use crate::office::ooxml::{Drawing, Parts, Relationship, RichText};
use crate::office::{Place, Visitor};
use crate::package::Package;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::Node;

pub(super) struct Attachments<'p> {
    parts: &'p Parts,
    walked: HashSet<String>,
}

impl<'p> Attachments<'p> {
    pub(super) fn new(parts: &'p Parts) -> Self {
        Self { parts, walked: HashSet::new() }
    }

    /// Unless `is_wanted`, only counts them.
    pub(super) fn translate(
        &mut self,
        sheet: &str,
        related: &[Relationship],
        is_wanted: bool,
        package: &mut Package,
        pass: &mut Pass,
    ) -> Result<()> {
        let mut waiting: Vec<_> =
            related.iter().rev().map(|related| (related.kind.clone(), related.target.clone())).collect();
        while let Some((kind, part)) = waiting.pop() {
            let (name, counted_as) = match kind.as_str() {
                "comments" | "threadedComment" => ("comment", "comments"),
                "drawing" => ("drawing", "text boxes"),
                "chart" | "chartEx" | "chartUserShapes" => ("chart", "charts"),
                "diagramData" | "diagramDrawing" => ("SmartArt", "SmartArt"),
                _ => continue,
            };
            if !self.walked.insert(part.clone()) {
                continue;
            }
            if !is_wanted {
                pass.report.skip("sets of comments or drawings outside the selection");
                continue;
            }
            let translate = |root: Node, splice: &mut Splice, pass: &mut Pass| {
                if name == "comment" {
                    return translate_comments(sheet, root, splice, pass);
                }
                let place = Place::new(format!("{sheet}, {name}"), counted_as);
                Drawing { keeps_chart_labels: true, ..Drawing::default() }
                    .walk(root, &mut Visitor::new(place, splice, pass))
            };
            pass.within_table(true, |pass| package.edit_xml(&part, pass, translate))?;
            let further = self.parts.relationships(&part, package, pass)?;
            waiting.extend(further.into_iter().rev().map(|related| (related.kind, related.target)));
        }
        Ok(())
    }
}

fn translate_comments(sheet: &str, root: Node, splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    for comment in root.descendants().filter(|node| matches!(node.local(), "comment" | "threadedComment")) {
        let Some(text) = comment.child("text") else { continue };
        let location = format!("{sheet}!{}, comment", comment.attribute("ref").unwrap_or_default());
        let unit = Unit { part: Some("comments"), ..Unit::prose(&location) };
        if comment.child("mentions").is_some() {
            // A mention is stored as an offset into the text.
            pass.report.skip("comments that mention someone");
        } else if comment.local() == "threadedComment" {
            if let Some(translated) = pass.text(&unit, &text.text())? {
                let mut xml = String::new();
                crate::xml::escape_text(&translated.value, &mut xml);
                text.set_content(splice, xml);
            }
        } else {
            let runs = RichText::read(text);
            // Excel stores each thread a second time for older programs, and rewrites that copy itself.
            if !runs.text().starts_with("[Threaded comment]")
                && let Some(xml) = runs.translate(&unit, splice, pass)?
            {
                splice.replace(runs.span(), xml);
            }
        }
    }
    Ok(())
}

/// The headings by which pivot tables know their source columns.
pub(super) fn pivot_fields(
    of_workbook: &[Relationship],
    package: &mut Package,
    pass: &mut Pass,
) -> Result<HashSet<String>> {
    let mut fields = HashSet::new();
    for cache in of_workbook.iter().filter(|related| related.kind == "pivotCacheDefinition") {
        package.edit_xml(&cache.target, pass, |root, _, _| {
            let listed = root.child("cacheFields").into_iter().flat_map(Node::elements);
            fields.extend(listed.filter_map(|field| Some(field.attribute("name")?.into_owned())));
            Ok(())
        })?;
    }
    Ok(fields)
}

/// Excel calls a file damaged if a table's header or totals row differs from the table's own record of it.
/// A pivot table's cells are its output, which it writes afresh.
pub(super) fn mark_referred_cells(
    rows: &mut [SheetRow],
    related: &[Relationship],
    package: &mut Package,
    pass: &mut Pass,
) -> Result<()> {
    let mut seen = HashSet::new();
    for part in related
        .iter()
        .filter(|related| matches!(&*related.kind, "table" | "pivotTable") && seen.insert(&related.target))
    {
        package.edit_xml(&part.target, pass, |root, _, _| {
            let range = root.child("location").unwrap_or(root).attribute("ref");
            let Some(((left, top), (right, bottom))) = range.and_then(|range| corners(&range)) else { return Ok(()) };
            let has = |rows: &str, by_default: bool| root.attribute(rows).map_or(by_default, |count| count != "0");
            let is_pivot = part.kind == "pivotTable";
            let header = has("headerRowCount", true).then_some((top, if is_pivot { bottom } else { top }));
            for (first, last) in header.into_iter().chain(has("totalsRowCount", false).then_some((bottom, bottom))) {
                let start = rows.partition_point(|row| row.number < first);
                let cells =
                    rows[start..].iter_mut().take_while(|row| row.number <= last).flat_map(|row| &mut row.cells);
                cells.filter(|cell| (left..=right).contains(&cell.column)).for_each(|cell| cell.is_referred_to = true);
            }
            Ok(())
        })?;
    }
    Ok(())
}
