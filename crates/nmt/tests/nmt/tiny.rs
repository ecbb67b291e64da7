//! Writes a tiny random model as the folder that a hub would serve.

use std::fs;
use std::path::PathBuf;

use serde_json::{Map, Value, json};
use tempfile::TempDir;
use tolka_nmt::{Error, Model, Options, Sentence};

use crate::layouts::{self, Tensor};

const WIDTH: usize = 128;
const HIDDEN: usize = 256;
const LAYERS: usize = 2;
pub const END: u32 = 1;
pub const UNKNOWN: u32 = 2;
/// The pieces from this id on are the words `w16`, `w17` and so on, so a translation spells out its ids.
pub const FIRST_WORD: u32 = 16;
const FIRST_PIECES: [&str; FIRST_WORD as usize] =
    ["<pad>", "</s>", "<unk>", ">>deu<<", "▁", "a", "b", "é", "ab", "▁a", "▁ab", "c", "d", "e", "f", "g"];

pub struct Tiny {
    folder: TempDir,
    pub tensors: Vec<Tensor>,
    random: fastrand::Rng,
}

impl Tiny {
    /// Large enough in its vocabulary for rare tokens to be estimated.
    pub fn t5() -> Self {
        let vocabulary = 4160;
        let mut tiny = Self::new(json!({
            "model_type": "t5", "d_model": WIDTH, "d_ff": HIDDEN, "d_kv": 32, "num_heads": 4, "num_layers": LAYERS,
            "layer_norm_epsilon": 1e-6, "relative_attention_num_buckets": 8, "vocab_size": vocabulary,
            "decoder_start_token_id": 0, "eos_token_id": END,
        }));
        tiny.write("spiece.model", sentencepiece(vocabulary));
        tiny.add("shared.weight", &[vocabulary, WIDTH], 0.0, 6.0);
        // As in a trained model, some directions matter far more than others.
        for (index, value) in tiny.tensor("shared.weight").iter_mut().enumerate() {
            *value *= if index % 3 == 0 { 1.0 } else { 0.2 };
        }
        for (stack, kinds) in [("encoder", &["SelfAttention"][..]), ("decoder", &["SelfAttention", "EncDecAttention"])]
        {
            tiny.add(&format!("{stack}.final_layer_norm.weight"), &[WIDTH], 1.0, 0.2);
            tiny.add(
                &format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"),
                &[8, 4],
                0.0,
                1.0,
            );
            for layer in (0..LAYERS).map(|index| format!("{stack}.block.{index}.layer")) {
                for index in 0..=kinds.len() {
                    tiny.add(&format!("{layer}.{index}.layer_norm.weight"), &[WIDTH], 1.0, 0.2);
                }
                for (index, kind) in kinds.iter().enumerate() {
                    for (part, spread) in [("q", 0.05), ("k", 0.15), ("v", 0.4), ("o", 0.8)] {
                        tiny.add(&format!("{layer}.{index}.{kind}.{part}.weight"), &[WIDTH, WIDTH], 0.0, spread);
                    }
                }
                tiny.add(&format!("{layer}.{}.DenseReluDense.wi.weight", kinds.len()), &[HIDDEN, WIDTH], 0.0, 0.6);
                tiny.add(&format!("{layer}.{}.DenseReluDense.wo.weight", kinds.len()), &[WIDTH, HIDDEN], 0.0, 0.6);
            }
        }
        tiny.saved()
    }

    pub fn marian() -> Self {
        let vocabulary = 101;
        let mut tiny = Self::new(json!({
            "model_type": "marian", "d_model": WIDTH, "activation_function": "swish", "scale_embedding": true,
            "encoder_layers": LAYERS, "encoder_ffn_dim": HIDDEN, "encoder_attention_heads": 8,
            "decoder_layers": LAYERS, "decoder_ffn_dim": HIDDEN, "decoder_attention_heads": 8,
            "max_position_embeddings": 512, "vocab_size": vocabulary, "decoder_start_token_id": 0, "eos_token_id": END,
        }));
        tiny.write("source.spm", sentencepiece(vocabulary));
        let ids: Map<String, Value> = pieces(vocabulary).zip((0..).map(Value::from)).collect();
        tiny.write("vocab.json", Value::from(ids).to_string());
        tiny.add("model.shared.weight", &[vocabulary, WIDTH], 0.0, 0.3);
        tiny.add("final_logits_bias", &[1, vocabulary], 0.0, 0.2);
        tiny.tensor("final_logits_bias")[END as usize] = 2.0;
        for (stack, kinds) in [("encoder", &["self_attn"][..]), ("decoder", &["self_attn", "encoder_attn"])] {
            for layer in (0..LAYERS).map(|index| format!("model.{stack}.layers.{index}")) {
                let mut add = |name: &str, shape: &[usize], mean| {
                    tiny.add(&format!("{layer}.{name}.weight"), shape, mean, 0.3);
                    tiny.add(&format!("{layer}.{name}.bias"), &shape[..1], 0.0, 0.1);
                };
                for kind in kinds {
                    add(&format!("{kind}_layer_norm"), &[WIDTH], 1.0);
                    ["q", "k", "v", "out"]
                        .iter()
                        .for_each(|part| add(&format!("{kind}.{part}_proj"), &[WIDTH, WIDTH], 0.0));
                }
                add("final_layer_norm", &[WIDTH], 1.0);
                add("fc1", &[HIDDEN, WIDTH], 0.0);
                add("fc2", &[WIDTH, HIDDEN], 0.0);
            }
        }
        tiny.saved()
    }

    /// A Marian model whose logits are raised, or lowered, for some tokens.
    pub fn favouring(biases: impl IntoIterator<Item = (u32, f32)>) -> Self {
        let mut tiny = Self::marian();
        for (token, bias) in biases {
            tiny.tensor("final_logits_bias")[token as usize] += bias;
        }
        tiny.saved()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn try_load(&self, options: Options) -> Result<Model, Error> {
        Model::load(self.folder.path(), &self.path("cache/packed"), options)
    }

    pub fn load(&self) -> Model {
        self.try_load(Options::default()).unwrap()
    }

    /// The message of the error that loading must give.
    pub fn refusal(&self) -> String {
        self.try_load(Options::default()).err().expect("it loaded").to_string()
    }

    pub fn tensor(&mut self, name: &str) -> &mut [f32] {
        &mut self.tensors.iter_mut().find(|tensor| tensor.name == name).unwrap().values
    }

    pub fn saved(self) -> Self {
        self.write("model.safetensors", layouts::safetensors(&self.tensors, false));
        self
    }

    fn new(config: Value) -> Self {
        let tiny = Self { folder: TempDir::new().unwrap(), tensors: Vec::new(), random: fastrand::Rng::with_seed(7) };
        tiny.write("config.json", config.to_string());
        tiny
    }

    /// Values are multiples of 1/128, which f16 holds exactly.
    fn add(&mut self, name: &str, shape: &[usize], mean: f32, spread: f32) {
        let mut value = || ((mean + spread * (2.0 * self.random.f32() - 1.0)) * 128.0).round() / 128.0;
        let values = (0..shape.iter().product()).map(|_| value()).collect();
        self.tensors.push(Tensor { name: name.to_owned(), shape: shape.to_vec(), values });
    }
}

pub fn sentence(text: &str) -> Sentence<'_> {
    Sentence { text, ..Sentence::default() }
}

/// Something that changes with any of a model's weights.
pub fn behaviour(model: &Model) -> Vec<Vec<f32>> {
    model.logits(&sentence("w20 w31 ab"), &[40, 50]).unwrap()
}

fn pieces(count: usize) -> impl Iterator<Item = String> {
    FIRST_PIECES.map(String::from).into_iter().chain((FIRST_PIECES.len()..count).map(|id| format!("▁w{id}")))
}

fn sentencepiece(count: usize) -> Vec<u8> {
    let message = |(id, text): (u32, String)| {
        let kind = match id {
            UNKNOWN => 2,
            ..=3 => 3,
            _ => 1,
        };
        let piece =
            [&[0x0a, text.len() as u8], text.as_bytes(), &[0x15], &(-2_f32).to_le_bytes(), &[0x18, kind]].concat();
        [&[0x0a, piece.len() as u8], piece.as_slice()].concat()
    };
    (0..).zip(pieces(count)).flat_map(message).collect()
}
