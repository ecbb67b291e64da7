//! URLs and e-mail addresses.

use super::{Shape, is_name_byte, span, variable};

const LONGEST_LOCAL_PART: usize = 64;

/// The address whose `://`, `@` or first dot begins `rest`: how far it reaches behind and ahead.
pub(super) fn find(before: &str, rest: &str) -> Option<(usize, usize, Shape<'static>)> {
    let behind = |test: fn(u8) -> bool| before.bytes().rev().take(LONGEST_LOCAL_PART).take_while(|&b| test(b)).count();
    if let Some(host) = rest.strip_prefix('@') {
        let local = behind(|byte| is_name_byte(byte) || b".+-".contains(&byte));
        let host = host[..span(host, |byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))]
            .trim_end_matches(['.', '-']);
        let prefix = if before[..before.len() - local].ends_with("mailto:") { "mailto:".len() } else { 0 };
        let shape = Shape::Address { has_arguments: false };
        return (local > 0 && host.contains('.')).then_some((local + prefix, host.len() + 1, shape));
    }
    let opens = if rest.starts_with("://") { 3 } else { usize::from(rest.starts_with('.') && before.ends_with("www")) };
    if opens == 0 {
        return None;
    }
    let scheme = behind(|byte| byte.is_ascii_alphabetic());
    let (length, has_arguments) = path(&rest[opens..]);
    (scheme > 0 && (length > 0 || opens > 1)).then_some((scheme, opens + length, Shape::Address { has_arguments }))
}

/// The length of a URL's tail, without the punctuation of the sentence around it.
fn path(text: &str) -> (usize, bool) {
    let (mut at, mut end, mut depth, mut has_arguments) = (0, 0, 0_usize, false);
    while let Some(character) = text[at..].chars().next() {
        let is_escape = character == '%' && span(&text[at + 1..], |byte| byte.is_ascii_hexdigit()) > 1;
        let found = match character {
            '%' if !is_escape => variable::percent(&text[at..], None),
            '{' => variable::braces(&text[at..]),
            _ => None,
        };
        if let Some((length, shape)) = found {
            has_arguments |= matches!(shape, Shape::Printf { named: false, .. } | Shape::Variable { name: "", .. });
            at += length;
            end = at;
            continue;
        }
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' if depth > 0 => depth -= 1,
            ')' | ']' | '<' | '>' | '"' | '{' | '}' | '`' | '|' | '\\' => break,
            _ if character.is_ascii_graphic() || (character.is_alphanumeric() && !crate::is_unspaced(character)) => {}
            _ => break,
        }
        at += character.len_utf8();
        if !".,;:!?'*([".contains(character) {
            end = at;
        }
    }
    (end, has_arguments)
}
