//! The names of languages, from the Unicode CLDR, in both directions.

use std::collections::HashMap;
use std::sync::LazyLock;

use icu_locale::names::{LanguageDisplay, LanguageIdentifierDisplayName, LanguageIdentifierDisplayNameOptions};
use icu_locale::{LanguageIdentifier, langid};

use crate::Language;

/// Languages without a two-letter code, and the regional forms that people translate into.
const LONGER_TAGS: &str = "ast ceb ckb fil haw kab kok mai yue de-AT de-CH de-DE en-AU en-CA en-GB en-IN en-US \
    es-419 es-AR es-ES es-MX fr-BE fr-CA fr-CH fr-FR nl-BE pt-BR pt-PT sr-Cyrl sr-Latn zh-CN zh-HK zh-Hans zh-Hant \
    zh-TW";

/// Names in everyday use that the CLDR spells otherwise.
const NICKNAMES: [(&str, &str); 12] = [
    ("bengali", "bn"),
    ("bokmål", "nb"),
    ("brazilian", "pt-BR"),
    ("castilian", "es-ES"),
    ("farsi", "fa"),
    ("mandarin", "zh"),
    ("mandarin chinese", "zh"),
    ("nynorsk", "nn"),
    ("slovene", "sl"),
    ("tagalog", "fil"),
    ("uk english", "en-GB"),
    ("us english", "en-US"),
];

pub(crate) fn name(subject: &LanguageIdentifier, spoken: &LanguageIdentifier) -> Option<String> {
    styled_name(subject, spoken, LanguageDisplay::Dialect)
}

pub(crate) fn is_named(id: &LanguageIdentifier) -> bool {
    name(&id.language.into(), &langid!("en")).is_some()
}

fn styled_name(subject: &LanguageIdentifier, spoken: &LanguageIdentifier, style: LanguageDisplay) -> Option<String> {
    let mut options = LanguageIdentifierDisplayNameOptions::default();
    options.language_display = Some(style);
    let name = LanguageIdentifierDisplayName::try_new_heavy(spoken.into(), subject.clone(), options).ok()?;
    let name = name.as_borrowed().to_string();
    // Where the data has no name, it falls back to the subtag.
    (name.split(' ').next() != Some(subject.language.as_str())).then_some(name)
}

pub(crate) fn all() -> &'static [Language] {
    static ALL: LazyLock<Vec<Language>> = LazyLock::new(|| {
        let pairs = ('a'..='z').flat_map(|first| ('a'..='z').map(move |second| format!("{first}{second}")));
        let tags = pairs.chain(LONGER_TAGS.split(' ').map(str::to_owned));
        let mut all: Vec<_> = tags.filter_map(|tag| Language::from_tag(&tag)).filter(|l| is_named(l.id())).collect();
        all.sort();
        all.dedup();
        all
    });
    &ALL
}

pub(crate) fn find(name: &str) -> Option<Language> {
    static BY_NAME: LazyLock<HashMap<String, Language>> = LazyLock::new(|| {
        let mut by_name: HashMap<_, _> =
            NICKNAMES.iter().filter_map(|(name, tag)| Some((normalize(name), Language::from_tag(tag)?))).collect();
        let shared = [langid!("en"), langid!("de"), langid!("da"), langid!("fr"), langid!("es")];
        for spoken in shared.iter().map(Some).chain([None]) {
            for language in all() {
                for style in [LanguageDisplay::Dialect, LanguageDisplay::Standard] {
                    if let Some(name) = styled_name(language.id(), spoken.unwrap_or(language.id()), style) {
                        by_name.entry(normalize(&name)).or_insert_with(|| language.clone());
                    }
                }
            }
        }
        by_name
    });
    BY_NAME.get(&normalize(name)).cloned()
}

/// `Chinese (Simplified)` and `simplified chinese` become the same key.
fn normalize(name: &str) -> String {
    let name = name.to_lowercase();
    let mut words: Vec<_> = name.split([' ', '(', ')', ',', '-']).filter(|word| !word.is_empty()).collect();
    words.sort_unstable();
    words.join(" ")
}
