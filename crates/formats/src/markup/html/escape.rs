//! Character references: reading text that has them, and writing text that needs them.

use std::ops::Range;

use html5gum::{Token, Tokenizer};
use tolka_text::message::Role;
use tolka_text::{ByteSet, CodeKind};

use crate::markup::template::Template;

const LONGEST_REFERENCE: usize = 34;
const RESERVED: ByteSet = ByteSet::of(b"&<>\"'|{%\n\r");

/// What surrounds a text, and so cannot appear in it.
#[derive(Clone, Copy)]
pub(crate) struct Quote {
    pub(crate) mark: Option<char>,
    /// It is in a cell of a Markdown table.
    pub(crate) is_in_cell: bool,
}

impl Quote {
    pub(crate) const NONE: Self = Self { mark: None, is_in_cell: false };
}

pub(crate) fn escape(text: &str, quote: Quote, out: &mut String) {
    RESERVED.escape(text, out, |character, out| match character {
        '&' => out.push_str("&amp;"),
        '<' => out.push_str("&lt;"),
        '>' => out.push_str("&gt;"),
        '"' if quote.mark == Some('"') => out.push_str("&quot;"),
        '\'' if quote.mark == Some('\'') => out.push_str("&#39;"),
        '|' if quote.is_in_cell => out.push_str("&#124;"),
        // It would start a template's tag.
        '{' | '%' if out.ends_with('{') => out.push_str(&reference(character)),
        // A blank line would end a block of HTML in Markdown.
        '\n' | '\r' => out.push(' '),
        _ => out.push(character),
    });
}

pub(crate) fn reference(character: char) -> String {
    format!("&#{};", u32::from(character))
}

pub(crate) enum Fragment<'a> {
    Literal(&'a str),
    Decoded(String),
    /// A template's tag, or an entity that only the document's own type defines.
    Code(Role, &'a str),
}

/// Splits the text at `base` in the file at its references and template tags.
pub(crate) fn fragments(text: &str, base: usize) -> impl Iterator<Item = (Range<usize>, Fragment<'_>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text.get(at..).filter(|rest| !rest.is_empty())?;
        let (length, fragment) = special(rest).unwrap_or_else(|| {
            let mut candidates = memchr::memchr3_iter(b'&', b'{', b'<', rest.as_bytes());
            let length = candidates.find(|&next| next > 0 && special(&rest[next..]).is_some()).unwrap_or(rest.len());
            (length, Fragment::Literal(&rest[..length]))
        });
        at += length;
        Some((base + at - length..base + at, fragment))
    })
}

fn special(text: &str) -> Option<(usize, Fragment<'_>)> {
    if let Some(template) = Template::at_start_of(text) {
        return Some((template.length, Fragment::Code(template.role, &text[..template.length])));
    }
    let reference = &text[..reference_length(text)?];
    match Tokenizer::new(reference).next() {
        Some(Ok(Token::String(decoded)))
            if decoded.as_slice() != reference.as_bytes() && !matches!(decoded.as_slice(), [_, .., b';']) =>
        {
            Some((reference.len(), Fragment::Decoded(String::from_utf8_lossy(&decoded).into_owned())))
        }
        _ => reference
            .ends_with(';')
            .then_some((reference.len(), Fragment::Code(Role::Alone(CodeKind::Word), reference))),
    }
}

/// The length of what looks like a character reference, with its semicolon if it has one.
pub(crate) fn reference_length(text: &str) -> Option<usize> {
    let name = text.strip_prefix('&')?.bytes().take(LONGEST_REFERENCE);
    let length = 1 + name.take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    (length > 2).then(|| length + usize::from(text[length..].starts_with(';')))
}
