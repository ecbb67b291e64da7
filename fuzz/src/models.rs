//! Targets for a model's files. Each puts its input in the place of one file of the smallest T5 model there can be.

#[path = "../../crates/nmt/tests/nmt/layouts.rs"]
mod layouts;

use std::fs;

use serde_json::json;
use tempfile::TempDir;
use tolka_nmt::{Model, Options, Search, Sentence};

use crate::Target;
use layouts::{LAYOUTS, Tensor};

const WIDTH: usize = 128;
const PIECES: [&str; 8] = ["<pad>", "</s>", "<unk>", "▁", "a", "é", "ab", "▁ab"];

/// The seeds hold only tensors that are small, so that a mutation mostly meets their description. No load succeeds.
pub fn checkpoint() -> Target {
    let seeds = LAYOUTS.map(|(_, write)| write(&tensors()[..3], true));
    let run = |input: &[u8]| {
        ["model.safetensors", "pytorch_model.bin"].into_iter().any(|name| {
            let error = load(&[("spiece.model", &sentencepiece()), (name, input)]).err();
            error.is_none_or(|error| error.to_string().contains("is missing"))
        })
    };
    Target { seeds: seeds.into(), run: Box::new(run) }
}

pub fn tokenizer() -> Target {
    let weights = layouts::safetensors(&tensors(), false);
    let run = move |input: &[u8]| {
        let Ok(model) = load(&[("spiece.model", input), ("model.safetensors", &weights)]) else { return false };
        model.unreadable(&String::from_utf8_lossy(input));
        model.translate(&[Sentence { text: "ab é", prefix: "a: ", align: true }], &Search::default()).is_ok()
    };
    Target { seeds: vec![sentencepiece()], run: Box::new(run) }
}

fn load(files: &[(&str, &[u8])]) -> Result<Model, tolka_nmt::Error> {
    let config = json!({
        "model_type": "t5", "d_model": WIDTH, "d_ff": WIDTH, "d_kv": 32, "num_heads": 4, "num_layers": 1,
        "layer_norm_epsilon": 1e-6, "relative_attention_num_buckets": 8, "vocab_size": PIECES.len(),
        "decoder_start_token_id": 0, "eos_token_id": 1,
    });
    let folder = TempDir::new().unwrap();
    for (name, bytes) in [files, &[("config.json", config.to_string().as_bytes())]].concat() {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    Model::load(folder.path(), &folder.path().join("packed"), Options::default())
}

fn tensors() -> Vec<Tensor> {
    let mut shapes = vec![("shared".to_owned(), vec![PIECES.len(), WIDTH])];
    for (stack, kinds) in [("encoder", &["SelfAttention"][..]), ("decoder", &["SelfAttention", "EncDecAttention"])] {
        let layer = format!("{stack}.block.0.layer");
        shapes.push((format!("{stack}.final_layer_norm"), vec![WIDTH]));
        shapes.push((format!("{layer}.0.SelfAttention.relative_attention_bias"), vec![8, 4]));
        for (index, kind) in kinds.iter().chain(&["DenseReluDense"]).enumerate() {
            let parts: &[&str] = if index < kinds.len() { &["q", "k", "v", "o"] } else { &["wi", "wo"] };
            shapes.push((format!("{layer}.{index}.layer_norm"), vec![WIDTH]));
            shapes.extend(parts.iter().map(|part| (format!("{layer}.{index}.{kind}.{part}"), vec![WIDTH, WIDTH])));
        }
    }
    let tensor = |(name, shape): (String, Vec<usize>)| {
        let values = (0..shape.iter().product()).map(|index: usize| (index % 13) as f32 / 16.0 - 0.375).collect();
        Tensor { name: format!("{name}.weight"), shape, values }
    };
    shapes.into_iter().map(tensor).collect()
}

/// The pieces, and a character map that writes "ab" for the byte 1.
fn sentencepiece() -> Vec<u8> {
    let field = |number: u8, bytes: &[u8]| [&[number << 3 | 2, bytes.len() as u8], bytes].concat();
    let piece = |(text, kind): (&str, u8)| {
        field(1, &[&field(1, text.as_bytes())[..], &[0x15], &(-2_f32).to_le_bytes(), &[0x18, kind]].concat())
    };
    let map = [&[12, 0, 1 | 0x100 | 3 << 10, 1 << 31].map(u32::to_le_bytes).concat()[..], b"ab\0"].concat();
    PIECES.into_iter().zip([3, 3, 2, 1, 1, 1, 4, 1]).flat_map(piece).chain(field(3, &field(2, &map))).collect()
}
