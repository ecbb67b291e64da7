//! What XLIFF and Qt files share: the language that their targets are in decides what becomes of those.

use tolka_text::Language;
use tolka_text::message::Message;

use crate::inline::Inline;
use crate::pass::Pass;
use crate::unit::Unit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Targets {
    /// In the language asked for, or in none that is named. The finished ones stay.
    Wanted,
    /// In the source language, so they are the text that users see.
    Original,
    Foreign,
}

impl Targets {
    pub(super) fn new(source: Option<&str>, target: Option<&str>, pass: &Pass) -> Self {
        let named = target.filter(|tag| !tag.trim().is_empty()).map(Language::from_tag);
        match named.unwrap_or_else(|| Some(pass.target().clone())) {
            // Whatever a repository's file says of itself, its place there decides.
            _ if pass.layout.is_in_place => Self::Foreign,
            _ if pass.is_template() => Self::Original,
            _ if pass.reads_entries() => Self::Wanted,
            Some(target) if target.matches(pass.target()) => Self::Wanted,
            Some(target) if source.and_then(Language::from_tag).is_some_and(|source| source.matches(&target)) => {
                Self::Original
            }
            _ => Self::Foreign,
        }
    }

    pub(super) fn announce(self, tag: &str, pass: &mut Pass) {
        match self {
            Self::Wanted => {}
            Self::Original => pass.report.note(format!("The file targets its own source language ({tag}).")),
            Self::Foreign => pass.report.note(format!("The file's translations into {tag} are replaced.")),
        }
    }
}

/// Whether a text such as `%1 / %2` has nothing to translate, so that it is its own translation.
pub(super) fn is_same_in_any_language(unit: &Unit, inline: &Inline, pass: &Pass) -> bool {
    Message::parse(inline.marked(), unit.syntax, None, pass.rules())
        .is_ok_and(|message| message.into_segments().next().is_none())
}
