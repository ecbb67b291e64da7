//! gettext.

use super::*;

const TWO_FORMS: &str = "nplurals=2; plural=(n != 1);";
const LAMPS: &str = "#, c-format\nmsgid \"%d lamp\"\nmsgid_plural \"%d lamps\"\nmsgstr[0] \"\"\nmsgstr[1] \"\"\n";

fn catalogue(language: &str, plural_forms: &str, body: &str) -> String {
    format!("msgid \"\"\nmsgstr \"\"\n\"Language: {language}\\n\"\n\"Plural-Forms: {plural_forms}\\n\"\n\n{body}")
}

fn body(catalogue: &str) -> &str {
    catalogue.split_once("\n\n").unwrap().1
}

fn check_german(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(body(&shout("a.po", &catalogue("de", TWO_FORMS, source), "de")), *expected);
    }
}

#[test]
fn the_header_and_the_forms_follow_the_target() {
    for (target, forms) in [("ru", 3), ("pl", 3), ("ar", 6), ("fr", 2), ("ja", 1)] {
        for text in [catalogue("en", TWO_FORMS, LAMPS), LAMPS.to_owned()] {
            let output = shout("a.po", &text, target);
            assert!(output.contains(&format!("\"Language: {target}\\n\"")), "{output}");
            assert!(output.contains(&format!("\"Plural-Forms: nplurals={forms};")), "{output}");
            assert_eq!((output.matches("msgstr[").count(), output.matches("%d LAMP").count()), (forms, forms));
        }
    }
    let template = shout("a.pot", str::from_utf8(&fixture("po/bakery.pot")).unwrap(), "de");
    assert!(["fuzzy", "CHARSET", "INTEGER", "YEAR-"].iter().all(|word| !template.contains(word)), "{template}");
}

#[test]
fn a_header_that_fits_or_is_in_use_stays() {
    let with_millions = "nplurals=3; plural=(n == 0 || n == 1) ? 0 : n != 0 && n % 1000000 == 0 ? 1 : 2;";
    let output = shout("a.po", &catalogue("fr", with_millions, LAMPS), "fr");
    assert!(output.contains(with_millions) && output.contains("msgstr[2] \"%d LAMPS\""), "{output}");
    let in_use = format!("msgid \"a\"\nmsgid_plural \"b\"\nmsgstr[0] \"c\"\nmsgstr[1] \"d\"\n\n{LAMPS}");
    assert!(shout("a.po", &catalogue("fr", TWO_FORMS, &in_use), "fr").contains(TWO_FORMS));
    assert!(shout("a.po", &catalogue("fr", TWO_FORMS, LAMPS), "fr").contains("plural=(n > 1)"));
}

#[test]
fn only_what_is_missing_is_filled() {
    check_german(&[
        ("#, fuzzy, c-format\n#| msgid \"z\"\nmsgid \"a\"\nmsgstr \"b\"\n", "#, c-format\nmsgid \"a\"\nmsgstr \"A\"\n"),
        (
            "#, fuzzy\n#~ msgid \"z\"\n\nmsgid \"a\"\nmsgstr \"b\"\n",
            "#, fuzzy\n#~ msgid \"z\"\n\nmsgid \"a\"\nmsgstr \"b\"\n",
        ),
        (
            "msgid \"a\"\nmsgid_plural \"b\"\nmsgstr[0] \"c\"\nmsgstr[1] \"\"\n",
            "msgid \"a\"\nmsgid_plural \"b\"\nmsgstr[0] \"c\"\nmsgstr[1] \"B\"\n",
        ),
    ]);
    let finished = catalogue("", "", "msgid \"a\"\nmsgstr \"b\"\n");
    check("a.po", "de", &[(&finished, &finished)]);
}

#[test]
fn another_languages_targets_never_stay() {
    let french = catalogue("fr", TWO_FORMS, "msgid \"a\"\nmsgstr \"x\"\n\nmsgid \"b\"\nmsgstr \"y\"\n");
    assert_eq!(
        body(&translate("a.po", &french, "de", &[("a", "c")])),
        "msgid \"a\"\nmsgstr \"c\"\n\nmsgid \"b\"\nmsgstr \"\"\n"
    );
    assert_eq!(sources("a.po", catalogue("en", TWO_FORMS, "msgid \"home.title\"\nmsgstr \"Hi\"\n"), "de"), ["Hi"]);
}

#[test]
fn flagged_translations_are_fuzzy() {
    let text =
        catalogue("de", TWO_FORMS, "#: a.c\nmsgid \"a\"\nmsgstr \"\"\n\n#, c-format\nmsgid \"b\"\nmsgstr \"\"\n");
    assert_eq!(
        body(&shout_flagged("a.po", &text, "de")),
        "#: a.c\n#, fuzzy\nmsgid \"a\"\nmsgstr \"A\"\n\n#, fuzzy, c-format\nmsgid \"b\"\nmsgstr \"B\"\n"
    );
}

#[test]
fn flags_decide_the_syntax() {
    let message = |flag: &str, id: &str| format!("#, {flag}\nmsgid \"{id}\"\nmsgstr \"\"\n");
    let swapped =
        translate("a.po", &message("c-format", "%s in %s"), "de", &[("<x1/> in <x2/>", "<x2/> zu 5 % <x1/>")]);
    assert!(swapped.ends_with("msgstr \"%2$s zu 5 %% %1$s\"\n"), "{swapped}");
    assert!(extract("a.po", message("python-format", "%s in %s"), "de").segments[0].codes[0].ordered);
    assert_eq!(sources("a.po", message("qt-format", "&Open %1"), "de"), ["Open <x1/>"]);
}

#[test]
fn long_texts_are_wrapped_like_the_file() {
    let (long, loud) = ("word ".repeat(15), "WORD ".repeat(15));
    let (wrapped, unwrapped) = (format!("msgid \"\"\n\"{long}\"\n\"{long}\"\n"), format!("msgid \"{long}{long}\"\n"));
    check_german(&[
        (&format!("{wrapped}msgstr \"\""), &format!("{wrapped}msgstr \"\"\n\"{loud}\"\n\"{loud}\"")),
        (&format!("{unwrapped}msgstr \"\""), &format!("{unwrapped}msgstr \"{loud}{loud}\"")),
    ]);
}

#[test]
fn faults_have_their_position() {
    assert_eq!(fault("a.po", "msgid \"a\nmsgstr \"\"\n"), (1, 7));
    assert_eq!(fault("a.po", "msgid \"a\"\n\nmsgid \"b\"\nmsgstr \"\"\n"), (3, 1));
}

#[test]
fn a_new_header_comes_before_the_first_messages_flag() {
    let merged = shout_flagged("a.pot", "msgid \"Tea\"\nmsgstr \"\"\n", "de");
    assert!(
        merged.starts_with("msgid \"\"") && merged.ends_with("#, fuzzy\nmsgid \"Tea\"\nmsgstr \"TEA\"\n"),
        "{merged}"
    );
}
