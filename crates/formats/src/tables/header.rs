//! Finds a table's header row below any title rows, and reads what a heading says about its column.

use std::collections::HashSet;

use super::cell::{Cell, Kind, Row};
use crate::select::{Outline, Selector};

const MOST_TITLE_ROWS: usize = 12;
/// How many of the rows below show how wide the table is.
const SAMPLE_ROWS: usize = 8;
const MOST_HEADING_WORDS: usize = 4;

/// The last words of headings over what identifies something.
const IDENTIFIERS: &str = "id ids uuid guid sku ean gtin upc isbn asin mpn barcode code key slug handle identifier ref \
    url uri link href src path filename email mail phone iban currency locale lang user username login surname \
    firstname lastname artikelnummer varenummer";
const PERSONAL_NAMES: [&str; 3] = ["first name", "last name", "user name"];
const NOTES: &str = "comment comments note notes context description";
const USUAL_HEADINGS: &str = "name title text label question answer response source target translation message \
    category type status date price amount quantity value product item summary content body string term \
    titel beschreibung preis navn beskrivelse pris nom titre prix nombre título descripción precio";

/// The index of the header among `rows`.
pub(super) fn find<R, C>(rows: &[Row<R, C>], selector: &Selector) -> Option<usize> {
    let filled = rows.iter().enumerate().filter(|(_, row)| !row.cells.is_empty());
    let top: Vec<_> = filled.take(MOST_TITLE_ROWS + SAMPLE_ROWS).collect();
    for (at, &(index, row)) in top.iter().enumerate().take(MOST_TITLE_ROWS) {
        let below: Vec<_> = top[at + 1..].iter().map(|(_, row)| *row).take(SAMPLE_ROWS).collect();
        let mut widths: Vec<_> = below.iter().map(|row| row.cells.len()).collect();
        widths.sort_unstable();
        // One row with a stray cell does not make the table wider.
        let width = widths.iter().rev().nth(usize::from(widths.len() > 3)).copied().unwrap_or_default();
        // The user, or the workbook's own record of a table, may have said which row it is.
        let is_named = row.cells.iter().any(|cell| selector.names_column(&cell.text))
            || row.cells.iter().all(|cell| cell.is_referred_to);
        let is_sure = is_named || is_plainly_header(row);
        let is_wide = row.cells.len() + usize::from(width > 2) >= width || (is_sure && row.cells.len() * 2 > width);
        if !is_wide {
            continue;
        }
        // Lines such as "Exported, 5 May" stand apart from the table, or are narrower.
        let stands_apart = |next: &&Row<R, C>| next.number > row.number + 1 || next.cells.len() > row.cells.len();
        let next = below.first().copied().filter(stands_apart);
        let is_outdone = next.is_some_and(|next| is_plainly_header(next) && usual_headings(next) > usual_headings(row));
        if is_named || (!is_outdone && (is_sure || could_be_header(row, &below))) {
            return Some(index);
        }
        next?;
    }
    None
}

fn usual_headings<R, C>(row: &Row<R, C>) -> usize {
    let is_usual = |heading: &str| {
        let is_language = || Outline::language_of_heading(heading).is_some();
        is_short(heading)
            && ([IDENTIFIERS, NOTES, USUAL_HEADINGS].iter().any(|set| ends_in(heading, set)) || is_language())
    };
    // `welcome_text` is as likely a key.
    let may_be_key = |cell: &&Cell<C>| cell.kind == Kind::Code && ends_in(&cell.text, "text title label message");
    row.cells.iter().filter(|cell| is_usual(&cell.text) && !may_be_key(cell)).count()
}

/// A third of its cells are usual headings, and none is an address.
fn is_plainly_header<R, C>(row: &Row<R, C>) -> bool {
    let is_data = |cell: &Cell<C>| cell.text.contains("://") || cell.text.contains('@');
    let values = row.cells.iter().filter(|cell| cell.kind == Kind::Value).count();
    let usual = usual_headings(row);
    usual * 3 >= row.cells.len() && (values == 0 || usual > 1) && !row.cells.iter().any(is_data) && is_varied(row)
}

/// Short labels that are unlike the codes and numbers under them.
fn could_be_header<R, C>(row: &Row<R, C>, below: &[&Row<R, C>]) -> bool {
    let is_year =
        |cell: &Cell<C>| cell.column > 0 && cell.text.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    let is_over_codes =
        |cell: &Cell<C>| below.iter().filter_map(|row| row.cell(cell.column)).any(|under| under.kind == Kind::Code);
    let is_label = |cell: &Cell<C>| match cell.kind {
        Kind::Value => is_year(cell),
        Kind::Code => !is_over_codes(cell) || ends_in(&cell.text, IDENTIFIERS),
        _ => is_short(&cell.text),
    };
    let is_phrase_in_list = matches!(&row.cells[..], [only] if only.text.trim().contains(' '));
    !below.is_empty() && !is_phrase_in_list && row.cells.iter().all(is_label) && is_varied(row)
}

fn is_short(text: &str) -> bool {
    let words = text.split_whitespace().take(MOST_HEADING_WORDS + 1).count();
    let is_sentence = words > 1 && text.trim_end().ends_with(['.', '!', '?', '。']);
    words <= MOST_HEADING_WORDS && !is_sentence && !text.contains(['{', '<'])
}

/// A row that says the same twice is a text and its copy, waiting to be translated.
fn is_varied<R, C>(row: &Row<R, C>) -> bool {
    row.cells.iter().map(|cell| &cell.text).collect::<HashSet<_>>().len() * 2 > row.cells.len()
}

pub(super) fn names_identifiers(heading: &str) -> bool {
    ends_in(heading, IDENTIFIERS) || PERSONAL_NAMES.iter().any(|name| Outline::is_same_name(name, heading))
}

pub(super) fn names_keys(heading: &str) -> bool {
    ends_in(heading, "key keys id identifier")
}

pub(super) fn names_notes(heading: &str) -> bool {
    ends_in(heading, NOTES)
}

/// Whether the last word of `Product ID`, `product_id` or `productId` is one of `words`.
fn ends_in(heading: &str, words: &str) -> bool {
    let heading = heading.trim_end_matches(|character: char| !character.is_alphabetic());
    let last = heading.rsplit(|character: char| !character.is_alphabetic()).next().unwrap_or_default();
    let hump =
        last.as_bytes().windows(2).rposition(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let last = last[hump.map_or(0, |at| at + 1)..].to_lowercase();
    words.contains(&last) && words.split(' ').any(|word| word == last)
}
