//! Tables, workbooks, archives, and selections in them.

mod archive;
mod csv;
mod select;
mod workbook;

use serde_json::Value;
use tolka_formats::{Extraction, File, Options, Translation, Translations, merge};

use crate::support::*;

fn selecting(select: Value) -> Options {
    Options { select: serde_json::from_value(select).unwrap(), ..Options::default() }
}

fn extract_with(name: &str, bytes: impl AsRef<[u8]>, select: Value) -> Extraction {
    try_extract(name, bytes, "de", &selecting(select)).unwrap_or_else(|error| panic!("{error}"))
}

fn texts(extraction: &Extraction) -> Vec<String> {
    extraction.segments.iter().map(|segment| segment.source.plain()).collect()
}

/// One file with every text in capitals for each of `targets`, all extracted from the original.
fn shout_into(name: &str, bytes: impl AsRef<[u8]>, targets: &[&str], select: Value) -> Vec<u8> {
    let options = selecting(select);
    let translate = |target: &&str| {
        let segments = try_extract(name, &bytes, target, &options).unwrap().segments;
        let shouted = segments
            .iter()
            .map(|segment| (segment.id.clone(), Translation { content: upper(segment).unwrap(), flagged: false }));
        (language(target), shouted.collect::<Translations>())
    };
    let translated: Vec<_> = targets.iter().map(translate).collect();
    let targets: Vec<_> = translated.iter().map(|(language, translations)| (language, translations)).collect();
    let merged = merge(File { name, bytes: bytes.as_ref() }, &targets, &options).unwrap();
    assert_eq!(merged.kept, []);
    merged.bytes
}

fn part(package: &[u8], name: &str) -> String {
    String::from_utf8(unpack(package).into_iter().find(|(entry, _)| entry == name).unwrap().1).unwrap()
}
