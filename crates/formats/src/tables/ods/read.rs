//! Reads a sheet's cells, each of which may stand for a run of equal ones, as a row may.

use std::borrow::Cow;

use crate::office::odf::{Styles, Text};
use crate::pass::Pass;
use crate::tables::cell::{Cell, Row, check_column, column_letters};
use crate::tables::formulas::Formulas;
use crate::tables::workbook::Budget;
use crate::xml::Node;
use crate::{Report, Result};

pub(super) const ROWS_REPEATED: &str = "number-rows-repeated";
pub(super) const COLUMNS_REPEATED: &str = "number-columns-repeated";
const GROUPS: [&str; 6] = [
    "table-row-group",
    "table-rows",
    "table-header-rows",
    "table-column-group",
    "table-columns",
    "table-header-columns",
];

/// A row's element, and how many rows of its run come before it.
pub(super) type RowOrigin<'a> = (Node<'a>, usize);

pub(super) struct Reader<'a, 's> {
    styles: &'s Styles<'a>,
    budget: Budget,
    pub(super) formulas: Formulas,
    pub(super) names: Vec<String>,
}

impl<'a, 's> Reader<'a, 's> {
    pub(super) fn new(styles: &'s Styles<'a>, pass: &Pass) -> Self {
        Self { styles, budget: Budget::new(pass), formulas: Formulas::default(), names: Vec::new() }
    }

    pub(super) fn rows(
        &mut self,
        name: &str,
        sheet: Node<'a>,
        pass: &mut Pass,
    ) -> Result<Vec<Row<'a, RowOrigin<'a>, Node<'a>>>> {
        let mut rows = Vec::new();
        for (first, count, row) in runs(members(sheet, "table-row"), ROWS_REPEATED) {
            let mut filled = Vec::new();
            for (column, width, node) in runs(cells(row), COLUMNS_REPEATED) {
                let place = || format!("{name}!{}{}", column_letters(column), first + 1);
                let Some(cell) = self.cell(column, node, place, &mut pass.report) else { continue };
                check_column(column + width - 1)?;
                // Runs are spelled out, so what a file only claims to hold counts too.
                let bytes = cell.text.len() + if count * width > 1 { size_of::<Cell<Node>>() * 4 } else { 0 };
                self.budget.spend(bytes.saturating_mul(count * width))?;
                let copies: Vec<_> =
                    (column + 1..column + width).map(|column| Cell { column, ..cell.clone() }).collect();
                filled.extend([cell].into_iter().chain(copies));
            }
            if !filled.is_empty() {
                let copies = std::iter::repeat_n(filled, count).enumerate();
                rows.extend(copies.map(|(offset, cells)| Row {
                    number: first + offset + 1,
                    cells,
                    origin: (row, offset),
                }));
            }
        }
        Ok(rows)
    }

    fn cell(
        &mut self,
        column: usize,
        node: Node<'a>,
        place: impl Fn() -> String,
        report: &mut Report,
    ) -> Option<Cell<'a, Node<'a>>> {
        if let Some(formula) = node.attribute("formula") {
            self.formulas.read(formula.split_once('=').map_or(&formula, |(_, rest)| rest), place, report);
            return Some(Cell::value(column, node));
        }
        if node.attribute("value-type").is_some_and(|kind| kind != "string") {
            return Some(Cell::value(column, node));
        }
        let text_of = |paragraph: Node<'a>| match paragraph.elements().next() {
            Some(_) => Cow::Owned(Text::read(paragraph, self.styles, &mut Report::default()).text().to_owned()),
            None => paragraph.text(),
        };
        Cell::text(column, paragraphs(node).map(text_of).reduce(|all, text| all + "\n" + text)?, node)
    }

    /// Reads the conditions and names of the whole workbook.
    pub(super) fn read_settings(&mut self, body: Node, pass: &mut Pass) {
        let parts = body.elements().flat_map(|part| part.elements().filter(|child| child.local() != "table-row"));
        for node in parts.flat_map(|part| [part].into_iter().chain(part.descendants())) {
            let value = |name: &str| node.attribute(name).unwrap_or_default();
            match node.local() {
                "content-validation" => self.formulas.read_condition(&value("condition"), || "A validation".to_owned()),
                "condition" => {
                    self.formulas.read_condition(&value("value"), || "A conditional format's formula".to_owned())
                }
                "filter-condition" => self.formulas.add(&value("value"), false, || "A filter".to_owned()),
                "data-pilot-field" => {
                    self.formulas.add(&value("source-field-name"), true, || "A pivot table".to_owned())
                }
                "named-range" => self.names.push(value("name").into_owned()),
                "help-message" | "error-message" if tolka_text::has_words(&node.text()) => {
                    pass.report.skip("validation messages")
                }
                _ => {}
            }
        }
    }
}

/// A sheet's rows or columns, out of whatever groups they are in.
pub(super) fn members<'a>(parent: Node<'a>, name: &str) -> Vec<Node<'a>> {
    let mut found = Vec::new();
    for child in parent.elements() {
        if child.local() == name {
            found.push(child);
        } else if GROUPS.contains(&child.local()) {
            found.append(&mut members(child, name));
        }
    }
    found
}

pub(super) fn cells(row: Node) -> impl Iterator<Item = Node> {
    row.elements().filter(|node| node.local().ends_with("table-cell"))
}

/// Each element with the index of the first row or column that it stands for, and their number.
pub(super) fn runs<'a>(
    nodes: impl IntoIterator<Item = Node<'a>>,
    attribute: &str,
) -> impl Iterator<Item = (usize, usize, Node<'a>)> {
    nodes.into_iter().scan(0, move |next: &mut usize, node| {
        let count = repeats(node, attribute);
        *next += count;
        Some((*next - count, count, node))
    })
}

pub(super) fn repeats(node: Node, attribute: &str) -> usize {
    node.attribute(attribute).and_then(|count| count.parse::<u32>().ok()).map_or(1, |count| count.max(1) as usize)
}

pub(super) fn paragraphs(cell: Node) -> impl Iterator<Item = Node> {
    cell.elements().filter(|node| matches!(node.local(), "p" | "h"))
}

/// A sheet's comments, shapes and charts.
pub(super) fn attachments(sheet: Node) -> Vec<Node> {
    let in_cells = members(sheet, "table-row").into_iter().flat_map(cells).flat_map(Node::elements);
    let others = ["p", "h", "detective", "cell-range-source"];
    sheet
        .child("shapes")
        .into_iter()
        .flat_map(Node::elements)
        .chain(in_cells.filter(|node| !others.contains(&node.local())))
        .collect()
}
