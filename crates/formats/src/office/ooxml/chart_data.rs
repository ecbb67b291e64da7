//! The workbook behind a chart. Editing the chart's data reads its labels from there again, so they go there too.

use std::collections::HashSet;

use super::rich_text::write_sheet_text;
use super::{Parts, RichText};
use crate::office::Place;
use crate::office::visitor::Repeats;
use crate::package::Package;
use crate::pass::Pass;
use crate::{Error, Result};

pub(crate) fn update_chart_data(
    chart: &str,
    labels: &Repeats,
    place: &Place,
    parts: &Parts,
    package: &mut Package,
    pass: &mut Pass,
) -> Result<()> {
    if labels.is_empty() {
        return Ok(());
    }
    for workbook in parts.relationships(chart, package, pass)?.iter().filter(|found| found.kind == "package") {
        let Some(bytes) = package.read(&workbook.target)? else { continue };
        match with_labels(&bytes, labels, pass) {
            Ok(Some(bytes)) => package.replace(&workbook.target, bytes),
            // The chart is drawn without its workbook, so a damaged one does not spoil the file.
            Ok(None) | Err(Error::InvalidFile { .. }) => pass.report.warn(format!(
                "The labels of {} will turn back into the source language if its data is edited.",
                place.name
            )),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Gives nothing if new labels could break the workbook: a formula may quote one, and a table's headings must differ.
fn with_labels(bytes: &[u8], labels: &Repeats, pass: &mut Pass) -> Result<Option<Vec<u8>>> {
    let mut workbook = Package::open(bytes, pass)?;
    let parts = Parts::open(&mut workbook, pass)?;
    let mut is_safe = true;
    for part in [".sharedStrings+xml", ".worksheet+xml", ".table+xml"].into_iter().flat_map(|kind| parts.of_type(kind))
    {
        workbook.edit_xml(part, pass, |root, splice, _| {
            let mut headings = HashSet::new();
            for node in root.descendants() {
                match node.local() {
                    "si" | "is" => {
                        if let Some(label) = labels.get(RichText::read(node).text()) {
                            let mut xml = String::new();
                            write_sheet_text(node.prefix(), label, &mut xml);
                            node.set_content(splice, xml);
                        }
                    }
                    "tableColumn" => {
                        let name = node.attribute("name").unwrap_or_default();
                        let label = labels.get(&*name);
                        label.into_iter().for_each(|label| node.set_attribute(splice, "name", label));
                        let heading = label.map_or(&*name, String::as_str);
                        is_safe &= headings.insert(heading.to_lowercase()) && !heading.contains(['\n', '\t']);
                    }
                    "f" | "calculatedColumnFormula" => is_safe &= !node.text().contains(['"', '[']),
                    _ => {}
                }
            }
            Ok(())
        })?;
    }
    if is_safe { workbook.finish() } else { Ok(None) }
}
