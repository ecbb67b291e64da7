//! TOML.

use super::*;

#[test]
fn strings_keep_their_quotes_where_they_can() {
    check_spelling("a.toml", "c\\d", &[("a = 'b'", "a = 'c\\d'"), ("a = \"b\"", "a = \"c\\\\d\"")]);
    check_spelling(
        "a.toml",
        "it's\n\"so\"",
        &[
            ("a = 'b'", "a = \"it's\\n\\\"so\\\"\""),
            ("a = '''\r\nb'''", "a = '''\r\nit's\r\n\"so\"'''"),
            ("a = \"\"\"b\"\"\"", "a = \"\"\"it's\n\\\"so\\\"\"\"\""),
        ],
    );
}

#[test]
fn plurals_in_tables_and_dotted_keys() {
    check(
        "a.toml",
        "fr",
        &[
            ("[a]\nhash = 'x'\none = 'b'\nother = 'c'\n", "[a]\nhash = 'x'\none = 'B'\nmany = 'C'\nother = 'C'\n"),
            ("'a b'.one = 'b'\n'a b'.other = 'c'", "'a b'.one = 'B'\n'a b'.many = 'C'\n'a b'.other = 'C'"),
            ("a = { one = 'b', other = 'c' }", "a = { one = 'B', many = 'C', other = 'C' }"),
            ("[more]\nother = 'More'\n", "[more]\nother = 'MORE'\n"),
        ],
    );
}

#[test]
fn notes_and_faults() {
    assert_eq!(
        notes("a.toml", "# b\na.z = 'x'\n# c\ny = 'x'\n# d\n[e]\nother = 'x'\n[f]\ndescription = 'g'\nother = 'x'"),
        ["b", "c", "d", "g"]
    );
    assert_eq!(fault("a.toml", "a = 'b'\nc = d\n"), (2, 5));
}
