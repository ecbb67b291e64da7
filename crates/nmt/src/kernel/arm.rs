//! The kernel for 64-bit Arm with the dot-product extension.

use std::arch::aarch64::{int8x16_t, int32x4_t};
use std::arch::{asm, is_aarch64_feature_detected};
use std::array;

use bytemuck::{cast, cast_slice_mut};
use rten_simd::isa::ArmNeonIsa;

use super::{Backlog, Panel, Quad, Sums, for_each_tile};

#[derive(Clone, Copy)]
pub struct Neon(ArmNeonIsa);

impl Neon {
    pub fn detect() -> Option<Self> {
        ArmNeonIsa::new().filter(|_| is_aarch64_feature_detected!("dotprod")).map(Self)
    }

    pub fn isa(self) -> ArmNeonIsa {
        self.0
    }

    pub fn multiply(self, rows: &[Quad], panel: Panel, sums: &mut [Sums], backlog: &mut Backlog) {
        // SAFETY: `detect` found the tile's features.
        unsafe { for_each_tile!(dot_tile::<1 | 2 | 3 | 4 | 5>(rows, sums, panel, backlog)) }
    }
}

#[target_feature(enable = "dotprod")]
fn dot_tile<const HEIGHT: usize>(rows: &[Quad], sums: &mut [Sums], panel: Panel, _: &mut Backlog) {
    let depth = panel.weights.len();
    let rows: [&[Quad]; HEIGHT] = array::from_fn(|row| &rows[row * depth..][..depth]);
    for quarter in 0..4 {
        let mut tile: [[int32x4_t; 4]; HEIGHT] = [cast([0; 16]); HEIGHT];
        for (step, weights) in panel.weights.iter().enumerate() {
            let weights: [int8x16_t; 4] = cast(weights.as_chunks::<16>().0[quarter]);
            for (totals, row) in tile.iter_mut().zip(rows) {
                let activations: int8x16_t = cast([cast::<Quad, i32>(row[step]); 4]);
                for (total, weights) in totals.iter_mut().zip(weights) {
                    // SAFETY: it touches only these registers. Its intrinsic is not yet in stable Rust.
                    unsafe {
                        asm!(
                            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
                            inout(vreg) *total, in(vreg) weights, in(vreg) activations,
                            options(pure, nomem, nostack, preserves_flags),
                        );
                    }
                }
            }
        }
        for (sums, totals) in sums.iter_mut().zip(tile) {
            cast_slice_mut::<i32, [i32; 16]>(sums)[quarter] = cast(totals);
        }
    }
}
