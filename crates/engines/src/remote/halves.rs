//! Divides a paragraph that is too long for one request between two sentences, and joins the translations.

use tolka_text::{Content, Language, Piece, is_unspaced};

/// In bytes. If less than this overruns a token limit, its length is not the cause.
const SHORTEST_DIVIDED: usize = 200;

/// The two parts and the white space between them. No paired code spans the cut.
pub(super) fn divide(source: &Content, language: &Language) -> Option<(Content, String, Content)> {
    let length: usize = source.texts().map(str::len).sum();
    let (mut depth, mut before, mut cuts) = (0_usize, 0, Vec::new());
    for (index, piece) in source.pieces().iter().enumerate() {
        match piece {
            Piece::Open(_) => depth += 1,
            Piece::Close(_) => depth = depth.saturating_sub(1),
            Piece::Code(_) => {}
            Piece::Text(text) => {
                if depth == 0 {
                    let sentences = sentencex::get_sentence_boundaries(language.base(), text);
                    let starts = sentences.iter().skip(1).map(|sentence| sentence.start_byte);
                    cuts.extend(starts.map(|at| ((before + at).abs_diff(length / 2), index, at, text)));
                }
                before += text.len();
            }
        }
    }
    let (_, index, at, text) = cuts.into_iter().min().filter(|_| length >= SHORTEST_DIVIDED)?;
    let (head, tail) = text.split_at_checked(at)?;
    let (head, tail) = (head.trim_end(), tail.trim_start());
    let first: Content = source.pieces()[..index].iter().cloned().chain([Piece::Text(head.to_owned())]).collect();
    let rest = source.pieces()[index + 1..].iter().cloned();
    let second: Content = [Piece::Text(tail.to_owned())].into_iter().chain(rest).collect();
    (first.has_words() && second.has_words())
        .then(|| (first, text[head.len()..text.len() - tail.len()].to_owned(), second))
}

pub(super) fn join(mut first: Content, gap: &str, second: &Content) -> Content {
    let is_spaced = !second.texts().next().is_some_and(|text| text.starts_with(is_unspaced));
    first.push_text(match gap {
        "" | " " if is_spaced => " ",
        " " => "",
        gap => gap,
    });
    second.pieces().iter().for_each(|piece| first.push(piece.clone()));
    first
}
