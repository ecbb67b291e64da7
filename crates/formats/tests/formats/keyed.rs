//! Adding, replacing and removing single entries, in every format that has keys.

use tolka_formats::{EntryChanges, File, Key, Limits, Options, Side, edit_entries, entry_keys};

use crate::suite::fixtures;
use crate::support::*;

fn keys(name: &str, text: &str) -> Vec<Key> {
    entry_keys(File { name, bytes: text.as_bytes() }, &language("de"), &Limits::default()).unwrap()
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
