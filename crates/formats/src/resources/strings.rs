//! Apple's `.strings` files.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::message::Syntax;

use super::{comment, quoted};
use crate::Result;
use crate::pass::Pass;
use crate::splice::{Splice, lines};
use crate::unit::Unit;

/// What `genstrings` writes where the developer wrote nothing.
const NO_COMMENT: &str = "No comment provided by engineer.";

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let text = splice.text();
    if text.starts_with("<?xml") {
        return Err(splice.error(0, "this is an XML property list, not a list of \"key\" = \"value\"; lines"));
    }
    pass.layout.group(&[""; 0], 0..text.len(), text.len(), "");
    let mut floor = 0;
    while let Some(entry) = Entry::parse(splice, floor)? {
        let start = comment::start_above(text, floor, entry.key.start, &["//", "/*"]);
        let (key, note) = (decode(&text[entry.key.clone()]), comment::note([&text[start..entry.key.start]]));
        floor = entry.end;
        pass.layout.entry(&[&key], start..entry.end);
        if comment::forbids_translation(&note) {
            pass.report.skip(comment::MARKED);
            continue;
        }
        let source = entry.value.clone().map_or(key.clone(), |value| decode(&text[value]));
        let unit = Unit { note: (note != NO_COMMENT).then_some(&note), syntax: Syntax::PRINTF, ..Unit::keyed(&key) };
        if let Some(translated) = pass.text(&unit, &source)?.filter(|translated| translated.value != source) {
            let escaped = quoted::escape(&translated.value);
            match entry.value {
                Some(value) => splice.replace(value, ["\"", &escaped, "\""].concat()),
                None => splice.insert(entry.key.end, format!(" = \"{escaped}\"")),
            }
        }
    }
    Ok(())
}

struct Entry {
    key: Range<usize>,
    /// Without one, the key is its own value.
    value: Option<Range<usize>>,
    end: usize,
}

impl Entry {
    fn parse(splice: &Splice, from: usize) -> Result<Option<Self>> {
        let text = splice.text();
        let start = skip_comments(splice, from)?;
        if start == text.len() {
            return Ok(None);
        }
        let key = string(splice, start)?;
        let (mut at, mut value) = (skip_comments(splice, key.end)?, None);
        if text[at..].starts_with('=') {
            let span = string(splice, skip_comments(splice, at + 1)?)?;
            at = skip_comments(splice, span.end)?;
            value = Some(span);
        }
        match value {
            _ if text[at..].starts_with(';') => Ok(Some(Self { key, value, end: at + 1 })),
            Some(value) => Err(splice.error(value.end, "a semicolon is expected after the value")),
            None => Err(splice.error(key.end, "an equals sign is expected after the key")),
        }
    }
}

fn skip_comments(splice: &Splice, from: usize) -> Result<usize> {
    let mut rest = &splice.text()[from..];
    loop {
        rest = rest.trim_start();
        let at = splice.text().len() - rest.len();
        rest = match rest.strip_prefix("/*") {
            Some(inside) => {
                let end = memchr::memchr_iter(b'/', inside.as_bytes()).find(|&end| inside[..end].ends_with('*'));
                &inside[end.ok_or_else(|| splice.error(at, "this comment is not closed"))? + 1..]
            }
            None if rest.starts_with("//") => &rest[lines(rest).next().map_or(0, str::len)..],
            None => return Ok(at),
        };
    }
}

fn string(splice: &Splice, start: usize) -> Result<Range<usize>> {
    let rest = &splice.text()[start..];
    if rest.starts_with(['"', '\'']) {
        let inside = quoted::inside(rest).ok_or_else(|| splice.error(start, "this string has no closing quote"))?;
        return Ok(start..start + inside.len() + 2);
    }
    match rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_$/:.-".contains(byte)).count() {
        0 => Err(splice.error(start, "a string in straight double quotes is expected here")),
        length => Ok(start..start + length),
    }
}

fn decode(raw: &str) -> Cow<'_, str> {
    let inside = if raw.starts_with(['"', '\'']) { &raw[1..raw.len() - 1] } else { raw };
    let text = quoted::unescape_units(inside, |escape| {
        let control = || Some((quoted::control(escape.chars().next()?)?.into(), &escape[1..]));
        let unicode = escape.strip_prefix(['U', 'u']).and_then(|digits| quoted::number(digits, 16, 4));
        unicode.or_else(|| quoted::number(escape, 8, 3)).or_else(control).map(|(unit, rest)| (Some(unit), rest))
    });
    if memchr::memchr(b'\r', raw.as_bytes()).is_some() { text.replace("\r\n", "\n").into() } else { text }
}
