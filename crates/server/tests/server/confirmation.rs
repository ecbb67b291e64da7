//! Asking the user by `input_required`.

use std::time::Duration;

use rmcp::model::{RequestStateCodec, SealOptions};

use super::*;

impl Site {
    /// Calls a tool as a client that can ask its user. `answer` is the question's result and what the user did.
    async fn call(&self, key: &str, name: &str, arguments: &Value, answer: Option<(&Value, &str)>) -> Value {
        let mut call = json!({ "name": name, "arguments": arguments });
        if let Some((question, action)) = answer {
            call["requestState"] = question["requestState"].clone();
            call["inputResponses"] = json!({ "confirm": { "action": action } });
        }
        send(self.mcp_request(key, &json!({ "elicitation": {} }), "tools/call", call)).await.ok()["result"].take()
    }
}

fn code(result: &Value) -> &Value {
    &result["structuredContent"]["error"]["code"]
}

#[tokio::test]
async fn a_deletion_needs_an_answer_to_its_own_question() {
    let mut site = Site::start().await;
    let (id, other_id, key) = (site.create().await, site.create().await, site.key.clone());
    let (batch, other_batch) = (json!({ "batch_id": id }), json!({ "batch_id": other_id }));
    let question = site.call(&key, "delete_batch", &batch, None).await;
    assert_eq!(question["inputRequests"]["confirm"]["method"], "elicitation/create");

    for action in ["decline", "cancel"] {
        assert_eq!(code(&site.call(&key, "delete_batch", &batch, Some((&question, action))).await), "declined");
    }
    let (other_key, cut) =
        (site.new_key(Value::Null).await, json!({ "requestState": text(&question["requestState"])[1..] }));
    for (key, name, arguments, question) in [
        (&other_key, "delete_batch", &batch, &question),
        (&key, "delete_batch", &other_batch, &question),
        (&key, "cancel_translation", &batch, &question),
        (&key, "delete_batch", &batch, &cut),
    ] {
        assert_eq!(code(&site.call(key, name, arguments, Some((question, "accept"))).await), "invalid_argument");
    }
    let unasked =
        json!({ "name": "delete_batch", "arguments": batch, "inputResponses": { "confirm": { "action": "accept" } } });
    assert_eq!(
        site.mcp(&json!({ "elicitation": {} }), "tools/call", unasked).await["result"]["resultType"],
        "input_required"
    );
    assert_eq!([site.status(&id).await, site.status(&other_id).await], ["awaiting_approval"; 2]);

    site.change_node().await;
    let result = site.call(&key, "delete_batch", &batch, Some((&question, "accept"))).await;
    assert_eq!(result["structuredContent"]["deleted"], true);
    let unable = site.mcp(&json!({}), "tools/call", json!({ "name": "delete_batch", "arguments": other_batch })).await;
    assert_eq!(unable["result"]["structuredContent"]["deleted"], true);
}

#[tokio::test]
async fn only_an_approval_above_the_threshold_asks_and_its_answer_is_for_that_plan() {
    let site = Site::start().await;
    // The embedded engine has a price, and nothing here runs it.
    let plan = async |words: usize| {
        let file = json!({ "content": "word ".repeat(words), "source_language": "en", "target_languages": ["de"] });
        let id = text(&site.data("POST /v1/batches", file).await["id"]).to_owned();
        (json!({ "batch_id": id, "expected_plan_revision": 1 }), id)
    };
    let approve = async |arguments: &Value, answer: Option<(&Value, &str)>| {
        site.call(&site.key, "approve_translation", arguments, answer).await
    };
    let (large, id) = plan(1001).await;
    let question = approve(&large, None).await;
    assert!(text(&question["inputRequests"]["confirm"]["params"]["message"]).contains("1001 credits"));
    assert_eq!(code(&approve(&large, Some((&question, "decline"))).await), "declined");

    site.data(&format!("POST /v1/batches/{id}/plan"), json!({ "target_languages": ["de", "fr"] })).await;
    let revised = json!({ "batch_id": id, "expected_plan_revision": 2 });
    assert_eq!(code(&approve(&large, Some((&question, "accept"))).await), "plan_changed");
    assert_eq!(code(&approve(&revised, Some((&question, "accept"))).await), "invalid_argument");
    assert_eq!(site.data("GET /v1/credits", json!({})).await["reserved"], 0);

    let question = approve(&revised, None).await;
    assert_eq!(approve(&revised, Some((&question, "accept"))).await["structuredContent"]["credits_reserved"], 2002);
    assert_eq!(approve(&plan(1000).await.0, None).await["structuredContent"]["status"], "translating");
}

#[tokio::test]
async fn an_answer_that_comes_too_late_does_nothing() {
    let site = Site::start().await;
    let batch = json!({ "batch_id": site.create().await });
    let question = site.call(&site.key, "delete_batch", &batch, None).await;
    // Ten minutes are too long to wait, so the server's state is sealed again with other lifetimes.
    let account = site.data("GET /v1/account", json!({})).await;
    let subject = json!([account["workspace"]["id"], account["credential"]["id"], "delete_batch", batch]).to_string();
    let codec = RequestStateCodec::try_new(site.service.signing_key("confirmation").await.unwrap()).unwrap();
    let binding = codec.open_with(text(&question["requestState"]), subject.as_bytes()).unwrap();
    let endless = || SealOptions::new().associated_data(subject.as_bytes());
    assert_ne!(question["requestState"], codec.seal_with(&binding, &endless()));
    let answer = async |lifetime| {
        let question = json!({ "requestState": codec.seal_with(&binding, &endless().ttl(lifetime)) });
        tokio::time::sleep(Duration::from_millis(5)).await;
        site.call(&site.key, "delete_batch", &batch, Some((&question, "accept"))).await["structuredContent"].take()
    };
    assert!(text(&answer(Duration::ZERO).await["error"]["message"]).contains("has expired"));
    assert_eq!(answer(Duration::from_hours(1)).await["deleted"], true);
}

#[tokio::test]
async fn an_assistant_marks_a_segment_as_reviewed_only_once_its_user_agrees() {
    let site = Site::start().await;
    let id = site.completed().await;
    let segment = async || site.data(&format!("GET /v1/batches/{id}/segments"), json!({})).await[0].take();
    let submit = async |arguments: &Value, answer: Option<(&Value, &str)>| {
        site.call(&site.key, "submit_translations", arguments, answer).await
    };
    let segment_id = segment().await["id"].take();
    let accept = json!({ "batch_id": id, "language": "de", "accept": [segment_id] });
    let question = submit(&accept, None).await;
    assert!(text(&question["inputRequests"]["confirm"]["params"]["message"]).contains("1 of the German"));
    assert_eq!(code(&submit(&accept, Some((&question, "decline"))).await), "declined");

    // A correction needs no answer, and an answer from before it does not cover the new text.
    let correct = json!({ "batch_id": id, "language": "de", "translations": { text(&segment_id): "Hallo" } });
    assert_eq!(submit(&correct, None).await["structuredContent"]["accepted"][0], segment_id);
    let question = submit(&accept, Some((&question, "accept"))).await;
    assert_eq!(segment().await["state"], "done");
    submit(&accept, Some((&question, "accept"))).await;
    assert_eq!(segment().await["state"], "reviewed");
}
