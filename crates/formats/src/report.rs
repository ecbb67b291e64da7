//! What a walk learns about a file besides its segments, for the plan to tell the user.

use serde::{Deserialize, Serialize};
use tolka_text::add_new;

pub use crate::select::Outline;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// What holds text and is not translated.
    pub skipped: Vec<Skipped>,
    /// What was assumed, or will be done besides translating.
    pub notes: Vec<String>,
    /// What the translation may upset, such as a formula that compares translated text.
    pub warnings: Vec<String>,
    /// Parts of the selection that matched nothing.
    pub unmatched: Vec<String>,
    /// The file keeps its source text beside the translation.
    pub is_bilingual: bool,
    /// Entries of a bilingual file that already have a translation.
    pub finished: usize,
    /// One file takes all target languages, as a string catalogue or a table with destination columns does.
    pub holds_all_languages: bool,
    /// How many members of an archive are translated; 0 for any other file.
    pub members: usize,
    pub outline: Outline,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Skipped {
    /// In the plural: "code blocks".
    pub what: String,
    pub count: usize,
}

impl Report {
    pub(crate) fn skip(&mut self, what: &str) {
        match self.skipped.iter_mut().find(|skipped| skipped.what == what) {
            Some(skipped) => skipped.count += 1,
            None => self.skipped.push(Skipped { what: what.to_owned(), count: 1 }),
        }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        add_new(&mut self.notes, [note.into()]);
    }

    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        add_new(&mut self.warnings, [warning.into()]);
    }
}
