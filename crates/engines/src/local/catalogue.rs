//! The models that the local engine knows, and the sentence that tests each of them.

use tolka_text::Language;

use crate::Pair;

/// A model's part in one language pair.
pub(crate) struct Entry {
    pub(crate) from: &'static str,
    pub(crate) to: &'static str,
    pub(crate) name: &'static str,
    pub(crate) revision: Option<&'static str>,
    pub(crate) licence: &'static str,
    /// Such as `>>pol<<`, or empty.
    pub(crate) token: &'static str,
}

pub(crate) fn entries() -> impl Iterator<Item = Entry> {
    rows(include_str!("catalogue.txt")).filter_map(|row| {
        let mut fields = row.split_whitespace();
        Some(Entry {
            from: fields.next()?,
            to: fields.next()?,
            name: fields.next()?,
            revision: fields.next().filter(|&revision| revision != "main"),
            licence: fields.next()?,
            token: fields.next().unwrap_or_default(),
        })
    })
}

/// The models that translate this pair directly, the best first.
pub(super) fn for_pair(pair: &Pair) -> Vec<Entry> {
    let (from, to) = (keys(&pair.from), keys(&pair.to));
    let mut found: Vec<Entry> = Vec::new();
    for entry in entries() {
        let serves = from.iter().any(|key| key == entry.from) && to.iter().any(|key| key == entry.to);
        if serves && found.iter().all(|earlier| earlier.name != entry.name) {
            found.push(entry);
        }
    }
    found
}

/// The names that the catalogue may have for a language. Its base alone means its usual script.
fn keys(language: &Language) -> Vec<String> {
    let (base, script) = (base(language), language.likely_script());
    let usual = Language::from_tag(base).map(|plain| plain.likely_script()).unwrap_or_default();
    let is_usual_script = usual.is_empty() || usual == script;
    let mut keys = vec![format!("{base}-{script}")];
    if is_usual_script {
        keys.push(base.to_owned());
        keys.extend(language.region().map(|region| format!("{base}-{region}")));
    }
    keys
}

fn base(language: &Language) -> &str {
    if language.base() == "no" { "nb" } else { language.base() }
}

/// A sentence whose translation shows whether a model works at all.
pub(super) struct SelfTest {
    pub(super) sentence: &'static str,
    expected: Vec<&'static str>,
}

impl SelfTest {
    /// Words vary and inflect, so one of the three may be missing.
    const WORDS_NEEDED: usize = 2;

    pub(super) fn for_pair(pair: &Pair) -> Option<Self> {
        let row = |language| {
            let mut rows = rows(include_str!("self_test.txt")).map(|row| row.split(" | "));
            rows.find_map(|mut fields| (fields.next() == Some(base(language))).then_some(fields))
        };
        Some(Self { sentence: row(&pair.from)?.next()?, expected: row(&pair.to)?.skip(1).collect() })
    }

    pub(super) fn accepts(&self, translation: &str) -> bool {
        let translation = translation.to_lowercase();
        let found = self.expected.iter().filter(|stems| stems.split(' ').any(|stem| translation.contains(stem)));
        found.count() >= Self::WORDS_NEEDED
    }
}

fn rows(table: &'static str) -> impl Iterator<Item = &'static str> {
    table.lines().filter(|row| !row.starts_with('#'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(from: &str, to: &str) -> Pair {
        Pair { from: from.parse().unwrap(), to: to.parse().unwrap() }
    }

    #[test]
    fn every_row_is_reachable_and_has_a_self_test() {
        assert_eq!(entries().count(), rows(include_str!("catalogue.txt")).count());
        for entry in entries() {
            let pair = pair(entry.from, entry.to);
            assert!(for_pair(&pair).iter().any(|found| (found.name, found.token) == (entry.name, entry.token)));
            let answer = SelfTest::for_pair(&Pair { from: pair.to.clone(), to: pair.from.clone() }).unwrap().sentence;
            let test = SelfTest::for_pair(&pair).unwrap();
            assert!(test.accepts(answer) && !test.accepts("connect connect connect"), "{pair}");
        }
    }

    #[test]
    fn regions_and_scripts_choose_the_token() {
        let token = |to| for_pair(&pair("en-GB", to)).first().map(|entry| entry.token);
        assert_eq!(token("pt-BR"), Some(">>pob<<"));
        assert_eq!(token("pt-PT"), Some(">>por<<"));
        assert_eq!(token("zh-CN"), Some(">>cmn_Hans<<"));
        assert_eq!(token("zh-TW"), Some(">>cmn_Hant<<"));
        assert_eq!(token("no"), Some(">>nob<<"));
        assert_eq!(token("de-AT"), Some(""));
        assert_eq!(token("hi-Latn"), None);
    }
}
