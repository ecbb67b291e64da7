//! Comma- and tab-separated tables.

mod scan;

use tolka_text::ByteSet;

use super::cell::{Cell, Row, check_column};
use super::formulas::Formulas;
use super::table::Table;
use super::walk::{Change, Content};
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::spreadsheet::{guard_formula, is_formula};
pub(super) use scan::closing_quote;
use scan::{Field, Fields, Quoting};

const QUOTE: ByteSet = ByteSet::of(b"\"");

/// A row is found again by its offset.
type Record<'a> = Row<'a, usize, ()>;

pub(super) fn walk_csv(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    walk(splice, pass, scan::guess_delimiter)
}

pub(super) fn walk_tsv(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    walk(splice, pass, |_| b'\t')
}

fn walk(splice: &mut Splice, pass: &mut Pass, usual_delimiter: fn(&str) -> u8) -> Result<()> {
    let text = splice.text();
    let (delimiter, start) = scan::declared_delimiter(text).unwrap_or_else(|| (usual_delimiter(text), 0));
    let table = Table::new(None, read(splice, start, delimiter)?, pass);
    let fills_columns = table.routes.is_some();
    let changes = table.translate(&Formulas::default(), pass, |cell, unit, pass| {
        let translated = pass.text(unit, &cell.text)?;
        Ok(translated.filter(|translated| translated.complete || !fills_columns).map(|translated| translated.value))
    })?;
    if changes.is_empty() {
        return Ok(());
    }
    // Without the mark, spreadsheets would go on reading the file in its old encoding.
    if splice.was_legacy() {
        splice.insert(0, "\u{FEFF}");
    }
    let width = table.routes.iter().flatten().map(|route| route.destination + 1).max().unwrap_or_default();
    let mut writer = Writer { splice, pass, delimiter, fields: Vec::new() };
    let mut changes = changes.into_iter().peekable();
    for (index, row) in table.rows.iter().enumerate() {
        let in_row = std::iter::from_fn(|| changes.next_if(|change| change.row.number == row.number));
        let is_title = table.header.is_some_and(|header| index < header);
        writer.write_row(row, in_row, if is_title { 0 } else { width });
    }
    Ok(())
}

fn read<'a>(splice: &Splice<'a>, mut at: usize, delimiter: u8) -> Result<Vec<Record<'a>>> {
    let (text, mut rows, mut number, mut cells) = (splice.text(), Vec::new(), 0, Vec::new());
    while at < text.len() {
        number += 1;
        let mut fields = Fields::new(text, at, delimiter);
        for (column, field) in fields.by_ref().enumerate() {
            check_column(column)?;
            let spans_lines = || text[field.span.clone()].contains(['\r', '\n']);
            if field.quoting == Quoting::Unclosed || (field.quoting == Quoting::Stray && spans_lines()) {
                return Err(
                    splice.error(field.span.start, "the quotation mark that opens this cell is not closed at its end")
                );
            }
            cells.extend(Cell::text(column, field.text(text), ()));
        }
        if !text[at..fields.at].trim_start_matches(' ').is_empty() {
            // Split off rather than taken, so that no row holds spare capacity.
            rows.push(Row { number, cells: cells.split_off(0), origin: at });
        }
        at = fields.next_record();
    }
    Ok(rows)
}

struct Writer<'w, 's, 'p> {
    splice: &'w mut Splice<'s>,
    pass: &'w mut Pass<'p>,
    delimiter: u8,
    fields: Vec<Field>,
}

impl Writer<'_, '_, '_> {
    /// Also fills the record up to `width` fields, so that a table with a new column stays rectangular.
    fn write_row<'t, 'a: 't>(
        &mut self,
        row: &Record,
        changes: impl Iterator<Item = Change<'t, 'a, usize, (), String>>,
        width: usize,
    ) {
        let mut fields = Fields::new(self.splice.text(), row.origin, self.delimiter);
        self.fields.clear();
        self.fields.extend(&mut fields);
        let (mut added, mut count) = (String::new(), self.fields.len());
        let delimiter = char::from(self.delimiter);
        for Change { column, source, content: Content::Translation(text) | Content::Heading(text), .. } in changes {
            let is_quoted =
                |column: usize| self.fields.get(column).is_some_and(|field| field.quoting == Quoting::Quoted);
            let is_quoted = is_quoted(column) || source.is_some_and(|source| is_quoted(source.column));
            let written = self.spell(text, is_quoted);
            if let Some(field) = self.fields.get(column) {
                self.splice.replace(field.span.clone(), written);
            } else {
                added.extend((count..=column).map(|_| delimiter).chain(written.chars()));
                count = column + 1;
            }
        }
        added.extend((count..width).map(|_| delimiter));
        if !added.is_empty() {
            self.splice.insert(fields.at, added);
        }
    }

    fn spell(&mut self, mut text: String, is_quoted: bool) -> String {
        if is_formula(&text) {
            text = guard_formula(text);
            self.pass.report.warn(
                "A translation that starts with =, +, - or @ has an apostrophe before it, so that no spreadsheet \
                 takes it for a formula.",
            );
        }
        let has_quote = if self.delimiter == b'\t' { text.trim_start().starts_with('"') } else { QUOTE.is_in(&text) };
        // A spreadsheet that splits at another delimiter must not find a formula after it either.
        let hides_formula = || text.split([',', ';']).skip(1).any(|rest| !rest.starts_with(' ') && is_formula(rest));
        if is_quoted || has_quote || hides_formula() || text.contains([char::from(self.delimiter), '\r', '\n']) {
            let mut quoted = String::with_capacity(text.len() + 2) + "\"";
            QUOTE.escape(&self.splice.with_line_ends(&text), &mut quoted, |_, out| out.push_str("\"\""));
            quoted + "\""
        } else {
            text
        }
    }
}
