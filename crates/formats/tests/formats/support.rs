//! Helpers that all the formats' tests share.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use tolka_formats::{Error, Extraction, File, Options, Translation, Translations};
use tolka_text::{Content, Language, Piece, Segment};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

pub fn language(tag: &str) -> Language {
    Language::parse(tag).unwrap()
}

pub fn try_extract(name: &str, bytes: impl AsRef<[u8]>, target: &str, options: &Options) -> Result<Extraction, Error> {
    tolka_formats::extract(File { name, bytes: bytes.as_ref() }, &language(target), options)
}

pub fn extract(name: &str, bytes: impl AsRef<[u8]>, target: &str) -> Extraction {
    try_extract(name, bytes, target, &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// The segments' sources, on the wire.
pub fn sources(name: &str, bytes: impl AsRef<[u8]>, target: &str) -> Vec<String> {
    extract(name, bytes, target).segments.iter().map(|segment| segment.source.to_wire()).collect()
}

/// Merges what `translator` gives for each segment, and insists that the checks accept it.
pub fn translate_with(
    name: &str,
    bytes: impl AsRef<[u8]>,
    target: &str,
    options: &Options,
    mut translator: impl FnMut(&Segment) -> Option<Content>,
) -> Vec<u8> {
    let segments = try_extract(name, &bytes, target, options).unwrap_or_else(|error| panic!("{error}")).segments;
    let translations: Translations = segments
        .iter()
        .filter_map(|segment| Some((segment.id.clone(), Translation { content: translator(segment)?, flagged: false })))
        .collect();
    let file = File { name, bytes: bytes.as_ref() };
    let merged = tolka_formats::merge(file, &[(&language(target), &translations)], options).unwrap();
    assert!(merged.kept.iter().all(|kept| kept.issues.is_empty()), "{name}: {:?}", merged.kept);
    merged.bytes
}

/// Translates a text file with pairs of wire texts. Each pair must be used; other segments keep their source.
pub fn translate(name: &str, text: &str, target: &str, pairs: &[(&str, &str)]) -> String {
    let found = sources(name, text, target);
    for (source, _) in pairs {
        assert!(found.iter().any(|wire| wire == source), "{name} has no segment {source:?}, only {found:#?}");
    }
    let lookup = |segment: &Segment| pairs.iter().find(|(source, _)| *source == segment.source.to_wire());
    let translator = |segment: &Segment| lookup(segment).map(|(_, target)| Content::from_wire(target));
    String::from_utf8(translate_with(name, text, target, &Options::default(), translator)).unwrap()
}

/// A translator that writes the source in capitals.
pub fn upper(segment: &Segment) -> Option<Content> {
    let shout =
        |piece: &Piece| if let Piece::Text(text) = piece { Piece::Text(text.to_uppercase()) } else { piece.clone() };
    Some(segment.source.pieces().iter().map(shout).collect())
}

/// A text file with every segment in capitals.
pub fn shout(name: &str, text: &str, target: &str) -> String {
    String::from_utf8(translate_with(name, text, target, &Options::default(), upper)).unwrap()
}

/// The line and column of the `invalid_file` error that a text must give.
pub fn fault(name: &str, text: &str) -> (usize, usize) {
    match try_extract(name, text, "de", &Options::default()).map(|extraction| extraction.segments) {
        Err(Error::InvalidFile { position: Some(position), .. }) => (position.line, position.column),
        other => panic!("{name} gave {other:?}"),
    }
}

pub fn pack(parts: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        let method = if name.as_ref() == "mimetype" { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        writer.start_file(name.as_ref(), SimpleFileOptions::default().compression_method(method)).unwrap();
        writer.write_all(bytes.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn unpack(package: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(Cursor::new(package)).unwrap();
    let read = |index| {
        let (mut entry, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name().unwrap().into_owned(), bytes)
    };
    (0..ZipArchive::new(Cursor::new(package)).unwrap().len()).map(read).collect()
}

pub fn fixtures_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// A file under `tests/fixtures`. A package is kept there as a folder of its parts, so that it can be read and diffed.
pub fn fixture(path: impl AsRef<Path>) -> Vec<u8> {
    let path = fixtures_folder().join(path);
    if path.is_file() {
        return fs::read(path).unwrap();
    }
    let (mut parts, mut folders) = (Vec::new(), vec![path.clone()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if entry.is_dir() {
                folders.push(entry);
            } else {
                let name = entry.strip_prefix(&path).unwrap().to_str().unwrap().replace('\\', "/");
                parts.push((name, fs::read(entry).unwrap()));
            }
        }
    }
    parts.sort_by_key(|(name, _)| (name != "mimetype", name.clone()));
    pack(&parts)
}
