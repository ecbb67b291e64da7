//! Paragraphs out of a PDF, and back into it.
//!
//! A PDF holds no paragraphs, only glyphs at positions. `read` finds each glyph and the operator that drew it,
//! `layout` groups them into paragraphs, `set` fits the translations into the room around the originals, and `write`
//! takes the old glyphs out of the content streams and adds the new ones.

mod document;
mod error;
mod geometry;
mod layout;
mod objects;
mod outline;
mod read;
mod set;
mod write;

pub use document::{Document, Findings, Options, Translation, Written};
pub use error::{Error, Result};
pub use layout::{Content, KeptKind, Paragraph, Span};
pub use outline::Bookmark;
pub use set::Fonts;
