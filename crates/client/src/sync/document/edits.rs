//! What people have made of the paragraphs that the lock lists.

use std::ops::Range;

use tolka_formats::{Paragraph, Spelling};
use tolka_service::Origin;

use super::text;
use crate::sync::pairing::pair_up;
use crate::sync::record::{Hash, Record, State};

/// What the translation has for one line of the lock.
#[derive(Clone)]
pub(super) struct Held {
    pub(super) record: Record,
    /// The translation's paragraphs that it has become: one, unless people have joined or split some.
    pub(super) paragraphs: Range<usize>,
    /// Where those start that people have added before it.
    pub(super) added_from: usize,
    /// It is among paragraphs that have been joined or split, of which the first holds all the text.
    pub(super) is_tangled: bool,
}

impl Held {
    /// What people have added before it counts as its frame.
    pub(super) fn spelling(&self, target: &[Paragraph]) -> Spelling {
        spelling(&target[self.added_from..self.paragraphs.end], self.paragraphs.start - self.added_from)
    }

    /// What the lock must say for it to be found unedited.
    pub(super) fn hash(&self, target: &[Paragraph]) -> Hash {
        let own = &target[self.paragraphs.clone()];
        if self.is_tangled { tangle_hash(own) } else { text(&own[0]) }
    }
}

/// Unlike that of any one paragraph, so that the tangle's other lines are not taken to be gone.
fn tangle_hash(paragraphs: &[Paragraph]) -> Hash {
    Hash::of_words(&format!("\0{}", spelling(paragraphs, 0).text))
}

/// Several paragraphs as one, with the first `in_frame` of them in its frame.
fn spelling(paragraphs: &[Paragraph], in_frame: usize) -> Spelling {
    let pieces: Vec<_> =
        paragraphs.iter().flat_map(|Paragraph { spelling, .. }| [&*spelling.frame, &spelling.text]).collect();
    let (frame, text) = pieces.split_at((2 * in_frame + 1).min(pieces.len()));
    Spelling { frame: frame.concat(), text: text.concat() }
}

/// Finds the lock's paragraphs in the translation, perhaps only the exact ones. The others are left out.
pub(super) fn find(records: &[Record], target: &[Paragraph], only_exact: bool) -> Vec<Held> {
    let hashes: Vec<_> = target.iter().map(text).collect();
    let pairing = pair_up(&Vec::from_iter(records.iter().map(|record| record.target)), &hashes);
    let (mut held, mut is_added) = (vec![None; records.len()], vec![false; target.len()]);
    let mut hold = |index: usize, record: Record, paragraphs: Range<usize>, is_tangled| {
        held[index] = Some(Held { record, added_from: paragraphs.start, paragraphs, is_tangled });
    };
    for (at, index) in pairing.same.iter().enumerate().filter_map(|(at, index)| Some((at, (*index)?))) {
        hold(index, records[index].clone(), at..at + 1, false);
    }
    for (gone, come) in pairing.replaced.iter().filter(|_| !only_exact) {
        if gone.len() == come.len() {
            gone.iter()
                .zip(come)
                .for_each(|(&index, &at)| hold(index, records[index].seeing(hashes[at]), at..at + 1, false));
            continue;
        }
        let row =
            come.chunk_by(|first, second| first + 1 == *second).next().filter(|_| !gone.is_empty()).unwrap_or(&[]);
        come[row.len()..].iter().for_each(|&at| is_added[at] = true);
        let Some(row) = row.first().map(|&first| first..first + row.len()) else { continue };
        let is_edited = gone.iter().any(|&index| records[index].is_protected())
            || records[gone[0]].target != tangle_hash(&target[row.clone()]);
        for (position, &index) in gone.iter().enumerate() {
            let mut record = records[index].clone();
            if is_edited && !record.is_protected() {
                (record.origin, record.state) = (Some(Origin::Person), State::Plain);
            }
            hold(index, record, if position == 0 { row.clone() } else { row.end..row.end }, true);
        }
    }
    let mut held: Vec<_> = held.into_iter().flatten().collect();
    for held in held.iter_mut().filter(|held| !held.paragraphs.is_empty()) {
        held.added_from -= is_added[..held.added_from].iter().rev().take_while(|is_added| **is_added).count();
    }
    held
}
