//! Writes a passage for the model, with a mask for each placeholder, and reads the model's answer back.

use std::ops::Range;

use tolka_text::{CodeKind, Issue, IssueCode, Segment};

use super::flat::Atom;

/// How many ways there are to mask a placeholder. Where a model loses one, it often keeps the next.
pub(super) const STYLES: usize = 4;

/// Numbers that models copy and do not spell out, and that take the general plural form in most languages.
const SAMPLE_NUMBERS: [u16; 12] = [37, 58, 46, 29, 67, 85, 39, 76, 48, 57, 96, 28];

/// An atom of a translation, and the byte of the model's answer that it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Written {
    pub(super) atom: Atom,
    pub(super) origin: usize,
}

impl Written {
    pub(super) fn with(self, character: char) -> Self {
        Self { atom: Atom::Char(character), ..self }
    }
}

pub(super) struct Masked {
    pub(super) text: String,
    /// The atom behind each byte of the text.
    origins: Vec<usize>,
    masks: Vec<Mask>,
}

struct Mask {
    text: String,
    /// One code, or several with only signs between them, as in `%d/%d`.
    atoms: Vec<Atom>,
    may_be_lost: bool,
}

impl Masked {
    /// The codes among `atoms` are those of `segment`.
    pub(super) fn new(atoms: &[Atom], segment: &Segment, style: usize) -> Self {
        let mut masked = Self { text: String::with_capacity(atoms.len()), origins: Vec::new(), masks: Vec::new() };
        let mut at = 0;
        while let Some(&atom) = atoms.get(at) {
            let mut length = 1;
            match atom {
                Atom::Char(_) if atom.is_space() && masked.text.ends_with(' ') => {}
                Atom::Char(character) => masked.text.extend(simplified(character)),
                Atom::Code(number) => {
                    length = cluster(&atoms[at..]);
                    let is_by_digit = [at.wrapping_sub(1), at + length]
                        .iter()
                        .any(|&near| atoms.get(near).is_some_and(|near| near.is(|digit| digit.is_ascii_digit())));
                    let code = segment.code(number).filter(|_| length == 1);
                    let kind = code.map_or(CodeKind::Word, |code| code.kind);
                    let text = masked.choose(segment, kind, if is_by_digit { 1 } else { style }, is_by_digit);
                    masked.text.push_str(&text);
                    // "One file" will do, but only when no mask has survived.
                    let may_be_lost = code.is_some_and(|code| code.optional) && style + 1 == STYLES;
                    masked.masks.push(Mask { text, atoms: atoms[at..at + length].to_vec(), may_be_lost });
                }
            }
            masked.origins.resize(masked.text.len(), at);
            at += length;
        }
        masked
    }

    /// A mask that neither the text nor another mask could be taken for.
    fn choose(&self, segment: &Segment, kind: CodeKind, style: usize, needs_brackets: bool) -> String {
        let is_free = |text: &String| {
            self.masks.iter().all(|mask| !mask.text.contains(text.as_str()) && digits(&mask.text) != digits(text))
                && segment.source.texts().all(|source| occurrences(source, text).next().is_none())
        };
        let example = segment.plural.as_ref().filter(|_| kind == CodeKind::Count).map(|form| form.example.clone());
        let numbers = || SAMPLE_NUMBERS.iter().cycle().skip(5 * style).take(SAMPLE_NUMBERS.len()).map(u16::to_string);
        let sample = match (kind, style) {
            _ if needs_brackets => None,
            (CodeKind::Count, 0 | 1 | 3) if example.as_ref().is_some_and(is_free) => example,
            (CodeKind::Count | CodeKind::Number, 0 | 2) | (CodeKind::Word, 3) => numbers().find(is_free),
            _ => None,
        };
        let labelled = (1..).map(|number| match style {
            0 => format!("X{number}"),
            1 => format!("[{number}]"),
            _ => format!("__{number}__"),
        });
        sample.into_iter().chain(labelled).find(is_free).unwrap_or_default()
    }

    /// The atoms of the passage that these bytes of the text stand for.
    pub(super) fn atoms_of(&self, bytes: &Range<usize>) -> Range<usize> {
        match self.origins.get(bytes.clone()) {
            Some([first, .., last] | [first @ last]) => *first..last + 1,
            _ => 0..0,
        }
    }

    /// The answer, with the placeholders in place of their masks.
    pub(super) fn restore(&self, answer: &str) -> Result<Vec<Written>, Issue> {
        let mut found: Vec<(Range<usize>, &Mask)> = Vec::new();
        for mask in &self.masks {
            let mut places = occurrences(answer, &mask.text);
            match (places.next(), places.next()) {
                (Some(place), None) => found.push((place, mask)),
                (None, _) if mask.may_be_lost => {}
                (None, _) => return Err(Issue::new(IssueCode::CodeLost, "the model lost a placeholder")),
                (Some(_), Some(_)) => return Err(Issue::new(IssueCode::CodeAdded, "the model repeated a placeholder")),
            }
        }
        let mut written = Vec::with_capacity(answer.len());
        for (origin, character) in answer.char_indices() {
            match found.iter().find(|(place, _)| place.contains(&origin)) {
                Some((place, _)) if place.start < origin => {}
                Some((_, mask)) => written.extend(mask.atoms.iter().map(|&atom| Written { atom, origin })),
                None => written.push(Written { atom: Atom::Char(character), origin }),
            }
        }
        if !self.masks.is_empty() && self.has_remains(&written) {
            return Err(Issue::new(IssueCode::LeakedMask, "the model left part of a placeholder's mask in the text"));
        }
        Ok(written)
    }

    /// Whether the answer has more digits, brackets or underscores than the passage has outside its masks.
    fn has_remains(&self, written: &[Written]) -> bool {
        let tests: [fn(char) -> bool; 2] = [|digit| digit.is_ascii_digit(), |sign| "[]_".contains(sign)];
        tests.into_iter().any(|test| {
            let masked: usize = self.masks.iter().map(|mask| mask.text.matches(test).count()).sum();
            let restored = self.masks.iter().flat_map(|mask| &mask.atoms).filter(|atom| atom.is(test)).count();
            let allowed = self.text.matches(test).count() - masked + restored;
            written.iter().filter(|written| written.atom.is(test)).count() > allowed
        })
    }
}

/// What the model reads for a character. It was trained on plain quotes and spaces.
pub(super) fn simplified(character: char) -> Option<char> {
    match character {
        '“' | '”' | '„' | '«' | '»' => Some('"'),
        '‘' | '’' | '‚' => Some('\''),
        '\u{2010}' | '\u{2011}' => Some('-'),
        '\u{AD}' | '\u{200B}' | '\u{2060}' | '\u{FEFF}' => None,
        _ if character.is_whitespace() => Some(' '),
        _ => Some(character),
    }
}

/// The length of the run of codes that `atoms` starts with.
fn cluster(atoms: &[Atom]) -> usize {
    let run = atoms.iter().take_while(|atom| atom.is_code() || atom.is_one_of("/:.-_x×@#+\u{200D}"));
    run.enumerate().filter(|(_, atom)| atom.is_code()).last().map_or(1, |(at, _)| at + 1)
}

fn digits(text: &str) -> &str {
    text.trim_matches(|character: char| !character.is_ascii_digit())
}

/// Where a mask stands whole in a text: not as part of a longer number, and with either decimal sign.
fn occurrences<'a>(text: &'a str, mask: &'a str) -> impl Iterator<Item = Range<usize>> {
    let is_digit = |character: char| character.is_ascii_digit();
    let is_same = |(found, wanted): (&u8, u8)| *found == wanted || (*found == b',' && wanted == b'.');
    let windows = text.as_bytes().windows(mask.len().max(1)).enumerate();
    let places = windows.filter(move |(_, window)| window.iter().zip(mask.bytes()).all(is_same));
    places.map(|(at, _)| at..at + mask.len()).filter(move |place| {
        let continues_before = mask.starts_with(is_digit) && text[..place.start].ends_with(is_digit);
        let continues_after = mask.ends_with(is_digit) && text[place.end..].starts_with(is_digit);
        !continues_before && !continues_after
    })
}
