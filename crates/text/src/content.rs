//! The content of a segment, and its form on the wire: `Hello <x1/>, read <g2>the guide</g2>`.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use crate::ByteSet;
use crate::words::{WordCounter, has_words};

/// What text cannot hold as it is on the wire.
const RESERVED: ByteSet = ByteSet::of(b"<>&");

/// Codes are numbered from 1, in the order of the source.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    /// The start of a paired code, such as bold or a link.
    Open(usize),
    Close(usize),
    /// A standalone code, such as a placeholder or a footnote mark.
    Code(usize),
}

/// A source text or a translation. No text piece is empty or follows another.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "String")]
pub struct Content {
    pieces: Vec<Piece>,
}

impl Content {
    #[inline]
    pub fn from_text(text: &str) -> Self {
        Self::from_string(text.to_owned())
    }

    #[inline]
    fn from_string(text: String) -> Self {
        Self { pieces: if text.is_empty() { Vec::new() } else { vec![Piece::Text(text)] } }
    }

    /// Reads the wire form. A `<` or `&` that starts no code or entity is text, so this cannot fail;
    /// the checks find codes that are lost or unknown.
    pub fn from_wire(wire: &str) -> Self {
        let mut content = Self::default();
        let mut rest = wire;
        while let Some(at) = RESERVED.find(rest.as_bytes()) {
            content.push_text(&rest[..at]);
            let (piece, after) = get_code(&rest[at..])
                .or_else(|| get_entity(&rest[at..]))
                .unwrap_or_else(|| (Piece::Text(rest[at..=at].to_owned()), &rest[at + 1..]));
            content.push(piece);
            rest = after;
        }
        content.push_text(rest);
        content
    }

    pub fn to_wire(&self) -> String {
        self.wire().into_owned()
    }

    fn wire(&self) -> Cow<'_, str> {
        if let [Piece::Text(text)] = self.pieces()
            && !RESERVED.is_in(text)
        {
            return text.into();
        }
        let mut wire = String::with_capacity(self.texts().map(str::len).sum::<usize>() + 6 * (self.pieces.len() / 2));
        // Writing to a string cannot fail.
        let _ = write!(wire, "{self}");
        wire.into()
    }

    #[inline]
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    #[inline]
    pub fn push(&mut self, piece: Piece) {
        match (piece, self.pieces.last_mut()) {
            (Piece::Text(text), Some(Piece::Text(last))) => last.push_str(&text),
            (Piece::Text(text), _) if text.is_empty() => {}
            (piece, None) => self.pieces = vec![piece],
            (piece, _) => self.pieces.push(piece),
        }
    }

    pub fn push_text(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            // Most contents are one piece, and a vector would start with room for four.
            None => self.pieces = vec![Piece::Text(text.to_owned())],
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
    }

    /// The same text with other numbers on its codes.
    pub fn renumbered(&self, new_number: impl Fn(usize) -> usize) -> Self {
        let renumber = |piece: &Piece| match *piece {
            Piece::Open(number) => Piece::Open(new_number(number)),
            Piece::Close(number) => Piece::Close(new_number(number)),
            Piece::Code(number) => Piece::Code(new_number(number)),
            Piece::Text(_) => piece.clone(),
        };
        Self { pieces: self.pieces.iter().map(renumber).collect() }
    }

    /// The text pieces, in order.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// The text without its codes.
    pub fn plain(&self) -> String {
        if let [Piece::Text(text)] = self.pieces() { text.clone() } else { self.texts().collect() }
    }

    /// The text, with a space for each standalone code so that the words beside it stay apart.
    #[inline]
    pub(crate) fn spaced(&self) -> Cow<'_, str> {
        match self.pieces() {
            [Piece::Text(text)] => Cow::Borrowed(text),
            pieces => Cow::Owned(String::from_iter(pieces.iter().map(|piece| match piece {
                Piece::Text(text) => text.as_str(),
                Piece::Code(_) => " ",
                Piece::Open(_) | Piece::Close(_) => "",
            }))),
        }
    }

    pub fn has_words(&self) -> bool {
        self.texts().any(has_words)
    }

    pub fn words(&self) -> usize {
        let mut counter = WordCounter::default();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => counter.feed(text),
                Piece::Code(_) => counter.feed(" "),
                Piece::Open(_) | Piece::Close(_) => {}
            }
        }
        counter.words
    }
}

fn get_code(text: &str) -> Option<(Piece, &str)> {
    let numbered = |prefix: &str, suffix: &str| {
        let rest = text.strip_prefix(prefix)?;
        let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        Some((digits.parse().ok()?, rest.strip_prefix(' ').unwrap_or(rest).strip_prefix(suffix)?))
    };
    (numbered("<x", "/>").map(|(number, rest)| (Piece::Code(number), rest)))
        .or_else(|| numbered("<g", ">").map(|(number, rest)| (Piece::Open(number), rest)))
        .or_else(|| numbered("</g", ">").map(|(number, rest)| (Piece::Close(number), rest)))
}

fn get_entity(text: &str) -> Option<(Piece, &str)> {
    let end = text.strip_prefix('&')?.bytes().take(10).position(|byte| byte == b';')? + 1;
    let character = match &text[1..end] {
        "lt" => '<',
        "gt" => '>',
        "amp" => '&',
        "quot" => '"',
        "apos" => '\'',
        name => match name.strip_prefix("#x") {
            Some(hex) => char::from_u32(u32::from_str_radix(hex, 16).ok()?)?,
            None => char::from_u32(name.strip_prefix('#')?.parse().ok()?)?,
        },
    };
    Some((Piece::Text(character.into()), &text[end + 1..]))
}

impl fmt::Display for Piece {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open(number) => write!(formatter, "<g{number}>"),
            Self::Close(number) => write!(formatter, "</g{number}>"),
            Self::Code(number) => write!(formatter, "<x{number}/>"),
            Self::Text(text) => {
                let mut rest = text.as_str();
                while let Some(at) = RESERVED.find(rest.as_bytes()) {
                    formatter.write_str(&rest[..at])?;
                    formatter.write_str(match rest.as_bytes()[at] {
                        b'<' => "&lt;",
                        b'>' => "&gt;",
                        _ => "&amp;",
                    })?;
                    rest = &rest[at + 1..];
                }
                formatter.write_str(rest)
            }
        }
    }
}

impl fmt::Display for Content {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces.iter().try_for_each(|piece| piece.fmt(formatter))
    }
}

impl FromIterator<Piece> for Content {
    fn from_iter<I: IntoIterator<Item = Piece>>(pieces: I) -> Self {
        let mut content = Self::default();
        pieces.into_iter().for_each(|piece| content.push(piece));
        content
    }
}

impl From<String> for Content {
    fn from(wire: String) -> Self {
        if RESERVED.is_in(&wire) { Self::from_wire(&wire) } else { Self::from_string(wire) }
    }
}

impl Serialize for Content {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.wire())
    }
}

impl From<Content> for String {
    fn from(content: Content) -> Self {
        content.to_wire()
    }
}
