//! Groups glyphs into lines, lines into paragraphs, and gives each paragraph its wording and its boxes.
//!
//! Everything is measured in the frame of the text's direction, where y grows from line to line. Distances that
//! are compared with a constant are in ems.

mod band;
mod block;
mod continuation;
mod grouping;
mod hyphens;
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
use letter::Lettering;
pub(crate) use line::{ASCENT, DESCENT, Line};
pub use wording::{Content, KeptKind, Span};
pub(crate) use wording::{Kept, Style};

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
    let mut drafts = Vec::new();
    for (degrees, glyphs) in &directions {
        let (frame, is_askew) = (frame(*degrees), (degrees - directions[0].0) % 90 != 0);
        let bounds = frame.transform_rect_bbox(page.bounds);
        let graphics = page.graphics.iter().take(if is_askew { 0 } else { usize::MAX }).enumerate();
        let mut graphics: Vec<_> =
            graphics.map(|(at, graphic)| (frame.transform_rect_bbox(graphic.rect), at)).collect();
        let grid = Grid::new(bounds, graphics.clone());
        let mut lines = rows::lines(lettering.letters(page, glyphs, frame), page, &grid);
        let mut is_band = vec![false; graphics.len()];
        for line in &mut lines {
            lettering.classify(line);
            band::attach(line, page, &grid, &mut is_band);
        }
        band::attach_links(&mut lines, page, frame, bounds);
        graphics.retain(|(_, at)| !is_band[*at] && page.graphics[*at].shape != Shape::Area);
        drafts.push((frame, is_askew, bounds, lines, graphics));
    }
    let upright = drafts.iter().enumerate().filter(|(_, (_, is_askew, ..))| !is_askew);
    let all_lines: Vec<_> = upright
        .flat_map(|(at, (frame, _, _, lines, _))| {
            lines.iter().map(move |line| (at, frame.inverse().transform_rect_bbox(line.extent())))
        })
        .collect();
    let sheet = |(at, (frame, is_askew, bounds, lines, graphics)): (
        usize,
        (Affine, bool, Rect, Vec<Line>, Vec<(Rect, usize)>),
    )| {
        let own = lines.iter().enumerate().map(|(at, line)| (line.extent(), Obstacle::Line(at)));
        let graphics = graphics.into_iter().map(|(rect, at)| (rect, Obstacle::Graphic(page.graphics[at].shape)));
        let crossing = all_lines.iter().take(if is_askew { 0 } else { usize::MAX }).filter(|(other, _)| *other != at);
        let crossing = crossing.map(|(_, rect)| (frame.transform_rect_bbox(*rect), Obstacle::Graphic(Shape::Curve)));
        let obstacles = Grid::new(bounds, own.chain(graphics).chain(crossing).collect());
        Sheet {
            page: index,
            frame,
            bounds,
            type_area: type_area(bounds, &lines),
            is_askew,
            is_on_picture: page.is_picture(),
            lines,
            obstacles,
        }
    };
    drafts.into_iter().enumerate().map(sheet).collect()
}

/// Margins are taken to be alike on opposite sides, and no wider than an eighth of the page.
fn type_area(bounds: Rect, lines: &[Line]) -> Rect {
    let used = lines.iter().map(Line::extent).reduce(|all, line| all.union(line)).unwrap_or(bounds);
    let across = (used.x0 - bounds.x0).min(bounds.x1 - used.x1).min(bounds.width() / 8.0);
    let down = (used.y0 - bounds.y0).min(bounds.y1 - used.y1).min(bounds.height() / 8.0);
    bounds.inflate(-across.max(0.0), -down.max(0.0))
}
