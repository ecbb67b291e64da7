//! Strings letters into lines. A row of letters drawn one after the other is cut where columns or cells part it,
//! and pieces that were drawn at different times are joined where they touch.

use kurbo::Rect;

use super::letter::{Kind, Letter};
use super::{Line, marker};
use crate::geometry::{Grid, is_near, median, ratio};
use crate::read::{Page, Shape};

/// A wider gap may part two columns.
const WIDEST_PLAIN_SPACE: f64 = 0.75;
const WIDEST_FIXED_SPACE: f64 = 1.35;
const WIDEST_TAB_AFTER_MARKER: f64 = 3.5;

struct Row {
    letters: Vec<Letter>,
    twins: Vec<usize>,
    y: f64,
    size: f64,
    /// The index of each letter that has a wide gap before it.
    gaps: Vec<usize>,
}

impl Row {
    fn takes(&self, letter: &Letter) -> bool {
        let (larger, smaller) = (self.size.max(letter.size), self.size.min(letter.size));
        let drop = (letter.y - self.y).abs();
        let is_level =
            drop <= 0.1 * smaller || (drop <= 0.55 * larger && drop <= 0.9 * smaller && larger < 2.1 * smaller);
        is_level
            && letter.x0
                >= self.letters[self.letters.len() - 1].x0 - if drop > 0.1 * smaller { larger } else { 0.3 * larger }
    }

    fn gap(&self, at: usize) -> (f64, f64) {
        (self.letters[at - 1].x1, self.letters[at].x0)
    }

    fn span(&self) -> (f64, f64) {
        (self.letters[0].x0, self.letters[self.letters.len() - 1].x1)
    }

    fn has_gap_at(&self, (from, to): (f64, f64)) -> bool {
        let next = self.gaps.partition_point(|at| self.gap(*at).1 <= from);
        self.gaps.get(next).is_some_and(|at| self.gap(*at).0 < to)
    }
}

pub(super) fn lines(letters: Vec<Letter>, page: &Page, graphics: &Grid<usize>) -> Vec<Line> {
    let is_parted = |one: &Letter, next: &Letter| {
        let between = Rect::new(
            one.x1 - 0.05 * one.size,
            next.y - 0.45 * next.size,
            next.x0 + 0.05 * one.size,
            next.y - 0.25 * next.size,
        );
        next.x0 - one.x1 > 0.15 * one.size
            && graphics.within(between).any(|(rect, at)| {
                let is_inside = rect.x0 >= between.x0 && rect.x1 <= between.x1 && rect.height() > 0.5 * next.size;
                // The side of a highlight parts nothing, but that of a picture does.
                let is_wide = next.x0 - one.x1 > WIDEST_PLAIN_SPACE * one.size;
                is_inside && (page.graphics[*at].shape == Shape::Rule || is_wide)
            })
    };
    let rows = rows(letters);
    let cuts: Vec<_> = (0..rows.len()).map(|at| cuts(&rows, at, &is_parted)).collect();
    let mut pieces = Vec::new();
    for (mut row, cuts) in rows.into_iter().zip(cuts) {
        pieces.extend(cuts.iter().rev().map(|at| Line::new(row.letters.split_off(*at), Vec::new())));
        pieces.push(Line::new(row.letters, row.twins));
    }
    let mut lines = join(pieces, &is_parted);
    let mut page_numbers: Vec<_> = lines.iter_mut().filter_map(Line::parse).collect();
    lines.append(&mut page_numbers);
    lines.sort_by_cached_key(|line| line.letters.iter().map(|letter| letter.glyph).min());
    take_initials(lines)
}

fn rows(letters: Vec<Letter>) -> Vec<Row> {
    let mut rows = Vec::<Row>::new();
    for letter in letters {
        let Some(row) = rows.last_mut().filter(|row| row.takes(&letter)) else {
            rows.push(Row {
                y: letter.y,
                size: letter.size,
                letters: vec![letter],
                twins: Vec::new(),
                gaps: Vec::new(),
            });
            continue;
        };
        let last = &row.letters[row.letters.len() - 1];
        if last.text == letter.text && !last.text.is_empty() && (letter.x0 - last.x0).abs() < 0.25 * (last.x1 - last.x0)
        {
            row.twins.push(letter.glyph);
            continue;
        }
        let widest =
            if last.kind == Kind::Code && letter.kind == Kind::Code { WIDEST_FIXED_SPACE } else { WIDEST_PLAIN_SPACE };
        let is_wide = letter.x0 - last.x1 > widest * last.size.max(letter.size);
        if is_wide {
            row.gaps.push(row.letters.len());
        }
        if is_wide || letter.size > 1.15 * row.size {
            (row.y, row.size) = (letter.y, letter.size);
        }
        row.letters.push(letter);
    }
    rows
}

/// Where a row falls into separate lines.
fn cuts(rows: &[Row], index: usize, is_parted: &impl Fn(&Letter, &Letter) -> bool) -> Vec<usize> {
    let row = &rows[index];
    let is_adjacent = |other: &&Row| (0.8..1.9).contains(&((other.y - row.y).abs() / row.size));
    let neighbours: Vec<_> =
        [index.wrapping_sub(1), index + 1].iter().filter_map(|at| rows.get(*at)).filter(is_adjacent).collect();
    let spaces: Vec<_> =
        row.letters.windows(2).map(|pair| (pair[1].x0 - pair[0].x1) / row.size).filter(|gap| *gap > 0.2).collect();
    let usual_space = median(spaces.clone()).unwrap_or(0.0);
    let is_even = spaces.len() >= 3 && spaces.iter().all(|space| ratio(*space, usual_space) < 1.15);
    let is_flush = neighbours.iter().any(|other| is_near(other.span().1, row.span().1, 0.3 * row.size));
    let is_space = |at: usize| {
        let (gap, before, after) = (row.gap(at), &row.letters[at - 1], &row.letters[at]);
        let width = (gap.1 - gap.0) / before.size.max(after.size);
        let is_aligned = neighbours.iter().any(|other| other.has_gap_at(gap));
        let is_bridged =
            neighbours.iter().any(|other| other.span().0 < gap.0 && other.span().1 > gap.1 && !other.has_gap_at(gap));
        let is_justified =
            is_flush && width < 5.0 && width < 2.2 * usual_space && (is_bridged || (is_even && width < 2.5));
        is_near(before.y, after.y, 0.55 * row.size)
            && (is_justified || (!is_aligned && width < if is_bridged { 1.7 } else { 1.15 }))
    };
    let (mut cuts, mut start) = (Vec::new(), 0);
    for at in 1..row.letters.len() {
        let follows_marker = || {
            let (gap, letters) = (row.gap(at), &row.letters[start..=at]);
            marker::find(letters).is_some_and(|marker| marker.letters == at - start)
                && gap.1 - gap.0 < WIDEST_TAB_AFTER_MARKER * row.letters[at].size
                && !row.letters[at].first().is_numeric()
        };
        let starts_leader = || {
            let (from, to) = row.gap(at);
            to - from < 2.0 * row.size
                && row.letters[at..].iter().take_while(|letter| letter.is_filler()).nth(3).is_some()
        };
        let is_wide = row.gaps.binary_search(&at).is_ok();
        if is_parted(&row.letters[at - 1], &row.letters[at])
            || (is_wide && !is_space(at) && !follows_marker() && !starts_leader())
        {
            cuts.push(at);
            start = at;
        }
    }
    cuts
}

fn join(mut pieces: Vec<Line>, is_parted: &impl Fn(&Letter, &Letter) -> bool) -> Vec<Line> {
    pieces.sort_by(|one, other| one.y.total_cmp(&other.y));
    pieces.chunk_by_mut(|one, next| next.y - one.y < 0.15 * one.size.min(next.size)).for_each(|level| {
        level.sort_by(|one, other| one.x0.total_cmp(&other.x0));
    });
    let mut lines = Vec::<Line>::with_capacity(pieces.len());
    for mut piece in pieces {
        let is_alike =
            |line: &&mut Line| is_near(line.y, piece.y, 0.15 * line.size) && ratio(line.size, piece.size) < 1.5;
        let Some(line) = lines.last_mut().filter(is_alike) else {
            lines.push(piece);
            continue;
        };
        let gap = (piece.x0 - line.x1) / line.size;
        let fills_hole = gap < 0.0 && piece.x0 > line.x0 && piece.width() < line.size;
        if is_near(line.x0, piece.x0, 0.2 * line.size)
            && line.letters.iter().map(|own| &own.text).eq(piece.letters.iter().map(|own| &own.text))
        {
            if piece.letters[0].glyph > line.letters[0].glyph {
                std::mem::swap(&mut line.letters, &mut piece.letters);
            }
            line.twins.extend(piece.letters.iter().map(|letter| letter.glyph).chain(piece.twins));
        } else if fills_hole
            || ((-0.4..0.6).contains(&gap) && !is_parted(&line.letters[line.letters.len() - 1], &piece.letters[0]))
        {
            let at = if fills_hole {
                line.letters.partition_point(|letter| letter.x0 <= piece.x0)
            } else {
                line.letters.len()
            };
            line.letters.splice(at..at, piece.letters);
            line.twins.append(&mut piece.twins);
            line.x1 = line.x1.max(piece.x1);
        } else {
            lines.push(piece);
        }
    }
    lines
}

/// A dropped capital goes back to its word, and the lines beside it get its room.
fn take_initials(lines: Vec<Line>) -> Vec<Line> {
    let (mut kept, mut dropped) = (Vec::<Line>::with_capacity(lines.len()), Rect::ZERO);
    for mut line in lines {
        let is_beside = |initial: Rect| {
            (-0.3..1.0).contains(&((line.x0 - initial.x1) / line.size)) && (initial.y0..initial.y1).contains(&line.y)
        };
        let is_initial = |last: &mut Line| {
            matches!(&last.letters[..], [only] if only.first().is_uppercase())
                && last.size > 1.8 * line.size
                && last.y > line.y + 0.5 * line.size
                && is_beside(last.rect())
        };
        if let Some(initial) = kept.pop_if(is_initial) {
            dropped = initial.rect();
            let Letter { glyph, text, x0, .. } = initial.letters[0].clone();
            line.letters.insert(0, Letter { glyph, text, x0, ..line.letters[0].clone() });
            (line.x0, line.marker) = (dropped.x0, None);
        } else if is_beside(dropped) {
            line.x0 = dropped.x0;
        }
        kept.push(line);
    }
    kept
}
