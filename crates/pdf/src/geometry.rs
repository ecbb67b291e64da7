//! Frames in which text runs from left to right, and a way to find what lies near a place.

use kurbo::{Affine, Rect};

/// From a page's space into one where text at this angle runs along x, and its lines follow each other along y.
pub(crate) fn frame(degrees: i16) -> Affine {
    Affine::FLIP_Y * Affine::rotate(-f64::from(degrees).to_radians())
}

pub(crate) fn is_near(one: f64, other: f64, tolerance: f64) -> bool {
    (one - other).abs() <= tolerance
}

/// How many times the larger of two sizes holds the smaller.
pub(crate) fn ratio(one: f64, other: f64) -> f64 {
    one.max(other) / one.min(other)
}

pub(crate) fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

const MOST_CELLS_ACROSS: usize = 64;
/// An item that covers more cells is listed once, and looked at by every search.
const MOST_CELLS_OF_AN_ITEM: usize = 128;
/// Where more lies in one place, nothing can be read or set anyway, and searches would take ever longer.
const MOST_ITEMS_IN_A_CELL: usize = 512;

/// Rectangles sorted into cells, so that a search takes no longer on a crowded page.
pub(crate) struct Grid<T> {
    items: Vec<(Rect, T)>,
    bounds: Rect,
    across: usize,
    cells: Vec<Vec<u32>>,
    large: Vec<u32>,
}

impl<T> Grid<T> {
    pub(crate) fn new(bounds: Rect, items: Vec<(Rect, T)>) -> Self {
        let across = (items.len() / 4).isqrt().clamp(1, MOST_CELLS_ACROSS);
        let mut grid = Self { items, bounds, across, cells: vec![Vec::new(); across * across], large: Vec::new() };
        for index in 0..grid.items.len() {
            let [left, top, right, bottom] = grid.cover(grid.items[index].0);
            let add = |cell: &mut Vec<u32>| cell.extend((cell.len() < MOST_ITEMS_IN_A_CELL).then_some(index as u32));
            if (left..=right).count() * (top..=bottom).count() > MOST_CELLS_OF_AN_ITEM {
                add(&mut grid.large);
                continue;
            }
            for row in top..=bottom {
                (left..=right).for_each(|column| add(&mut grid.cells[row * across + column]));
            }
        }
        grid
    }

    fn cover(&self, area: Rect) -> [usize; 4] {
        let cell = |at: f64, from: f64, length: f64| {
            (((at - from) / length * self.across as f64) as usize).min(self.across - 1)
        };
        let column = |x| cell(x, self.bounds.x0, self.bounds.width());
        let row = |y| cell(y, self.bounds.y0, self.bounds.height());
        [column(area.x0), row(area.y0), column(area.x1), row(area.y1)]
    }

    /// The items that touch an area. One that spans several cells may come more than once.
    pub(crate) fn within(&self, area: Rect) -> impl Iterator<Item = &(Rect, T)> {
        let [left, top, right, bottom] = self.cover(area);
        (top..=bottom)
            .flat_map(move |row| (left..=right).flat_map(move |column| &self.cells[row * self.across + column]))
            .chain(&self.large)
            .map(|index| &self.items[*index as usize])
            .filter(move |(rect, _)| rect.overlaps(area))
    }
}
