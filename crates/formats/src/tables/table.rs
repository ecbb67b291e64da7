//! A table of any format: its header, and which of its columns are translated.

use std::collections::HashMap;

use super::cell::{Row, column_index, column_letters};
use super::header;
use super::routes::{self, Route};
use crate::pass::Pass;
use crate::select::Outline;

/// A plan names this many columns of a table.
const MOST_LISTED: usize = 12;

pub(super) struct Table<'a, R, C> {
    /// `None` outside a workbook.
    pub(super) sheet: Option<String>,
    pub(super) rows: Vec<Row<'a, R, C>>,
    /// An index into `rows`.
    pub(super) header: Option<usize>,
    pub(super) columns: Vec<Column>,
    /// Where translations go; `None` if they replace their sources.
    pub(super) routes: Option<Vec<Route>>,
    pub(super) is_selected: bool,
}

/// Each table's header and columns, by sheet. The languages of one file are merged in turn, and each must find
/// the table as it was when its segments were extracted, not with the columns that the others have filled.
#[derive(Default)]
pub(crate) struct Surveys {
    earlier: HashMap<Option<String>, Survey>,
    current: HashMap<Option<String>, Survey>,
}

type Survey = (Option<usize>, Vec<Column>);

impl Surveys {
    /// What the pass for the next language starts with.
    pub(crate) fn handed_on(self) -> Self {
        Self { earlier: self.current, current: HashMap::new() }
    }
}

#[derive(Default, Clone)]
pub(super) struct Column {
    pub(super) heading: String,
    /// Its heading, or else its letters.
    pub(super) name: String,
    pub(super) is_text: bool,
    pub(super) is_empty: bool,
    /// The selection does not leave it out.
    pub(super) is_admitted: bool,
    /// The selection names it or, if it names none, it holds text.
    pub(super) is_chosen: bool,
}

impl<'a, R, C> Table<'a, R, C> {
    pub(super) fn new(sheet: Option<String>, rows: Vec<Row<'a, R, C>>, pass: &mut Pass) -> Self {
        if let Some(tables) = &mut pass.tables {
            let texts =
                |row: &Row<R, C>| row.cells.iter().map(|cell| (cell.column, cell.text.trim().to_owned())).collect();
            tables.push(rows.iter().filter(|row| !row.cells.is_empty()).map(texts).collect());
        }
        let is_selected = sheet.as_ref().is_none_or(|name| pass.selector.admits_sheet(name));
        let mut table = Self { sheet, rows, header: None, columns: Vec::new(), routes: None, is_selected };
        if is_selected {
            match pass.selector.surveys.earlier.get(&table.sheet) {
                Some(survey) => (table.header, table.columns) = survey.clone(),
                None => {
                    table.header = header::find(&table.rows, &pass.selector);
                    table.survey_columns();
                    table.choose_columns(pass);
                }
            }
            pass.selector.surveys.current.insert(table.sheet.clone(), (table.header, table.columns.clone()));
            table.routes = routes::find(&table.columns, table.width(), table.header.is_some(), pass);
            table.add_to_outline(&mut pass.selector.outline);
        }
        table
    }

    /// The rows below the header.
    pub(super) fn body(&self) -> &[Row<'a, R, C>] {
        &self.rows[self.header.map_or(0, |header| header + 1)..]
    }

    fn width(&self) -> usize {
        self.rows.iter().filter_map(|row| row.cells.last()).map(|cell| cell.column + 1).max().unwrap_or(0)
    }

    fn survey_columns(&mut self) {
        let mut tallies = vec![[0_usize; 5]; self.width()];
        self.body().iter().flat_map(|row| &row.cells).for_each(|cell| tallies[cell.column][cell.kind as usize] += 1);
        let survey = |(column, [values, codes, tokens, words, prose]): (usize, [usize; 5])| {
            let heading = self.header.and_then(|header| self.rows[header].cell(column));
            let heading = heading.map_or("", |cell| cell.text.trim()).to_owned();
            let is_text = if header::names_identifiers(&heading) {
                prose > tokens + words
            } else {
                prose > 0 || (words > 0 && words * 2 >= codes + tokens)
            };
            let name = if heading.is_empty() { column_letters(column) } else { heading.replace('\n', " ") };
            Column {
                heading,
                name,
                is_text,
                is_empty: values + codes + tokens + words + prose == 0,
                ..Column::default()
            }
        };
        self.columns = tallies.into_iter().enumerate().map(survey).collect();
    }

    fn choose_columns(&mut self, pass: &mut Pass) {
        let select = &pass.options().select;
        // A term is a column's letters only if it is no heading.
        let is_heading =
            |term: &&String| self.columns.iter().any(|column| Outline::is_same_name(term, &column.heading));
        let headings: Vec<_> = select.columns.iter().chain(&select.exclude_columns).filter(is_heading).collect();
        pass.selector.meet_table();
        for (index, column) in self.columns.iter_mut().enumerate() {
            column.is_admitted =
                pass.selector.admits_column(|term| match headings.iter().any(|known| *known == term) {
                    true => Outline::is_same_name(term, &column.heading),
                    false => column_index(term.trim()) == Some(index),
                });
            column.is_chosen = column.is_admitted && (column.is_text || !select.columns.is_empty());
        }
    }

    fn add_to_outline(&self, outline: &mut Outline) {
        if outline.columns.is_empty() {
            outline.header_row = self.header.map_or(0, |header| self.rows[header].number);
        }
        self.columns.iter().for_each(|column| Outline::add(&mut outline.columns, &column.heading));
        self.sources().for_each(|(source, _)| Outline::add(&mut outline.text_columns, &self.columns[source].name));
    }

    /// The columns that are translated, each with its route if it has one.
    fn sources(&self) -> impl Iterator<Item = (usize, Option<&Route>)> {
        let in_place = (0..self.columns.len()).filter(|&at| self.routes.is_none() && self.columns[at].is_chosen);
        in_place.map(|at| (at, None)).chain(self.routes.iter().flatten().map(|route| (route.source, Some(route))))
    }

    /// Tells the plan which columns were taken.
    pub(super) fn describe(&self, pass: &mut Pass) {
        let mut is_taken = vec![false; self.columns.len()];
        let name_route = |(source, route): (usize, Option<&Route>)| {
            is_taken[source] = true;
            let name = &self.columns[source].name;
            let Some(route) = route else { return name.clone() };
            match is_taken.get_mut(route.destination).filter(|_| route.new_heading.is_none()) {
                Some(is_destination) => {
                    *is_destination = true;
                    format!("{name} into {}", self.columns[route.destination].name)
                }
                None => format!(
                    "{name} into the new column {}",
                    route.new_heading.clone().unwrap_or_else(|| column_letters(route.destination))
                ),
            }
        };
        let taken: Vec<_> = self.sources().map(name_route).collect();
        let left = self.columns.iter().zip(is_taken).filter(|(column, is_taken)| !is_taken && !column.is_empty);
        let left: Vec<_> = left.map(|(column, _)| column.name.clone()).collect();
        let mut note = self.sheet.as_ref().map_or_else(String::new, |sheet| format!("Sheet {sheet}: "));
        for (lead, names) in [("Columns translated", &taken), ("Columns left as they are", &left)] {
            let more = names
                .len()
                .checked_sub(MOST_LISTED + 1)
                .map_or_else(String::new, |rest| format!(" and {} more", rest + 1));
            if !names.is_empty() {
                note.push_str(&format!("{lead}: {}{more}. ", names[..names.len().min(MOST_LISTED)].join(", ")));
            }
        }
        match self.header {
            Some(header) => note.push_str(&format!("Row {} is taken as the header.", self.rows[header].number)),
            None => note.push_str("No row is taken as a header."),
        }
        if !self.columns.is_empty() {
            pass.report.note(note);
        }
    }
}
