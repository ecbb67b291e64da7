//! Finds the text in a file, and splices translations back into it.
//!
//! A format is one function that walks a file and offers each text to a `Pass`. While extracting, the pass records
//! segments and answers nothing. While merging, it answers with the translation, and the format records an edit
//! in a `Splice`. One walk serves both, so the two cannot disagree, and no byte outside an edit is ever rewritten.

mod encoding;
mod error;
mod file;
mod inline;
pub mod interchange;
mod keyed;
mod limits;
pub mod memory;
mod naming;
mod package;
mod paragraphs;
mod pass;
mod registry;
mod report;
mod select;
mod splice;
mod spreadsheet;
pub mod terms;
mod unit;
mod xml;

mod markup;
mod office;
mod pdf;
mod plain;
mod resources;
mod subtitles;
mod tables;
mod xml_resources;

pub use encoding::decode_text;
pub use error::{Error, Position, Result};
pub use file::{Basis, Extraction, File, Kept, Merged, Options, Side, Translation, Translations, extract, merge};
pub use keyed::{Entries, Entry, EntryChanges, Habits, Key, Template, edit_entries, read_entries};
pub use limits::Limits;
pub use naming::{output_path, tag_in_path};
pub use paragraphs::{Document, Paragraph, Spelling, take_over};
pub use pdf::FontFolders;
pub use registry::{Format, find_format, formats};
pub use report::{Outline, Report, Skipped};
pub use select::{Axis, Select};
pub use spreadsheet::guard_formula;
