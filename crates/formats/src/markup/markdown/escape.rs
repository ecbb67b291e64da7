//! Escapes the characters that would be Markdown syntax where they stand, and no others.

use super::line::{self, Directive};
use super::{Block, Place, fold_label};
use crate::markup::html::escape::{reference, reference_length};

const LONGEST_LABEL: usize = 1000;

/// What surrounds a stretch of text.
pub(super) struct Surroundings<'a> {
    pub(super) place: Place<'a>,
    pub(super) before: char,
    pub(super) after: char,
    pub(super) starts_line: bool,
    /// The paragraph has dollar signs that could enclose a formula.
    pub(super) pairs_dollars: bool,
    pub(super) pairs_tildes: bool,
}

pub(super) fn escape(text: &str, around: &Surroundings, out: &mut String) {
    let Place { block, is_mdx, .. } = around.place;
    let leader = around.starts_line.then(|| block_mark(text, is_mdx)).flatten();
    let (mut previous, mut plain_bracket) = (around.before, None);
    for (at, character) in text.char_indices() {
        if character.is_ascii_punctuation() || leader == Some(at) {
            let rest = &text[at + 1..];
            let next = rest.chars().next().unwrap_or(around.after);
            let is_spaced = previous.is_whitespace() && next.is_whitespace();
            let is_syntax = match character {
                _ if leader == Some(at) => true,
                '\\' => next.is_ascii_punctuation() || rest.is_empty(),
                '`' => true,
                '*' => !is_spaced,
                '_' => !(is_spaced || (previous.is_alphanumeric() && next.is_alphanumeric())),
                '~' => around.pairs_tildes && !is_spaced,
                '$' => around.pairs_dollars,
                '[' => {
                    plain_bracket = plain_brackets(rest, previous, around).map(|end| at + 1 + end);
                    plain_bracket.is_none()
                }
                ']' => plain_bracket != Some(at),
                '(' => at == 0 && previous == ']',
                ':' => {
                    at == 0
                        && previous == ']'
                        && around.place.block == Block::Paragraph
                        && (out.is_empty() || (out.starts_with('[') && out.find(']') == Some(out.len() - 1)))
                }
                '!' => rest.is_empty() && next == '[',
                '<' => !next.is_whitespace(),
                '&' => reference_length(&text[at..]).is_some_and(|length| text[at..at + length].ends_with(';')),
                '|' => block == Block::Cell,
                '"' => block == Block::QuotedTitle,
                '#' => block == Block::Heading && previous == ' ' && rest.trim_start_matches('#').is_empty(),
                '{' => is_mdx || previous == '{' || "#.:".contains(next),
                '%' => previous == '{',
                '}' => is_mdx,
                _ => false,
            };
            match character {
                _ if !is_syntax => out.push(character),
                // Not every renderer lets a backslash escape these.
                '<' => out.push_str("&lt;"),
                '&' => out.push_str("&amp;"),
                '"' => out.push_str("&quot;"),
                _ if character.is_ascii_alphabetic() => out.push_str(&reference(character)),
                _ => out.extend(['\\', character]),
            }
        } else {
            out.push(character);
        }
        previous = character;
    }
}

/// The offset of the character that would make a line start a block.
fn block_mark(text: &str, is_mdx: bool) -> Option<usize> {
    let ends_mark = |rest: &str| rest.is_empty() || rest.starts_with([' ', '\t']);
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let is_mark = match *text.as_bytes().get(digits)? {
        b'.' | b')' if digits > 0 => ends_mark(&text[digits + 1..]),
        _ if digits > 0 => false,
        b'>' | b'|' => true,
        b'#' => ends_mark(text.trim_start_matches('#')),
        b'+' | b'*' | b'_' | b':' | b'~' if ends_mark(&text[1..]) => true,
        b'-' | b'=' | b':' if text.trim_start_matches(['-', '=', ':', '|', ' ']).is_empty() => true,
        b'-' if ends_mark(&text[1..]) => true,
        b'i' | b'e' => is_mdx && (text.starts_with("import ") || text.starts_with("export ")),
        _ => line::fence(text).is_some() || Directive::of(text).is_some(),
    };
    is_mark.then_some(digits)
}

/// Where the `]` is in `rest`, if the brackets that open before it cannot be read as a link or another mark.
fn plain_brackets(rest: &str, previous: char, around: &Surroundings) -> Option<usize> {
    let end = rest.bytes().take(LONGEST_LABEL).position(|byte| byte == b'[' || byte == b']')?;
    let (inside, next) = (&rest[..end], rest[end + 1..].chars().next().unwrap_or(around.after));
    let is_plain = rest[end..].starts_with(']')
        && !"][".contains(previous)
        && !"([:".contains(next)
        && !inside.starts_with(['^', '!'])
        && !matches!(inside, " " | "x" | "X")
        && !inside.contains(['\\', '*', '_'])
        && !around.place.labels.contains(&fold_label(inside));
    is_plain.then_some(end)
}

/// For the title of a link, which ends at `closer`.
pub(super) fn escape_title(text: &str, closer: char, place: Place) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_syntax = match character {
            '\\' | '`' => true,
            '(' => closer == ')',
            '|' => place.is_cell(),
            '&' => reference_length(&text[at..]).is_some(),
            '{' => place.is_mdx || out.ends_with('{'),
            '<' => place.is_mdx,
            _ => character == closer,
        };
        out.extend(is_syntax.then_some('\\'));
        out.push(if character == '\n' || character == '\r' { ' ' } else { character });
    }
    out
}
