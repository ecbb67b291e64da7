//! Credits, usage, events and feedback.

use serde_json::json;
use tolka_service::operations::account::events_as_csv;
use tolka_service::{ErrorCode, Session, Surface};

use crate::app::{App, column};

fn operator(app: &App) -> Session {
    Session { surface: Surface::CommandLine, ..app.session.clone() }
}

#[tokio::test]
async fn a_workspace_is_metered_from_its_first_grant() {
    let app = App::new();
    app.translate(&app.create(&["One two three"]).await).await;
    assert_eq!(app.ok("get_account", json!({})).await["credit_balance"], json!(null));
    app.call_as(&operator(&app), "grant_credits", json!({ "amount": 5, "expires": "2999-01-31" })).await.unwrap();
    app.translate(&app.create(&["Four five six", "LOSE this"]).await).await;
    let expected = json!([{ "amount": 5, "used": 3, "remaining": 2, "expires_at": "2999-02-01T00:00:00Z" }]);
    assert_eq!(app.ok("get_credit_balance", json!({})).await["grants"], expected);

    let id = app.create(&["Seven eight nine"]).await;
    let arguments = json!({ "batch_id": id, "expected_plan_revision": 1 });
    app.refused("approve_translation", arguments, ErrorCode::InsufficientCredits, "3 credits").await;
    assert_eq!(app.get(&id).await["status"], "awaiting_approval");

    for granularity in ["day", "week", "month"] {
        let usage = app.ok("get_usage", json!({ "granularity": granularity, "group_by": "user" })).await;
        assert_eq!(usage["totals"], json!({ "credits_used": 6, "batches_completed": 2, "words_translated": 6 }));
        let date: jiff::civil::Date = usage["points"][0]["date"].as_str().unwrap().parse().unwrap();
        assert!(granularity != "week" || date.weekday() == jiff::civil::Weekday::Monday);
        assert!(granularity != "month" || date.day() == 1);
    }
    app.refused("get_usage", json!({ "from": "2026-02-01", "to": "2026-01-01" }), ErrorCode::InvalidArgument, "empty")
        .await;
}

#[tokio::test]
async fn only_an_approval_above_the_threshold_needs_confirming() {
    let app = App::new();
    let id = app.create(&["One two three"]).await;
    let arguments = json!({ "batch_id": id, "expected_plan_revision": 1 }).as_object().unwrap().clone();
    let question =
        async || app.service.confirmation_json(&app.session, "approve_translation", arguments.clone()).await.unwrap();
    assert_eq!(question().await, None);
    app.call_as(&operator(&app), "set_confirmation_threshold", json!({ "credits": 2 })).await.unwrap();
    assert!(question().await.unwrap().message.contains("3 credits"));
    app.approve(&id).await;
    assert_eq!(question().await, None);
}

#[tokio::test]
async fn events_outlive_their_batch_and_export_as_text() {
    let app = App::new();
    let id = app.create(&["One two three"]).await;
    app.ok("plan_translation", json!({ "batch_id": id, "keep": ["Acme"] })).await;
    app.translate(&id).await;
    app.ok("update_batch", json!({ "batch_id": id, "archived": true })).await;
    app.ok("delete_batch", json!({ "batch_id": id })).await;
    let mut page = app.ok("list_events", json!({ "batch_id": id })).await;
    let actions =
        ["deleted", "updated", "completed", "approved", "planned", "created"].map(|verb| format!("batch.{verb}"));
    assert_eq!((column(&page, "action"), column(&page, "credits")), (json!(actions), json!([0, 0, 3, 3, 0, 0])));

    page["data"][0]["detail"] = json!("=SUM(1,2)");
    let csv = events_as_csv(&serde_json::from_value::<Vec<_>>(page["data"].take()).unwrap(), true);
    assert!(String::from_utf8(csv).unwrap().lines().nth(1).unwrap().ends_with(",0,\"'=SUM(1,2)\""));
}

#[tokio::test]
async fn feedback_is_stored_without_secrets() {
    let app = App::new();
    for (sent, stored) in [
        ("get_batch_result_link failed for bat_0123456789abcdef01234567.", None),
        ("The key checkout.title was wrong, see https://example.com/a.", None),
        ("I used tolka_key_0123abcd twice", Some("I used [removed] twice")),
        ("Authorization: Bearer abc.def", Some("Authorization: Bearer [removed]")),
        ("{\"api_key\": \"hunter2\"} and password=hunter2", Some("{\"api_key\": \"[removed]\"} and [removed]")),
        ("(https://example.com/downloads/abc) https://example.com/f?sig=1", Some("([removed]) [removed]")),
    ] {
        app.ok("send_feedback", json!({ "situation": sent, "observed_problem": "A", "expected_solution": "B" })).await;
        let page = app.call_as(&operator(&app), "list_feedback", json!({})).await.unwrap();
        assert_eq!(page["data"][0]["situation"], stored.unwrap_or(sent));
    }
}
