//! A check on real Opus-MT weights, for whoever can download them.

use tolka_nmt::{Model, Options, Search};

use crate::tiny::sentence;

#[test]
#[ignore = "set TOLKA_OPUS_MT_EN_DE to a folder with the files of Helsinki-NLP/opus-mt-en-de"]
fn opus_mt_translates_english_into_german() {
    let folder = std::env::var_os("TOLKA_OPUS_MT_EN_DE").expect("TOLKA_OPUS_MT_EN_DE is not set");
    let cache = tempfile::tempdir().unwrap();
    let model = Model::load(folder.as_ref(), &cache.path().join("packed"), Options::default()).unwrap();
    for (text, words) in [
        ("The house is small.", ["Haus", "ist", "klein"]),
        ("My sister bought 12 apples yesterday.", ["Schwester", "12 Äpfel", "gestern"]),
    ] {
        for beam in [1, 4] {
            let best = model.translate(&[sentence(text)], &Search { beam, ..Search::default() }).unwrap()[0].remove(0);
            assert!(best.finished && words.iter().all(|word| best.text.contains(word)), "{best:?}");
        }
    }
}
