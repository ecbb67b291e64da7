//! Finds the few directions that keep most of the differences between logits, from the weights alone.

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

use crate::kernel::{Kernel, vectorized};

const ITERATIONS: usize = 8;
/// How many rows stay in the processor's cache while others pass by them.
const BLOCK: usize = 128;

/// Two thin layers that, one after the other, approximate a wide one.
#[derive(Default)]
pub struct Projection {
    pub reduce: Vec<f32>,
    pub expand: Vec<f32>,
}

impl Projection {
    /// Approximates the layer `rows`, whose inputs vary by `spread`, through `rank` values.
    ///
    /// This is subspace iteration for the leading left singular vectors of `rows · diag(spread)`. Each is kept as
    /// `rows · direction`, so all the work is on the small Gram matrix of `rows`.
    pub fn new(rows: &[f32], spread: &[f32], rank: usize) -> Self {
        let width = spread.len();
        let gram = gram(rows, width);
        let mut reduce = rows[..rank * width].to_vec();
        let mut directions = Vec::new();
        for _ in 0..ITERATIONS {
            directions =
                reduce.iter().zip(spread.iter().cycle()).map(|(value, spread)| value * spread * spread).collect();
            reduce = products(&directions, &gram, width);
            orthonormalize(&mut directions, &mut reduce, width);
        }
        // Sharing each direction's size between the two layers spares both their int8 precision.
        for (direction, reduce) in directions.chunks_mut(width).zip(reduce.chunks_mut(width)) {
            let variance: f32 = reduce.iter().zip(spread).map(|(value, spread)| (value * spread).powi(2)).sum();
            let share = variance.max(f32::MIN_POSITIVE).powf(0.25);
            direction.iter_mut().for_each(|value| *value *= share);
            reduce.iter_mut().for_each(|value| *value /= share);
        }
        Self { expand: products(rows, &directions, width), reduce }
    }
}

fn gram(rows: &[f32], width: usize) -> Vec<f32> {
    const HEIGHT: usize = 512;
    let mut gram = vec![0.0; width * width];
    for block in rows.chunks(HEIGHT * width) {
        let mut columns = vec![0.0; width * HEIGHT];
        for (index, row) in block.chunks(width).enumerate() {
            columns[index..].iter_mut().step_by(HEIGHT).zip(row).for_each(|(element, value)| *element = *value);
        }
        gram.iter_mut().zip(products(&columns, &columns, HEIGHT)).for_each(|(total, part)| *total += part);
    }
    gram
}

/// Gram-Schmidt under the Gram matrix. `images` are the directions times that matrix, and stay so.
fn orthonormalize(directions: &mut [f32], images: &mut [f32], width: usize) {
    let dot = |left: &[f32], right: &[f32]| left.iter().zip(right).map(|(left, right)| left * right).sum::<f32>();
    for start in (0..directions.len()).step_by(width) {
        let (direction, later_directions) = directions[start..].split_at_mut(width);
        let (image, later_images) = images[start..].split_at_mut(width);
        let square = dot(direction, image);
        let scale = if square > f32::MIN_POSITIVE { square.sqrt().recip() } else { 0.0 };
        direction.iter_mut().chain(image.iter_mut()).for_each(|value| *value *= scale);
        for (later_direction, later_image) in later_directions.chunks_mut(width).zip(later_images.chunks_mut(width)) {
            let overlap = dot(later_direction, image);
            for (later, own) in [(later_direction, &*direction), (later_image, &*image)] {
                later.iter_mut().zip(own).for_each(|(later, own)| *later -= overlap * own);
            }
        }
    }
}

/// The dot product of each row of `left` with each row of `right`, which has a multiple of eight rows.
fn products(left: &[f32], right: &[f32], width: usize) -> Vec<f32> {
    vectorized!(Kernel::detect(false), products_in(left, right, width))
}

#[inline(always)]
fn products_in<I: Isa>(isa: I, left: &[f32], right: &[f32], width: usize) -> Vec<f32> {
    let (ops, columns) = (isa.f32(), right.len() / width);
    let mut products = vec![0.0; left.len() / width * columns];
    for (left, products) in left.chunks(BLOCK * width).zip(products.chunks_mut(BLOCK * columns)) {
        for (group, right) in right.chunks_exact(8 * width).enumerate() {
            for (left, products) in left.chunks_exact(width).zip(products.chunks_exact_mut(columns)) {
                let mut sums = [ops.zero(); 8];
                for (step, left) in left.chunks_exact(ops.len()).enumerate() {
                    for (row, sum) in sums.iter_mut().enumerate() {
                        *sum = ops.mul_add(ops.load(left), ops.load(&right[row * width + step * ops.len()..]), *sum);
                    }
                }
                for (product, sum) in products[8 * group..].iter_mut().zip(sums) {
                    *product = ops.sum(sum);
                }
            }
        }
    }
    products
}
