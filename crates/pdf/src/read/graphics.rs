//! Reduces paths and pictures to the outlines that text must not cross, and finds the text that they hide.

use kurbo::{BezPath, ParamCurveExtrema, PathEl, PathSeg, Point, Rect, Shape as _};

use super::{Operation, Page, Paint};
use crate::geometry::{Grid, is_near};

/// A filled rectangle up to this thick is a line.
const THICKEST_RULE: f64 = 2.5;
/// Nothing is written inside a shape this small.
const LARGEST_SPOT: f64 = 14.0;
const MOST_GRAPHICS: usize = 200_000;
/// How many of the latest coloured areas a white one is compared with.
const REMEMBERED_AREAS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// A straight line along or across the text.
    Rule,
    /// One side of a filled area or a picture.
    Edge,
    /// A curved or slanted piece of an outline.
    Curve,
    /// A bullet, a tick box or an icon.
    Spot,
    /// A form field.
    Field,
    /// A filled box as a whole. It is no obstacle, as its edges are listed too, but it may be a highlight.
    Area,
}

pub(crate) struct Graphic {
    pub(crate) rect: Rect,
    pub(crate) shape: Shape,
    /// For a path that is a single line or box: the operator that paints it, and with what.
    pub(crate) source: Option<(Operation, Paint)>,
    /// How many of the following graphics are the outline of this area.
    pub(crate) parts: usize,
}

impl Graphic {
    pub(super) fn new(rect: Rect, shape: Shape) -> Self {
        Self { rect, shape, source: None, parts: 0 }
    }
}

#[derive(Default)]
pub(super) struct Canvas {
    graphics: Vec<Graphic>,
    /// Opaque rectangles, each with the number of glyphs drawn before it.
    covers: Vec<(Rect, usize)>,
    coloured: Vec<Rect>,
}

impl Canvas {
    fn push(&mut self, rect: Rect, shape: Shape, clip: Rect) {
        // A border that lies just on the edge of the clip still bounds what is inside.
        let clip = clip.inflate(1.5, 1.5);
        if rect.overlaps(clip) && self.graphics.len() < MOST_GRAPHICS {
            self.graphics.push(Graphic::new(rect.intersect(clip), shape));
        }
    }

    /// A picture, or a filled rectangle.
    pub(super) fn area(&mut self, rect: Rect, clip: Rect) {
        if !rect.overlaps(clip) {
            return;
        }
        let rect @ Rect { x0, y0, x1, y1 } = rect.intersect(clip);
        let (thickness, length) = (rect.size().min_side(), rect.size().max_side());
        if thickness <= THICKEST_RULE && length > 2.0 * thickness {
            self.push(rect, Shape::Rule, clip);
        } else if length <= LARGEST_SPOT {
            self.push(rect, Shape::Spot, clip);
        } else {
            for (x0, y0, x1, y1) in [(x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1)] {
                self.push(Rect { x0, y0, x1, y1 }, Shape::Edge, clip);
            }
        }
    }

    pub(super) fn colour(&mut self, rect: Rect) {
        if rect.size().min_side() > LARGEST_SPOT {
            self.coloured.push(rect);
        }
    }

    pub(super) fn cover(&mut self, rect: Rect, glyphs: usize) {
        if glyphs > 0 && rect.size().min_side() > THICKEST_RULE && self.covers.len() < MOST_GRAPHICS {
            self.covers.push((rect, glyphs));
        }
    }

    /// `stroke` is the width of the line, if the path is stroked.
    pub(super) fn path(&mut self, path: &BezPath, stroke: Option<f64>, source: (Operation, Paint), clip: Rect) {
        let bounds = path.control_box();
        if !source.1.color.is_white() {
            self.colour(if stroke.is_none() { bounds.intersect(clip) } else { Rect::ZERO });
        } else if !self.coloured.iter().rev().take(REMEMBERED_AREAS).any(|area| area.overlaps(bounds)) {
            // Word processors put white boxes behind lines of text, and nobody sees them.
            return;
        }
        // Text may run over a watermark.
        let is_faint = stroke.is_none() && source.1.is_faint();
        let first = self.graphics.len();
        let subpaths: Vec<_> = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))).collect();
        let is_box = stroke.is_none() && subpaths.len() == 1 && bounds.size().min_side() > THICKEST_RULE;
        if is_box && path.area().abs() > 0.9 * bounds.area() {
            self.push(bounds, Shape::Area, clip);
        }
        for &subpath in subpaths.iter().filter(|subpath| subpath.len() > 1) {
            let (bounds, half) = (subpath.bounding_box(), stroke.unwrap_or(0.0) / 2.0);
            let is_thin = bounds.size().min_side() <= THICKEST_RULE;
            if stroke.is_none() && (is_thin || as_rect(subpath).is_some()) {
                self.area(bounds, clip);
            } else if !is_thin && bounds.size().max_side() <= LARGEST_SPOT {
                self.push(bounds, Shape::Spot, clip);
            } else {
                for segment in subpath.path_segments(0.0) {
                    let rect = ParamCurveExtrema::bounding_box(&segment);
                    let is_straight = matches!(segment, PathSeg::Line(_)) && rect.size().min_side() < 0.5;
                    let shape = if stroke.is_some() { Shape::Rule } else { Shape::Edge };
                    let (across, along) = if rect.width() < rect.height() { (half, 0.0) } else { (0.0, half) };
                    if is_straight || !is_faint {
                        self.push(rect.inflate(across, along), if is_straight { shape } else { Shape::Curve }, clip);
                    }
                }
            }
        }
        if let [only, rest @ ..] = &mut self.graphics[first..]
            && (only.shape == Shape::Area || (only.shape == Shape::Rule && rest.is_empty()))
        {
            (only.source, only.parts) = (Some(source), rest.len());
        }
    }

    /// Text that is painted over must not come to light again as its translation.
    pub(super) fn finish(self, page: &mut Page) {
        page.graphics = self.graphics;
        let covers = Grid::new(page.bounds, self.covers);
        for (index, glyph) in page.glyphs.iter_mut().enumerate() {
            let centre = glyph.origin + (page.shows[glyph.show as usize].matrix * Point::new(0.2, 0.3)).to_vec2();
            glyph.is_legible &= !covers.within(Rect::from_points(centre, centre)).any(|(_, before)| index < *before);
        }
    }
}

/// The path as an upright rectangle, if it is one.
pub(super) fn as_rect(path: &[PathEl]) -> Option<Rect> {
    if !(4..=6).contains(&path.len()) || path.iter().any(|element| matches!(element, PathEl::CurveTo(..))) {
        return None;
    }
    let bounds = path.bounding_box();
    let has = |x: f64, y: f64| {
        path.iter().filter_map(PathEl::end_point).any(|point| is_near(point.x, x, 0.1) && is_near(point.y, y, 0.1))
    };
    [bounds.x0, bounds.x1].into_iter().all(|x| has(x, bounds.y0) && has(x, bounds.y1)).then_some(bounds)
}
