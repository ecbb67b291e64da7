//! The parts that hang on a sheet: comments, text boxes and charts, and tables that depend on its cells' text.

use std::collections::HashSet;

use tolka_text::has_words;

use super::read::{SheetRow, corners};
use crate::Result;
use crate::office::ooxml::{Drawing, Parts, Relationship, RichText};
use crate::office::{Place, Visitor};
use crate::package::Package;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::Node;

/// Each with the length past which Excel calls the file damaged.
const VALIDATION_MESSAGES: [(&str, usize); 4] =
    [("promptTitle", 32), ("prompt", 255), ("errorTitle", 32), ("error", 255)];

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

/// Translates the tips and error messages of a sheet's validations or, unless `is_wanted`, counts them.
pub(super) fn translate_validations(
    sheet: &str,
    root: Node,
    is_wanted: bool,
    splice: &mut Splice,
    pass: &mut Pass,
) -> Result<()> {
    for validation in root.child("dataValidations").into_iter().flat_map(Node::elements) {
        for (name, limit) in VALIDATION_MESSAGES {
            let Some(text) = validation.attribute(name).filter(|text| has_words(text)) else { continue };
            if !is_wanted {
                pass.report.skip("validation messages outside the selection");
                continue;
            }
            let location = format!(
                "{sheet}!{}, {name}",
                validation.attribute("sqref").unwrap_or_default().split(' ').next().unwrap_or_default()
            );
            let unit = Unit { part: Some("validation messages"), max_length: Some(limit), ..Unit::prose(&location) };
            let text = text.replace("_x000a_", "\n").replace("_x000A_", "\n");
            match pass.within_table(true, |pass| pass.text(&unit, &text))? {
                Some(long) if long.value.encode_utf16().count() > limit => pass.report.warn(format!(
                    "{location} keeps its source text, since Excel allows only {limit} characters there."
                )),
                Some(translated) => validation.set_attribute(splice, name, &translated.value),
                None => {}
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
pub(super) fn mark_referred_cells(
    rows: &mut [SheetRow],
    related: &[Relationship],
    package: &mut Package,
    pass: &mut Pass,
) -> Result<()> {
    let mut seen = HashSet::new();
    for part in related.iter().filter(|related| related.kind == "table" && seen.insert(&related.target)) {
        package.edit_xml(&part.target, pass, |root, _, _| {
            let range = root.attribute("ref");
            let Some(((left, top), (right, bottom))) = range.and_then(|range| corners(&range)) else { return Ok(()) };
            let has = |rows: &str, by_default: bool| root.attribute(rows).map_or(by_default, |count| count != "0");
            let numbers = [has("headerRowCount", true).then_some(top), has("totalsRowCount", false).then_some(bottom)];
            for number in numbers.into_iter().flatten() {
                let Ok(at) = rows.binary_search_by_key(&number, |row| row.number) else { continue };
                let cells = rows[at].cells.iter_mut();
                cells.filter(|cell| (left..=right).contains(&cell.column)).for_each(|cell| cell.is_referred_to = true);
            }
            Ok(())
        })?;
    }
    Ok(())
}
