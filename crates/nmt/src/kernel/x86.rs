//! The kernels for AVX-512 with VNNI and for AVX2.

use std::arch::x86_64::*;
use std::array;

use bytemuck::{cast, cast_slice_mut};
use rten_simd::isa::{Avx2Isa, Avx512Isa};

use super::{Panel, Quad, Sums, for_each_tile};

#[derive(Clone, Copy)]
pub struct Avx512(Avx512Isa);

impl Avx512 {
    pub fn detect() -> Option<Self> {
        Avx512Isa::new().filter(|_| is_x86_feature_detected!("avx512vnni")).map(Self)
    }

    pub fn run<T>(self, body: impl FnOnce(Avx512Isa) -> T) -> T {
        #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,avx512vnni,f16c")]
        fn enter<T>(isa: Avx512Isa, body: impl FnOnce(Avx512Isa) -> T) -> T {
            body(isa)
        }
        // SAFETY: `detect` found these features.
        unsafe { enter(self.0, body) }
    }

    pub fn multiply(self, rows: &[Quad], panel: Panel, sums: &mut [Sums]) {
        let mut ahead = Lookahead::new(panel, sums.len().div_ceil(6));
        // SAFETY: `detect` found the tile's features.
        unsafe { for_each_tile!(vnni_tile::<1 | 2 | 3 | 4 | 5 | 6>(rows, sums, panel, &mut ahead)) }
    }
}

/// Walks over the memory after a panel, where the next one lies, to fetch it while this one is multiplied.
#[derive(Clone, Copy)]
struct Lookahead {
    address: *const i8,
    stride: usize,
}

impl Lookahead {
    fn new(panel: Panel, passes: usize) -> Self {
        let stride = size_of_val(&panel.weights[0]).div_ceil(passes.max(1)).min(64);
        Self { address: panel.weights.as_ptr_range().end.cast(), stride }
    }

    #[inline]
    #[target_feature(enable = "sse")]
    fn advance(&mut self) {
        _mm_prefetch::<_MM_HINT_T1>(self.address);
        self.address = self.address.wrapping_add(self.stride);
    }
}

/// The instruction takes unsigned activations, so 128 times each column's sum is taken off beforehand.
#[target_feature(enable = "avx512f,avx512vnni")]
fn vnni_tile<const HEIGHT: usize>(rows: &[Quad], sums: &mut [Sums], panel: Panel, lookahead: &mut Lookahead) {
    let depth = panel.weights.len();
    let rows: [&[Quad]; HEIGHT] = array::from_fn(|row| &rows[row * depth..][..depth]);
    let column_sums: [__m512i; 4] = cast(*panel.column_sums);
    let mut tile = [column_sums.map(|sum| _mm512_mullo_epi32(sum, _mm512_set1_epi32(-128))); HEIGHT];
    let mut ahead = *lookahead;
    for (step, weights) in panel.weights.iter().enumerate() {
        let weights: [__m512i; 4] = cast(*weights);
        ahead.advance();
        for (totals, row) in tile.iter_mut().zip(rows) {
            // SAFETY: each row was cut to the panel's depth.
            let activations = _mm512_set1_epi32(cast(*unsafe { row.get_unchecked(step) }));
            for (total, weights) in totals.iter_mut().zip(weights) {
                *total = _mm512_dpbusd_epi32(*total, activations, weights);
            }
        }
    }
    *lookahead = ahead;
    sums.copy_from_slice(&tile.map(cast));
}

#[derive(Clone, Copy)]
pub struct Avx2(Avx2Isa);

impl Avx2 {
    pub fn detect() -> Option<Self> {
        Avx2Isa::new().map(Self)
    }

    pub fn run<T>(self, body: impl FnOnce(Avx2Isa) -> T) -> T {
        #[target_feature(enable = "avx2,fma,f16c")]
        fn enter<T>(isa: Avx2Isa, body: impl FnOnce(Avx2Isa) -> T) -> T {
            body(isa)
        }
        // SAFETY: `detect` found these features.
        unsafe { enter(self.0, body) }
    }

    pub fn multiply(self, rows: &[Quad], panel: Panel, sums: &mut [Sums]) {
        let mut ahead = Lookahead::new(panel, 4 * sums.len().div_ceil(4));
        // SAFETY: `detect` found the tile's features.
        unsafe { for_each_tile!(avx2_tile::<1 | 2 | 3 | 4>(rows, sums, panel, &mut ahead)) }
    }
}

/// Moving each weight's sign onto its activation keeps a pair of products within the 16 bits that AVX2 sums them in.
#[target_feature(enable = "avx2")]
fn avx2_tile<const HEIGHT: usize>(rows: &[Quad], sums: &mut [Sums], panel: Panel, lookahead: &mut Lookahead) {
    let depth = panel.weights.len();
    let rows: [&[Quad]; HEIGHT] = array::from_fn(|row| &rows[row * depth..][..depth]);
    let mut ahead = *lookahead;
    for quarter in 0..4 {
        let mut tile = [[_mm256_setzero_si256(); 2]; HEIGHT];
        for (step, weights) in panel.weights.iter().enumerate() {
            let weights: [__m256i; 2] = cast(weights.as_chunks::<16>().0[quarter]);
            ahead.advance();
            for (totals, row) in tile.iter_mut().zip(rows) {
                // SAFETY: each row was cut to the panel's depth.
                let activations = _mm256_set1_epi32(cast(*unsafe { row.get_unchecked(step) }));
                for (total, weights) in totals.iter_mut().zip(weights) {
                    let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(weights), _mm256_sign_epi8(activations, weights));
                    *total = _mm256_add_epi32(*total, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
                }
            }
        }
        for (sums, totals) in sums.iter_mut().zip(tile) {
            cast_slice_mut::<i32, [i32; 16]>(sums)[quarter] = cast(totals);
        }
    }
    *lookahead = ahead;
}
