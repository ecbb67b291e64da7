//! How a caller names a glossary: a language pair such as `en-US-fr`, and a name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::glossaries::{Glossary, GlossaryKey};
use tolka_text::Language;

use crate::operations::check_label;
use crate::{Call, ErrorCode, Result};

pub(crate) const DEFAULT_NAME: &str = "default";
const LONGEST_PAIR: usize = 60;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct GlossaryName {
    /// Source and target, such as `en-de` or `en-US-fr`.
    pub language_pair: String,
    /// `default` unless given.
    pub name: Option<String>,
}

impl GlossaryName {
    /// The hyphen between the two tags is found by trying each: `en-pt-BR` is not Portugal's English into Breton.
    pub fn languages(&self) -> Result<(Language, Language)> {
        let pair = Some(self.language_pair.trim()).filter(|pair| pair.len() <= LONGEST_PAIR).unwrap_or_default();
        let splits = pair.match_indices(['-', '_', ':']).filter_map(|(at, _)| {
            let sides = [&pair[..at], &pair[at + 1..]];
            let [from, to] = sides.map(|side| Language::parse(side).ok());
            let (from, to) = from.zip(to).filter(|(from, to)| from != to)?;
            let fit = |language: &Language, side| {
                2 * usize::from(language.tag() == side) + usize::from(Language::all().contains(language))
            };
            Some((fit(&from, sides[0]) + fit(&to, sides[1]), from, to))
        });
        splits.max_by_key(|(fit, ..)| *fit).map(|(_, from, to)| (from, to)).ok_or_else(|| {
            ErrorCode::UnsupportedLanguage.error(format!(
                "\"{}\" is not a pair of two languages. Write the source's tag and the target's, as in en-de or en-US-fr.",
                self.language_pair.chars().take(LONGEST_PAIR).collect::<String>()
            ))
        })
    }

    pub(super) fn key(&self) -> Result<GlossaryKey> {
        let (from, to) = self.languages()?;
        let name = self.name.as_deref().unwrap_or(DEFAULT_NAME);
        check_label("name", name)?;
        Ok(GlossaryKey { source_language: from.into(), target_language: to.into(), name: name.trim().to_owned() })
    }

    pub(super) async fn find(&self, call: &Call<'_>) -> Result<Option<Glossary>> {
        Ok(call.store().await?.glossary(&call.session.caller, &self.key()?).await?)
    }

    pub(super) async fn require(&self, call: &Call<'_>) -> Result<Glossary> {
        let key = self.key()?;
        self.find(call).await?.ok_or_else(|| {
            let (name, pair) = (&key.name, key.language_pair());
            ErrorCode::NotFound
                .error(format!("There is no glossary \"{name}\" for {pair}. List the glossaries to see which exist."))
        })
    }
}
