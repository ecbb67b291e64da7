//! The shared embedding, and the output layer that gives each row's likely next tokens.
//!
//! Scoring every token is almost half of a decoder step. Ids run from common tokens to rare ones, so T5 scores the
//! common ones, estimates the rest through a low-rank projection, and scores only the best of those exactly. Marian
//! scores them all, since the estimate's quality has been measured on T5 alone.

mod projection;
mod shortlist;

use rten_simd::Isa;
use rten_simd::ops::{BitOps, Extend, NumOps, ToFloat};

use self::projection::Projection;
pub use self::shortlist::Choice;
use self::shortlist::{Leaders, MAX_COLUMNS, Shortlist, race, scan};
use crate::Error;
use crate::aligned::CACHE_LINE;
use crate::checkpoint::Checkpoint;
use crate::config::{Config, Family};
use crate::kernel::{Kernel, PANEL, vectorized};
use crate::linear::{Dense, Inputs, Linear, Quantized, Store, quantize_rows};
use crate::packed::{Section, Sections};

const COMMON_TOKENS: usize = 2048;
/// The most rare tokens that are scored exactly for one row.
const FINALISTS: usize = 80;
/// An estimate is hardly ever too low by more than this.
const ESTIMATE_ERROR: f32 = 16.0;

pub struct Vocabulary {
    width: usize,
    /// A row for each token.
    embeddings: Section<i8>,
    scales: Section<f32>,
    /// The output layer for the common tokens, or for all.
    scored: Linear,
    estimated: Option<Estimator>,
}

struct Estimator {
    reduce: Linear,
    expand: Linear,
}

impl Vocabulary {
    pub fn new(sections: &mut Sections, config: &Config) -> Result<Self, Error> {
        let width = config.width;
        let Dense { weights, bias } = sections.prepare(|checkpoint| embedding(checkpoint, config))?;
        let (embeddings, scales) = quantize_rows(&weights, width);
        let estimates = config.family != Family::Marian
            && (2 * COMMON_TOKENS..MAX_COLUMNS).contains(&config.vocabulary)
            && config.vocabulary.is_multiple_of(PANEL)
            && width <= COMMON_TOKENS;
        let (common, rare) =
            weights.split_at(if estimates { weights.len().min(COMMON_TOKENS * width) } else { weights.len() });
        Ok(Self {
            width,
            embeddings: sections.next(&embeddings)?,
            scales: sections.next(&scales)?,
            scored: Linear::from_rows(sections, Inputs::Dense(width), common, &bias)?,
            estimated: estimates.then(|| Estimator::new(sections, rare, width)).transpose()?,
        })
    }

    pub fn embed(&self, token: u32, factor: f32, values: &mut [f32]) {
        let scale = self.scales[token as usize] * factor;
        values.iter_mut().zip(self.row(token as usize)).for_each(|(value, &weight)| *value = f32::from(weight) * scale);
    }

    /// The `count` likeliest allowed tokens for each row of the decoder's output, best first.
    pub fn choices(
        &self,
        kernel: Kernel,
        output: &[f32],
        scratch: &mut Quantized,
        is_allowed: &impl Fn(u32) -> bool,
        count: usize,
    ) -> Vec<Vec<Choice>> {
        let mut shortlists = vec![Shortlist::EMPTY; output.len() / self.width];
        scratch.set(kernel, output, self.scored.inputs());
        self.scored.for_each_product(kernel, scratch, |product| {
            vectorized!(kernel, scan(product, &mut shortlists, is_allowed));
        });
        if let Some(estimator) = &self.estimated {
            let leaders = estimator.leaders(kernel, scratch, shortlists.len());
            for ((shortlist, leaders), output) in shortlists.iter_mut().zip(leaders).zip(output.chunks(self.width)) {
                let mut tokens = leaders.columns(shortlist.best_logit() - ESTIMATE_ERROR, FINALISTS);
                tokens.iter_mut().for_each(|column| *column += COMMON_TOKENS);
                for (&token, logit) in tokens.iter().zip(vectorized!(kernel, score(self, &tokens, output))) {
                    shortlist.offer(token as u32, logit, is_allowed);
                }
            }
        }
        shortlists.into_iter().map(|shortlist| shortlist.choices(is_allowed, count)).collect()
    }

    /// Every token's logit for one row of the decoder's output, with none estimated.
    pub fn logits(&self, kernel: Kernel, output: &[f32], scratch: &mut Quantized) -> Vec<f32> {
        let mut logits = vec![0.0; self.scored.outputs()];
        scratch.set(kernel, output, self.scored.inputs());
        self.scored.apply(kernel, scratch, Store::Replace, &mut logits);
        logits.truncate(self.scales.len());
        let rare: Vec<usize> = (logits.len()..self.scales.len()).collect();
        logits.extend(vectorized!(kernel, score(self, &rare, output)));
        logits
    }

    #[inline(always)]
    fn row(&self, token: usize) -> &[i8] {
        &self.embeddings[token * self.width..][..self.width]
    }
}

impl Estimator {
    fn new(sections: &mut Sections, rare: &[f32], width: usize) -> Result<Self, Error> {
        let rank = (width * 3 / 8).next_multiple_of(PANEL);
        let projection = sections.prepare(|checkpoint| {
            Ok(Projection::new(rare, &checkpoint.tensor("decoder.final_layer_norm.weight", &[width])?, rank))
        })?;
        Ok(Self {
            reduce: Linear::from_rows(sections, Inputs::Dense(width), &projection.reduce, &[])?,
            expand: Linear::from_rows(sections, Inputs::Dense(rank), &projection.expand, &[])?,
        })
    }

    fn leaders(&self, kernel: Kernel, input: &mut Quantized, rows: usize) -> Vec<Leaders> {
        let mut reduced = vec![0.0; rows * self.reduce.outputs()];
        self.reduce.apply(kernel, input, Store::Replace, &mut reduced);
        input.set(kernel, &reduced, self.expand.inputs());
        let mut leaders = vec![Leaders::EMPTY; rows];
        self.expand.for_each_product(kernel, input, |product| vectorized!(kernel, race(product, &mut leaders)));
        leaders
    }
}

/// The exact logits of a few tokens.
#[inline(always)]
fn score<I: Isa>(isa: I, vocabulary: &Vocabulary, tokens: &[usize], output: &[f32]) -> Vec<f32> {
    let (floats, integers, shorts, bytes) = (isa.f32(), isa.i32(), isa.i16(), isa.i8());
    let mut logits = Vec::with_capacity(tokens.len());
    // The rows lie far apart, so all are asked for before any is waited for.
    for &token in tokens {
        for line in vocabulary.row(token).chunks(CACHE_LINE) {
            bytes.prefetch(line.as_ptr());
        }
    }
    for &token in tokens {
        let mut sums = [floats.zero(); 4];
        for (weights, output) in vocabulary.row(token).chunks_exact(bytes.len()).zip(output.chunks_exact(bytes.len())) {
            let (low, high) = (bytes.extend_low(bytes.load(weights)), bytes.extend_high(bytes.load(weights)));
            let weights =
                [shorts.extend_low(low), shorts.extend_high(low), shorts.extend_low(high), shorts.extend_high(high)];
            for ((sum, weights), output) in sums.iter_mut().zip(weights).zip(floats.load_many::<4>(output)) {
                *sum = floats.mul_add(integers.to_float(weights), output, *sum);
            }
        }
        let sum = floats.sum(floats.add(floats.add(sums[0], sums[1]), floats.add(sums[2], sums[3])));
        logits.push(sum * vocabulary.scales[token]);
    }
    logits
}

/// A checkpoint may keep the shared embedding under any one of its tied names. A stored `lm_head` may be stale.
fn embedding(checkpoint: &Checkpoint, config: &Config) -> Result<Dense, Error> {
    const BIAS: &str = "final_logits_bias";
    let root = if config.family == Family::Marian { "model." } else { "" };
    let names = ["shared", "encoder.embed_tokens", "decoder.embed_tokens"].map(|name| format!("{root}{name}.weight"));
    let name = names.iter().find(|name| checkpoint.contains(name)).unwrap_or(&names[0]);
    let bias = if checkpoint.contains(BIAS) { checkpoint.tensor(BIAS, &[1, config.vocabulary])? } else { Vec::new() };
    Ok(Dense { weights: checkpoint.tensor(name, &[config.vocabulary, config.width])?, bias })
}
