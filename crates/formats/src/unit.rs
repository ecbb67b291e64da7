//! What a format says about a text when it offers it for translation.

use tolka_text::PluralForm;
use tolka_text::message::Syntax;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Unit<'a> {
    /// Where a person finds the text. It goes into the segment's id.
    pub(crate) location: &'a str,
    pub(crate) syntax: Syntax,
    pub(crate) key: Option<&'a str>,
    pub(crate) note: Option<&'a str>,
    pub(crate) disambiguation: Option<&'a str>,
    pub(crate) speaker: Option<&'a str>,
    pub(crate) max_length: Option<usize>,
    /// The column, sheet or part of the file that the plan counts it under.
    pub(crate) part: Option<&'a str>,
    /// From 1: its slide, or its page in a PDF.
    pub(crate) slide: Option<usize>,
    /// Set by `Pass::plural`.
    pub(crate) form: Option<&'a PluralForm>,
}

impl<'a> Unit<'a> {
    /// A paragraph, a cell or a cue.
    pub(crate) fn prose(location: &'a str) -> Self {
        Self {
            location,
            syntax: Syntax::PROSE,
            key: None,
            note: None,
            disambiguation: None,
            speaker: None,
            max_length: None,
            part: None,
            slide: None,
            form: None,
        }
    }

    /// An app's string.
    pub(crate) fn keyed(key: &'a str) -> Self {
        Self { key: Some(key), syntax: Syntax::MESSAGE, ..Self::prose(key) }
    }
}
