//! The embedded int8 runtime for T5 and Marian translation models.
//!
//! [`Model::load`] reads a folder of a model hub's files, and [`Model::translate`] turns sentences into scored
//! hypotheses. `docs/runtime.md` explains how it works.

mod aligned;
mod attention;
mod batch;
mod beam;
mod cache;
mod checkpoint;
mod compact;
mod config;
mod error;
mod kernel;
mod linear;
mod model;
mod packed;
mod queue;
mod tokenizer;
mod transformer;
mod vector;
mod vocabulary;
mod weights;

use std::ops::Range;
use std::sync::atomic::AtomicBool;

pub use error::Error;
pub use model::Model;

/// The most tokens that a sentence may have.
pub const MAX_SOURCE_TOKENS: usize = 480;

/// How to load a model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Use no more than AVX2, even where the processor has AVX-512.
    pub portable: bool,
}

/// One sentence to translate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sentence<'a> {
    /// T5's task (`translate English to German: `), Marian's `>>deu<<` token, or nothing.
    pub prefix: &'a str,
    pub text: &'a str,
    /// Whether hypotheses carry an [`Alignment`].
    pub align: bool,
}

/// How to search for translations.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The most partial translations kept at each step; 1 is greedy search.
    pub beam: usize,
    /// The most hypotheses returned for a sentence, at most `beam`. Asking for more than one is slower.
    pub hypotheses: usize,
    /// The most threads that the model runs, for this call and any others together.
    pub threads: usize,
    /// Ends the search with [`Error::Cancelled`] soon after it is set.
    pub cancel: Option<&'a AtomicBool>,
    /// Called with the index of each sentence as it gets its hypotheses.
    pub progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

impl Default for Search<'_> {
    fn default() -> Self {
        Self { beam: 1, hypotheses: 1, threads: 1, cancel: None, progress: None }
    }
}

/// One translation of a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Hypothesis {
    pub text: String,
    /// The mean log probability of its tokens: at most 0, and higher is better.
    pub score: f32,
    /// False when the length cap cut it off.
    pub finished: bool,
    /// The model wrote a character that it has no token for, so `text` has U+FFFD there and is not fit for use.
    pub has_unknown: bool,
    pub alignment: Option<Alignment>,
}

/// Where the model looked in the source while it wrote each token.
///
/// Ranges are in bytes, lie on character boundaries and leave out a word's leading space, so one may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alignment {
    /// The tokens of [`Sentence::text`].
    pub source: Vec<Range<usize>>,
    /// The tokens of [`Hypothesis::text`].
    pub target: Vec<Range<usize>>,
    /// `weights[target token][source token]`. A row sums to at most 1: the rest went to the prefix and the end token.
    pub weights: Vec<Vec<f32>>,
}
