//! Variables, in the spellings of the common frameworks. Each function gives the length and the shape of
//! the one that its text starts with.

use super::{Shape, balanced, is_name_byte, span, through};
use crate::CodeKind;

type Found<'a> = Option<(usize, Shape<'a>)>;

const NUMBER_NAMES: [&str; 16] = [
    "n", "i", "num", "total", "amount", "size", "max", "min", "limit", "percent", "seconds", "minutes", "hours",
    "days", "months", "years",
];
const ARGUMENT_TYPES: [&str; 8] = ["number", "date", "time", "choice", "spellout", "ordinal", "duration", "list"];

fn variable(length: usize, name: &str) -> Found<'_> {
    let name = name.trim_matches(|character: char| !character.is_alphanumeric());
    let ends_with = |suffix: &str| {
        let tail = name.len().checked_sub(suffix.len()).and_then(|at| name.get(at..));
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(suffix))
    };
    let is_count = ends_with("count") && !ends_with("account");
    let is_number =
        is_count || ends_with("number") || NUMBER_NAMES.iter().any(|known| known.eq_ignore_ascii_case(name));
    Some((length, Shape::Variable { kind: if is_number { CodeKind::Number } else { CodeKind::Word }, name }))
}

pub(super) fn percent(text: &str, previous: Option<char>) -> Found<'_> {
    let rest = &text[1..];
    let is_letter_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphabetic);
    let number = |length: usize| Some((length, Shape::Variable { kind: CodeKind::Number, name: &text[1..length] }));
    match *rest.as_bytes().first()? {
        b'{' => return through(text, 2, "}").and_then(|end| variable(end, &text[2..end])),
        b'(' | b'<' => {
            let name = span(&rest[1..], |byte| is_name_byte(byte) || byte == b'.');
            let (length, kind) = conversion(rest[1 + name..].strip_prefix([')', '>'])?).filter(|_| name > 0)?;
            let is_number =
                matches!(variable(0, &rest[1..=name]), Some((_, Shape::Variable { kind: CodeKind::Number, .. })));
            return Some((
                name + length + 3,
                Shape::Printf { kind: if is_number { CodeKind::Number } else { kind }, named: true },
            ));
        }
        _ => {}
    }
    // Symfony's `%name%`, but not two arguments in a row as in `%dx%d`.
    let name = span(rest, |byte| is_name_byte(byte) || byte == b'.');
    let closes = |after: &str| !after.starts_with(|next: char| next.is_ascii_alphanumeric() || "%@(".contains(next));
    if name > 1 && is_letter_at(1) && rest[name..].strip_prefix('%').is_some_and(closes) {
        return variable(name + 2, &rest[..name]);
    }
    // Xcode's stand-in for the number inside a plural substitution.
    if rest[..name].trim_end_matches('.') == "arg" {
        return number(4);
    }
    let digits = span(rest, |byte| byte.is_ascii_digit());
    let position = if digits > 0 && rest[digits..].starts_with('$') { digits + 1 } else { 0 };
    if let Some((length, kind)) = conversion(&rest[position..]) {
        let end = 1 + position + length;
        // "50%off" is prose, while "%ds ago" is an argument and a unit.
        let runs_on = is_letter_at(end) && previous.is_some_and(|previous| previous.is_ascii_digit());
        return (!runs_on).then_some((end, Shape::Printf { kind, named: position > 0 }));
    }
    let localized = usize::from(rest.starts_with('L'));
    match span(&rest[localized..], |byte| byte.is_ascii_digit()) {
        0 if rest[localized..].starts_with('n') && !is_letter_at(localized + 2) => number(localized + 2),
        // The fields of a date, as in `%-d %B %Y`.
        0 => {
            let end = 2 + usize::from(rest.starts_with('-'));
            (is_letter_at(end - 1) && !is_letter_at(end)).then(|| variable(end, &text[1..end]))?
        }
        digits => variable(1 + localized + digits.min(2), &rest[..localized + digits.min(2)]),
    }
}

/// The flags, width, precision, size and letter of a printf argument. The space flag is left out, since
/// "100% sure" would match it.
fn conversion(text: &str) -> Option<(usize, CodeKind)> {
    if let Some(rest) = text.strip_prefix("#@") {
        let name = span(rest, |byte| is_name_byte(byte) || byte == b'-' || byte == b'.');
        return rest[name..].starts_with('@').then_some((name + 3, CodeKind::Word));
    }
    let mut at = span(text, |byte| b"-+#0'".contains(&byte));
    // Java groups thousands with `%,d`.
    at += usize::from(text[at..].starts_with(",d") || text[at..].starts_with(",."));
    at += span(&text[at..], |byte| byte.is_ascii_digit() || byte == b'*');
    if text[at..].starts_with('.') {
        at += match span(&text[at + 1..], |byte| byte.is_ascii_digit() || byte == b'*') {
            0 if !text[at + 1..].starts_with('f') => return None,
            digits => digits + 1,
        };
    }
    at += span(&text[at..], |byte| b"hlqztj".contains(&byte)).min(2);
    match text.as_bytes().get(at)? {
        b'd' | b'i' | b'u' | b'f' | b'g' => Some((at + 1, CodeKind::Number)),
        b's' | b'S' | b'@' | b'c' | b'r' | b'x' | b'X' | b'o' | b'e' | b'p' | b'v' | b'q' => {
            Some((at + 1, CodeKind::Word))
        }
        _ => None,
    }
}

pub(super) fn braces(text: &str) -> Found<'_> {
    if text.starts_with("{%") {
        return variable(through(text, 2, "%}")?, "tag");
    }
    let end = balanced(text, b'{', b'}')?;
    let inside = text[1..end - 1].trim();
    if text.starts_with("{{") && text[..end].ends_with("}}") {
        let name = inside.split(',').next().unwrap_or(inside);
        return variable(end, if name.contains(char::is_alphanumeric) { name } else { "expression" });
    }
    let is_in_name = |character: char| character.is_alphanumeric() || "_.-$@#/[]".contains(character);
    let (name, format) = inside.split_at(inside.find(|character| !is_in_name(character)).unwrap_or(inside.len()));
    let format = format.trim_start();
    if let Some(kind) = format.strip_prefix(',').map(str::trim_start) {
        if kind.starts_with("number") {
            return Some((end, Shape::Variable { kind: CodeKind::Number, name }));
        }
        let is_alignment = kind.starts_with(|first: char| first == '-' || first.is_ascii_digit());
        return (is_alignment || ARGUMENT_TYPES.iter().any(|known| kind.starts_with(known)))
            .then(|| variable(end, name))?;
    }
    let is_spec = format.starts_with([':', '!', '|', '(']) && (!format.starts_with(": ") || format.len() < 8);
    (format.is_empty() || is_spec).then(|| variable(end, name))?
}

pub(super) fn dollar(text: &str, previous: Option<char>, is_message: bool) -> Found<'_> {
    let rest = &text[1..];
    if rest.starts_with('{') {
        return balanced(rest, b'{', b'}').and_then(|end| variable(end + 1, &rest[..end]));
    }
    if let Some(call) = rest.strip_prefix('t').filter(|call| call.starts_with('(')) {
        return variable(balanced(call, b'(', b')')? + 2, "nested message");
    }
    if let Some(inside) = rest.strip_prefix('(') {
        let name = span(inside, is_name_byte);
        return (name > 0 && inside[name..].starts_with(')')).then(|| variable(name + 3, &inside[..name]))?;
    }
    let name = &rest[..span(rest, is_name_byte)];
    let after = &rest[name.len()..];
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        // `$1` is Chrome's argument, and `$1.50` is a price.
        let is_price =
            after.strip_prefix(['.', ',']).is_some_and(|cents| span(cents, |byte| byte.is_ascii_digit()) > 0);
        return (is_message && name.len() == 1 && !is_price).then(|| variable(2, name))?;
    }
    match name.len() {
        0 => None,
        length if after.starts_with('$') => variable(length + 2, name),
        length => previous.is_none_or(|previous| !previous.is_alphanumeric()).then(|| variable(length + 1, name))?,
    }
}

/// Laravel's `:name`.
pub(super) fn colon(text: &str, previous: Option<char>) -> Found<'_> {
    let rest = text.strip_prefix(':').filter(|rest| rest.starts_with(|first: char| first.is_ascii_lowercase()))?;
    let name = span(rest, is_name_byte);
    let stands_alone = previous.is_none_or(|previous| " (\"".contains(previous));
    (stands_alone && name > 1)
        .then(|| variable(name + 1 + usize::from(rest[name..].starts_with(':')), &rest[..name]))?
}

/// Another message by its key, as vue-i18n and slang write it: `@:general.off`, `@.lower:key`, `@:{'key'}`.
pub(super) fn linked_message(text: &str) -> Found<'_> {
    let rest = text.strip_prefix('@')?;
    let modifier = rest.strip_prefix('.').map_or(0, |name| 1 + span(name, is_name_byte));
    let key = rest[modifier..].strip_prefix(':')?;
    let length = match key.as_bytes().first()? {
        b'{' => balanced(key, b'{', b'}')?,
        b'(' => balanced(key, b'(', b')')?,
        _ => key[..span(key, |byte| is_name_byte(byte) || byte == b'.')].trim_end_matches('.').len(),
    };
    (length > 0).then(|| variable(modifier + length + 2, "linked message"))?
}
