//! The choice of vector instructions at run time, and the int8 product in each of them.
//!
//! Weights lie in panels of [`PANEL`] output columns. Within a panel, each column's next four weights are adjacent,
//! which is the shape of the dot-product instructions. Every kernel gives exactly the same sums.

#![expect(unsafe_code)]

#[cfg(target_arch = "aarch64")]
mod arm;
#[cfg(target_arch = "x86_64")]
mod prefetch;
#[cfg(target_arch = "x86_64")]
mod x86;

use rten_simd::isa::GenericIsa;

pub const PANEL: usize = 64;

/// Four consecutive activations or weights, each from -127 to 127.
pub type Quad = [i8; 4];
/// One row's sums for the columns of a panel.
pub type Sums = [i32; PANEL];

/// About as much as a kernel fetches during one tile.
pub const STRETCH_BYTES: usize = 8192;
/// Stretches of memory that will be read soon, the most urgent last. A kernel may fetch some; it never reads them.
pub type Backlog = Vec<*const [u8]>;

#[derive(Clone, Copy)]
pub struct Panel<'a> {
    pub weights: &'a [[Quad; PANEL]],
    pub column_sums: &'a Sums,
}

/// Four activations of a sparse row, none of them negative, and the inputs that they stand at.
#[derive(Clone, Copy, Default)]
pub struct Group {
    pub inputs: [u16; 4],
    pub activations: Quad,
}

/// An instruction set. Holding a variant proves that the processor has it.
#[derive(Clone, Copy)]
pub enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(arm::Neon),
    Plain,
}

/// Calls a function that is generic over `rten_simd::Isa`, which is its first argument, in a kernel's instructions.
///
/// The function and all vector code under it must be `#[inline(always)]`, or they are compiled without them.
macro_rules! vectorized {
    ($kernel:expr, $function:ident($($argument:expr),*)) => {
        match $kernel {
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Kernel::Avx512(set) => set.run(#[inline(always)] |isa| $function(isa, $($argument),*)),
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Kernel::Avx2(set) => set.run(#[inline(always)] |isa| $function(isa, $($argument),*)),
            #[cfg(target_arch = "aarch64")]
            $crate::kernel::Kernel::Neon(set) => $function(set.isa(), $($argument),*),
            $crate::kernel::Kernel::Plain => $function($crate::kernel::plain_isa(), $($argument),*),
        }
    };
}
pub(crate) use vectorized;

pub fn plain_isa() -> GenericIsa {
    GenericIsa::new()
}

impl Kernel {
    pub fn detect(portable: bool) -> Self {
        Self::available().find(|kernel| !(portable && kernel.is_avx512())).unwrap_or(Self::Plain)
    }

    /// The vector kernels that this processor runs, fastest first.
    fn available() -> impl Iterator<Item = Self> {
        let kernels: [Option<Self>; _] = [
            #[cfg(target_arch = "x86_64")]
            x86::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            arm::Neon::detect().map(Self::Neon),
        ];
        kernels.into_iter().flatten()
    }

    fn is_avx512(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => true,
            _ => false,
        }
    }

    /// What [`multiply`](Self::multiply) expects to have been added to each activation, wrapping around.
    pub fn zero_point(self) -> u8 {
        if self.is_avx512() || matches!(self, Self::Plain) { 128 } else { 0 }
    }

    /// Multiplies each of the rows of activations by a panel.
    pub fn multiply(self, rows: &[Quad], panel: Panel, sums: &mut [Sums], backlog: &mut Backlog) {
        assert_eq!(rows.len(), sums.len() * panel.weights.len());
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(set) => set.multiply(rows, panel, sums, backlog),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(set) => set.multiply(rows, panel, sums, backlog),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(set) => set.multiply(rows, panel, sums, backlog),
            Self::Plain => multiply_plain(rows, panel, sums),
        }
    }

    /// Multiplies rows that list only their non-zero activations by a panel that has a line of weights for each input.
    pub fn multiply_sparse(self, rows: &[Vec<Group>], panel: &[[i8; PANEL]], sums: &mut [Sums]) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(set) => set.multiply_sparse(rows, panel, sums),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(set) => set.multiply_sparse(rows, panel, sums),
            _ => multiply_sparse_plain(rows, panel, sums),
        }
    }
}

fn multiply_plain(rows: &[Quad], panel: Panel, sums: &mut [Sums]) {
    for (row, sums) in rows.chunks_exact(panel.weights.len()).zip(sums) {
        *sums = panel.column_sums.map(|sum| -128 * sum);
        for (activations, columns) in row.iter().zip(panel.weights) {
            for (sum, weights) in sums.iter_mut().zip(columns) {
                let product = |index: usize| i32::from(activations[index].cast_unsigned()) * i32::from(weights[index]);
                *sum += (0..4).map(product).sum::<i32>();
            }
        }
    }
}

fn multiply_sparse_plain(rows: &[Vec<Group>], panel: &[[i8; PANEL]], sums: &mut [Sums]) {
    for (row, sums) in rows.iter().zip(sums) {
        sums.fill(0);
        for (input, activation) in row.iter().flat_map(|group| group.inputs.into_iter().zip(group.activations)) {
            for (sum, &weight) in sums.iter_mut().zip(&panel[usize::from(input)]) {
                *sum += i32::from(activation) * i32::from(weight);
            }
        }
    }
}

/// Runs `$tile::<HEIGHT>(rows, sums, ...)` over groups of rows, each as high as the list of heights allows.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! for_each_tile {
    ($tile:ident::<$($height:literal)|+>($rows:ident, $sums:ident, $panel:ident, $extra:expr)) => {{
        let most = [$($height),+].len();
        for (rows, sums) in $rows.chunks(most * $panel.weights.len()).zip($sums.chunks_mut(most)) {
            match sums.len() {
                $($height => $tile::<$height>(rows, sums, $panel, $extra),)+
                _ => unreachable!(),
            }
        }
    }};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use for_each_tile;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_plain_sums() {
        let mut random = fastrand::Rng::with_seed(1);
        for (height, depth) in (1..=14).flat_map(|height| [(height, 32), (height, 128)]) {
            // Extremes are where an instruction that saturates would go wrong.
            let mut quad = || [(); 4].map(|()| [-127, 127, random.i8(-127..=127)][random.usize(..3)]);
            let rows: Vec<Quad> = (0..height * depth).map(|_| quad()).collect();
            let weights: Vec<[Quad; PANEL]> = (0..depth).map(|_| std::array::from_fn(|_| quad())).collect();
            let column_sums =
                std::array::from_fn(|column| weights.iter().flat_map(|step| step[column]).map(i32::from).sum());
            let multiply = |kernel: Kernel| {
                let shift = |value: i8| value.wrapping_add_unsigned(kernel.zero_point());
                let rows: Vec<Quad> = rows.iter().map(|quad| quad.map(shift)).collect();
                let mut sums = vec![[1; PANEL]; height];
                kernel.multiply(
                    &rows,
                    Panel { weights: &weights, column_sums: &column_sums },
                    &mut sums,
                    &mut Vec::new(),
                );
                sums
            };
            for kernel in Kernel::available() {
                assert_eq!(multiply(kernel), multiply(Kernel::Plain), "{height} rows, {depth} deep");
            }
        }
    }

    #[test]
    fn every_kernel_gives_the_plain_sparse_sums() {
        let mut random = fastrand::Rng::with_seed(2);
        let panel: Vec<[i8; PANEL]> = (0..128).map(|_| std::array::from_fn(|_| random.i8(-127..=127))).collect();
        let mut group =
            || Group { inputs: [(); 4].map(|()| random.u16(..128)), activations: [(); 4].map(|()| random.i8(0..)) };
        let rows: Vec<Vec<Group>> = (0..9).map(|length| (0..length).map(|_| group()).collect()).collect();
        let multiply = |kernel: Kernel| {
            let mut sums = vec![[1; PANEL]; rows.len()];
            kernel.multiply_sparse(&rows, &panel, &mut sums);
            sums
        };
        for kernel in Kernel::available() {
            assert_eq!(multiply(kernel), multiply(Kernel::Plain));
        }
    }
}
