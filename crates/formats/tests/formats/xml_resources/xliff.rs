//! XLIFF 1.2 and 2.x.

use super::shout_flagged;
use crate::support::*;

fn first(target: &str, unit: &str) -> String {
    format!(
        "<xliff version=\"1.2\"><file source-language=\"en\" target-language=\"{target}\"><body>\
         <trans-unit id=\"a\">{unit}</trans-unit></body></file></xliff>"
    )
}

fn second(target: &str, unit: &str) -> String {
    format!(
        "<xliff version=\"2.1\" srcLang=\"en\" trgLang=\"{target}\"><file><unit id=\"a\">{unit}</unit></file></xliff>"
    )
}

/// The unit with the source "Tea", and one target before and after.
#[track_caller]
fn check(language: &str, before: &str, after: &str) {
    let unit = |target| format!("<source>Tea</source>{target}");
    assert_eq!(shout("a.xlf", &first(language, &unit(before)), "de"), first("de", &unit(after)));
}

#[test]
fn what_is_missing_or_unfinished_is_filled() {
    check("de", "", "<target state=\"translated\">TEA</target>");
    check("", "<target/>", "<target>TEA</target>");
    check("de", "<target state=\"new\">Tea</target>", "<target state=\"translated\">TEA</target>");
    check(
        "de",
        "<target state=\"needs-l10n\" state-qualifier=\"x\">T</target>",
        "<target state=\"translated\">TEA</target>",
    );
    check("de", "<target>Tee</target>", "<target>Tee</target>");
}

#[test]
fn targets_in_another_language_are_replaced() {
    check(
        "fr",
        "<target state=\"final\" xml:lang=\"fr\">Thé</target>",
        "<target state=\"translated\" xml:lang=\"de\">TEA</target>",
    );
    check("", "<target xml:lang=\"fr\">Thé</target>", "<target xml:lang=\"de\">TEA</target>");
    let french = first("fr", "<source>Tea</source>\n<target>Thé</target>");
    assert_eq!(translate("a.xlf", &french, "de", &[]), first("de", "<source>Tea</source>"));
}

#[test]
fn targets_in_the_source_language_are_the_text() {
    check("en-US", "<target>Green tea</target>", "<target>GREEN TEA</target>");
    check("en", "<target>%s</target>", "<target>%s</target>");
    check("en", "", "<target state=\"translated\">TEA</target>");
}

#[test]
fn a_flagged_translation_needs_review() {
    let marked = shout_flagged("a.xlf", &first("de", "<source>Tea</source>"));
    assert_eq!(marked, first("de", "<source>Tea</source><target state=\"needs-review-translation\">TEA</target>"));
    let marked = shout_flagged("a.xlf", &second("de", "<segment><source>Tea</source></segment>"));
    let segment = |state| format!("<segment {state}><source>Tea</source><target>TEA</target></segment>");
    assert_eq!(marked, second("de", &segment("state=\"initial\" subState=\"tolka:needs-review\"")));
    assert_eq!(shout("a.xlf", &marked, "de"), second("de", &segment("state=\"translated\"")));
}

#[test]
fn inline_elements_are_codes() {
    let cases = [
        (r#"A <x id="START_LINK_1"/>big<x id="CLOSE_LINK"/> cup"#, "A <g1>big</g1> cup"),
        (r#"A <bx id="1" rid="r"/>big<ex id="2" rid="r"/> <ph id="3">{0}</ph>"#, "A <g1>big</g1> <x2/>"),
        (r#"A <sc id="1"/>b <sc id="2"/>c<ec startRef="1"/> d<ec startRef="2"/> e"#, "A <x1/>b <g2>c<x3/> d</g2> e"),
        (r#"Ask <sm id="1" translate="no"/>Blue Kettle<em startRef="1"/> now"#, "Ask <x1/> now"),
        ("A long\n      line", "A long line"),
    ];
    for (source, expected) in cases {
        assert_eq!(sources("a.xlf", first("de", &format!("<source>{source}</source>")), "de"), [expected]);
    }
    let greeting = &extract("a.xlf", fixture("xliff/shop.xlf"), "de").segments[0];
    assert_eq!((&*greeting.codes[0].label, greeting.context.max_length), ("{{ name }}", Some(60)));
    assert_eq!(greeting.context.note.as_deref(), Some("KEEP: shown after signing in"));
}

#[test]
fn marked_segments_are_filled_one_by_one() {
    let marked = |one, two| format!(r#"<mrk mtype="seg" mid="1">{one}</mrk> <mrk mtype="seg" mid="2">{two}</mrk>"#);
    let source = format!("<source>Boil. Pour.</source><seg-source>{}</seg-source>", marked("Boil.", "Pour."));
    let with = |state, one, two| first("de", &format!("{source}<target{state}>{}</target>", marked(one, two)));
    assert_eq!(shout("a.xlf", &first("de", &source), "de"), with(" state=\"translated\"", "BOIL.", "POUR."));
    assert_eq!(shout("a.xlf", &with("", "Kochen.", ""), "de"), with("", "Kochen.", "POUR."));
}

#[test]
fn xcode_plural_units_know_their_form() {
    let file = first("ru", "<source>%lld cups</source>").replace("id=\"a\"", "id=\"cups|==|plural.few\"");
    assert_eq!(extract("a.xliff", file, "ru").segments[0].plural.as_ref().unwrap().example, "2");
}
