//! The worker, when things go wrong.

use serde_json::json;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tolka_service::Worker;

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
