//! Strings in quotes, with backslash escapes.

use std::borrow::Cow;

/// What stands between the quote that `text` starts with and its closing quote.
pub(super) fn inside(text: &str) -> Option<&str> {
    let bytes = text.as_bytes();
    let mut at = 1;
    loop {
        at += memchr::memchr2(*bytes.first()?, b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(&text[1..at]);
        }
        at += 2;
    }
}

/// The character that a letter stands for after a backslash, in C and its kin.
pub(super) fn control(letter: char) -> Option<char> {
    CONTROLS.iter().find(|&&(name, _)| name == letter).map(|&(_, control)| control)
}

const CONTROLS: [(char, char); 7] =
    [('n', '\n'), ('t', '\t'), ('r', '\r'), ('a', '\x07'), ('b', '\x08'), ('f', '\x0C'), ('v', '\x0B')];

/// The number that up to `most` leading digits spell, and what follows them.
pub(super) fn number(text: &str, radix: u32, most: usize) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.chars().take(most).take_while(|digit| digit.is_digit(radix)).count());
    Some((u32::from_str_radix(digits, radix).ok()?, rest))
}

/// A text as C spells it between double quotes.
pub(super) fn escape(text: &str) -> String {
    let (plain, rest) = split_plain(text);
    let mut escaped = String::with_capacity(text.len() + 8) + plain;
    for character in rest.chars() {
        match character {
            '"' | '\\' => escaped.extend(['\\', character]),
            ' '.. => escaped.push(character),
            _ => match CONTROLS.iter().find(|&&(_, control)| control == character) {
                Some(&(name, _)) => escaped.extend(['\\', name]),
                None => escaped.push_str(&format!("\\{:03o}", u32::from(character))),
            },
        }
    }
    escaped
}

/// Decodes a text whose escapes are UTF-16 units. `read` is given what follows a backslash, and answers with the
/// unit, if any, and the rest. With no answer, the backslash is dropped and the next character stands for itself.
pub(super) fn unescape_units(raw: &str, read: impl Fn(&str) -> Option<(Option<u32>, &str)>) -> Cow<'_, str> {
    if !raw.contains('\\') {
        return raw.into();
    }
    let (mut units, mut rest) = (Vec::with_capacity(raw.len()), raw);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let backslash = || escape.strip_prefix('\\').map(|rest| (Some('\\'.into()), rest));
        let (unit, after) = backslash().or_else(|| read(escape)).unwrap_or((None, escape));
        units.extend(plain.encode_utf16().chain(unit.map(|unit| unit as u16)));
        rest = after;
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units).into()
}

/// Splits off the start of a text that needs no escape in any format's quotes, which as a rule is all of it.
pub(super) fn split_plain(text: &str) -> (&str, &str) {
    let is_special = |byte: u8| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7F | 0xC2 | 0xE2 | 0xEF);
    // Without an early exit, the compiler checks many bytes at a time.
    let has_special = text.bytes().fold(false, |found, byte| found | is_special(byte));
    text.split_at(has_special.then(|| text.bytes().position(is_special)).flatten().unwrap_or(text.len()))
}
