//! What the start of a line means: containers, fences, and the marks of admonitions and tabs.

use std::ops::Range;

use tolka_text::has_words;

/// The length of a list item's mark with the space after it.
pub(super) fn list_mark_length(text: &str) -> Option<usize> {
    let digits = text.bytes().take(10).take_while(u8::is_ascii_digit).count();
    let rest = text[digits..].strip_prefix(if digits == 0 { &['-', '+', '*'][..] } else { &['.', ')'] })?;
    let spaces = rest.len() - rest.trim_start_matches([' ', '\t']).len();
    (spaces > 0).then_some(digits + 1 + spaces)
}

/// A line without its indent and the marks of the quotations and lists that it is in.
pub(super) fn content(mut line: &str) -> &str {
    loop {
        line = line.trim_start_matches([' ', '\t', '>']);
        match list_mark_length(line) {
            Some(length) => line = &line[length..],
            None => return line,
        }
    }
}

/// The fence that a line's content opens, around code or a formula.
pub(super) fn fence(content: &str) -> Option<&str> {
    let mark = content.chars().next().filter(|mark| "`~$".contains(*mark))?;
    let (fence, info) = content.split_at(content.len() - content.trim_start_matches(mark).len());
    let is_fence = match mark {
        '$' => fence.len() == 2 && info.trim().is_empty(),
        _ => fence.len() > 2 && (mark == '~' || !info.contains('`')),
    };
    is_fence.then_some(fence)
}

pub(super) fn closes_fence(line: &str, fence: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '>']).trim_end();
    if fence == "$$" {
        line.contains(fence)
    } else {
        line.starts_with(fence) && line.trim_start_matches(&fence[..1]).is_empty()
    }
}

/// A line that is an extension's syntax, apart from its title.
pub(super) struct Directive {
    pub(super) title: Option<Range<usize>>,
    /// What follows is indented by four, and is not code for that.
    pub(super) indents_body: bool,
}

impl Directive {
    pub(super) fn of(content: &str) -> Option<Self> {
        let content = content.trim_end();
        let quoted = || Some(content.find('"')? + 1..content.rfind('"')?).filter(|title| title.start < title.end);
        let from = |rest: &str| Some(content.len() - rest.trim_start().len()..content.len());
        let (title, indents_body) = match content.as_bytes() {
            [b'!', b'!', b'!', ..] | [b'?', b'?', b'?', ..] => {
                let kind = content[3..].trim_start_matches(['+', ' ']);
                (kind.starts_with(|first: char| first.is_ascii_alphabetic() || first == '"') && content.len() > 4)
                    .then_some(())?;
                (quoted(), true)
            }
            [b'=', b'=', b'=', .., b'"'] => (Some(quoted()?), true),
            [b':', b':', b':', ..] => {
                let kind = content.trim_start_matches([':', ' ']);
                let rest = match kind.strip_prefix('{') {
                    Some(attributes) => attributes.split_once('}').map_or("", |(_, rest)| rest),
                    None => kind.trim_start_matches(|next: char| !" \t[{".contains(next)),
                };
                let start = content.len() - rest.len();
                let title = match rest.trim_start().chars().next() {
                    Some('[') if rest.starts_with('[') => rest.rfind(']').map(|end| start + 1..start + end),
                    Some('{') => None,
                    _ => {
                        from(rest).filter(|_| rest.split_whitespace().next().is_some_and(|first| !first.contains('=')))
                    }
                };
                (title, false)
            }
            [b'/', b'/', b'/', ..] => (content.split_once('|').and_then(|(_, title)| from(title)), false),
            [b'[', b'!', ..] => {
                let (kind, rest) = content[2..].split_once(']')?;
                let is_alert =
                    !kind.is_empty() && kind.chars().all(char::is_alphabetic) && !rest.starts_with(['(', '[']);
                (from(is_alert.then_some(rest)?.trim_start_matches(['+', '-'])), false)
            }
            [b'*', b'[', ..] => (from(content.split_once("]:")?.1), false),
            [b'{', b':', .., b'}'] => (None, false),
            _ if content == "[TOC]" || content.starts_with("--8<--") => (None, false),
            _ => return None,
        };
        Some(Self { title: title.filter(|title| has_words(&content[title.clone()])), indents_body })
    }
}
