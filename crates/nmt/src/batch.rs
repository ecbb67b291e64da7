//! Keeps each thread's decoder batch full: as sentences end, the next ones are encoded and take their place.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use crate::beam::{Beam, Ending};
use crate::tokenizer::{Source, Tokenizer};
use crate::transformer::{Pass, Row, Transformer};
use crate::{Error, Search};

/// No sentence is added to a batch with this many rows, which is enough to hide the reading of the weights.
const FULL_ROWS: usize = 30;
/// About this many tokens are encoded at a time.
const GROUP_TOKENS: usize = 96;
/// No sentence is added to a batch with this many source tokens, which bounds its cache.
const FULL_SOURCE_TOKENS: usize = 2048;

/// A sentence and its place in the caller's list.
type Job<'a> = (usize, &'a Source);
type Results = Vec<(usize, Vec<Ending>)>;

struct Batches<'a> {
    transformer: Transformer<'a>,
    tokenizer: &'a Tokenizer,
    search: &'a Search<'a>,
    /// The sentences that are encoded together.
    groups: Vec<&'a [Job<'a>]>,
    next_group: AtomicUsize,
}

pub fn run(
    transformer: Transformer,
    tokenizer: &Tokenizer,
    mut jobs: Vec<Job>,
    search: &Search,
) -> Result<Results, Error> {
    // With the longest first, the threads end together and their last batches empty quickly.
    jobs.sort_by_key(|(_, source)| Reverse(source.ids.len()));
    let batches = Batches { transformer, tokenizer, search, groups: group(&jobs), next_group: AtomicUsize::new(0) };
    thread::scope(|scope| {
        let threads = search.threads.min(batches.groups.len());
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(|| batches.work())).collect();
        let mut results = batches.work()?;
        for other in others {
            results.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?);
        }
        Ok(results)
    })
}

fn group<'a>(mut jobs: &'a [Job]) -> Vec<&'a [Job<'a>]> {
    let mut groups = Vec::new();
    while let Some((_, longest)) = jobs.first() {
        let (group, rest) = jobs.split_at(GROUP_TOKENS.div_ceil(longest.ids.len()).min(jobs.len()));
        groups.push(group);
        jobs = rest;
    }
    groups
}

impl Batches<'_> {
    fn work(&self) -> Result<Results, Error> {
        let mut pass = Pass::new(self.transformer);
        let mut beams: Vec<(usize, Beam)> = Vec::new();
        let mut results = Results::new();
        loop {
            if self.search.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) {
                return Err(Error::Cancelled);
            }
            if has_room(&beams)
                && let Some(group) = self.groups.get(self.next_group.fetch_add(1, Ordering::Relaxed))
            {
                let encoded = pass.encode(&group.iter().map(|(_, source)| source.ids.as_slice()).collect::<Vec<_>>());
                for (&(index, source), encoded) in group.iter().zip(encoded) {
                    beams.push((
                        index,
                        Beam::new(self.transformer.config, self.search, source, encoded, &mut pass.cache),
                    ));
                }
            } else if beams.is_empty() {
                return Ok(results);
            } else {
                self.step(&mut pass, &mut beams);
                for (index, beam) in beams.extract_if(.., |(_, beam)| beam.rows().len() == 0) {
                    results.push((index, beam.finish(&mut pass.cache)));
                    if let Some(progress) = self.search.progress {
                        progress(index);
                    }
                }
            }
        }
    }

    fn step(&self, pass: &mut Pass, beams: &mut [(usize, Beam)]) {
        pass.decode(&beams.iter().flat_map(|(_, beam)| beam.rows()).collect::<Vec<Row>>());
        let is_allowed = |token| {
            self.tokenizer.is_writable(token) && !(self.search.ban_unknown && token == self.tokenizer.unknown())
        };
        // One more than the beam holds, because one of them may be the end token.
        let choices = pass.choices(&is_allowed, self.search.beam.saturating_add(1));
        let mut rows = 0..0;
        for (_, beam) in beams {
            rows = rows.end..rows.end + beam.rows().len();
            beam.advance(&choices[rows.clone()], &pass.alignments[rows.clone()], &mut pass.cache);
        }
    }
}

fn has_room(beams: &[(usize, Beam)]) -> bool {
    beams.iter().map(|(_, beam)| beam.rows().len()).sum::<usize>() < FULL_ROWS
        && beams.iter().map(|(_, beam)| beam.source_length()).sum::<usize>() < FULL_SOURCE_TOKENS
}
