//! The bullet or number that starts a list item, a heading or a footnote.

use super::letter::{Kind, Letter};

const BULLETS: &str = "•·‣⁃∙";
const DASHES: &str = "-–—*+";
const LONGEST_MARKER: usize = 12;
/// A gap that is wider than any between the words of an unjustified line.
const TAB: f64 = 0.45;

#[derive(Clone, Copy)]
pub(super) struct Marker {
    pub(super) letters: usize,
    /// False if the line could also start like this in the middle of a sentence.
    pub(super) is_certain: bool,
}

pub(super) fn find(letters: &[Letter]) -> Option<Marker> {
    let first = letters.first()?;
    let is_bullet = BULLETS.contains(first.first());
    let is_raised = |next: &Letter| first.size < 0.88 * next.size && first.y < next.y - 0.1 * next.size;
    let is_boundary = |at: &usize| {
        let next = &letters[*at];
        is_bullet || next.is_spaced || is_raised(next) || next.x0 - letters[at - 1].x1 > TAB * next.size
    };
    let count = (1..letters.len().min(LONGEST_MARKER + 1)).find(is_boundary)?;
    let (text, next): (String, _) = (letters[..count].iter().map(|letter| &*letter.text).collect(), &letters[count]);
    let gap = (next.x0 - letters[count - 1].x1) / next.size;
    let next_gap = letters[count..]
        .windows(2)
        .find(|pair| pair[1].is_spaced)
        .map_or(0.0, |pair| (pair[1].x0 - pair[0].x1) / next.size);
    let is_set_off = gap > TAB && gap > 1.4 * next_gap;
    let is_certain = match text.as_str() {
        _ if is_bullet => true,
        _ if count == 1 && first.kind == Kind::Symbol => true,
        _ if is_raised(next) && count <= 3 => true,
        "o" if is_set_off => true,
        dash if count == 1 && DASHES.contains(dash) => is_set_off,
        number if is_enumerator(number, is_set_off) => is_set_off,
        _ => return None,
    };
    Some(Marker { letters: count, is_certain })
}

/// `2.`, `(b)`, `iv)`, `[12]` or `3.1`; with a tab after it, also `7`.
fn is_enumerator(text: &str, is_set_off: bool) -> bool {
    let inner = text.trim_start_matches(['(', '[']).trim_end_matches(['.', ')', ']']);
    let is_closed = !text.ends_with(inner);
    let is_number = |part: &str| (1..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_roman = (1..=5).contains(&inner.len())
        && ["ivx", "IVX"].iter().any(|digits| inner.chars().all(|digit| digits.contains(digit)));
    // An initial is followed by a plain space.
    let is_letter = inner.len() == 1
        && inner.starts_with(|letter: char| letter.is_lowercase() || (is_set_off && letter.is_alphabetic()));
    if inner.split('.').all(is_number) { is_closed || is_set_off } else { is_closed && (is_roman || is_letter) }
}
