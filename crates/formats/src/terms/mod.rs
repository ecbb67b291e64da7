//! Glossaries in files: tables and TBX termbases.

mod table;
mod tbx;

use tolka_text::Language;
use tolka_text::glossary::Term;

use crate::{File, Limits, Result};
pub use tbx::to_tbx;

pub struct Imported {
    pub terms: Vec<Term>,
    /// Rows or entries that lack one of the two languages.
    pub incomplete: usize,
}

/// Reads the terms for one language pair from a CSV, TSV, XLSX, ODS or TBX file.
pub fn read(file: File, from: &Language, to: &Language, limits: &Limits) -> Result<Imported> {
    let read = if file.name.to_lowercase().ends_with(".tbx") { tbx::read } else { table::read };
    read(file, [from, to], limits)
}

/// How well a file's name for a language fits: 0 is the same language, 1 another region of it.
fn distance(name: &str, language: &Language) -> Option<u8> {
    let named = Language::parse(name).ok().filter(|named| named.base() == language.base())?;
    Some((named != *language).into())
}
