//! The comments that belong to an entry, and what they tell a translator.

use tolka_text::is_letter;

use crate::splice::lines;

/// Comments that say one of these and nothing else, in letters alone. "Do not translate %s" is only a note.
const PROHIBITIONS: [&str; 5] = ["donottranslate", "donttranslate", "notranslate", "donotlocalize", "nontranslatable"];

/// Where the comment lines directly above `start` begin, or else `start`. Nothing before `floor` is a comment.
pub(super) fn start_above(text: &str, floor: usize, start: usize, markers: &[&str]) -> usize {
    let mut first = start;
    if text.get(floor..start).is_none_or(|gap| gap.trim_ascii().is_empty()) {
        return first;
    }
    loop {
        let before = text[..first].trim_end_matches([' ', '\t']);
        let Some(above) = before.strip_suffix("\r\n").or_else(|| before.strip_suffix(['\n', '\r'])) else {
            return first;
        };
        let gap = above.get(floor..).unwrap_or_default();
        let last = if markers.contains(&"/*") && gap.trim_end().ends_with("*/") { gap.rfind("/*") } else { None };
        let line_start = match gap[..last.unwrap_or(gap.len())].rfind(['\n', '\r']) {
            Some(end) => end + 1,
            None if floor == 0 || text[..floor].ends_with(['\n', '\r']) => 0,
            None => return first,
        };
        let line = gap[line_start..].trim_start();
        if !markers.iter().any(|marker| line.starts_with(marker)) {
            return first;
        }
        first = above.len() - line.len();
    }
}

/// The end of a `#` comment that follows `end` on its line, or else `end`.
pub(super) fn end_beside(text: &str, end: usize) -> usize {
    let rest = text[end..].trim_start_matches([' ', '\t']);
    if rest.starts_with('#') { text.len() - rest.len() + lines(rest).next().map_or(0, str::len) } else { end }
}

/// The words of some comments, without their markers and rules.
pub(super) fn note<'a>(comments: impl IntoIterator<Item = &'a str>) -> String {
    let mut note = String::new();
    for line in comments.into_iter().flat_map(lines) {
        let line = line.trim();
        let line = line.strip_suffix("*/").unwrap_or(line).trim_start_matches(['#', '!', '/', '*']).trim();
        if line.contains(char::is_alphanumeric) {
            note.extend([if note.is_empty() { "" } else { " " }, line]);
        }
    }
    note
}

pub(super) fn forbids_translation(note: &str) -> bool {
    let letters = || note.chars().filter(|&character| is_letter(character)).map(|letter| letter.to_ascii_lowercase());
    matches!(letters().next(), Some('d' | 'n')) && PROHIBITIONS.iter().any(|words| letters().eq(words.chars()))
}

/// What the plan calls the entries that [`forbids_translation`] keeps.
pub(super) const MARKED: &str = "texts marked as not to be translated";
