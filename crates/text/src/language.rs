//! Languages, as canonical BCP 47 tags, and the ways that people and platforms spell them.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use icu_locale::{LanguageIdentifier, Locale, LocaleCanonicalizer, LocaleDirectionality, LocaleExpander};
use serde::{Deserialize, Serialize};

use crate::language_names;

/// A known language, with an optional script, region and variant.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Language {
    tag: String,
    id: LanguageIdentifier,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("\"{0}\" is not a language that Tolka knows. Give a tag such as de or pt-BR, or a name such as German.")]
pub struct UnknownLanguage(pub String);

impl Language {
    pub fn english() -> Self {
        Self::from_id(icu_locale::langid!("en"))
    }

    /// Reads what a person typed: a tag in any spelling, or a name such as `German` or `Deutsch`.
    pub fn parse(text: &str) -> Result<Self, UnknownLanguage> {
        Self::from_tag(text).or_else(|| Self::from_name(text)).ok_or_else(|| UnknownLanguage(text.to_owned()))
    }

    /// Reads a tag as files spell it: `pt-BR`, `pt_BR.UTF-8`, `PT-br`, Android's `pt-rBR` and `b+sr+Latn`.
    pub fn from_tag(text: &str) -> Option<Self> {
        let (text, modifier) = text.trim().split_once('@').unwrap_or((text.trim(), ""));
        let text = text.split_once(".UTF").or_else(|| text.split_once(".utf")).map_or(text, |(tag, _)| tag);
        let mut subtags: Vec<&str> = text.strip_prefix("b+").unwrap_or(text).split(['-', '_', '+']).collect();
        if let Some(region) = subtags.get_mut(1).filter(|subtag| subtag.len() == 3) {
            *region = region.strip_prefix('r').unwrap_or(region);
        }
        if modifier == "latin" {
            subtags.insert(1, "Latn");
        }
        let mut locale = Locale::from(subtags.join("-").parse::<LanguageIdentifier>().ok()?);
        // Any word of five to eight letters parses as a variant, as in `de-facto`.
        if locale.id.variants.iter().any(|variant| !VARIANTS.contains(&variant.as_str())) {
            return None;
        }
        LocaleCanonicalizer::new_common().canonicalize(&mut locale);
        // Most three-letter words are the code of some language, so only the widely written ones count.
        let mut bare = LanguageIdentifier::from(locale.id.language);
        LocaleExpander::new_common().maximize(&mut bare);
        let is_named = || locale.id.language.as_str().len() == 2 && language_names::is_named(&locale.id);
        let is_known = !locale.id.language.is_unknown()
            && (bare.script.is_some() || is_named())
            && locale.id.script.is_none_or(|script| SCRIPTS.contains(&script.as_str()));
        is_known.then(|| Self::from_id(locale.id))
    }

    /// Reads a name in English, German, Danish, French, Spanish or the language itself, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        language_names::find(name)
    }

    /// The language of a whole document, if there is enough text to be sure.
    pub fn detect(text: &str) -> Option<Self> {
        let guess = whatlang::detect(text).filter(whatlang::Info::is_reliable)?;
        // The library rules English out for a single accent, as in a name or in "café".
        let (plain, accented): (Vec<_>, Vec<_>) = text.split_whitespace().partition(|word| word.is_ascii());
        let is_english = (1..=plain.len() / 8).contains(&accented.len())
            && whatlang::detect_lang(&plain.join(" ")) == Some(whatlang::Lang::Eng);
        Self::from_tag(if is_english { "en" } else { guess.lang().code() })
    }

    /// The languages that have a name, with their common regional forms, ordered by tag.
    pub fn all() -> &'static [Self] {
        language_names::all()
    }

    /// Whether it is one of [`Self::all`], or a form of one.
    pub fn is_listed(&self) -> bool {
        language_names::is_listed(self.base())
    }

    fn from_id(id: LanguageIdentifier) -> Self {
        Self { tag: id.to_string(), id }
    }

    pub(crate) fn id(&self) -> &LanguageIdentifier {
        &self.id
    }

    /// `pt-BR`
    pub fn tag(&self) -> &str {
        &self.tag
    }

    /// `pt_BR`, as gettext, Qt, Java and Flutter spell it.
    pub fn with_underscores(&self) -> String {
        self.tag.replace('-', "_")
    }

    /// `pt-rBR` or `b+sr+Latn`, as Android names resource folders.
    pub fn android_qualifier(&self) -> String {
        match (self.script(), self.region()) {
            (None, None) => self.base().to_owned(),
            (None, Some(region)) if region.len() == 2 => format!("{}-r{region}", self.base()),
            _ => format!("b+{}", self.tag.replace('-', "+")),
        }
    }

    /// The language subtag alone: `pt`.
    pub fn base(&self) -> &str {
        self.id.language.as_str()
    }

    pub fn script(&self) -> Option<&str> {
        self.id.script.as_ref().map(|script| script.as_str())
    }

    pub fn region(&self) -> Option<&str> {
        self.id.region.as_ref().map(|region| region.as_str())
    }

    /// The script that this language is written in when the tag names none: `Hant` for `zh-TW`.
    pub fn likely_script(&self) -> String {
        likely(&self.id).script.map(|script| script.to_string()).unwrap_or_default()
    }

    /// `de-DE` for `de`, for programs that want a region.
    pub fn with_likely_region(&self) -> String {
        likely(&self.id).region.map_or_else(|| self.tag.clone(), |region| format!("{}-{region}", self.base()))
    }

    pub fn is_right_to_left(&self) -> bool {
        LocaleDirectionality::new_common().is_right_to_left(&self.id)
    }

    /// `ltr` or `rtl`, as HTML and its kin spell it.
    pub fn direction(&self) -> &'static str {
        if self.is_right_to_left() { "rtl" } else { "ltr" }
    }

    /// Whether a file marked with one tag serves the other: `de` and `de-DE` do, `pt-PT` and `pt-BR` do not.
    pub fn matches(&self, other: &Self) -> bool {
        self == other || likely(&self.id) == likely(&other.id)
    }

    /// The English name: `Brazilian Portuguese`.
    pub fn name(&self) -> String {
        language_names::name(&self.id, &Self::english().id).unwrap_or_else(|| self.tag.clone())
    }

    /// The name in the language itself: `Deutsch`.
    pub fn native_name(&self) -> String {
        language_names::name(&self.id, &self.id).unwrap_or_else(|| self.name())
    }
}

const VARIANTS: [&str; 5] = ["valencia", "tarask", "1901", "1996", "polyton"];

/// The scripts that tell two written forms of one language apart. Without a list, `no-name` would be a tag.
const SCRIPTS: [&str; 16] = [
    "Adlm", "Arab", "Beng", "Cans", "Cyrl", "Deva", "Grek", "Guru", "Hans", "Hant", "Hebr", "Jpan", "Kore", "Latn",
    "Mong", "Tfng",
];

fn likely(id: &LanguageIdentifier) -> LanguageIdentifier {
    let mut id = id.clone();
    LocaleExpander::new_extended().maximize(&mut id);
    id
}

impl FromStr for Language {
    type Err = UnknownLanguage;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text)
    }
}

impl TryFrom<String> for Language {
    type Error = UnknownLanguage;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text)
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.tag
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.tag)
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tag.fmt(formatter)
    }
}

impl Ord for Language {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.tag.cmp(&other.tag)
    }
}

impl PartialOrd for Language {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl schemars::JsonSchema for Language {
    fn schema_name() -> Cow<'static, str> {
        "Language".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        String::json_schema(generator)
    }
}
