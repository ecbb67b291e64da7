//! Code, formulas, symbols and marks: glyphs that move with a translation, and are drawn again as they were.

use hayro_font::CharCode;
use kurbo::{Affine, Point, Rect, Vec2};

use super::letter::{Kind, Letter};
use super::{Line, Sheet};
use crate::read::{Page, Paint};

/// Code or a formula that is longer than this may be wrapped at its spaces.
const WIDEST_KEPT: f64 = 10.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeptKind {
    Code,
    Formula,
    Symbol,
    /// A footnote mark or an index.
    Script,
}

/// Positions are relative to the start of its baseline.
#[derive(Clone)]
pub(crate) struct Kept {
    pub(super) kind: KeptKind,
    pub(super) text: String,
    /// Where it started in its line.
    pub(crate) x0: f64,
    pub(crate) width: f64,
    pub(crate) glyphs: Vec<KeptGlyph>,
    /// The bars of fractions, and underscores.
    pub(crate) rules: Vec<(Rect, Paint)>,
}

#[derive(Clone)]
pub(crate) struct KeptGlyph {
    pub(crate) face: usize,
    pub(crate) code: CharCode,
    pub(crate) matrix: Affine,
    pub(crate) paint: Paint,
}

impl Kept {
    /// `1.` as it stands before right-to-left text.
    pub(crate) fn with_leading_stop(&self) -> Option<Self> {
        let mut turned = self.text.ends_with('.').then(|| self.clone())?;
        let (stop, number) = turned.glyphs.split_last_mut()?;
        let length = stop.matrix.translation().x;
        stop.matrix = stop.matrix.then_translate(Vec2::new(-length, 0.0));
        number
            .iter_mut()
            .for_each(|glyph| glyph.matrix = glyph.matrix.then_translate(Vec2::new(self.width - length, 0.0)));
        Some(turned)
    }

    pub(super) fn new(letters: &[&Letter], line: &Line, sheet: &Sheet, page: &Page) -> Self {
        let start = Point::new(letters.iter().map(|letter| letter.x0).fold(f64::INFINITY, f64::min), line.y);
        let glyph = |letter: &&Letter| {
            let glyph = &page.glyphs[letter.glyph];
            let show = &page.shows[glyph.show as usize];
            let matrix = (sheet.frame * show.matrix).with_translation(sheet.frame * glyph.origin - start);
            KeptGlyph { face: show.face, code: glyph.code, matrix, paint: show.paint.clone() }
        };
        let has = |kind| letters.iter().any(|letter| letter.kind == kind);
        let kinds =
            [(Kind::Formula, KeptKind::Formula), (Kind::Code, KeptKind::Code), (Kind::Symbol, KeptKind::Symbol)];
        let end = letters.iter().map(|letter| letter.x1).fold(start.x, f64::max);
        let bars = line.bands.iter().filter(|bar| bar.is_literal && (start.x..end).contains(&bar.rect.center().x));
        let spelled = letters
            .iter()
            .enumerate()
            .flat_map(|(at, letter)| [if at > 0 && letter.is_spaced { " " } else { "" }, &letter.text]);
        Self {
            kind: kinds.into_iter().find(|(kind, _)| has(*kind)).map_or(KeptKind::Script, |(_, kind)| kind),
            text: spelled.collect(),
            x0: start.x,
            width: end - start.x,
            glyphs: letters.iter().map(glyph).collect(),
            rules: bars.map(|bar| (bar.rect - Vec2::new(start.x, start.y), bar.paint.clone())).collect(),
        }
    }
}

/// How many letters from the start stay as drawn. A formula takes in the digits and signs between its symbols.
pub(super) fn kept_length(letters: &[(&Letter, bool)], em: f64) -> usize {
    let (first, mut length, mut depth) = (letters[0].0, 0, 0);
    for (at, (letter, is_spaced)) in letters.iter().enumerate() {
        let is_formula = first.kind == Kind::Formula;
        let is_sign =
            letter.kind == Kind::Text && (letter.first().is_ascii_digit() || "=+-−/()[],".contains(letter.first()));
        let is_same = letter.link == first.link
            && (!is_spaced || ((letter.kind == first.kind || is_formula) && first.kind != Kind::Script));
        if at > 0 && (!is_same || (*is_spaced && (letter.x0 - first.x0).abs() > WIDEST_KEPT * em)) {
            break;
        }
        if letter.kind == Kind::Text && !(is_formula && is_sign) {
            break;
        }
        let was_open = depth > 0;
        depth += i32::from("([".contains(letter.first())) - i32::from(")]".contains(letter.first()));
        if letter.kind != Kind::Text || (depth == 0 && (was_open || letter.first().is_ascii_digit())) {
            length = at + 1;
        }
    }
    length
}
