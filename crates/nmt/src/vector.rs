//! Arithmetic on rows of floats, whose lengths are multiples of 64.

use rten_simd::ops::{BitOps, FloatOps, IntOps, NarrowSaturate, NumOps};
use rten_simd::{Isa, Simd};

/// `e` to the power of `x`, to about six digits, for `x` clamped to where the result is a normal number.
#[inline(always)]
pub fn exp<I: Isa>(isa: I, x: I::F32) -> I::F32 {
    let (floats, integers) = (isa.f32(), isa.i32());
    let x = floats.clamp(x, floats.splat(-60.0), floats.splat(60.0));
    let twos = floats.round_ties_even(floats.mul(x, floats.splat(std::f32::consts::LOG2_E)));
    let rest = floats.mul_add(twos, floats.splat(-std::f32::consts::LN_2), x);
    let mut series = floats.splat(1.0 / 120.0);
    for coefficient in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = floats.mul_add(series, rest, floats.splat(coefficient));
    }
    let power = integers.shift_left::<23>(integers.add(floats.to_int_round(twos), integers.splat(127)));
    floats.mul(series, power.reinterpret_cast())
}

#[inline(always)]
pub fn largest_lane<I: Isa>(vector: I::F32) -> f32 {
    vector.to_array().into_iter().fold(f32::NEG_INFINITY, |largest, lane| if lane > largest { lane } else { largest })
}

pub struct NormParameters<'a> {
    pub weight: &'a [f32],
    /// With a bias it is a layer norm, which centres the row. Without, it is an RMS norm.
    pub bias: &'a [f32],
    pub epsilon: f32,
}

#[inline(always)]
pub fn normalize<I: Isa>(isa: I, row: &mut [f32], norm: &NormParameters) {
    let ops = isa.f32();
    let mut sum = ops.zero();
    if !norm.bias.is_empty() {
        for values in row.chunks_exact(ops.len()) {
            sum = ops.add(sum, ops.load(values));
        }
    }
    let mean = ops.splat(ops.sum(sum) / row.len() as f32);
    let mut squares = [ops.zero(); 4];
    for values in row.chunks_exact(4 * ops.len()) {
        for (square, values) in squares.iter_mut().zip(ops.load_many::<4>(values)) {
            let centred = ops.sub(values, mean);
            *square = ops.mul_add(centred, centred, *square);
        }
    }
    let squares = ops.sum(ops.add(ops.add(squares[0], squares[1]), ops.add(squares[2], squares[3])));
    let scale = ops.splat((squares / row.len() as f32 + norm.epsilon).sqrt().recip());
    for (values, weight) in row.chunks_exact_mut(ops.len()).zip(norm.weight.chunks_exact(ops.len())) {
        ops.store(ops.mul(ops.mul(ops.sub(ops.load(values), mean), scale), ops.load(weight)), values);
    }
    for (value, bias) in row.iter_mut().zip(norm.bias) {
        *value += bias;
    }
}

/// Scales a row to the range -127 to 127, adds the zero point, and gives the factor that undoes the scaling.
#[inline(always)]
pub fn quantize<I: Isa>(isa: I, row: &[f32], zero_point: u8, quantized: &mut [u8]) -> f32 {
    let (floats, integers, bytes) = (isa.f32(), isa.i32(), isa.u8());
    let mut largest = [floats.zero(); 4];
    for values in row.chunks_exact(bytes.len()) {
        for (largest, values) in largest.iter_mut().zip(floats.load_many::<4>(values)) {
            *largest = floats.max(*largest, floats.abs(values));
        }
    }
    let largest = floats.max(floats.max(largest[0], largest[1]), floats.max(largest[2], largest[3]));
    let step = (largest_lane::<I>(largest) / 127.0).max(f32::MIN_POSITIVE);
    let (scale, middle) = (floats.splat(step.recip()), floats.splat(128.0));
    for (values, quantized) in row.chunks_exact(bytes.len()).zip(quantized.chunks_exact_mut(bytes.len())) {
        let mut wide = [integers.zero(); 4];
        for (wide, values) in wide.iter_mut().zip(floats.load_many::<4>(values)) {
            *wide = floats.to_int_round(floats.mul_add(values, scale, middle));
        }
        let (low, high) = (integers.narrow_saturate(wide[0], wide[1]), integers.narrow_saturate(wide[2], wide[3]));
        bytes.store(bytes.xor(isa.i16().narrow_saturate(low, high), bytes.splat(zero_point ^ 128)), quantized);
    }
    step
}
