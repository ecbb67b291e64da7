//! Existing translations in files: TMX, bilingual files, and a resource file beside its original.

mod align;
mod pair;
mod stream;
mod tmx;
mod unit;
mod write;

use tolka_text::{Content, Language, Segment};

pub use pair::{Paired, read_pair};
pub use tmx::TmxReader;
pub use write::{TMX_END, TmxUnit, tmx_start};

pub fn is_tmx(name: &str) -> bool {
    name.to_lowercase().ends_with(".tmx")
}

/// A segment and a translation that has its codes and no error.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Aligned {
    pub from: Language,
    pub to: Language,
    pub segment: Segment,
    pub target: Content,
}

/// The `prop` elements in which a unit keeps what tells equal texts apart. TMX's own `note` is free text about a unit.
const NOTE: &str = "x-tolka-note";
const CONTEXT: &str = "x-tolka-context";
const KEY: &str = "x-tolka-key";
const PLURAL: &str = "x-tolka-plural";
