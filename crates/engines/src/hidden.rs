//! Hides stretches of a segment's text behind codes, and puts them back in its translation.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::{Code, CodeKind, Content, Piece, Segment};

/// `find` gives the stretches of one text piece, in order. Their codes follow the segment's own, and are
/// labelled with the text that they hide.
pub(crate) fn hide(segment: &Segment, find: impl Fn(&str) -> Vec<(Range<usize>, CodeKind)>) -> Cow<'_, Segment> {
    let mut source = Content::default();
    let mut codes = segment.codes.clone();
    for piece in segment.source.pieces() {
        let Piece::Text(text) = piece else {
            source.push(piece.clone());
            continue;
        };
        let mut end = 0;
        for (stretch, kind) in find(text) {
            source.push_text(&text[end..stretch.start]);
            end = stretch.end;
            codes.push(Code::new(kind, &text[stretch]));
            source.push(Piece::Code(codes.len()));
        }
        source.push_text(&text[end..]);
    }
    if codes.len() == segment.codes.len() {
        return Cow::Borrowed(segment);
    }
    Cow::Owned(Segment { source, codes, ..segment.clone() })
}

/// Turns a translation of `hidden` into one of `segment`.
pub(crate) fn reveal(segment: &Segment, hidden: &Segment, target: &Content) -> Content {
    let reveal = |piece: &Piece| match *piece {
        Piece::Code(number) if number > segment.codes.len() => {
            hidden.code(number).map_or_else(|| piece.clone(), |code| Piece::Text(code.label.clone()))
        }
        _ => piece.clone(),
    };
    target.pieces().iter().map(reveal).collect()
}
