//! Rows and cells, and what kind of thing a cell holds.

use std::borrow::Cow;

use tolka_text::{count_words, has_words, is_letter, is_letter_or_digit};

use crate::{Error, Result};

/// As many as a spreadsheet has.
pub(super) const MOST_COLUMNS: usize = 16_384;
/// From this many words on, a cell is prose whatever column it is in.
const PROSE_WORDS: usize = 3;
const CONSTANTS: [&str; 9] = ["true", "false", "null", "nan", "inf", "-inf", "na", "n/a", "#n/a"];
const DATE_WORDS: &str = "january february march april may june july august september october november december \
    monday tuesday wednesday thursday friday saturday sunday";

/// `R` and `C` let a format find a row and a cell again.
pub(super) struct Row<'a, R, C> {
    /// From 1, as a spreadsheet shows it.
    pub(super) number: usize,
    /// Those that are not empty, from left to right.
    pub(super) cells: Vec<Cell<'a, C>>,
    pub(super) origin: R,
}

#[derive(Clone)]
pub(super) struct Cell<'a, C> {
    /// From 0.
    pub(super) column: usize,
    pub(super) text: Cow<'a, str>,
    pub(super) kind: Kind,
    /// Something in the workbook finds it by its text, so that text must stay.
    pub(super) is_referred_to: bool,
    pub(super) origin: C,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// A number, a date, a formula or JSON, which is never translated.
    Value,
    /// An id, a SKU, a URL or a path, which is translated only in a column that was asked for.
    Code,
    /// `XL`, `blue-kettle`, `10 kg`: a code among codes, and text among text.
    Token,
    Words,
    Prose,
}

impl<'a, R, C> Row<'a, R, C> {
    pub(super) fn cell(&self, column: usize) -> Option<&Cell<'a, C>> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| &self.cells[at])
    }
}

impl<'a, C> Cell<'a, C> {
    /// `None` if it is blank.
    pub(super) fn text(column: usize, text: Cow<'a, str>, origin: C) -> Option<Self> {
        let kind = Some(text.trim()).filter(|text| !text.is_empty()).map(Kind::of)?;
        Some(Self { column, text, kind, is_referred_to: false, origin })
    }

    /// A cell that the file itself says is no text.
    pub(super) fn value(column: usize, origin: C) -> Self {
        Self { column, text: Cow::Borrowed(""), kind: Kind::Value, is_referred_to: false, origin }
    }
}

impl Kind {
    fn of(text: &str) -> Self {
        let is_json = ["{\"", "[{", "[\""].iter().any(|start| text.starts_with(start)) && text.ends_with(['}', ']']);
        let is_formula = text.strip_prefix('=').is_some_and(|rest| !rest.starts_with([' ', '=', '>']));
        if !has_words(text) || is_json || is_formula || CONSTANTS.iter().any(|word| word.eq_ignore_ascii_case(text)) {
            return Self::Value;
        }
        let has_digit = text.bytes().any(|byte| byte.is_ascii_digit());
        let runs = || text.split(|letter| !is_letter(letter)).filter(|run| !run.is_empty());
        if has_digit && runs().any(|run| run.len() > 2) && runs().all(is_date_word) {
            return Self::Value;
        }
        let words = || text.split_whitespace().filter(|word| has_words(word) && !is_code(word));
        let is_markup = text.starts_with('<') && text.ends_with('>');
        let counts = words().take(PROSE_WORDS).map(|word| if word.is_ascii() { 1 } else { count_words(word) });
        match counts.sum() {
            0 if !is_markup => Self::Code,
            PROSE_WORDS.. => Self::Prose,
            _ if !is_markup && words().all(|word| is_token(word, has_digit)) => Self::Token,
            _ => Self::Words,
        }
    }
}

fn is_date_word(word: &str) -> bool {
    let abbreviates = |name: &str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    (word.len() > 2 && DATE_WORDS.split(' ').any(abbreviates))
        || ["am", "pm", "st", "nd", "rd", "th", "utc", "gmt"].iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_code(word: &str) -> bool {
    let word = word.trim_matches(|character| !is_letter_or_digit(character));
    if word.chars().all(is_letter) {
        return false;
    }
    let is_plain_word = |part: &str| part.len() > 3 && part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    let is_numbered = word.contains(|digit: char| digit.is_ascii_digit()) && !word.split('-').any(is_plain_word);
    let is_dotted = word.split('.').skip(1).any(|part| part.len() > 1 && !part.starts_with(char::is_uppercase));
    // Chinese and Japanese have no spaces, so there a whole sentence is one such word.
    let is_ascii = word.chars().all(|letter| letter.is_ascii() || !is_letter(letter));
    word.starts_with("http") || (is_ascii && (is_numbered || is_dotted || word.contains(['_', '@', '\\'])))
}

fn is_token(word: &str, is_beside_number: bool) -> bool {
    let has_inner_capital = word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
    let has_small_letter = word.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_short = word.len() <= if is_beside_number { 3 } else { 2 };
    let is_joined = word.contains(['-', '/', ':', '|']) && word.starts_with(char::is_lowercase);
    word.is_ascii() && (is_short || is_joined || (has_inner_capital && (has_small_letter || word.len() <= 4)))
}

/// `A` for 0, `AA` for 26.
pub(super) fn column_letters(column: usize) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    (column / 26).checked_sub(1).map_or_else(String::new, column_letters) + letter.encode_utf8(&mut [0])
}

pub(super) fn column_index(letters: &str) -> Option<usize> {
    let is_letters = (1..=3).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_alphabetic());
    let add = |sum: usize, letter: u8| sum * 26 + usize::from(letter.to_ascii_uppercase() - b'A') + 1;
    is_letters.then(|| letters.bytes().fold(0, add) - 1)
}

pub(super) fn check_column(column: usize) -> Result<()> {
    if column < MOST_COLUMNS {
        return Ok(());
    }
    Err(Error::TooLarge(format!("The table has more than {MOST_COLUMNS} columns. Split it.")))
}
