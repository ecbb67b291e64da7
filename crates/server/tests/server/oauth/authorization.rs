//! Authorization requests.

use tolka_service::Scope;

use super::*;

#[tokio::test]
async fn every_answer_carries_the_state_and_the_issuer() {
    let flow = Flow::on(Site::start().await, "viewer").await;
    for (changes, allow, error) in [
        (json!({}), true, None),
        (json!({ "redirect_uri": null, "scope": "openid offline_access", "resource": "" }), true, None),
        (json!({}), false, Some("access_denied")),
        (json!({ "response_type": "token" }), true, Some("unsupported_response_type")),
        (json!({ "code_challenge": null }), true, Some("invalid_request")),
        (json!({ "code_challenge": "short" }), true, Some("invalid_request")),
        (json!({ "code_challenge_method": "plain" }), true, Some("invalid_request")),
        (json!({ "code_challenge_method": null }), true, Some("invalid_request")),
        (json!({ "scope": ["usage:read", "usage:read"] }), true, Some("invalid_request")),
        (json!({ "scope": "batches:approve" }), true, Some("invalid_scope")),
        (json!({ "resource": "https://other.example/mcp" }), true, Some("invalid_target")),
        (json!({ "resource": format!("{}/mcpx", flow.site.url) }), true, Some("invalid_target")),
        (json!({ "resource": format!("{}/mcp#part", flow.site.url) }), true, Some("invalid_target")),
    ] {
        let answer = flow.decide(&changes, allow).await;
        assert_eq!((answer["error"].as_str(), answer["code"].is_string()), (error, error.is_none()), "{changes}");
        assert_eq!((text(&answer["state"]), text(&answer["iss"])), ("a b&c", flow.site.url.as_str()));
        let asked = flow.site.service.check_authorization(&flow.user, &flow.query(&changes)).await.unwrap();
        assert_eq!(matches!(asked, Authorization::Redirect(_)), allow && error.is_some(), "{changes}");
    }
}

#[tokio::test]
async fn the_browser_goes_only_to_a_registered_redirect() {
    let mut flow = Flow::start().await;
    let uris = [REDIRECT, "http://localhost:1/back", "http://127.0.0.1/back", "http://[::1]/back", "cursor://app/back"];
    flow.become_client(json!({ "redirect_uris": uris })).await;
    for (redirect, shown) in [
        (REDIRECT, Some(("app.example", false))),
        ("http://localhost:50123/back", Some(("localhost", true))),
        ("http://127.0.0.1:50123/back", Some(("127.0.0.1", true))),
        ("http://[::1]:50123/back", Some(("[::1]", true))),
        ("cursor://app/back", Some(("cursor://app", true))),
        ("", None),
        ("https://other.example/back", None),
        ("https://app.example/back/", None),
        ("https://app.example/back?next=1", None),
        ("https://app.example:8443/back", None),
        ("https://app.example.other.example/back", None),
        ("http://localhost:1/elsewhere", None),
        ("http://localhost:1@other.example/back", None),
        ("http://localhost:1/back#part", None),
    ] {
        let changes = json!({ "redirect_uri": redirect });
        let consent = flow.consent(&changes).await.ok();
        assert_eq!(consent.as_ref().map(|consent| (&*consent.redirect_host, consent.is_local)), shown, "{redirect}");
        let decided = flow.site.service.decide_authorization(&flow.user, &flow.query(&changes), true).await;
        assert_eq!(decided.is_ok_and(|address| address.starts_with(redirect)), shown.is_some(), "{redirect}");
    }
    for client_id in [Value::Null, json!("unknown"), json!([flow.client_id, flow.client_id])] {
        flow.consent(&json!({ "client_id": client_id })).await.unwrap_err();
    }
}

#[tokio::test]
async fn consent_is_for_no_more_than_the_role_and_for_admin_only_on_request() {
    let owner = Flow::on(Site::start().await, "owner").await;
    assert_eq!(owner.consent(&json!({})).await.unwrap().scopes, Scope::ALL[..Scope::ALL.len() - 1]);
    assert_eq!(owner.tokens(&json!({ "scope": "admin" })).await["scope"], "admin");

    let viewer = Flow::on(Site::start().await, "viewer").await;
    let tokens = viewer.tokens(&json!({ "scope": "admin batches:approve batches:read" })).await;
    assert_eq!(tokens["scope"], "batches:read");
    // A higher role does not widen what the user once allowed.
    viewer.site.operate("update_user", json!({ "user_id": "ada@example.com", "role": "owner" })).await;
    assert_eq!(viewer.refresh(&tokens, &json!({ "scope": "admin batches:read" })).await.ok()["scope"], "batches:read");
}
