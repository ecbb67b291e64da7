//! The local engine on real weights, which the hub must serve.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tolka_engines::{Engine, Hub, Job, Local, Progress, Quality, Report};
use tolka_text::CodeKind::{Anchor, Break, Count, Number};
use tolka_text::{CodeKind, PluralCategory, PluralForm, Segment};

use crate::mock_hub::{MockHub, engine};
use crate::{job, pair, segment, silent, targets, translate};

const T5: &str = "google-t5/t5-small";

fn t5() -> Local {
    engine(Hub::from_env(), Some(T5))
}

/// In a pattern, `*` stands for any text, so that a test does not hang on the model's choice of words.
fn matches(text: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return text == pattern };
    let Some(text) = text.strip_prefix(start) else { return false };
    (0..=text.len()).any(|at| text.get(at..).is_some_and(|text| matches(text, rest)))
}

async fn check_segments(job: Job, cases: Vec<(Segment, &str)>) {
    let (segments, patterns): (Vec<Segment>, Vec<&str>) = cases.into_iter().unzip();
    for quality in [Quality::Standard, Quality::Lite] {
        let job = Job { quality, ..job.clone() };
        let translated = tolka_engines::translate(&t5(), &job, &segments, &silent()).await.unwrap();
        let results = targets(&translated).into_iter().zip(&patterns);
        let wrong = Vec::from_iter(results.filter(|(target, pattern)| !matches(target, pattern)));
        assert!(wrong.is_empty(), "{quality:?}: {wrong:#?}");
        assert_eq!(translated.models, [T5]);
    }
}

async fn check(cases: &[(&str, &[CodeKind], &'static str)]) {
    check_segments(job(&[]), cases.iter().map(|&(wire, kinds, pattern)| (segment(wire, kinds), pattern)).collect())
        .await;
}

#[tokio::test]
#[ignore = "fetches t5-small"]
async fn placeholders_take_their_grammatical_places() {
    check(&[
        ("<x1/> paint", &[], "*<x1/>*"),
        ("Move <x1/> into <x2/>", &[], "* <x1/> in <x2/>*"),
        ("<x1/>: cannot open <x2/>: <x3/>", &[], "<x1/>: *<x2/>*öffnen*: <x3/>"),
        ("<x1/> hours ago", &[Number], "Vor <x1/> Stunden"),
        ("Page <x1/>/<x2/> of 37 books", &[Number, Number], "Seite <x1/>/<x2/> *37 Bücher*"),
        ("Replace X1 with <x1/>", &[], "*X1*<x1/>*"),
    ])
    .await;
}

#[tokio::test]
#[ignore = "fetches t5-small"]
async fn a_plural_form_gets_its_count_back_and_no_sample_number() {
    let form = |wire, category, numbers: &[u64]| Segment {
        plural: Some(PluralForm::covering(category, numbers)),
        ..segment(wire, &[Count])
    };
    let cases = vec![
        (form("Add <x1/> seat", PluralCategory::One, &[1]), "*<x1/> Sitz*"),
        (form("Add <x1/> seats", PluralCategory::Other, &[0, 2]), "*<x1/> Sitz*"),
        (form("<x1/> day ago", PluralCategory::One, &[1]), "*<x1/> Tag*"),
        (form("<x1/> lamps in 2 rooms", PluralCategory::Other, &[0, 2]), "<x1/> L* in 2 *"),
        (form("No keys", PluralCategory::Zero, &[0]), "Keine *"),
    ];
    check_segments(job(&[]), cases).await;
}

#[tokio::test]
#[ignore = "fetches t5-small"]
async fn what_the_model_cannot_read_or_write_survives() {
    check(&[
        ("We won. 🎉 Lunch is at 12.", &[], "Wir haben gewonnen. 🎉 *essen* 12*."),
        ("Open the file", &[], "Öffnen Sie die Datei"),
        ("Austria and Egypt have doctors.", &[], "Österreich und Ägypten haben Ärzte."),
        ("The room in Łódź has 20 m².", &[], "* Łódź * 20 m²*."),
        ("Edit the file site_settings.py first.", &[], "*Datei site_settings.py*"),
        ("The first line<x1/>The second line\n\nThe end", &[Break], "*erste *<x1/>*zweite *\n\n*Ende"),
    ])
    .await;
}

#[tokio::test]
#[ignore = "fetches t5-small"]
async fn labels_keep_their_form() {
    check(&[
        ("Language...", &[], "Sprache..."),
        ("Value:", &[], "Wert:"),
        ("SAVE CHANGES", &[], "*ÄNDERUNGEN*"),
        ("settings", &[], "Einstellungen"),
        ("USB", &[], "USB"),
        ("1. Colors (<x1/>)", &[Number], "1. Farben (<x1/>)"),
        ("Results for “<x1/>”", &[], "Ergebnisse für „<x1/>“"),
    ])
    .await;
}

#[tokio::test]
#[ignore = "fetches t5-small"]
async fn formatting_follows_its_words() {
    check(&[
        ("The red <g1>door</g1> is shut", &[], "Die rote <g1>Tür</g1> ist *"),
        ("<g1>Turn the</g1> <g2><g3>light</g3> off</g2>", &[], "<g1>*</g1> *<g2><g3>Licht</g3>*</g2>*"),
        ("The government has <g1>rejected</g1> the <g2>proposal</g2>.", &[], "*<g2>Vorschlag</g2> <g1>abgelehnt</g1>."),
        ("The house<x1/> is very old.", &[Anchor], "Das Haus<x1/> ist sehr alt."),
        ("It rains. <g1>We stay at home. We</g1> read.", &[], "*. <g1>Wir *. Wir</g1> lesen."),
    ])
    .await;
}

#[tokio::test]
#[ignore = "fetches t5-small"]
async fn kept_terms_stay_as_they_are() {
    let cases = vec![(segment("Open the garden app and the Red Door.", &[]), "*garden*Red Door*")];
    check_segments(job(&["red door", "GARDEN"]), cases).await;
}

#[tokio::test]
#[ignore = "fetches t5-small"]
async fn a_cached_model_needs_no_request() {
    t5().download(&pair("en", "ro"), &silent()).await.unwrap();
    let mock = MockHub::start();
    let engine = engine(Hub { endpoint: mock.endpoint.clone(), ..Hub::from_env() }, None);
    let job = Job { pair: pair("en", "ro"), ..job(&[]) };
    let (planned, finished) = (engine.models(&job.pair).await.unwrap(), Arc::new(AtomicUsize::new(0)));
    let seen = finished.clone();
    let report: Report = Arc::new(move |progress| match progress {
        Progress::Translation { done, total } => seen.store(100 * done / total, Ordering::Relaxed),
        other => panic!("{other:?}"),
    });
    let translated = tolka_engines::translate(&engine, &job, &[segment("Good morning", &[])], &report).await.unwrap();
    assert_eq!(translated.models, planned);
    assert_eq!(finished.load(Ordering::Relaxed), 100);
    assert_eq!(mock.state().requests, [""; 0]);
}

#[tokio::test]
#[ignore = "fetches t5-small"]
async fn a_model_that_fails_its_test_gives_way_to_the_next() {
    t5().download(&pair("en", "de"), &silent()).await.unwrap();
    let snapshots = Hub::from_env().cache.join("models--google-t5--t5-small/snapshots");
    let real = snapshots.read_dir().unwrap().next().unwrap().unwrap().path();
    // Both are t5-small, but the first has its activations rescaled, and so writes nonsense.
    let mock = MockHub::start();
    for (repository, epsilon) in [("Helsinki-NLP--opus-mt-en-de", "1e+12"), ("google-t5--t5-small", "1e-06")] {
        let repository = mock.cache.path().join(format!("models--{repository}"));
        let folder = repository.join("snapshots/copy");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::create_dir(repository.join("refs")).unwrap();
        std::fs::write(repository.join("refs/main"), "copy").unwrap();
        let config = std::fs::read_to_string(real.join("config.json")).unwrap();
        std::fs::write(folder.join("config.json"), config.replace("1e-06", epsilon)).unwrap();
        for file in ["spiece.model", "model.safetensors"] {
            std::fs::copy(real.join(file), folder.join(file)).unwrap();
        }
    }
    let translated = translate(&mock.engine(), &job(&[]), &["Good morning"]).await;
    assert_eq!(targets(&translated), ["Guten Morgen"]);
    assert_eq!(translated.models, [T5]);
    assert!(
        translated.notes[0].contains("opus-mt-en-de was passed over: it failed its test"),
        "{:?}",
        translated.notes
    );
    assert_eq!(mock.engine().models(&pair("en", "de")).await.unwrap(), [T5]);
}

#[tokio::test]
#[ignore = "fetches opus-mt-en-de, which not every mirror serves"]
async fn opus_translates_into_german() {
    let opus = engine(Hub::from_env(), Some("Helsinki-NLP/opus-mt-en-de"));
    let targets = targets(&translate(&opus, &job(&[]), &["The red <g1>door</g1> is shut."]).await);
    assert!(matches(&targets[0], "Die rote <g1>Tür</g1> ist *."), "{targets:?}");
}
