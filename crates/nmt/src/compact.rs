//! Keys and values as the cache holds them: a line of scales, and then a byte for each element.
//!
//! Element `i` belongs to lane `i % LANES`, which has a scale of its own. A lane's word holds four of its elements.
//! Shifting one to the top and converting the whole word reads it, with the bytes below as a fraction that its
//! rounding has allowed for.

use rten_simd::ops::{BitOps, FloatOps, IntOps, NumOps, ToFloat};
use rten_simd::{Isa, Simd};

pub const LANES: usize = 16;
/// The elements of one line.
pub const BLOCK: usize = 4 * LANES;
/// What 1 in a word's top byte is worth.
const TOP_BYTE: f32 = (1 << 24) as f32;

pub type Line = [i32; LANES];

pub fn lines_for(elements: usize) -> usize {
    1 + elements / BLOCK
}

#[inline(always)]
pub fn compact<I: Isa>(isa: I, row: &[f32], lines: &mut [Line]) {
    let (floats, integers) = (isa.f32(), isa.i32());
    for lane in (0..LANES).step_by(floats.len()) {
        let mut largest = floats.splat(1e-20);
        for values in row.as_chunks::<LANES>().0 {
            largest = floats.max(largest, floats.abs(floats.load(&values[lane..])));
        }
        let scale = floats.mul(largest, floats.splat(1.0 / (127.0 * TOP_BYTE)));
        integers.store(scale.reinterpret_cast(), &mut lines[0][lane..]);
        let inverse = floats.div(floats.splat(127.0), largest);
        for (block, line) in row.as_chunks::<BLOCK>().0.iter().zip(&mut lines[1..]) {
            let mut word = integers.zero();
            for values in block.as_chunks::<LANES>().0.iter().rev() {
                let below = integers.shift_right::<8>(word);
                let fraction = floats.mul(integers.to_float(below), floats.splat(-1.0 / TOP_BYTE));
                let byte = floats.to_int_round(floats.mul_add(floats.load(&values[lane..]), inverse, fraction));
                word = integers.add(integers.shift_left::<24>(byte), below);
            }
            integers.store(word, &mut line[lane..]);
        }
    }
}

/// What the elements from `lane` on must be multiplied by.
#[inline(always)]
pub fn scales<I: Isa>(isa: I, lines: &[Line], lane: usize) -> I::F32 {
    isa.i32().load(&lines[0][lane..]).reinterpret_cast()
}

/// The unscaled elements of a block, from `lane` on in each of its quarters.
#[inline(always)]
pub fn elements<I: Isa>(isa: I, line: &Line, lane: usize) -> [I::F32; 4] {
    let ops = isa.i32();
    let word = ops.load(&line[lane..]);
    [
        ops.to_float(word),
        ops.to_float(ops.shift_left::<8>(word)),
        ops.to_float(ops.shift_left::<16>(word)),
        ops.to_float(ops.shift_left::<24>(word)),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Kernel, vectorized};

    #[inline(always)]
    fn restore<I: Isa>(isa: I, lines: &[Line], row: &mut [f32]) {
        for lane in (0..LANES).step_by(isa.f32().len()) {
            for (line, block) in lines[1..].iter().zip(row.chunks_mut(BLOCK)) {
                for (elements, quarter) in elements(isa, line, lane).into_iter().zip(block.chunks_mut(LANES)) {
                    isa.f32().store(isa.f32().mul(elements, scales(isa, lines, lane)), &mut quarter[lane..]);
                }
            }
        }
    }

    #[test]
    fn every_element_comes_back_within_half_a_step() {
        let mut random = fastrand::Rng::with_seed(4);
        for kernel in [Kernel::detect(false), Kernel::detect(true), Kernel::Plain].repeat(50) {
            // Extremes side by side are where a byte would overflow.
            let mut element = || [-3.0, 3.0, 0.0, 6.0 * random.f32() - 3.0][random.usize(..4)];
            let row: Vec<f32> = (0..2 * BLOCK).map(|_| element()).collect();
            let (mut lines, mut restored) = (vec![[0; LANES]; lines_for(row.len())], vec![0.0; row.len()]);
            vectorized!(kernel, compact(&row, &mut lines));
            vectorized!(kernel, restore(&lines, &mut restored));
            assert!(row.iter().zip(restored).all(|(value, restored)| (value - restored).abs() < 0.501 * 3.0 / 127.0));
        }
    }
}
