//! Qt Linguist files.

use tolka_formats::{Error, Options};
use tolka_text::Content;

use super::shout_flagged;
use crate::support::*;

fn file(language: &str, message: &str) -> String {
    format!("<TS language=\"{language}\"><context><name>A</name>{message}</context></TS>")
}

fn single(source: &str, translation: &str) -> String {
    format!("<message><source>{source}</source>{translation}</message>")
}

fn numerus(state: &str, forms: &[&str]) -> String {
    let forms: String = forms.iter().map(|form| format!("<numerusform>{form}</numerusform>")).collect();
    format!("<message numerus=\"yes\"><source>%n cup(s)</source><translation{state}>{forms}</translation></message>")
}

const UNFINISHED: &str = " type=\"unfinished\"";

#[test]
fn numerus_forms_come_in_the_order_and_number_that_qt_has() {
    let examples: [(&str, &[&str]); 9] = [
        ("de", &["1", "2"]),
        ("ru", &["21", "2", "5"]),
        ("pl", &["1", "2", "5"]),
        ("ar", &["0", "1", "2", "3", "11", "100"]),
        ("fr", &["1", "2"]),
        ("ja", &["2"]),
        ("tr", &["2"]),
        ("he", &["1", "2"]),
        ("lv", &["21", "2", "0"]),
    ];
    for (target, examples) in examples {
        let source = file("en", &numerus(UNFINISHED, &["", ""]));
        let merged = translate_with("a.ts", source, target, &Options::default(), |segment| {
            Some(Content::from_wire(&format!("<x1/> like {}", segment.plural.as_ref()?.example)))
        });
        let forms: Vec<_> = examples.iter().map(|example| format!("%n like {example}")).collect();
        let expected = file(target, &numerus("", &forms.iter().map(String::as_str).collect::<Vec<_>>()));
        assert_eq!(String::from_utf8(merged).unwrap(), expected);
    }
}

#[test]
fn english_forms_are_the_source_when_the_file_has_them() {
    assert_eq!(sources("a.ts", file("en_US", &numerus("", &["%n cup", "%n cups"])), "de"), ["<x1/> cup", "<x1/> cups"]);
}

#[test]
fn finished_translations_stay_unless_they_are_in_another_language() {
    let finished = single("Tea", "<translation>Tee</translation>");
    assert_eq!(shout("a.ts", &file("de_DE", &finished), "de"), file("de_DE", &finished));
    assert_eq!(shout("a.ts", &file("de", &finished), "pt-BR"), file("pt_BR", &finished.replace("Tee", "TEA")));
    let emptied = single("Tea", "<translation type=\"unfinished\"></translation>");
    assert_eq!(translate("a.ts", &file("de", &finished), "fr", &[]), file("fr", &emptied));
    let plural = |language, state, forms: &[&str]| file(language, &numerus(state, forms));
    assert_eq!(translate("a.ts", &plural("de", "", &["a", "b"]), "pl", &[]), plural("pl", UNFINISHED, &[""; 3]));
}

#[test]
fn only_a_flagged_translation_is_unfinished() {
    let source = file("de", &(single("E&amp;xit", "") + &single("%1: %2", "")));
    let expected = single("E&amp;xit", "<translation type=\"unfinished\">&amp;EXIT</translation>")
        + &single("%1: %2", "<translation>%1: %2</translation>");
    assert_eq!(shout_flagged("a.ts", &source), file("de", &expected));
}

#[test]
fn typescript_is_another_format() {
    let refusal = try_extract("a.ts", "export const tea = <T>(cup: T) => cup;\n", "de", &Options::default()).err();
    assert!(matches!(refusal, Some(Error::UnsupportedFormat(message)) if message.contains("TypeScript")));
}
