//! What a string's and a translation's rows hold besides their columns. A change here must still read old rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tolka_store::projects::{Slot, StringState, Translation};
use tolka_text::{Content, Piece};

use crate::{Origin, Result};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StringDocument {
    /// Its key, or where it is in a document.
    pub key: String,
    pub source: Content,
    /// The source of each form, if it has several.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub forms: BTreeMap<String, Content>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct TranslationDocument {
    pub origin: Origin,
    pub forms: Vec<Form>,
}

/// The translation of one segment.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Form {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub text: Content,
    /// What its codes stand for, if it was read from a file and so numbers them in its own order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
}

impl TranslationDocument {
    pub fn of(translation: &Translation) -> Result<Self> {
        Ok(serde_json::from_str(&translation.document)?)
    }

    /// Whether the slot's translation is current, and a person wrote or accepted it.
    pub fn is_by_person(slot: &Slot) -> Result<bool> {
        Ok(match (slot.state(), &slot.translation) {
            (StringState::Reviewed, _) => true,
            (StringState::Done | StringState::Flagged, Some(translation)) => {
                matches!(Self::of(translation)?.origin, Origin::Person | Origin::Import)
            }
            _ => false,
        })
    }

    /// A row that is done and from no batch.
    pub fn to_row(&self, string_id: &str, language: &str, source_hash: i64) -> Result<Translation> {
        Ok(Translation {
            string_id: string_id.to_owned(),
            language: language.to_owned(),
            source_hash,
            state: StringState::Done,
            in_file: false,
            batch_id: None,
            search_text: search_text(self.forms.iter().map(|form| form.text.plain())),
            document: serde_json::to_string(self)?,
        })
    }
}

impl Form {
    /// The text with its codes numbered as in a source with these labels. `None` if the source lacks one of them.
    pub fn numbered_for(&self, source: &[String]) -> Option<Content> {
        if self.labels.is_empty() {
            return Some(self.text.clone());
        }
        let mut unused: Vec<_> = source.iter().map(Some).collect();
        let take = |label| {
            let index = unused.iter().position(|own| *own == Some(label))?;
            unused[index] = None;
            Some(index + 1)
        };
        let numbers: Vec<usize> = self.labels.iter().map(take).collect::<Option<_>>()?;
        let renumbered = |number: &usize| numbers.get(number.checked_sub(1)?).copied();
        let pieces = self.text.pieces().iter().map(|piece| match piece {
            Piece::Text(_) => Some(piece.clone()),
            Piece::Open(number) => renumbered(number).map(Piece::Open),
            Piece::Close(number) => renumbered(number).map(Piece::Close),
            Piece::Code(number) => renumbered(number).map(Piece::Code),
        });
        pieces.collect()
    }
}

/// Lowered here, because SQLite's LOWER knows only ASCII. NUL is left out, since the store would alter it.
pub(super) fn search_text(texts: impl Iterator<Item = String>) -> String {
    texts.collect::<Vec<_>>().join("\n").replace('\0', "").to_lowercase()
}
