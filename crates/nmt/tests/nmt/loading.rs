//! The model's folder and the packed file.

use std::{fs, thread};

use serde_json::{Value, json};
use tolka_nmt::Options;

use crate::layouts;
use crate::tiny::{Tiny, behaviour};

#[test]
fn a_model_is_packed_once() {
    let tiny = Tiny::t5();
    let (first, second) = (tiny.load(), tiny.load());
    assert!(first.packed_now() && !second.packed_now());
    assert_eq!(behaviour(&first), behaviour(&second));
}

#[test]
fn a_damaged_packed_file_is_rebuilt() {
    let tiny = Tiny::marian();
    let expected = behaviour(&tiny.load());
    let sound = tiny.read("cache/packed");
    let flipped = |position: usize| [&sound[..position], &[sound[position] ^ 1], &sound[position + 1..]].concat();
    for damaged in
        [Vec::new(), sound[..sound.len() / 2].to_vec(), vec![0; sound.len()], flipped(1), flipped(sound.len() / 2)]
    {
        tiny.write("cache/packed", damaged);
        let model = tiny.load();
        assert!(model.packed_now());
        assert_eq!(behaviour(&model), expected);
    }
}

#[test]
fn new_weights_are_packed_anew_and_leave_a_loaded_model_alone() {
    let mut tiny = Tiny::marian();
    let old = tiny.load();
    let expected = behaviour(&old);
    tiny.tensor("final_logits_bias").fill(1.0);
    tiny.write("model.safetensors", layouts::safetensors(&tiny.tensors, true));
    assert_ne!(behaviour(&tiny.load()), expected);
    assert_eq!(behaviour(&old), expected);
}

#[test]
fn simultaneous_first_loads_agree_and_leave_one_file() {
    let tiny = Tiny::marian();
    let results = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| behaviour(&tiny.load()))).map(|load| load.join().unwrap())
    });
    assert!(results.iter().all(|result| *result == results[0]));
    assert_eq!(fs::read_dir(tiny.path("cache")).unwrap().count(), 1);
    assert!(!tiny.load().packed_now());
}

#[test]
fn the_portable_path_agrees() {
    for tiny in [Tiny::t5(), Tiny::marian()] {
        let [native, portable] =
            [false, true].map(|portable| behaviour(&tiny.try_load(Options { portable }).unwrap()).concat());
        let error: f32 = native.iter().zip(&portable).map(|(a, b)| (a - b).abs()).sum();
        assert!(error < 0.05 * native.iter().map(|logit| logit.abs()).sum::<f32>());
    }
}

#[test]
fn a_missing_or_damaged_file_is_named() {
    for name in ["config.json", "source.spm", "vocab.json", "model.safetensors"] {
        let tiny = Tiny::marian();
        tiny.write(name, "<html>Not found</html>");
        assert!(tiny.refusal().contains(&format!("{name} is damaged")), "{}", tiny.refusal());
        fs::remove_file(tiny.path(name)).unwrap();
        assert!(tiny.refusal().contains(name), "{}", tiny.refusal());
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_named() {
    let tiny = Tiny::marian();
    tiny.write("cache", "a file in the folder's way");
    assert!(tiny.refusal().contains("cannot write the packed model"));
}

#[test]
fn other_architectures_are_refused() {
    let tiny = Tiny::marian();
    let sound: Value = serde_json::from_slice(&tiny.read("config.json")).unwrap();
    for (field, value, expected) in [
        ("model_type", json!("bart"), "neither T5 nor Marian"),
        ("activation_function", json!("gelu"), "the activation gelu"),
        ("share_encoder_decoder_embeddings", json!(false), "two vocabularies"),
        ("d_model", json!(0), "the width 0"),
        ("decoder_layers", json!(0), "0 layers"),
        ("eos_token_id", json!(101), "outside its vocabulary"),
        ("vocab_size", json!(u64::MAX), "too large"),
    ] {
        let mut config = sound.clone();
        config[field] = value;
        tiny.write("config.json", config.to_string());
        assert!(tiny.refusal().contains(expected), "{}", tiny.refusal());
    }
}
