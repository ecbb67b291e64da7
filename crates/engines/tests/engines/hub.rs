//! Choosing, fetching and removing models, against a mock hub.

use std::fs;
use std::sync::{Arc, Mutex};

use tolka_engines::{Engine, Engines, Error, Hub, Progress, Pseudo, Report};

use crate::mock_hub::{COMMIT, MockHub, engine};
use crate::{job, pair, segment, silent};

const OPUS: &str = "Helsinki-NLP/opus-mt-en-de";
const T5: &str = "google-t5/t5-small";
const OWN: &str = "acme/house";

#[track_caller]
fn check_unavailable<T>(result: Result<T, Error>, expected: &[&str]) {
    let Err(error) = result else { panic!("no error") };
    assert_eq!(error.code(), "engine_unavailable");
    assert!(expected.iter().all(|part| error.to_string().contains(part)), "{error}");
}

fn cached_weights(mock: &MockHub) -> Option<Vec<u8>> {
    fs::read(mock.cache.path().join(format!("models--acme--house/snapshots/{COMMIT}/pytorch_model.bin"))).ok()
}

fn ranges(mock: &MockHub) -> Vec<String> {
    mock.state().requests.iter().filter_map(|request| Some(request.split_once("bytes=")?.1.to_owned())).collect()
}

#[tokio::test]
async fn the_plan_names_the_first_model_that_the_hub_serves_and_fetches_nothing() {
    let mock = MockHub::start();
    mock.add_model(T5);
    assert_eq!(mock.engine().models(&pair("en", "de")).await.unwrap(), [T5]);
    mock.add_model(OPUS);
    assert_eq!(mock.engine().models(&pair("en-US", "de-AT")).await.unwrap(), [OPUS]);
    mock.add_model("Helsinki-NLP/opus-mt-fr-en");
    assert_eq!(mock.engine().models(&pair("fr", "de")).await.unwrap(), ["Helsinki-NLP/opus-mt-fr-en", OPUS]);
    assert!(mock.state().requests.iter().all(|request| request.starts_with("HEAD")));
}

#[tokio::test]
async fn a_hub_that_refuses_every_model_is_an_error_that_names_them() {
    let mock = MockHub::start();
    check_unavailable(mock.engine().models(&pair("en", "de")).await, &[OPUS, T5, "403", "HF_TOKEN"]);
}

#[tokio::test]
async fn a_fault_is_no_reason_to_use_a_worse_model() {
    for status in [429, 503, 200] {
        let mock = MockHub::start();
        mock.state().status = Some(status);
        check_unavailable(mock.engine().models(&pair("en", "de")).await, &[OPUS, &mock.endpoint, "try again"]);
        assert_eq!(mock.state().requests.len(), 1);
    }
}

#[tokio::test]
async fn a_hub_that_hangs_up_or_is_switched_off_names_the_next_step() {
    let mock = MockHub::start();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://user:secret@{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let result = engine(Hub { endpoint, ..mock.hub() }, None).models(&pair("en", "de")).await;
    assert!(!result.clone().unwrap_err().to_string().contains("secret"));
    check_unavailable(result, &["network", "HF_ENDPOINT"]);

    let offline = engine(Hub { offline: true, ..mock.hub() }, None);
    check_unavailable(offline.models(&pair("en", "de")).await, &["HF_HUB_OFFLINE"]);
    assert!(mock.state().requests.is_empty());
}

#[tokio::test]
async fn an_unsupported_pair_names_the_other_engines() {
    let mock = MockHub::start();
    let mut engines = Engines::default();
    engines.add(mock.engine());
    engines.add(Pseudo::default());
    for (from, to) in [("en", "ko"), ("zu", "de"), ("de", "de-CH")] {
        let error = engines.models("local", &pair(from, to)).await.unwrap_err();
        assert_eq!(error.code(), "unsupported_language");
        assert!(error.to_string().contains("another engine (pseudo)"), "{error}");
    }
}

#[tokio::test]
async fn a_broken_download_goes_on_where_it_stopped() {
    let mock = MockHub::start();
    let weights = mock.add_model(OWN);
    mock.state().cuts = vec![30_000, 20_000, 0];
    check_unavailable(mock.engine().download_named(OWN, &silent()).await, &["goes on where it stopped"]);
    assert_eq!(cached_weights(&mock), None);

    let seen = Arc::<Mutex<Vec<u64>>>::default();
    let recorded = seen.clone();
    let report: Report = Arc::new(move |progress| match progress {
        Progress::Download { done, total: 100_000, .. } => recorded.lock().unwrap().push(done),
        other => panic!("{other:?}"),
    });
    mock.engine().download_named(OWN, &report).await.unwrap();
    assert_eq!(ranges(&mock), ["30000-", "50000-", "50000-"]);
    assert_eq!(cached_weights(&mock), Some(weights));
    let seen = seen.lock().unwrap();
    assert!(seen[0] > 50_000 && seen.last() == Some(&100_000), "{seen:?}");
}

#[tokio::test]
async fn a_server_that_ignores_ranges_still_gives_a_whole_file() {
    let mock = MockHub::start();
    let weights = mock.add_model(OWN);
    mock.state().cuts = vec![30_000];
    mock.state().ignores_ranges = true;
    mock.engine().download_named(OWN, &silent()).await.unwrap();
    assert_eq!(cached_weights(&mock), Some(weights));
}

#[tokio::test]
async fn a_damaged_file_is_not_kept() {
    let mock = MockHub::start();
    let weights = mock.add_model(OWN);
    mock.state().corrupts = true;
    check_unavailable(mock.engine().download_named(OWN, &silent()).await, &["arrived damaged"]);
    mock.state().corrupts = false;
    mock.engine().download_named(OWN, &silent()).await.unwrap();
    assert_eq!(cached_weights(&mock), Some(weights));
}

#[tokio::test]
async fn two_downloads_at_once_fetch_each_file_once() {
    let mock = MockHub::start();
    let weights = mock.add_model(OWN);
    let (one, other, report) = (mock.engine(), mock.engine(), silent());
    tokio::try_join!(one.download_named(OWN, &report), other.download_named(OWN, &report)).unwrap();
    assert_eq!(cached_weights(&mock), Some(weights));
    assert_eq!(mock.state().requests.iter().filter(|request| request.starts_with("GET")).count(), 4);
}

#[tokio::test]
async fn the_token_goes_to_the_hub_and_not_to_its_storage() {
    let (mock, storage) = (MockHub::start(), MockHub::start());
    mock.add_model(OWN);
    let weights = storage.add_model(OWN);
    mock.state().storage = Some(storage.endpoint.clone());
    engine(Hub { token: Some("key".into()), ..mock.hub() }, None).download_named(OWN, &silent()).await.unwrap();
    assert_eq!(cached_weights(&mock), Some(weights));
    assert!(mock.state().requests.iter().all(|request| request.ends_with("Bearer key")));
    assert_eq!(storage.state().requests, [format!("GET /{OWN}/resolve/{COMMIT}/pytorch_model.bin")]);
}

#[tokio::test]
async fn a_model_that_cannot_run_is_passed_over_until_it_is_removed() {
    let mock = MockHub::start();
    mock.add_model(OPUS);
    let result = tolka_engines::translate(&mock.engine(), &job(&[]), &[segment("Hello", &[])], &silent()).await;
    check_unavailable(result, &[&format!("{OPUS} was passed over"), T5]);
    mock.add_model(T5);
    assert_eq!(mock.engine().models(&pair("en", "de")).await.unwrap(), [T5]);

    let listed = || mock.hub().list().into_iter().find(|model| model.name == OPUS).unwrap();
    let model = listed();
    assert!(model.cached && model.size_bytes > 100_000 && model.pairs == ["en-de"], "{model:?}");
    assert_eq!(mock.hub().remove(OPUS), Ok(model.size_bytes));
    assert!(!listed().cached);
    assert_eq!(mock.engine().models(&pair("en", "de")).await.unwrap(), [OPUS]);
    for name in [OPUS, "..", "a/../..", ""] {
        assert_eq!(mock.hub().remove(name).unwrap_err().code(), "not_found");
    }
}

#[tokio::test]
async fn a_configured_model_serves_the_pairs_that_its_files_declare() {
    let mock = MockHub::start();
    mock.add_model(OWN);
    mock.put(OWN, "tokenizer_config.json", r#"{"source_lang": "eng", "target_lang": "zlw"}"#);
    mock.put(OWN, "vocab.json", r#"{">>pol<<": 1, ">>ces<<": 2, "a": 3}"#);
    mock.engine().download_named(OWN, &silent()).await.unwrap();
    mock.state().requests.clear();
    let folder = mock.cache.path().join(format!("models--acme--house/snapshots/{COMMIT}"));
    for model in [OWN, folder.to_str().unwrap()] {
        let engine = engine(mock.hub(), Some(model));
        assert_eq!(engine.models(&pair("en", "pl")).await.unwrap(), [model]);
        for (from, to) in [("en", "de"), ("de", "pl")] {
            assert_eq!(engine.models(&pair(from, to)).await.unwrap_err().code(), "unsupported_language");
        }
    }
    assert_eq!(mock.state().requests, [""; 0]);
    let missing = engine(mock.hub(), Some("./no/such/folder"));
    check_unavailable(missing.models(&pair("en", "pl")).await, &["neither a folder nor a hub name"]);
}
