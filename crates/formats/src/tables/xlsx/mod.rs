//! Excel workbooks.

mod attachments;
mod read;
mod strings;
mod write;

use super::table::Table;
use super::workbook;
use crate::encoding::{self, Decoded};
use crate::office::ooxml::{Parts, Relationship, insert_child};
use crate::package::Package;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::xml::{Document, Node};
use crate::{Error, Result};
use attachments::Attachments;
use strings::{Additions, SharedStrings};

/// The children of `workbook` that come before `calcPr`.
const BEFORE_CALCULATION: [&str; 4] = ["sheets", "functionGroups", "externalReferences", "definedNames"];

struct Sheet {
    name: String,
    part: String,
    relationships: Vec<Relationship>,
}

pub(super) fn walk(package: &mut Package, pass: &mut Pass) -> Result<()> {
    let parts = Parts::open(package, pass)?;
    let relationships = parts.relationships(&parts.main, package, pass)?;
    let (sheets, names) = read_workbook(&parts, &relationships, package, pass)?;
    let strings_part =
        relationships.iter().find(|related| related.kind == "sharedStrings").map(|related| &related.target);

    // A sheet can be translated only when the others are known, so all are open at once. The strings come last.
    let part_names: Vec<_> = sheets.iter().map(|sheet| &sheet.part).chain(strings_part).collect();
    let bytes = each(&part_names, &part_names, |name| Ok(package.read(name)?.unwrap_or_default()))?;
    let texts = each(&part_names, &bytes, |bytes| encoding::decode(bytes, true))?;
    let documents = each(&part_names, &texts, |decoded| Document::parse(&decoded.text, pass.limits()))?;
    let strings = SharedStrings::read(documents.get(sheets.len()).map(Document::root));
    let mut strings_splice = Splice::new(texts.get(sheets.len()).map_or("", |decoded| &decoded.text), false);

    let mut reader = read::Reader::new(&strings, pass);
    let mut attachments = Attachments::new(&parts);
    let pivot_fields = attachments::pivot_fields(&relationships, package, pass)?;
    let mut tables = Vec::new();
    for (sheet, document) in sheets.iter().zip(&documents) {
        let mut rows = reader.rows(&sheet.name, document.root(), pass).map_err(|error| error.within(&sheet.part))?;
        attachments::mark_referred_cells(&mut rows, &sheet.relationships, package, pass)?;
        let cells = rows.iter_mut().flat_map(|row| &mut row.cells);
        cells.for_each(|cell| cell.is_referred_to |= pivot_fields.contains(&*cell.text));
        tables.push(Table::new(Some(sheet.name.clone()), rows, pass));
    }
    workbook::reconcile(&mut tables, &names, &reader.formulas, pass);

    let mut additions = Additions::new(&strings, reader.uses);
    let mut all_changes = Vec::new();
    for (table, decoded) in tables.iter().zip(&texts) {
        let splice = Splice::new(&decoded.text, false);
        let changes = table.translate(&reader.formulas, pass, |cell, unit, pass| {
            strings.translate(cell, unit, &splice, &strings_splice, pass)
        })?;
        additions.release(&changes);
        all_changes.push((changes, splice));
    }
    let mut is_changed = false;
    for (at, (changes, mut splice)) in all_changes.into_iter().enumerate() {
        let (sheet, root) = (&sheets[at], documents[at].root());
        let is_whole = workbook::takes_all_of(&tables[at], pass);
        is_changed |= !changes.is_empty();
        if is_whole && !changes.is_empty() {
            write::set_direction(root, pass.target().is_right_to_left(), &mut splice);
        }
        write::make_room(root, &tables[at], &changes, &mut splice);
        write::cells(changes, &mut additions, &mut splice);
        attachments::translate_validations(&sheet.name, root, is_whole, &mut splice, pass)?;
        save(&sheet.part, &texts[at], splice, package)?;
        attachments.translate(&sheet.name, &sheet.relationships, is_whole, package, pass)?;
    }
    if let Some(part) = strings_part {
        additions.write(&mut strings_splice);
        save(part, &texts[sheets.len()], strings_splice, package)?;
    }
    if is_changed && reader.has_formulas {
        package.edit_xml(&parts.main, pass, |root, splice, _| {
            ask_for_recalculation(root, splice);
            Ok(())
        })?;
    }
    Ok(())
}

/// The sheets in their order, and the names of ranges.
fn read_workbook(
    parts: &Parts,
    relationships: &[Relationship],
    package: &mut Package,
    pass: &mut Pass,
) -> Result<(Vec<Sheet>, Vec<String>)> {
    let mut targets: std::collections::HashMap<_, _> =
        relationships.iter().map(|related| (&*related.id, &related.target)).collect();
    let (mut sheets, mut names) = (Vec::new(), Vec::new());
    package.edit_xml(&parts.main, pass, |root, _, _| {
        let list = root.child("sheets").ok_or_else(|| Error::invalid("it is no workbook. Check the name's ending."))?;
        sheets.extend(list.elements().filter_map(|sheet| {
            let part = targets.remove(&*sheet.attribute("id")?)?.clone();
            Some(Sheet { name: sheet.attribute("name")?.into_owned(), part, relationships: Vec::new() })
        }));
        let defined = root.child("definedNames").into_iter().flat_map(Node::elements);
        names.extend(defined.filter_map(|name| Some(name.attribute("name")?.into_owned())));
        Ok(())
    })?;
    let mut seen = std::collections::HashSet::new();
    sheets.retain(|sheet| seen.insert(sheet.part.clone()));
    for sheet in &mut sheets {
        sheet.relationships = parts.relationships(&sheet.part, package, pass)?;
    }
    Ok((sheets, names))
}

/// Converts something of each part, and names the part in an error.
fn each<'i, I, O>(names: &[&String], inputs: &'i [I], mut convert: impl FnMut(&'i I) -> Result<O>) -> Result<Vec<O>> {
    names.iter().zip(inputs).map(|(name, input)| convert(input).map_err(|error| error.within(name))).collect()
}

fn save(part: &str, decoded: &Decoded, splice: Splice, package: &mut Package) -> Result<()> {
    if !splice.is_unchanged() {
        package.replace(part, decoded.encode(splice.finish()?));
    }
    Ok(())
}

/// A formula's stored result may repeat a cell's old text.
fn ask_for_recalculation(workbook: Node, splice: &mut Splice) {
    match workbook.child("calcPr") {
        Some(settings) => settings.set_attribute(splice, "fullCalcOnLoad", "1"),
        None => {
            let settings = format!("<{}calcPr fullCalcOnLoad=\"1\"/>", workbook.prefix());
            insert_child(workbook, &BEFORE_CALCULATION, settings, splice);
        }
    }
}
