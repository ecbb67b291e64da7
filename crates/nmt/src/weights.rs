//! A transformer's parts, and where each family's checkpoint keeps them.

use std::array;

use crate::Error;
use crate::attention::PerHead;
use crate::checkpoint::Checkpoint;
use crate::config::{Activation, Config, Family};
use crate::linear::{Dense, Inputs, Linear};
use crate::packed::{Section, Sections};
use crate::vocabulary::Vocabulary;

pub struct Weights {
    pub vocabulary: Vocabulary,
    /// A row to add to the embedding at each position. Empty in T5.
    pub positions: Section<f32>,
    pub encoder: Stack,
    pub decoder: Stack,
}

pub struct Stack {
    /// A bias for each distance from query to key, from `1 - positions` up. Empty in Marian.
    pub distance_bias: Section<PerHead>,
    pub layers: Vec<Layer>,
    pub final_norm: Option<Norm>,
}

pub struct Layer {
    pub own_attention: Attention,
    pub source_attention: Option<Attention>,
    pub feed_forward: FeedForward,
}

pub struct Attention {
    pub norm: Norm,
    pub query: Linear,
    pub key_value: Linear,
    pub output: Linear,
}

pub struct FeedForward {
    pub norm: Norm,
    pub expand: Linear,
    pub contract: Linear,
}

pub struct Norm {
    pub weight: Section<f32>,
    /// Empty in T5.
    pub bias: Section<f32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Encoder,
    Decoder,
}

impl Weights {
    pub fn new(sections: &mut Sections, config: &Config) -> Result<Self, Error> {
        Ok(Self {
            vocabulary: Vocabulary::new(sections, config)?,
            positions: sections.next_from(|_| Ok(sinusoids(config)))?,
            encoder: Builder { sections, config, side: Side::Encoder }.stack()?,
            decoder: Builder { sections, config, side: Side::Decoder }.stack()?,
        })
    }
}

struct Builder<'a, 'b> {
    sections: &'a mut Sections<'b>,
    config: &'a Config,
    side: Side,
}

impl Builder<'_, '_> {
    fn stack(&mut self) -> Result<Stack, Error> {
        let (config, side) = (self.config, self.side);
        let (name, shape) =
            if side == Side::Encoder { ("encoder", config.encoder) } else { ("decoder", config.decoder) };
        let distance_bias = self.sections.next_from(|checkpoint| distance_bias(checkpoint, config, name, side))?;
        let layers = (0..shape.layers).map(|index| match config.family {
            Family::T5 { .. } => self.t5_layer(&format!("{name}.block.{index}.layer"), shape.hidden_width),
            Family::Marian => self.marian_layer(&format!("model.{name}.layers.{index}"), shape.hidden_width),
        });
        let layers = layers.collect::<Result<_, _>>()?;
        // T5 scales the decoder's output down before it shares the embedding with the output layer.
        let scale = if side == Side::Decoder { (config.width as f32).sqrt().recip() } else { 1.0 };
        let final_norm = (!self.is_marian()).then(|| self.norm(&format!("{name}.final_layer_norm"), scale));
        Ok(Stack { distance_bias, layers, final_norm: final_norm.transpose()? })
    }

    fn t5_layer(&mut self, layer: &str, hidden_width: usize) -> Result<Layer, Error> {
        let attention = |index: usize, kind: &str| {
            let projections = ["q", "k", "v", "o"].map(|part| format!("{layer}.{index}.{kind}.{part}"));
            (format!("{layer}.{index}.layer_norm"), projections)
        };
        let own = attention(0, "SelfAttention");
        let source = attention(1, "EncDecAttention");
        let last = if self.side == Side::Decoder { 2 } else { 1 };
        let feed_forward = ["layer_norm", "DenseReluDense.wi", "DenseReluDense.wo"];
        self.layer(own, source, feed_forward.map(|part| format!("{layer}.{last}.{part}")), hidden_width)
    }

    fn marian_layer(&mut self, layer: &str, hidden_width: usize) -> Result<Layer, Error> {
        let [own, source] = ["self_attn", "encoder_attn"].map(|kind| {
            let projections = ["q", "k", "v", "out"].map(|part| format!("{layer}.{kind}.{part}_proj"));
            (format!("{layer}.{kind}_layer_norm"), projections)
        });
        self.layer(own, source, ["final_layer_norm", "fc1", "fc2"].map(|part| format!("{layer}.{part}")), hidden_width)
    }

    fn layer(
        &mut self,
        own: (String, [String; 4]),
        source: (String, [String; 4]),
        [norm, expand, contract]: [String; 3],
        hidden_width: usize,
    ) -> Result<Layer, Error> {
        let (config, width) = (self.config, self.config.width);
        let hidden = match config.activation {
            Activation::Relu => Inputs::Sparse(hidden_width),
            Activation::Swish => Inputs::Dense(hidden_width),
        };
        Ok(Layer {
            own_attention: self.attention(own)?,
            source_attention: (self.side == Side::Decoder).then(|| self.attention(source)).transpose()?,
            feed_forward: FeedForward {
                norm: self.norm(&norm, 1.0)?,
                expand: Linear::new(self.sections, Inputs::Dense(width), |file| {
                    dense(file, config, &expand, [hidden_width, width])
                })?,
                contract: Linear::new(self.sections, hidden, |file| {
                    dense(file, config, &contract, [width, hidden_width])
                })?,
            },
        })
    }

    fn attention(&mut self, (norm, [query, key, value, output]): (String, [String; 4])) -> Result<Attention, Error> {
        let config @ &Config { width, heads, .. } = self.config;
        let query_scale = if self.is_marian() { ((width / heads) as f32).sqrt().recip() } else { 1.0 };
        let projection = |checkpoint: &Checkpoint, name: &str, scale: f32| -> Result<Dense, Error> {
            let Dense { weights, bias } = dense(checkpoint, config, name, [width, width])?;
            Ok(Dense {
                weights: scaled(interleave(&weights, width, heads), scale),
                bias: scaled(interleave(&bias, 1, heads), scale),
            })
        };
        Ok(Attention {
            norm: self.norm(&norm, 1.0)?,
            query: Linear::new(self.sections, Inputs::Dense(width), |checkpoint| {
                projection(checkpoint, &query, query_scale)
            })?,
            key_value: Linear::new(self.sections, Inputs::Dense(width), |checkpoint| {
                let (key, value) = (projection(checkpoint, &key, 1.0)?, projection(checkpoint, &value, 1.0)?);
                Ok(Dense { weights: [key.weights, value.weights].concat(), bias: [key.bias, value.bias].concat() })
            })?,
            output: Linear::new(self.sections, Inputs::Dense(width), |checkpoint| {
                let Dense { weights, bias } = dense(checkpoint, config, &output, [width, width])?;
                Ok(Dense { weights: weights.chunks(width).flat_map(|row| interleave(row, 1, heads)).collect(), bias })
            })?,
        })
    }

    fn norm(&mut self, name: &str, scale: f32) -> Result<Norm, Error> {
        let (config, width) = (self.config, self.config.width);
        let weight =
            |checkpoint: &Checkpoint| Ok(scaled(checkpoint.tensor(&format!("{name}.weight"), &[width])?, scale));
        Ok(Norm {
            weight: self.sections.next_from(weight)?,
            bias: self.sections.next_from(|checkpoint| bias(checkpoint, config, name, width))?,
        })
    }

    fn is_marian(&self) -> bool {
        self.config.family == Family::Marian
    }
}

fn dense(checkpoint: &Checkpoint, config: &Config, name: &str, shape: [usize; 2]) -> Result<Dense, Error> {
    let weights = checkpoint.tensor(&format!("{name}.weight"), &shape)?;
    Ok(Dense { weights, bias: bias(checkpoint, config, name, shape[0])? })
}

fn bias(checkpoint: &Checkpoint, config: &Config, name: &str, length: usize) -> Result<Vec<f32>, Error> {
    match config.family {
        Family::T5 { .. } => Ok(Vec::new()),
        Family::Marian => checkpoint.tensor(&format!("{name}.bias"), &[length]),
    }
}

/// Reorders rows of `length` elements from one head after another to the heads taking turns.
fn interleave(values: &[f32], length: usize, heads: usize) -> Vec<f32> {
    let rows = values.len() / length;
    let source = |row: usize| row % heads * (rows / heads) + row / heads;
    (0..rows).flat_map(|row| &values[source(row) * length..][..length]).copied().collect()
}

fn scaled(values: Vec<f32>, scale: f32) -> Vec<f32> {
    values.into_iter().map(|value| value * scale).collect()
}

/// Marian's positions: sines in the first half of a row, and cosines in the second.
fn sinusoids(config: &Config) -> Vec<f32> {
    let half = config.width / 2;
    let positions = if config.family == Family::Marian { config.positions } else { 0 };
    let element = |index: usize| {
        let (position, column) = (index / config.width, index % config.width);
        let angle = position as f64 / 10_000_f64.powf((column % half) as f64 / half as f64);
        (if column < half { angle.sin() } else { angle.cos() }) as f32
    };
    (0..positions * config.width).map(element).collect()
}

/// T5's relative positions: near distances have a bucket each, and far ones share buckets that grow logarithmically.
fn distance_bias(checkpoint: &Checkpoint, config: &Config, stack: &str, side: Side) -> Result<Vec<PerHead>, Error> {
    let Family::T5 { buckets, max_distance } = config.family else { return Ok(Vec::new()) };
    let name = format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight");
    let table = checkpoint.tensor(&name, &[buckets, config.heads])?;
    let per_direction = if side == Side::Encoder { buckets / 2 } else { buckets };
    let near = per_direction / 2;
    let bias = |index: usize| {
        let distance = index.abs_diff(config.positions - 1);
        let growth = (distance as f32 / near as f32).ln() / (max_distance as f32 / near as f32).ln();
        let far = near.saturating_add((growth * (per_direction - near) as f32) as usize).min(per_direction - 1);
        let looks_ahead = side == Side::Encoder && index >= config.positions;
        let bucket = if distance < near { distance } else { far } + if looks_ahead { per_direction } else { 0 };
        array::from_fn(|lane| table[bucket * config.heads + lane % config.heads])
    };
    Ok((0..2 * config.positions - 1).map(bias).collect())
}
