//! A segment: one whole paragraph or message, with what a translator needs to know about it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::{Content, Piece, PluralForm};

/// The part that a code plays in its sentence, which decides how an engine carries it across.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CodeKind {
    /// Formatting or a link around some words.
    Pair,
    /// Stands where a noun would: a variable, an address, inline code, a field.
    Word,
    /// Stands for a number.
    Number,
    /// The number that chose the segment's plural form.
    Count,
    /// Has no part in the grammar: a footnote mark, a bookmark, a picture, an emoji.
    Anchor,
    /// Separates the words around it: a line break or a tab.
    Break,
}

impl CodeKind {
    /// Whether the sentence needs the code to be complete.
    pub fn is_grammatical(self) -> bool {
        matches!(self, Self::Word | Self::Number | Self::Count)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    pub kind: CodeKind,
    /// What the code stands for, such as `{name}` or `link`.
    pub label: String,
    /// A translation may leave it out, as with the count in "one file".
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// The ordered codes of a segment must keep their order, as unnumbered printf arguments do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ordered: bool,
}

impl Code {
    pub fn new(kind: CodeKind, label: impl Into<String>) -> Self {
        Self { kind, label: label.into(), optional: false, ordered: false }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The developer's note to translators.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Tells equal source texts apart, as gettext's `msgctxt` or the branch of a `select` does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disambiguation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    /// In characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_length: Option<usize>,
    /// The column, sheet or part of the file that a plan counts these words under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    pub id: String,
    /// Where a person finds it: a key, a line, a cell.
    pub location: String,
    pub source: Content,
    /// Code number 1 comes first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<Code>,
    #[serde(default)]
    pub context: Context,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plural: Option<PluralForm>,
}

impl Segment {
    pub fn code(&self, number: usize) -> Option<&Code> {
        self.codes.get(number.checked_sub(1)?)
    }

    pub fn words(&self) -> usize {
        self.source.words()
    }

    /// A hash of the location, the source and the plural form, so that a stale translation cannot land
    /// in the wrong place. An id is this number in hexadecimal.
    pub fn identity(&self) -> u64 {
        let mut bytes = self.meaning();
        push_field(&mut bytes, &self.location);
        self.codes.iter().for_each(|code| push_field(&mut bytes, &code.label));
        xxh3_64(&bytes)
    }

    /// Equal for two segments that can share a translation, as repeats and in the memory.
    pub fn fingerprint(&self) -> u128 {
        let mut bytes = self.meaning();
        push_field(&mut bytes, self.context.note.as_deref().unwrap_or_default());
        bytes.extend(self.codes.iter().flat_map(|code| [code.kind as u8, code.optional.into(), code.ordered.into()]));
        xxh3_128(&bytes)
    }

    /// Spelled out rather than derived, because these hashes are stored and must not vary by platform.
    fn meaning(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(256);
        for piece in self.source.pieces() {
            let (marker, number) = match piece {
                Piece::Text(text) => {
                    push_field(&mut bytes, text);
                    continue;
                }
                Piece::Open(number) => (0xFC, number),
                Piece::Close(number) => (0xFD, number),
                Piece::Code(number) => (0xFE, number),
            };
            bytes.push(marker);
            bytes.extend((*number as u32).to_le_bytes());
        }
        push_field(&mut bytes, self.plural.as_ref().map_or("", |form| form.category.name()));
        push_field(&mut bytes, self.context.disambiguation.as_deref().unwrap_or_default());
        bytes
    }
}

/// The terminator cannot occur in UTF-8.
#[inline]
fn push_field(bytes: &mut Vec<u8>, text: &str) {
    bytes.extend_from_slice(text.as_bytes());
    bytes.push(0xFF);
}
