//! The worker, when things go wrong.

use std::sync::atomic::Ordering;

use serde_json::json;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tolka_service::{ErrorCode, Worker};

use crate::app::App;

const STALLING: [&str; 3] = ["Open the garden door", "STALL for a while", "Close the door now"];

fn start(app: &App) -> (JoinHandle<()>, CancellationToken) {
    let stop = CancellationToken::new();
    (tokio::spawn(Worker::new(app.service.clone(), stop.clone()).run()), stop)
}

#[tokio::test]
async fn a_failed_or_crashed_segment_keeps_its_source_and_costs_nothing() {
    let app = App::new();
    let id = app.create(&["LOSE all of this", "CRASH on this one", "Close the door now", "LOSE all of this"]).await;
    let batch = app.translate(&id).await;
    assert_eq!(batch["report"], json!({ "translated": 1, "reused": 0, "flagged": 0, "failed": 3 }));
    assert_eq!([&batch["credits_charged"], &batch["credits_reserved"]], [4, 0]);
    assert_eq!(
        app.content(&id).await,
        "LOSE all of this\n\nCRASH on this one\n\nCLOSE THE DOOR NOW\n\nLOSE all of this"
    );
}

#[tokio::test]
async fn a_batch_fails_if_every_segment_does_or_its_engine_is_down() {
    let app = App::new();
    for (paragraphs, charged) in [(&["LOSE it"][..], 0), (&["Open the garden door", "OUTAGE"], 4)] {
        let batch = app.translate(&app.create(paragraphs).await).await;
        assert_eq!([&batch["status"], &batch["error"]["code"]], ["failed", "engine_unavailable"]);
        assert_eq!([&batch["credits_charged"], &batch["credits_reserved"]], [charged, 0]);
    }
}

#[tokio::test]
async fn cancelling_frees_the_worker_and_charges_only_finished_work() {
    let app = App::new();
    let (id, _worker) = (app.create(&STALLING).await, start(&app));
    app.approve(&id).await;
    app.log.stalled.notified().await;
    let batch = app.ok("cancel_translation", json!({ "batch_id": id })).await;
    assert_eq!([&batch["credits_charged"], &batch["credits_reserved"], &batch["progress"]["percent"]], [4, 0, 33]);

    let next = app.create(&["Next"]).await;
    app.approve(&next).await;
    assert_eq!(app.ok("get_batch", json!({ "batch_id": next, "wait_seconds": 50 })).await["status"], "completed");
}

#[tokio::test]
async fn after_a_stop_or_a_kill_only_the_chunk_in_flight_is_sent_again() {
    for is_killed in [false, true] {
        let app = App::new();
        let (id, (worker, stop)) = (app.create(&STALLING).await, start(&app));
        app.approve(&id).await;
        app.log.stalled.notified().await;
        if is_killed {
            worker.abort();
            let lock = app.service.lock_run(1).unwrap();
            assert!(app.service.lock_run(1).is_err());
            app.service.take_over(&app.session, &lock, id.as_str().unwrap()).await.unwrap();
        } else {
            stop.cancel();
            worker.await.unwrap();
        }
        let batch = app.translate(&id).await;
        assert_eq!((&batch["status"], &batch["credits_charged"]), (&json!("completed"), &json!(12)));
        assert_eq!(*app.log.sent.lock().unwrap(), [STALLING[0], STALLING[1], STALLING[1], STALLING[2]]);
    }
}

#[tokio::test]
async fn a_stopped_batch_goes_on_with_only_what_is_left() {
    let app = App::new();
    let mut paragraphs: Vec<String> = (1..=10).map(|number| format!("This is paragraph {number}")).collect();
    paragraphs[6] = "OUTAGE from here on".to_owned();
    let id = app.create(&paragraphs.iter().map(String::as_str).collect::<Vec<_>>()).await;
    let stopped = app.translate(&id).await;
    assert_eq!(
        [&stopped["status"], &stopped["resumable"], &stopped["credits_charged"]],
        [&json!("failed"), &json!(true), &json!(24)]
    );
    assert_eq!(app.approve(&id).await["status"], "failed");
    app.refused("plan_translation", json!({ "batch_id": id, "keep": ["This"] }), ErrorCode::InvalidState, "only").await;

    app.log.is_mended.store(true, Ordering::Relaxed);
    app.log.sent.lock().unwrap().clear();
    let reopened = app.ok("plan_translation", json!({ "batch_id": id })).await;
    assert_eq!(reopened["plan"]["credits"], json!({ "standard": 16, "lite": null }));
    let batch = app.translate(&id).await;
    assert_eq!([&batch["status"], &batch["credits_charged"]], [&json!("completed"), &json!(40)]);
    assert_eq!(*app.log.sent.lock().unwrap(), paragraphs[6..]);
    assert_eq!(app.content(&id).await, paragraphs.join("\n\n").to_uppercase());
}

#[tokio::test]
async fn a_daily_cap_stops_a_batch_at_its_last_whole_segment() {
    let app = App::with_engine(|engine| (engine.daily_words, engine.chunk_words) = (Some(9), 100));
    let id = app.create(&["Open the garden door", "Walk along the path", "Close the door now"]).await;
    let batch = app.translate(&id).await;
    assert!(batch["error"]["message"].as_str().unwrap().contains("daily cap of 9 words"), "{batch}");
    assert_eq!([&batch["credits_charged"], &batch["report"]["pending"], &batch["progress"]["percent"]], [8, 1, 66]);
    assert_eq!(app.translate(&app.create(&["Stop"]).await).await["status"], "completed");
    assert_eq!(app.translate(&app.create(&["Again"]).await).await["status"], "failed");
    assert_eq!(app.log.sent.lock().unwrap().len(), 3);
}

#[tokio::test]
async fn chunks_run_side_by_side_up_to_the_engines_limit() {
    let app = App::with_engine(|engine| engine.parallelism = 2);
    let (id, _worker) = (
        app.create(&["STALL for a while", "Open the garden door", "STALL for even longer", "Never"]).await,
        start(&app),
    );
    app.approve(&id).await;
    while app.log.sent.lock().unwrap().len() < 3 {
        app.log.stalled.notified().await;
    }
    let batch = app.ok("get_batch", json!({ "batch_id": id, "wait_seconds": 1 })).await;
    assert_eq!((&batch["report"]["translated"], app.log.sent.lock().unwrap().len()), (&json!(1), 3));
    app.ok("cancel_translation", json!({ "batch_id": id })).await;
}

#[tokio::test]
async fn a_recurring_term_is_suggested_and_has_one_rendering_in_every_chunk() {
    let app =
        App::with_engine(|engine| (engine.follows.examples, engine.parallelism, engine.chunk_words) = (true, 3, 40));
    let paragraphs: Vec<String> = (100..140).map(|number| format!("Ask the dock keeper for key {number}.")).collect();
    let batch = app.translate(&app.create(&paragraphs.iter().map(String::as_str).collect::<Vec<_>>()).await).await;
    assert_eq!(batch["plan"]["suggested_terms"], json!([{ "term": "dock keeper", "example": paragraphs[0] }]));
    assert_eq!(batch["credits_charged"], 280);
    assert_eq!(app.log.sent.lock().unwrap().iter().filter(|text| *text == "dock keeper").count(), 1);
    let guidance = app.log.guidance.lock().unwrap();
    assert!(guidance.len() > 6 && guidance[1..].iter().all(|guidance| guidance.terms[0].target == "DOCK KEEPER"));
    assert!(guidance.iter().any(|guidance| guidance.preceding.as_ref() == Some(&paragraphs[5])));
}
