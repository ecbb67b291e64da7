//! ZIP archives.

use serde_json::json;
use tolka_formats::{Error, Limits, Options};

use super::{extract_with, part, shout_into, texts};
use crate::support::*;

#[test]
fn what_cannot_be_translated_is_named_and_kept() {
    let members = [
        ("../a.txt", "Hello"),
        ("__MACOSX/._a.txt", "Finder data"),
        ("broken.csv", "id,text\n1,\"Open"),
        ("fake.xlsx", "No workbook"),
        ("tool.exe", "Program"),
    ];
    let extraction = extract("a.zip", pack(&members), "de");
    assert_eq!(extraction.segments.iter().map(|segment| &segment.location).collect::<Vec<_>>(), ["../a.txt: line 1"]);
    assert_eq!(extraction.report.members, 1);
    let warnings = extraction.report.warnings.join("\n");
    assert!(warnings.contains("broken.csv, line 2") && warnings.contains("fake.xlsx"), "{warnings}");
    let mut expected = unpack(&pack(&members));
    expected[0].1 = b"HELLO".to_vec();
    assert_eq!(unpack(&shout_into("a.zip", pack(&members), &["de"], json!({}))), expected);
}

#[test]
fn one_selection_serves_all_members() {
    let site = fixture("zip/site.zip");
    assert_eq!(texts(&extract_with("a.zip", &site, json!({"columns": "title"}))), ["Blue kettle", "Tea towel"]);
    assert_eq!(extract_with("a.zip", &site, json!({"files": "docs"})).report.members, 1);
    assert_eq!(texts(&extract_with("a.zip", &site, json!({"exclude_files": "*.TXT"}))), ["Blue kettle", "Tea towel"]);
}

#[test]
fn an_archive_holds_one_language() {
    let archive = pack(&[("a.csv", "key,en\nsave,Save\n")]);
    assert!(!extract("a.zip", &archive, "de").report.holds_all_languages);
    assert_eq!(part(&shout_into("a.zip", archive, &["de"], json!({})), "a.csv"), "key,en,de\nsave,Save,SAVE\n");
}

#[test]
fn nesting_and_unpacked_size_are_bounded() {
    let wrap = |inner: Vec<u8>, _| pack(&[("a.txt", b"Hello".to_vec()), ("inner.zip", inner)]);
    let nested = (0..5).fold(pack(&[("a.txt", "Hello")]), wrap);
    let extraction = extract("a.zip", &nested, "de");
    assert_eq!(extraction.segments.last().unwrap().location, "inner.zip/inner.zip/a.txt: line 1");
    assert!(extraction.report.warnings[0].contains("3 archives deep"));

    let hidden = pack(&[("inner.zip", pack(&[("a.txt", "a".repeat(100_000))]))]);
    let options = Options { limits: Limits { unpacked_bytes: 50_000, ..Limits::default() }, ..Options::default() };
    assert!(matches!(try_extract("a.zip", hidden, "de", &options), Err(Error::TooLarge(_))));
}
