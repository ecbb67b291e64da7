//! Finds keys and values as `java.util.Properties` does.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::ByteSet;

use crate::Result;
use crate::resources::quoted;
use crate::splice::{Splice, lines};

pub(super) const BLANKS: [char; 3] = [' ', '\t', '\x0C'];
const KEY_ENDS: ByteSet = ByteSet::of(b"=: \t\x0C\r\n\\");
const VALUE_ENDS: ByteSet = ByteSet::of(b"\r\n\\");

pub(super) struct Entry {
    pub(super) key: Range<usize>,
    pub(super) value: Range<usize>,
}

pub(super) fn parse(splice: &Splice) -> Result<Vec<Entry>> {
    let text = splice.text();
    let offset = |rest: &str| text.len() - rest.len();
    let (mut entries, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\x0C', '\r', '\n']);
        if rest.is_empty() {
            return Ok(entries);
        }
        if rest.starts_with(['#', '!']) {
            rest = &rest[lines(rest).next().map_or(0, str::len)..];
            continue;
        }
        let after_key = skip_until(splice, rest, &KEY_ENDS)?;
        let separator = skip_blanks(after_key);
        let value = skip_blanks(separator.strip_prefix(['=', ':']).unwrap_or(separator));
        let after_value = skip_until(splice, value, &VALUE_ENDS)?;
        entries.push(Entry { key: offset(rest)..offset(after_key), value: offset(value)..offset(after_value) });
        rest = after_value;
    }
}

/// Skips to the first unescaped one of `stops`, which include the backslash.
fn skip_until<'a>(splice: &Splice, mut rest: &'a str, stops: &ByteSet) -> Result<&'a str> {
    loop {
        rest = stops.split(rest).1;
        let Some(escape) = rest.strip_prefix('\\') else { return Ok(rest) };
        if escape.starts_with('u') && unicode(escape).is_none() {
            let at = splice.text().len() - rest.len();
            return Err(splice.error(at, "\\u needs four hexadecimal digits; write \\\\ for a backslash"));
        }
        rest = after_line_end(escape).unwrap_or(&escape[escape.ceil_char_boundary(1)..]);
    }
}

fn skip_blanks(mut rest: &str) -> &str {
    rest = rest.trim_start_matches(BLANKS);
    while let Some(next) = rest.strip_prefix('\\').and_then(after_line_end) {
        rest = next;
    }
    rest
}

/// What follows a line end and the indent after it.
fn after_line_end(text: &str) -> Option<&str> {
    Some(text.strip_prefix("\r\n").or_else(|| text.strip_prefix(['\r', '\n']))?.trim_start_matches(BLANKS))
}

fn unicode(escape: &str) -> Option<(u32, &str)> {
    quoted::number(escape.strip_prefix('u')?, 16, 4).filter(|(_, rest)| rest.len() + 5 == escape.len())
}

pub(super) fn decode(raw: &str) -> Cow<'_, str> {
    quoted::unescape_units(raw, |escape| {
        let letter = escape.chars().next().filter(|letter| "tnrf".contains(*letter));
        let control = letter.and_then(quoted::control).map(|control| (control.into(), &escape[1..]));
        let unit = unicode(escape).or(control).map(|(unit, rest)| (Some(unit), rest));
        unit.or_else(|| Some((None, after_line_end(escape)?)))
    })
}
