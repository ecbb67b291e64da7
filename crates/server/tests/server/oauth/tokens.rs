//! Codes and tokens: what they open, and when they stop.

use std::time::Duration;

use tolka_service::operations::access::Lifetimes;

use super::*;

async fn with_lifetimes(adjust: impl FnOnce(&mut Lifetimes)) -> Flow {
    Flow::on(Site::with(|settings| adjust(&mut settings.lifetimes)).await, "manager").await
}

#[tokio::test]
async fn a_replayed_code_is_refused_and_ends_its_tokens() {
    let flow = Flow::start().await;
    let code = flow.decide(&json!({}), true).await["code"].take();
    let answer = flow.exchange(&code, &json!({ "redirect_uri": REDIRECT })).await;
    assert!(answer.headers["cache-control"] == "no-store" && answer.ok()["token_type"] == "Bearer");
    // Without the verifier, whoever saw the code cannot end the connection either.
    flow.exchange(&code, &json!({ "code_verifier": CHALLENGE })).await.oauth_error(400, "invalid_grant");
    assert_eq!(flow.statuses(&answer.json()).await, [200, 200]);
    flow.exchange(&code, &json!({})).await.oauth_error(400, "invalid_grant");
    assert_eq!(flow.statuses(&answer.json()).await, [401, 401]);
    flow.refresh(&answer.json(), &json!({})).await.oauth_error(400, "invalid_grant");
}

#[tokio::test]
async fn a_code_is_good_only_with_all_that_it_was_asked_for_with() {
    let flow = Flow::start().await;
    let other = flow.register(&json!({ "redirect_uris": [REDIRECT] })).await.json()["client_id"].take();
    let (url, tokens) = (&flow.site.url, flow.tokens(&json!({})).await);
    let code = flow.decide(&json!({ "resource": format!("{url}/mcp") }), true).await["code"].take();
    for (changes, status, error) in [
        (json!({ "code_verifier": VERIFIER.replace('d', "e") }), 400, "invalid_grant"),
        (json!({ "code_verifier": null }), 400, "invalid_request"),
        (json!({ "redirect_uri": "https://other.example/back" }), 400, "invalid_grant"),
        (json!({ "client_id": other }), 400, "invalid_grant"),
        (json!({ "client_id": "unknown" }), 401, "invalid_client"),
        (json!({ "client_id": null }), 401, "invalid_client"),
        (json!({ "resource": format!("{url}/v1") }), 400, "invalid_target"),
        (json!({ "resource": "https://other.example/mcp" }), 400, "invalid_target"),
        (json!({ "grant_type": "password" }), 400, "unsupported_grant_type"),
        (json!({ "code": [code, code] }), 400, "invalid_request"),
        (json!({ "code": tokens["refresh_token"] }), 400, "invalid_grant"),
        (json!({ "grant_type": "refresh_token", "refresh_token": code }), 400, "invalid_grant"),
        (json!({ "grant_type": "refresh_token", "refresh_token": tokens["access_token"] }), 400, "invalid_grant"),
    ] {
        flow.exchange(&code, &changes).await.oauth_error(status, error);
    }
    for secret in [&code, &tokens["refresh_token"]] {
        assert_eq!(flow.statuses(&json!({ "access_token": secret })).await, [401, 401]);
    }
    flow.exchange(&code, &json!({})).await.ok();
}

#[tokio::test]
async fn a_token_is_good_only_for_its_audience() {
    let mut flow = Flow::start().await;
    for (path, statuses) in
        [("/", [200, 200]), ("/mcp", [200, 401]), ("/mcp/", [200, 401]), ("/mcp/code", [401, 401]), ("/v1", [401, 200])]
    {
        let tokens = flow.tokens(&json!({ "resource": format!("{}{path}", flow.site.url.to_uppercase()) })).await;
        assert_eq!(flow.statuses(&tokens).await, statuses, "{path}");
        assert_eq!(flow.statuses(&flow.refresh(&tokens, &json!({})).await.ok()).await, statuses, "{path}");
    }
    // The same database, behind another public URL.
    let tokens = flow.tokens(&json!({})).await;
    flow.site.change_node().await;
    assert_eq!(flow.statuses(&tokens).await, [401, 401]);
    flow.refresh(&tokens, &json!({})).await.oauth_error(400, "invalid_grant");
}

#[tokio::test]
async fn a_refresh_token_rotates_and_may_be_sent_again_for_a_while() {
    let flow = Flow::start().await;
    let (first, unchanged) = (flow.tokens(&json!({})).await, json!({}));
    let (one, other) = tokio::join!(flow.refresh(&first, &unchanged), flow.refresh(&first, &unchanged));
    let (one, other) = (one.ok(), other.ok());
    assert!(one["refresh_token"] != first["refresh_token"] && one["refresh_token"] == other["refresh_token"]);
    assert_eq!([flow.statuses(&one).await, flow.statuses(&other).await], [[200, 200]; 2]);
    let narrow = flow.refresh(&other, &json!({ "scope": "usage:read" })).await.ok();
    assert_eq!(flow.statuses(&narrow).await, [403, 403]);
    assert_eq!(flow.refresh(&narrow, &unchanged).await.ok()["scope"], first["scope"]);
}

#[tokio::test]
async fn a_refresh_token_that_is_sent_again_later_ends_the_connection() {
    let flow = with_lifetimes(|lifetimes| lifetimes.refresh_grace = Duration::ZERO).await;
    let (first, untouched) = (flow.tokens(&json!({})).await, flow.tokens(&json!({})).await);
    let second = flow.refresh(&first, &json!({})).await.ok();
    flow.refresh(&first, &json!({})).await.oauth_error(400, "invalid_grant");
    flow.refresh(&second, &json!({})).await.oauth_error(400, "invalid_grant");
    assert_eq!([flow.statuses(&second).await, flow.statuses(&untouched).await], [[401, 401], [200, 200]]);
}

#[tokio::test]
async fn a_revoked_token_is_refused() {
    let flow = Flow::start().await;
    let other = flow.register(&json!({ "redirect_uris": [REDIRECT] })).await.json()["client_id"].take();
    for kind in ["access_token", "refresh_token"] {
        let tokens = flow.tokens(&json!({})).await;
        let revoke = |changes| send(flow.form("revoke", json!({ "token": tokens[kind] }), &changes));
        revoke(json!({ "client_id": other })).await.oauth_error(400, "invalid_grant");
        assert_eq!(flow.statuses(&tokens).await, [200, 200]);
        revoke(json!({})).await.ok();
        assert_eq!(flow.statuses(&tokens).await, [401, 401]);
        flow.refresh(&tokens, &json!({})).await.oauth_error(400, "invalid_grant");
        revoke(json!({})).await.ok();
    }
}

#[tokio::test]
async fn codes_and_tokens_expire() {
    let flow = with_lifetimes(|lifetimes| lifetimes.authorization_code = Duration::ZERO).await;
    flow.exchange(&flow.decide(&json!({}), true).await["code"], &json!({})).await.oauth_error(400, "invalid_grant");

    let flow = with_lifetimes(|lifetimes| lifetimes.refresh_token = Duration::ZERO).await;
    flow.refresh(&flow.tokens(&json!({})).await, &json!({})).await.oauth_error(400, "invalid_grant");

    let flow = with_lifetimes(|lifetimes| lifetimes.access_token = Duration::ZERO).await;
    let tokens = flow.tokens(&json!({})).await;
    assert_eq!(flow.statuses(&tokens).await, [401, 401]);
    flow.site.service.clean_up().await.unwrap();
    flow.refresh(&tokens, &json!({})).await.ok();
}

#[tokio::test]
async fn the_role_decides_at_once_which_tools_a_token_lists() {
    let flow = Flow::start().await;
    let tokens = flow.tokens(&json!({})).await;
    let list = || send(flow.site.mcp_request(text(&tokens["access_token"]), &json!({}), "tools/list", json!({})));
    let lists = |answer: Answer| {
        ["list_users", "approve_translation"].map(|name| answer.text.contains(&format!("\"name\":\"{name}\"")))
    };
    assert_eq!(lists(list().await), [true, true]);
    flow.site.operate("update_user", json!({ "user_id": "ada@example.com", "role": "viewer" })).await;
    assert_eq!(lists(list().await), [true, false]);
    flow.site.operate("remove_user", json!({ "user_id": "ada@example.com" })).await;
    list().await.refused(401, "unauthorized");
    flow.refresh(&tokens, &json!({})).await.oauth_error(400, "invalid_grant");
}
