//! Word documents: finds the parts that hold text or a language, and walks each.

mod binding;
mod field;
mod markers;
mod reader;
mod runs;
mod story;

use std::collections::HashSet;

use super::locale::declare_proofing_language;
use super::ooxml::{Drawing, Parts, find, update_chart_data};
use super::stylesheet::Stylesheet;
use super::visitor::Repeats;
use super::{Place, Visitor};
use crate::package::Package;
use crate::pass::Pass;
use crate::{Error, Result};
use binding::Bindings;

/// A kind of part: its relationship, how its content type ends, what to call it, and what the plan counts it under.
type PartKind = (&'static str, &'static str, &'static str, &'static str);

const WORD_PARTS: [PartKind; 9] = [
    ("header", ".header+xml", "header", "headers"),
    ("footer", ".footer+xml", "footer", "footers"),
    ("footnotes", ".footnotes+xml", "footnotes", "footnotes"),
    ("endnotes", ".endnotes+xml", "endnotes", "endnotes"),
    ("comments", ".comments+xml", "comments", "comments"),
    ("glossaryDocument", ".glossary+xml", "building blocks", "building blocks"),
    ("numbering", ".numbering+xml", "numbering", "numbering"),
    ("styles", ".styles+xml", "styles", "styles"),
    ("settings", ".settings+xml", "settings", "settings"),
];
const DRAWING_PARTS: [PartKind; 5] = [
    ("chart", ".chart+xml", "chart", "charts"),
    ("chartEx", ".chartex+xml", "chart", "charts"),
    ("chartUserShapes", ".chartshapes+xml", "chart text box", "charts"),
    ("diagramData", ".diagramData+xml", "SmartArt", "SmartArt"),
    ("diagramDrawing", ".diagramDrawing+xml", "SmartArt as drawn", "SmartArt"),
];

pub(super) fn walk(package: &mut Package, pass: &mut Pass) -> Result<()> {
    let parts = Parts::open(package, pass)?;
    let relationships = parts.relationships(&parts.main, package, pass)?;
    let (mut bindings, mut stylesheet, mut language) = (Bindings::default(), Stylesheet::default(), None);
    let styles = relationships.iter().find(|found| found.kind == "styles").map_or("", |found| &found.target);
    package.edit_xml(styles, pass, |root, _, _| {
        let default = find(root, &["docDefaults", "rPrDefault", "rPr", "lang"]);
        language = default.and_then(|default| default.attribute("val")).map(Into::into);
        stylesheet = runs::stylesheet(root);
        Ok(())
    })?;
    package.edit_xml(&parts.main, pass, |root, splice, pass| {
        if root.local() != "document" {
            return Err(Error::invalid("it is not a Word document. Give the file's name its right ending."));
        }
        story::walk(root, &stylesheet, &mut Visitor::new(Place::new("", "body"), splice, pass))?;
        bindings.collect(root, splice, pass)
    })?;

    let mut walked = HashSet::from([parts.main.as_str()]);
    for kind @ (relationship, content_type, name, counted_under) in WORD_PARTS.into_iter().chain(DRAWING_PARTS) {
        let related = relationships.iter().filter(|found| found.kind == relationship).map(|found| &*found.target);
        let found: Vec<_> = related.chain(parts.of_type(content_type)).filter(|part| walked.insert(part)).collect();
        for (index, part) in found.iter().enumerate() {
            let name = if found.len() > 1 { format!("{name} {}", index + 1) } else { name.to_owned() };
            let (place, mut labels) = (Place::new(name, counted_under), Repeats::new());
            package.edit_xml(part, pass, |root, splice, pass| {
                let mut visitor = Visitor::new(place.clone(), splice, pass);
                if DRAWING_PARTS.contains(&kind) {
                    return Drawing::default().walk(root, &mut visitor).map(|()| labels = visitor.repeats);
                }
                story::walk(root, &stylesheet, &mut visitor)?;
                bindings.collect(root, splice, pass)
            })?;
            update_chart_data(part, &labels, &place, &parts, package, pass)?;
        }
    }
    bindings.store(&parts, package, pass)?;
    declare_proofing_language(language, pass);
    Ok(())
}
