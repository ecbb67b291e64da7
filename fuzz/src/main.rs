//! Runs the target that `FUZZ_TARGET` names under libFuzzer, after putting its seeds into `corpus/<target>`.
//!
//! libFuzzer's panic hook aborts before anything unwinds, so a `catch_unwind` in the product hides nothing.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use tolka_fuzz::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").expect("FUZZ_TARGET must name a target");
    let target = tolka_fuzz::target(&name).expect("there is no such target");
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    fs::create_dir_all(&corpus).unwrap();
    for (index, seed) in target.seeds.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
    target
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&TARGET); }, |input: &[u8]| {
    (TARGET.run)(input);
});
