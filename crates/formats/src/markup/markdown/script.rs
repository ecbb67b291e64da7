//! The JavaScript in MDX: where an expression ends, and the prose in the properties of a component.

use std::ops::Range;

use crate::Result;
use crate::markup::flow::Flow;
use crate::markup::html::attributes::PROSE_PROPERTIES;
use crate::markup::template::end_of;
use crate::unit::Unit;

enum Token {
    String,
    Comment,
    Other(u8),
}

/// Strings, comments and single bytes. An apostrophe in JSX text starts no string.
fn tokens(script: &str) -> impl Iterator<Item = (Range<usize>, Token)> {
    let (bytes, mut at) = (script.as_bytes(), 0);
    std::iter::from_fn(move || {
        let (start, &byte) = (at, bytes.get(at)?);
        let follows = |test: fn(&u8) -> bool| start > 0 && test(&bytes[start - 1]);
        let through = |end: &str| end_of(script, start + 2, end, script.len()).unwrap_or(script.len());
        let (end, token) = match &bytes[start..] {
            [b'/', b'*', ..] => (through("*/"), Token::Comment),
            [b'/', b'/', ..] if follows(u8::is_ascii_whitespace) => (through("\n"), Token::Comment),
            [b'"' | b'\'' | b'`', ..] if byte == b'`' || !follows(u8::is_ascii_alphanumeric) => {
                string_length(&bytes[start..])
                    .map_or((start + 1, Token::Other(byte)), |length| (start + length, Token::String))
            }
            [b'\\', _, ..] => (start + 2, Token::Other(byte)),
            _ => (start + 1, Token::Other(byte)),
        };
        at = end;
        Some((start..end, token))
    })
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\\' => at += 2,
            b'\n' if bytes[0] != b'`' => return None,
            byte if byte == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The length of the `{…}` that `text` starts with.
pub(crate) fn expression_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let closes = |(_, token): &(Range<usize>, Token)| {
        depth =
            depth + usize::from(matches!(token, Token::Other(b'{'))) - usize::from(matches!(token, Token::Other(b'}')));
        depth == 0
    };
    tokens(text.starts_with('{').then_some(text)?).find(closes).map(|(span, _)| span.end)
}

/// The length of an `import` or `export`, which ends at the first blank line outside its brackets.
pub(super) fn statement_length(text: &str) -> usize {
    let precedes_blank_line =
        |at: usize| text[..at].ends_with('\n') && text[at..].trim_start_matches([' ', '\t', '\r']).starts_with('\n');
    let mut depth = 0_usize;
    for (span, token) in tokens(text) {
        match token {
            Token::Other(b'{' | b'(' | b'[') => depth += 1,
            Token::Other(b'}' | b')' | b']') => depth = depth.saturating_sub(1),
            Token::Other(b'\n') | Token::Comment if depth == 0 && precedes_blank_line(span.end) => {
                return text[..span.end].trim_end().len();
            }
            _ => {}
        }
    }
    text.trim_end().len()
}

impl Flow<'_, '_, '_> {
    /// Translates the strings of a property's expression that stand under a name for prose, as in
    /// `choices={[{ text: "Yes" }]}`. `prose` is the property's own name, if it is such a name.
    pub(crate) fn expression(&mut self, script: &str, base: usize, prose: Option<&str>) -> Result<()> {
        for (span, _) in tokens(script).filter(|(_, token)| matches!(token, Token::String)) {
            let (before, literal) = (script[..span.start].trim_end(), &script[span.clone()]);
            let key = before.strip_suffix(':').and_then(|before| {
                before
                    .trim_end()
                    .trim_end_matches(['"', '\''])
                    .rsplit(|next: char| !next.is_alphanumeric() && next != '_')
                    .next()
            });
            let key = if before == "{" { prose } else { key.filter(|key| PROSE_PROPERTIES.contains(key)) };
            let is_whole_value = script[span.end..].trim_start().starts_with([',', '}']);
            match key.filter(|_| is_whole_value).zip(decode(literal)) {
                Some((key, text)) => {
                    let location = format!("line {}, {key}", self.splice.line(base + span.start));
                    if let Some(translated) = self.pass.text(&Unit::prose(&location), &text)? {
                        self.splice
                            .replace(base + span.start + 1..base + span.end - 1, encode(&translated.value, literal));
                    }
                }
                None if literal.contains(' ') => self.skip("strings in expressions"),
                None => {}
            }
        }
        Ok(())
    }
}

/// The value of a string with only the simple escapes, and nothing to fill in.
fn decode(literal: &str) -> Option<String> {
    let (mut text, mut characters) = (String::new(), literal[1..literal.len() - 1].chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next()? {
                'n' => text.push('\n'),
                't' => text.push('\t'),
                plain => text.push(plain.is_ascii_punctuation().then_some(plain)?),
            },
            '\r' => {}
            _ => text.push(character),
        }
    }
    (!literal.starts_with('`') || !literal.contains("${")).then_some(text)
}

fn encode(text: &str, literal: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '{' if literal.starts_with('`') && out.ends_with('$') => out.push_str("\\{"),
            _ if character == '\\' || literal.starts_with(character) => out.extend(['\\', character]),
            _ => out.push(character),
        }
    }
    out
}
