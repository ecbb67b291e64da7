//! Emoji travel as codes, because engines tend to drop them, or all that follows them.

use std::borrow::Cow;
use std::ops::Range;

use tolka_text::{Code, CodeKind, Content, Issue, IssueCode, Piece, Segment, has_words};

use crate::hidden;

pub(super) fn hide(segment: &Segment) -> Cow<'_, Segment> {
    hidden::hide(segment, |text| {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (at, character) in text.char_indices() {
            let (is_picture, is_joiner) = (hidden::is_pictograph(character), character == '\u{200D}');
            match runs.last_mut() {
                Some(run) if run.end == at && (is_picture || is_joiner) => run.end += character.len_utf8(),
                _ if is_picture => runs.push(at..at + character.len_utf8()),
                _ => {}
            }
        }
        runs.into_iter().map(|run| (run.clone(), Code::new(CodeKind::Word, &text[run]))).collect()
    })
}

/// Turns a translation of `hidden` into one of `segment`, if it is whole.
pub(super) fn reveal(segment: &Segment, hidden: &Segment, target: Content) -> Result<Content, Issue> {
    if hidden.codes.len() == segment.codes.len() {
        return Ok(target);
    }
    if let Some(issue) = tolka_text::errors(hidden, &target).into_iter().next() {
        return Err(issue);
    }
    // An emoji between two sentences cannot end up after the last word.
    let tail = target.pieces().iter().rev().take_while(|piece| !is_wording(piece));
    let trailing: Vec<&Piece> = tail.collect();
    let last_words = hidden.source.pieces().iter().rposition(is_wording).unwrap_or(0);
    for pair in hidden.source.pieces()[..last_words].windows(2) {
        if let [Piece::Text(before), code @ Piece::Code(number)] = pair
            && *number > segment.codes.len()
            && before.trim_end().ends_with(['.', '!', '?', '。', '！', '？'])
            && trailing.contains(&code)
        {
            return Err(Issue::new(IssueCode::CutOff, format!("the text after {code} is missing")));
        }
    }
    Ok(hidden::reveal(segment, hidden, &target))
}

fn is_wording(piece: &Piece) -> bool {
    matches!(piece, Piece::Text(text) if has_words(text))
}
