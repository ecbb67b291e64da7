//! Finds where each word of a translation came from, by the model's attention and by what it copied.

use std::collections::HashMap;
use std::ops::Range;

use tolka_text::is_unspaced;

use super::flat::{Atom, folded};
use super::sentences::Attention;

/// A passage and its translation, as ranges of the whole segment's atoms.
pub(super) struct Part<'a> {
    pub(super) source: Range<usize>,
    pub(super) target: Range<usize>,
    /// Where the model's own words start, after any space that was added.
    pub(super) offset: usize,
    pub(super) attention: &'a [Attention],
}

/// A word, a code or a sign of the translation.
pub(super) struct Word {
    pub(super) target: Range<usize>,
    /// The source of the part that it is in.
    pub(super) passage: Range<usize>,
    /// Stretches of the source, with weights that sum to 1.
    origins: Vec<(Range<usize>, f32)>,
}

impl Word {
    fn whole(target: Range<usize>, source: Range<usize>) -> Self {
        Self { target, passage: source.clone(), origins: vec![(source, 1.0)] }
    }

    /// How much of this word came from that stretch of the source, from 0 to 1.
    pub(super) fn share(&self, source: &Range<usize>) -> f32 {
        let overlap = |origin: &Range<usize>| origin.end.min(source.end).saturating_sub(origin.start.max(source.start));
        self.origins.iter().map(|(origin, weight)| weight * overlap(origin) as f32 / origin.len() as f32).sum()
    }
}

/// The words of the whole translation, in order. What lies between the parts was copied, atom for atom.
pub(super) fn words(source: &[Atom], target: &[Atom], parts: &[Part]) -> Vec<Word> {
    let copied = |atoms: Range<usize>, origin: usize| {
        let visible = atoms.zip(origin..).filter(|&(at, _)| !target[at].is_space());
        visible.map(|(at, origin)| Word::whole(at..at + 1, origin..origin + 1))
    };
    let mut words = Vec::new();
    let (mut source_done, mut target_done) = (0, 0);
    for part in parts {
        words.extend(copied(target_done..part.target.start, source_done));
        if part.attention.is_empty() {
            words.push(Word::whole(part.target.clone(), part.source.clone()));
        } else {
            words.extend(aligned(source, target, part));
        }
        (source_done, target_done) = (part.source.end, part.target.end);
    }
    words.extend(copied(target_done..target.len(), source_done));
    words
}

fn aligned(source: &[Atom], target: &[Atom], part: &Part) -> Vec<Word> {
    let (sources, targets) = (units(source, part.source.clone()), units(target, part.target.clone()));
    let unit_at = |units: &[Range<usize>], at: usize| {
        Some(units.partition_point(|unit| unit.end <= at)).filter(|&index| index < units.len())
    };
    let mut weights = vec![vec![0.0; sources.len()]; targets.len()];
    for token in part.attention.iter().filter(|token| !token.target.is_empty()) {
        let Some(row) = unit_at(&targets, part.offset + token.target.start) else { continue };
        for (atoms, weight) in &token.sources {
            if let Some(column) = unit_at(&sources, part.source.start + atoms.start) {
                weights[row][column] += weight;
            }
        }
    }
    weights.iter_mut().for_each(|row| normalise(row));
    let (copies, originals) = (unique(target, &targets), unique(source, &sources));
    for (spelling, row) in copies {
        if let (Some(row), Some(&Some(column))) = (row, originals.get(&spelling)) {
            // A short word such as `in` may be spelled alike by chance.
            let word = &target[targets[row].clone()];
            if word.len() > 3 || !word[0].is_letter() {
                weights[row].fill(0.0);
                weights[row][column] = 1.0;
            }
        }
    }
    // A source word that draws the attention of every target word says little about any.
    let totals: Vec<f32> = (0..sources.len()).map(|column| weights.iter().map(|row| row[column]).sum()).collect();
    let words = targets.into_iter().zip(weights).map(|(target, mut row)| {
        row.iter_mut().zip(&totals).for_each(|(weight, total)| *weight *= *weight / total.max(f32::EPSILON));
        normalise(&mut row);
        Word { target, passage: part.source.clone(), origins: sources.iter().cloned().zip(row).collect() }
    });
    words.collect()
}

fn normalise(weights: &mut [f32]) {
    let total = weights.iter().sum::<f32>().max(f32::EPSILON);
    weights.iter_mut().for_each(|weight| *weight /= total);
}

/// The words, codes and signs in a range.
pub(super) fn units(atoms: &[Atom], range: Range<usize>) -> Vec<Range<usize>> {
    let joins = |atom: Atom| atom.is_substance() && !atom.is_code() && !atom.is(is_unspaced);
    let mut units: Vec<Range<usize>> = Vec::new();
    for at in range.filter(|&at| !atoms[at].is_space()) {
        match units.last_mut() {
            Some(unit) if unit.end == at && joins(atoms[at - 1]) && joins(atoms[at]) => unit.end += 1,
            _ => units.push(at..at + 1),
        }
    }
    units
}

/// For each spelling, the unit that has it, unless several do.
fn unique(atoms: &[Atom], units: &[Range<usize>]) -> HashMap<String, Option<usize>> {
    let mut spellings = HashMap::new();
    for (index, unit) in units.iter().enumerate() {
        spellings.entry(folded(&atoms[unit.clone()])).and_modify(|only| *only = None).or_insert(Some(index));
    }
    spellings
}
