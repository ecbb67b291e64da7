//! Similar texts: in a search, as an engine's examples, and beside a batch's segments.

use serde_json::json;
use tolka_service::ErrorCode;

use super::*;

const SHIPPED: (&str, &str) = ("Your order has shipped today", "Ihre Bestellung wurde heute versandt");

#[tokio::test]
async fn a_search_scores_by_edit_distance() {
    let app = app();
    import(&app, &[SHIPPED, ("Your {item} has shipped", "Ihr {item} ist unterwegs"), ("Sign in", "Anmelden")]).await;
    let found = search(&app, "Your order was shipped today").await;
    assert_eq!((column(&found, "target"), column(&found, "score")), (json!([SHIPPED.1]), json!([0.964])));
    assert_eq!(column(&search(&app, "Your %s has shipped").await, "score"), json!([1.0]));
    let ask = |score| json!({ "text": "Sign up", "source_language": "en-GB", "target_language": "German", "min_score": score });
    for (score, count) in [(0.7, 1), (70.0, 1), (0.8, 0)] {
        assert_eq!(app.ok("search_memory", ask(score)).await["data"].as_array().unwrap().len(), count);
    }
    app.refused("search_memory", ask(-1.0), ErrorCode::InvalidArgument, "min_score").await;
}

#[tokio::test]
async fn the_index_finds_old_new_and_surviving_entries_in_any_script() {
    for (letters, space) in [("abcdefghijklmnopqrstuvwxyz", " "), ("日本語文章翻訳記憶検索のはをにがでとカタナ", "")]
    {
        let (app, mut random, letters) = (app(), fastrand::Rng::with_seed(3), Vec::from_iter(letters.chars()));
        let mut word = || String::from_iter((0..4).map(|_| letters[random.usize(..letters.len())]));
        let texts: Vec<_> = (0..2400).map(|_| Vec::from_iter((0..8).map(|_| word())).join(space)).collect();
        let pairs: Vec<_> = texts.iter().map(|text| (text.as_str(), text.as_str())).collect();
        let finds = async |index: usize| {
            let edited = String::from_iter(texts[index].chars().skip(3).chain(['z']));
            search(&app, &edited).await["data"]
                .as_array()
                .unwrap()
                .iter()
                .find(|found| found["source"] == texts[index])
                .cloned()
        };
        // The first two parts are large enough to be indexed by a search, and the last is not.
        for part in [0..1100, 1100..2300, 2300..2400] {
            import(&app, &pairs[part.clone()]).await;
            for index in (0..part.end).step_by(99) {
                assert!(finds(index).await.is_some(), "{}", texts[index]);
            }
        }
        app.ok("delete_memory", json!({ "ids": [finds(7).await.unwrap()["id"]] })).await;
        assert!(finds(7).await.is_none() && finds(8).await.is_some());
    }
}

#[tokio::test]
async fn a_similar_text_is_an_example_and_never_a_translation() {
    for follows in [true, false] {
        let app = over_rest(App::with_engine(|engine| engine.follows.examples = follows));
        import(&app, &[SHIPPED]).await;
        let ran = run(&app, "Your order has shipped early\n\nNothing like that", json!({})).await;
        assert_eq!(ran.origins, json!(["engine", "engine"]));
        let guidance = app.log.guidance.lock().unwrap().clone();
        let examples = guidance.iter().flat_map(|guidance| &guidance.examples).map(|example| example.target.plain());
        assert_eq!(Vec::from_iter(examples), Vec::from_iter(follows.then_some(SHIPPED.1)));

        let waiting = plan(&app, "Your order has shipped lately", json!({ "engine": "agent" })).await["id"].take();
        app.approve(&waiting).await;
        let matches = &app.ok("list_segments", json!({ "batch_id": waiting })).await["data"][0]["memory_matches"];
        assert_eq!(*matches, json!([{ "source": SHIPPED.0, "target": SHIPPED.1, "score": 0.827, "origin": "import" }]));
    }
}
