//! A PDF that has been read, and can be written again with translations.

use std::collections::BTreeSet;

use lopdf::{LoadOptions, Object};

use crate::error::guarded;
use crate::layout::{Layout, analyse};
use crate::objects::{Budget, Objects, dictionary_mut, own_object, reachable};
use crate::read::{Face, Page, UNKNOWN, read_pages};
use crate::set::Order;
use crate::write::Writer;
use crate::{Bookmark, Error, Fonts, Paragraph, Result, Span, outline};

/// A page that is a picture is taken for a scan if it shows no more glyphs than this.
const GLYPHS_OF_A_STAMP: usize = 100;
/// A page with this share of glyphs of unknown meaning is named as unreadable.
const UNKNOWN_SHARE: f64 = 0.1;

pub struct Options {
    /// What the streams that must be read may unpack to in all.
    pub unpacked_bytes: usize,
    /// Whether a paragraph may run on to the next page. It must not if only some pages are translated.
    pub joins_pages: bool,
}

pub struct Document {
    file: lopdf::Document,
    pages: Vec<Page>,
    faces: Vec<Face>,
    layout: Layout,
    bookmarks: Vec<Bookmark>,
}

/// What a document holds besides its paragraphs and bookmarks. Pages count from 1.
#[derive(Debug, Default)]
pub struct Findings {
    pub pages: usize,
    /// Pages that are a picture, perhaps with recognised text hidden in it.
    pub scanned: Vec<usize>,
    /// Pages that are damaged, or whose fonts do not say which letters they show.
    pub unreadable: Vec<usize>,
    /// Pages with vertical, mirrored or hidden text.
    pub illegible: Vec<usize>,
    pub pictures: usize,
    pub code_blocks: usize,
    pub formulas: usize,
    pub comments: usize,
    pub form_fields: usize,
    pub has_title: bool,
    pub is_signed: bool,
}

/// New texts, each with the index of its paragraph or bookmark. All others stay as they are.
#[derive(Default)]
pub struct Translation {
    pub paragraphs: Vec<(usize, Vec<Span>)>,
    pub bookmarks: Vec<(usize, String)>,
}

#[derive(Default)]
pub struct Written {
    pub bytes: Vec<u8>,
    /// Pages with text that does not fit even at its smallest.
    pub overflowing: Vec<usize>,
    /// Characters that no font has, and the pages that should show them.
    pub missing: (BTreeSet<char>, Vec<usize>),
}

impl Document {
    pub fn read(bytes: &[u8], options: &Options) -> Result<Self> {
        let last = |word: &[u8]| bytes.windows(word.len()).rposition(|window| window == word);
        if !bytes[..bytes.len().min(1024)].windows(5).any(|window| window == b"%PDF-") {
            return Err(Error::Damaged("it does not start like one".to_owned()));
        }
        // The parser would make the best of what is there, and pages would be lost without a word.
        if last(b"%%EOF") <= last(b"endobj") {
            return Err(Error::Damaged("its end is missing".to_owned()));
        }
        guarded(|| {
            let limit = options.unpacked_bytes.min(lopdf::DEFAULT_MAX_DECOMPRESSED_SIZE);
            let mut file =
                lopdf::Document::load_mem_with_options(bytes, LoadOptions::with_max_decompressed_size(limit))?;
            if file.trailer.has(b"Encrypt") {
                return Err(Error::Password);
            }
            let (pages, faces) = read_pages(&mut file, Budget(options.unpacked_bytes))?;
            let (layout, bookmarks) = (analyse(&pages, &faces, options.joins_pages), outline::bookmarks(&file));
            Ok(Self { file, pages, faces, layout, bookmarks })
        })
    }

    /// In the order of reading.
    pub fn paragraphs(&self) -> &[Paragraph] {
        &self.layout.paragraphs
    }

    pub fn bookmarks(&self) -> &[Bookmark] {
        &self.bookmarks
    }

    pub fn findings(&self) -> Findings {
        let form = self.file.catalog().ok().and_then(|catalog| self.file.dictionary(catalog, b"AcroForm"));
        let fields = form.iter().flat_map(|form| self.file.array(form, b"Fields"));
        let mut fields = fields.filter_map(|field| self.file.resolved(field)?.as_dict().ok());
        let mut findings = Findings {
            pages: self.pages.len(),
            code_blocks: self.layout.code_blocks,
            formulas: self.layout.formulas,
            has_title: self.file.dictionary(&self.file.trailer, b"Info").is_some_and(|info| info.has(b"Title")),
            is_signed: fields.any(|field| self.file.name(field, b"FT") == b"Sig" && field.has(b"V")),
            ..Findings::default()
        };
        for (page, number) in self.pages.iter().zip(1..) {
            let inked = || page.glyphs.iter().filter(|glyph| !glyph.is_blank());
            let (all, legible) = (inked().count(), inked().filter(|glyph| glyph.is_legible).count());
            let is_scrambled = |show: u32| self.faces[page.shows[show as usize].face].is_scrambled();
            let unknown = inked().filter(|glyph| *glyph.text == *UNKNOWN || is_scrambled(glyph.show)).count();
            let is_stamped_at_most = legible == 0 || (legible < GLYPHS_OF_A_STAMP && all > 2 * legible);
            // Text that was turned into outlines is no more readable than a scan.
            if (page.is_picture() && is_stamped_at_most) || (all == 0 && page.graphics.len() > 3 * GLYPHS_OF_A_STAMP) {
                findings.scanned.push(number);
            } else if page.is_damaged || unknown as f64 > UNKNOWN_SHARE * all as f64 {
                findings.unreadable.push(number);
            } else {
                findings.pictures += page.pictures;
                findings.illegible.extend((all - legible > 3).then_some(number));
            }
            findings.comments += page.comments;
            findings.form_fields += page.fields;
        }
        findings
    }

    pub fn write(mut self, translation: &Translation, fonts: &mut Fonts) -> Result<Written> {
        guarded(|| {
            let mut written = self.write_pages(translation, fonts)?;
            for (bookmark, title) in &translation.bookmarks {
                let node = dictionary_mut(&mut self.file, self.bookmarks[*bookmark].id);
                node.into_iter().for_each(|node| node.set("Title", lopdf::text_string(title)));
            }
            self.mark_language(fonts.language())?;
            written.bytes = self.save()?;
            Ok(written)
        })
    }

    fn write_pages(&mut self, translation: &Translation, fonts: &mut Fonts) -> Result<Written> {
        let mut orders = vec![Vec::new(); self.layout.sheets.len()];
        for (index, translation) in &translation.paragraphs {
            let paragraph = &self.layout.paragraphs[*index];
            for (block, placed) in paragraph.blocks.iter().enumerate() {
                orders[placed.sheet].push(Order { paragraph, block, translation });
            }
        }
        let mut sheets = self.layout.sheets.iter().zip(orders).filter(|(_, orders)| !orders.is_empty()).peekable();
        let (mut writer, mut written) = (Writer::new(&mut self.file, &self.faces, fonts), Written::default());
        for (index, page) in self.pages.iter().enumerate() {
            let own: Vec<_> = std::iter::from_fn(|| sheets.next_if(|(sheet, _)| sheet.page == index)).collect();
            let (overflows, mut missing) = writer.page(index, page, &own);
            written.overflowing.extend(overflows.then_some(index + 1));
            written.missing.1.extend((!missing.is_empty()).then_some(index + 1));
            written.missing.0.append(&mut missing);
        }
        writer.finish()?;
        Ok(written)
    }

    fn mark_language(&mut self, language: &tolka_text::Language) -> Result<()> {
        let tag = Object::string_literal(language.tag());
        let tagged = self.file.objects.values_mut().filter_map(|object| object.as_dict_mut().ok());
        tagged
            .filter(|element| element.has(b"Lang") && element.has(b"S"))
            .for_each(|element| element.set("Lang", tag.clone()));
        self.file.catalog_mut()?.set("Lang", tag);
        let catalog = self.file.trailer.get(b"Root")?.as_reference()?;
        let preferences = self.file.dictionary(self.file.catalog()?, b"ViewerPreferences");
        if language.is_right_to_left() || preferences.is_some_and(|preferences| preferences.has(b"Direction")) {
            let preferences = own_object(&mut self.file, catalog, b"ViewerPreferences");
            self.file
                .get_dictionary_mut(preferences)?
                .set("Direction", if language.is_right_to_left() { "R2L" } else { "L2R" });
        }
        Ok(())
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        let file = &mut self.file;
        // The replaced content goes, and so does what described the layout of the old file.
        file.trailer.as_hashmap_mut().retain(|key, _| [&b"Root"[..], b"Info", b"ID"].contains(&key.as_slice()));
        let needed = reachable(file, file.trailer.iter().map(|(_, value)| value).collect(), &[]);
        file.objects.retain(|id, _| needed.contains(id));
        file.max_id = file.objects.keys().next_back().map_or(0, |id| id.0);
        // A file that opens without a password keeps its restrictions.
        if let Some(encryption) = file.encryption_state.take() {
            file.encrypt(&encryption)?;
        }
        let mut bytes = Vec::new();
        file.save_to(&mut bytes).map_err(|error| Error::Damaged(error.to_string()))?;
        Ok(bytes)
    }
}
