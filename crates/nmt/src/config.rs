//! A model's shape and switches, read from `config.json`.

use std::path::Path;

use serde::Deserialize;

use crate::Error;
use crate::compact::LANES;
use crate::error::read_file;

/// Widths are multiples of this, so that vector loops need no tails.
const WIDTH_STEP: usize = 128;
const MAX_WIDTH: usize = 16_384;
const MAX_LAYERS: usize = 64;
const MAX_VOCABULARY: usize = 1 << 20;
/// The longest sequence that either family was trained on.
const MAX_POSITIONS: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// Relative positions, and an RMS norm before each block and at the end.
    T5 { buckets: usize, max_distance: usize },
    /// Sinusoidal positions, biases, and a layer norm after each block.
    Marian,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Activation {
    Relu,
    Swish,
}

pub struct Config {
    pub family: Family,
    pub activation: Activation,
    pub width: usize,
    pub heads: usize,
    pub encoder: StackShape,
    pub decoder: StackShape,
    pub vocabulary: usize,
    pub positions: usize,
    pub embedding_scale: f32,
    pub norm_epsilon: f32,
    pub start_token: u32,
    pub end_token: u32,
}

#[derive(Clone, Copy)]
pub struct StackShape {
    pub layers: usize,
    pub hidden_width: usize,
}

#[derive(Deserialize)]
struct File {
    d_model: usize,
    vocab_size: usize,
    decoder_start_token_id: u32,
    eos_token_id: u32,
    tie_word_embeddings: Option<bool>,
    #[serde(flatten)]
    family: FamilyFields,
}

#[derive(Deserialize)]
#[serde(tag = "model_type", rename_all = "lowercase")]
enum FamilyFields {
    T5(T5Fields),
    Marian(MarianFields),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct T5Fields {
    d_ff: usize,
    d_kv: usize,
    num_heads: usize,
    num_layers: usize,
    num_decoder_layers: Option<usize>,
    layer_norm_epsilon: f32,
    relative_attention_num_buckets: usize,
    relative_attention_max_distance: Option<usize>,
    feed_forward_proj: Option<String>,
}

#[derive(Deserialize)]
struct MarianFields {
    activation_function: String,
    encoder_layers: usize,
    decoder_layers: usize,
    encoder_ffn_dim: usize,
    decoder_ffn_dim: usize,
    encoder_attention_heads: usize,
    decoder_attention_heads: usize,
    max_position_embeddings: usize,
    scale_embedding: bool,
    share_encoder_decoder_embeddings: Option<bool>,
    normalize_before: Option<bool>,
}

impl Config {
    pub const FILE: &str = "config.json";

    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(Self::FILE);
        let file: File = serde_json::from_slice(&read_file(&path)?).map_err(|error| Error::malformed(&path, error))?;
        require(file.tie_word_embeddings != Some(false), "its output layer is not its embedding")?;
        let config = match &file.family {
            FamilyFields::T5(fields) => Self::t5(&file, fields)?,
            FamilyFields::Marian(fields) => Self::marian(&file, fields)?,
            FamilyFields::Other => return Err(Error::Unsupported("it is neither T5 nor Marian".into())),
        };
        config.check()?;
        Ok(config)
    }

    fn t5(file: &File, fields: &T5Fields) -> Result<Self, Error> {
        let buckets = fields.relative_attention_num_buckets;
        require(buckets >= 4, "it has too few position buckets")?;
        require(fields.d_kv.checked_mul(fields.num_heads) == Some(file.d_model), "its heads do not fill its width")?;
        let stack = |layers| StackShape { layers, hidden_width: fields.d_ff };
        Ok(Self {
            family: Family::T5 { buckets, max_distance: fields.relative_attention_max_distance.unwrap_or(128) },
            activation: activation(fields.feed_forward_proj.as_deref().unwrap_or("relu"))?,
            width: file.d_model,
            heads: fields.num_heads,
            encoder: stack(fields.num_layers),
            decoder: stack(fields.num_decoder_layers.unwrap_or(fields.num_layers)),
            vocabulary: file.vocab_size,
            positions: MAX_POSITIONS,
            embedding_scale: 1.0,
            norm_epsilon: fields.layer_norm_epsilon,
            start_token: file.decoder_start_token_id,
            end_token: file.eos_token_id,
        })
    }

    fn marian(file: &File, fields: &MarianFields) -> Result<Self, Error> {
        require(fields.share_encoder_decoder_embeddings != Some(false), "it has two vocabularies")?;
        require(fields.normalize_before != Some(true), "it is a pre-norm Marian model")?;
        let heads = fields.encoder_attention_heads;
        require(heads == fields.decoder_attention_heads, "its encoder and decoder differ in heads")?;
        Ok(Self {
            family: Family::Marian,
            activation: activation(&fields.activation_function)?,
            width: file.d_model,
            heads,
            encoder: StackShape { layers: fields.encoder_layers, hidden_width: fields.encoder_ffn_dim },
            decoder: StackShape { layers: fields.decoder_layers, hidden_width: fields.decoder_ffn_dim },
            vocabulary: file.vocab_size,
            positions: fields.max_position_embeddings.min(MAX_POSITIONS),
            embedding_scale: if fields.scale_embedding { (file.d_model as f32).sqrt() } else { 1.0 },
            norm_epsilon: 1e-5,
            start_token: file.decoder_start_token_id,
            end_token: file.eos_token_id,
        })
    }

    fn check(&self) -> Result<(), Error> {
        for width in [self.width, self.encoder.hidden_width, self.decoder.hidden_width] {
            let fits = (1..=MAX_WIDTH).contains(&width) && width.is_multiple_of(WIDTH_STEP);
            require(fits, &format!("the width {width} is not a multiple of {WIDTH_STEP} up to {MAX_WIDTH}"))?;
        }
        for layers in [self.encoder.layers, self.decoder.layers] {
            require((1..=MAX_LAYERS).contains(&layers), &format!("it has {layers} layers"))?;
        }
        require(LANES.is_multiple_of(self.heads), &format!("it has {} attention heads", self.heads))?;
        require(self.vocabulary <= MAX_VOCABULARY, "its vocabulary is too large")?;
        require(self.positions > 1, "it has no room for a sentence")?;
        let last_special = self.start_token.max(self.end_token) as usize;
        require(last_special < self.vocabulary, "its start or end token is outside its vocabulary")
    }
}

fn activation(name: &str) -> Result<Activation, Error> {
    match name {
        "relu" => Ok(Activation::Relu),
        "swish" | "silu" => Ok(Activation::Swish),
        _ => Err(Error::Unsupported(format!("it uses the activation {name}"))),
    }
}

fn require(condition: bool, otherwise: &str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Unsupported(otherwise.to_owned())) }
}
