//! The forward pass. Encoder and decoder run the same layers over a list of tokens, with no padding.
//!
//! Every step treats each row on its own, and integer sums are exact, so no result depends on the rest of the batch.

use std::ops::Range;

use crate::aligned::Aligned;
use crate::attention::{Context, PerHead, attend};
use crate::cache::{Cache, Lease, Slot, Stretch};
use crate::compact::{LANES, Line, compact};
use crate::config::{Config, Family};
use crate::kernel::{Kernel, vectorized};
use crate::linear::{Inputs, Linear, Quantized, Store};
use crate::vector::{NormParameters, normalize};
use crate::vocabulary::Choice;
use crate::weights::{Attention, FeedForward, Norm, Stack, Weights};

/// How far ahead of its reading attention fetches the cache.
const TOKENS_AHEAD: usize = 4;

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

/// A sentence's place in the cache, where the decoder finds it.
#[derive(Default)]
pub struct Encoded {
    pub slots: Vec<Slot>,
    pub lease: Lease,
}

/// One thread's state and buffers.
pub struct Pass<'a> {
    transformer: Transformer<'a>,
    pub cache: Cache,

    /// After `decode`, each row's attention over its source, or nothing if it did not ask.
    pub alignments: Vec<Vec<f32>>,
    input: Quantized,
    residual: Aligned<f32>,
    wide: Aligned<f32>,
    mixed: Aligned<f32>,
    weights: Aligned<f32>,
}

impl Transformer<'_> {
    /// The logits after the start token and after each token of `target`.
    pub fn logits(self, source: &[u32], target: &[u32]) -> Vec<Vec<f32>> {
        let mut pass = Pass::new(self);
        let Encoded { slots: source, mut lease } = pass.encode(&[source]).remove(0);
        let slots: Vec<Slot> = (0..=target.len()).map(|_| lease.take(&mut pass.cache)).collect();
        let tokens = [self.config.start_token].into_iter().chain(target.iter().copied()).enumerate();
        let row =
            |(position, token)| Row { token, position, sequence: &slots[..=position], source: &source, align: false };
        pass.decode(&tokens.map(row).collect::<Vec<_>>());
        let logits = |output| self.weights.vocabulary.logits(self.kernel, output, &mut pass.input);
        pass.residual.chunks(self.config.width).map(logits).collect()
    }

    fn normalize(self, rows: &mut [f32], norm: &Norm) {
        let parameters = NormParameters { weight: &norm.weight, bias: &norm.bias, epsilon: self.config.norm_epsilon };
        for row in rows.chunks_exact_mut(self.config.width) {
            vectorized!(self.kernel, normalize(row, &parameters));
        }
    }

    /// The decoder layers whose attention goes into alignments. Earlier ones look around widely, and the last one
    /// looks ahead to the next noun.
    fn aligning_layers(self) -> Range<usize> {
        let end = (self.config.decoder.layers - 1).max(1);
        end.saturating_sub(2)..end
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

    pub fn encode(&mut self, sentences: &[&[u32]]) -> Vec<Encoded> {
        let Transformer { config, weights, kernel } = self.transformer;
        let mut encoded: Vec<Encoded> = sentences.iter().map(|_| Encoded::default()).collect();
        let mut rows = Vec::new();
        for (ids, Encoded { slots, lease }) in sentences.iter().zip(&mut encoded) {
            slots.extend(ids.iter().map(|_| lease.take(&mut self.cache)));
            let sequence = &*slots;
            let row = |(position, &token)| Row { token, position, sequence, source: &[], align: false };
            rows.extend(ids.iter().enumerate().map(row));
        }
        self.run(&weights.encoder, &rows, &[]);
        self.input.set(kernel, &self.residual, Inputs::Dense(config.width));
        for (layer, attention) in weights.decoder.layers.iter().flat_map(|layer| &layer.source_attention).enumerate() {
            self.remember(attention, &rows, layer);
        }
        encoded
    }

    pub fn decode(&mut self, rows: &[Row]) {
        self.alignments = rows.iter().map(|row| vec![0.0; if row.align { row.source.len() } else { 0 }]).collect();
        let (sequences, sources) = (rows.iter().flat_map(|row| row.sequence), rows.iter().flat_map(|row| row.source));
        let cached = [self.cache.stretches(sequences), self.cache.stretches(sources)].concat();
        self.run(&self.transformer.weights.decoder, rows, &cached);
    }

    /// After `decode`, the `count` likeliest allowed tokens for each row, best first.
    pub fn choices(&mut self, is_allowed: &impl Fn(u32) -> bool, count: usize) -> Vec<Vec<Choice>> {
        let Transformer { weights, kernel, .. } = self.transformer;
        weights.vocabulary.choices(kernel, &self.residual, &mut self.input, is_allowed, count)
    }

    /// Leaves the stack's output in `residual`. `cached` is what each layer will read of earlier steps.
    fn run(&mut self, stack: &Stack, rows: &[Row], cached: &[Stretch]) {
        self.embed(rows);
        self.prefetch(cached, 0);
        for (index, layer) in stack.layers.iter().enumerate() {
            // The encoder needs its keys and values only within a layer, so it borrows the rows of the first.
            let cache_layer = if layer.source_attention.is_some() { index } else { 0 };
            self.enter(&layer.own_attention.norm);
            self.remember(&layer.own_attention, rows, cache_layer);
            self.attend(&layer.own_attention, rows, cache_layer, Over::Sequence(&stack.distance_bias));
            if let Some(attention) = &layer.source_attention {
                self.enter(&attention.norm);
                self.attend(attention, rows, index, Over::Source);
                self.prefetch(if index + 1 < stack.layers.len() { cached } else { &[] }, index + 1);
            }
            self.feed_forward(&layer.feed_forward, rows.len());
        }
        if let Some(norm) = &stack.final_norm {
            self.transformer.normalize(&mut self.residual, norm);
        }
    }

    /// Has the coming products fetch a layer's keys and values, which attention would otherwise wait for.
    fn prefetch(&mut self, cached: &[Stretch], layer: usize) {
        self.input.backlog.clear();
        self.input.backlog.extend(cached.iter().rev().map(|&stretch| self.cache.memory(stretch, layer)));
    }

    fn embed(&mut self, rows: &[Row]) {
        let Transformer { config, weights, .. } = self.transformer;
        for (row, values) in rows.iter().zip(self.residual.reuse(rows.len() * config.width).chunks_mut(config.width)) {
            weights.vocabulary.embed(row.token, config.embedding_scale, values);
            let position = weights.positions.get(row.position * config.width..).unwrap_or_default();
            values.iter_mut().zip(position).for_each(|(value, position)| *value += position);
        }
    }

    /// Starts a block: makes `input` from the residual stream.
    fn enter(&mut self, norm: &Norm) {
        let Transformer { config, kernel, .. } = self.transformer;
        if config.family == Family::Marian {
            self.input.set(kernel, &self.residual, Inputs::Dense(config.width));
        } else {
            self.mixed.reuse(self.residual.len()).copy_from_slice(&self.residual);
            self.transformer.normalize(&mut self.mixed, norm);
            self.input.set(kernel, &self.mixed, Inputs::Dense(config.width));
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
            let lines = self.cache.row_mut(row.sequence[row.position], layer);
            for (half, lines) in values.chunks_exact(length / 2).zip(lines.chunks_exact_mut(lines.len() / 2)) {
                vectorized!(kernel, compact(half, lines));
            }
        }
    }

    fn attend(&mut self, attention: &Attention, rows: &[Row], layer: usize, over: Over) {
        let Transformer { config, kernel, .. } = self.transformer;
        attention.query.apply(kernel, &mut self.input, Store::Replace, self.wide.reuse(rows.len() * config.width));
        let outputs = self.mixed.reuse(self.wide.len()).chunks_exact_mut(config.width);
        let (mut start, aligning) = (0, self.transformer.aligning_layers());
        let slots = rows.iter().flat_map(|row| over.slots(row));
        let tokens: Vec<&[Line]> = slots.map(|&slot| self.cache.row(slot, layer)).collect();

        for (index, ((row, query), output)) in rows.iter().zip(self.wide.chunks(config.width)).zip(outputs).enumerate()
        {
            let slots = over.slots(row);
            let bias = match over {
                Over::Sequence(bias) => bias.get(config.positions - 1 - row.position..).unwrap_or_default(),
                Over::Source => &[],
            };
            // The encoder reads what it has just written.
            let coming = tokens.get(start + TOKENS_AHEAD..).filter(|_| !row.source.is_empty()).unwrap_or_default();
            let context = Context { tokens: &tokens[start..][..slots.len()], coming, bias, heads: config.heads };
            start += slots.len();
            let weights = self.weights.reuse(slots.len() * LANES).as_chunks_mut().0;
            vectorized!(kernel, attend(query, &context, weights, output));
            if row.align && matches!(over, Over::Source) && aligning.contains(&layer) {
                for (total, weights) in self.alignments[index].iter_mut().zip(weights) {
                    *total += weights.iter().sum::<f32>() / (LANES * aligning.len()) as f32;
                }
            }
        }
        self.input.set(kernel, &self.mixed, Inputs::Dense(config.width));
        self.leave(&attention.output, &attention.norm);
    }

    fn feed_forward(&mut self, block: &FeedForward, rows: usize) {
        let Transformer { config, kernel, .. } = self.transformer;
        self.enter(&block.norm);
        block.contract.prefetch(&mut self.input.backlog);
        let hidden = self.wide.reuse(rows * block.expand.outputs());
        block.expand.apply(kernel, &mut self.input, Store::Activate(config.activation), hidden);
        self.input.set(kernel, hidden, block.contract.inputs());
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

impl Over<'_> {
    fn slots<'a>(self, row: &Row<'a>) -> &'a [Slot] {
        if matches!(self, Self::Source) { row.source } else { row.sequence }
    }
}
