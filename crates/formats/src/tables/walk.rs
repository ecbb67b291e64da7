//! Offers a table's cells, and collects the changes for its format to write.

use std::borrow::Cow;

use super::cell::{Cell, Kind, Row, column_letters};
use super::formulas::Formulas;
use super::header;
use super::routes::{self, Route};
use super::table::Table;
use crate::Result;
use crate::pass::Pass;
use crate::select::Axis;
use crate::unit::Unit;

/// New content for the cell at `column`, made from `source`, which is in the same row.
pub(super) struct Change<'t, 'a, R, C, V> {
    pub(super) row: &'t Row<'a, R, C>,
    pub(super) column: usize,
    pub(super) source: Option<&'t Cell<'a, C>>,
    pub(super) content: Content<V>,
}

pub(super) enum Content<V> {
    /// As the format's own `offer` gave it.
    Translation(V),
    /// The plain text over a new column.
    Heading(String),
}

impl<'a, R, C> Table<'a, R, C> {
    /// Offers the cells through `offer`. While merging, gives the changes in the order of the file.
    pub(super) fn translate<'t, V>(
        &'t self,
        formulas: &Formulas,
        pass: &mut Pass,
        offer: impl FnMut(&Cell<'a, C>, &Unit, &mut Pass) -> Result<Option<V>>,
    ) -> Result<Vec<Change<'t, 'a, R, C, V>>> {
        if !self.is_selected {
            pass.report.skip("sheets outside the selection");
            return Ok(Vec::new());
        }
        self.describe(pass);
        let prefix = self.sheet.as_ref().map_or_else(String::new, |sheet| format!("{sheet}: "));
        let parts = self.columns.iter().map(|column| format!("{prefix}{}", column.name)).collect();
        let mut walk = Walk { table: self, parts, formulas, offer, changes: Vec::new() };
        pass.within_table(self.sheet.is_some(), |pass| match &self.routes {
            Some(routes) => walk.along(routes, pass),
            None => walk.in_place(pass),
        })?;
        Ok(walk.changes)
    }

    fn locate(&self, row: &Row<R, C>, column: usize) -> String {
        match &self.sheet {
            Some(sheet) => format!("{sheet}!{}{}", column_letters(column), row.number),
            None => format!("row {}, column {}", row.number, self.columns[column].name),
        }
    }
}

struct Walk<'t, 'a, 'f, R, C, V, F> {
    table: &'t Table<'a, R, C>,
    /// What the plan counts each column's words under.
    parts: Vec<String>,
    formulas: &'f Formulas,
    offer: F,
    changes: Vec<Change<'t, 'a, R, C, V>>,
}

impl<'t, 'a, R, C, V, F: FnMut(&Cell<'a, C>, &Unit, &mut Pass) -> Result<Option<V>>> Walk<'t, 'a, '_, R, C, V, F> {
    fn in_place(&mut self, pass: &mut Pass) -> Result<()> {
        let table = self.table;
        let names_columns = pass.selector.narrows(Axis::Column);
        let takes_headings = pass.options().select.headings.unwrap_or(table.sheet.is_some() && !names_columns);
        let takes_titles = table.sheet.is_some() && !names_columns;
        let keys =
            table.columns.iter().position(|column| column.heading.eq_ignore_ascii_case("key") && !column.is_chosen);
        for (index, row) in table.rows.iter().enumerate() {
            let is_row_admitted = pass.selector.admits_row(row.number);
            let is_heading = table.header == Some(index);
            let is_title = table.header.is_some_and(|header| index < header);
            for cell in row.cells.iter().filter(|cell| cell.kind != Kind::Value) {
                let column = &table.columns[cell.column];
                let is_asked_for =
                    if is_heading { pass.options().select.headings == Some(true) } else { names_columns };
                // A sheet may have several blocks under one heading, so prose counts in any of its columns.
                let is_text = column.is_chosen || is_heading || is_title || (takes_titles && cell.kind == Kind::Prose);
                let reason_to_skip = if is_heading && !takes_headings {
                    Some("column headings")
                } else if is_title && !takes_titles {
                    Some("cells in title rows")
                } else if !is_row_admitted || !column.is_admitted {
                    Some("texts outside the selection")
                } else if cell.is_referred_to || (is_heading && self.formulas.looks_up(&cell.text)) {
                    Some("headings and labels that a table or formula refers to")
                } else if !is_asked_for && (cell.kind == Kind::Code || !is_text) {
                    Some("cells with ids, codes or addresses")
                } else {
                    None
                };
                if let Some(reason) = reason_to_skip {
                    pass.report.skip(reason);
                    continue;
                }
                let location = table.locate(row, cell.column);
                let key = keys.and_then(|keys| row.cell(keys)).map(|key| key.text.trim());
                let offered_before = pass.segments.len();
                self.offer(row, cell, cell.column, Unit { key, ..Unit::prose(&location) }, pass)?;
                if pass.segments.len() > offered_before {
                    self.formulas.warn_about(&cell.text, &mut pass.report);
                }
            }
        }
        Ok(())
    }

    fn along(&mut self, routes: &[Route], pass: &mut Pass) -> Result<()> {
        let table = self.table;
        let beside = |is_named: fn(&str) -> bool| {
            let is_free = |at: &usize| routes.iter().all(|route| route.source != *at && route.destination != *at);
            (0..table.columns.len()).filter(|&at| is_named(&table.columns[at].heading)).find(is_free)
        };
        // Only a table of strings has keys and translators' notes; in a catalogue those columns are more data.
        let is_of_strings = matches!(routes, [route] if routes::is_bare_language(&table.columns[route.source].heading));
        let [keys, notes] =
            [header::names_keys, header::names_notes].map(|is_named| beside(is_named).filter(|_| is_of_strings));
        if let Some(row) = table.header.map(|header| &table.rows[header]).filter(|_| pass.is_merging()) {
            self.changes.extend(routes.iter().filter_map(|route| {
                let content = Content::Heading(route.new_heading.clone()?);
                Some(Change { row, column: route.destination, source: row.cell(route.source), content })
            }));
        }
        let replaces = pass.options().select.only_empty == Some(false);
        for row in table.body() {
            let is_row_admitted = pass.selector.admits_row(row.number);
            let text_in = |column: Option<usize>| row.cell(column?).map(|cell| Cow::as_ref(&cell.text).trim());
            for route in routes {
                let Some(source) = row.cell(route.source).filter(|cell| cell.kind != Kind::Value) else { continue };
                let filled = row.cell(route.destination).filter(|_| !pass.ignores_targets());
                let cell = match filled {
                    _ if !is_row_admitted => {
                        pass.report.skip("texts outside the selection");
                        continue;
                    }
                    Some(translation) if pass.reads_targets() && translation.kind != Kind::Value => translation,
                    _ if pass.reads_targets() => continue,
                    Some(filled) if !replaces || filled.kind == Kind::Value => {
                        pass.report.finished += 1;
                        continue;
                    }
                    _ => source,
                };
                let location = table.locate(row, route.source);
                let unit =
                    text_in(keys).filter(|key| tolka_text::has_words(key)).map_or(Unit::prose(&location), Unit::keyed);
                self.offer(
                    row,
                    cell,
                    route.destination,
                    Unit { location: &location, note: text_in(notes), ..unit },
                    pass,
                )?;
            }
        }
        Ok(())
    }

    fn offer(
        &mut self,
        row: &'t Row<'a, R, C>,
        cell: &'t Cell<'a, C>,
        column: usize,
        unit: Unit,
        pass: &mut Pass,
    ) -> Result<()> {
        let translation = (self.offer)(cell, &Unit { part: Some(&self.parts[cell.column]), ..unit }, pass)?;
        let change = |value| Change { row, column, source: Some(cell), content: Content::Translation(value) };
        self.changes.extend(translation.map(change));
        Ok(())
    }
}
