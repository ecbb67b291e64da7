//! The translation memory: what enters it, which exact matches are reused, and how similar texts are found.

mod entry;
mod fuzzy;
mod guide;
mod matching;
mod reuse;
mod sentences;
mod signature;

pub(crate) use entry::{Entry, Shelves};
pub use fuzzy::MemoryHint;
pub(crate) use fuzzy::Similar;
pub(crate) use guide::{Guide, Made, engine_recipe};
pub(crate) use matching::Reader;
pub(crate) use reuse::Reuse;

/// Pseudo-localisation is a test: it must show every text, and is no translation.
pub(crate) fn uses_memory(engine: &str) -> bool {
    engine != "pseudo"
}
