//! Hides stretches of a segment's text behind codes, and puts them back in its translation.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::{Code, Content, Piece, Segment};

/// `find` gives the stretches of one text piece, in order, each with its code. These follow the segment's own codes,
/// and are labelled with what a translation will have in their place.
pub(crate) fn hide(segment: &Segment, find: impl Fn(&str) -> Vec<(Range<usize>, Code)>) -> Cow<'_, Segment> {
    let mut source = Content::default();
    let mut codes = segment.codes.clone();
    for piece in segment.source.pieces() {
        let Piece::Text(text) = piece else {
            source.push(piece.clone());
            continue;
        };
        let mut end = 0;
        for (stretch, code) in find(text) {
            source.push_text(&text[end..stretch.start]);
            end = stretch.end;
            codes.push(code);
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

/// Emoji with their joiners and modifiers, arrows, shapes and icon fonts.
pub(crate) fn is_pictograph(character: char) -> bool {
    matches!(
        character,
        '\u{20E3}' | '\u{2190}'..='\u{21FF}' | '\u{2300}'..='\u{23FF}' | '\u{2500}'..='\u{27BF}' | '\u{2900}'..='\u{297F}'
            | '\u{2B00}'..='\u{2BFF}' | '\u{E000}'..='\u{F8FF}' | '\u{FE0E}' | '\u{FE0F}' | '\u{1F000}'..='\u{1FAFF}'
            | '\u{E0020}'..='\u{E007F}'
    )
}
