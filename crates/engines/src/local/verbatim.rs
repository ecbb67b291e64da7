//! Finds the text that a model would lose or garble: what it cannot read, layout, and names from programs.

use std::ops::Range;

use tolka_text::{CodeKind, is_unspaced};
use unicode_normalization::UnicodeNormalization;

use super::mask;
use crate::hidden::is_pictograph;

/// Three spaces line up columns, where two may only follow a full stop.
const NARROWEST_GAP: usize = 3;
const OPENING: [char; 8] = ['"', '\'', '“', '„', '‘', '«', '(', '['];
const CLOSING: [char; 14] = ['"', '\'', '”', '“', '’', '»', ')', ']', '.', ',', ':', ';', '!', '?'];
const SEPARATORS: [&str; 8] = ["|", ">>", "->", "=>", "•", "·", "›", "//"];

/// The stretches of `text` to hide, in order. `unreadable` asks the model.
pub(super) fn find(text: &str, unreadable: impl Fn(&str) -> Vec<Range<usize>>) -> Vec<(Range<usize>, CodeKind)> {
    let mut found = Vec::new();
    for run in runs(text, 0..text.len(), char::is_whitespace) {
        let content = &text[run.clone()];
        if content.starts_with(char::is_whitespace) {
            let is_layout = content.len() >= NARROWEST_GAP && content.chars().count() >= NARROWEST_GAP;
            if is_layout || content.contains(['\n', '\r', '\t', '\u{2028}', '\u{2029}']) {
                found.push((run, CodeKind::Break));
            }
        } else if SEPARATORS.contains(&content) {
            found.push((run, CodeKind::Break));
        } else if !content.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            for part in runs(text, run, is_pictograph) {
                if text[part.clone()].starts_with(is_pictograph) {
                    found.push((part.clone(), pictograph_kind(text, &part)));
                } else {
                    found.extend(within_word(text, part, &unreadable));
                }
            }
        }
    }
    found
}

/// Cuts a range of the text wherever the answer of `test` changes.
fn runs(text: &str, range: Range<usize>, test: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let rest = &text[start..range.end];
        let answer = test(rest.chars().next()?);
        let run = start..start + rest.find(|character| test(character) != answer).unwrap_or(rest.len());
        start = run.end;
        Some(run)
    })
}

/// A pictograph is a word where the sentence runs on after it, and otherwise ends one.
fn pictograph_kind(text: &str, range: &Range<usize>) -> CodeKind {
    let runs_on = text[..range.start].trim_end().ends_with(char::is_alphanumeric)
        && text[range.end..].trim_start().starts_with(char::is_lowercase);
    if runs_on { CodeKind::Word } else { CodeKind::Break }
}

/// What to hide of a run that has no spaces.
fn within_word(
    text: &str,
    run: Range<usize>,
    unreadable: impl Fn(&str) -> Vec<Range<usize>>,
) -> Vec<(Range<usize>, CodeKind)> {
    let mut found = Vec::new();
    let mut run = run;
    // As in `<no title>`, which is to be translated.
    let is_bracketed = text.starts_with('<') && text.ends_with('>');
    if is_bracketed && run.start == 0 {
        found.push((0..1, CodeKind::Break));
        run.start = 1;
    }
    let closes = is_bracketed && run.end == text.len() && !run.is_empty();
    run.end -= usize::from(closes);
    for part in runs(text, run.clone(), is_unspaced_text) {
        let content = &text[part.clone()];
        if content.starts_with(is_unspaced_text) {
            let lost = unreadable(content).into_iter().map(|lost| part.start + lost.start..part.start + lost.end);
            found.extend(lost.map(|lost| (lost, CodeKind::Word)));
            continue;
        }
        let start = part.end - content.trim_start_matches(OPENING).len();
        let word = text[start..part.end].trim_end_matches(CLOSING);
        let word = word.strip_suffix("'s").or_else(|| word.strip_suffix("’s")).unwrap_or(word);
        let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-'".contains(&byte));
        let is_lost = || {
            let seen: String = word.chars().filter_map(mask::simplified).collect();
            seen.chars().any(is_rewritten) || !unreadable(&seen).is_empty()
        };
        if is_identifier(word) || (!is_plain && is_lost()) {
            let is_sum = !word.contains(char::is_alphabetic) && word.contains(|digit: char| digit.is_ascii_digit());
            let kind = if is_sum { CodeKind::Number } else { CodeKind::Word };
            found.push((start..start + word.len(), kind));
        }
    }
    found.extend(closes.then(|| (run.end..run.end + 1, CodeKind::Break)));
    found
}

/// Chinese, Japanese and Thai, with their punctuation, where a run is a whole phrase and not a word.
fn is_unspaced_text(character: char) -> bool {
    is_unspaced(character)
        || matches!(character, '\u{0E00}'..='\u{0E7F}' | '\u{3000}'..='\u{30FF}' | '\u{FF00}'..='\u{FF65}')
}

/// The tokenizer would quietly turn `m²` into `m2`, and `™` into `TM`.
fn is_rewritten(character: char) -> bool {
    let is_harmless = character.is_ascii() || character == '…' || character.is_lowercase();
    !is_harmless && !std::iter::once(character).nfkd().eq(std::iter::once(character).nfd())
}

/// `snake_case`, `--flag`, `a/b/c`, `key=value`, `file.txt` and `*.png`.
fn is_identifier(word: &str) -> bool {
    let is_name = |part: &str| part.len() > 1 && part.starts_with(|first: char| first.is_ascii_lowercase());
    let is_file = word.rsplit_once('.').is_some_and(|(stem, extension)| {
        is_name(extension) && (stem.len() != 1 || stem == "*") && !stem.ends_with('.')
    });
    let is_path = word.starts_with('/') && word.len() > 1 && word[1..].contains('/');
    word.contains(|letter: char| letter.is_ascii_alphabetic())
        && (is_file || is_path || word.contains(['_', '=']) || (word.starts_with('-') && is_option(word)))
}

fn is_option(word: &str) -> bool {
    word.starts_with("--") || word.len() == 2
}
