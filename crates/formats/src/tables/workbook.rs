//! What the sheets of a workbook must agree on.

use std::collections::HashSet;

use tolka_text::has_words;

use super::cell::Kind;
use super::formulas::Formulas;
use super::table::Table;
use crate::limits::describe_size;
use crate::pass::Pass;
use crate::select::Axis;
use crate::{Error, Result};

/// `names` are the workbook's named ranges.
pub(super) fn reconcile<R, C>(tables: &mut [Table<R, C>], names: &[String], formulas: &Formulas, pass: &mut Pass) {
    let sheets = tables.iter().filter_map(|table| table.sheet.as_deref());
    sheets.filter(|name| has_words(name)).for_each(|_| pass.report.skip("sheet names"));
    let is_in_place = tables.iter().all(|table| table.routes.is_none());
    if !is_in_place {
        // One file takes all the languages, so no text in it can be replaced.
        for table in tables.iter_mut().filter(|table| table.is_selected && table.routes.is_none()) {
            table.routes = Some(Vec::new());
            pass.report.skip("sheets without language columns");
        }
    } else if formulas.has_lookups && pass.selector.chooses_cells() {
        pass.report.warn(
            "Formulas in this workbook look up or count cells by their text. Where a translated cell is matched \
             against one outside the selection, they will no longer agree.",
        );
    }
    if is_in_place && formulas.has_lookups {
        keep_what_is_matched(tables, names, formulas, pass);
    }
}

/// Equal texts get equal translations, so lookups go on working unless one of the two sides has to stay as it is.
/// Then the other stays too.
fn keep_what_is_matched<R, C>(tables: &mut [Table<R, C>], names: &[String], formulas: &Formulas, pass: &Pass) {
    let mut fixed = HashSet::new();
    for table in tables.iter().filter(|table| table.is_selected) {
        let is_identifier = |column: usize| !table.columns[column].is_text && !pass.selector.narrows(Axis::Column);
        let referred_to = table.rows.iter().flat_map(|row| &row.cells).filter(|cell| cell.is_referred_to);
        let identifiers = table
            .body()
            .iter()
            .flat_map(|row| &row.cells)
            .filter(|cell| cell.kind > Kind::Code && is_identifier(cell.column));
        let headings = table
            .header
            .iter()
            .flat_map(|&header| &table.rows[header].cells)
            .filter(|cell| formulas.looks_up(&cell.text));
        fixed.extend(referred_to.chain(identifiers).chain(headings).map(|cell| cell.text.to_lowercase()));
    }
    if formulas.has_indirect_references {
        fixed.extend(
            tables.iter().filter_map(|table| table.sheet.as_ref()).chain(names).map(|name| name.to_lowercase()),
        );
    }
    if !fixed.is_empty() {
        let cells = tables.iter_mut().flat_map(|table| &mut table.rows).flat_map(|row| &mut row.cells);
        cells
            .filter(|cell| cell.kind != Kind::Value)
            .for_each(|cell| cell.is_referred_to |= fixed.contains(&cell.text.to_lowercase()));
    }
}

/// Whether comments, text boxes and charts of a sheet are translated: they are in no column and no row.
pub(super) fn takes_all_of<R, C>(table: &Table<R, C>, pass: &Pass) -> bool {
    table.is_selected
        && table.routes.is_none()
        && ![Axis::Column, Axis::Row].iter().any(|axis| pass.selector.narrows(*axis))
}

/// A workbook stores a text once for any number of cells, so a small file can stand for a great deal of it.
pub(super) struct Budget {
    bytes: u64,
    limit: u64,
}

impl Budget {
    pub(super) fn new(pass: &Pass) -> Self {
        Self { bytes: 0, limit: pass.limits().package_bytes }
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes as u64);
        if self.bytes <= self.limit {
            return Ok(());
        }
        Err(Error::TooLarge(format!(
            "The workbook's cells hold more than {} of text. Split it.",
            describe_size(self.limit)
        )))
    }
}
