//! A target that refuses its own seeds would never get past a parser's first lines.

use tolka_fuzz::{Target, target};

#[test]
fn every_target_accepts_its_seeds() {
    let others = ["message", "tbx", "tmx", "checkpoint", "tokenizer"];
    for name in tolka_formats::formats().map(|format| format.name).chain(others) {
        let Target { seeds, run } = target(name).unwrap();
        assert!(!seeds.is_empty() && seeds.iter().all(|seed| run(seed)), "{name}");
    }
}
