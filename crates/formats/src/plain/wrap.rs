//! Joins hard-wrapped lines, and breaks a translation into lines again.

use tolka_text::is_unspaced;

/// Appends a line to its paragraph. Chinese and Japanese lines break without a space.
pub(crate) fn join_line(paragraph: &mut String, line: &str) {
    let is_glued = paragraph.ends_with(is_wide) && line.starts_with(is_wide);
    paragraph.extend([if paragraph.is_empty() || is_glued { "" } else { " " }, line]);
}

/// A text on one line, with one space between its words and none at its ends.
pub(crate) fn single_spaced(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    text.split_ascii_whitespace().for_each(|word| line.extend([if line.is_empty() { "" } else { " " }, word]));
    line
}

fn is_wide(character: char) -> bool {
    is_unspaced(character) || matches!(character, '\u{3000}'..='\u{303F}' | '\u{FF01}'..='\u{FF60}')
}

/// The columns that a text takes in a fixed-width font.
pub(crate) fn width(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.chars().map(|character| 1 + usize::from(!character.is_ascii() && is_wide(character))).sum()
}

/// The pieces between the places where a line may break, each with the space after it.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut characters = rest.char_indices();
        let (_, mut previous) = characters.next()?;
        let end = characters.find(|&(_, next)| match std::mem::replace(&mut previous, next) {
            ' ' => next != ' ',
            previous => !previous.is_ascii() && is_wide(previous) && is_unspaced(next) && !"「『（".contains(previous),
        });
        let (word, after) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
        rest = after;
        Some(word)
    })
}

/// Fills lines of up to `columns`. `may_start_line` keeps a word that would be read as syntax from leading one.
pub(crate) fn fill(text: &str, columns: usize, may_start_line: impl Fn(&str) -> bool) -> Vec<&str> {
    let (mut lines, mut start, mut at, mut used) = (Vec::new(), 0, 0, 0);
    for word in words(text) {
        if used > 0 && used + width(word.trim_end()) > columns && may_start_line(&text[at..]) {
            lines.push(text[start..at].trim_end_matches(' '));
            (start, used) = (at, 0);
        }
        used += width(word);
        at += word.len();
    }
    lines.push(&text[start..]);
    lines
}

/// Appends a string whose lines join again without a space, so each keeps its own. `line_break` goes between them.
pub(crate) fn continue_lines(text: &str, columns: usize, line_break: &str, out: &mut String) {
    let mut used = 0;
    for word in words(text) {
        let width = width(word);
        if used > 0 && used + width > columns {
            out.push_str(line_break);
            used = 0;
        }
        used += width;
        out.push_str(word);
    }
}
