//! OpenDocument spreadsheets.

mod read;
mod write;

use super::table::Table;
use super::workbook;
use crate::office::odf::{self, Styles, Text, Walker};
use crate::office::{Place, Visitor};
use crate::package::Package;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;
use crate::xml::Node;
use crate::{Error, Result};
use read::{Reader, paragraphs};

pub(super) fn walk(package: &mut Package, pass: &mut Pass) -> Result<()> {
    odf::check_package(package, pass)?;
    let (mut objects, mut is_whole) = (Vec::new(), false);
    package.edit_xml("content.xml", pass, |root, splice, pass| {
        let styles = Styles::read(root);
        let mut walker = Walker::new(&styles);
        is_whole = walk_sheets(root, &styles, &mut walker, splice, pass)?;
        objects = walker.objects;
        Ok(())
    })?;
    pass.within_table(true, |pass| odf::walk_objects(objects, package, pass))?;
    if !is_whole {
        return Ok(());
    }
    package.edit_xml("styles.xml", pass, |root, splice, pass| {
        let place = Place::new("page styles", "page styles");
        Walker::new(&Styles::read(root)).walk(root, &mut Visitor::new(place, splice, pass))
    })
}

/// Tells whether all of the workbook is translated, so that its styles can follow the target.
fn walk_sheets<'a>(
    root: Node<'a>,
    styles: &Styles<'a>,
    walker: &mut Walker<'a, '_>,
    splice: &mut Splice,
    pass: &mut Pass,
) -> Result<bool> {
    let body = root.child("body").and_then(|body| body.child("spreadsheet"));
    let body = body.ok_or_else(|| Error::invalid("it is no spreadsheet. Check the name's ending."))?;
    let sheets: Vec<_> = body.elements().filter(|node| node.local() == "table").collect();
    let mut reader = Reader::new(styles, pass);
    let mut tables = Vec::new();
    for &sheet in &sheets {
        let name = sheet.attribute("name").unwrap_or_default().into_owned();
        let rows = reader.rows(&name, sheet, pass)?;
        tables.push(Table::new(Some(name), rows, pass));
    }
    reader.read_settings(body, pass);
    workbook::reconcile(&mut tables, &reader.names, &reader.formulas, pass);
    for (table, &sheet) in tables.iter().zip(&sheets) {
        let changes = table
            .translate(&reader.formulas, pass, |cell, unit, pass| translate(cell.origin, styles, unit, splice, pass))?;
        // These are edited first, so that a cell that is written again takes them along.
        let attached = read::attachments(sheet);
        if workbook::takes_all_of(table, pass) {
            let place = Place::new(table.sheet.clone().unwrap_or_default(), "comments and text boxes");
            pass.within_table(true, |pass| {
                let mut visitor = Visitor::new(place, splice, pass);
                attached.into_iter().try_for_each(|node| walker.walk(node, &mut visitor))
            })?;
        } else {
            attached.iter().for_each(|_| pass.report.skip("comments and drawings outside the selection"));
        }
        write::sheet(sheet, table, changes, splice);
    }
    let is_whole = tables.iter().all(|table| workbook::takes_all_of(table, pass));
    if let Some(automatic) = root.child("automatic-styles").filter(|_| is_whole) {
        walker.walk(automatic, &mut Visitor::new(Place::default(), splice, pass))?;
    }
    Ok(is_whole)
}

/// Offers each paragraph of a cell. While merging, gives the XML of them all.
fn translate<'a>(
    cell: Node<'a>,
    styles: &Styles<'a>,
    unit: &Unit,
    splice: &Splice,
    pass: &mut Pass,
) -> Result<Option<String>> {
    let (mut xml, mut is_translated) = (String::new(), false);
    for paragraph in paragraphs(cell) {
        match Text::read(paragraph, styles, &mut pass.report).translate(unit, splice, pass)? {
            Some(content) => {
                is_translated = true;
                xml.extend([&splice.text()[paragraph.start_tag()], &content, &splice.text()[paragraph.end_tag()]]);
            }
            None => xml.push_str(paragraph.raw()),
        }
    }
    Ok(is_translated.then_some(xml))
}
