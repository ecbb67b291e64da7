//! The names of languages, from the Unicode CLDR, in both directions.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use icu_locale::names::{LanguageDisplay, LanguageIdentifierDisplayName, LanguageIdentifierDisplayNameOptions};
use icu_locale::{LanguageIdentifier, langid};

use crate::Language;

/// A line for each name that is understood: its key, a tab and its tag, in the order of the keys. Finding these in
/// the CLDR takes milliseconds, so a test does that, and keeps the file current.
const TABLE: &str = include_str!("language_names.tsv");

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
        let tags: BTreeSet<_> = TABLE.lines().filter_map(|line| Some(line.split_once('\t')?.1)).collect();
        tags.into_iter().filter_map(Language::from_tag).collect()
    });
    &ALL
}

/// Whether a language subtag is that of one of [`all`].
pub(crate) fn is_listed(base: &str) -> bool {
    TABLE.contains(&format!("\t{base}\n"))
}

pub(crate) fn find(name: &str) -> Option<Language> {
    let (key, mut lines) = (normalize(name), TABLE);
    while !lines.is_empty() {
        let start = lines[..lines.floor_char_boundary(lines.len() / 2)].rfind('\n').map_or(0, |end| end + 1);
        let (line, after) = lines[start..].split_once('\n')?;
        let (known, tag) = line.split_once('\t')?;
        lines = match known.cmp(&key) {
            Ordering::Equal => return Language::from_tag(tag),
            Ordering::Less => after,
            Ordering::Greater => &lines[..start],
        };
    }
    None
}

/// `Chinese (Simplified)` and `simplified chinese` become the same key.
fn normalize(name: &str) -> String {
    let name = name.to_lowercase();
    let mut words: Vec<_> = name.split([' ', '(', ')', ',', '-']).filter(|word| !word.is_empty()).collect();
    words.sort_unstable();
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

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

    #[test]
    fn the_table_has_the_names_of_the_cldr() {
        let pairs = ('a'..='z').flat_map(|first| ('a'..='z').map(move |second| format!("{first}{second}")));
        let tags = pairs.chain(LONGER_TAGS.split(' ').map(str::to_owned));
        let named: BTreeSet<_> = tags.filter_map(|tag| Language::from_tag(&tag)).filter(|l| is_named(l.id())).collect();
        let mut by_name: BTreeMap<_, _> = NICKNAMES.iter().map(|&(name, tag)| (normalize(name), tag)).collect();
        let shared = [langid!("en"), langid!("de"), langid!("da"), langid!("fr"), langid!("es")];
        for spoken in shared.iter().map(Some).chain([None]) {
            for language in &named {
                for style in [LanguageDisplay::Dialect, LanguageDisplay::Standard] {
                    if let Some(name) = styled_name(language.id(), spoken.unwrap_or(language.id()), style) {
                        by_name.entry(normalize(&name)).or_insert(language.tag());
                    }
                }
            }
        }
        let table: String = by_name.iter().map(|(name, tag)| format!("{name}\t{tag}\n")).collect();
        if table != TABLE {
            std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/language_names.tsv"), table).unwrap();
            panic!("language_names.tsv was out of date, and has been written anew");
        }
        assert!(named.iter().eq(all()));
        for (name, tag) in by_name {
            assert_eq!(find(&name).unwrap().tag(), tag);
        }
    }
}
