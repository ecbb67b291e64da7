//! The forward pass. Encoder and decoder run the same layers over a list of tokens, with no padding.
//!
//! Every step treats each row on its own, and integer sums are exact, so no result depends on the rest of the batch.

use crate::aligned::Aligned;
use crate::attention::{Context, LANES, PerHead, attend};
use crate::cache::{Cache, Slot};
use crate::config::{Config, Family};
use crate::kernel::{Kernel, vectorized};
use crate::linear::{Linear, Quantized, Store};
use crate::vector::{NormParameters, narrow, normalize};
use crate::weights::{Attention, FeedForward, Norm, Stack, Weights};

#[derive(Clone, Copy)]
pub struct Transformer<'a> {
    pub config: &'a Config,
    pub weights: &'a Weights,
    pub kernel: Kernel,
}

/// One token to run through a stack.
pub struct Row<'a> {
    pub token: u32,
    pub position: usize,
    /// The tokens of its own sequence that it sees, with itself at `position`.
    pub sequence: &'a [Slot],
    /// The encoded source, for the decoder.
    pub source: &'a [Slot],
    pub align: bool,
}

/// One thread's state and buffers.
pub struct Pass<'a> {
    transformer: Transformer<'a>,
    pub cache: Cache,
    /// After `decode`, its output.
    pub input: Quantized,
    /// After `decode`, each row's attention over its source, or nothing if it did not ask.
    pub alignments: Vec<Vec<f32>>,
    residual: Aligned<f32>,
    wide: Aligned<f32>,
    mixed: Aligned<f32>,
    weights: Aligned<f32>,
}

impl Transformer<'_> {
    /// The logits after the start token and after each token of `target`.
    pub fn logits(self, source: &[u32], target: &[u32]) -> Vec<Vec<f32>> {
        let mut pass = Pass::new(self);
        let source = pass.encode(&[source]).concat();
        let slots: Vec<Slot> = (0..=target.len()).map(|_| pass.cache.take()).collect();
        let tokens = [self.config.start_token].into_iter().chain(target.iter().copied()).enumerate();
        let row =
            |(position, token)| Row { token, position, sequence: &slots[..=position], source: &source, align: false };
        pass.decode(&tokens.map(row).collect::<Vec<_>>());
        let embedding = &self.weights.embedding;
        let mut logits = vec![0.0; slots.len() * embedding.outputs()];
        embedding.apply(self.kernel, &mut pass.input, Store::Replace, &mut logits);
        logits.chunks(embedding.outputs()).map(|row| row[..self.config.vocabulary].to_vec()).collect()
    }

    fn normalize(self, rows: &mut [f32], norm: &Norm) {
        let parameters = NormParameters { weight: &norm.weight, bias: &norm.bias, epsilon: self.config.norm_epsilon };
        for row in rows.chunks_exact_mut(self.config.width) {
            vectorized!(self.kernel, normalize(row, &parameters));
        }
    }

    /// Whether a decoder layer's attention over the source goes into alignments.
    fn aligns(self, layer: usize) -> bool {
        layer == self.config.decoder.layers.saturating_sub(2)
    }
}

impl<'a> Pass<'a> {
    pub fn new(transformer: Transformer<'a>) -> Self {
        Self {
            transformer,
            cache: Cache::new(transformer.config),
            input: Quantized::default(),
            alignments: Vec::new(),
            residual: Aligned::default(),
            wide: Aligned::default(),
            mixed: Aligned::default(),
            weights: Aligned::default(),
        }
    }

    /// Encodes sentences, and gives the slots in which the decoder finds each one.
    pub fn encode(&mut self, sentences: &[&[u32]]) -> Vec<Vec<Slot>> {
        let weights = self.transformer.weights;
        let slots: Vec<Vec<Slot>> =
            sentences.iter().map(|ids| ids.iter().map(|_| self.cache.take()).collect()).collect();
        let mut rows = Vec::new();
        for (ids, sequence) in sentences.iter().zip(&slots) {
            let row = |(position, &token)| Row { token, position, sequence, source: &[], align: false };
            rows.extend(ids.iter().enumerate().map(row));
        }
        self.run(&weights.encoder, &rows);
        for (layer, attention) in weights.decoder.layers.iter().flat_map(|layer| &layer.source_attention).enumerate() {
            self.remember(attention, &rows, layer);
        }
        slots
    }

    pub fn decode(&mut self, rows: &[Row]) {
        self.alignments = rows.iter().map(|row| vec![0.0; if row.align { row.source.len() } else { 0 }]).collect();
        self.run(&self.transformer.weights.decoder, rows);
    }

    /// Leaves the stack's output in `input`.
    fn run(&mut self, stack: &Stack, rows: &[Row]) {
        let Transformer { config, kernel, .. } = self.transformer;
        self.embed(rows);
        for (index, layer) in stack.layers.iter().enumerate() {
            // The encoder needs its keys and values only within a layer, so it borrows the rows of the first.
            let cache_layer = if layer.source_attention.is_some() { index } else { 0 };
            self.enter(&layer.own_attention.norm);
            self.remember(&layer.own_attention, rows, cache_layer);
            self.attend(&layer.own_attention, rows, cache_layer, Over::Sequence(&stack.distance_bias));
            if let Some(attention) = &layer.source_attention {
                self.enter(&attention.norm);
                self.attend(attention, rows, index, Over::Source);
            }
            self.feed_forward(&layer.feed_forward, rows.len());
        }
        if let Some(norm) = &stack.final_norm {
            self.transformer.normalize(&mut self.residual, norm);
        }
        self.input.set(kernel, &self.residual, config.width);
    }

    fn embed(&mut self, rows: &[Row]) {
        let Transformer { config, weights, .. } = self.transformer;
        for (row, values) in rows.iter().zip(self.residual.reuse(rows.len() * config.width).chunks_mut(config.width)) {
            weights.embedding.column(row.token as usize, config.embedding_scale, values);
            let position = weights.positions.get(row.position * config.width..).unwrap_or_default();
            values.iter_mut().zip(position).for_each(|(value, position)| *value += position);
        }
    }

    /// Starts a block: makes `input` from the residual stream.
    fn enter(&mut self, norm: &Norm) {
        let Transformer { config, kernel, .. } = self.transformer;
        if config.family == Family::Marian {
            self.input.set(kernel, &self.residual, config.width);
        } else {
            self.mixed.reuse(self.residual.len()).copy_from_slice(&self.residual);
            self.transformer.normalize(&mut self.mixed, norm);
            self.input.set(kernel, &self.mixed, config.width);
        }
    }

    /// Ends a block: adds its last layer's results to the residual stream.
    fn leave(&mut self, last: &Linear, norm: &Norm) {
        last.apply(self.transformer.kernel, &mut self.input, Store::Add, &mut self.residual);
        if self.transformer.config.family == Family::Marian {
            self.transformer.normalize(&mut self.residual, norm);
        }
    }

    /// Puts the keys and values of `input` into the rows' slots.
    fn remember(&mut self, attention: &Attention, rows: &[Row], layer: usize) {
        let (kernel, length) = (self.transformer.kernel, attention.key_value.outputs());
        attention.key_value.apply(kernel, &mut self.input, Store::Replace, self.wide.reuse(rows.len() * length));
        for (row, values) in rows.iter().zip(self.wide.chunks_exact(length)) {
            vectorized!(kernel, narrow(values, self.cache.row_mut(row.sequence[row.position], layer)));
        }
    }

    fn attend(&mut self, attention: &Attention, rows: &[Row], layer: usize, over: Over) {
        let Transformer { config, kernel, .. } = self.transformer;
        attention.query.apply(kernel, &mut self.input, Store::Replace, self.wide.reuse(rows.len() * config.width));
        let outputs = self.mixed.reuse(self.wide.len()).chunks_exact_mut(config.width);
        let mut tokens = Vec::new();
        for (index, ((row, query), output)) in rows.iter().zip(self.wide.chunks(config.width)).zip(outputs).enumerate()
        {
            let (slots, bias) = match over {
                Over::Sequence(bias) => (row.sequence, bias.get(config.positions - 1 - row.position..)),
                Over::Source => (row.source, None),
            };
            tokens.clear();
            tokens.extend(slots.iter().map(|&slot| self.cache.row(slot, layer)));
            let context = Context { tokens: &tokens, bias: bias.unwrap_or_default(), heads: config.heads };
            let weights = self.weights.reuse(slots.len() * LANES).as_chunks_mut().0;
            vectorized!(kernel, attend(query, &context, weights, output));
            if row.align && matches!(over, Over::Source) && self.transformer.aligns(layer) {
                for (total, weights) in self.alignments[index].iter_mut().zip(weights) {
                    *total += weights.iter().sum::<f32>() / LANES as f32;
                }
            }
        }
        self.input.set(kernel, &self.mixed, config.width);
        self.leave(&attention.output, &attention.norm);
    }

    fn feed_forward(&mut self, block: &FeedForward, rows: usize) {
        let Transformer { config, kernel, .. } = self.transformer;
        self.enter(&block.norm);
        let hidden = self.wide.reuse(rows * block.expand.outputs());
        block.expand.apply(kernel, &mut self.input, Store::Activate(config.activation), hidden);
        self.input.set(kernel, hidden, block.expand.outputs());
        self.leave(&block.contract, &block.norm);
    }
}

/// What a row attends over.
#[derive(Clone, Copy)]
enum Over<'a> {
    /// Its own sequence, with the stack's bias for each distance.
    Sequence(&'a [PerHead]),
    Source,
}
