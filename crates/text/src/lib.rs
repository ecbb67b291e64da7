//! What Tolka knows about text, apart from any file or engine: languages, segments with inline codes,
//! the syntax embedded in messages, plural forms, word counts and the checks on a translation.

mod byte_set;
mod check;
mod content;
pub mod glossary;
mod language;
mod language_names;
pub mod message;
mod placeholder;
mod plural;
mod remarks;
mod segment;
mod words;

pub use byte_set::ByteSet;
pub use check::{Issue, IssueCode, check, errors};
pub use content::{Content, Piece};
pub use language::{Language, UnknownLanguage};
pub use plural::{PluralCategory, PluralForm, Plurals};
pub use remarks::add_new;
pub use segment::{Code, CodeKind, Context, Segment};
pub use words::{count_words, has_words, is_letter, is_letter_or_digit, is_unspaced};
