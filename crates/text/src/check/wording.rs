//! Checks on the words of a translation: is it one at all, and is it whole?

use super::{Issue, IssueCode};
use crate::{ByteSet, Content, Segment, is_letter_or_digit, is_unspaced};

/// Below this length, a much shorter translation is usually just terse.
const SHORTEST_CUT_OFF_SOURCE: usize = 60;
/// Room for a one-word source that needs a phrase.
const RUNAWAY_ALLOWANCE: usize = 60;
const LONGEST_REPEATED_PHRASE: usize = 4;
const REPEATS_OF_A_LOOP: usize = 4;
const SHORTEST_PARTLY_COPIED_SOURCE: usize = 20;
const FEWEST_COPIED_PAIRS: usize = 3;
/// Each pair is searched for in the whole text, so a long source is sampled.
const MOST_SAMPLED_PAIRS: usize = 12;

/// The bytes that a model's token or an unwritable character starts with.
const SUSPECT: ByteSet = ByteSet::of(b"<\x7F\xC2\xE2\xEF").and_controls();
const DIGITS: ByteSet = ByteSet::of(b"0123456789");
/// One byte of each character that is not ASCII white space.
const VISIBLE: ByteSet = ByteSet::of(b" ").and_controls().and(0x80..=0xBF).inverted();
/// Below these bytes, no character weighs more than one.
const WIDE: ByteSet = ByteSet::of(&[]).and(0xE3..=0xFF);
/// Numbers up to this one are often spelled out, and as hours they change with the 24-hour clock.
const LARGEST_SMALL_NUMBER: u8 = 12;

const MODEL_TOKENS: [&str; 6] = ["<unk>", "<pad>", "</s>", "<extra_id_", "\u{2047}", "\u{2581}"];
const REFUSAL_OPENINGS: [&str; 9] =
    ["I'm sorry", "I am sorry", "Sorry, I", "I apologize", "I cannot", "I can't", "I won't", "I'm unable", "As an AI"];
const REFUSAL_SUBJECTS: [&str; 6] = ["translat", "assist", "help with", "request", "comply", "language model"];

pub(super) fn errors(segment: &Segment, target: &Content, issues: &mut Vec<Issue>) {
    let (source, text) = (segment.source.spaced(), target.spaced());
    let mut report = |code, message: &str| issues.push(Issue::new(code, message));
    if !text.chars().any(is_letter_or_digit) {
        return report(IssueCode::Empty, "the translation is empty");
    }
    let is_suspect = SUSPECT.is_in(&text);
    if is_suspect
        && let Some(character) = text.chars().find(|&character| is_unwritable(character) && !source.contains(character))
    {
        report(IssueCode::InvalidCharacter, &format!("the character U+{:04X} is not text", u32::from(character)));
    }
    let token = || MODEL_TOKENS.into_iter().find(|token| text.contains(token) && !source.contains(token));
    let mask = || leaked_mask(&source, &text);
    if let Some(mask) = is_suspect.then(token).flatten().or_else(|| (!segment.codes.is_empty()).then(mask)?) {
        report(IssueCode::LeakedMask, &format!("{mask} is not in the source"));
    }
    let (source_length, length) = (length(&source), length(&text));
    if is_refusal(&text) && !is_refusal(&source) {
        report(IssueCode::Refusal, "this is a refusal, not a translation");
    } else if source_length >= SHORTEST_CUT_OFF_SOURCE && length * 10 < source_length * 3 {
        report(IssueCode::CutOff, "most of the source is missing from the translation");
    } else if length > source_length * 3 + RUNAWAY_ALLOWANCE {
        report(IssueCode::Runaway, "the translation is far longer than the source");
    } else if length > source_length && loops(&text, REPEATS_OF_A_LOOP) && !loops(&source, 2) {
        report(IssueCode::Runaway, "the translation repeats itself");
    }
}

pub(super) fn warnings(segment: &Segment, target: &Content, same_language: bool, issues: &mut Vec<Issue>) {
    let (source, text) = (segment.source.spaced(), target.spaced());
    if let Some(number) = lost_number(&source, &text) {
        issues.push(Issue::new(IssueCode::NumberChanged, format!("the number {number} is not in the translation")));
    }
    if let Some(limit) = segment.context.max_length {
        let length: usize = target.texts().map(|text| text.chars().count()).sum();
        if length > limit {
            issues.push(Issue::new(IssueCode::TooLong, format!("{length} characters, but only {limit} fit")));
        }
    }
    if !same_language && let Some(message) = copied(&source, &text) {
        issues.push(Issue::new(IssueCode::SameAsSource, message));
    }
}

/// Says how the text is the source's own. Names and abbreviations are often the same in both languages, and related
/// languages share single words, so only plain words count, and in a changed text only pairs of them.
fn copied(source: &str, text: &str) -> Option<&'static str> {
    let is_plain = |word: &&str| word.trim_end_matches(['.', ',', '!', '?']).chars().all(char::is_lowercase);
    let words = source.split_whitespace();
    if source == text {
        return words.filter(is_plain).nth(1).map(|_| "the translation is the same as the source");
    }
    if source.len() < SHORTEST_PARTLY_COPIED_SOURCE {
        return None;
    }
    let mut previous = None;
    let pair = |word| {
        let plain = Some(word).filter(is_plain);
        std::mem::replace(&mut previous, plain).zip(plain)
    };
    let pairs: Vec<(&str, &str)> = words.filter_map(pair).collect();
    if pairs.len() < FEWEST_COPIED_PAIRS {
        return None;
    }
    if text.len() * 4 < source.len() && source.contains(text.trim_end_matches(['.', '!'])) {
        return Some("the translation only repeats a small part of the source");
    }
    let sample = pairs.iter().step_by(pairs.len().div_ceil(MOST_SAMPLED_PAIRS));
    let allowed_changes = sample.len() / 3;
    let mut changed = sample.filter(|(first, second)| !text.contains(&[*first, *second].join(" ")));
    changed.nth(allowed_changes).is_none().then_some("most of the translation is still in the source language")
}

/// A length that compares across scripts: a Chinese, Japanese or Korean character says as much as several letters.
fn length(text: &str) -> usize {
    if text.is_ascii() || !WIDE.is_in(text) {
        return VISIBLE.count(text);
    }
    let weight = |character: char| match character {
        '\0'..='\u{2FFF}' => usize::from(character > ' '),
        '\u{AC00}'..='\u{D7A3}' => 2,
        _ if is_unspaced(character) => 3,
        _ => 1,
    };
    text.chars().map(weight).sum()
}

fn is_unwritable(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t')) || ('\u{FFFD}'..='\u{FFFF}').contains(&character)
}

/// Finds the masks that stand in for codes: `[1]`, `__1__` and `X1`.
fn leaked_mask<'a>(source: &str, text: &'a str) -> Option<&'a str> {
    DIGITS.find(text.as_bytes())?;
    let mut masks = text.match_indices(['[', '_', 'X']).filter_map(|(at, _)| {
        let rest = &text[at..];
        let (open, close) =
            [("[", "]"), ("__", "__"), ("X", "")].into_iter().find(|(open, _)| rest.starts_with(open))?;
        let digits = rest[open.len()..].bytes().take_while(u8::is_ascii_digit).count();
        let is_mask = (1..=2).contains(&digits) && rest[open.len() + digits..].starts_with(close);
        is_mask.then(|| &rest[..open.len() + digits + close.len()])
    });
    masks.find(|mask| !source.contains(mask))
}

fn is_refusal(text: &str) -> bool {
    let text = text.trim_start();
    if !matches!(text.as_bytes(), [b'I', b'\'' | b' ' | 0xE2, ..] | [b'S', b'o', b'r', ..] | [b'A', b's', b' ', ..]) {
        return false;
    }
    let text = text.replace('’', "'");
    REFUSAL_OPENINGS.iter().any(|opening| text.starts_with(opening))
        && REFUSAL_SUBJECTS.iter().any(|subject| text.contains(subject))
}

/// Whether a word or a short phrase comes `repeats` times in a row.
fn loops(text: &str, repeats: usize) -> bool {
    let words = text.split(|character| !is_letter_or_digit(character)).filter(|word| !word.is_empty());
    let mut recent = [""; LONGEST_REPEATED_PHRASE];
    let mut streaks = [0; LONGEST_REPEATED_PHRASE];
    for word in words {
        for (distance, (earlier, streak)) in (1..).zip(recent.iter().zip(&mut streaks)) {
            *streak = if earlier.eq_ignore_ascii_case(word) { *streak + 1 } else { 0 };
            if *streak >= distance * (repeats - 1) {
                return true;
            }
        }
        recent = std::array::from_fn(|at| if at == 0 { word } else { recent[at - 1] });
    }
    false
}

/// Compares digits alone, since separators differ by language. A small number counts as lost only if the
/// translation has another in its place.
fn lost_number<'a>(source: &'a str, text: &str) -> Option<&'a str> {
    fn numbers(text: &str) -> impl Iterator<Item = &str> {
        text.split(|character: char| !character.is_ascii_digit()).filter(|number| !number.is_empty())
    }
    if !DIGITS.is_in(source) || text.chars().any(|character| !character.is_ascii() && character.is_numeric()) {
        return None;
    }
    let (source_digits, digits): (String, String) = (numbers(source).collect(), numbers(text).collect());
    let has_new_number = numbers(text).any(|number| !source_digits.contains(number.trim_start_matches('0')));
    numbers(source).find(|number| match number.parse::<u8>() {
        Ok(small @ ..=LARGEST_SMALL_NUMBER) if number.len() <= 2 => {
            has_new_number && [small, (small + 12) % 24].iter().all(|same| !digits.contains(&same.to_string()))
        }
        _ => !digits.contains(number),
    })
}
