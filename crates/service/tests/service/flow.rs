//! Approving, paying for, listing and deleting batches.

use serde_json::json;
use tolka_service::ErrorCode::*;

use crate::app::{App, column};

#[tokio::test]
async fn a_repeat_is_translated_and_charged_once() {
    let app = App::new();
    let id = app.create(&["Open the garden door", "Close the door now", "Open the garden door"]).await;
    app.refused("get_batch_result_link", json!({ "batch_id": id }), InvalidState, "awaiting_approval").await;
    let batch = app.translate(&id).await;
    assert_eq!((&batch["status"], &batch["progress"]["percent"]), (&json!("completed"), &json!(100)));
    assert_eq!(batch["report"], json!({ "translated": 2, "reused": 1, "flagged": 0, "failed": 0 }));
    assert_eq!([&batch["credits_charged"], &batch["credits_reserved"]], [8, 0]);
    assert_eq!(batch["models"], json!(["shouter"]));
    assert_eq!(app.content(&id).await, "OPEN THE GARDEN DOOR\n\nCLOSE THE DOOR NOW\n\nOPEN THE GARDEN DOOR");
    assert_eq!(app.translate(&id).await, batch);
    assert_eq!(app.log.sent.lock().unwrap().len(), 2);
    app.refused("cancel_translation", json!({ "batch_id": id }), InvalidState, "completed").await;
}

#[tokio::test]
async fn a_quote_above_the_budget_spends_nothing() {
    let app = App::new();
    let id = app.create(&["Open the garden door", "Close the door now"]).await;
    let approve =
        |quality| json!({ "batch_id": id, "expected_plan_revision": 1, "max_credits": 3, "quality": quality });
    app.refused("approve_translation", approve("standard"), OverBudget, "8 credits").await;
    assert_eq!(app.get(&id).await["status"], "awaiting_approval");
    assert_eq!(app.ok("approve_translation", approve("lite")).await["credits_reserved"], 3);
    assert_eq!(app.translate(&id).await["credits_charged"], 3);
}

#[tokio::test]
async fn a_batch_cancelled_before_approval_cannot_start() {
    let app = App::new();
    let id = app.create(&["Hello"]).await;
    for _ in 0..2 {
        assert_eq!(app.ok("cancel_translation", json!({ "batch_id": id })).await["status"], "cancelled");
    }
    let approve = json!({ "batch_id": id, "expected_plan_revision": 1 });
    app.refused("approve_translation", approve, InvalidState, "cancelled").await;
}

#[tokio::test]
async fn segments_are_paged_across_chunks_and_filtered() {
    let app = App::new();
    let sources = ["One", "Two", "Three more words", "LOSE this one", "ECHO the shop opens at noon.", "Four"];
    let id = app.create(&sources).await;
    let pending = app.ok("list_segments", json!({ "batch_id": id, "state": "pending" })).await;
    assert_eq!(column(&pending, "source"), json!(sources));
    app.translate(&id).await;

    let (mut seen, mut page) = (Vec::new(), json!({ "has_more": true }));
    while page["has_more"] == true {
        page = app.ok("list_segments", json!({ "batch_id": id, "limit": 2, "cursor": page["next_cursor"] })).await;
        seen.push(column(&page, "state"));
    }
    assert_eq!(json!(seen), json!([["done", "done"], ["done", "failed"], ["flagged", "done"]]));
    for (filter, value, targets) in [
        ("state", "failed", json!([null])),
        ("state", "flagged", json!(["ECHO the shop opens at noon."])),
        ("state", "pending", json!([])),
        ("search", "tHREE", json!(["THREE MORE WORDS"])),
        ("language", "fr", json!([])),
    ] {
        assert_eq!(column(&app.ok("list_segments", json!({ "batch_id": id, filter: value })).await, "target"), targets);
    }
}

#[tokio::test]
async fn batches_are_paged_renamed_archived_and_deleted() {
    let app = App::new();
    let (old, new) = (app.create(&["Old"]).await, app.create(&["New"]).await);
    let first = app.ok("list_batches", json!({ "limit": 1, "created_after": "2020-01-31" })).await;
    let second = app.ok("list_batches", json!({ "limit": 1, "cursor": first["next_cursor"] })).await;
    assert_eq!(json!([column(&first, "id"), column(&second, "id"), second["has_more"]]), json!([[new], [old], false]));

    app.ok("update_batch", json!({ "batch_id": old, "name": "Winter", "archived": true })).await;
    assert_eq!(column(&app.ok("list_batches", json!({})).await, "id"), json!([new]));
    assert_eq!(column(&app.ok("list_batches", json!({ "archived": true })).await, "name"), json!(["Winter"]));
    app.refused("update_batch", json!({ "batch_id": old, "name": " " }), InvalidArgument, "one line").await;

    app.translate(&old).await;
    app.ok("delete_batch", json!({ "batch_id": old })).await;
    app.refused("get_batch", json!({ "batch_id": old }), NotFound, "no batch").await;
    assert!(!app.folder.path().join("home/blobs").join(old.as_str().unwrap()).exists());
}
