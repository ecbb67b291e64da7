//! Attention of one query over a list of cached tokens, for all heads at once.
//!
//! The weights are packed so that queries, keys and values come out with their heads interleaved: element `i` belongs
//! to head `i % heads`. Each vector lane then stays within one head, and no sum runs across a whole vector.

use std::array;

use rten_simd::Isa;
use rten_simd::ops::{BitOps, FloatOps, NumOps};

use crate::compact::{BLOCK, LANES, Line, elements, lines_for, scales};
use crate::vector::exp;

/// A number for each head, repeated to fill the lanes.
pub type PerHead = [f32; LANES];

pub struct Context<'a> {
    /// Each token's key followed by its value.
    pub tokens: &'a [&'a [Line]],
    /// The tokens to fetch from memory meanwhile, one for each of `tokens`.
    pub coming: &'a [&'a [Line]],
    /// What is added to each token's scores, if anything.
    pub bias: &'a [PerHead],
    pub heads: usize,
}

/// Writes the attended values to `output`, and how much each head looked at each token to `weights`.
#[inline(always)]
pub fn attend<I: Isa>(isa: I, query: &[f32], context: &Context, weights: &mut [PerHead], output: &mut [f32]) {
    for (index, (token, scores)) in context.tokens.iter().zip(weights.iter_mut()).enumerate() {
        for line in context.coming.get(index).copied().unwrap_or_default() {
            isa.i32().prefetch(line.as_ptr());
        }
        score(isa, query, token, scores);
    }
    let heads = context.heads;
    for (index, scores) in weights.iter_mut().enumerate() {
        *scores = fold::<1>(fold::<2>(fold::<4>(fold::<8>(*scores, heads), heads), heads), heads);
        if let Some(bias) = context.bias.get(index) {
            *scores = array::from_fn(|lane| scores[lane] + bias[lane]);
        }
    }
    softmax(isa, weights);
    mix(isa, context.tokens, weights, output);
}

#[inline(always)]
fn score<I: Isa>(isa: I, query: &[f32], key: &[Line], scores: &mut [f32; LANES]) {
    let floats = isa.f32();
    for lane in (0..LANES).step_by(floats.len()) {
        let mut sums = [floats.zero(); 4];
        for (query, line) in query.as_chunks::<BLOCK>().0.iter().zip(&key[1..]) {
            for (quarter, key) in elements(isa, line, lane).into_iter().enumerate() {
                sums[quarter] = floats.mul_add(floats.load(&query[quarter * LANES + lane..]), key, sums[quarter]);
            }
        }
        let sum = floats.add(floats.add(sums[0], sums[1]), floats.add(sums[2], sums[3]));
        floats.store(floats.mul(sum, scales(isa, key, lane)), &mut scores[lane..]);
    }
}

/// Adds up the lanes that are `DISTANCE` apart, if they belong to the same head.
#[inline(always)]
fn fold<const DISTANCE: usize>(scores: PerHead, heads: usize) -> PerHead {
    if heads <= DISTANCE { array::from_fn(|lane| scores[lane] + scores[lane ^ DISTANCE]) } else { scores }
}

#[inline(always)]
fn softmax<I: Isa>(isa: I, scores: &mut [PerHead]) {
    let ops = isa.f32();
    for lane in (0..LANES).step_by(ops.len()) {
        let mut largest = ops.splat(f32::NEG_INFINITY);
        for scores in scores.iter() {
            largest = ops.max(largest, ops.load(&scores[lane..]));
        }
        let mut sum = ops.zero();
        for scores in scores.iter_mut() {
            let weights = exp(isa, ops.sub(ops.load(&scores[lane..]), largest));
            ops.store(weights, &mut scores[lane..]);
            sum = ops.add(sum, weights);
        }
        let scale = ops.reciprocal(sum);
        for weights in scores.iter_mut() {
            ops.store(ops.mul(ops.load(&weights[lane..]), scale), &mut weights[lane..]);
        }
    }
}

#[inline(always)]
fn mix<I: Isa>(isa: I, tokens: &[&[Line]], weights: &[PerHead], output: &mut [f32]) {
    let (floats, key_lines) = (isa.f32(), lines_for(output.len()));
    for (part, output) in output.as_chunks_mut::<{ 2 * BLOCK }>().0.iter_mut().enumerate() {
        for lane in (0..LANES).step_by(floats.len()) {
            let mut sums = [[floats.zero(); 4]; 2];
            for (token, weights) in tokens.iter().zip(weights) {
                let value = &token[key_lines..];
                let weights = floats.mul(floats.load(&weights[lane..]), scales(isa, value, lane));
                for (sums, line) in sums.iter_mut().zip(&value[1 + 2 * part..][..2]) {
                    for (sum, elements) in sums.iter_mut().zip(elements(isa, line, lane)) {
                        *sum = floats.mul_add(weights, elements, *sum);
                    }
                }
            }
            for (&sum, output) in sums.as_flattened().iter().zip(output.chunks_exact_mut(LANES)) {
                floats.store(sum, &mut output[lane..]);
            }
        }
    }
}
