//! Beam search for one sentence. Greedy search is a beam of one.

use std::rc::Rc;

use crate::cache::{Cache, Lease, Slot};
use crate::config::Config;
use crate::tokenizer::Source;
use crate::transformer::{Encoded, Row};
use crate::vocabulary::Choice;

/// A candidate whose log probability is this far below the step's best is dropped. A wider margin only costs time.
const PRUNING_MARGIN: f32 = 1.25;
/// How many more tokens a path is assumed to get for nothing, when judging whether it can still win.
const FREE_TOKENS: f32 = 4.0;

/// A translation may have this many tokens for each of its source's, and `SPARE_TOKENS` more.
const TOKENS_PER_SOURCE_TOKEN: usize = 3;
const SPARE_TOKENS: usize = 12;

#[derive(Clone, Copy)]
pub struct Breadth {
    /// The most paths kept at each step.
    width: usize,
    /// The most endings kept.
    wanted: usize,
}

impl Breadth {
    pub fn new(width: usize, wanted: usize) -> Self {
        Self { width: width.max(1), wanted: wanted.clamp(1, width.max(1)) }
    }

    /// The next tokens that are weighed for each path: one more than the beam holds, because one may be the end token.
    pub fn choices(self) -> usize {
        self.width.saturating_add(1)
    }
}

/// A translation that the search has stopped extending.
pub struct Ending {
    /// Without the end token.
    pub tokens: Vec<u32>,
    /// For each token, the attention over the source, if it was asked for.
    pub attention: Vec<Vec<f32>>,
    pub score: f32,
    pub finished: bool,
}

/// A partial translation.
#[derive(Clone, Default)]
struct Path {
    tokens: Vec<u32>,
    /// The slots of the start token and of each of `tokens`.
    slots: Vec<Slot>,
    attention: Vec<Rc<[f32]>>,
    log_probability: f32,
}

pub struct Beam<'a> {
    config: &'a Config,
    breadth: Breadth,
    max_length: usize,
    source: Vec<Slot>,
    lease: Lease,
    align: bool,
    paths: Vec<Path>,
    /// The best so far, in order.
    endings: Vec<Ending>,
}

impl<'a> Beam<'a> {
    pub fn new(config: &'a Config, breadth: Breadth, source: &Source, encoded: Encoded, cache: &mut Cache) -> Self {
        let Encoded { slots, mut lease } = encoded;
        Self {
            config,
            breadth,
            max_length: (TOKENS_PER_SOURCE_TOKEN * source.ranges.len() + SPARE_TOKENS).min(config.positions),
            source: slots,
            align: source.align,
            paths: vec![Path { slots: vec![lease.take(cache)], ..Path::default() }],
            endings: Vec::new(),
            lease,
        }
    }

    /// What the decoder must run next; nothing once the search is over.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.paths.iter().map(|path| Row {
            token: path.tokens.last().copied().unwrap_or(self.config.start_token),
            position: path.tokens.len(),
            sequence: &path.slots,
            source: &self.source,
            align: self.align,
        })
    }

    /// Extends the paths, given each row's choices and attention.
    pub fn advance(&mut self, choices: &[Vec<Choice>], attention: &[Vec<f32>], cache: &mut Cache) {
        let parents = std::mem::take(&mut self.paths);
        let length = parents[0].slots.len();
        let mut candidates: Vec<(f32, usize, u32)> = Vec::new();
        for (index, (parent, choices)) in parents.iter().zip(choices).enumerate() {
            let extend = |choice: &Choice| (parent.log_probability + choice.log_probability, index, choice.token);
            candidates.extend(choices.iter().take(self.breadth.choices()).map(extend));
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));

        let Breadth { width, wanted } = self.breadth;
        for (rank, &(log_probability, parent, token)) in candidates.iter().enumerate() {
            let is_far_behind = rank >= wanted && log_probability < candidates[0].0 - PRUNING_MARGIN;
            if self.paths.len() == width || is_far_behind || (width == 1 && rank > 0) {
                break;
            }
            let mut path = Path { log_probability, ..parents[parent].clone() };
            if token == self.config.end_token {
                self.end(path, length, true);
            } else if self.could_win(log_probability, length) {
                path.tokens.push(token);
                path.attention.extend(self.align.then(|| attention[parent].as_slice().into()));
                if length == self.max_length {
                    self.end(path, length, false);
                } else {
                    path.slots.push(self.lease.take(cache));
                    self.paths.push(path);
                }
            }
        }
        self.release_abandoned(&parents);
    }

    pub fn finish(self, cache: &mut Cache) -> Vec<Ending> {
        self.lease.end(cache);
        self.endings
    }

    /// Whether a path would be among the wanted endings if a few more tokens cost it nothing.
    fn could_win(&self, log_probability: f32, length: usize) -> bool {
        let hope = log_probability / (length as f32 + FREE_TOKENS);
        self.endings.get(self.breadth.wanted - 1).is_none_or(|last| !last.finished || hope > last.score)
    }

    fn end(&mut self, path: Path, length: usize, finished: bool) {
        let score = path.log_probability / length as f32;
        let attention = path.attention.iter().map(|row| row.to_vec()).collect();
        let rank = self.endings.partition_point(|other| (other.finished, other.score) >= (finished, score));
        self.endings.insert(rank, Ending { tokens: path.tokens, attention, score, finished });
        self.endings.truncate(self.breadth.wanted);
    }

    /// Frees each parent's slots past the start that it shares with a living path or with an earlier parent.
    fn release_abandoned(&mut self, parents: &[Path]) {
        for (index, parent) in parents.iter().enumerate() {
            let is_shared = |&position: &usize| {
                self.paths.iter().chain(&parents[..index]).any(|other| other.slots[position] == parent.slots[position])
            };
            let kept = (0..parent.slots.len()).rfind(is_shared).map_or(0, |position| position + 1);
            self.lease.release(&parent.slots[kept..]);
        }
    }
}
