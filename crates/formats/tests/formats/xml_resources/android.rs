//! Android's string resources.

use super::{PLURAL_FORMS, fixture_text};
use crate::support::*;

#[track_caller]
fn check(value: &str, pair: (&str, &str), expected: &str) {
    let file = |value| format!("<resources><string name=\"a\">{value}</string></resources>");
    assert_eq!(translate("strings.xml", &file(value), "fr", &[pair]), file(expected));
}

#[test]
fn escapes_are_read_and_written_once() {
    check("The tool", ("The tool", "L'outil"), r"L\'outil");
    check(r"L\'outil", ("L'outil", "L'outil"), r"L\'outil");
    check(r"Wait\u2026\n\tnow \\", ("Wait…\n\tnow \\", "\"Oui\"\n\t\\ &amp;\u{A0}!"), r#"\"Oui\"\n\t\\ &amp;\u00A0!"#);
    check(r"Go \uD83C\uDF89 on", ("Go <x1/> on", "Va <x1/> là"), "Va 🎉 là");
    check("Mention", ("Mention", "@ toi  ?"), r"\@ toi \u0020?");
    check("Why", ("Why", "? quoi"), r"\? quoi");
}

#[test]
fn white_space_is_read_as_the_compiler_reads_it() {
    check("\n  Two\n  lines\n", ("Two lines", "Deux lignes"), "\n  Deux lignes\n");
    check("\" It's  on \"", ("It's  on", "C'est  bon"), r#"" C\'est  bon ""#);
    check(r"Total:\u0020", ("Total:", "Somme :"), r"Somme :\u0020");
}

#[test]
fn markup_and_arguments_move_with_the_grammar() {
    check("Put %s in %s", ("Put <x1/> in <x2/>", "Dans <x2/>, mets <x1/>"), "Dans %2$s, mets %1$s");
    let counted = r#"<b>Only</b> <xliff:g id="n">%1$d</xliff:g> left"#;
    let expected = r#"<xliff:g id="n">%1$d</xliff:g> %% <b>seulement</b>"#;
    check(counted, ("<g1>Only</g1> <x2/> left", "<x2/> % <g1>seulement</g1>"), expected);
    check("<![CDATA[A <b>big</b> cup]]>", ("A <g1>big</g1> cup", "L'<g1>énorme</g1>"), r"<![CDATA[L\'<b>énorme</b>]]>");
}

#[test]
fn percent_signs_do_not_make_a_string_a_format() {
    let file = "<resources><string name=\"a\">Half and half</string></resources>";
    let french = translate("strings.xml", file, "fr", &[("Half and half", "50 % et 50 %")]);
    assert!(french.contains("<string name=\"a\" formatted=\"false\">50 % et 50 %<"), "{french}");
}

#[test]
fn a_comment_is_a_note_with_a_length_limit() {
    let extraction = extract("strings.xml", fixture("xml/strings.xml"), "de");
    let [first, second] = [0, 1].map(|index| &extraction.segments[index].context);
    assert_eq!((first.note.as_deref(), first.max_length), (Some("KEEP: the main button. [CHAR LIMIT=30]"), Some(30)));
    assert_eq!(second.note, None);
    let with_carriage_returns = fixture_text("xml/strings.xml").replace('\n', "\r");
    assert_eq!(extract("strings.xml", with_carriage_returns, "de").segments, extraction.segments);
    assert_eq!(extraction.report.skipped.iter().map(|skipped| skipped.count).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn plurals_get_the_forms_of_the_target() {
    let item = |form: &str, text: &str| format!("\n    <item quantity=\"{form}\">{text}</item>");
    let file = |items: String| format!("<resources>\n  <plurals name=\"cups\">{items}\n  </plurals>\n</resources>\n");
    for (target, forms) in PLURAL_FORMS {
        let text = |form| if form == "one" && ["pl", "ar"].contains(&target) { "A CUP" } else { "%d CUPS" };
        let expected = file(forms.iter().map(|&form| item(form, text(form))).collect());
        assert_eq!(shout("strings.xml", &file(item("one", "A cup") + &item("other", "%d cups")), target), expected);
    }
    assert_eq!(fault("strings.xml", &file(item("some", "Cups"))), (3, 5));
}
