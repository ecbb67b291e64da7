//! The formats and languages that Tolka knows, as every surface lists them.

use serde::Serialize;
use tolka_formats::Limits;
use tolka_text::Language;

#[derive(Debug, Serialize)]
pub struct FormatEntry {
    pub name: &'static str,
    pub title: &'static str,
    pub extensions: &'static [&'static str],
    pub max_bytes: u64,
}

#[derive(Debug, Serialize)]
pub struct LanguageEntry {
    pub tag: &'static str,
    pub name: String,
    pub native_name: String,
    pub right_to_left: bool,
}

pub fn formats(limits: &Limits) -> Vec<FormatEntry> {
    let entries = tolka_formats::formats().map(|format| FormatEntry {
        name: format.name,
        title: format.title,
        extensions: format.extensions,
        max_bytes: format.max_bytes(limits),
    });
    entries.collect()
}

pub fn languages() -> Vec<LanguageEntry> {
    let entries = Language::all().iter().map(|language| LanguageEntry {
        tag: language.tag(),
        name: language.name(),
        native_name: language.native_name(),
        right_to_left: language.is_right_to_left(),
    });
    entries.collect()
}
