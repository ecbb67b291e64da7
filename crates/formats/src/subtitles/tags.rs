//! The HTML-like tags of SubRip and WebVTT.

use tolka_text::CodeKind;

use super::cue::Kind;

/// The text between the brackets of the tag that `text` starts with.
pub(super) fn inside(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('<')?;
    let end = rest.find(['<', '>', '\n', '\r'])?;
    rest[end..].starts_with('>').then(|| &rest[..end])
}

/// What a tag is, by the text between its brackets.
pub(super) fn kind(inside: &str) -> Kind<'_> {
    let closed = inside.strip_prefix('/');
    let name = closed.unwrap_or(inside).split([' ', '\t', '.', '/']).next().unwrap_or_default();
    match name {
        "br" | "BR" => Kind::LineBreak,
        "v" => Kind::Voice(inside.split_once([' ', '\t']).map(|(_, speaker)| speaker.trim())),
        _ if name.starts_with(|first: char| first.is_ascii_digit()) => Kind::Timing,
        _ if closed.is_some() => Kind::Close(name),
        _ if inside.ends_with('/') => Kind::Tag(CodeKind::Anchor),
        _ => Kind::Open(name),
    }
}
