//! What all subtitle formats share, shown on SubRip: which cues make a segment, and how it is shared out again.

use fastrand::Rng;
use tolka_formats::Options;
use tolka_text::Content;

use crate::support::*;

/// Cues of two seconds each, with no pause between them.
fn srt(cues: &[&str]) -> String {
    let time = |index: usize| format!("00:00:{:02},000", index * 2);
    let cue = |(index, text)| format!("{}\n{} --> {}\n{text}\n\n", index + 1, time(index), time(index + 1));
    cues.iter().enumerate().map(cue).collect()
}

#[track_caller]
fn check_segments(cues: &[&str], expected: &[&str]) {
    assert_eq!(sources("a.srt", srt(cues), "de"), expected);
}

/// Gives the segments their `targets`, in order.
#[track_caller]
fn check(cues: &[&str], targets: &[&str], expected: &[&str]) {
    let found = sources("a.srt", srt(cues), "de");
    assert_eq!(found.len(), targets.len(), "{found:#?}");
    let pairs: Vec<_> = found.iter().map(String::as_str).zip(targets.iter().copied()).collect();
    assert_eq!(translate("a.srt", &srt(cues), "de", &pairs), srt(expected));
}

#[test]
fn a_sentence_over_several_cues_is_one_segment() {
    let cues = ["If it rains", "we stay home.", "Agreed."];
    check_segments(&cues, &["If it rains we stay home.", "Agreed."]);
    check(
        &cues,
        &["Wenn es regnet, bleiben wir zu Hause.", "Einverstanden."],
        &["Wenn es regnet,", "bleiben wir zu Hause.", "Einverstanden."],
    );
    check_segments(&["We met Dr.", "Okafor in", "Lagos."], &["We met Dr. Okafor in Lagos."]);
    check_segments(&["Padded\u{A0}\nlines\u{A0}\u{A0}", "join."], &["Padded lines join."]);
    check_segments(&["雨が降ったら", "家にいます。", "はい。"], &["雨が降ったら家にいます。", "はい。"]);
}

#[test]
fn a_sentence_ends_where_something_else_starts() {
    check_segments(&["I thought", "- you never do."], &["I thought", "you never do."]);
    check_segments(&["and then", "ADA: stop there."], &["and then", "ADA: stop there."]);
    check_segments(&["[door slams]", "who is it?"], &["[door slams]", "who is it?"]);
    check_segments(&["♪ all day long", "♪ all night too"], &["all day long", "all night too"]);
    check_segments(&["Chapter One", "It was dark."], &["Chapter One", "It was dark."]);
    check_segments(&["<i>on the radio</i>", "in the room."], &["on the radio", "in the room."]);
    check_segments(&["step by", "step by step."], &["step by", "step by step."]);
    let paused =
        srt(&["If it rains", "we stay home."]).replace("00:00:02,000 --> 00:00:04", "00:00:07,000 --> 00:00:09");
    assert_eq!(sources("a.srt", paused, "de").len(), 2);
}

#[test]
fn captions_without_punctuation_come_in_short_stretches() {
    let cues = ["so one", "so two", "so three", "so four", "so five", "so six,", "so seven", "so eight", "so nine"];
    check_segments(&cues, &["so one so two so three so four", "so five so six,", "so seven so eight so nine"]);
    check_segments(&["Roses are red", "Violets are blue"], &["Roses are red", "Violets are blue"]);
}

#[test]
fn no_cue_is_left_empty() {
    check(&["See you", "again", "soon."], &["Bis bald."], &["Bis", "Bis", "bald."]);
    check(&["Is it", "true?"], &["Vraiment ?"], &["Vraiment ?", "Vraiment ?"]);
    check(&["If it rains", "we stay home."], &["雨が降ったら、家にいます。"], &["雨が降ったら、", "家にいます。"]);
}

#[test]
fn formatting_is_balanced_in_each_cue() {
    check(
        &["<i>If it rains</i>", "<i>we stay.</i>"],
        &["Bei Regen bleiben wir."],
        &["<i>Bei Regen</i>", "<i>bleiben wir.</i>"],
    );
    check(
        &["I like <b>it</b> a lot", "as you know."],
        &["<g1>Das mag ich, wie du weißt.</g1>"],
        &["<b>Das mag ich,</b>", "<b>wie du weißt.</b>"],
    );
    check_segments(&["<b><i>Bring the</i></b>\n<b><i>washing in.</i></b>"], &["Bring the washing in."]);
    check(&["<i>- Yes.\n- No.</i>"], &["Ja.", "Nein."], &["<i>- Ja.\n- Nein.</i>"]);
}

#[test]
fn dashes_and_linking_dots_stay_in_place() {
    check(
        &["- Tea?\n- Only if you", "make it."],
        &["Tee?", "Nur wenn du ihn machst."],
        &["- Tee?\n- Nur wenn", "du ihn machst."],
    );
    check(&["I wonder...", "...who won."], &["Ich frage mich, wer gewann."], &["Ich frage mich...", "...wer gewann."]);
}

#[test]
fn lines_are_broken_again() {
    check(&["It is as good\nas it gets."], &["Besser geht es nicht."], &["Besser geht es nicht."]);
    check(
        &["We open late on Sundays."],
        &["Sonntags öffnen wir etwas später, weil wir ausschlafen."],
        &["Sonntags öffnen wir etwas später,\nweil wir ausschlafen."],
    );
    check(&["Come in."], &["Komm\n\nherein."], &["Komm herein."]);
}

#[test]
fn any_translation_fills_every_cue_with_all_its_words() {
    let words = ["ja", "Donaudampfschiff", "-", "so,", "Ende.", "«", "»", "?", "日本語", "Ada:", "[Lärm]", "12"];
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut cues = vec!["one two\nthree"; rng.usize(..5)];
        cues.iter_mut().skip(1).step_by(2).for_each(|cue| *cue = "four");
        cues.push("and <b>five</b> six seven eight nine ten eleven twelve.");
        let mut target: Vec<_> = (0..rng.usize(6..14)).map(|_| rng.choice(words).unwrap().to_owned()).collect();
        target.extend(["aa", "bb", "cc", "dd", "ee"].map(str::to_owned));
        rng.shuffle(&mut target);
        let (first, last) = (rng.usize(..5), rng.usize(5..target.len()));
        target[first].insert_str(0, "<g1>");
        target[last].push_str("</g1>");
        let target = Content::from_wire(&target.join(" "));
        let merged = translate_with("a.srt", srt(&cues), "de", &Options::default(), |_| Some(target.clone()));
        let merged = String::from_utf8(merged).unwrap();
        let texts: Vec<_> = merged.split_terminator("\n\n").map(|cue| cue.splitn(3, '\n').nth(2).unwrap()).collect();
        assert_eq!(texts.len(), cues.len(), "{merged}");
        assert!(texts.iter().all(|text| text.matches("<b>").count() == text.matches("</b>").count()), "{merged}");
        let mut shares: Vec<_> =
            texts.iter().map(|t| t.replace("<b>", "").replace("</b>", "").replace([' ', '\n'], "")).collect();
        assert!(shares.iter().all(|share| !share.is_empty()), "{merged}");
        if shares.concat().len() > target.plain().replace(' ', "").len() {
            shares.dedup();
        }
        assert_eq!(shares.concat(), target.plain().replace(' ', ""), "seed {seed}");
    }
}
