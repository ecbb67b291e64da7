//! Markdown, MDX, HTML and EPUB.

mod epub;
mod html;
mod markdown;
mod markdown_escaping;
mod mdx;

use crate::support::*;

/// Translates `text` into German with the pairs, which must be all of its segments.
#[track_caller]
fn check(name: &str, text: &str, pairs: &[(&str, &str)], expected: &str) {
    let mut found = sources(name, text, "de");
    found.retain(|source| !pairs.iter().any(|(known, _)| known == source));
    assert!(found.is_empty(), "{text:?} also has {found:?}");
    assert_eq!(translate(name, text, "de", pairs), expected);
}

/// Each text must come out as given beside it when its segments are put in capitals.
#[track_caller]
fn check_shouted(name: &str, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(shout(name, text, "de"), *expected, "{:#?}", sources(name, text, "de"));
    }
}

fn skipped(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let skipped = extract(name, bytes, "de").report.skipped;
    skipped.iter().map(|skipped| format!("{} {}", skipped.count, skipped.what)).collect()
}
