//! Escapes that the app's runtime removes, such as `%%` and `&amp;`. A translator sees the plain character.
//!
//! The file seldom says which runtime reads it, so each message is its own evidence: an escape is in use if the
//! message has it or must have it, and never has the plain character.

use std::borrow::Cow;

use super::Syntax;
use super::token::Token;
use crate::ByteSet;
use crate::placeholder::Shape;

const ESCAPES: [(&str, char); 18] = [
    ("%%", '%'),
    ("''", '\''),
    ("&lt;", '<'),
    ("&amp;", '&'),
    ("&&", '&'),
    ("__", '_'),
    ("&gt;", '>'),
    ("&quot;", '"'),
    ("&apos;", '\''),
    ("&#39;", '\''),
    ("&nbsp;", '\u{A0}'),
    ("&hellip;", '…'),
    ("&ndash;", '–'),
    ("&mdash;", '—'),
    ("&lsquo;", '‘'),
    ("&rsquo;", '’'),
    ("&ldquo;", '“'),
    ("&rdquo;", '”'),
];

/// The characters that are escaped by doubling them.
const DOUBLED: ByteSet = ByteSet::of(b"%'&_");

#[derive(Default)]
pub(super) struct Escapes(Vec<(&'static str, char)>);

impl Escapes {
    pub(super) fn of(tokens: &[Token], syntax: Syntax, has_accelerator: bool) -> Self {
        let texts = || tokens.iter().filter_map(|token| if let Token::Text(text) = token { Some(*text) } else { None });
        let has_candidates = syntax.is_message && texts().any(|text| DOUBLED.is_in(text));
        let has_codes = || tokens.iter().any(|token| token.code().is_some());
        if !syntax.is_message || !(has_candidates || has_accelerator || syntax.always_printf || has_codes()) {
            return Self::default();
        }
        let has = |test: fn(&str, Shape) -> bool| tokens.iter().filter_map(Token::placeholder).any(|(t, s)| test(t, s));
        let mut active: Vec<(&str, char)> = Vec::new();
        let has_markup = has(|text, _| text.starts_with(['&', '<']));
        for (escape, plain) in ESCAPES.into_iter().filter(|(escape, _)| has_markup || !escape.ends_with(';')) {
            let is_doubled = !escape.ends_with(';');
            let is_present = || match is_doubled {
                true => has_candidates && texts().any(|text| text.contains(escape)),
                false => tokens.iter().filter_map(Token::placeholder).any(|(text, _)| text == escape),
            };
            let is_used = match escape {
                "%%" => syntax.always_printf || has(|_, shape| matches!(shape, Shape::Printf { .. })) || is_present(),
                "''" => has(|text, _| text.starts_with(['{', '#'])) && (syntax.java_message_format || is_present()),
                "&lt;" => has(|text, _| text.starts_with("</") || text.starts_with("<br")) || is_present(),
                "&&" | "__" => syntax.accelerator == Some(plain) && (has_accelerator || is_present()),
                _ => is_present(),
            };
            let is_ever_plain = || match is_doubled {
                true => has_candidates && texts().any(|text| text.split(escape).any(|rest| rest.contains(plain))),
                false => texts().any(|text| text.contains(plain)),
            };
            if is_used && !is_ever_plain() && active.iter().all(|&(_, taken)| taken != plain) {
                active.push((escape, plain));
            }
        }
        Self(active)
    }

    pub(super) fn escapes(&self, character: char) -> bool {
        self.0.iter().any(|&(_, plain)| plain == character)
    }

    /// The character that an entity stands for, if translators see it plain.
    pub(super) fn entity(&self, entity: &str) -> Option<char> {
        self.0.iter().find(|(escape, _)| *escape == entity).map(|&(_, plain)| plain)
    }

    pub(super) fn decode<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.0.is_empty() || !DOUBLED.is_in(text) {
            return text.into();
        }
        let doubled = self.0.iter().filter(|(escape, _)| !escape.ends_with(';') && text.contains(escape));
        doubled.fold(text.into(), |text: Cow<str>, (escape, _)| text.replace(escape, &escape[..1]).into())
    }

    pub(super) fn encode(&self, text: &str, out: &mut String) {
        if self.0.iter().all(|&(_, plain)| !text.contains(plain)) {
            return out.push_str(text);
        }
        for character in text.chars() {
            match self.0.iter().find(|&&(_, plain)| plain == character) {
                Some((escape, _)) => out.push_str(escape),
                None => out.push(character),
            }
        }
    }
}
