//! Spells the operators of a content stream, and lists the resources that they name.

use std::fmt::Write;

use foldhash::HashMap;
use kurbo::Affine;
use lopdf::{Document, Object, ObjectId, dictionary};

use crate::objects::add_resource;
use crate::read::{Color, Paint};

pub(super) struct Operators<'a> {
    pub(super) file: &'a mut Document,
    pub(super) content: String,
    /// The object that holds the page's resources.
    holder: ObjectId,
    names: HashMap<ObjectId, String>,
    opacities: HashMap<u64, ObjectId>,
}

/// A number with no more digits than can be seen.
pub(super) fn push_number(content: &mut String, number: f64) {
    let scaled = (number.clamp(-1e9, 1e9) * 10_000.0).round() as i64;
    let (whole, fraction) = (scaled.abs() / 10_000, scaled.abs() % 10_000);
    let _ = write!(content, "{}{whole}", if scaled < 0 { "-" } else { "" });
    if fraction != 0 {
        let _ = write!(content, ".{fraction:04}");
        content.truncate(content.trim_end_matches('0').len());
    }
    content.push(' ');
}

pub(super) fn push_code(content: &mut String, code: u32, bytes: u8) {
    let digit = |at: u32| char::from(b"0123456789ABCDEF"[(code >> (4 * at)) as usize & 15]);
    content.extend((0..2 * u32::from(bytes.clamp(1, 4))).rev().map(digit));
}

impl<'a> Operators<'a> {
    pub(super) fn new(file: &'a mut Document, holder: ObjectId) -> Self {
        Self { file, content: String::new(), holder, names: HashMap::default(), opacities: HashMap::default() }
    }

    pub(super) fn push(&mut self, operands: &[f64], operator: &str) {
        operands.iter().for_each(|operand| push_number(&mut self.content, *operand));
        self.content.extend([operator, "\n"]);
    }

    pub(super) fn name(&mut self, kind: &str, object: ObjectId) {
        let name = self.names.entry(object).or_insert_with(|| add_resource(self.file, self.holder, kind, object));
        self.content.extend(["/", name, " "]);
    }

    fn name_object(&mut self, kind: &str, object: &Object) {
        let id = object.as_reference().unwrap_or_else(|_| self.file.add_object(object.clone()));
        self.name(kind, id);
    }

    /// Starts a text object in a font, at a matrix.
    pub(super) fn begin_text(&mut self, font: ObjectId, size: f64, matrix: Affine) {
        self.push(&[], "BT");
        self.name("Font", font);
        self.push(&[size], "Tf");
        self.push(&matrix.as_coeffs(), "Tm");
    }

    /// Draws something in a paint, for filling and stroking alike, and leaves the state as it was.
    pub(super) fn painted(&mut self, paint: &Paint, draw: impl FnOnce(&mut Self)) {
        if let Some(layer) = paint.layer {
            self.content.push_str("/OC ");
            self.name("Properties", layer);
            self.push(&[], "BDC");
        }
        self.push(&[], "q");
        if paint.alpha < 1.0 {
            let opacity = || self.file.add_object(dictionary! { "ca" => paint.alpha, "CA" => paint.alpha });
            let id = *self.opacities.entry(paint.alpha.to_bits()).or_insert_with(opacity);
            self.name("ExtGState", id);
            self.push(&[], "gs");
        }
        for [grey, rgb, cmyk, space, other] in [["g", "rg", "k", "cs", "scn"], ["G", "RG", "K", "CS", "SCN"]] {
            match &*paint.color {
                Color::Device(parts) if parts[..] == [0.0] => {}
                Color::Device(parts) => self.push(parts, [grey, rgb, cmyk][parts.len().saturating_sub(2)]),
                Color::Special(special, parts) => {
                    self.name_object("ColorSpace", special);
                    self.push(&[], space);
                    self.push(parts, other);
                }
                Color::Pattern(pattern) => {
                    self.content.extend(["/Pattern ", space, " "]);
                    self.name_object("Pattern", pattern);
                    self.push(&[], other);
                }
            }
        }
        draw(self);
        self.push(&[], if paint.layer.is_some() { "Q EMC" } else { "Q" });
    }
}
