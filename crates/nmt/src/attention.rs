//! Attention of one query over a list of cached tokens, for all heads at once.
//!
//! The weights are packed so that queries, keys and values come out with their heads interleaved: element `i` belongs
//! to head `i % heads`. Each vector lane then stays within one head, and no sum runs across a whole vector.

use std::array;

use rten_simd::Isa;
use rten_simd::ops::{BitOps, FloatOps, NumOps};

use crate::vector::{exp, widen};

pub const LANES: usize = 16;

/// A number for each head, repeated to fill the lanes.
pub type PerHead = [f32; LANES];

pub struct Context<'a> {
    /// Each token's key followed by its value.
    pub tokens: &'a [&'a [u16]],
    /// What is added to each token's scores, if anything.
    pub bias: &'a [PerHead],
    pub heads: usize,
}

/// Writes the attended values to `output`, and how much each head looked at each token to `weights`.
#[inline(always)]
pub fn attend<I: Isa>(isa: I, query: &[f32], context: &Context, weights: &mut [PerHead], output: &mut [f32]) {
    for (index, (token, scores)) in context.tokens.iter().zip(weights.iter_mut()).enumerate() {
        *scores = score(isa, query, token, context.heads);
        if let Some(bias) = context.bias.get(index) {
            *scores = array::from_fn(|lane| scores[lane] + bias[lane]);
        }
    }
    softmax(isa, weights);
    mix(isa, context.tokens, weights, output);
}

#[inline(always)]
fn score<I: Isa>(isa: I, query: &[f32], token: &[u16], heads: usize) -> PerHead {
    const STRIDE: usize = 4 * LANES;
    let floats = isa.f32();
    let (query, token) = (query.as_chunks::<STRIDE>().0, token.as_chunks::<STRIDE>().0);
    let mut partial = [0.0; STRIDE];
    for lane in (0..STRIDE).step_by(4 * floats.len()) {
        let mut sums = [floats.zero(); 4];
        for (query, key) in query.iter().zip(token) {
            let (query, key) = (floats.load_many::<4>(&query[lane..]), widen::<I, 4>(isa, &key[lane..]));
            for ((sum, query), key) in sums.iter_mut().zip(query).zip(key) {
                *sum = floats.mul_add(query, key, *sum);
            }
        }
        for (index, sum) in sums.into_iter().enumerate() {
            floats.store(sum, &mut partial[lane + index * floats.len()..]);
        }
    }
    let part = partial.as_chunks::<LANES>().0;
    let scores = array::from_fn(|lane| (part[0][lane] + part[1][lane]) + (part[2][lane] + part[3][lane]));
    fold::<1>(fold::<2>(fold::<4>(fold::<8>(scores, heads), heads), heads), heads)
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
fn mix<I: Isa>(isa: I, tokens: &[&[u16]], weights: &[PerHead], output: &mut [f32]) {
    let floats = isa.f32();
    let (width, length) = (output.len(), floats.len());
    for (part, output) in output.chunks_exact_mut(8 * length).enumerate() {
        let mut sums = [floats.zero(); 8];
        for (token, weights) in tokens.iter().zip(weights) {
            for (index, values) in widen::<I, 8>(isa, &token[width + part * 8 * length..]).into_iter().enumerate() {
                sums[index] = floats.mul_add(floats.load(&weights[index * length % LANES..]), values, sums[index]);
            }
        }
        for (sum, output) in sums.into_iter().zip(output.chunks_exact_mut(length)) {
            floats.store(sum, output);
        }
    }
}
