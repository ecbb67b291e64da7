//! The likely next tokens of each row, without a softmax over the whole vocabulary.
//!
//! Logits are looked at as they leave the kernel, and only those near a row's best are kept and normalised.

use rten_simd::Isa;
use rten_simd::ops::{BitOps, MaskOps, NumOps};

use crate::kernel::{PANEL, vectorized};
use crate::linear::{Product, Quantized};
use crate::transformer::Transformer;

/// A token this far below the best logit has about a three-thousandth of its probability, and is ignored.
const MARGIN: f32 = 8.0;

#[derive(Clone, Copy)]
pub struct Choice {
    pub token: u32,
    pub log_probability: f32,
}

#[derive(Clone)]
struct Shortlist {
    floor: f32,
    logits: Vec<(u32, f32)>,
}

/// The `count` likeliest allowed tokens for each of the decoder's output rows, best first.
pub fn choices(
    transformer: Transformer,
    output: &mut Quantized,
    is_allowed: &impl Fn(u32) -> bool,
    count: usize,
) -> Vec<Vec<Choice>> {
    let kernel = transformer.kernel;
    let mut shortlists = vec![Shortlist { floor: f32::NEG_INFINITY, logits: Vec::new() }; output.rows()];
    transformer.weights.embedding.for_each_product(kernel, output, |product| {
        vectorized!(kernel, scan(product, &mut shortlists[product.first_row..], is_allowed));
    });
    shortlists.into_iter().map(|shortlist| shortlist.best(count)).collect()
}

#[inline(always)]
fn scan<I: Isa>(isa: I, product: &Product, shortlists: &mut [Shortlist], is_allowed: &impl Fn(u32) -> bool) {
    let ops = isa.f32();
    for (row, shortlist) in shortlists[..product.rows()].iter_mut().enumerate() {
        let mut logits = [0.0; PANEL];
        let mut largest = ops.splat(f32::NEG_INFINITY);
        for (index, logits) in logits.chunks_exact_mut(ops.len()).enumerate() {
            let values = product.values(isa, row, index * ops.len());
            ops.store(values, logits);
            largest = ops.max(largest, values);
        }
        if isa.m32().any(ops.gt(largest, ops.splat(shortlist.floor))) {
            for (token, logit) in (product.first_column as u32..).zip(logits) {
                if logit > shortlist.floor && is_allowed(token) {
                    shortlist.floor = shortlist.floor.max(logit - MARGIN);
                    shortlist.logits.push((token, logit));
                }
            }
        }
    }
}

impl Shortlist {
    fn best(mut self, count: usize) -> Vec<Choice> {
        self.logits.retain(|&(_, logit)| logit >= self.floor);
        let total = self.floor + self.logits.iter().map(|(_, logit)| (logit - self.floor).exp()).sum::<f32>().ln();
        self.logits.sort_by(|a, b| b.1.total_cmp(&a.1));
        let choice = |&(token, logit): &(u32, f32)| Choice { token, log_probability: (logit - total).min(0.0) };
        self.logits.iter().take(count).map(choice).collect()
    }
}
