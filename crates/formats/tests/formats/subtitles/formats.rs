//! What is particular to each subtitle format.

use tolka_formats::Options;

use crate::support::*;

const SRT: &str = "1\n00:00:01,000 --> 00:00:02,000\n";
const VTT: &str = "WEBVTT\n\n00:01.000 --> 00:02.000\n";
const ASS: &str = "[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,";

#[track_caller]
fn check(name: &str, head: &str, text: &str, pair: (&str, &str), expected: &str) {
    assert_eq!(translate(name, &format!("{head}{text}\n"), "de", &[pair]), format!("{head}{expected}\n"));
}

#[test]
fn a_translation_never_becomes_markup() {
    check("a.srt", SRT, "Go.", ("Go.", "00:05,000 --&gt; 00:06,000 los"), "\u{2060}00:05,000 --> 00:06,000 los");
    check("a.srt", SRT, "Go.", ("Go.", "1:2:3: los"), "\u{2060}1:2:3: los");
    check("a.srt", SRT, "Go.", ("Go.", "Los {\\an8} [br]"), "Los {\u{2060}\\an8} [\u{2060}br]");
    check("a.vtt", VTT, "Caf&eacute; &amp; bar", ("Café &amp; bar", "A --&gt; B &lt; C"), "A --&gt; B &lt; C");
    check("a.ass", ASS, "Go\\hnow", ("Go\u{A0}now", "C:\\Neu\u{A0}{a b}"), "C:\\\u{2060}Neu\\h｛a b｝");
}

#[test]
fn timing_tags_are_spread_over_the_translation() {
    let karaoke = "{\\k30}Lit{\\k20}tle {\\k40}rain {\\k50}falls";
    check(
        "a.ass",
        ASS,
        karaoke,
        ("Little rain falls", "Wenig Regen fällt"),
        "{\\k30}{\\k20}Wenig {\\k40}Regen {\\k50}fällt",
    );
    let automatic = " \ngood<00:00:01.500><c> day</c>";
    check("a.vtt", VTT, automatic, ("good day", "guten Tag"), " \nguten <00:00:01.500><c>Tag</c>");
}

#[test]
fn speakers_are_context_and_end_a_sentence() {
    let vtt = format!("{VTT}<v Ada>If it rains\n\n00:02.000 --> 00:03.000\n<v.loud Ben>we stay home.\n");
    let ass = format!("{ASS}If it rains\nDialogue: 0,0:00:02.00,0:00:03.00,Default,Ben,0,0,0,,we stay home.\n");
    for (name, text, first) in [("a.vtt", vtt, Some("Ada")), ("a.ass", ass, None)] {
        let segments = extract(name, text, "de").segments;
        let speakers: Vec<_> = segments.iter().map(|segment| segment.context.speaker.as_deref()).collect();
        assert_eq!(speakers, [first, Some("Ben")]);
    }
}

#[test]
fn drawings_and_comments_are_not_text() {
    let found = sources("a.ass", fixture("ass/picnic.ass"), "de");
    assert_eq!(
        found[1..],
        ["Are you <g1>really</g1> sure?", "Quite sure.", "Closed <x1/>today", "Little raindrops fall"]
    );
}

#[test]
fn sloppy_subrip_keeps_its_numbers() {
    let text = "1\n00:00:01,000 --> 00:00:02,000\nOne.\n2\n0:00:03.5-->0:00:04\nTwo.\n\nThree.\n \n\n00:00:05,000 --> 00:00:06,000\nFour.";
    assert_eq!(sources("a.srt", text, "de"), ["One.", "Two.", "Three.", "Four."]);
    assert_eq!(shout("a.srt", text, "de"), text.to_uppercase());
}

#[test]
fn an_older_encoding_comes_out_with_a_byte_order_mark() {
    let bytes = [SRT.as_bytes(), b"The caf\xE9 is open.\n"].concat();
    let merged = translate_with("a.srt", bytes, "de", &Options::default(), upper);
    assert_eq!(merged, format!("\u{FEFF}{SRT}THE CAFÉ IS OPEN.\n").as_bytes());
}

#[test]
fn language_markers_follow_the_target() {
    let text = |path| String::from_utf8(fixture(path)).unwrap();
    assert!(shout("a.vtt", &text("vtt/picnic.vtt"), "pt-BR").starts_with("WEBVTT\nLanguage: pt-BR\n"));
    let arabic = shout("a.ttml", &text("ttml/picnic.ttml"), "ar");
    assert!(arabic.contains("xml:lang=\"ar\"") && arabic.contains("<body tts:direction=\"rtl\">"), "{arabic}");
}

#[test]
fn timed_text_joins_cues_in_any_time_notation() {
    let found = sources("a.ttml", fixture("ttml/picnic.ttml"), "de");
    assert_eq!(found[0], "If it rains on Sunday we stay in the café and play cards.");
    assert_eq!(found[3], "Somebody should bring the washing in.");
    assert_eq!(sources("a.xml", fixture("ttml/picnic.ttml"), "de"), found);
}

#[test]
fn a_broken_cue_is_reported_with_its_line() {
    assert_eq!(fault("a.srt", &format!("{SRT}One.\n\n2\n00:00:03,000 -> 00:00:04,000\nTwo.\n")), (6, 1));
    assert_eq!(fault("a.sbv", "\nJust some words.\n"), (2, 1));
    assert_eq!(fault("a.vtt", SRT), (1, 1));
    assert_eq!(fault("a.vtt", "WEBVTT\n\n00:01.000 --> soon\nOne.\n"), (3, 1));
    assert_eq!(fault("a.ass", "[Events]\nDialogue: 0,One\n"), (2, 1));
    assert_eq!(fault("a.ttml", "<html/>"), (1, 1));
}
