//! Linear layers in int8: weights scaled per output column, activations per row.

use std::ops::Range;

use rten_simd::Isa;
use rten_simd::ops::{BitOps, FloatOps, NumOps, ToFloat};

use crate::Error;
use crate::aligned::Aligned;
use crate::checkpoint::Checkpoint;
use crate::config::Activation;
use crate::kernel::{Backlog, Group, Kernel, PANEL, Panel, STRETCH_BYTES, Sums, vectorized};
use crate::packed::{Section, Sections};
use crate::vector::{exp, quantize};

/// The most rows multiplied by one panel at a time, so that they and their sums stay in the nearest caches.
const BLOCK: usize = 192;

/// A layer as checkpoints hold it: a row of weights for each output, and a bias for each or for none.
#[derive(Default)]
pub struct Dense {
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

/// What a layer's inputs are like, which decides how its weights lie.
#[derive(Clone, Copy, PartialEq)]
pub enum Inputs {
    Dense(usize),
    /// After a ReLU, about one in twenty is not zero, and only those are multiplied.
    Sparse(usize),
}

pub struct Linear {
    inputs: Inputs,
    weights: Section<i8>,
    column_sums: Section<Sums>,
    scales: Section<f32>,
    bias: Section<f32>,
}

/// Rows of activations, ready to be multiplied.
#[derive(Default)]
pub struct Quantized {
    values: Aligned<u8>,
    scales: Vec<f32>,
    /// For sparse inputs, each row's non-zero values.
    groups: Vec<Vec<Group>>,
    sums: Aligned<i32>,
    pub backlog: Backlog,
}

/// What becomes of a layer's results.
#[derive(Clone, Copy)]
pub enum Store {
    Replace,
    Add,
    Activate(Activation),
}

/// One panel's results for some rows, still as integers.
#[derive(Clone, Copy)]
pub struct Product<'a> {
    first_row: usize,
    pub first_column: usize,
    sums: &'a [Sums],
    row_scales: &'a [f32],
    column_scales: &'a [f32; PANEL],
    bias: &'a [f32; PANEL],
}

impl Quantized {
    pub fn set(&mut self, kernel: Kernel, rows: &[f32], inputs: Inputs) {
        let width = inputs.count();
        let zero_point = if inputs == Inputs::Dense(width) { kernel.zero_point() } else { 0 };
        self.scales.clear();
        for (row, quantized) in rows.chunks_exact(width).zip(self.values.reuse(rows.len()).chunks_exact_mut(width)) {
            self.scales.push(vectorized!(kernel, quantize(row, zero_point, quantized)));
        }
        if inputs == Inputs::Sparse(width) {
            self.groups.resize(self.groups.len().max(self.scales.len()), Vec::new());
            let mut scratch = Vec::new();
            for (row, groups) in self.values.chunks_exact(width).zip(&mut self.groups) {
                group(row, &mut scratch, groups);
            }
        }
    }
}

/// Rows of weights as signed bytes, and each row's scale.
pub fn quantize_rows(rows: &[f32], width: usize) -> (Vec<i8>, Vec<f32>) {
    let (kernel, mut quantized) = (Kernel::detect(false), vec![0; rows.len()]);
    let pairs = rows.chunks_exact(width).zip(bytemuck::cast_slice_mut(&mut quantized).chunks_exact_mut(width));
    let scales = pairs.map(|(row, quantized)| vectorized!(kernel, quantize(row, 0, quantized))).collect();
    (quantized, scales)
}

/// Lists the non-zero values of a row that has no negative ones. `inputs` is scratch space.
fn group(row: &[u8], inputs: &mut Vec<u16>, groups: &mut Vec<Group>) {
    /// Taking this many bits at once, set or not, avoids a branch that cannot be predicted.
    const BURST: usize = 8;
    inputs.resize(row.len() + BURST, 0);
    let mut count = 0;
    for (index, line) in row.as_chunks::<64>().0.iter().enumerate() {
        let mut non_zero = line.as_chunks().0.iter().rfold(0, |bits, &word| {
            // Adding 127 sets the top bit of each non-zero byte, and the product gathers those bits in the top byte.
            let top_bits = u64::from_le_bytes(word).wrapping_add(0x7f7f_7f7f_7f7f_7f7f) & 0x8080_8080_8080_8080;
            (bits << 8) | (top_bits.wrapping_mul(0x0002_0408_1020_4081) >> 56)
        });
        let bursts = inputs[count..].as_chunks_mut::<BURST>().0;
        count += non_zero.count_ones() as usize;
        for burst in bursts {
            for input in burst {
                *input = (index * 64) as u16 + non_zero.trailing_zeros() as u16;
                non_zero &= non_zero.wrapping_sub(1);
            }
            if non_zero == 0 {
                break;
            }
        }
    }
    let activation = |input: u16| row[usize::from(input)].cast_signed();
    let (quads, rest) = inputs[..count].as_chunks();
    groups.clear();
    groups.extend(quads.iter().map(|&inputs| Group { inputs, activations: inputs.map(activation) }));
    let mut last = Group::default();
    for (index, &input) in rest.iter().enumerate() {
        (last.inputs[index], last.activations[index]) = (input, activation(input));
    }
    groups.push(last);
}

impl Inputs {
    fn count(self) -> usize {
        let (Self::Dense(count) | Self::Sparse(count)) = self;
        count
    }

    /// Where a weight lies in its panel.
    fn position(self, input: usize, column: usize) -> usize {
        match self {
            Self::Dense(_) => (input / 4 * PANEL + column) * 4 + input % 4,
            Self::Sparse(_) => input * PANEL + column,
        }
    }
}

impl Linear {
    pub fn new(
        sections: &mut Sections,
        inputs: Inputs,
        read: impl FnOnce(&Checkpoint) -> Result<Dense, Error>,
    ) -> Result<Self, Error> {
        let Dense { weights, bias } = sections.prepare(read)?;
        Self::from_rows(sections, inputs, &weights, &bias)
    }

    pub fn from_rows(sections: &mut Sections, inputs: Inputs, rows: &[f32], bias: &[f32]) -> Result<Self, Error> {
        let depth = inputs.count();
        let (rows, mut scales) = quantize_rows(rows, depth);
        let outputs = scales.len().next_multiple_of(PANEL);
        let (mut weights, mut column_sums) = (vec![0; outputs * depth], vec![[0; PANEL]; outputs / PANEL]);
        for (column, row) in rows.chunks_exact(depth).enumerate() {
            column_sums[column / PANEL][column % PANEL] = row.iter().copied().map(i32::from).sum();
            let panel = &mut weights[column / PANEL * PANEL * depth..];
            for (input, &weight) in row.iter().enumerate() {
                panel[inputs.position(input, column % PANEL)] = weight;
            }
        }
        let mut bias = bias.to_vec();
        bias.resize(outputs, 0.0);
        scales.resize(outputs, 0.0);
        Ok(Self {
            inputs,
            weights: sections.next(&weights)?,
            column_sums: sections.next(&column_sums)?,
            scales: sections.next(&scales)?,
            bias: sections.next(&bias)?,
        })
    }

    pub fn inputs(&self) -> Inputs {
        self.inputs
    }

    /// The number of outputs, rounded up to whole panels.
    pub fn outputs(&self) -> usize {
        self.scales.len()
    }

    /// A sparse product does too little work to hide the reading of its weights, so the one before fetches them.
    pub fn prefetch(&self, backlog: &mut Backlog) {
        if let Inputs::Sparse(_) = self.inputs {
            let stretches = bytemuck::cast_slice::<i8, u8>(&self.weights).chunks(STRETCH_BYTES);
            backlog.extend(stretches.rev().map(std::ptr::from_ref));
        }
    }

    pub fn apply(&self, kernel: Kernel, input: &mut Quantized, store: Store, output: &mut [f32]) {
        let width = self.outputs();
        self.for_each_product(kernel, input, |product| vectorized!(kernel, write(product, store, output, width)));
    }

    pub fn for_each_product(&self, kernel: Kernel, input: &mut Quantized, mut visit: impl FnMut(Product)) {
        let blocks = input.values.chunks(BLOCK * self.inputs.count()).zip(input.scales.chunks(BLOCK));
        for (block, (rows, row_scales)) in blocks.enumerate() {
            let sums = input.sums.reuse(row_scales.len() * PANEL).as_chunks_mut().0;
            for (index, (column_scales, bias)) in
                self.scales.as_chunks().0.iter().zip(self.bias.as_chunks().0).enumerate()
            {
                let (first_row, first_column) = (block * BLOCK, index * PANEL);
                if let Inputs::Sparse(_) = self.inputs {
                    kernel.multiply_sparse(
                        &input.groups[first_row..][..sums.len()],
                        self.panel(index).as_chunks().0,
                        sums,
                    );
                } else {
                    let weights = self.panel(index).as_chunks().0.as_chunks().0;
                    kernel.multiply(
                        bytemuck::cast_slice(rows),
                        Panel { weights, column_sums: &self.column_sums[index] },
                        sums,
                        &mut input.backlog,
                    );
                }
                visit(Product { first_row, first_column, sums, row_scales, column_scales, bias });
            }
        }
    }

    fn panel(&self, index: usize) -> &[i8] {
        let size = self.inputs.count() * PANEL;
        &self.weights[index * size..][..size]
    }
}

impl Product<'_> {
    #[inline(always)]
    pub fn rows(&self) -> Range<usize> {
        self.first_row..self.first_row + self.sums.len()
    }

    /// A vector of results, by their position within this product.
    #[inline(always)]
    pub fn values<I: Isa>(&self, isa: I, row: usize, column: usize) -> I::F32 {
        let (floats, integers) = (isa.f32(), isa.i32());
        let scale = floats.mul(floats.splat(self.row_scales[row]), floats.load(&self.column_scales[column..]));
        let sums = integers.to_float(integers.load(&self.sums[row][column..]));
        floats.mul_add(sums, scale, floats.load(&self.bias[column..]))
    }
}

#[inline(always)]
fn write<I: Isa>(isa: I, product: Product, store: Store, output: &mut [f32], width: usize) {
    let ops = isa.f32();
    // A loop for each case, because a choice inside the loop costs as much as its work.
    macro_rules! write_each {
        (|$values:ident, $old:pat_param| $result:expr) => {
            for (row, output) in
                output[product.first_row * width..].chunks_mut(width).take(product.sums.len()).enumerate()
            {
                for (index, output) in output[product.first_column..][..PANEL].chunks_exact_mut(ops.len()).enumerate() {
                    let ($values, $old) = (product.values(isa, row, index * ops.len()), ops.load(output));
                    ops.store($result, output);
                }
            }
        };
    }
    match store {
        Store::Replace => write_each!(|values, _| values),
        Store::Add => write_each!(|values, old| ops.add(values, old)),
        Store::Activate(Activation::Relu) => write_each!(|values, _| ops.max(values, ops.zero())),
        Store::Activate(Activation::Swish) => {
            write_each!(|values, _| ops.div(values, ops.add(ops.one(), exp(isa, ops.neg(values)))));
        }
    }
}
