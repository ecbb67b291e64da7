//! What a font looks like, judged by its name, its descriptor and the glyphs that the document uses.

use kurbo::{BezPath, Point, Shape};
use lopdf::{Dictionary, Document, ObjectId};

use crate::objects::Objects;

const BOLD: [&str; 11] = ["bold", "black", "heavy", "demi", "l-medi", "cmbx", "cmb10", "cmssbx", "sfbx", "sfsx", "-bd"];
const ITALIC: [&str; 9] = ["ital", "obli", "-it", "boldit", "cmti", "cmsl", "bxti", "sfti", "sfsl"];
const FIXED: [&str; 9] =
    ["courier", "consol", "menlo", "monaco", "cmtt", "sftt", "typewriter", "nimbusmon", "sourcecode"];
const MATH: [&str; 12] =
    ["math", "cmmi", "cmsy", "cmbsy", "cmex", "msam", "msbm", "txmi", "txsy", "pxmi", "mtmi", "mtextra"];
const PICTORIAL: [&str; 6] = ["wingding", "webding", "dingbat", "awesome", "icons", "emoji"];
const SANS: [&str; 7] = ["sans", "arial", "helvet", "gothic", "calibri", "cmss", "sfss"];
const SERIF: [&str; 20] = [
    "serif",
    "times",
    "nimbusrom",
    "lmroman",
    "georgia",
    "garamond",
    "cambria",
    "palatino",
    "palladio",
    "minion",
    "baskerville",
    "caslon",
    "antiqua",
    "libertin",
    "mincho",
    "song",
    "simsun",
    "cmti",
    "sfti",
    "cmsl",
];

/// Letters whose lower part is nothing but stems, and how many.
const STEMS: [(&str, f64); 8] =
    [("n", 2.0), ("h", 2.0), ("r", 1.0), ("i", 1.0), ("m", 3.0), ("T", 1.0), ("H", 2.0), ("I", 1.0)];
/// In thousandths of the size. Regular weights have about 85, and bold ones 135.
const THINNEST_BOLD_STEM: f64 = 120.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Look {
    pub(crate) is_serif: bool,
    pub(crate) is_bold: bool,
    pub(crate) is_italic: bool,
}

#[derive(Default)]
pub(crate) struct Face {
    pub(crate) id: ObjectId,
    pub(crate) look: Look,
    pub(crate) is_math: bool,
    /// Its glyphs are pictures, whatever letters they stand in for.
    pub(crate) is_pictorial: bool,
    /// The Latin letters that the document uses, with their widths at size 1.
    pub(crate) letters: Vec<(char, f64)>,
    /// How many different glyphs have been used, and how many of them claim to be `!`, `"`, `#` and so on in turn.
    used: (u32, u32),
    is_named_fixed: bool,
    has_ideographs: bool,
    /// Whether the name settled the question of serifs, and whether a glyph has been measured.
    is_family_known: bool,
    is_measured: bool,
}

impl Face {
    pub(super) fn new(file: &Document, id: ObjectId, font: &Dictionary) -> Self {
        let descendant =
            file.array(font, b"DescendantFonts").first().and_then(|font| file.resolved(font)?.as_dict().ok());
        let descriptor = file.dictionary(descendant.unwrap_or(font), b"FontDescriptor");
        let name =
            [file.name(font, b"BaseFont"), descriptor.map_or(&[], |descriptor| file.name(descriptor, b"FontName"))];
        let name = String::from_utf8_lossy(name[usize::from(name[0].is_empty())]).to_lowercase().replace(' ', "");
        let name = name.split_once('+').map_or(name.as_str(), |(_subset, name)| name);
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let number = |key: &[u8]| descriptor.and_then(|descriptor| file.number(descriptor, key)).unwrap_or(0.0);
        let has_flag = |bit: u32| (number(b"Flags") as u32) & (1 << (bit - 1)) != 0;
        Self {
            id,
            look: Look {
                is_serif: !has(&SANS) && (has(&SERIF) || has_flag(2)),
                is_bold: has(&BOLD) || has_flag(19),
                is_italic: has(&ITALIC) || has_flag(7) || number(b"ItalicAngle").abs() > 4.0,
            },
            is_math: has(&MATH) || name.starts_with("symbol"),
            is_pictorial: has(&PICTORIAL),
            is_named_fixed: has(&FIXED) || name.replace("monotype", "").contains("mono"),
            is_family_known: has(&SANS) || has(&SERIF),
            ..Self::default()
        }
    }

    /// Learns from a glyph that is used for the first time.
    pub(super) fn meet(&mut self, text: &str, width: f64, outline: impl FnOnce() -> Option<BezPath>) {
        let Some(character) = text.chars().next() else { return };
        self.used = (self.used.0 + 1, self.used.1 + u32::from(u32::from(character) == u32::from('!') + self.used.0));
        self.has_ideographs |= tolka_text::is_unspaced(character);
        if character.is_ascii_alphabetic() && text.len() == 1 && self.letters.len() < 52 {
            self.letters.push((character, width));
        }
        let stems = STEMS.iter().find(|(letter, _)| *letter == text).filter(|_| !self.is_measured);
        if let Some(((_, stems), outline)) = stems.and_then(|stems| Some((stems, outline()?))) {
            let (stem, foot) = (ink_across(&outline, 200.0), ink_across(&outline, 12.0));
            self.is_measured = true;
            self.look.is_bold |= stem / stems >= THINNEST_BOLD_STEM;
            if !self.is_family_known && stem > 0.0 {
                // An italic has no feet, even if its upright form does.
                self.look.is_serif = foot > 1.5 * stem || (self.look.is_italic && self.look.is_serif);
            }
        }
    }

    /// Some programs number the glyphs as they come, and pass those numbers off as their text.
    pub(crate) fn is_scrambled(&self) -> bool {
        self.used.1 >= 5
    }

    pub(crate) fn is_monospaced(&self) -> bool {
        let has = |letters: &str| self.letters.iter().any(|(letter, _)| letters.contains(*letter));
        let is_even = self.letters.windows(2).all(|pair| (pair[0].1 - pair[1].1).abs() < 0.003);
        !self.has_ideographs && (self.is_named_fixed || (is_even && has("iltrfI") && has("mwMWaeonu")))
    }
}

/// How much of a horizontal line lies inside a glyph.
fn ink_across(outline: &BezPath, height: f64) -> f64 {
    const STEP: f64 = 6.0;
    let bounds = outline.control_box();
    let samples = (0..200).map(|step| bounds.x0 + STEP * f64::from(step)).take_while(|x| *x < bounds.x1);
    STEP * samples.filter(|x| outline.contains(Point::new(*x, height))).count() as f64
}
