//! Finds what a page shows: its glyphs, with the operators that drew them, and the graphics around them.

mod annotations;
mod face;
mod font;
mod graphics;
mod interpreter;
mod paint;
mod text;

use std::ops::Range;
use std::rc::Rc;

use hayro_font::CharCode;
use kurbo::{Affine, Point, Rect};
use lopdf::{Document, ObjectId};

use crate::objects::{Budget, Objects, heir};
use crate::{Error, Result};
pub(crate) use annotations::Link;
pub(crate) use face::{Face, Look};
pub(crate) use font::UNKNOWN;
pub(crate) use graphics::{Graphic, Shape};
use interpreter::Shared;
pub(crate) use paint::{Color, Paint};

/// A glyph is one byte in the file and many in memory, so it is charged to the limit on unpacked bytes.
const BYTES_PER_GLYPH: usize = 64;
const LETTER_PAPER: Rect = Rect::new(0.0, 0.0, 612.0, 792.0);

/// Positions are in the page's own space, before it is rotated for viewing.
#[derive(Default)]
pub(crate) struct Page {
    pub(crate) id: ObjectId,
    pub(crate) bounds: Rect,
    /// In the order of drawing.
    pub(crate) glyphs: Vec<Glyph>,
    pub(crate) shows: Vec<Show>,
    /// The page's content, then each use of a form, a form after the stream that uses it.
    pub(crate) streams: Vec<Content>,
    pub(crate) graphics: Vec<Graphic>,
    pub(crate) marks: Vec<MarkedContent>,
    pub(crate) links: Vec<Link>,
    /// The part of the page that pictures cover.
    pictured: f64,
    pub(crate) pictures: usize,
    pub(crate) comments: usize,
    pub(crate) fields: usize,
    /// Its content could not be read to the end, so it must not be edited.
    pub(crate) is_damaged: bool,
}

impl Page {
    pub(crate) fn is_picture(&self) -> bool {
        self.pictured > 0.5
    }
}

pub(crate) struct Glyph {
    pub(crate) origin: Point,
    pub(crate) width: f32,
    pub(crate) text: Rc<str>,
    pub(crate) code: CharCode,
    /// The operator that drew it.
    pub(crate) show: u32,
    /// The number before it in a `TJ` array, and the number that would move as far as it does.
    pub(crate) kerning: f32,
    pub(crate) advance: f32,
    /// False if it is invisible, clipped away, painted over, mirrored or in vertical writing.
    pub(crate) is_legible: bool,
}

impl Glyph {
    pub(crate) fn is_blank(&self) -> bool {
        self.text.chars().all(char::is_whitespace) && !self.text.is_empty()
    }
}

/// An operator with its operands, and the white space before them.
#[derive(Clone)]
pub(crate) struct Operation {
    pub(crate) stream: usize,
    pub(crate) bytes: Range<usize>,
}

/// An operator that shows text.
pub(crate) struct Show {
    pub(crate) operation: Operation,
    /// What `'` and `"` do besides showing text.
    pub(crate) prelude: Box<str>,
    pub(crate) glyphs: Range<usize>,
    pub(crate) last_kerning: f32,
    pub(crate) face: usize,
    /// From the space of a glyph of size 1 to the page's, without the translation.
    pub(crate) matrix: Affine,
    pub(crate) size: f64,
    pub(crate) degrees: i16,
    pub(crate) paint: Paint,
    /// Bold and italic that are made with a stroke and a shear.
    pub(crate) is_thickened: bool,
    pub(crate) is_slanted: bool,
    /// Its glyphs shape what is drawn next.
    pub(crate) is_clip: bool,
}

pub(crate) struct Content {
    pub(crate) bytes: Rc<[u8]>,
    /// The page, form or node of the page tree that holds its resources.
    pub(crate) resources: ObjectId,
    /// The form, and the operator that draws it.
    pub(crate) form: Option<(ObjectId, Operation)>,
    /// `Q` operators that have no `q`.
    pub(crate) surplus: Vec<Range<usize>>,
    /// The operators that end whatever the stream leaves open.
    pub(crate) closing: String,
}

/// Marked content that names its text, or that the tree of tags refers to.
pub(crate) struct MarkedContent {
    pub(crate) operation: Operation,
    pub(crate) glyphs: Range<usize>,
    pub(crate) tag: String,
    pub(crate) id: Option<i64>,
    pub(crate) has_actual_text: bool,
}

pub(crate) fn read_pages(file: &mut Document, mut budget: Budget) -> Result<(Vec<Page>, Vec<Face>)> {
    let ids: Vec<_> = file.page_iter().collect();
    let promised = file.catalog().ok().and_then(|catalog| file.number(file.dictionary(catalog, b"Pages")?, b"Count"));
    if (ids.len() as f64) < promised.unwrap_or(0.0).max(1.0) {
        return Err(Error::Damaged("pages are missing".to_owned()));
    }
    let programs = font::gather(file, &ids, &mut budget)?;
    let mut shared = Shared::new(file, font::Decoders::new(file, &programs), budget);
    let mut pages = Vec::with_capacity(ids.len());
    for id in ids {
        let area = |key: &[u8]| {
            heir(file, id, key).and_then(|(_, node)| file.rect(node, key)).filter(|area| area.area() > 0.0)
        };
        let paper = area(b"MediaBox").unwrap_or(LETTER_PAPER);
        let bounds =
            area(b"CropBox").map(|crop| crop.intersect(paper)).filter(|crop| crop.area() > 0.0).unwrap_or(paper);
        let mut page = match shared.interpret(Page { id, bounds, ..Page::default() }) {
            Err(Error::Damaged(_)) => Page { id, bounds, is_damaged: true, ..Page::default() },
            other => other?,
        };
        shared.budget.spend(page.glyphs.len() * BYTES_PER_GLYPH)?;
        page.glyphs.shrink_to_fit();
        annotations::read(file, &mut page);
        pages.push(page);
    }
    if pages.iter().all(|page| page.is_damaged) {
        return Err(Error::Damaged("the content of its pages is broken".to_owned()));
    }
    Ok((pages, shared.decoders.into_faces()))
}
