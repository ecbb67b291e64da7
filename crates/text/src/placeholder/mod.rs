//! Finds what a program will fill in or act on within a text: variables, tags, addresses and emoji.
//!
//! Every look ahead and behind is bounded, so scanning is linear whatever the text.

mod address;
mod markup;
mod variable;

use std::ops::Range;

use crate::{ByteSet, CodeKind};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Placeholder<'a> {
    pub(crate) range: Range<usize>,
    pub(crate) shape: Shape<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape<'a> {
    /// A C-style argument. One that is not `named` (`%1$s`, `%(name)s`) is filled in by its position.
    Printf {
        kind: CodeKind,
        named: bool,
    },
    /// Any other variable. `{}` has no name, and is filled in by its position.
    Variable {
        kind: CodeKind,
        name: &'a str,
    },
    /// A tag, or one side of Markdown's bold or link. Those of one name pair up.
    Tag {
        name: &'a str,
        side: Side,
    },
    Entity,
    /// A URL or an e-mail address, which may hold printf arguments.
    Address {
        has_arguments: bool,
    },
    /// Kept as it is, but harmless if a translation adds another: an emoji, inline code, a separator.
    Literal(CodeKind),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Open,
    Close,
    /// Opens if none is open, else closes.
    Either,
    Alone,
}

/// The placeholders of a text, in order. An app's message has a few kinds that would be false alarms in prose.
pub(crate) fn scan(text: &str, is_message: bool) -> impl Iterator<Item = Placeholder<'_>> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let mut at = done;
        loop {
            at += MAY_START.find(&text.as_bytes()[at..])?;
            // Most full stops and colons are the sentence's own.
            let is_punctuation = matches!(text.as_bytes()[at..], [b'.' | b':'] | [b'.' | b':', b' ', ..]);
            if !is_punctuation && let Some(found) = find_at(text, at, done, is_message) {
                done = found.range.end;
                return Some(found);
            }
            // The second half of `%%` starts nothing.
            at += if text[at..].starts_with("%%") { 2 } else { 1 };
        }
    })
}

/// The last three lead the UTF-8 of symbols and emoji.
const MAY_START: ByteSet = ByteSet::of(b"%{$<&:@.`|\\[]*\xE2\xE3\xF0");

/// An address is noticed in its middle, so it may begin before `at`, though not before `floor`.
fn find_at(text: &str, at: usize, floor: usize, is_message: bool) -> Option<Placeholder<'_>> {
    let (before, rest) = (&text[floor..at], &text[at..]);
    let previous = before.chars().next_back();
    let (length, shape) = match rest.as_bytes()[0] {
        b'%' => variable::percent(rest, previous),
        b'{' => variable::braces(rest),
        b'$' => variable::dollar(rest, previous, is_message),
        b'<' => markup::tag(rest),
        b'&' => markup::entity(rest),
        b'`' => markup::inline_code(rest),
        b':' | b'@' | b'.' => match address::find(before, rest) {
            Some((behind, ahead, shape)) => return Some(Placeholder { range: at - behind..at + ahead, shape }),
            None => variable::colon(rest, previous).or_else(|| variable::linked_message(rest)).filter(|_| is_message),
        },
        b'|' | b'\\' | b'[' | b']' | b'*' => is_message.then(|| markup::in_message(rest)).flatten(),
        _ => markup::emoji(rest),
    }?;
    Some(Placeholder { range: at..at + length, shape })
}

/// The length of the leading ASCII run that satisfies `test`.
fn span(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes().take(LONGEST_PLACEHOLDER).take_while(|&byte| byte.is_ascii() && test(byte)).count()
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

const LONGEST_PLACEHOLDER: usize = 400;

/// The end of the first `close` within reach.
fn through(text: &str, from: usize, close: &str) -> Option<usize> {
    let window = text.get(from..text.floor_char_boundary(LONGEST_PLACEHOLDER))?;
    Some(from + window.find(close)? + close.len())
}

/// The end of the bracket that `text` starts with.
fn balanced(text: &str, open: u8, close: u8) -> Option<usize> {
    let mut depth = 0_usize;
    let end = text.bytes().take(LONGEST_PLACEHOLDER).position(|byte| {
        depth = (depth + usize::from(byte == open)).saturating_sub(usize::from(byte == close));
        depth == 0
    })?;
    Some(end + 1)
}
