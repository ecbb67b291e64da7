//! Strings in quotes, with backslash escapes.

use std::borrow::Cow;

use tolka_text::ByteSet;

/// What a string in double quotes cannot hold as it is.
const RESERVED: ByteSet = ByteSet::of(b"\"\\").and_controls();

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
    let mut escaped = String::with_capacity(text.len() + 8);
    RESERVED.escape(text, &mut escaped, |character, out| {
        match CONTROLS.iter().find(|&&(_, known)| known == character) {
            Some(&(name, _)) => out.extend(['\\', name]),
            None if character < ' ' => out.push_str(&format!("\\{:03o}", u32::from(character))),
            None => out.extend(['\\', character]),
        }
    });
    escaped
}

/// Decodes a text whose escapes are UTF-16 units. `read` is given what follows a backslash, and answers with the
/// unit, if any, and the rest. With no answer, the backslash is dropped and the next character stands for itself.
pub(super) fn unescape_units(raw: &str, read: impl Fn(&str) -> Option<(Option<u32>, &str)>) -> Cow<'_, str> {
    if memchr::memchr(b'\\', raw.as_bytes()).is_none() {
        return raw.into();
    }
    // Units wait for the next plain text, since two of them may be the halves of one character.
    let (mut text, mut units, mut rest) = (String::with_capacity(raw.len()), Vec::new(), raw);
    loop {
        let (plain, escape) = rest.split_at(memchr::memchr(b'\\', rest.as_bytes()).unwrap_or(rest.len()));
        if !plain.is_empty() || escape.is_empty() {
            text.extend(char::decode_utf16(units.drain(..)).map(|decoded| decoded.unwrap_or('\u{FFFD}')));
            text.push_str(plain);
        }
        let Some(escape) = escape.strip_prefix('\\') else { return text.into() };
        let backslash = || escape.strip_prefix('\\').map(|rest| (Some('\\'.into()), rest));
        let (unit, after) = backslash().or_else(|| read(escape)).unwrap_or((None, escape));
        units.extend(unit.map(|unit| unit as u16));
        rest = after;
    }
}
