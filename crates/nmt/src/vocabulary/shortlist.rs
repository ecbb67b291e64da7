//! Picks a row's best tokens out of its logits as they leave the kernel, so that no full row is ever stored.

use std::array;

use rten_simd::ops::{BitOps, MaskOps, NumOps};
use rten_simd::{Isa, Simd};

use crate::kernel::PANEL;
use crate::linear::Product;

/// A token this far below the best logit has about a three-thousandth of its probability, and is ignored.
const MARGIN: f32 = 8.0;

#[derive(Clone, Copy)]
pub struct Choice {
    pub token: u32,
    pub log_probability: f32,
}

/// The tokens whose exact logits are near that of the best allowed one.
#[derive(Clone)]
pub struct Shortlist {
    floor: f32,
    logits: Vec<(u32, f32)>,
}

impl Shortlist {
    pub const EMPTY: Self = Self { floor: f32::NEG_INFINITY, logits: Vec::new() };

    pub fn best_logit(&self) -> f32 {
        self.floor + MARGIN
    }

    #[inline(always)]
    pub fn offer(&mut self, token: u32, logit: f32, is_allowed: &impl Fn(u32) -> bool) {
        if logit > self.floor {
            self.logits.push((token, logit));
            if logit - MARGIN > self.floor && is_allowed(token) {
                self.floor = logit - MARGIN;
            }
        }
    }

    /// The likeliest allowed tokens, best first, with the softmax taken over the shortlist.
    pub fn choices(mut self, is_allowed: &impl Fn(u32) -> bool, count: usize) -> Vec<Choice> {
        self.logits.retain(|&(token, logit)| logit >= self.floor && is_allowed(token));
        let total = self.floor + self.logits.iter().map(|(_, logit)| (logit - self.floor).exp()).sum::<f32>().ln();
        self.logits.sort_by(|a, b| b.1.total_cmp(&a.1));
        let choice = |&(token, logit): &(u32, f32)| Choice { token, log_probability: (logit - total).min(0.0) };
        self.logits.iter().take(count).map(choice).collect()
    }
}

#[inline(always)]
pub fn scan<I: Isa>(isa: I, product: Product, shortlists: &mut [Shortlist], is_allowed: &impl Fn(u32) -> bool) {
    let ops = isa.f32();
    for (row, shortlist) in shortlists[product.rows()].iter_mut().enumerate() {
        let mut logits = [0.0; PANEL];
        let mut largest = ops.splat(f32::NEG_INFINITY);
        for (index, logits) in logits.chunks_exact_mut(ops.len()).enumerate() {
            let values = product.values(isa, row, index * ops.len());
            ops.store(values, logits);
            largest = ops.max(largest, values);
        }
        if isa.m32().any(ops.gt(largest, ops.splat(shortlist.floor))) {
            for (token, logit) in (product.first_column as u32..).zip(logits) {
                shortlist.offer(token, logit, is_allowed);
            }
        }
    }
}

const LANES: usize = 16;
const HEATS: usize = 4;
const PLACES: usize = 4;
/// An estimate carries its column in its low 16 bits.
pub const MAX_COLUMNS: usize = 1 << 16;

/// Nearly all of a row's highest estimates, found without a branch: each lane of each heat keeps its own best few.
#[derive(Clone)]
#[repr(align(64))]
pub struct Leaders([[[f32; LANES]; PLACES]; HEATS]);

impl Leaders {
    pub const EMPTY: Self = Self([[[f32::MIN; LANES]; PLACES]; HEATS]);

    /// The columns of the `count` highest estimates above `floor`.
    pub fn columns(&self, floor: f32, count: usize) -> Vec<usize> {
        let mut estimates = self.0.as_flattened().as_flattened().to_vec();
        estimates.retain(|&estimate| estimate > floor.max(f32::MIN));
        if estimates.len() > count {
            estimates.select_nth_unstable_by(count, |a, b| b.total_cmp(a));
        }
        estimates.iter().take(count).map(|estimate| estimate.to_bits() as usize % MAX_COLUMNS).collect()
    }
}

#[inline(always)]
pub fn race<I: Isa>(isa: I, product: Product, leaders: &mut [Leaders]) {
    let (floats, integers) = (isa.f32(), isa.i32());
    let columns: [i32; PANEL] = array::from_fn(|column| (product.first_column + column) as i32);
    let high_bits = integers.splat(-(MAX_COLUMNS as i32));
    for (row, leaders) in leaders[product.rows()].iter_mut().enumerate() {
        for lane in (0..LANES).step_by(floats.len()) {
            let mut entrant = floats.splat(f32::MIN);
            for quarter in 0..PANEL / LANES {
                let column = quarter * LANES + lane;
                let estimates = integers.and(product.values(isa, row, column).reinterpret_cast(), high_bits);
                entrant =
                    floats.max(entrant, integers.or(estimates, integers.load(&columns[column..])).reinterpret_cast());
            }
            for place in &mut leaders.0[product.first_column / PANEL % HEATS] {
                let holder = floats.load(&place[lane..]);
                floats.store(floats.max(holder, entrant), &mut place[lane..]);
                entrant = floats.min(holder, entrant);
            }
        }
    }
}
