//! Compiles a plain-language instruction into the typed parts of a plan, with a grammar. `reader` adds a
//! language model for what the grammar cannot read.
//!
//! The text is read as statements, each of which yields edits to the plan. Every word of a statement must be
//! accounted for, or none of its edits is made and its words are quoted back. That is why an unknown way of saying
//! "not" cannot turn into its opposite.

mod clauses;
mod cursor;
mod edit;
mod keep;
mod languages;
mod names;
mod numbers;
mod objects;
mod reader;
mod request;
mod suggest;
mod tokens;
mod words;

use serde::{Deserialize, Serialize};
pub use tolka_engines::Formality;
use tolka_formats::{Outline, Select};
use tolka_text::Language;

pub(crate) use reader::Reader;
pub use suggest::suggest;

/// In characters. The grammar backtracks, so its input is bounded.
const LONGEST_INSTRUCTION: usize = 4000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Compiled {
    pub source: Option<Language>,
    pub targets: Vec<Language>,
    pub select: Select,
    /// Terms to leave as they are.
    pub keep: Vec<String>,
    pub formality: Option<Formality>,
    /// Clauses on tone, style or audience, in the user's words. The one that set `formality` is among them.
    pub guidance: Vec<String>,
    /// A sentence for each clause that will have no effect, which quotes it.
    pub not_included: Vec<String>,
    /// Says which model was shown the instruction, if one was.
    pub assumptions: Vec<String>,
}

/// `outline` is that of the file with nothing selected.
pub fn compile(text: &str, outline: &Outline) -> Compiled {
    refine(Compiled::default(), text, outline)
}

/// Adjusts an earlier result. Languages and selections add up, unless the text says "only" or "instead".
pub fn refine(mut earlier: Compiled, text: &str, outline: &Outline) -> Compiled {
    let Some(edits) = edits(text, outline) else {
        earlier.not_included.push(format!(
            "The instruction is longer than {LONGEST_INSTRUCTION} characters, and none of it was read. \
             Give long guidance as custom_instructions, and lists of terms as keep or a glossary."
        ));
        return earlier;
    };
    edit::apply(earlier, edits, outline)
}

/// `None` if the text is too long to read.
fn edits(text: &str, outline: &Outline) -> Option<Vec<edit::Edit>> {
    (text.chars().count() <= LONGEST_INSTRUCTION)
        .then(|| clauses::read(cursor::Cursor::new(text, &tokens::split(text), outline)))
}
