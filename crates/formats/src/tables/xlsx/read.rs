//! Reads a worksheet's cells, and the formulas and conditions that compare their text.

use std::borrow::Cow;

use super::strings::{SharedStrings, plain_text};
use crate::pass::Pass;
use crate::tables::cell::{Cell, Row, check_column, column_index, column_letters};
use crate::tables::formulas::Formulas;
use crate::tables::workbook::Budget;
use crate::xml::Node;
use crate::{Error, Result};

pub(super) type SheetRow<'a> = Row<'a, Node<'a>, Origin<'a>>;

#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub(super) node: Node<'a>,
    pub(super) storage: Storage,
}

/// Where a cell keeps its content.
#[derive(Clone, Copy)]
pub(super) enum Storage {
    Shared(u32),
    Inline,
    /// In `v`, as numbers are.
    Plain,
}

pub(super) struct Reader<'a> {
    strings: &'a SharedStrings<'a>,
    budget: Budget,
    pub(super) formulas: Formulas,
    /// How many cells have each shared string.
    pub(super) uses: Vec<u32>,
    pub(super) has_formulas: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(strings: &'a SharedStrings<'a>, pass: &Pass) -> Self {
        let uses = vec![0; strings.items.len()];
        Self { strings, budget: Budget::new(pass), formulas: Formulas::default(), uses, has_formulas: false }
    }

    pub(super) fn rows(&mut self, sheet: &str, root: Node<'a>, pass: &mut Pass) -> Result<Vec<SheetRow<'a>>> {
        let (mut rows, mut number) = (Vec::new(), 0_usize);
        for row in root.child("sheetData").into_iter().flat_map(Node::elements) {
            let stated = row.attribute("r").and_then(|number| number.parse::<u32>().ok());
            number = stated.map_or(0, |stated| stated as usize).max(number + 1);
            let mut cells = Vec::new();
            for (column, node) in positioned(row) {
                check_column(column)?;
                let place = || format!("{sheet}!{}{number}", column_letters(column));
                cells.extend(self.cell(column, node, place, pass)?);
            }
            if !cells.is_empty() {
                cells.shrink_to_fit();
                rows.push(Row { number, cells, origin: row });
            }
        }
        let settings = root.elements().filter(|child| child.local() != "sheetData");
        settings.flat_map(Node::descendants).for_each(|node| self.read_setting(sheet, node, pass));
        Ok(rows)
    }

    fn cell(
        &mut self,
        column: usize,
        node: Node<'a>,
        place: impl Fn() -> String,
        pass: &mut Pass,
    ) -> Result<Option<Cell<'a, Origin<'a>>>> {
        let origin = |storage| Origin { node, storage };
        let Some(first) = node.elements().next() else { return Ok(None) };
        if first.local() == "f" {
            self.has_formulas = true;
            self.formulas.read(&first.text(), place, &mut pass.report);
            return Ok(Some(Cell::value(column, origin(Storage::Plain))));
        }
        let (text, storage) = match (node.attribute("t").as_deref(), first.local()) {
            (_, "is") => (plain_text(first), Storage::Inline),
            (Some("inlineStr"), _) => (node.child("is").map(plain_text).unwrap_or_default(), Storage::Inline),
            _ if first.content().is_empty() => return Ok(None),
            (Some("str"), _) => (first.text(), Storage::Plain),
            (Some("s"), _) => {
                let index = first.text().trim().parse::<u32>().ok().filter(|index| (*index as usize) < self.uses.len());
                let index = index.ok_or_else(|| {
                    Error::invalid(format_args!(
                        "{} refers to a text that is missing. Open the file and save it again.",
                        place()
                    ))
                })?;
                self.uses[index as usize] += 1;
                (Cow::Borrowed(&*self.strings.items[index as usize].1), Storage::Shared(index))
            }
            _ => return Ok(Some(Cell::value(column, origin(Storage::Plain)))),
        };
        self.budget.spend(text.len())?;
        Ok(Cell::text(column, text, origin(storage)))
    }

    fn read_setting(&mut self, sheet: &str, node: Node, pass: &mut Pass) {
        let by = |what: &'static str| move || format!("{what} on the sheet {sheet}");
        match node.local() {
            "formula1" | "formula2" => self.formulas.read_condition(&node.text(), by("A validation")),
            "formula" => self.formulas.read_condition(&node.text(), by("A conditional format's formula")),
            "filter" | "customFilter" => {
                self.formulas.add(&node.attribute("val").unwrap_or_default(), false, by("A filter"))
            }
            "oddHeader" | "oddFooter" | "evenHeader" | "evenFooter" | "firstHeader" | "firstFooter"
                if has_text_beside_codes(&node.text()) =>
            {
                pass.report.skip("page headers and footers")
            }
            _ => {}
        }
    }
}

/// In a page header, `&` and a letter is a code, such as the page number, and `&"` starts the name of a font.
fn has_text_beside_codes(header: &str) -> bool {
    header.split('&').any(|piece| !piece.starts_with('"') && piece.chars().skip(1).any(char::is_alphabetic))
}

/// A row's cells with their columns. A cell without a reference follows the one before it.
pub(super) fn positioned(row: Node) -> impl Iterator<Item = (usize, Node)> {
    row.elements().filter(|node| node.local() == "c").scan(0, |next: &mut usize, node| {
        let stated = node.attribute("r").and_then(|reference| Some(position(&reference)?.0));
        let column = stated.unwrap_or_default().max(*next);
        *next = column + 1;
        Some((column, node))
    })
}

/// The column and the row number of `B7`.
pub(super) fn position(reference: &str) -> Option<(usize, usize)> {
    let (letters, digits) = reference.split_at(reference.find(|digit: char| digit.is_ascii_digit())?);
    Some((column_index(letters)?, digits.parse().ok()?))
}

/// The corners of `B7:D9`, or of one cell.
pub(super) fn corners(range: &str) -> Option<((usize, usize), (usize, usize))> {
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    position(first).zip(position(last))
}
