//! Puts a segment's formatting and anchors on its translation.
//!
//! Pairs are placed from the outside in. Each takes the word that owes most to its text, and spreads over the
//! neighbours that mostly came from there too, so pairs nest as in the source and none is empty.

use std::ops::Range;

use tolka_text::{CodeKind, Piece, Segment};

use super::align::{self, Part, Word};
use super::flat::{Atom, Flat, Mark, kind};

/// Deeper pairs are left out, which fails the checks and has the segment translated piece by piece.
const DEEPEST_NESTING: usize = 64;
/// The share above which a word belongs to a pair.
const MAJORITY: f32 = 0.5;

/// The source's marks, at their places in the target.
pub(super) fn marks(segment: &Segment, source: &Flat, target: &[Atom], parts: &[Part]) -> Vec<Mark> {
    let mut projection = Projection { segment, source, target, parts, placed: Vec::new() };
    let exact =
        source.marks.iter().map(|mark| Some(Mark { at: projection.exact(mark.at).ok()?, piece: mark.piece.clone() }));
    if let Some(marks) = exact.collect() {
        return marks;
    }
    let words = align::words(&source.atoms, target, parts);
    let cells = words.iter().map(|word| Cell { target: word.target.clone(), word, owner: None }).collect();
    projection.place(&source.marks, Extent { source: 0..source.atoms.len(), target: 0..target.len() }, cells, 0);
    projection.placed
}

struct Projection<'a> {
    segment: &'a Segment,
    source: &'a Flat,
    target: &'a [Atom],
    parts: &'a [Part<'a>],
    placed: Vec<Mark>,
}

/// What the pair that is being filled covers.
struct Extent {
    source: Range<usize>,
    target: Range<usize>,
}

/// A word, or a part of one where several pairs must share it.
#[derive(Clone)]
struct Cell<'a> {
    target: Range<usize>,
    word: &'a Word,
    owner: Option<usize>,
}

/// What a pair begins or ends with. It takes no lesser edge than it had in the source, because a model
/// already looks at a noun while it writes the article.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edge {
    Sign,
    Particle,
    Word,
}

impl Edge {
    fn of(unit: &[Atom]) -> Self {
        match unit {
            [sign] if !sign.is_substance() => Self::Sign,
            [.., last] if unit.len() <= 3 && last.is(char::is_lowercase) => Self::Particle,
            _ => Self::Word,
        }
    }
}

/// The marks of a pair with all that it holds, or of an anchor.
#[derive(Clone, Copy)]
struct Node<'a>(&'a [Mark]);

impl Node<'_> {
    fn source(self) -> Range<usize> {
        self.0[0].at..self.0[self.0.len() - 1].at
    }
}

fn nodes(marks: &[Mark]) -> impl Iterator<Item = Node<'_>> {
    let mut depth = 0_usize;
    let nodes = marks.split_inclusive(move |mark| {
        match mark.piece {
            Piece::Open(_) => depth += 1,
            Piece::Close(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    });
    nodes.map(Node)
}

impl Projection<'_> {
    /// The target's place for a place between passages, or else the passage that it is in.
    fn exact(&self, at: usize) -> Result<usize, &Part<'_>> {
        match self.parts[..self.parts.partition_point(|part| part.source.start < at)].last() {
            Some(part) if at < part.source.end => Err(part),
            Some(part) => Ok(part.target.end + at - part.source.end),
            None => Ok(at),
        }
    }

    fn place(&mut self, marks: &[Mark], extent: Extent, mut cells: Vec<Cell>, depth: usize) {
        if depth > DEEPEST_NESTING {
            return;
        }
        let holds_text = |node: &Node| self.source.atoms[node.source()].iter().any(|atom| !atom.is_space());
        let (pairs, points): (Vec<Node>, Vec<Node>) = nodes(marks).partition(holds_text);
        seed(&pairs, &mut cells);
        let seeds = cells.iter().enumerate().filter_map(|(index, cell)| Some((index, pairs[cell.owner?])));
        let seeds: Vec<(usize, Node)> = seeds.collect();
        let spans = Vec::from_iter(seeds.into_iter().map(|(seed, pair)| (self.spread(pair, seed, &mut cells), pair)));
        let atoms_of = |span: &Range<usize>| cells[span.start].target.start..cells[span.end - 1].target.end;

        // Anchors keep their order, as the two ends of a bookmark must.
        let mut earliest = extent.target.start;
        let mut points = Vec::from_iter(points.into_iter().map(|point| {
            let (at, needs_space) = self.locate(point, &extent, &cells);
            let at = at.clamp(earliest, extent.target.end);
            let around = spans[..spans.partition_point(|(span, _)| atoms_of(span).start < at)].last();
            earliest = around.map_or(at, |(span, _)| at.max(atoms_of(span).end));
            (earliest, needs_space, point)
        }))
        .into_iter()
        .peekable();
        for (span, pair) in &spans {
            let target = atoms_of(span);
            while let Some((at, needs_space, point)) = points.next_if(|&(at, ..)| at <= target.start) {
                self.put(point, at, needs_space);
            }
            let [open, inner @ .., close] = pair.0 else { continue };
            self.put(Node(std::slice::from_ref(open)), target.start, false);
            let cells = cells[span.clone()].iter().map(|cell| Cell { owner: None, ..cell.clone() }).collect();
            self.place(inner, Extent { source: pair.source(), target: target.clone() }, cells, depth + 1);
            self.put(Node(std::slice::from_ref(close)), target.end, false);
        }
        points.for_each(|(at, needs_space, point)| self.put(point, at, needs_space));
    }

    fn put(&mut self, node: Node, at: usize, needs_space: bool) {
        let space = needs_space.then(|| Piece::Text(" ".to_owned()));
        let pieces = space.into_iter().chain(node.0.iter().map(|mark| mark.piece.clone()));
        self.placed.extend(pieces.map(|piece| Mark { at, piece }));
    }

    /// Extends a pair from its first cell, to each side as far as it gains most, and returns its cells.
    fn spread(&self, pair: Node, seed: usize, cells: &mut [Cell]) -> Range<usize> {
        let source = pair.source();
        let within = candidates(cells, &source);
        let units = align::units(&self.source.atoms, source.clone());
        let reach = |indices: &mut dyn Iterator<Item = usize>, edge: Option<&Range<usize>>| {
            let source_edge = edge.map_or(Edge::Word, |edge| Edge::of(&self.source.atoms[edge.clone()]));
            let (mut gain, mut best) = (0.0, (0.0, seed));
            for index in indices.take_while(|&index| cells[index].owner.is_none()) {
                let edge = Edge::of(&self.target[cells[index].target.clone()]);
                gain += (cells[index].word.share(&source) - MAJORITY) * if edge == Edge::Sign { 0.1 } else { 1.0 };
                if gain > best.0 && edge >= source_edge {
                    best = (gain, index);
                }
            }
            best.1
        };
        let first = reach(&mut (within.start..seed).rev(), units.first());
        let last = reach(&mut (seed + 1..within.end), units.last());
        let owner = cells[seed].owner;
        cells[first..=last].iter_mut().for_each(|cell| cell.owner = owner);
        first..last + 1
    }

    /// The place for an anchor, and whether it needs a space before it.
    fn locate(&self, point: Node, extent: &Extent, cells: &[Cell]) -> (usize, bool) {
        let (at, atoms) = (point.source().start, &self.source.atoms);
        let part = match self.exact(at) {
            _ if at == extent.source.start => return (extent.target.start, false),
            _ if at == extent.source.end => return (extent.target.end, false),
            Ok(place) => return (place, false),
            Err(part) => part,
        };
        let proportional = part.target.start + (at - part.source.start) * part.target.len() / part.source.len();
        if kind(self.segment, &point.0[0].piece) == Some(CodeKind::Break) {
            let spaces = part.target.clone().filter(|&at| self.target[at].is_space());
            return (spaces.min_by_key(|at| at.abs_diff(proportional)).unwrap_or(proportional), false);
        }
        let (is_after_space, is_before_space) = (atoms[at - 1].is_space(), atoms[at].is_space());
        let leads = is_after_space && atoms[at].is_substance();
        let units = align::units(atoms, part.source.clone());
        let host =
            if leads { units.iter().find(|unit| unit.end > at) } else { units.iter().rfind(|unit| unit.start < at) };
        let cell = host.and_then(|host| likeliest(cells, host, |cell| cell.word.share(host)));
        match cell.map(|index| &cells[index].target) {
            Some(word) if leads => (word.start, false),
            Some(word) => (word.end, is_after_space && (is_before_space || !atoms[at].is_substance())),
            None => (proportional, false),
        }
    }
}

/// The cells that can have come from a stretch of the source: those of the passages that it touches.
fn candidates(cells: &[Cell], source: &Range<usize>) -> Range<usize> {
    let start = cells.partition_point(|cell| cell.word.passage.end <= source.start);
    start..cells.partition_point(|cell| cell.word.passage.start < source.end)
}

fn likeliest(cells: &[Cell], source: &Range<usize>, score: impl Fn(&Cell) -> f32) -> Option<usize> {
    let scored = candidates(cells, source).map(|index| (score(&cells[index]), index));
    scored.filter(|&(score, _)| score >= 0.0).max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, index)| index)
}

/// Gives each pair one cell. Two that belong on the same word, as in `Log` and `in`, get half of it each.
fn seed(pairs: &[Node], cells: &mut Vec<Cell>) {
    for (owner, pair) in pairs.iter().enumerate() {
        let source = pair.source();
        let score = |cell: &Cell| match cell.owner {
            None => cell.word.share(&source),
            Some(_) if cell.target.len() > 1 => cell.word.share(&source) * MAJORITY,
            Some(_) => -1.0,
        };
        // Without its own words in reach, as when they went to a neighbour of its parent, any free cell will do.
        let index = likeliest(cells, &source, score).or_else(|| cells.iter().position(|cell| score(cell) >= 0.0));
        let Some(mut index) = index else { continue };
        if cells[index].owner.is_some() {
            let Cell { target, word, .. } = cells[index].clone();
            let middle = target.start + target.len() / 2;
            cells[index].target.end = middle;
            index += 1;
            cells.insert(index, Cell { target: middle..target.end, word, owner: None });
        }
        cells[index].owner = Some(owner);
    }
}
