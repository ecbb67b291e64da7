//! Spells a string in its source's style, or in double quotes where that style cannot hold it.

use crate::plain::wrap;
use crate::resources::tree::{Place, Scalar, double_quoted, is_printable};
use crate::splice::{Splice, lines};

pub(super) const BLANKS: [char; 4] = [' ', '\t', '\n', '\r'];

/// Those of YAML 1.1 as well, which Ruby, Python and older Go libraries follow.
const TYPED_WORDS: [&str; 14] =
    ["~", "null", "true", "false", "yes", "no", "y", "n", "on", "off", ".inf", "-.inf", "+.inf", ".nan"];

const NARROWEST_FOLD: usize = 40;

pub(in crate::resources) fn quote(splice: &Splice, scalar: &Scalar, text: &str) -> String {
    let raw = &splice.text()[scalar.span.clone()];
    if let Place::Block { indent, is_folded } = scalar.place {
        let is_wrapped =
            is_folded && lines(raw).filter(|line| !line.trim().is_empty()).count() > paragraphs(&scalar.text);
        let longest = || lines(raw).map(|line| wrap::width(line.trim())).max().unwrap_or(0).max(NARROWEST_FOLD);
        return block(text, &" ".repeat(indent), is_folded, is_wrapped.then(longest), splice.newline());
    }
    match raw.as_bytes().first() {
        _ if !text.chars().all(is_printable) => double_quoted(text),
        Some(b'\'') => format!("'{}'", text.replace('\'', "''")),
        Some(first) if *first != b'"' && can_be_plain(text, scalar.place) => text.to_owned(),
        _ => double_quoted(text),
    }
}

/// Whether a reader takes an unquoted value for something other than a string.
pub(super) fn is_typed(plain: &str) -> bool {
    let unsigned = plain.trim_start_matches(['+', '-', '.']);
    let is_numeric = || {
        let digits = unsigned.strip_prefix("0x").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        digits.is_some() || unsigned.bytes().all(|byte| byte.is_ascii_digit() || b"_.,:+- eEobTtZ".contains(&byte))
    };
    TYPED_WORDS.iter().any(|word| word.eq_ignore_ascii_case(plain))
        || (unsigned.starts_with(|first: char| first.is_ascii_digit()) && is_numeric())
}

fn can_be_plain(text: &str, place: Place) -> bool {
    let has_syntax = text.starts_with(|first| "-?:,[]{}#&*!|>'\"%@` ".contains(first))
        || text.ends_with([':', ' '])
        || text.contains(": ")
        || text.contains(" #")
        || (place == Place::Flow && text.contains([',', '[', ']', '{', '}', ':', '?']));
    !has_syntax && text.contains(char::is_alphabetic) && !is_typed(text)
}

fn paragraphs(text: &str) -> usize {
    text.split('\n').filter(|line| !line.trim().is_empty()).count()
}

/// The lines of a block from its first word. It has no escapes, so a control character becomes a space.
fn block(text: &str, indent: &str, is_folded: bool, columns: Option<usize>, newline: &str) -> String {
    let text = text.replace("\r\n", "\n").replace(|c: char| !is_printable(c) && !matches!(c, '\n' | '\t'), " ");
    let mut written = Vec::new();
    let mut follows_foldable = false;
    for line in text.trim_matches(BLANKS).split('\n') {
        let is_foldable = is_folded && !line.is_empty() && !line.starts_with(BLANKS);
        // The break between two such lines reads as a space, unless an empty line follows it.
        if is_foldable && follows_foldable {
            written.push("");
        }
        follows_foldable = is_foldable || (follows_foldable && line.is_empty());
        match columns.filter(|_| is_foldable) {
            Some(columns) => written.extend(fold(line, columns)),
            None => written.push(line),
        }
    }
    let mut out = String::with_capacity(text.len() * 2);
    for line in written {
        let is_first = out.is_empty();
        out.extend([if is_first { "" } else { newline }, if is_first || line.is_empty() { "" } else { indent }, line]);
    }
    out
}

/// Breaks only at a single space, which is what a break reads back as.
fn fold(line: &str, columns: usize) -> Vec<&str> {
    wrap::fill(line, columns, |rest| {
        let before = line[..line.len() - rest.len()].strip_suffix(' ');
        before.is_some_and(|before| !before.ends_with(BLANKS)) && !rest.starts_with(BLANKS)
    })
}
