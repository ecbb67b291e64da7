//! What a model's own files say about it: its family, and the languages that it translates.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use tolka_text::Language;

use crate::Pair;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Architecture {
    T5,
    Marian,
}

#[derive(Deserialize)]
struct Config {
    model_type: Architecture,
}

#[derive(Default, Deserialize)]
struct TokenizerConfig {
    source_lang: Option<String>,
    target_lang: Option<String>,
}

impl Architecture {
    /// Fails with the reason why the folder holds no model that Tolka can run.
    pub(crate) fn read(folder: &Path) -> Result<Self, String> {
        let config = read_json::<Config>(&folder.join("config.json"));
        config
            .map(|config| config.model_type)
            .map_err(|cause| format!("it is no T5 or Marian model (config.json: {cause})"))
    }

    pub(crate) fn tokenizer_files(self) -> &'static [&'static str] {
        match self {
            Self::T5 => &["spiece.model"],
            Self::Marian => &["source.spm", "vocab.json"],
        }
    }

    /// The score below which a sentence is no translation. T5 writes fluent, unrelated text at such scores.
    pub(super) fn lowest_score(self) -> f32 {
        match self {
            Self::T5 => -0.95,
            Self::Marian => f32::NEG_INFINITY,
        }
    }

    /// What the model reads before each sentence.
    pub(super) fn prefix(self, pair: &Pair, token: &str) -> String {
        match self {
            Self::T5 => format!("translate English to {}: ", t5_target(pair).unwrap_or_default()),
            Self::Marian => token.to_owned(),
        }
    }

    /// For a model outside the catalogue: its `>>lang<<` token for the pair, which is empty if it needs none,
    /// or `None` if it does not translate the pair.
    pub(super) fn token(self, folder: &Path, pair: &Pair) -> Option<String> {
        if self == Self::T5 {
            return t5_target(pair).map(|_| String::new());
        }
        let declared: TokenizerConfig = read_json(&folder.join("tokenizer_config.json")).unwrap_or_default();
        // A group such as `ROMANCE` is no language, and so rules nothing out.
        let allows = |declared: Option<String>, language: &Language| {
            declared.and_then(|tag| Language::from_tag(&tag)).is_none_or(|declared| declared.base() == language.base())
        };
        if !allows(declared.source_lang, &pair.from) {
            return None;
        }
        let vocabulary: BTreeMap<String, IgnoredAny> = read_json(&folder.join("vocab.json")).unwrap_or_default();
        let tokens = vocabulary.keys().filter_map(|token| Some((token, token.strip_prefix(">>")?.strip_suffix("<<")?)));
        let mut tokens = tokens.peekable();
        if tokens.peek().is_none() {
            return allows(declared.target_lang, &pair.to).then(String::new);
        }
        let tokens = tokens.filter_map(|(token, tag)| Some((token, Language::from_tag(tag)?)));
        let fitting = tokens.filter(|(_, language)| {
            language.base() == pair.to.base() && language.likely_script() == pair.to.likely_script()
        });
        let closest = fitting.max_by_key(|(_, language)| (*language == pair.to, language.region().is_none()));
        closest.map(|(token, _)| token.clone())
    }
}

/// T5 was trained on these three translation tasks.
fn t5_target(pair: &Pair) -> Option<&'static str> {
    match (pair.from.base(), pair.to.base()) {
        ("en", "de") => Some("German"),
        ("en", "fr") => Some("French"),
        ("en", "ro") => Some("Romanian"),
        _ => None,
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, String> {
    let bytes = fs::read(path).map_err(|cause| cause.to_string())?;
    serde_json::from_slice(&bytes).map_err(|cause| cause.to_string())
}
