//! Greedy and beam search.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use tolka_nmt::{Error, Hypothesis, MAX_SOURCE_TOKENS, Model, Search, Sentence};

use crate::tiny::{END, FIRST_WORD, Tiny, UNKNOWN, sentence};

const BEAM: Search = Search { beam: 4, hypotheses: 4, threads: 1, cancel: None, progress: None };

fn texts(count: usize) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(3);
    let mut text = || (0..random.usize(1..20)).map(|_| format!("w{} ", random.u32(FIRST_WORD..100))).collect();
    (0..count).map(|_| text()).collect()
}

fn translate(model: &Model, text: &str, search: &Search) -> Vec<Hypothesis> {
    model.translate(&[sentence(text)], search).unwrap().remove(0)
}

/// The tokens of a hypothesis, if they are all words, with the logits that each was chosen from.
fn replay(model: &Model, text: &str, hypothesis: &Hypothesis) -> Option<Vec<(usize, Vec<f32>)>> {
    let words = hypothesis.text.split_whitespace().map(|word| word.strip_prefix('w')?.parse().ok());
    let mut tokens: Vec<u32> = words.collect::<Option<_>>()?;
    let logits = model.logits(&sentence(text), &tokens).unwrap();
    tokens.extend(hypothesis.finished.then_some(END));
    Some(tokens.into_iter().map(|token| token as usize).zip(logits).collect())
}

fn only_words() -> Tiny {
    Tiny::favouring((0..FIRST_WORD).filter(|&token| token != END).map(|token| (token, -100.0)))
}

#[test]
fn a_result_depends_on_neither_its_batch_nor_the_threads() {
    let texts = texts(60);
    let sentences: Vec<Sentence> = texts.iter().map(|text| Sentence { align: true, ..sentence(text) }).collect();
    for model in [Tiny::t5().load(), Tiny::marian().load()] {
        for search in [Search::default(), BEAM] {
            let alone = sentences.iter().flat_map(|sentence| model.translate(&[*sentence], &search).unwrap());
            let alone: Vec<_> = alone.collect();
            for threads in [1, 3] {
                assert!(model.translate(&sentences, &Search { threads, ..search }).unwrap() == alone);
            }
        }
    }
}

#[test]
fn calls_that_overlap_get_what_they_would_alone() {
    let (model, texts) = (Tiny::t5().load(), texts(24));
    let call = |index: usize| translate(&model, &texts[index], &[Search::default(), BEAM][index % 2]);
    let alone: Vec<_> = (0..texts.len()).map(call).collect();
    std::thread::scope(|scope| {
        let calls: Vec<_> = (0..texts.len()).map(|index| scope.spawn(move || call(index))).collect();
        assert!(calls.into_iter().map(|call| call.join().unwrap()).eq(alone));
    });
}

#[test]
fn greedy_search_takes_the_best_token_whether_common_or_rare() {
    let model = Tiny::t5().load();
    let (mut chosen, mut misses) = (Vec::new(), 0);
    for text in texts(20) {
        let hypothesis = translate(&model, &text, &Search::default()).remove(0);
        for (token, logits) in replay(&model, &text, &hypothesis).unwrap_or_default() {
            misses += usize::from(logits[FIRST_WORD as usize..].iter().any(|&logit| logit > logits[token]));
            chosen.push(token);
        }
    }
    // Rare tokens are found by an estimate, which may miss one.
    assert!(misses * 100 < chosen.len(), "{misses} of {}", chosen.len());
    assert!(chosen.iter().any(|&token| token < 1000) && chosen.iter().any(|&token| token > 3000));
}

#[test]
fn each_hypothesis_of_a_beam_scores_as_it_would_alone() {
    let model = only_words().load();
    let mut finished = 0;
    for text in texts(20) {
        let hypotheses = translate(&model, &text, &BEAM);
        assert_eq!(hypotheses.len(), 4);
        assert!(hypotheses.windows(2).all(|pair| pair[0].text != pair[1].text));
        assert!(hypotheses.is_sorted_by(|a, b| (a.finished, a.score) >= (b.finished, b.score)));
        for hypothesis in hypotheses {
            let steps = replay(&model, &text, &hypothesis).unwrap();
            let total = |logits: &[f32]| logits.iter().map(|logit| logit.exp()).sum::<f32>().ln();
            let sum: f32 = steps.iter().map(|(token, logits)| logits[*token] - total(logits)).sum();
            assert!((sum / steps.len() as f32 - hypothesis.score).abs() < 0.01);
            finished += usize::from(hypothesis.finished);
        }
    }
    assert!(finished > 0);
}

#[test]
fn a_runaway_is_cut_off_and_says_so() {
    let model = Tiny::favouring([(20, 100.0)]).load();
    for search in [Search::default(), BEAM] {
        for (words, expected) in [(1, 15), (10, 42), (MAX_SOURCE_TOKENS, 512)] {
            let hypothesis = translate(&model, &"w30 ".repeat(words), &search).remove(0);
            assert_eq!((hypothesis.text, hypothesis.finished), (vec!["w20"; expected].join(" "), false));
        }
    }
}

#[test]
fn empty_and_overlong_texts_get_no_hypothesis() {
    let (model, overlong) = (Tiny::marian().load(), "a ".repeat(MAX_SOURCE_TOKENS + 1));
    let results = model.translate(&["", "a", "  ", &overlong].map(sentence), &Search::default()).unwrap();
    assert_eq!(results.iter().map(Vec::len).collect::<Vec<_>>(), [0, 1, 0, 0]);
    assert!(model.translate(&[], &BEAM).unwrap().is_empty());
}

#[test]
fn an_unknown_token_is_reported() {
    // Padding and language tags are never written, however likely.
    let model = Tiny::favouring([(0, 300.0), (3, 300.0), (UNKNOWN, 200.0), (20, 100.0)]).load();
    let reported = translate(&model, "a", &Search::default()).remove(0);
    assert!(reported.has_unknown && reported.text.starts_with('\u{FFFD}'));
}

#[test]
fn an_alignment_covers_the_text_and_leaves_out_the_prefix() {
    let (model, text) = (only_words().load(), " w20  abé w21");
    let hypotheses = model.translate(&[Sentence { prefix: "w30 w31", text, align: true }], &BEAM).unwrap().remove(0);
    for Hypothesis { text: translation, alignment, .. } in hypotheses {
        let alignment = alignment.unwrap();
        assert!(alignment.source.into_iter().map(|range| &text[range]).eq(["w20", "ab", "é", "w21"]));
        assert_eq!(alignment.weights.len(), alignment.target.len());
        assert!(alignment.target.into_iter().map(|range| &translation[range]).eq(translation.split_whitespace()));
        assert!(
            alignment.weights.iter().all(|row| row.len() == 4 && (0.001..1.001).contains(&row.iter().sum::<f32>()))
        );
    }
    assert_eq!(translate(&model, text, &BEAM)[0].alignment, None);
}

#[test]
fn progress_is_reported_and_a_search_can_be_cancelled() {
    let (model, texts) = (Tiny::marian().load(), texts(40));
    let sentences: Vec<Sentence> = texts.iter().map(|text| sentence(text)).collect();
    let (done, cancel) = (AtomicUsize::new(0), AtomicBool::new(false));
    let search = Search { threads: 2, cancel: Some(&cancel), ..Search::default() };
    let count = |index: usize| _ = done.fetch_add(1 << index, Ordering::Relaxed);
    model.translate(&sentences, &Search { progress: Some(&count), ..search }).unwrap();
    assert_eq!(done.into_inner(), (1 << 40) - 1);
    let stop = |_| cancel.store(true, Ordering::Relaxed);
    assert!(matches!(model.translate(&sentences, &Search { progress: Some(&stop), ..search }), Err(Error::Cancelled)));
}
