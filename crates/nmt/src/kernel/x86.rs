//! The kernels for AVX-512 with VNNI and for AVX2.

use std::arch::x86_64::*;

use bytemuck::{cast, cast_slice_mut};
use rten_simd::isa::{Avx2Isa, Avx512Isa};

use super::prefetch::Stream;
use super::{Backlog, Group, PANEL, Panel, Quad, Sums, for_each_tile};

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

    pub fn multiply(self, rows: &[Quad], panel: Panel, sums: &mut [Sums], backlog: &mut Backlog) {
        let next_panel = Stream::after(panel.weights, sums.len().div_ceil(6) * panel.weights.len());
        let mut ahead = Lookahead { next_panel, backlog };
        // SAFETY: `detect` found the tile's features.
        unsafe { for_each_tile!(vnni_tile::<1 | 2 | 3 | 4 | 5 | 6>(rows, sums, panel, &mut ahead)) }
    }

    pub fn multiply_sparse(self, rows: &[Vec<Group>], panel: &[[i8; PANEL]], sums: &mut [Sums]) {
        // SAFETY: `detect` found its features.
        unsafe { vnni_sparse(rows, panel, sums) }
    }
}

/// What a tile fetches while it works: its share of the next panel, and one stretch of the backlog.
struct Lookahead<'a> {
    next_panel: Stream,
    backlog: &'a mut Backlog,
}

impl Lookahead<'_> {
    fn streams(&mut self, steps: usize) -> [Stream; 2] {
        let idle = Stream::over((&raw const *self).cast(), 0, steps);
        let stretch = self.backlog.pop().map(|stretch| Stream::over(stretch.cast(), stretch.len(), steps));
        [self.next_panel, stretch.unwrap_or(idle)]
    }
}

/// The instruction takes unsigned activations, so 128 times each column's sum is taken off beforehand.
#[target_feature(enable = "avx512f,avx512vnni")]
fn vnni_tile<const HEIGHT: usize>(rows: &[Quad], sums: &mut [Sums], panel: Panel, lookahead: &mut Lookahead) {
    let depth = panel.weights.len();
    assert!(rows.len() == HEIGHT * depth && sums.len() == HEIGHT);
    let mut start: [__m512i; 4] = cast(*panel.column_sums);
    for sum in &mut start {
        *sum = _mm512_mullo_epi32(*sum, _mm512_set1_epi32(-128));
    }
    let mut tile = [start; HEIGHT];
    let [mut next_panel, mut backlog] = lookahead.streams(depth);
    for (step, weights) in panel.weights.iter().enumerate() {
        let weights: [__m512i; 4] = cast(*weights);
        next_panel.advance();
        backlog.advance();
        for (row, totals) in tile.iter_mut().enumerate() {
            // SAFETY: the number of activations was checked above.
            let activations = _mm512_set1_epi32(cast(*unsafe { rows.get_unchecked(row * depth + step) }));
            for (total, weights) in totals.iter_mut().zip(weights) {
                *total = _mm512_dpbusd_epi32(*total, activations, weights);
            }
        }
    }
    lookahead.next_panel = next_panel;
    for (sums, totals) in sums.iter_mut().zip(&tile) {
        *sums = cast(*totals);
    }
}

/// Interleaves four lines of weights into the shape that the dot product takes, within each 128-bit lane.
macro_rules! interleave {
    ($lines:expr, $low_bytes:ident, $high_bytes:ident, $low_pairs:ident, $high_pairs:ident) => {{
        let [a, b, c, d] = $lines;
        let (low, high) = (($low_bytes(a, b), $low_bytes(c, d)), ($high_bytes(a, b), $high_bytes(c, d)));
        [$low_pairs(low.0, low.1), $high_pairs(low.0, low.1), $low_pairs(high.0, high.1), $high_pairs(high.0, high.1)]
    }};
}

/// Puts the sums of interleaved lines back in order: lane `l` of vector `v` holds four columns from `16 l + 4 v`.
#[inline(always)]
fn store_in_order<const LANES: usize>(totals: [[[i32; 4]; LANES]; 4], sums: &mut [i32]) {
    for (index, sums) in sums[..16 * LANES].as_chunks_mut().0.iter_mut().enumerate() {
        *sums = totals[index % 4][index / 4];
    }
}

#[inline(always)]
fn lines<'a>(panel: &'a [[i8; PANEL]], group: &Group) -> [&'a [i8; PANEL]; 4] {
    let [a, b, c, d] = group.inputs;
    [&panel[usize::from(a)], &panel[usize::from(b)], &panel[usize::from(c)], &panel[usize::from(d)]]
}

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
fn vnni_sparse(rows: &[Vec<Group>], panel: &[[i8; PANEL]], sums: &mut [Sums]) {
    let mut ahead = Stream::after(panel, 2 * rows.iter().map(Vec::len).sum::<usize>());
    for (row, sums) in rows.iter().zip(sums) {
        let mut totals = [_mm512_setzero_si512(); 4];
        for group in row {
            ahead.advance();
            ahead.advance();
            let [a, b, c, d] = lines(panel, group);
            let lines: [__m512i; 4] = cast([*a, *b, *c, *d]);
            let weights = interleave!(
                lines,
                _mm512_unpacklo_epi8,
                _mm512_unpackhi_epi8,
                _mm512_unpacklo_epi16,
                _mm512_unpackhi_epi16
            );
            for (total, weights) in totals.iter_mut().zip(weights) {
                *total = _mm512_dpbusd_epi32(*total, _mm512_set1_epi32(cast(group.activations)), weights);
            }
        }
        store_in_order::<4>(cast(totals), sums);
    }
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

    pub fn multiply(self, rows: &[Quad], panel: Panel, sums: &mut [Sums], backlog: &mut Backlog) {
        let next_panel = Stream::after(panel.weights, 4 * sums.len().div_ceil(4) * panel.weights.len());
        let mut ahead = Lookahead { next_panel, backlog };
        // SAFETY: `detect` found the tile's features.
        unsafe { for_each_tile!(avx2_tile::<1 | 2 | 3 | 4>(rows, sums, panel, &mut ahead)) }
    }

    pub fn multiply_sparse(self, rows: &[Vec<Group>], panel: &[[i8; PANEL]], sums: &mut [Sums]) {
        // SAFETY: `detect` found its features.
        unsafe { avx2_sparse(rows, panel, sums) }
    }
}

/// Moving each weight's sign onto its activation keeps a pair of products within the 16 bits that AVX2 sums them in.
#[target_feature(enable = "avx2")]
fn avx2_tile<const HEIGHT: usize>(rows: &[Quad], sums: &mut [Sums], panel: Panel, lookahead: &mut Lookahead) {
    let depth = panel.weights.len();
    assert!(rows.len() == HEIGHT * depth && sums.len() == HEIGHT);
    let [mut next_panel, mut backlog] = lookahead.streams(4 * depth);
    for quarter in 0..4 {
        let mut tile = [[_mm256_setzero_si256(); 2]; HEIGHT];
        for (step, weights) in panel.weights.iter().enumerate() {
            let weights: [__m256i; 2] = cast(weights.as_chunks::<16>().0[quarter]);
            next_panel.advance();
            backlog.advance();
            for (row, totals) in tile.iter_mut().enumerate() {
                // SAFETY: the number of activations was checked above.
                let activations = _mm256_set1_epi32(cast(*unsafe { rows.get_unchecked(row * depth + step) }));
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
    lookahead.next_panel = next_panel;
}

#[target_feature(enable = "avx2")]
fn avx2_sparse(rows: &[Vec<Group>], panel: &[[i8; PANEL]], sums: &mut [Sums]) {
    let mut ahead = Stream::after(panel, 2 * rows.iter().map(Vec::len).sum::<usize>());
    for (row, sums) in rows.iter().zip(sums) {
        for (half, sums) in sums.chunks_exact_mut(PANEL / 2).enumerate() {
            let mut totals = [_mm256_setzero_si256(); 4];
            for group in row {
                ahead.advance();
                let [a, b, c, d] = lines(panel, group);
                let lines: [[__m256i; 2]; 4] = cast([*a, *b, *c, *d]);
                let lines = [lines[0][half], lines[1][half], lines[2][half], lines[3][half]];
                let weights = interleave!(
                    lines,
                    _mm256_unpacklo_epi8,
                    _mm256_unpackhi_epi8,
                    _mm256_unpacklo_epi16,
                    _mm256_unpackhi_epi16
                );
                for (total, weights) in totals.iter_mut().zip(weights) {
                    let pairs = _mm256_maddubs_epi16(_mm256_set1_epi32(cast(group.activations)), weights);
                    *total = _mm256_add_epi32(*total, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
                }
            }
            store_in_order::<2>(cast(totals), sums);
        }
    }
}
