//! A glyph as part of a line, and whether it is language, code or mathematics.

use std::rc::Rc;

use kurbo::Affine;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Line;
use crate::read::{Face, Look, Page};

/// A document with this share of its letters in fixed width is typed that way, rather than full of code.
const TYPEWRITTEN_SHARE: f64 = 0.8;

/// Accents that TeX draws by themselves over or under a letter, and the combining marks that they stand for.
const ACCENTS: [(&str, char); 11] = [
    ("`", '\u{300}'),
    ("´", '\u{301}'),
    ("ˆ", '\u{302}'),
    ("˜", '\u{303}'),
    ("¯", '\u{304}'),
    ("˘", '\u{306}'),
    ("¨", '\u{308}'),
    ("˚", '\u{30A}'),
    ("˝", '\u{30B}'),
    ("ˇ", '\u{30C}'),
    ("¸", '\u{327}'),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Code,
    Formula,
    /// A picture, or a glyph of unknown meaning.
    Symbol,
    /// Raised or lowered.
    Script,
}

#[derive(Clone)]
pub(crate) struct Letter {
    pub(crate) glyph: usize,
    pub(crate) x0: f64,
    pub(crate) x1: f64,
    pub(super) y: f64,
    pub(super) size: f64,
    pub(super) text: Rc<str>,
    pub(super) kind: Kind,
    pub(super) look: Look,
    /// A word starts here.
    pub(super) is_spaced: bool,
    pub(super) link: Option<u32>,
    /// Indices into its line's bands: an underline or a strike, and a highlight.
    pub(super) bands: [Option<u16>; 2],
}

impl Letter {
    pub(super) fn first(&self) -> char {
        self.text.chars().next().unwrap_or('\u{200B}')
    }

    pub(super) fn centre(&self) -> f64 {
        self.x0.midpoint(self.x1)
    }

    pub(super) fn is_alphabetic(&self) -> bool {
        self.kind == Kind::Text && self.first().is_alphabetic()
    }

    /// Part of a leader or a blank, if there are many in a row.
    pub(super) fn is_filler(&self) -> bool {
        "._·…".contains(self.first())
    }

    pub(super) fn is_right_to_left(&self) -> bool {
        matches!(self.first(), '\u{590}'..='\u{8FF}') && !self.first().is_numeric()
    }

    fn take_accent(&mut self, accent: &mut Self) {
        let mark = ACCENTS.iter().find(|(alone, _)| **alone == *accent.text);
        if let Some((_, mark)) = mark.filter(|_| self.is_alphabetic() && (self.x0..self.x1).contains(&accent.centre()))
        {
            self.text = self.text.replace('ı', "i").chars().chain([*mark]).nfc().collect::<String>().into();
            self.is_spaced |= accent.is_spaced;
            *accent = Self { glyph: accent.glyph, text: "".into(), is_spaced: false, ..self.clone() };
        }
    }
}

pub(super) struct Lettering<'a> {
    faces: &'a [Face],
    is_monospaced: Vec<bool>,
    is_typewritten: bool,
}

impl<'a> Lettering<'a> {
    pub(super) fn new(pages: &[Page], faces: &'a [Face]) -> Self {
        let is_monospaced: Vec<_> = faces.iter().map(Face::is_monospaced).collect();
        let mut counts = [0.0; 2];
        for show in pages.iter().flat_map(|page| &page.shows) {
            counts[usize::from(is_monospaced[show.face])] += show.glyphs.len() as f64;
        }
        Self { faces, is_monospaced, is_typewritten: counts[1] > TYPEWRITTEN_SHARE * (counts[0] + counts[1]) }
    }

    /// The glyphs other than spaces, in the order of drawing.
    pub(super) fn letters(&self, page: &Page, glyphs: &[usize], frame: Affine) -> Vec<Letter> {
        let (mut letters, mut is_spaced) = (Vec::<Letter>::with_capacity(glyphs.len()), false);
        for &index in glyphs {
            let glyph = &page.glyphs[index];
            if glyph.is_blank() {
                is_spaced = true;
                continue;
            }
            let (show, origin) = (&page.shows[glyph.show as usize], frame * glyph.origin);
            let face = &self.faces[show.face];
            let kind = match glyph.text.chars().next().unwrap_or(' ') {
                _ if face.is_math => Kind::Formula,
                '\u{2200}'..='\u{22FF}' | '\u{1D400}'..='\u{1D7FF}' => Kind::Formula,
                _ if face.is_pictorial || face.is_scrambled() => Kind::Symbol,
                '\u{2190}'..='\u{2BFF}' | '\u{E000}'..='\u{F8FF}' | '\u{FFFC}'..='\u{1FFFF}' | '\u{F0000}'.. => {
                    Kind::Symbol
                }
                _ if self.is_monospaced[show.face] => Kind::Code,
                _ => Kind::Text,
            };
            let Look { is_serif, is_bold, is_italic } = face.look;
            let mut letter = Letter {
                glyph: index,
                x0: origin.x,
                x1: origin.x + f64::from(glyph.width),
                y: origin.y,
                size: show.size,
                text: glyph.text.clone(),
                kind: letters.last().filter(|_| glyph.text.is_empty()).map_or(kind, |head| head.kind),
                look: Look { is_serif, is_bold: is_bold || show.is_thickened, is_italic: is_italic || show.is_slanted },
                is_spaced: std::mem::take(&mut is_spaced),
                link: None,
                bands: [None; 2],
            };
            if let Some(last) = letters.last_mut().filter(|last| letter.x0 < last.x1 - 0.15 * last.size)
                && (last.y - letter.y).abs() < 0.5 * last.size
            {
                letter.take_accent(last);
                last.take_accent(&mut letter);
            }
            // A vowel mark lies above or below its line, and takes no room in it.
            let is_mark = glyph.text.chars().next().is_some_and(is_combining_mark) && glyph.width == 0.0;
            if let Some(last) = letters.last().filter(|last| is_mark && (last.x1 - letter.x0).abs() < last.size) {
                (letter.x0, letter.x1, letter.y) = (last.x1, last.x1, last.y);
            }
            letters.push(letter);
        }
        letters
    }

    /// Settles what only the whole line can tell.
    pub(super) fn classify(&self, line: &mut Line) {
        let is_program = || line.letters.iter().any(|letter| "{}=\\".contains(letter.first()));
        if self.is_typewritten && !is_program() {
            line.letters
                .iter_mut()
                .filter(|letter| letter.kind == Kind::Code)
                .for_each(|letter| letter.kind = Kind::Text);
        }
        let (size, y) = (line.size, line.y);
        let is_script = |letter: &Letter| letter.size < 0.88 * size && (letter.y - y).abs() > 0.08 * size;
        for run in
            line.letters.chunk_by_mut(|one, next| is_script(one) == is_script(next)).filter(|run| is_script(&run[0]))
        {
            let text: String = run.iter().map(|letter| &*letter.text).collect();
            // The ending of an ordinal is language, and so are a few words in smaller type.
            if !["st", "nd", "rd", "th"].contains(&text.as_str())
                && run.iter().filter(|letter| letter.is_alphabetic()).count() < 6
            {
                run.iter_mut().for_each(|letter| letter.kind = Kind::Script);
            }
        }
    }
}
