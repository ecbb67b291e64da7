//! Lines up two versions of a list.

use std::collections::{HashMap, VecDeque};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::record::Hash;

pub(super) struct Pairing {
    /// For each new item, the equal old one, also if it has moved.
    pub(super) same: Vec<Option<usize>>,
    /// Each run of old items that are gone, with the new ones that stand in their place. One side may be empty.
    pub(super) replaced: Vec<(Vec<usize>, Vec<usize>)>,
}

pub(super) fn pair_up(old: &[Hash], new: &[Hash]) -> Pairing {
    let mut same = vec![None; new.len()];
    let mut replaced: Vec<(Vec<_>, Vec<_>)> = vec![Default::default()];
    for (tag, before, after) in capture_diff_slices(Algorithm::Patience, old, new).iter().map(|op| op.as_tag_tuple()) {
        if tag == DiffTag::Equal {
            before.zip(after).for_each(|(before, after)| same[after] = Some(before));
            replaced.push(Default::default());
        } else if let Some((gone, come)) = replaced.last_mut() {
            gone.extend(before);
            come.extend(after);
        }
    }
    let (mut spare, mut is_taken) = (HashMap::<_, VecDeque<_>>::new(), vec![false; old.len()]);
    replaced.iter().flat_map(|(gone, _)| gone).for_each(|&index| spare.entry(old[index]).or_default().push_back(index));
    for &index in replaced.iter().flat_map(|(_, come)| come) {
        same[index] = spare.get_mut(&new[index]).and_then(VecDeque::pop_front).inspect(|&moved| is_taken[moved] = true);
    }
    replaced.retain_mut(|(gone, come)| {
        gone.retain(|&index| !is_taken[index]);
        come.retain(|&index| same[index].is_none());
        !gone.is_empty() || !come.is_empty()
    });
    Pairing { same, replaced }
}

/// The lines of both lists, each list's in its own order, and those that they share once.
pub(super) fn interleave<'a>(first: &[&'a str], second: &[&'a str]) -> Vec<&'a str> {
    let mut both = Vec::new();
    for operation in capture_diff_slices(Algorithm::Patience, first, second) {
        let (tag, in_first, in_second) = operation.as_tag_tuple();
        both.extend(&first[in_first]);
        both.extend(second[in_second].iter().filter(|_| tag != DiffTag::Equal));
    }
    both
}
