//! The box that some lines of a paragraph fill, and how they sit in it.

use kurbo::Rect;

use super::grouping::{FLUSH, Group, PROSE_WIDTH};
use super::{Kept, Line, Obstacle, Sheet};
use crate::geometry::{is_near, median};
use crate::read::{Page, Shape};

const USUAL_PITCH: f64 = 1.2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Alignment {
    Left,
    Centre,
    Right,
    Justified,
}

pub(crate) struct Block {
    pub(crate) sheet: usize,
    pub(crate) lines: Vec<usize>,
    /// Around its lines, with the list marker.
    pub(crate) rect: Rect,
    /// Where the text of the first line starts, and that of the others, from the left of the box.
    pub(crate) indents: (f64, f64),
    pub(crate) baseline: f64,
    pub(crate) size: f64,
    /// The distance between baselines.
    pub(crate) pitch: f64,
    /// Not known if its own lines do not tell.
    pub(crate) alignment: Option<Alignment>,
    pub(crate) marker: Option<Kept>,
    pub(crate) letters: usize,
    pub(crate) is_right_to_left: bool,
}

impl Block {
    pub(crate) fn is_prose(&self) -> bool {
        self.rect.width() > PROSE_WIDTH * self.size * if self.lines.len() > 1 { 1.0 } else { 2.0 }
    }
}

/// One block, unless the box around all lines would take in something else.
pub(super) fn blocks(group: &Group, sheet: &Sheet, page: &Page, is_start: bool) -> Vec<Block> {
    let rect = |at: usize| sheet.lines[group.members[at]].rect();
    let mut own = group.members.clone();
    own.sort_unstable();
    let (mut blocks, mut start, mut around) = (Vec::new(), 0, rect(0));
    for at in 1..group.members.len() {
        let (grown, margin) = (around.union(rect(at)), 0.25 * sheet.lines[group.members[at]].size);
        let is_wider = grown.width() > around.width() + margin;
        let added = Rect { y0: if is_wider { grown.y0 } else { around.y1 }, ..grown }.inflate(-margin, -margin);
        let is_foreign = |(other, obstacle): &(Rect, Obstacle)| match obstacle {
            Obstacle::Line(line) => own.binary_search(line).is_err(),
            Obstacle::Graphic(Shape::Edge) if other.width() > other.height() => false,
            Obstacle::Graphic(_) => true,
        } && !(start..=at).any(|line| rect(line).overlaps(*other));
        if sheet.obstacles.within(added).any(is_foreign) {
            blocks.push(block(group, &group.members[start..at], sheet, page, is_start && start == 0));
            (start, around) = (at, rect(at));
        } else {
            around = grown;
        }
    }
    blocks.push(block(group, &group.members[start..], sheet, page, is_start && start == 0));
    blocks
}

fn block(group: &Group, members: &[usize], sheet: &Sheet, page: &Page, is_start: bool) -> Block {
    let lines: Vec<_> = members.iter().map(|at| &sheet.lines[*at]).collect();
    let (first, size) = (lines[0], lines.iter().find(|line| line.has_words()).unwrap_or(&lines[0]).size);
    let rect = lines.iter().fold(first.rect(), |all, line| all.union(line.rect()));
    let marker: Vec<_> = first.split_marker().0.iter().filter(|_| is_start).collect();
    let start = if marker.is_empty() { first.x0 } else { first.text_x0() };
    let alignment = if group.is_justified && !first.is_right_to_left && is_flush_left(&lines) {
        Some(Alignment::Justified)
    } else {
        alignment(&lines)
    };
    let is_flush = !matches!(alignment, Some(Alignment::Centre | Alignment::Right));
    let others = lines[1..].iter().map(|line| line.x0).reduce(f64::min).unwrap_or(start);
    Block {
        sheet: group.sheet,
        lines: members.to_vec(),
        rect,
        indents: if is_flush || !marker.is_empty() { (start - rect.x0, others - rect.x0) } else { (0.0, 0.0) },
        baseline: first.y,
        size,
        pitch: median(lines.windows(2).map(|pair| pair[1].y - pair[0].y).collect()).unwrap_or(USUAL_PITCH * size),
        alignment,
        marker: (!marker.is_empty()).then(|| Kept::new(&marker, first, sheet, page)),
        letters: lines.iter().map(|line| line.letters.len()).sum(),
        is_right_to_left: first.is_right_to_left,
    }
}

fn share(lines: &[&Line], edge: impl Fn(&Line) -> f64) -> bool {
    lines.iter().all(|line| is_near(edge(line), edge(lines[0]), FLUSH * line.size))
}

/// But for the first line, which may be indented.
fn is_flush_left(lines: &[&Line]) -> bool {
    let is_indent = |second: &&Line| {
        (second.x0 - lines[0].text_x0()).abs() < 6.0 * second.size && lines[0].width() > PROSE_WIDTH * second.size
    };
    share(&lines[1..], |line| line.x0)
        && (lines.len() > 2 || share(lines, |line| line.x0) || lines.get(1).is_none_or(is_indent))
}

fn alignment(lines: &[&Line]) -> Option<Alignment> {
    let (is_left, is_centred, is_right) =
        (share(lines, |line| line.x0), share(lines, Line::centre), share(lines, |line| line.x1));
    match (is_left, is_centred, is_right) {
        _ if lines[0].marker.is_some() && lines.len() > 1 && !is_centred => Some(Alignment::Left),
        (true, true, _) => None,
        (false, true, _) => Some(Alignment::Centre),
        (false, _, true) if lines[0].is_right_to_left || !is_flush_left(lines) => Some(Alignment::Right),
        _ if lines[0].is_right_to_left => Some(Alignment::Right),
        _ => Some(Alignment::Left),
    }
}
