//! Targets for whole files.

use std::fs;

use tolka_formats::memory::TmxReader;
use tolka_formats::{
    Document, EntryChanges, Error, File, Format, Limits, Options, Side, Translation, Translations, edit_entries,
    extract, interchange, merge, read_entries, terms,
};
use tolka_text::Language;

use crate::messages::{language_for, translate};
use crate::{Target, children, wrapping};

pub fn format(format: &'static Format) -> Target {
    let fixtures = children(&format!("../crates/formats/tests/fixtures/{}", format.name));
    let seeds = fixtures.map(|path| if path.is_dir() { wrapping::unpacked(&path) } else { fs::read(path).unwrap() });
    let name = format!("input.{}", format.extensions[0]);
    let run = move |input: &[u8]| {
        let bytes = match format.name {
            "pdf" => wrapping::pdf(input),
            _ if format.is_text() => input.to_vec(),
            _ => wrapping::package(input),
        };
        round_trip(File { name: &name, bytes: &bytes }, &language_for(input))
    };
    Target { seeds: seeds.collect(), run: Box::new(run) }
}

/// A file that can be read can be translated, and its translation can be read.
fn round_trip(file: File, language: &Language) -> bool {
    let options = Options { source: Some(Language::english()), ..Options::default() };
    if file.name.ends_with(".xliff") {
        accepted(interchange::from_xliff(file, language, &options.limits));
    }
    let Some(extraction) = accepted(extract(file, language, &options)) else { return false };
    let translations: Translations = (extraction.segments.iter().enumerate())
        .map(|(at, segment)| (segment.id.clone(), Translation { content: translate(segment), flagged: at % 3 == 2 }))
        .collect();
    let merged = match merge(file, &[(language, &translations)], &options) {
        Ok(merged) => merged.bytes,
        Err(error @ (Error::Internal(_) | Error::InvalidArgument(_))) => panic!("merging failed: {error}"),
        Err(_) => return true,
    };
    let merged = File { name: file.name, bytes: &merged };
    if let Err(error) = extract(merged, language, &Options { side: Side::Target, ..options.clone() }) {
        panic!("the translation cannot be read: {error}");
    }
    if extraction.format.is_text() {
        edit_in_place(file, merged, language, &options);
    }
    true
}

/// What a sync does with a file and its translation.
fn edit_in_place(file: File, merged: File, language: &Language, options: &Options) {
    let Some(entries) = accepted(read_entries(merged, language, &options.limits)) else { return };
    if entries.is_keyed {
        let keys = |first| Vec::from_iter(entries.list.iter().skip(first).step_by(3).map(|entry| entry.key.clone()));
        let changes = EntryChanges { put: &keys(0), remove: &keys(1) };
        accepted(edit_entries(file, merged, language, &changes, &options.limits));
    } else {
        accepted(Document::read(file, language, options));
    }
}

pub fn memory(input: &[u8]) -> bool {
    let read = TmxReader::new("input.tmx", input, (None, None), &Limits::default()).and_then(|mut reader| {
        while reader.next_unit()?.is_some() {}
        Ok(())
    });
    accepted(read).is_some()
}

pub fn termbase(input: &[u8]) -> bool {
    let (file, german) = (File { name: "input.tbx", bytes: input }, Language::parse("de").unwrap());
    accepted(terms::read(file, &Language::english(), &german, &Limits::default())).is_some()
}

fn accepted<T>(outcome: Result<T, Error>) -> Option<T> {
    if let Err(Error::Internal(message)) = &outcome {
        panic!("{message}");
    }
    outcome.ok()
}
