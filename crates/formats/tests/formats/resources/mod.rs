//! The files that apps keep their strings in.

mod apple;
mod fluent;
mod json;
mod po;
mod properties;
mod toml;
mod yaml;

use tolka_formats::{File, Options, Translation, Translations, merge};
use tolka_text::{Content, Segment};

use crate::support::*;

/// Each text, translated into capitals, must give the one beside it.
fn check(name: &str, target: &str, cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(shout(name, source, target), *expected, "{source}");
    }
}

/// Each text, with `translation` for every segment, must give the one beside it and read back.
fn check_spelling(name: &str, translation: &str, cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let merged = translate_with(name, source, "de", &Options::default(), |_| Some(Content::from_text(translation)));
        assert_eq!(String::from_utf8_lossy(&merged), *expected);
        assert_eq!(sources(name, &merged, "de"), [Content::from_text(translation).to_wire()]);
    }
}

/// Translates into capitals, and marks every translation for review.
fn shout_flagged(name: &str, text: &str, target: &str) -> String {
    let flag =
        |segment: &Segment| (segment.id.clone(), Translation { content: upper(segment).unwrap(), flagged: true });
    let translations: Translations = extract(name, text, target).segments.iter().map(flag).collect();
    let merged =
        merge(File { name, bytes: text.as_bytes() }, &[(&language(target), &translations)], &Options::default());
    String::from_utf8(merged.unwrap().bytes).unwrap()
}

fn notes(name: &str, text: &str) -> Vec<String> {
    extract(name, text, "de").segments.into_iter().map(|segment| segment.context.note.unwrap_or_default()).collect()
}

#[test]
fn plurals_get_the_targets_forms_in_every_format() {
    let catalogue = r#"{"sourceLanguage":"en","strings":{"k":{"localizations":{"en":{"variations":{"plural":{
        "one":{"stringUnit":{"value":"%d cup"}},"other":{"stringUnit":{"value":"%d cups"}}}}}}}}}"#;
    let files = [
        ("a.json", r#"{"cup_one": "{{count}} cup", "cup_other": "{{count}} cups"}"#),
        ("a.arb", r#"{"cups": "{n, plural, one{{n} cup} other{{n} cups}}"}"#),
        ("a.yml", "cups:\n  one: '%{count} cup'\n  other: '%{count} cups'\n"),
        ("a.toml", "[cups]\none = '{{.Count}} cup'\nother = '{{.Count}} cups'\n"),
        ("a.ftl", "cups = { $n ->\n [one] { $n } cup\n *[other] { $n } cups\n}\n"),
        ("a.xcstrings", catalogue),
    ];
    let targets = [
        ("ru", "one few many other"),
        ("pl", "one few many other"),
        ("ar", "zero one two few many other"),
        ("fr", "one many other"),
        ("ja", "other"),
    ];
    for ((name, text), (target, expected)) in files.iter().flat_map(|file| targets.map(|target| (file, target))) {
        let forms = extract(name, text, target).segments.into_iter().map(|s| s.plural.unwrap().category.name());
        assert_eq!(forms.collect::<Vec<_>>().join(" "), expected, "{name} into {target}");
        assert_eq!(
            shout(name, text, target).matches("CUP").count(),
            expected.split(' ').count(),
            "{name} into {target}"
        );
    }
}

#[test]
fn deep_nesting_and_endless_keys_are_refused() {
    let deep = |open: &str, close: &str| open.repeat(5000) + &close.repeat(5000);
    let files = [
        ("a.json", deep("[", "]")),
        ("a.json", format!("{{\"{}\": [1]}}", deep("a", ""))),
        ("a.yaml", deep("- ", "")),
        ("a.yaml", deep("[", "]")),
        ("a.toml", format!("a = {}", deep("[", "]"))),
        ("a.ftl", format!("a = {}", deep("{ $a ->\n *[b] c ", "\n}"))),
    ];
    for (name, text) in files {
        let code = try_extract(name, text, "de", &Options::default()).err().map(|error| error.code());
        assert!(matches!(code, Some("too_large" | "invalid_file")), "{name}: {code:?}");
    }
}
