//! Turns the codes in a string into text and widths.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use hayro_cmap::BfString;
use hayro_font::{CMapResolverFn, CharCode, Font, FontCache, FontGlyph, FontQuery, FontResolverFn};
use hayro_syntax::Pdf;
use hayro_syntax::object::{Dict, ObjectIdentifier};
use lopdf::{Dictionary, Document, Object, ObjectId, Stream, dictionary};
use unicode_normalization::UnicodeNormalization;

use super::Face;
use crate::geometry::median;
use crate::objects::{Budget, Objects, dictionary_of, heir, own_object, reachable};
use crate::{Error, Result};

/// The text of a glyph whose meaning the file does not give.
pub(crate) const UNKNOWN: &str = "\u{FFFD}";

/// Copies the fonts into a file of their own for the font parser, which thus sees the same objects as everything
/// else, and never unpacks anything past the limit.
pub(super) fn gather(file: &mut Document, pages: &[ObjectId], budget: &mut Budget) -> Result<Pdf> {
    let is_form =
        |object: &Object| object.as_stream().is_ok_and(|stream| file.name(&stream.dict, b"Subtype") == b"Form");
    let forms = file.objects.iter().filter(|(_, object)| is_form(object)).map(|(id, _)| *id);
    let holders: Vec<_> =
        pages.iter().filter_map(|page| Some(heir(file, *page, b"Resources")?.0)).chain(forms).collect();
    let (mut fonts, mut seen) = (Vec::new(), HashSet::default());
    for holder in holders {
        let resources =
            file.objects.get(&holder).and_then(|holder| file.dictionary(dictionary_of(holder)?, b"Resources"));
        if resources.is_none_or(|resources| !resources.has(b"Font")) {
            continue;
        }
        let resources = own_object(file, holder, b"Resources");
        let list = own_object(file, resources, b"Font");
        let entries = file.get_dictionary(list).ok().filter(|_| seen.insert(list)).into_iter().flatten();
        let names: Vec<_> = entries.map(|(name, _)| name.clone()).collect();
        fonts.extend(names.iter().map(|name| Object::Reference(own_object(file, list, name))));
    }
    let mut copy = Document::with_version("1.7");
    copy.max_id = file.max_id;
    for id in reachable(file, fonts.iter().collect(), &[b"Resources", b"Metadata", b"Parent"]) {
        let object = match file.objects.get(&id) {
            Some(Object::Stream(stream)) => {
                let mut plain = Stream::new(stream.dict.clone(), Vec::new());
                plain.set_plain_content(match budget.unpack(stream) {
                    Err(Error::TooLarge) => return Err(Error::TooLarge),
                    content => content.unwrap_or_default(),
                });
                plain.into()
            }
            other => other.cloned().unwrap_or(Object::Null),
        };
        copy.objects.insert(id, object);
    }
    let tree = copy.new_object_id();
    let page = copy.add_object(dictionary! { "Type" => "Page", "Parent" => tree });
    copy.objects.insert(tree, dictionary! { "Type" => "Pages", "Count" => 1, "Kids" => vec![page.into()] }.into());
    let catalog = copy.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    copy.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    let saved = copy.save_to(&mut bytes).ok().and_then(|()| Pdf::new(bytes).ok());
    saved.ok_or_else(|| Error::Damaged("its fonts are broken".to_owned()))
}

pub(super) struct Decoder<'a> {
    pub(super) font: Font<'a>,
    /// The size of its letters at font size 1. Only a font of drawn glyphs may have a scale of its own.
    pub(super) scale: f64,
    pub(super) is_drawn: bool,
    face: Face,
    known: HashMap<CharCode, (Rc<str>, f64)>,
}

impl Decoder<'_> {
    /// The text of a code, and its width at font size 1.
    pub(super) fn decode(&mut self, code: CharCode) -> (Rc<str>, f64) {
        let Self { font, face, known, .. } = self;
        let learn = || {
            let glyph = font.glyph(font.map_code(code), code);
            let (text, outline) = match &glyph {
                FontGlyph::Outline(glyph) => (glyph.as_unicode(), Some(glyph)),
                FontGlyph::Type3(glyph) => (glyph.as_unicode(), None),
            };
            let text = match text {
                Some(BfString::Char(character)) => cleaned(character.encode_utf8(&mut [0; 4])),
                Some(BfString::String(text)) => cleaned(&text),
                None => UNKNOWN.into(),
            };
            let width = font.code_advance(code).x / 1000.0;
            face.meet(&text, width, || outline.map(|glyph| glyph.outline()));
            (text, width)
        };
        known.entry(code).or_insert_with(learn).clone()
    }
}

/// Spells out ligatures and the joined forms of Arabic letters.
pub(super) fn cleaned(text: &str) -> Rc<str> {
    let is_presentation =
        |character| matches!(character, '\u{2E80}'..='\u{2FDF}' | '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}');
    if text.contains(|character: char| character.is_control() && !character.is_whitespace()) {
        UNKNOWN.into()
    } else if text.contains(is_presentation) {
        text.nfkc().collect::<String>().into()
    } else {
        text.replace(['\u{200B}', '\u{FEFF}'], "").into()
    }
}

pub(super) struct Decoders<'a> {
    pub(super) all: Vec<Decoder<'a>>,
    file: &'a Document,
    programs: &'a Pdf,
    cache: FontCache<'a>,
    by_id: HashMap<ObjectId, Option<usize>>,
}

impl<'a> Decoders<'a> {
    pub(super) fn new(file: &'a Document, programs: &'a Pdf) -> Self {
        Self { all: Vec::new(), file, programs, cache: FontCache::new(), by_id: HashMap::default() }
    }

    pub(super) fn find(&mut self, id: ObjectId) -> Option<usize> {
        if !self.by_id.contains_key(&id) {
            let decoder = self.load(id);
            self.by_id.insert(id, decoder.as_ref().map(|_| self.all.len()));
            self.all.extend(decoder);
        }
        self.by_id[&id]
    }

    fn load(&self, id: ObjectId) -> Option<Decoder<'a>> {
        let substitute: FontResolverFn = Arc::new(|query| match query {
            FontQuery::Standard(font) => Some(font.get_font_data()),
            FontQuery::Fallback(font) => Some(font.pick_standard_font().get_font_data()),
        });
        let maps: CMapResolverFn = Arc::new(hayro_cmap::load_embedded);
        let parsed: Dict = self.programs.xref().get(ObjectIdentifier::new(id.0, id.1.into()))?;
        let dictionary = self.file.get_dictionary(id).ok()?;
        let is_drawn = self.file.name(dictionary, b"Subtype") == b"Type3";
        Some(Decoder {
            font: self.cache.font(&parsed, &substitute, &maps)?,
            scale: if is_drawn { self.drawn_scale(dictionary) } else { 1.0 },
            is_drawn,
            face: Face::new(self.file, id, dictionary),
            known: HashMap::default(),
        })
    }

    /// A letter is about half as wide as its font's size.
    fn drawn_scale(&self, font: &Dictionary) -> f64 {
        let unit = self.file.numbers(font, b"FontMatrix").first().map_or(0.001, |unit| unit.abs());
        let widths = self.file.numbers(font, b"Widths").into_iter().filter(|width| *width > 0.0).collect();
        median(widths)
            .map(|width| width * unit)
            .filter(|width| !(0.2..1.4).contains(width))
            .map_or(1.0, |width| width / 0.52)
    }

    pub(super) fn into_faces(self) -> Vec<Face> {
        self.all.into_iter().map(|decoder| decoder.face).collect()
    }
}
