//! Fluent.

use super::*;

#[test]
fn words_around_a_selector_move_into_its_variants() {
    let text =
        "a = Copy { $n } { $n ->\n    [one] cup\n   *[other] cups\n} { $n ->\n    [one] is\n   *[other] are\n}\n";
    check("a.ftl", "de", &[(text, "a = { $n ->\n    [one] COPY { $n } CUP IS\n   *[other] COPY { $n } CUPS ARE\n}\n")]);
}

#[test]
fn exact_numbers_stay_beside_the_targets_forms() {
    let text = "a = { $n ->\n  [1] a cup\n *[other] { $n } cups\n}";
    check("a.ftl", "de", &[(text, "a = { $n ->\n  [1] A CUP\n *[other] { $n } CUPS\n}")]);
    check(
        "a.ftl",
        "fr",
        &[(text, "a = { $n ->\n  [1] A CUP\n  [one] { $n } CUPS\n  [many] { $n } CUPS\n *[other] { $n } CUPS\n}")],
    );
}

#[test]
fn syntax_in_a_translation_stays_text() {
    check_spelling(
        "a.ftl",
        "*b }\n.c\n\nd\n e",
        &[("a = b\n", "a = {\"*\"}b {\"}\"}\n    {\".\"}c\n\n    d{\"\\u000A \"}e\n")],
    );
}

#[test]
fn a_broken_entry_stays_and_is_reported() {
    let text = "a = { $b\nc = d\n";
    check("a.ftl", "de", &[(text, "a = { $b\nc = D\n")]);
    assert_eq!(extract("a.ftl", text, "de").report.warnings.len(), 1);
    assert_eq!(fault("a.ftl", "a = { $b ->\n [c] d\n}"), (3, 1));
    assert_eq!(fault("a.ftl", "# a\rb = c\r"), (1, 4));
}

#[test]
fn the_reference_parser_accepts_the_output() {
    let mut text = String::from_utf8(fixture("ftl/main.ftl")).unwrap();
    text += "both = { $a ->\n [one] A cup\n *[other] Cups\n} and { $b ->\n [x] tea\n *[y] milk\n}.\n";
    for target in ["ru", "pl", "ar", "fr", "ja"] {
        let awkward = |segment: &Segment| Some(Content::from_wire(&format!("[a]\n* b\n{}", segment.source)));
        let output = String::from_utf8(translate_with("a.ftl", &text, target, &Options::default(), awkward)).unwrap();
        let entries = |text: &str| fluent_syntax::parser::parse(text).map(|parsed| parsed.body.len()).ok();
        assert_eq!(entries(&output), Some(entries(&text).unwrap()), "{output}");
    }
}
