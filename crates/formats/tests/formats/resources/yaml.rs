//! YAML.

use tolka_formats::{EntryChanges, Limits, edit_entries};

use super::*;

#[test]
fn the_root_key_follows_the_target() {
    check("a.yml", "pl", &[("en:\n  a: b\n", "pl:\n  a: B\n"), ("nav:\n  a: b\n", "nav:\n  a: B\n")]);
    check("a.yml", "no", &[("en:\n  a: b\n", "\"no\":\n  a: B\n")]);
    check("a.yml", "ar", &[("'en':\n  direction: ltr\n  a: b\n", "'ar':\n  direction: rtl\n  a: B\n")]);
    assert_eq!(extract("a.yml", "fr:\n  a:\n    b: c\n", "de").segments[0].location, "a.b");
}

#[test]
fn a_text_is_quoted_when_it_needs_it() {
    check_spelling("a.yml", "So: it's", &[("a: b # c", "a: \"So: it's\" # c"), ("a: 'b'", "a: 'So: it''s'")]);
    check_spelling("a.yml", "No", &[("a: b", "a: \"No\"")]);
    check_spelling("a.yml", "c, d", &[("a: b", "a: c, d"), ("a: [b]", "a: [\"c, d\"]"), ("a: &x ! b", "a: &x ! c, d")]);
}

#[test]
fn blocks_keep_their_style() {
    check_spelling(
        "a.yml",
        "c\nd\n\n  e",
        &[
            ("a: 'b'\n", "a: \"c\\nd\\n\\n  e\"\n"),
            ("a: |+ # n\n    b\n\nz: 1\n", "a: |+ # n\n    c\n    d\n\n      e\n\nz: 1\n"),
            ("- >-\r\n  b\r\n", "- >-\r\n  c\r\n\r\n  d\r\n\r\n    e\r\n"),
        ],
    );
    check("a.yml", "de", &[("a: >\n  b\n\n  c\nd: |\ne: f\n", "a: >\n  B\n\n  C\nd: |\ne: F\n")]);
}

#[test]
fn plurals_keep_their_comments_and_anchors() {
    let text = "a:\n  zero: none\n  one: a cup # first\n  other: |\n    %{count} cups\nb: c\n";
    check(
        "a.yml",
        "ja",
        &[
            (text, "a:\n  zero: NONE\n  other: |\n    %{count} CUPS\nb: C\n"),
            ("a:\n  one: &x cup\n  other: cups\nb: *x\n", "a:\n  one: &x CUP\n  other: CUPS\nb: *x\n"),
        ],
    );
    check(
        "a.yml",
        "fr",
        &[("a:\n  one: cup # c\n  other: cups\n", "a:\n  one: CUP # c\n  many: CUPS\n  other: CUPS\n")],
    );
}

#[test]
fn settings_are_not_text() {
    let text =
        "en:\n  date:\n    order: [year, month]\n    long: '%B %-d, %Y'\n  a: :day\n  b: off\n  c: !ruby/sym d\n";
    assert_eq!(sources("a.yml", text, "de"), [""; 0]);
}

#[test]
fn a_file_without_entries_takes_its_first() {
    let changes = EntryChanges { put: &[vec!["a".into(), "b".into()]], remove: &[] };
    for (empty, full) in [("de:\n", "de:\n  a:\n    b: c\n"), ("# Start\n", "# Start\na:\n  b: c\n")] {
        let [file, donor] = [empty, &full.replace("# Start\n", "")].map(|text| text.as_bytes().to_vec());
        let [file, donor] = [&file, &donor].map(|bytes| File { name: "de.yml", bytes });
        assert_eq!(edit_entries(file, donor, &language("de"), &changes, &Limits::default()).unwrap(), full.as_bytes());
    }
}

#[test]
fn notes_and_faults() {
    assert_eq!(notes("a.yml", "a: |\n  # b\nc: d\n# above\ne: f # beside\n"), ["", "", "above beside"]);
    assert_eq!(fault("a.yml", "é: b\nc: d: e\n"), (2, 5));
}
