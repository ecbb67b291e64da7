//! App strings and documents in XML.

mod android;
mod general;
mod interchange;
mod qt;
mod resx;
mod stringsdict;
mod xliff;

use tolka_formats::{File, Options, Translation, Translations, merge};

use crate::support::*;

/// The plural forms that the CLDR gives some languages.
const PLURAL_FORMS: [(&str, &[&str]); 5] = [
    ("ru", &["one", "few", "many", "other"]),
    ("pl", &["one", "few", "many", "other"]),
    ("ar", &["zero", "one", "two", "few", "many", "other"]),
    ("fr", &["one", "many", "other"]),
    ("ja", &["other"]),
];

fn fixture_text(path: &str) -> String {
    String::from_utf8(fixture(path)).unwrap()
}

/// A file in German capitals, with every segment flagged for review.
fn shout_flagged(name: &str, text: &str) -> String {
    let flag = |segment: &tolka_text::Segment| Translation { content: upper(segment).unwrap(), flagged: true };
    let translations: Translations =
        extract(name, text, "de").segments.iter().map(|s| (s.id.clone(), flag(s))).collect();
    let file = File { name, bytes: text.as_bytes() };
    String::from_utf8(merge(file, &[(&language("de"), &translations)], &Options::default()).unwrap().bytes).unwrap()
}
