//! Reading checkpoints, sound and damaged.

use std::fs;

use tolka_nmt::Options;

use crate::layouts::LAYOUTS;
use crate::tiny::{Tiny, behaviour};

fn replace_checkpoint(tiny: &Tiny, name: &str, bytes: &[u8]) {
    fs::remove_file(tiny.path("model.safetensors")).ok();
    fs::remove_file(tiny.path("cache/packed")).ok();
    tiny.write(name, bytes);
}

#[test]
fn every_layout_and_precision_gives_the_same_model() {
    let mut tiny = Tiny::marian();
    tiny.tensor("final_logits_bias").fill(0.5);
    let tiny = tiny.saved();
    let expected = behaviour(&tiny.load());
    for (name, write) in LAYOUTS {
        for half in [false, true] {
            replace_checkpoint(&tiny, name, &write(&tiny.tensors, half));
            assert_eq!(behaviour(&tiny.load()), expected);
        }
    }
}

#[test]
fn a_checkpoint_that_is_cut_short_is_refused() {
    let tiny = Tiny::marian();
    for (name, write) in LAYOUTS {
        let file = write(&tiny.tensors, true);
        for length in [0, 1, 7, 100, 3000, file.len() / 2, file.len() - 30] {
            replace_checkpoint(&tiny, name, &file[..length]);
            let message = tiny.refusal();
            assert!(message.contains(&format!("{name} is damaged")), "{length} bytes: {message}");
        }
    }
}

#[test]
fn no_damage_to_a_checkpoint_panics() {
    let (tiny, mut random) = (Tiny::marian(), fastrand::Rng::with_seed(1));
    for (name, write) in LAYOUTS {
        // With only its first tensors, most of a file is description, and no load can succeed.
        let file = write(&tiny.tensors[1..4], true);
        for _ in 0..500 {
            let mut damaged = file.clone();
            for _ in 0..random.usize(1..4) {
                let (position, donor) = (random.usize(..file.len()), random.usize(..file.len()));
                damaged[position] = [random.u8(..), 0xff, 0, file[donor]][random.usize(..4)];
            }
            replace_checkpoint(&tiny, name, &damaged);
            assert!(tiny.try_load(Options::default()).is_err());
        }
    }
}

#[test]
fn a_pickle_that_asks_for_a_call_is_only_data() {
    let tiny = Tiny::marian();
    replace_checkpoint(&tiny, "pytorch_model.bin", b"N.N.N.cbuiltins\nprint\nU\x02hi\x85R.].");
    assert!(tiny.refusal().contains("no dictionary of weights"));
}

#[test]
fn a_deeply_nested_pickle_is_refused() {
    let tiny = Tiny::marian();
    replace_checkpoint(&tiny, "pytorch_model.bin", &[&b"N.N.N.N"[..], &[0x85; 500_000], b".]."].concat());
    assert!(tiny.refusal().contains("is missing"));
}

#[test]
fn a_wrong_tensor_is_named() {
    let check = |change: fn(&mut Tiny), expected: &str| {
        let mut tiny = Tiny::marian();
        change(&mut tiny);
        let message = tiny.saved().refusal();
        assert!(message.contains(expected), "{message}");
    };
    check(|tiny| drop(tiny.tensors.pop()), "model.decoder.layers.1.fc2.bias is missing");
    check(|tiny| tiny.tensors[0].shape.reverse(), "model.shared.weight has the shape [128, 101] instead of [101, 128]");
    check(|tiny| tiny.tensors[0].values.truncate(9), "model.shared.weight is cut short");
    check(|tiny| tiny.tensors[0].values[5] = f32::NAN, "model.shared.weight holds a value that is not a number");
}
