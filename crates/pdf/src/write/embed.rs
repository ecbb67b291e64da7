//! Embeds the glyphs that translations use, with the text that each stands for.

use std::fmt::Write;
use std::hash::BuildHasher;

use lopdf::{Dictionary, Document, Object, ObjectId, dictionary};
use parley::fontique::Synthesis;
use parley::{FontData, Run};
use skrifa::instance::Size;
use skrifa::string::StringId;
use skrifa::{FontRef, GlyphId, MetadataProvider};
use subsetter::GlyphRemapper;

use crate::layout::{ASCENT, DESCENT};
use crate::objects::compressed;
use crate::{Error, Result};

const SYMBOLIC: i64 = 1 << 2;
const ITALIC: i64 = 1 << 6;

pub(super) struct Subset {
    pub(super) id: ObjectId,
    data: FontData,
    synthesis: Synthesis,
    remapper: GlyphRemapper,
    /// For each new glyph number, its width in thousandths of the size, and its text.
    glyphs: Vec<(f32, String)>,
}

impl Subset {
    pub(super) fn new(id: ObjectId, run: &Run<usize>) -> Self {
        Self {
            id,
            data: run.font().clone(),
            synthesis: run.synthesis(),
            remapper: GlyphRemapper::new(),
            glyphs: vec![Default::default()],
        }
    }

    pub(super) fn serves(&self, run: &Run<usize>) -> bool {
        self.data == *run.font() && self.synthesis.variation_settings() == run.synthesis().variation_settings()
    }

    fn font(&self) -> Option<FontRef<'_>> {
        FontRef::from_index(self.data.data.as_ref(), self.data.index).ok()
    }

    fn variations(&self) -> impl Iterator<Item = ([u8; 4], f32)> {
        self.synthesis.variation_settings().iter().map(|(tag, value)| (tag.to_be_bytes(), *value))
    }

    /// Gives a glyph's code and width, and whether readers will take it for this text. The first text counts.
    pub(super) fn code(&mut self, glyph: u32, text: &str) -> (u16, f64, bool) {
        let code = self.remapper.remap(glyph as u16);
        if usize::from(code) == self.glyphs.len() {
            let width = self.font().and_then(|font| {
                let location =
                    font.axes().location(self.variations().map(|(tag, value)| (skrifa::Tag::new(&tag), value)));
                font.glyph_metrics(Size::new(1000.0), &location).advance_width(GlyphId::new(glyph))
            });
            self.glyphs.push((width.unwrap_or(0.0).round(), String::new()));
        }
        let (width, meaning) = &mut self.glyphs[usize::from(code)];
        if meaning.is_empty() {
            meaning.push_str(text);
        }
        (code, f64::from(*width) / 1000.0, meaning == text)
    }

    pub(super) fn embed(&self, file: &mut Document) -> Result<()> {
        let font = self.font();
        let name = font.as_ref().and_then(|font| font.localized_strings(StringId::POSTSCRIPT_NAME).english_or_first());
        let name: String = name.iter().flat_map(|name| name.chars()).filter(char::is_ascii_graphic).collect();
        let variations: Vec<_> = self.variations().map(|(tag, value)| (subsetter::Tag::new(&tag), value)).collect();
        let program =
            subsetter::subset_with_variations(self.data.data.as_ref(), self.data.index, &variations, &self.remapper);
        let (Ok(program), Some(font)) = (program, font) else { return Err(Error::UnusableFont(name)) };
        let hash = foldhash::fast::FixedState::default().hash_one(&program).to_le_bytes();
        let name = format!("{}+{name}", hash[..6].iter().map(|byte| char::from(b'A' + byte % 26)).collect::<String>());

        let compact = FontRef::new(&program).ok().and_then(|subset| subset.table_data(skrifa::Tag::new(b"CFF ")));
        let (kind, key, stream) = match compact {
            Some(table) => (
                "CIDFontType0",
                "FontFile3",
                compressed(dictionary! { "Subtype" => "CIDFontType0C" }, table.as_bytes()),
            ),
            None => {
                ("CIDFontType2", "FontFile2", compressed(dictionary! { "Length1" => program.len() as i64 }, &program))
            }
        };
        let metrics = font.metrics(Size::new(1000.0), skrifa::instance::LocationRef::default());
        let bounds = metrics.bounds.map_or([0.0; 4], |bounds| [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max]);
        let descriptor = dictionary! {
            "Type" => "FontDescriptor",
            "FontName" => name.as_str(),
            "Flags" => SYMBOLIC | if metrics.italic_angle == 0.0 { 0 } else { ITALIC },
            "FontBBox" => bounds.map(|edge| Object::from(edge as i64)).to_vec(),
            "ItalicAngle" => metrics.italic_angle as i64,
            // The font's own values leave room for stacked accents, and would make selected lines overlap.
            "Ascent" => (1000.0 * ASCENT) as i64,
            "Descent" => (-1000.0 * DESCENT) as i64,
            "CapHeight" => metrics.cap_height.unwrap_or(700.0) as i64,
            "StemV" => (font.attributes().weight.value() / 5.0) as i64,
            key => file.add_object(stream),
        };
        let widths: Vec<_> = self.glyphs.iter().map(|(width, _)| Object::from(*width as i64)).collect();
        let mut descendant = dictionary! {
            "Type" => "Font",
            "Subtype" => kind,
            "BaseFont" => name.as_str(),
            "CIDSystemInfo" => dictionary! {
                "Registry" => Object::string_literal("Adobe"),
                "Ordering" => Object::string_literal("Identity"),
                "Supplement" => 0,
            },
            "FontDescriptor" => file.add_object(descriptor),
            "W" => vec![0.into(), widths.into()],
        };
        if compact.is_none() {
            descendant.set("CIDToGIDMap", "Identity");
        }
        let whole = dictionary! {
            "Type" => "Font",
            "Subtype" => "Type0",
            "BaseFont" => name,
            "Encoding" => "Identity-H",
            "DescendantFonts" => vec![file.add_object(descendant).into()],
            "ToUnicode" => file.add_object(compressed(Dictionary::new(), self.meanings().as_bytes())),
        };
        file.objects.insert(self.id, whole.into());
        Ok(())
    }

    fn meanings(&self) -> String {
        let mut map = String::from(
            "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n\
             /CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n\
             /CMapName /Adobe-Identity-UCS def\n/CMapType 2 def\n\
             1 begincodespacerange\n<0000> <FFFF>\nendcodespacerange\n",
        );
        let known: Vec<_> = self.glyphs.iter().enumerate().filter(|(_, (_, text))| !text.is_empty()).collect();
        for section in known.chunks(100) {
            let entries: String =
                section.iter().map(|(code, (_, text))| format!("<{code:04X}> <{}>\n", utf16(text))).collect();
            let _ = write!(map, "{} beginbfchar\n{entries}endbfchar\n", section.len());
        }
        map + "endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n"
    }
}

/// In hexadecimal digits.
pub(super) fn utf16(text: &str) -> String {
    text.encode_utf16().map(|unit| format!("{unit:04X}")).collect()
}
