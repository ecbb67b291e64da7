//! Chooses the size at which the blocks of a stack fit into it, and the height of each.

use std::collections::BTreeMap;

use super::Piece;
use super::script::LineMetrics;
use super::stack::Stack;
use crate::layout::{ASCENT, DESCENT};

/// Text shrinks in this many steps, to no less than this part of its size and of the width of its letters.
const STEPS: usize = 20;
const UNNOTICED_STEPS: usize = 4;
const SMALLEST: f64 = 0.6;
const NARROWEST: f64 = 0.85;
/// The part of the space between paragraphs that is never given up.
const TIGHTEST_GAP: f64 = 0.55;
/// Text of one size on a page takes the step that this share of it needs, so that it does not look patched.
const EVEN_SHARE: f64 = 0.65;
/// In ems. In a narrower block, smaller type is better than a cut word. In a wider one the word is an address.
const WIDEST_UNCUT: f64 = 16.0;

/// How a block is set.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fit {
    /// The factors for heights and for widths.
    pub(crate) scale: f64,
    pub(crate) stretch: f64,
    pub(crate) pitch: f64,
    pub(crate) baseline: f64,
    pub(crate) overflows: bool,
    lines: usize,
}

impl Piece<'_> {
    fn try_step(&mut self, step: usize, metrics: LineMetrics) {
        let (block, shrink) = (self.block, 1.0 - (1.0 - SMALLEST) * step as f64 / STEPS as f64);
        // The built-in fonts come to the width of the document's own half by size, and half by narrowing.
        let likeness = self.relative_width.map(|width| width.clamp(0.8, 1.0).sqrt());
        let scale = (shrink * likeness.unwrap_or(1.0)).max(SMALLEST);
        let stretch = scale * likeness.map_or(1.0, |likeness| (likeness - 0.3 * (1.0 - shrink)).max(NARROWEST));
        // The more generous the spacing of lines is, the sooner it gives way.
        let generosity = (2.0 * (block.pitch / block.size - 1.1)).clamp(0.2, 2.0);
        let pitch = (block.pitch * shrink.powf(1.0 + generosity)).max(metrics.least_pitch * scale * block.size);
        let (first, others) = block.indents;
        let width = (self.room.rect.width() - others) / stretch + 0.01;
        let may_cut_words = self.room.rect.width() > WIDEST_UNCUT * block.size;
        let (lines, fits) = self.shaped.break_lines(width, (first - others) / stretch, may_cut_words);
        self.fit = Fit { scale, stretch, pitch, baseline: block.baseline, overflows: !fits, lines };
    }

    fn ascent(&self, metrics: LineMetrics) -> f64 {
        metrics.ascent * self.fit.scale * self.block.size
    }

    fn height(&self, metrics: LineMetrics) -> f64 {
        (metrics.ascent + metrics.descent) * self.fit.scale * self.block.size
            + (self.fit.lines - 1) as f64 * self.fit.pitch
    }
}

/// The first step at which `fits` holds, or the last.
fn first_step(mut fits: impl FnMut(usize) -> bool) -> usize {
    if fits(0) {
        return 0;
    }
    let steps: [usize; STEPS] = std::array::from_fn(|step| step);
    1 + steps[1..].partition_point(|step| !fits(*step))
}

pub(super) fn fit(pieces: &mut [Piece], stacks: &[Stack], metrics: LineMetrics, page_bottom: f64) {
    let narrow = |piece: &mut Piece| {
        let is_single = piece.block.lines.len() == 1;
        let mut fits_in = |lines: usize, step: usize| {
            piece.try_step(step, metrics);
            !piece.fit.overflows && piece.fit.lines <= lines
        };
        // A single line rather shrinks a little than leaves a word to a second one.
        let lines = if is_single && fits_in(1, UNNOTICED_STEPS) { 1 } else { usize::MAX };
        first_step(|step| fits_in(lines, step))
    };
    let mut steps: Vec<_> = pieces.iter_mut().map(narrow).collect();
    let set = |pieces: &mut [Piece], stack: &Stack, step: &dyn Fn(usize) -> usize| {
        stack.members.iter().for_each(|at| pieces[*at].try_step(step(*at), metrics));
        place(pieces, stack, metrics, page_bottom)
    };
    for stack in stacks {
        let needed = first_step(|step| set(pieces, stack, &|at| steps[at].max(step)));
        stack.members.iter().for_each(|at| steps[*at] = steps[*at].max(needed));
    }

    let kind = |piece: &Piece| ((2.0 * piece.block.size).round() as u32, piece.room.is_cell);
    let mut letters = BTreeMap::<_, [usize; STEPS + 1]>::new();
    pieces
        .iter()
        .zip(&steps)
        .for_each(|(piece, step)| letters.entry(kind(piece)).or_default()[*step] += piece.block.letters);
    let even_step = |piece: &Piece| {
        let by_step = letters[&kind(piece)];
        let enough = EVEN_SHARE * by_step.iter().sum::<usize>() as f64;
        let most = if piece.block.is_prose() { STEPS / 2 } else { UNNOTICED_STEPS + 1 };
        (0..most).find(|step| by_step[..=*step].iter().sum::<usize>() as f64 >= enough).unwrap_or(most)
    };
    let even: Vec<_> = pieces.iter().map(even_step).collect();
    for stack in stacks {
        if !set(pieces, stack, &|at| steps[at].max(even[at])) && !set(pieces, stack, &|at| steps[at]) {
            stack.members.iter().for_each(|at| pieces[*at].fit.overflows = true);
        }
    }
}

/// Leaves each block where it was, as far as the others let it. False if the stack is too low for them.
fn place(pieces: &mut [Piece], stack: &Stack, metrics: LineMetrics, page_bottom: f64) -> bool {
    // Each gap is what lies between any two lines, and what sets paragraphs apart.
    let gap = |pair: &[usize]| {
        let (above, below) = (&pieces[pair[0]], &pieces[pair[1]]);
        let (gap, size) = (below.block.rect.y0 - above.block.rect.y1, below.block.size);
        let leading = gap.min(below.block.pitch - (ASCENT + DESCENT) * size);
        let new_leading = below.fit.pitch - (metrics.ascent + metrics.descent) * below.fit.scale * size;
        (
            new_leading.min(gap.max(0.1 * size)),
            (gap - leading) * below.fit.pitch / below.block.pitch.max(below.fit.pitch),
        )
    };
    let gaps: Vec<_> = stack.members.windows(2).map(gap).collect();
    let (leadings, spaces) = gaps.iter().fold((0.0, 0.0), |sum, gap| (sum.0 + gap.0, sum.1 + gap.1));
    let spare =
        stack.rect.height() + 0.01 - leadings - stack.members.iter().map(|at| pieces[*at].height(metrics)).sum::<f64>();
    let fits = spare >= TIGHTEST_GAP * spaces;
    let kept = if spaces > 0.0 { (spare / spaces).clamp(TIGHTEST_GAP, 1.0) } else { 1.0 };
    let gap = |index: usize| gaps.get(index).map_or(0.0, |(leading, space)| leading + kept * space);

    let (mut tops, mut limit) = (Vec::with_capacity(gaps.len() + 1), stack.rect.y0);
    for (index, piece) in stack.members.iter().map(|at| &pieces[*at]).enumerate() {
        let top = (piece.block.baseline - piece.ascent(metrics)).max(limit);
        tops.push(top);
        limit = top + piece.height(metrics) + gap(index);
    }
    // What does not fit runs over at the foot, but not off the page.
    let mut limit = if fits { stack.rect.y1 } else { page_bottom.min(stack.rect.y1 + TIGHTEST_GAP * spaces - spare) };
    for (index, at) in stack.members.iter().enumerate().rev() {
        let piece = &mut pieces[*at];
        limit = tops[index].min(limit - gap(index) - piece.height(metrics));
        piece.fit.baseline = limit + piece.ascent(metrics);
    }
    fits
}
