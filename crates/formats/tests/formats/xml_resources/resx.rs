//! .NET resources.

use super::fixture_text;
use crate::support::*;

#[test]
fn only_strings_for_people_are_translated() {
    let extraction = extract("a.resx", fixture("resx/MainForm.resx"), "de");
    let keys: Vec<_> = extraction.segments.iter().map(|segment| segment.location.as_str()).collect();
    assert_eq!(keys, ["openMenu.Text", "Greeting", "Lines"]);
    assert_eq!(extraction.segments[1].context.max_length, Some(60));
    assert_eq!(extraction.report.skipped.iter().map(|skipped| skipped.count).sum::<usize>(), 5);
}

#[test]
fn the_access_key_is_put_back() {
    let german = translate("a.resx", &fixture_text("resx/MainForm.resx"), "de", &[("Open café", "Café offen")]);
    assert!(german.contains("<value>Café &amp;offen</value>"), "{german}");
}
