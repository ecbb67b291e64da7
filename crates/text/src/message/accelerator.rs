//! Access keys in menus, as in `E&xit`. The marker would split the word for a translator, so it is taken
//! out of the source and put into the translation afterwards.

use super::token::Token;
use crate::{Content, Piece, is_unspaced};

#[derive(Clone, Copy)]
pub(super) struct Accelerator {
    pub(super) marker: char,
    pub(super) key: char,
    is_mid_word: bool,
}

pub(super) enum Position {
    /// Before this byte of this piece.
    Before(usize, usize),
    /// Chinese and Japanese add the key in brackets after the text: `終了(&X)`.
    Appended,
}

impl Accelerator {
    /// Removes the marker from the tokens, if they have exactly one.
    pub(super) fn take(tokens: &mut Vec<Token>, marker: char) -> Option<Self> {
        let mut found = None;
        for (index, token) in tokens.iter().enumerate() {
            let Token::Text(text) = token else { continue };
            for (at, _) in text.match_indices(marker) {
                let (previous, next) = (text[..at].chars().next_back(), text[at + 1..].chars().next());
                let Some(key) = next.filter(|next| next.is_alphanumeric() && previous != Some(marker)) else {
                    continue;
                };
                // "R&D" has no access key, and neither has a name_with_underscores.
                if (key.is_uppercase() && previous.is_some_and(char::is_uppercase)) || found.is_some() {
                    return None;
                }
                found = Some((index, [&text[..at], &text[at + 1..]], key, previous.is_some_and(char::is_alphanumeric)));
            }
        }
        let (index, halves, key, is_mid_word) = found?;
        tokens.splice(index..=index, halves.into_iter().filter(|half| !half.is_empty()).map(Token::Text));
        Some(Self { marker, key, is_mid_word })
    }

    /// The same letter if the translation has it, placed in its word as in the source if possible; else its first letter.
    pub(super) fn position(self, target: &Content) -> Position {
        let mut best = None;
        for (index, piece) in target.pieces().iter().enumerate() {
            let Piece::Text(text) = piece else { continue };
            let mut previous = ' ';
            for (at, character) in text.char_indices() {
                let is_typed =
                    character.is_alphanumeric() && !is_unspaced(character) && !('가'..='힣').contains(&character);
                // Between two capitals, the marker would not be read back as one.
                if is_typed && !(character.is_uppercase() && previous.is_uppercase()) && previous != self.marker {
                    let is_same = character.to_lowercase().eq(self.key.to_lowercase());
                    let rank = (!is_same, previous.is_alphanumeric() != (is_same && self.is_mid_word), index, at);
                    best = Some(best.map_or(rank, |best| rank.min(best)));
                }
                previous = character;
            }
        }
        best.map_or(Position::Appended, |(_, _, index, at)| Position::Before(index, at))
    }
}
