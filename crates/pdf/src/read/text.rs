//! The operators that position and show text.

use hayro_syntax::object::Object as Operand;
use kurbo::{Affine, Point, Vec2};

use super::interpreter::{Interpreter, damaged};
use super::{Glyph, Operation, Show};
use crate::Result;

const MOST_GLYPHS_ON_A_PAGE: usize = 150_000;
const SMALLEST_SIZE: f64 = 1.0;

#[derive(Clone, Copy)]
pub(super) struct TextState {
    pub(super) font: Option<usize>,
    pub(super) size: f64,
    matrix: Affine,
    line: Affine,
    character_spacing: f64,
    word_spacing: f64,
    stretch: f64,
    leading: f64,
    rise: f64,
    mode: u8,
}

impl Default for TextState {
    fn default() -> Self {
        let (matrix, line) = (Affine::IDENTITY, Affine::IDENTITY);
        let (character_spacing, word_spacing) = (0.0, 0.0);
        Self {
            font: None,
            size: 0.0,
            matrix,
            line,
            character_spacing,
            word_spacing,
            stretch: 1.0,
            leading: 0.0,
            rise: 0.0,
            mode: 0,
        }
    }
}

impl TextState {
    pub(super) fn apply(&mut self, operator: &[u8], numbers: &[f64]) {
        match (operator, numbers) {
            (b"BT", _) => self.start_line(Affine::IDENTITY),
            (b"Tm", &[.., a, b, c, d, e, f]) => self.start_line(Affine::new([a, b, c, d, e, f])),
            (b"Td", &[.., x, y]) => self.start_line(self.line.pre_translate(Vec2::new(x, y))),
            (b"TD", &[.., _, y]) => {
                self.leading = -y;
                self.apply(b"Td", numbers);
            }
            (b"T*" | b"'", _) => self.apply(b"Td", &[0.0, -self.leading]),
            (b"\"", &[word, character]) => {
                (self.word_spacing, self.character_spacing) = (word, character);
                self.apply(b"T*", &[]);
            }
            (b"Tc", &[.., spacing]) => self.character_spacing = spacing,
            (b"Tw", &[.., spacing]) => self.word_spacing = spacing,
            (b"Tz", &[.., percent]) => self.stretch = percent / 100.0,
            (b"TL", &[.., leading]) => self.leading = leading,
            (b"Ts", &[.., rise]) => self.rise = rise,
            (b"Tr", &[.., mode]) => self.mode = mode as u8,
            _ => {}
        }
    }

    fn start_line(&mut self, matrix: Affine) {
        (self.matrix, self.line) = (matrix, matrix);
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn show(&mut self, operation: Operation, operator: &[u8], shown: &Operand) -> Result<()> {
        let (state, text) = (&self.state, self.state.text);
        let Some(face) = text.font else { return Err(damaged("a font is missing")) };
        let decoder = &mut self.shared.decoders.all[face];
        let start = state.matrix * text.matrix * Affine::translate((0.0, text.rise));
        let matrix =
            (start * Affine::scale_non_uniform(text.size * text.stretch, text.size)).with_translation(Vec2::ZERO);
        let [a, b, c, d, ..] = matrix.as_coeffs();
        let (along, upward) = (Vec2::new(a, b), Vec2::new(c, d));
        let height = along.cross(upward) / along.hypot();
        let size = if decoder.is_drawn { height.abs() * decoder.scale } else { height };
        let paint = state.paint(text.mode == 1);
        let is_visible = text.mode < 3 && paint.alpha > 0.0 && !state.is_hidden;
        let is_legible = is_visible && size >= SMALLEST_SIZE && matrix.is_finite() && decoder.font.is_horizontal();

        let (glyphs, show) = (&mut self.page.glyphs, self.page.shows.len() as u32);
        // The distance from the start, in font sizes.
        let (first, mut travelled, mut kerning) = (glyphs.len(), 0.0, 0.0);
        let mut step = |item: &Operand| match item {
            Operand::Number(number) => {
                kerning += number.as_f64();
                travelled -= number.as_f64() / 1000.0;
            }
            Operand::String(string) => {
                let (bytes, mut at) = (string.as_bytes(), 0);
                while at < bytes.len() && glyphs.len() <= MOST_GLYPHS_ON_A_PAGE {
                    let code = decoder.font.read_code(bytes, at);
                    at += usize::from(code.len.max(1));
                    let (letters, width) = decoder.decode(code);
                    let is_space = code.len == 1 && code.value == 32;
                    let spacing = text.character_spacing + if is_space { text.word_spacing } else { 0.0 };
                    let advance = width + if text.size == 0.0 { 0.0 } else { spacing / text.size };
                    let origin = start * Point::ZERO + along * travelled;
                    let centre = origin + along * (width / 2.0) + upward * 0.3;
                    glyphs.push(Glyph {
                        origin,
                        width: (width * along.hypot()) as f32,
                        text: letters,
                        code,
                        show,
                        kerning: std::mem::take(&mut kerning) as f32,
                        advance: (-1000.0 * advance) as f32,
                        is_legible: is_legible && state.clip.contains(centre),
                    });
                    travelled += advance;
                }
            }
            _ => {}
        };
        match shown {
            Operand::Array(items) => items.iter::<Operand>().for_each(|item| step(&item)),
            string => step(string),
        }
        if glyphs.len() > MOST_GLYPHS_ON_A_PAGE {
            return Err(damaged("it has too many glyphs"));
        }
        if glyphs.len() > first {
            let prelude = match operator {
                b"'" => "T* ".into(),
                b"\"" => format!("{} Tw {} Tc T* ", text.word_spacing, text.character_spacing).into(),
                _ => Box::default(),
            };
            self.page.shows.push(Show {
                operation,
                prelude,
                glyphs: first..glyphs.len(),
                last_kerning: kerning as f32,
                face,
                matrix,
                size,
                degrees: (along.atan2().to_degrees().round() as i16).rem_euclid(360),
                paint,
                is_thickened: text.mode == 2,
                is_clip: text.mode > 3,
                is_slanted: along.dot(upward).abs() > 0.1 * along.hypot() * upward.hypot(),
            });
        }
        self.state.text.matrix = text.matrix.pre_translate(Vec2::new(travelled * text.size * text.stretch, 0.0));
        Ok(())
    }
}
