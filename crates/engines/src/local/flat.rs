//! A segment as the model meets it: a row of atoms to translate, and marks that are taken off and put back.

use tolka_text::{CodeKind, Content, Piece, Segment};

/// A line this long that stops in mid-sentence was wrapped by hand, and its break is no boundary.
const SHORTEST_WRAPPED_LINE: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    Char(char),
    /// A placeholder or a break.
    Code(usize),
}

impl Atom {
    pub(super) fn is(self, test: impl Fn(char) -> bool) -> bool {
        matches!(self, Self::Char(character) if test(character))
    }

    pub(super) fn is_one_of(self, characters: &str) -> bool {
        self.is(|character| characters.contains(character))
    }

    pub(super) fn is_space(self) -> bool {
        self.is(char::is_whitespace)
    }

    pub(super) fn is_letter(self) -> bool {
        self.is(char::is_alphabetic)
    }

    pub(super) fn is_code(self) -> bool {
        matches!(self, Self::Code(_))
    }

    /// Whether it is neither a space nor punctuation.
    pub(super) fn is_substance(self) -> bool {
        self.is_code() || self.is(|character| character.is_alphanumeric() || is_combining(character))
    }
}

fn is_combining(character: char) -> bool {
    !character.is_ascii() && unicode_normalization::char::is_combining_mark(character)
}

/// One end of a pair, an anchor or a wrapped line's break, which stands before the atom `at`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) at: usize,
    pub(super) piece: Piece,
}

#[derive(Debug, Default)]
pub(super) struct Flat {
    pub(super) atoms: Vec<Atom>,
    /// In order.
    pub(super) marks: Vec<Mark>,
}

impl Flat {
    pub(super) fn new(segment: &Segment) -> Self {
        let mut flat = Self::default();
        let mut line_start = 0;
        let pieces = segment.source.pieces();
        for (index, piece) in pieces.iter().enumerate() {
            let at = flat.atoms.len();
            match (piece, kind(segment, piece)) {
                (Piece::Text(text), _) => flat.atoms.extend(text.chars().map(Atom::Char)),
                (&Piece::Code(number), Some(CodeKind::Break)) => {
                    let is_newline = segment.code(number).is_some_and(|code| code.label.trim_matches(' ') == "\n");
                    if is_newline && is_wrapped(&flat.atoms[line_start..], pieces.get(index + 1)) {
                        flat.marks.push(Mark { at, piece: piece.clone() });
                        flat.atoms.push(Atom::Char(' '));
                    } else {
                        flat.atoms.push(Atom::Code(number));
                    }
                    line_start = flat.atoms.len();
                }
                (&Piece::Code(number), Some(kind)) if kind.is_grammatical() => flat.atoms.push(Atom::Code(number)),
                _ => flat.marks.push(Mark { at, piece: piece.clone() }),
            }
        }
        flat
    }

    pub(super) fn to_content(&self, segment: &Segment) -> Content {
        let mut content = Content::default();
        let mut done = 0;
        for mark in &self.marks {
            push_atoms(&mut content, &self.atoms[done..mark.at.max(done)]);
            done = mark.at.max(done);
            content.push(mark.piece.clone());
            // A wrapped line's break takes the place of a space.
            let is_break = kind(segment, &mark.piece) == Some(CodeKind::Break);
            done += usize::from(is_break && self.atoms.get(done).is_some_and(|atom| atom.is_space()));
        }
        push_atoms(&mut content, &self.atoms[done..]);
        content
    }
}

/// The kind of a standalone code.
pub(super) fn kind(segment: &Segment, piece: &Piece) -> Option<CodeKind> {
    let Piece::Code(number) = *piece else { return None };
    segment.code(number).map(|code| code.kind)
}

pub(super) fn push_atoms(content: &mut Content, atoms: &[Atom]) {
    for &atom in atoms {
        match atom {
            Atom::Char(character) => content.push_text(character.encode_utf8(&mut [0; 4])),
            Atom::Code(number) => content.push(Piece::Code(number)),
        }
    }
}

fn is_wrapped(line: &[Atom], next: Option<&Piece>) -> bool {
    line.len() >= SHORTEST_WRAPPED_LINE
        && line.last().is_some_and(|last| last.is(|last| last.is_lowercase() || last == ','))
        && matches!(next, Some(Piece::Text(text)) if text.starts_with(char::is_lowercase))
}

/// A spelling by which two words compare equal in any letter case.
pub(super) fn folded(word: &[Atom]) -> String {
    let mut text = String::with_capacity(word.len());
    for &atom in word {
        match atom {
            Atom::Char(character) => text.extend(character.to_lowercase()),
            Atom::Code(number) => text.push_str(&Piece::Code(number).to_string()),
        }
    }
    text
}
