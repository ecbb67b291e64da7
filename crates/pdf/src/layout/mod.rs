//! Groups glyphs into lines, lines into paragraphs, and gives each paragraph its wording and its boxes.
//!
//! Everything is measured in the frame of the text's direction, where y grows from line to line. Distances that
//! are compared with a constant are in ems.

mod band;
mod block;
mod continuation;
mod direction;
mod grouping;
mod hyphens;
mod kept;
mod letter;
mod line;
mod marker;
mod rows;
mod wording;

use std::collections::BTreeMap;

use kurbo::{Affine, Rect};

use crate::geometry::{Grid, frame};
use crate::read::{Face, Page, Shape};
pub(crate) use band::Band;
pub(crate) use block::{Alignment, Block};
use grouping::Group;
pub(crate) use kept::Kept;
pub use kept::KeptKind;
use letter::Lettering;
pub(crate) use line::{ASCENT, DESCENT, Line};
pub(crate) use wording::Style;
pub use wording::{Content, Span};

/// The text of a page that runs in one direction, and what is in its way.
pub(crate) struct Sheet {
    pub(crate) page: usize,
    pub(crate) frame: Affine,
    pub(crate) bounds: Rect,
    /// Where text may go: inside the margins, as far as they can be told.
    pub(crate) type_area: Rect,
    /// Neither along nor across the page's main text, as a watermark or a stamp is.
    pub(crate) is_askew: bool,
    /// It lies on a picture, in which there is no telling what is free.
    pub(crate) is_on_picture: bool,
    /// In the order of drawing.
    pub(crate) lines: Vec<Line>,
    pub(crate) obstacles: Grid<Obstacle>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Line(usize),
    Graphic(Shape),
}

pub struct Paragraph {
    /// The number of the page on which it starts, from 1.
    pub page: usize,
    pub spans: Vec<Span>,
    /// The first is that of most of the text.
    pub(crate) styles: Vec<Style>,
    pub(crate) kept: Vec<Kept>,
    /// More than one if it goes on in another column or around a picture.
    pub(crate) blocks: Vec<Block>,
}

#[derive(Default)]
pub(crate) struct Layout {
    /// In the order of the pages. Of one page, the sheet with the most text is first.
    pub(crate) sheets: Vec<Sheet>,
    pub(crate) paragraphs: Vec<Paragraph>,
    pub(crate) code_blocks: usize,
    pub(crate) formulas: usize,
}

pub(crate) fn analyse(pages: &[Page], faces: &[Face], joins_pages: bool) -> Layout {
    let lettering = Lettering::new(pages, faces);
    let mut layout = Layout::default();
    for (index, page) in pages.iter().enumerate() {
        layout.sheets.append(&mut sheets(index, page, &lettering));
    }
    let groups = layout.sheets.iter().enumerate().flat_map(|(index, sheet)| grouping::groups(index, sheet));
    let (worded, wordless): (Vec<Group>, Vec<Group>) = groups.partition(|group| group.has_words(&layout.sheets));
    for group in wordless {
        let lines = || group.lines(&layout.sheets);
        layout.code_blocks += usize::from(lines().any(Line::is_code));
        layout.formulas += usize::from(lines().any(Line::is_formula));
    }
    let vocabulary = hyphens::Vocabulary::new(&layout.sheets);
    for parts in continuation::join(worded, &layout.sheets, joins_pages) {
        let mut paragraph = wording::paragraph(&parts, &layout.sheets, pages, faces, &vocabulary);
        for (at, part) in parts.iter().enumerate() {
            let sheet = &layout.sheets[part.sheet];
            paragraph.blocks.append(&mut block::blocks(part, sheet, &pages[sheet.page], at == 0));
        }
        layout.paragraphs.push(paragraph);
    }
    layout
}

fn sheets(index: usize, page: &Page, lettering: &Lettering) -> Vec<Sheet> {
    let mut directions = BTreeMap::<i16, Vec<usize>>::new();
    for show in &page.shows {
        directions
            .entry(show.degrees)
            .or_default()
            .extend(show.glyphs.clone().filter(|at| page.glyphs[*at].is_legible));
    }
    let mut directions: Vec<_> = directions.into_iter().filter(|(_, glyphs)| !glyphs.is_empty()).collect();
    directions.sort_by_key(|(degrees, glyphs)| (degrees % 90 != 0, std::cmp::Reverse(glyphs.len())));
    let draft = |(degrees, glyphs): &(i16, Vec<usize>)| {
        Draft::new(page, frame(*degrees), (degrees - directions[0].0) % 90 != 0, glyphs, lettering)
    };
    let drafts: Vec<_> = directions.iter().map(draft).collect();
    let mut all_lines = Vec::new();
    for draft in drafts.iter().filter(|draft| !draft.is_askew) {
        let to_page = draft.frame.inverse();
        all_lines.extend(draft.lines.iter().map(|line| (draft.frame, to_page.transform_rect_bbox(line.extent()))));
    }
    let sheet = |Draft { frame, is_askew, lines, mut obstacles }| {
        obstacles.extend(lines.iter().enumerate().map(|(at, line)| (line.extent(), Obstacle::Line(at))));
        let crossing = if is_askew { &[] } else { &all_lines[..] }.iter().filter(|(other, _)| *other != frame);
        obstacles.extend(crossing.map(|(_, rect)| (frame.transform_rect_bbox(*rect), Obstacle::Graphic(Shape::Curve))));
        let bounds = frame.transform_rect_bbox(page.bounds);
        let (type_area, obstacles) = (type_area(bounds, &lines), Grid::new(bounds, obstacles));
        Sheet { page: index, frame, bounds, type_area, is_askew, is_on_picture: page.is_picture(), lines, obstacles }
    };
    drafts.into_iter().map(sheet).collect()
}

/// A sheet before it knows of the others on its page.
struct Draft {
    frame: Affine,
    is_askew: bool,
    lines: Vec<Line>,
    obstacles: Vec<(Rect, Obstacle)>,
}

impl Draft {
    fn new(page: &Page, frame: Affine, is_askew: bool, glyphs: &[usize], lettering: &Lettering) -> Self {
        let (bounds, graphics) =
            (frame.transform_rect_bbox(page.bounds), if is_askew { &[] } else { &page.graphics[..] });
        let rects = || graphics.iter().map(|graphic| frame.transform_rect_bbox(graphic.rect)).zip(0..);
        let (grid, mut is_band) = (Grid::new(bounds, rects().collect()), vec![false; graphics.len()]);
        let mut lines = rows::lines(lettering.letters(page, glyphs, frame), page, &grid);
        for line in &mut lines {
            lettering.classify(line);
            band::attach(line, page, &grid, &mut is_band);
        }
        band::attach_links(&mut lines, page, frame, bounds);
        let obstacles = rects().filter(|(_, at)| !is_band[*at] && graphics[*at].shape != Shape::Area);
        let obstacles = obstacles.map(|(rect, at)| (rect, Obstacle::Graphic(graphics[at].shape))).collect();
        Self { frame, is_askew, lines, obstacles }
    }
}

/// Margins are taken to be alike on opposite sides, and no wider than an eighth of the page.
fn type_area(bounds: Rect, lines: &[Line]) -> Rect {
    let used = lines.iter().map(Line::extent).reduce(|all, line| all.union(line)).unwrap_or(bounds);
    let across = (used.x0 - bounds.x0).min(bounds.x1 - used.x1).min(bounds.width() / 8.0);
    let down = (used.y0 - bounds.y0).min(bounds.y1 - used.y1).min(bounds.height() / 8.0);
    bounds.inflate(-across.max(0.0), -down.max(0.0))
}
