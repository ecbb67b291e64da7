//! Writes a translated sentence back with the source's codes, edges and escapes.

use super::Part;
use super::accelerator::Position;
use super::leaf::{Leaf, is_unnumbered_argument};
use super::token::{Origin, Token};
use crate::{Content, Piece};

#[derive(Default)]
pub(super) struct Writer {
    pub(super) parts: Vec<Part>,
    guards_apostrophes: bool,
    is_in_choice: bool,
}

impl Writer {
    pub(super) fn keep(&mut self, kept: &str) {
        if kept.is_empty() {
            return;
        }
        // In ICU, the French `l'{name}` would quote the brace. The typographic apostrophe is safe everywhere.
        let is_syntax = (kept.starts_with('{') && !kept.starts_with("{{"))
            || (self.is_in_choice && kept.starts_with(['}', '#', '\'']));
        if let Some(Part::Text(text)) = self.parts.last_mut().filter(|_| self.guards_apostrophes && is_syntax)
            && text.ends_with('\'')
        {
            text.pop();
            text.push('’');
        }
        self.parts.push(Part::Kept(kept.to_owned()));
    }

    pub(super) fn leaf(&mut self, leaf: &Leaf, target: Option<&Content>) {
        (self.guards_apostrophes, self.is_in_choice) = (leaf.guards_apostrophes, !leaf.reserved.is_empty());
        let target = target.unwrap_or(&leaf.segment.source);
        leaf.tokens[..leaf.body.start].iter().for_each(|token| self.token(token));
        self.keep(leaf.margins.0);
        let positions = argument_positions(leaf, target);
        let accelerator = leaf.accelerator.map(|accelerator| (accelerator, accelerator.position(target)));
        for (index, piece) in target.pieces().iter().enumerate() {
            match (piece, &accelerator) {
                (Piece::Text(text), Some((accelerator, Position::Before(piece, at)))) if *piece == index => {
                    self.text(leaf, &text[..*at]);
                    self.keep(accelerator.marker.encode_utf8(&mut [0; 4]));
                    self.text(leaf, &text[*at..]);
                }
                (Piece::Text(text), _) => self.text(leaf, text),
                (Piece::Close(number), _) => {
                    let opener = leaf.origins[number - 1];
                    self.token(
                        &leaf.tokens[leaf.tokens[opener].code().and_then(|code| code.partner).unwrap_or(opener)],
                    );
                }
                (Piece::Open(number) | Piece::Code(number), _) => {
                    let token = &leaf.tokens[leaf.origins[number - 1]];
                    match (positions.binary_search(number), token.placeholder()) {
                        (Ok(position), Some((argument, _))) => {
                            self.keep(&format!("%{}${}", position + 1, &argument[1..]))
                        }
                        _ => self.token(token),
                    }
                }
            }
        }
        if let Some((accelerator, Position::Appended)) = accelerator {
            self.keep(&format!("({}{})", accelerator.marker, accelerator.key.to_uppercase()));
        }
        self.keep(leaf.margins.1);
        leaf.tokens[leaf.body.end..].iter().for_each(|token| self.token(token));
    }

    fn token(&mut self, token: &Token) {
        match token {
            Token::Text(text) => self.keep(text),
            Token::Code(code) => match &code.origin {
                Origin::Mark(index) => self.parts.push(Part::Mark(*index)),
                Origin::Placeholder(text, _) => self.keep(text),
            },
        }
    }

    fn text(&mut self, leaf: &Leaf, mut text: &str) {
        while !text.is_empty() {
            let (plain, rest) =
                text.split_at(self.is_in_choice.then(|| text.find(leaf.reserved)).flatten().unwrap_or(text.len()));
            if !plain.is_empty() {
                let mut encoded = String::with_capacity(plain.len());
                leaf.escapes.encode(plain, &mut encoded);
                // Right after a closing quote, an apostrophe would reopen it.
                let follows_quote = matches!(self.parts.last(), Some(Part::Kept(kept)) if kept.ends_with('\''));
                if self.is_in_choice && follows_quote && plain.starts_with('\'') {
                    encoded.replace_range(..1 + usize::from(leaf.escapes.escapes('\'')), "’");
                }
                self.parts.push(Part::Text(encoded));
            }
            text = rest.trim_start_matches(leaf.reserved);
            if text.len() < rest.len() {
                self.keep(&format!("'{}'", &rest[..rest.len() - text.len()]));
            }
        }
    }
}

/// The numbers of the printf arguments, in the source's order, if the translation has them in another.
fn argument_positions(leaf: &Leaf, target: &Content) -> Vec<usize> {
    if !leaf.numbers_arguments {
        return Vec::new();
    }
    let arguments = target.pieces().iter().filter_map(|piece| match *piece {
        Piece::Code(number) if is_unnumbered_argument(&leaf.tokens[leaf.origins[number - 1]]) => Some(number),
        _ => None,
    });
    let mut arguments: Vec<_> = arguments.collect();
    if arguments.is_sorted() {
        arguments.clear();
    }
    arguments.sort_unstable();
    arguments
}
