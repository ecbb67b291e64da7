//! The tokenizer.

use tolka_nmt::{Error, Options, Search, Sentence};

use crate::tiny::{END, Tiny, UNKNOWN, sentence};

#[test]
fn text_is_split_into_its_likeliest_pieces() {
    let model = Tiny::marian().load();
    let check = |prefix, text, expected: &[u32]| {
        assert_eq!(model.token_ids(&Sentence { prefix, text, align: false }).unwrap(), [expected, &[END]].concat());
    };
    check("", "", &[]);
    check("", "  w20   abab a ", &[20, 10, 8, 9]);
    check("", "b☃☃é", &[4, 6, UNKNOWN, 7]);
    check("w30 w31 ", "a", &[30, 31, 9]);
    check(">>deu<< ", "a", &[3, 9]);
    // The names of special tokens are ordinary text.
    check("", "a</s>", &[9, UNKNOWN]);
}

#[test]
fn a_language_that_the_model_lacks_is_refused() {
    let result =
        Tiny::marian().load().translate(&[Sentence { prefix: ">>fra<<", ..sentence("a") }], &Search::default());
    assert!(matches!(result, Err(Error::Unsupported(reason)) if reason.contains(">>fra<<")));
}

#[test]
fn unreadable_characters_are_found() {
    let model = Tiny::marian().load();
    let text = " é {}ab  😀 a";
    assert_eq!(model.unreadable(text).into_iter().map(|range| &text[range]).collect::<Vec<_>>(), ["{}", "😀"]);
    assert!(model.unreadable("é ab").is_empty());
}

#[test]
fn no_tokenizer_file_or_text_panics() {
    let (tiny, mut random) = (Tiny::marian(), fastrand::Rng::with_seed(2));
    let sound = tiny.read("source.spm");
    for _ in 0..60 {
        // A normaliser whose character map is noise, and then a damaged byte anywhere.
        let mut file = [&sound[..], &[0x1a, 126, 0x12, 124, 100, 0, 0, 0]].concat();
        file.extend((0..120).map(|_| [0, 0, 1, random.u8(..)][random.usize(..4)]));
        let position = random.usize(..file.len());
        file[position] = random.u8(..);
        tiny.write("source.spm", file);
        let Ok(model) = tiny.try_load(Options::default()) else { continue };
        let text: String = (0..200)
            .map(|_| [' ', 'a', '▁', random.char('\0'..'\u{100}'), random.char(..)][random.usize(..5)])
            .collect();
        assert!(model.unreadable(&text).into_iter().all(|range| text.get(range).is_some()));
    }
}
