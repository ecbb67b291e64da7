//! Embeds the glyphs that translations use, with the text that each stands for.

use std::fmt::Write;
use std::hash::BuildHasher;

use foldhash::HashMap;
use lopdf::{Dictionary, Document, Object, ObjectId, dictionary};
use parley::fontique::Synthesis;
use parley::{FontData, Run};
use skrifa::instance::Size;
use skrifa::string::StringId;
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};
use subsetter::GlyphRemapper;

use crate::layout::{ASCENT, DESCENT};
use crate::objects::compressed;
use crate::{Error, Result};

const COMPACT: Tag = Tag::new(b"CFF ");
const SYMBOLIC: i64 = 1 << 2;
const ITALIC: i64 = 1 << 6;

pub(super) struct Subset {
    pub(super) id: ObjectId,
    data: FontData,
    synthesis: Synthesis,
    remapper: GlyphRemapper,
    /// By code.
    meanings: Vec<Meaning>,
    /// The codes of each glyph of the whole font. A glyph gets one for each text that it stands for.
    codes: HashMap<u32, Vec<u16>>,
    /// A font in the compact format has no table from codes to glyphs, so each glyph gets just one code.
    is_compact: bool,
}

#[derive(Default)]
struct Meaning {
    glyph: u16,
    /// In thousandths of the size.
    width: f32,
    text: String,
}

#[derive(Clone, Copy)]
pub(super) struct Code {
    pub(super) value: u16,
    /// In ems.
    pub(super) width: f64,
    /// Whether readers will take it for the text that was asked for.
    pub(super) is_faithful: bool,
}

impl Subset {
    pub(super) fn new(id: ObjectId, run: &Run<usize>) -> Self {
        let (data, meanings, codes) = (run.font().clone(), vec![Meaning::default()], HashMap::default());
        let is_compact =
            FontRef::from_index(data.data.as_ref(), data.index).is_ok_and(|font| font.table_data(COMPACT).is_some());
        Self { id, data, synthesis: run.synthesis(), remapper: GlyphRemapper::new(), meanings, codes, is_compact }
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

    pub(super) fn code(&mut self, glyph: u32, text: &str) -> Code {
        let is_last = self.is_compact || self.meanings.len() > usize::from(u16::MAX) / 2;
        let mut known = self.codes.get(&glyph).into_iter().flatten().copied();
        let known = known.find(|code| is_last || self.meanings[usize::from(*code)].text == text);
        let value = known.or((glyph == 0).then_some(0)).unwrap_or_else(|| {
            let width = self.font().and_then(|font| {
                let location = font.axes().location(self.variations().map(|(tag, value)| (Tag::new(&tag), value)));
                font.glyph_metrics(Size::new(1000.0), &location).advance_width(GlyphId::new(glyph))
            });
            let code = self.meanings.len() as u16;
            self.codes.entry(glyph).or_default().push(code);
            let glyph = self.remapper.remap(glyph as u16);
            self.meanings.push(Meaning { glyph, width: width.unwrap_or(0.0).round(), text: text.to_owned() });
            code
        });
        let meaning = &self.meanings[usize::from(value)];
        Code { value, width: f64::from(meaning.width) / 1000.0, is_faithful: meaning.text == text }
    }

    /// A glyph without ink, if it can stand for other letters than a space.
    pub(super) fn blank(&self) -> Option<u32> {
        self.font().filter(|_| !self.is_compact)?.charmap().map(' ').map(GlyphId::to_u32)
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

        let compact = FontRef::new(&program).ok().and_then(|subset| subset.table_data(COMPACT));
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
        let widths: Vec<_> = self.meanings.iter().map(|meaning| Object::from(meaning.width as i64)).collect();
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
            let glyphs: Vec<_> = self.meanings.iter().flat_map(|meaning| meaning.glyph.to_be_bytes()).collect();
            descendant.set("CIDToGIDMap", file.add_object(compressed(Dictionary::new(), &glyphs)));
        }
        let whole = dictionary! {
            "Type" => "Font",
            "Subtype" => "Type0",
            "BaseFont" => name,
            "Encoding" => "Identity-H",
            "DescendantFonts" => vec![file.add_object(descendant).into()],
            "ToUnicode" => file.add_object(compressed(Dictionary::new(), self.text_map().as_bytes())),
        };
        file.objects.insert(self.id, whole.into());
        Ok(())
    }

    fn text_map(&self) -> String {
        let mut map = String::from(
            "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n\
             /CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n\
             /CMapName /Adobe-Identity-UCS def\n/CMapType 2 def\n\
             1 begincodespacerange\n<0000> <FFFF>\nendcodespacerange\n",
        );
        let known: Vec<_> = self
            .meanings
            .iter()
            .map(|meaning| &meaning.text)
            .enumerate()
            .filter(|(_, text)| !text.is_empty())
            .collect();
        for section in known.chunks(100) {
            let entries: String =
                section.iter().map(|(code, text)| format!("<{code:04X}> <{}>\n", utf16(text))).collect();
            let _ = write!(map, "{} beginbfchar\n{entries}endbfchar\n", section.len());
        }
        map + "endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n"
    }
}

/// In hexadecimal digits.
pub(super) fn utf16(text: &str) -> String {
    text.encode_utf16().map(|unit| format!("{unit:04X}")).collect()
}
