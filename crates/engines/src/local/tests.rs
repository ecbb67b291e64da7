//! The steps around the model, each without one.

use std::ops::Range;

use tolka_text::CodeKind::{Anchor, Break, Count, Number, Word};
use tolka_text::{Code, CodeKind, Content, Language, Piece, PluralCategory, PluralForm, Segment, errors};

use super::align::{self, Part};
use super::flat::{Atom, Flat, push_atoms};
use super::mask::{Masked, Written};
use super::sentences::Attention;
use super::{polish, project, spelling, split, typography, verbatim};

/// All its standalone codes are of one kind.
fn segment(wire: &str, kind: CodeKind) -> Segment {
    let source = Content::from_wire(wire);
    let codes = source.pieces().iter().filter_map(|piece| match piece {
        Piece::Open(_) => Some(Code::new(CodeKind::Pair, "")),
        Piece::Code(_) => Some(Code::new(kind, "\n")),
        _ => None,
    });
    Segment { codes: codes.collect(), source, ..Segment::default() }
}

fn atoms(wire: &str) -> Vec<Atom> {
    Flat::new(&segment(wire, Word)).atoms
}

fn wire(atoms: impl IntoIterator<Item = Atom>) -> String {
    let mut content = Content::default();
    push_atoms(&mut content, &Vec::from_iter(atoms));
    content.to_wire()
}

fn written(text: &str) -> Vec<Written> {
    atoms(text).into_iter().zip(0..).map(|(atom, origin)| Written { atom, origin }).collect()
}

fn language(tag: &str) -> Language {
    tag.parse().unwrap()
}

fn passages(text: &str, kind: CodeKind, tag: &str) -> Vec<String> {
    let segment = segment(text, kind);
    let atoms = Flat::new(&segment).atoms;
    split::sentences(&atoms, &segment, &language(tag)).into_iter().map(|range| wire(atoms[range].to_vec())).collect()
}

fn random_text(random: &mut fastrand::Rng, parts: &[&str], count: usize) -> String {
    (0..count).map(|_| parts[random.usize(..parts.len())]).collect()
}

#[test]
fn segments_are_split_into_sentences_without_their_trimmings() {
    for (text, expected) in [
        ("We won. Lunch is at 12.", "We won.|Lunch is at 12."),
        ("Dr. Smith paid 3.50 on Jan. 3. Then he left!", "Dr. Smith paid 3.50 on Jan. 3.|Then he left!"),
        ("Use a tool, e.g. a hammer.", "Use a tool, e.g. a hammer."),
        ("It closed at 5 p.m. Sunday, in Marlow.", "It closed at 5 p.m. Sunday, in Marlow."),
        ("It closed at 5 p.m. The end came.", "It closed at 5 p.m.|The end came."),
        ("\"I am here. You are there.\"", "I am here.|You are there."),
        ("\"Why?\" he asked. (No reply. None.)", "\"Why?\" he asked.|No reply.|None."),
        ("<x1/> is gone. <x2/> is back.", "<x1/> is gone.|<x2/> is back."),
        ("* Loading <g1>files</g1>...", "Loading files"),
        ("<x1/>: cannot open <x2/>: <x3/>", "cannot open <x2/>"),
        ("2. Colours (<x1/>)", "Colours"),
        ("Starts at 10:30", "Starts at 10:30"),
        ("<x1/> x <x2/>", ""),
    ] {
        assert_eq!(passages(text, Word, "en").join("|"), expected);
    }
    assert_eq!(passages("他说：“你好。”我们走了。", Word, "zh"), ["他说：“你好。”", "我们走了。"]);
}

#[test]
fn a_break_is_a_boundary_unless_it_wraps_a_sentence() {
    assert_eq!(passages("apples<x1/>pears", Break, "en"), ["apples", "pears"]);
    let line = "This line was long enough to be wrapped in";
    assert_eq!(passages(&format!("{line}<x1/>the middle."), Break, "en"), [format!("{line} the middle.")]);
    assert_eq!(passages(&format!("{line}<x1/>The next"), Break, "en"), [line, "The next"]);
}

#[test]
fn an_overlong_sentence_is_split_at_its_clauses() {
    let clause = ["word"; 40].join(" ");
    assert_eq!(passages(&format!("{clause}; {clause}, end"), Word, "en"), [clause.clone(), format!("{clause}, end")]);
    assert!(passages(&"a".repeat(20_000), Word, "en").iter().all(|passage| passage.len() <= 300));
}

#[test]
fn any_text_is_cut_into_ordered_parts() {
    let parts =
        ["Go", "it", "é", "犬", " ", " ", ".", "?", "。", "\"", "'", "(", ")", ":", "-", "1", "&lt;", ">", "🎉", "\n"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let count = random.usize(..24);
        let segment = segment(&random_text(&mut random, &parts, count), Word);
        let (text, atoms) = (segment.source.plain(), Flat::new(&segment).atoms);
        let is_ordered = |ranges: &[Range<usize>]| {
            ranges.iter().all(|range| !range.is_empty()) && ranges.windows(2).all(|pair| pair[0].end <= pair[1].start)
        };
        let sentences = split::sentences(&atoms, &segment, &Language::english());
        let clauses = Vec::from_iter(sentences.iter().flat_map(|sentence| split::halves(&atoms, sentence.clone())));
        let hidden = Vec::from_iter(verbatim::find(&text, unreadable).into_iter().map(|(range, _)| range));
        assert!(is_ordered(&sentences) && is_ordered(&clauses) && is_ordered(&hidden), "{text:?}");
    }
}

fn unreadable(text: &str) -> Vec<Range<usize>> {
    text.match_indices(['Ł', '{', '}', '~', '<', '犬']).map(|(at, found)| at..at + found.len()).collect()
}

#[test]
fn what_a_model_would_garble_is_hidden() {
    for (text, expected) in [
        ("Plain, e.g. café – “so” it’s and/or U.S.", &[][..]),
        ("In Łodz, ~5 m².", &[("Łodz", Word), ("~5", Number), ("m²", Word)]),
        ("Won 🎉 Now I ❤️ it", &[("🎉", Break), ("❤️", Word)]),
        ("Run (--force) on my_app's a.txt or *.png.", &[("--force", Word), ("my_app", Word), ("*.png", Word)]),
        ("a \n b\tc   d | e", &[(" \n ", Break), ("\t", Break), ("   ", Break), ("|", Break)]),
        ("<no title>", &[("<", Break), (">", Break)]),
    ] {
        let found = verbatim::find(text, unreadable).into_iter().map(|(range, kind)| (&text[range], kind));
        assert_eq!(Vec::from_iter(found), expected);
    }
}

fn masked(segment: &Segment, style: usize) -> Masked {
    Masked::new(&Flat::new(segment).atoms, segment, style)
}

#[test]
fn masks_change_with_each_retry_and_avoid_the_text() {
    let texts = |segment: &Segment| [0, 1, 2, 3].map(|style| masked(segment, style).text);
    assert_eq!(texts(&segment("<x1/> to <x2/>", Word)), ["X1 to X2", "[1] to [2]", "__1__ to __2__", "29 to 67"]);
    assert_eq!(masked(&segment("X1 or <x1/>/<x2/>", Word), 0).text, "X1 or X2");
    assert_eq!(masked(&segment("<x1/> of 37, 5<x2/>", Number), 0).text, "58 of 37, 5[1]");
    let plural = Some(PluralForm::covering(PluralCategory::One, &[1, 21, 31]));
    assert_eq!(masked(&Segment { plural, ..segment("<x1/> cups", Count) }, 0).text, "21 cups");
}

#[test]
fn an_answer_gets_each_placeholder_back_once_or_is_refused() {
    let check = |masked: &Masked, answer, expected: &str| {
        let restored = masked.restore(answer).map(|written| wire(written.iter().map(|written| written.atom)));
        assert_eq!(restored.unwrap_or_else(|issue| format!("{:?}", issue.code)), expected);
    };
    let words = masked(&segment("Move <x1/> into <x2/>:<x3/>", Word), 0);
    check(&words, "In X2 kommt X1-Datei", "In <x2/>:<x3/> kommt <x1/>-Datei");
    check(&words, "X1 in X22", "CodeLost");
    check(&words, "X1 in X2 oder X2", "CodeAdded");
    check(&words, "X1 in X2 [3]", "LeakedMask");

    let plural = Some(PluralForm::covering(PluralCategory::Other, &[]));
    let mut count = Segment { plural, ..segment("<x1/> cups", Count) };
    count.codes[0].optional = true;
    check(&masked(&count, 0), "1,5 Tassen", "<x1/> Tassen");
    check(&masked(&count, 0), "Tassen", "CodeLost");
    check(&masked(&count, 3), "Tassen", "Tassen");
    check(&masked(&count, 3), "15 Tassen", "LeakedMask");
}

#[test]
fn an_unknown_letter_is_restored_only_where_its_word_leaves_no_doubt() {
    for (tag, answer, expected) in [
        ("de", "?ffnen, ?nderungen, ?sterreich, ?ste, EU-?l", Some("Öffnen, Änderungen, Österreich, Äste, EU-Öl")),
        ("fr", "? la s?ur et ses ?uvres", Some("À la sœur et ses œuvres")),
        ("fr", "?uvre", Some("Œuvre")),
        ("fr", "un ? deux", None),
        ("de", "?zdemir", None),
        ("de", "Das ? da", None),
    ] {
        let mut written = written(&answer.replace('?', "\u{FFFD}"));
        let is_whole = spelling::restore(&mut written, &language(tag));
        assert_eq!(is_whole.then(|| wire(written.iter().map(|written| written.atom))).as_deref(), expected);
    }
}

#[test]
fn a_translation_takes_the_form_of_its_source() {
    for (source, answer, expected) in [
        ("Save", "speichern.", "Speichern"),
        ("filters", "- Filter", "Filter"),
        ("Done!", "Fertig .", "Fertig!"),
        ("It is done.", "Fertig", "Fertig."),
        ("Say \"no.\"", "Sag \"nein\".", "Sag \"nein\"."),
        ("CLOSE <x1/>", "Schließe <x1/>", "SCHLIESSE <x1/>"),
    ] {
        let mut written = written(answer);
        polish::finish(&atoms(source), &mut written, &language("de"));
        assert_eq!(wire(written.iter().map(|written| written.atom)), expected);
    }
}

#[test]
fn a_label_that_ran_away_is_refused() {
    for (source, answer, is_refused) in [
        ("Save", "Speichern speichern", true),
        ("muted", "Das Frühstücksbuffet war sehr gut", true),
        ("no", "(EN) Nein", true),
        ("OK", "Où suis-je", true),
        ("Bye bye", "Tschüss tschüss", false),
        ("Undo", "Rückgängig machen", false),
    ] {
        assert_eq!(polish::check_label(&atoms(source), &atoms(answer)).is_err(), is_refused, "{answer}");
    }
}

#[test]
fn a_refrain_that_the_source_lacks_is_refused() {
    let answer = atoms("In der Nacht kam er, in der Nacht ging er, in der Nacht schlief er");
    assert!(polish::check_refrain(&atoms("Sources say that Jones was furious"), &answer).is_err());
    assert!(polish::check_refrain(&atoms("Nightly he came, nightly left, nightly slept"), &answer).is_ok());
}

#[test]
fn quotes_are_of_one_kind() {
    for (source, tag, answer, expected) in [
        ("\"a\"", "de", "„a\" (\"b“)", "\"a\" (\"b\")"),
        ("“a”", "de", "\"a\", \"b\"", "„a“, „b“"),
        ("“a”", "fr", "“a » et « b »", "«\u{A0}a\u{A0}» et «\u{A0}b\u{A0}»"),
        ("Next »", "de", "Weiter »", "Weiter »"),
        ("甲：", "en", "A：", "A:"),
    ] {
        let mut target = Flat { atoms: atoms(answer), marks: Vec::new() };
        typography::adapt(&atoms(source), &mut target, &language(tag));
        assert_eq!(wire(target.atoms), expected);
    }
}

/// Projects onto `target`, where the word at each index looked at the source word that `looks_at` gives.
fn project(segment: &Segment, target: &str, looks_at: &[usize]) -> Content {
    let (source, atoms) = (Flat::new(segment), atoms(target));
    let sources = align::units(&source.atoms, 0..source.atoms.len());
    let attention = align::units(&atoms, 0..atoms.len())
        .into_iter()
        .zip(looks_at)
        .map(|(target, &index)| Attention { target, sources: vec![(sources[index % sources.len()].clone(), 1.0)] });
    let attention = Vec::from_iter(attention);
    let part = Part { source: 0..source.atoms.len(), target: 0..atoms.len(), offset: 0, attention: &attention };
    let marks = project::marks(segment, &source, &atoms, &[part]);
    Flat { atoms, marks }.to_content(segment)
}

#[test]
fn marks_follow_the_attention() {
    for (source, target, looks_at, expected) in [
        ("The red <g1>door</g1>.", "La porte rouge.", &[0, 2, 1, 3][..], "La <g1>porte</g1> rouge."),
        ("<g1>red <g2>door</g2></g1> shut", "zu Tür rote", &[2, 1, 0], "zu <g1><g2>Tür</g2> rote</g1>"),
        ("See the <g1>house rules</g1>", "Siehe die Hausregeln", &[0, 2, 3], "Siehe die <g1>Hausregeln</g1>"),
        ("<g1>S</g1>ave it", "Es sichern", &[1, 0], "Es <g1>sichern</g1>"),
        ("<g1>Log</g1> <g2>in</g2>", "Anmelden", &[0], "<g1>Anme</g1><g2>lden</g2>"),
        ("red<x1/> door", "porte rouge", &[1, 0], "porte rouge<x1/>"),
        ("red <x1/> door now", "rote Tür jetzt", &[0, 1, 2], "rote <x1/> Tür jetzt"),
        ("red <x1/>door", "la porte rouge", &[0, 1, 0], "la <x1/>porte rouge"),
    ] {
        assert_eq!(project(&segment(source, Anchor), target, looks_at).to_wire(), expected);
    }
}

#[test]
fn pairs_come_back_nested_and_filled_whatever_the_attention() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let (mut source, mut open, mut number) = (String::from("start "), Vec::new(), 0);
        for _ in 0..random.usize(1..14) {
            match random.usize(..6) {
                0 | 1 if number < 5 => {
                    number += 1;
                    let is_pair = random.usize(..4) > 0;
                    source += &if is_pair { Piece::Open(number) } else { Piece::Code(number) }.to_string();
                    open.extend(is_pair.then_some(number));
                }
                2 => source.extend(open.pop().map(|number| Piece::Close(number).to_string())),
                _ => source += &random_text(&mut random, &["word ", "a ", "part", ", ", " "], 1),
            }
        }
        source.extend(open.into_iter().rev().map(|number| Piece::Close(number).to_string()));
        let words = ["Donaudampfschiff", "Kapitänsmützenband", "Fahrkartenschalter"];
        let target = words[..random.usize(1..=3)].join(" ");
        let segment = segment(&source, Anchor);
        let projected = project(&segment, &target, &[random.usize(..9), random.usize(..9), random.usize(..9)]);
        assert_eq!(errors(&segment, &projected), [], "{source} became {projected}");
        assert_eq!(projected.plain().replace(' ', ""), target.replace(' ', ""));
    }
}
