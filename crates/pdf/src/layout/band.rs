//! What is tied to certain words and must move with them: underlines, strikes, highlights and links.

use kurbo::{Affine, Rect};

use super::Line;
use super::letter::{Kind, Letter};
use crate::geometry::Grid;
use crate::read::{Operation, Page, Paint, Shape};

/// A stripe along some letters.
#[derive(Clone)]
pub(crate) struct Band {
    pub(crate) rect: Rect,
    /// Its top and bottom, in ems from the baseline.
    pub(crate) reach: (f64, f64),
    pub(crate) paint: Paint,
    pub(crate) operation: Operation,
    /// It is part of the text: the bar of a fraction, or an underscore as TeX draws it.
    pub(super) is_literal: bool,
}

impl Band {
    pub(super) fn looks_like(&self, other: &Self) -> bool {
        (self.reach.0 - other.reach.0).abs() < 0.15 && self.paint.color.looks_like(&other.paint.color)
    }
}

fn covered(letters: &mut [Letter], rect: Rect) -> &mut [Letter] {
    let start = letters.partition_point(|letter| letter.centre() < rect.x0);
    let length = letters[start..].partition_point(|letter| letter.centre() <= rect.x1);
    &mut letters[start..start + length]
}

pub(super) fn attach(line: &mut Line, page: &Page, graphics: &Grid<usize>, is_band: &mut [bool]) {
    for &(rect, at) in graphics.within(line.rect().inflate(0.0, 0.1 * line.size)) {
        let graphic = &page.graphics[at];
        let Some((operation, paint)) = graphic.source.clone().filter(|_| !is_band[at] && line.bands.len() < 1000)
        else {
            continue;
        };
        let (top, bottom) = ((rect.y0 - line.y) / line.size, (rect.y1 - line.y) / line.size);
        let (before, after) = ((line.x0 - rect.x0) / line.size, (rect.x1 - line.x1) / line.size);
        let is_highlight = graphic.shape == Shape::Area;
        let belongs = if is_highlight {
            // The fill of a cell or a button has padding on both sides.
            (-1.3..-0.6).contains(&top)
                && (0.0..0.6).contains(&bottom)
                && before.max(after) < 0.5
                && before.min(after) < 0.15
        } else {
            (-0.5..0.27).contains(&top.midpoint(bottom)) && bottom - top < 0.16 && before < 0.4 && after < 0.6
        };
        if !belongs {
            continue;
        }
        let (index, is_short) = (line.bands.len() as u16, rect.width() < 0.8 * line.size);
        let is_literal = match covered(&mut line.letters, rect) {
            [] => {
                if !(is_short && top > -0.15 && spell_underscore(line, rect)) {
                    continue;
                }
                true
            }
            letters
                if bottom < 0.0 && letters.iter().all(|letter| matches!(letter.kind, Kind::Formula | Kind::Script)) =>
            {
                true
            }
            letters => {
                letters.iter_mut().for_each(|letter| letter.bands[usize::from(is_highlight)] = Some(index));
                false
            }
        };
        line.bands.push(Band { rect, reach: (top, bottom), paint, operation, is_literal });
        is_band[at..=at + graphic.parts].fill(true);
    }
}

/// Adds a stroke that follows a letter to that letter's text.
fn spell_underscore(line: &mut Line, rect: Rect) -> bool {
    let next = line.letters.partition_point(|letter| letter.centre() < rect.x0);
    let Some(letter) = line.letters[..next].last_mut().filter(|letter| rect.x0 - letter.x1 < 0.2 * letter.size) else {
        return false;
    };
    (letter.text, letter.x1) = (format!("{}_", letter.text).into(), rect.x1);
    line.letters[next..].iter_mut().take(1).for_each(|next| next.is_spaced = next.x0 - rect.x1 > 0.2 * next.size);
    true
}

/// A link that covers more than some words of a line, as one around a picture or an entry of the contents does, is
/// tied to its place instead.
pub(super) fn attach_links(lines: &mut [Line], page: &Page, frame: Affine, bounds: Rect) {
    if page.links.is_empty() {
        return;
    }
    let grid = Grid::new(bounds, lines.iter().enumerate().map(|(at, line)| (line.rect(), at)).collect());
    for link in &page.links {
        let area = frame.transform_rect_bbox(link.area);
        let mut met: Vec<_> = grid
            .within(area)
            .filter(|(rect, _)| (area.y0..area.y1).contains(&rect.center().y))
            .map(|(_, at)| *at)
            .collect();
        met.sort_unstable();
        met.dedup();
        let [at] = met[..] else { continue };
        let line = &mut lines[at];
        if area.height() < 2.2 * line.size && area.x0 > line.x0 - line.size && area.x1 < line.x1 + line.size {
            covered(&mut line.letters, area).iter_mut().for_each(|letter| letter.link = Some(link.group as u32));
        }
    }
}
