//! How far a block may spread to its sides, and which side it holds on to.

use foldhash::HashMap;
use kurbo::Rect;

use crate::geometry::{Grid, is_near};
use crate::layout::{Alignment, Block, Obstacle, Sheet};
use crate::read::Shape;

/// Distances are in ems.
const FLUSH: f64 = 0.2;
const GAP_TO_TEXT: f64 = 0.7;
const GAP_TO_GRAPHIC: f64 = 0.3;
/// How far above and below a block its column is looked for.
const COLUMN_REACH: f64 = 25.0;
/// How much wider a label or a cell of several lines may get.
const LABEL_GROWTH: f64 = 1.5;
const WIDEST_LABEL: f64 = 8.0;
/// Text that starts farther into a column is not part of its flow.
const INDENT: f64 = 4.0;

pub(crate) struct Room {
    /// As high as the block, and as wide as it may get.
    pub(crate) rect: Rect,
    pub(crate) alignment: Alignment,
    /// The two sides that text is set against if it needs no more: those of its column or cell, or else its own.
    pub(crate) sides: (f64, f64),
    /// Something beside it belongs to it, so it must stay at its height.
    pub(super) is_pinned: bool,
    /// It lies close between two borders.
    pub(super) is_cell: bool,
    /// It is part of a column or a cell rather than a label beside something.
    pub(super) is_in_flow: bool,
}

/// The blocks of a sheet that are set again, and everything that they must keep clear of.
pub(super) struct Surroundings<'a> {
    pub(super) sheet: &'a Sheet,
    pub(super) blocks: Vec<&'a Block>,
    /// The block of each line that is set again.
    owners: HashMap<usize, usize>,
    /// What text in other directions has taken.
    taken: Grid<Obstacle>,
}

/// The nearest thing to one side of a block, or the margin.
#[derive(Clone, Copy)]
struct Wall {
    gap: f64,
    obstacle: Option<Obstacle>,
}

impl Wall {
    fn is_border(self) -> bool {
        matches!(self.obstacle, Some(Obstacle::Graphic(_)))
    }
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(sheet: &'a Sheet, blocks: Vec<&'a Block>, taken: &[Rect]) -> Self {
        let owners =
            blocks.iter().enumerate().flat_map(|(at, block)| block.lines.iter().map(move |line| (*line, at))).collect();
        let taken = taken.iter().filter(|_| !sheet.is_askew);
        let taken = taken.map(|rect| (sheet.frame.transform_rect_bbox(*rect), Obstacle::Graphic(Shape::Curve)));
        Self { sheet, blocks, owners, taken: Grid::new(sheet.bounds, taken.collect()) }
    }

    pub(super) fn within(&self, area: Rect) -> impl Iterator<Item = &(Rect, Obstacle)> {
        self.sheet.obstacles.within(area).chain(self.taken.within(area))
    }

    pub(super) fn owner(&self, obstacle: Obstacle) -> Option<usize> {
        match obstacle {
            Obstacle::Line(line) => self.owners.get(&line).copied(),
            Obstacle::Graphic(_) => None,
        }
    }

    pub(super) fn rooms(&self) -> Vec<Room> {
        let walls: Vec<_> = (0..self.blocks.len()).map(|at| self.walls(at)).collect();
        let columns: Vec<_> = (0..self.blocks.len()).map(|at| self.column(at)).collect();
        let alignments: Vec<_> = (0..self.blocks.len()).map(|at| self.alignment(at, walls[at], columns[at])).collect();
        (0..self.blocks.len()).map(|at| self.room(at, walls[at], columns[at], &alignments)).collect()
    }

    fn walls(&self, index: usize) -> [Wall; 2] {
        let (Block { rect, size, .. }, area) = (self.blocks[index], self.sheet.type_area);
        let mut walls = [rect.x0 - area.x0, area.x1 - rect.x1].map(|gap| Wall { gap: gap.max(0.0), obstacle: None });
        let row = Rect { x0: self.sheet.bounds.x0, x1: self.sheet.bounds.x1, ..*rect }.inflate(0.0, -0.08 * size);
        for &(other, obstacle) in self.within(row).filter(|(_, obstacle)| self.owner(*obstacle) != Some(index)) {
            for (wall, gap) in walls.iter_mut().zip([rect.x0 - other.x1, other.x0 - rect.x1]) {
                // The side of a box counts even where it lies in the margin.
                let is_nearer = gap
                    < wall.gap
                        + if wall.obstacle.is_none() && matches!(obstacle, Obstacle::Graphic(_)) { *size } else { 0.0 };
                if gap > -0.3 * size && is_nearer && (gap > 0.0 || other.width() < rect.width()) {
                    *wall = Wall { gap: gap.max(0.0), obstacle: Some(obstacle) };
                }
            }
        }
        walls
    }

    /// The two sides of the running text that a block stands in.
    fn column(&self, index: usize) -> Option<(f64, f64)> {
        let block = self.blocks[index];
        let (rect, em) = (block.rect, block.size);
        let others =
            self.within(rect.inflate(0.0, COLUMN_REACH * em)).filter_map(|(_, obstacle)| self.owner(*obstacle));
        let holds = |other: &&Block| {
            other.is_prose() && other.rect.x0 < rect.x0 + 4.0 * em && other.rect.x1 > rect.x1 - 4.0 * em
        };
        let others: Vec<_> = others.map(|at| self.blocks[at]).filter(holds).collect();
        // A heading belongs to what follows it.
        let distance = |other: &Block| (other.rect.y0 - rect.y1).max(2.0 * (rect.y0 - other.rect.y1));
        let nearer = |one: &&&Block, other: &&&Block| distance(one).total_cmp(&distance(other));
        // A single line shows that the column is at least so wide, but not where it ends.
        let least = others.iter().min_by(nearer)?.rect;
        let nearest = others
            .iter()
            .filter(|other| other.lines.len() > 1 && other.rect.x1 > least.x1 - 4.0 * em)
            .min_by(nearer)?;
        if block.size > 1.5 * nearest.size && block.lines.len() == 1 {
            return None;
        }
        let tolerance = 0.15 * nearest.rect.width();
        let alike = others.iter().filter(|other| {
            is_near(other.rect.x1, nearest.rect.x1, tolerance) && is_near(other.rect.x0, nearest.rect.x0, tolerance)
        });
        let all = alike.fold(rect.union(least), |all, other| all.union(other.rect));
        Some((all.x0, all.x1))
    }

    fn alignment(&self, index: usize, [left, right]: [Wall; 2], column: Option<(f64, f64)>) -> Alignment {
        let block = self.blocks[index];
        let (rect, em, page) = (block.rect, block.size, self.sheet.bounds);
        if let Some(known) = block.alignment {
            return known;
        }
        let first = &self.sheet.lines[block.lines[0]];
        let is_boxed = left.is_border() && right.is_border();
        let is_even = is_near(left.gap, right.gap, FLUSH * em + 0.05 * left.gap);
        if !first.leader.is_empty() || self.sheet.has_bullet(first) {
            return if block.is_right_to_left { Alignment::Right } else { Alignment::Left };
        }
        let mut votes = [0; 3];
        for (other, _) in
            self.within(rect.inflate(0.0, 5.0 * em)).filter(|(_, obstacle)| matches!(obstacle, Obstacle::Line(_)))
        {
            let shares = [(rect.x0, other.x0), (rect.center().x, other.center().x), (rect.x1, other.x1)]
                .map(|(own, other)| is_near(own, other, 0.05 * em));
            if let ([true, false, false] | [false, true, false] | [false, false, true], Some(side)) =
                (shares, shares.iter().position(|is| *is))
            {
                votes[side] += 1;
            }
        }
        let is_inside =
            |(x0, x1): (f64, f64)| is_near(rect.center().x, x0.midpoint(x1), 0.4 * em) && rect.x0 > x0 + 1.5 * em;
        let is_at_margin = is_near(rect.x0, self.sheet.type_area.x0, FLUSH * em) && !self.sheet.is_askew;
        let is_centred = is_inside((page.x0, page.x1)) && !is_at_margin || column.is_some_and(is_inside);
        let is_far_right =
            left.gap > 2.0 * right.gap + 2.0 * em && (right.is_border() || right.obstacle.is_none() || votes[2] > 0);
        let starts_column = column.is_some_and(|(x0, _)| rect.x0 < x0 + INDENT * em);
        match votes {
            _ if self.sheet.is_askew || (is_boxed && is_even && votes[0] <= votes[1]) => Alignment::Centre,
            [left, centre, _] if centre > left => Alignment::Centre,
            [left, ..] if left > 0 => Alignment::Left,
            _ if is_centred => Alignment::Centre,
            _ if block.marker.is_some() => Alignment::Left,
            [.., right] if right > 0 && !block.is_prose() => Alignment::Right,
            _ if block.is_right_to_left || (is_far_right && right.gap < 0.8 * em) => Alignment::Right,
            // A label that stands by itself most likely has its middle at what it names.
            _ if rect.width() < WIDEST_LABEL * em && left.gap > 2.0 * em && !starts_column && !is_boxed => {
                Alignment::Centre
            }
            _ => Alignment::Left,
        }
    }

    fn room(&self, index: usize, walls: [Wall; 2], column: Option<(f64, f64)>, alignments: &[Alignment]) -> Room {
        let (block, alignment) = (self.blocks[index], alignments[index]);
        let (rect, em) = (block.rect, block.size);
        let is_cell = walls.iter().all(|wall| wall.is_border())
            && (walls[0].gap.min(walls[1].gap) < 2.0 * em
                || (alignment == Alignment::Centre && walls[0].gap < 6.0 * em));
        let [left, right] = [0, 1].map(|side| {
            let wall = walls[side];
            let toward_us = [[Alignment::Left, Alignment::Justified], [Alignment::Right; 2]][side];
            let neighbour = wall.obstacle.and_then(|obstacle| self.owner(obstacle)).map(|at| alignments[at]);
            let is_shared = neighbour.is_some_and(|other| other == Alignment::Centre || toward_us.contains(&other));
            let free = match wall.obstacle {
                Some(Obstacle::Line(_)) => (wall.gap - GAP_TO_TEXT * em) / if is_shared { 2.0 } else { 1.0 },
                Some(Obstacle::Graphic(_)) if is_cell && alignment != Alignment::Centre => {
                    wall.gap - walls[1 - side].gap.clamp(0.1 * em, 2.0 * em)
                }
                Some(Obstacle::Graphic(_)) => wall.gap - GAP_TO_GRAPHIC * em,
                None => wall.gap,
            };
            let wanted = match column {
                _ if self.sheet.is_askew => 0.05 * rect.width(),
                _ if is_cell && (!block.is_prose() || block.lines.len() == 1) => free,
                Some((x0, x1)) => [rect.x0 - x0, x1 - rect.x1][side],
                None if block.lines.len() == 1 => free,
                None => (LABEL_GROWTH - 1.0) * rect.width(),
            };
            wanted.min(free).max(0.0)
        });
        let last = &self.sheet.lines[block.lines[block.lines.len() - 1]];
        let (x0, x1) = match alignment {
            _ if !last.leader.is_empty() => (rect.x0, rect.x1.max(last.x1 + 0.7 * (last.extent().x1 - last.x1))),
            Alignment::Justified => (rect.x0, rect.x1),
            Alignment::Left => (rect.x0, rect.x1 + right),
            Alignment::Right => (rect.x0 - left, rect.x1),
            Alignment::Centre => (rect.x0 - left.min(right), rect.x1 + left.min(right)),
        };
        let (x0, x1) = (x0.max(self.sheet.bounds.x0), x1.min(self.sheet.bounds.x1));
        let first = &self.sheet.lines[block.lines[0]];
        let is_tied = !last.leader.is_empty() || self.sheet.has_bullet(first);
        let is_alone = walls.iter().all(|wall| wall.obstacle.is_none());
        let is_in_flow = block.marker.is_some() || column.map_or(is_alone, |(x0, _)| rect.x0 < x0 + INDENT * em);
        let has_sides = (is_cell || is_in_flow) && !is_tied;
        let has_companion = self
            .within(Rect::new(self.sheet.bounds.x0, first.y - 0.5 * em, self.sheet.bounds.x1, first.y + 0.3 * em))
            .any(|&(other, obstacle)| {
                let is_wall = walls.iter().any(|wall| wall.obstacle == Some(obstacle));
                match (obstacle, self.owner(obstacle)) {
                    (_, Some(at)) => is_wall && is_near(self.blocks[at].baseline, first.y, 0.05 * em),
                    (Obstacle::Line(at), None) => is_wall && is_near(self.sheet.lines[at].y, first.y, 0.05 * em),
                    (Obstacle::Graphic(shape), _) => {
                        let is_blank = shape == Shape::Field || (shape == Shape::Rule && other.width() > 3.0 * em);
                        is_blank && !block.is_prose() && other.x0 > first.x1 - em && other.x0 < x1 + 3.0 * em
                    }
                }
            });
        Room {
            rect: Rect { x0, x1, ..rect },
            alignment,
            sides: if has_sides { (x0, x1) } else { (rect.x0.max(x0), rect.x1.min(x1)) },
            is_pinned: is_tied || has_companion,
            is_in_flow: has_sides,
            is_cell,
        }
    }
}
