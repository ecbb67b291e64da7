//! Markup inside a text: tags, entities, a little Markdown, and emoji.

use unicode_properties::emoji::{self, EmojiStatus, UnicodeEmoji};

use super::{Shape, Side, balanced, is_name_byte, span, through};
use crate::CodeKind;

type Found<'a> = Option<(usize, Shape<'a>)>;

const LONGEST_TAG: usize = 2000;

pub(super) fn tag(text: &str) -> Found<'_> {
    if text.starts_with("<!--") {
        return Some((through(text, 4, "-->")?, Shape::Literal(CodeKind::Anchor)));
    }
    if text.starts_with("<%") {
        return Some((through(text, 2, "%>")?, Shape::Variable { kind: CodeKind::Word, name: "expression" }));
    }
    let is_closing = text.starts_with("</");
    let rest = &text[1 + usize::from(is_closing)..];
    let name = &rest[..span(rest, |byte| is_name_byte(byte) || b"-:.".contains(&byte))];
    let rest = &rest[name.len()..];
    // React's `<0>` is a tag, and "<3 days" is not.
    let is_numbered = name.bytes().all(|byte| byte.is_ascii_digit());
    if name.is_empty() || !(is_numbered || name.starts_with(|first: char| first.is_ascii_alphabetic())) {
        return None;
    }
    let mut quote = None;
    let end = rest.bytes().take(LONGEST_TAG).position(|byte| {
        match quote {
            None if byte == b'"' || byte == b'\'' => quote = Some(byte),
            Some(open) if byte == open => quote = None,
            _ => {}
        }
        quote.is_none() && (byte == b'>' || byte == b'<')
    })?;
    let attributes = rest[..end].trim_end_matches('/');
    // "<no name given>" is prose in angle brackets.
    let is_tag = attributes.trim().is_empty()
        || (!is_closing && !is_numbered && attributes.starts_with(char::is_whitespace) && attributes.contains('='));
    let side = match (is_closing, attributes.len() < end) {
        (true, _) => Side::Close,
        (false, true) => Side::Alone,
        (false, false) => Side::Open,
    };
    (is_tag && rest.as_bytes()[end] == b'>').then(|| (text.len() - rest.len() + end + 1, Shape::Tag { name, side }))
}

pub(super) fn entity(text: &str) -> Found<'_> {
    let start = 1 + usize::from(text.starts_with("&#"));
    let end = start + span(&text[start..], |byte| byte.is_ascii_alphanumeric());
    (end > 2 && end < 34 && text[end..].starts_with(';')).then_some((end + 1, Shape::Entity))
}

pub(super) fn inline_code(text: &str) -> Found<'_> {
    let ticks = span(text, |byte| byte == b'`');
    let end = through(text, ticks, &text[..ticks])?;
    let code = &text[ticks..end - ticks];
    // An old way to quote is `like this', and code that holds an argument must not hide it from the order check.
    let is_code = !code.is_empty() && code.trim() == code && !code.contains(['\n', '%']) && !code.contains("' ");
    is_code.then_some((end, Shape::Literal(CodeKind::Word)))
}

/// What apps put in their messages: Markdown's bold and links, a written-out `\n`, and the bar between variants.
pub(super) fn in_message(text: &str) -> Found<'_> {
    let link_end = |text: &str| {
        let target = text.strip_prefix(']').filter(|rest| rest.starts_with('('))?;
        let end = balanced(target, b'(', b')')?;
        (!target[..end].contains([' ', '%'])).then_some(end + 1)
    };
    match text.as_bytes() {
        [b'|', ..] => Some((span(text, |byte| byte == b'|'), Shape::Literal(CodeKind::Break))),
        [b'\\', b'n', ..] => Some((2, Shape::Literal(CodeKind::Break))),
        [b'*', b'*', ..] => Some((span(text, |byte| byte == b'*'), Shape::Tag { name: "**", side: Side::Either })),
        [b']', ..] => Some((link_end(text)?, Shape::Tag { name: "[]", side: Side::Close })),
        [b'[', ..] => {
            link_end(&text[balanced(text, b'[', b']')? - 1..])?;
            Some((1, Shape::Tag { name: "[]", side: Side::Open }))
        }
        _ => None,
    }
}

/// A run of emoji, with their joiners, skin tones and flags.
pub(super) fn emoji(text: &str) -> Found<'_> {
    let mut characters = text.chars();
    // Dashes, quotes and the ellipsis come before the first emoji.
    let first = characters.next().filter(|&first| first >= '‼')?;
    let is_picture = |character: char| {
        use EmojiStatus::{EmojiOther, EmojiOtherAndEmojiComponent};
        // The others, such as ™ and digits, are text unless a selector follows.
        character.is_emoji_char() && !matches!(character.emoji_status(), EmojiOther | EmojiOtherAndEmojiComponent)
    };
    let is_selected = first.is_emoji_char() && characters.next().is_some_and(emoji::is_emoji_presentation_selector);
    if !(is_selected || is_picture(first) || (first > '\u{2600}' && first.is_emoji_char())) {
        return None;
    }
    let continues = |character: char| character > '\u{2000}' && character.is_emoji_char_or_emoji_component();
    Some((text.find(|character| !continues(character)).unwrap_or(text.len()), Shape::Literal(CodeKind::Anchor)))
}
