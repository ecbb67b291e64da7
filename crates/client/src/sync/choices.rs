//! What `--accept` and `--retranslate` name.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tolka_service::{ErrorCode, Result};

use super::paths::Pair;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Accept,
    Retranslate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    Sound,
    Stale,
    /// Broken, or already on its way to be translated again.
    Troubled,
}

struct Choice {
    verdict: Verdict,
    text: String,
    has_match: AtomicBool,
    /// Then it spares the sound translations of that key, such as those in other languages.
    has_unsound_match: AtomicBool,
}

#[derive(Default)]
pub(super) struct Choices(Vec<Choice>);

impl Choices {
    pub(super) fn new(accept: &[String], retranslate: &[String]) -> Self {
        let named = [(Verdict::Accept, accept), (Verdict::Retranslate, retranslate)];
        let named =
            named.into_iter().flat_map(|(verdict, texts)| texts.iter().map(move |text| (verdict, text.clone())));
        let choice =
            |(verdict, text)| Choice { verdict, text, has_match: false.into(), has_unsound_match: false.into() };
        Self(named.map(choice).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What was asked for a translation that goes by these `names`. The answer is final once it has been asked about
    /// every translation.
    pub(super) fn verdict(&self, pair: &Pair, names: &[String], condition: Condition) -> Option<Verdict> {
        let applies = |choice: &&Choice| {
            let scopes = [&*pair.target, &pair.source, pair.language.tag()];
            let within = scopes.iter().find_map(|scope| choice.text.strip_prefix(scope)?.strip_prefix(':'));
            let is_named = names.iter().any(|name| *name == choice.text || Some(&**name) == within);
            let is_for_all = within.unwrap_or(&choice.text) == "*" || scopes[..2].contains(&&*choice.text);
            choice.has_match.fetch_or(is_named || is_for_all, Relaxed);
            choice.has_unsound_match.fetch_or(is_named && condition != Condition::Sound, Relaxed);
            (is_named && (condition != Condition::Sound || !choice.has_unsound_match.load(Relaxed)))
                || (is_for_all && condition == Condition::Stale)
        };
        self.0.iter().filter(applies).map(|choice| choice.verdict).reduce(|first, _| first)
    }

    pub(super) fn check_matched(&self) -> Result<()> {
        self.0.iter().find(|choice| !choice.has_match.load(Relaxed)).map_or(Ok(()), |Choice { text, .. }| {
            Err(ErrorCode::InvalidArgument
                .error(format!("No key or file is named {text}. Give one as `tolka check` prints it.")))
        })
    }
}
