//! JSON and ARB, and through them the conventions that YAML and TOML share.

use super::*;

#[test]
fn only_strings_for_people_change() {
    check(
        "a.json",
        "de",
        &[
            (
                r#"{"steps": ["Mix", "Bake"], "err": {"404": "Gone"}, "a.b": "Hi", "on": true, "p": 1.50}"#,
                r#"{"steps": ["MIX", "BAKE"], "err": {"404": "GONE"}, "a.b": "HI", "on": true, "p": 1.50}"#,
            ),
            (r#"{"a": "%{colour} paint", /* c */ "b": "x\u00e9",}"#, r#"{"a": "%{colour} PAINT", /* c */ "b": "XÉ",}"#),
            (r#"{"locale": "en-US", "language": "Language"}"#, r#"{"locale": "de", "language": "LANGUAGE"}"#),
            (
                r#"{"a": {"message": "Hi", "description": "Note"}}"#,
                r#"{"a": {"message": "HI", "description": "Note"}}"#,
            ),
            (
                r#"{"a": {"message": "Hi", "description": "So"}, "b": "c"}"#,
                r#"{"a": {"message": "HI", "description": "SO"}, "b": "C"}"#,
            ),
            (
                r#"{"a": {"defaultMessage": "Hi", "description": "So"}}"#,
                r#"{"a": {"defaultMessage": "HI", "description": "So"}}"#,
            ),
        ],
    );
    let settings =
        r##"{"a": "MMM d, yyyy", "b": "Jan 2, 2006", "c": "#ffaa00", "d": "img/logo.png", "e": "v1.2.0-beta"}"##;
    assert_eq!(sources("a.json", settings, "de"), [""; 0]);
}

#[test]
fn a_message_beside_a_title_is_not_chromes() {
    assert_eq!(sources("a.json", r#"{"error": {"title": "Oops", "message": "Retry"}}"#, "de"), ["Oops", "Retry"]);
}

#[test]
fn one_missing_message_does_not_hide_chromes_layout() {
    assert_eq!(
        sources("a.json", r#"{"a": {"message": null}, "b": {"message": "Hi", "description": "So"}}"#, "de"),
        ["Hi"]
    );
}

#[test]
fn plural_keys_follow_the_target() {
    let cups = "{\n  \"cup_one\": \"a cup\",\n  \"cup_other\": \"{{count}} cups\"\n}";
    let russian = ["one", "few", "many", "other"].map(|form| format!("  \"cup_{form}\": \"{{{{count}}}} CUPS\""));
    let legacy = r#"{"cup": "a cup", "cup_plural": "{{count}} cups"}"#;
    check(
        "a.json",
        "ru",
        &[
            (cups, &format!("{{\n{}\n}}", russian.join(",\n"))),
            (legacy, r#"{"cup_0": "{{count}} CUPS", "cup_1": "{{count}} CUPS", "cup_2": "{{count}} CUPS"}"#),
            (
                r#"{"at_ordinal_one": "{{count}}st", "at_ordinal_other": "{{count}}th"}"#,
                r#"{"at_ordinal_other": "{{count}}TH"}"#,
            ),
        ],
    );
    check("a.json", "de", &[(legacy, r#"{"cup": "A CUP", "cup_plural": "{{count}} CUPS"}"#)]);
    check(
        "a.json",
        "fr",
        &[(r#"{"one": "cup", "other": "cups"}"#, r#"{"one": "CUP", "many": "CUPS", "other": "CUPS"}"#)],
    );
    check(
        "a.json",
        "ja",
        &[
            (cups, "{\n  \"cup_other\": \"{{count}} CUPS\"\n}"),
            (
                r#"{"a_one": "b", "a_other": "c", "d": "e $t(a_one)"}"#,
                r#"{"a_one": "B", "a_other": "C", "d": "E $t(a_one)"}"#,
            ),
        ],
    );
}

#[test]
fn keys_that_only_look_like_plurals_stay() {
    for text in [
        r#"{"step_one": "A", "step_two": "B"}"#,
        r#"{"step_one": "A", "step_two": "B", "step_other": "C"}"#,
        r#"{"gender_male": "A", "gender_other": "B"}"#,
        r#"{"kind": {"one": "A", "all": "B", "other": "C"}}"#,
        r#"{"label_user": "A", "label_user_plural": "B"}"#,
    ] {
        check("a.json", "ru", &[(text, text)]);
        check("a.json", "ja", &[(text, text)]);
    }
}

#[test]
fn arb_has_its_locale_and_notes() {
    let text = r#"{"@@locale": "en", "a": "Seal", "@a": {"description": "animal"}}"#;
    check("a.arb", "pt-BR", &[(text, r#"{"@@locale": "pt_BR", "a": "SEAL", "@a": {"description": "animal"}}"#)]);
    assert_eq!(notes("a.arb", text), ["animal"]);
    assert_eq!(notes("a.json", "{\n// a verb\n\"a\": \"Seal\", // no\n\"b\": \"Cap\"}"), ["a verb", ""]);
}

#[test]
fn a_list_of_lines_is_prose() {
    assert_eq!(sources("a.json", r#"["It cost $5 | or [so]", "MM DD"]"#, "de"), ["It cost $5 | or [so]", "MM DD"]);
}

#[test]
fn faults_have_their_position() {
    assert_eq!(fault("a.json", "{\n  \"a\": \"b\"\n  \"c\": 1}"), (3, 3));
    assert_eq!(fault("a.json", "{\"a\": 'b'}"), (1, 7));
    assert_eq!(fault("a.json", "{\"a\": \"b\"} x"), (1, 12));
    assert_eq!(fault("a.json", "{\"a\": [1"), (1, 9));
}
