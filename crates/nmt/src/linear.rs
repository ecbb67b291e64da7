//! Linear layers in int8: weights scaled per output column, activations per row.

use rten_simd::Isa;
use rten_simd::ops::{BitOps, FloatOps, NumOps, ToFloat};

use crate::Error;
use crate::aligned::Aligned;
use crate::checkpoint::Checkpoint;
use crate::config::Activation;
use crate::kernel::{Kernel, PANEL, Panel, Quad, Sums, vectorized};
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

pub struct Linear {
    inputs: usize,
    weights: Section<[Quad; PANEL]>,
    column_sums: Section<Sums>,
    scales: Section<f32>,
    bias: Section<f32>,
}

/// Rows of activations, ready to be multiplied.
#[derive(Default)]
pub struct Quantized {
    values: Aligned<u8>,
    scales: Vec<f32>,
    sums: Aligned<i32>,
}

/// What becomes of a layer's results.
#[derive(Clone, Copy)]
pub enum Store {
    Replace,
    Add,
    Activate(Activation),
}

/// One panel's results for some rows, still as integers.
pub struct Product<'a> {
    pub first_row: usize,
    pub first_column: usize,
    sums: &'a [Sums],
    row_scales: &'a [f32],
    column_scales: &'a [f32; PANEL],
    bias: &'a [f32; PANEL],
}

impl Quantized {
    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    pub fn set(&mut self, kernel: Kernel, rows: &[f32], width: usize) {
        self.scales.clear();
        for (row, quantized) in rows.chunks_exact(width).zip(self.values.reuse(rows.len()).chunks_exact_mut(width)) {
            self.scales.push(vectorized!(kernel, quantize(row, kernel.zero_point(), quantized)));
        }
    }
}

impl Linear {
    pub fn new(
        sections: &mut Sections,
        inputs: usize,
        read: impl FnOnce(&Checkpoint) -> Result<Dense, Error>,
    ) -> Result<Self, Error> {
        let Dense { weights: rows, mut bias } = sections.prepare(read)?;
        let (depth, outputs) = (inputs / 4, (rows.len() / inputs).next_multiple_of(PANEL));
        let mut weights = vec![[[0; 4]; PANEL]; outputs / PANEL * depth];
        let (mut column_sums, mut scales) = (vec![[0; PANEL]; outputs / PANEL], vec![0.0; outputs]);
        let (kernel, mut quads) = (Kernel::detect(false), vec![[0_i8; 4]; depth]);
        for (column, row) in rows.chunks_exact(inputs).enumerate() {
            scales[column] = vectorized!(kernel, quantize(row, 0, bytemuck::cast_slice_mut(&mut quads)));
            column_sums[column / PANEL][column % PANEL] = quads.as_flattened().iter().copied().map(i32::from).sum();
            for (step, quad) in weights[column / PANEL * depth..].iter_mut().zip(&quads) {
                step[column % PANEL] = *quad;
            }
        }
        bias.resize(outputs, 0.0);
        Ok(Self {
            inputs,
            weights: sections.next(&weights)?,
            column_sums: sections.next(&column_sums)?,
            scales: sections.next(&scales)?,
            bias: sections.next(&bias)?,
        })
    }

    /// The number of outputs, rounded up to whole panels.
    pub fn outputs(&self) -> usize {
        self.scales.len()
    }

    /// Writes the weights of one output, times `factor`.
    pub fn column(&self, column: usize, factor: f32, values: &mut [f32]) {
        let scale = self.scales[column] * factor;
        for (values, step) in values.as_chunks_mut().0.iter_mut().zip(self.panel(column / PANEL).weights) {
            *values = step[column % PANEL].map(|weight| f32::from(weight) * scale);
        }
    }

    pub fn apply(&self, kernel: Kernel, input: &mut Quantized, store: Store, output: &mut [f32]) {
        let width = self.outputs();
        self.for_each_product(kernel, input, |product| vectorized!(kernel, write(product, store, output, width)));
    }

    pub fn for_each_product(&self, kernel: Kernel, input: &mut Quantized, mut visit: impl FnMut(&Product)) {
        let blocks = input.values.chunks(BLOCK * self.inputs).zip(input.scales.chunks(BLOCK));
        for (block, (rows, row_scales)) in blocks.enumerate() {
            let sums = input.sums.reuse(row_scales.len() * PANEL).as_chunks_mut().0;
            for (index, (column_scales, bias)) in
                self.scales.as_chunks().0.iter().zip(self.bias.as_chunks().0).enumerate()
            {
                kernel.multiply(bytemuck::cast_slice(rows), self.panel(index), sums);
                let (first_row, first_column) = (block * BLOCK, index * PANEL);
                visit(&Product { first_row, first_column, sums, row_scales, column_scales, bias });
            }
        }
    }

    fn panel(&self, index: usize) -> Panel<'_> {
        let depth = self.inputs / 4;
        Panel { weights: &self.weights[index * depth..][..depth], column_sums: &self.column_sums[index] }
    }
}

impl Product<'_> {
    pub fn rows(&self) -> usize {
        self.sums.len()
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
fn write<I: Isa>(isa: I, product: &Product, store: Store, output: &mut [f32], width: usize) {
    let ops = isa.f32();
    for row in 0..product.rows() {
        let output = &mut output[(product.first_row + row) * width + product.first_column..][..PANEL];
        for (index, output) in output.chunks_exact_mut(ops.len()).enumerate() {
            let values = product.values(isa, row, index * ops.len());
            let values = match store {
                Store::Replace => values,
                Store::Add => ops.add(values, ops.load(output)),
                Store::Activate(Activation::Relu) => ops.max(values, ops.zero()),
                Store::Activate(Activation::Swish) => ops.div(values, ops.add(ops.one(), exp(isa, ops.neg(values)))),
            };
            ops.store(values, output);
        }
    }
}
