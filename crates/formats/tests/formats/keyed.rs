//! Adding, replacing and removing single entries, in every format that has keys.

use tolka_formats::{
    Document, EntryChanges, File, Habits, Key, Limits, Options, Side, Template, Translation, edit_entries, read_entries,
};

use crate::suite::fixtures;
use crate::support::*;

fn keys(name: &str, text: &str) -> Vec<Key> {
    let entries = read_entries(File { name, bytes: text.as_bytes() }, &language("de"), &Limits::default());
    entries.unwrap().list.into_iter().map(|entry| entry.key).collect()
}

fn edit(name: &str, text: &str, donor: &str, put: &[Key], remove: &[Key]) -> String {
    let [file, donor] = [text, donor].map(|text| File { name, bytes: text.as_bytes() });
    let edited = edit_entries(file, donor, &language("de"), &EntryChanges { put, remove }, &Limits::default());
    String::from_utf8(edited.unwrap_or_else(|error| panic!("put {put:?}, remove {remove:?}: {error}\n{text}"))).unwrap()
}

#[test]
fn every_keyed_format_removes_adds_and_replaces_an_entry() {
    for fixture in fixtures() {
        let translate =
            |translator| translate_with(&fixture.name, &fixture.bytes, "de", &Options::default(), translator);
        let (name, loud) = (&fixture.name, translate(upper as fn(&_) -> _));
        let Ok(loud) = String::from_utf8(loud) else { continue };
        let all = keys(name, &loud);
        if all.is_empty() {
            let has_keys =
                fixture.segments(&fixture.bytes, Side::Source).iter().all(|segment| segment.context.key.is_some());
            // A table's key column only names its rows, for a selection.
            let is_table = !extract(name, &fixture.bytes, "de").report.outline.columns.is_empty();
            assert!(!has_keys || is_table, "{name} has keys, but reports no entries");
            continue;
        }
        let texts = |text: &str| {
            let mut texts: Vec<_> =
                fixture.segments(text.as_bytes(), Side::Target).iter().map(|s| s.source.to_wire()).collect();
            texts.sort();
            texts
        };
        let quiet = String::from_utf8(translate(|segment| Some(segment.source.clone()))).unwrap();
        let mut replaced = quiet.replace('\n', "\r\n");
        for key in all.chunks(1) {
            let without = edit(name, &loud, &loud, &[], key);
            assert_eq!(keys(name, &without).len(), all.len() - 1, "{name}: {key:?}");
            let restored = edit(name, &without, &loud, key, &[]);
            assert_eq!(
                (keys(name, &restored), texts(&restored)),
                (all.clone(), texts(&loud)),
                "{name}: {key:?}\n{restored}"
            );
            replaced = edit(name, &replaced, &loud, key, &[]);
        }
        assert_eq!(texts(&replaced), texts(&loud), "{name}");
        assert_eq!(replaced.matches('\n').count(), replaced.matches("\r\n").count(), "{name}\n{replaced}");
        let (first, rest) = all.split_at(1);
        let refilled = edit(name, &edit(name, &loud, &loud, &[], rest), &loud, rest, first);
        assert_eq!(keys(name, &refilled), rest, "{name}\n{refilled}");
    }
}

#[test]
fn a_template_has_an_entry_for_each_form_of_the_target_and_owns_every_segment() {
    let (russian, limits) = (language("ru"), Limits::default());
    let entries = |name: &str, bytes: &[u8]| {
        let (file, habits) = (File { name, bytes }, Habits::default());
        Template { file, language: &russian, limits: &limits, habits, is_in_place: false }.entries().unwrap()
    };
    let cups = entries("en.json", br#"{"cup_one": "{{count}} cup", "cup_other": "{{count}} cups"}"#).list;
    assert_eq!(
        Vec::from_iter(cups.iter().map(|entry| entry.key.join("."))),
        ["cup_one", "cup_few", "cup_many", "cup_other"]
    );
    assert!(cups.iter().all(|entry| entry.segments.len() == 1));
    for fixture in fixtures() {
        let found = entries(&fixture.name, &fixture.bytes);
        assert_eq!(found.is_keyed, !found.list.is_empty(), "{}", fixture.name);
    }
}

#[test]
fn a_document_is_put_together_again_from_its_paragraphs() {
    let (german, options) = (language("de"), Options::default());
    for fixture in fixtures() {
        let document = Document::read(File { name: &fixture.name, bytes: &fixture.bytes }, &german, &options).unwrap();
        if !document.is_spelled_out {
            continue;
        }
        let segments = document.paragraphs.iter().flat_map(|paragraph| &paragraph.segments);
        let loud =
            segments.map(|s| (s.id.clone(), Translation { content: upper(s).unwrap(), flagged: false })).collect();
        let spellings = document.translate(&loud).unwrap();
        assert_eq!(document.respell(&spellings).unwrap(), document.merge(&loud).unwrap(), "{}", fixture.name);
    }
}

#[test]
fn a_language_at_the_root_of_json_follows_the_target() {
    assert_eq!(shout("a.json", r#"{"en": {"hi": "Hello"}}"#, "pt-BR"), r#"{"pt-BR": {"hi": "HELLO"}}"#);
    assert_eq!(keys("a.json", r#"{"de": {"hi": "Hallo"}}"#), [["hi"]]);
    for section in ["id", "no", "nav", "ui"] {
        assert!(shout("a.json", &format!(r#"{{"{section}": {{"hi": "Hello"}}}}"#), "de").contains(section));
    }
}

#[test]
fn a_plural_that_cannot_gain_forms_is_named() {
    let report = extract("a.yml", "a: b\ncups:\n  one: &cup '%{count} cup'\n  other: '%{count} cups'\n", "ru").report;
    assert!(report.warnings[0].starts_with("The plural in line 3 has an anchor"), "{report:?}");
}

#[test]
fn a_paragraph_that_is_mostly_invisible_is_placed() {
    for filler in ["\u{7}", "\u{A0}"] {
        let (text, german, options) = (format!("Go{}on", filler.repeat(70)), language("de"), Options::default());
        let document = Document::read(File { name: "a.md", bytes: text.as_bytes() }, &german, &options).unwrap();
        assert_eq!(document.paragraphs[0].spelling.text, text);
    }
}

#[test]
fn removing_an_entry_leaves_the_space_that_ends_the_one_before() {
    let (text, [first, second]) = ("a=Error: \nb=Old\n", ["a", "b"].map(|key| [vec![key.to_owned()]]));
    assert_eq!(edit("a.properties", text, text, &[], &second), "a=Error: \n");
    assert_eq!(edit("a.properties", text, "a=Fehler: \nb=Alt\n", &first, &second), "a=Fehler: \n");
}
