//! Dynamic registration, and client ID metadata documents from a server on a loopback port.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};

use super::*;

#[tokio::test]
async fn registration_keeps_what_is_safe_and_says_what_it_kept() {
    let mut flow = Flow::start().await;
    let metadata = json!({
        "client_name": format!("<b>\u{202E}\n{}", "x".repeat(200)), "redirect_uris": [REDIRECT, "http://app.example/"],
        "grant_types": ["authorization_code", "urn:other"], "token_endpoint_auth_method": "private_key_jwt", "logo_uri": 7,
    });
    let registered = flow.become_client(metadata).await;
    assert_eq!(registered["redirect_uris"], json!([REDIRECT]));
    assert!(registered["token_endpoint_auth_method"] == "none" && registered.get("client_secret").is_none());
    let consent = flow.consent(&json!({})).await.unwrap();
    assert_eq!((consent.client_name, consent.client_host), (format!("<b>{}", "x".repeat(77)), None));

    let long = format!("{REDIRECT}/{}", "x".repeat(5000));
    for redirect in
        ["http://app.example/", "javascript:go()", "data:,x", "/back", "https://app.example/#x", "a:b c", &long]
    {
        flow.register(&json!({ "redirect_uris": [redirect] })).await.oauth_error(400, "invalid_redirect_uri");
    }
    for (metadata, error) in [
        (json!({}), "invalid_redirect_uri"),
        (json!("app"), "invalid_client_metadata"),
        (json!({ "redirect_uris": REDIRECT }), "invalid_client_metadata"),
        (json!({ "redirect_uris": [REDIRECT], "grant_types": ["implicit"] }), "invalid_client_metadata"),
        (json!({ "redirect_uris": [REDIRECT], "padding": "x".repeat(65 << 10) }), "invalid_request"),
    ] {
        flow.register(&metadata).await.oauth_error(400, error);
    }
}

#[tokio::test]
async fn registration_is_within_the_rate_limit() {
    let flow = Flow::on(Site::with(|settings| settings.rate_limit = 1).await, "viewer").await;
    let metadata = json!({ "redirect_uris": [REDIRECT] });
    let answers = futures_util::future::join_all((0..20).map(|_| flow.register(&metadata))).await;
    assert!(answers.iter().any(|answer| answer.status == 429));
}

#[tokio::test]
async fn a_client_that_asked_for_a_secret_must_show_it() {
    let mut flow = Flow::start().await;
    let metadata = json!({ "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "client_secret_basic" });
    let secret = flow.become_client(metadata).await["client_secret"].take();
    let code = flow.decide(&json!({}), true).await["code"].take();
    for wrong in [Value::Null, json!("wrong")] {
        flow.exchange(&code, &json!({ "client_secret": wrong })).await.oauth_error(401, "invalid_client");
    }
    let tokens = flow.exchange(&code, &json!({ "client_secret": secret })).await.ok();
    let fields = json!({ "grant_type": "refresh_token", "refresh_token": tokens["refresh_token"] });
    let request = flow.form("token", fields, &json!({ "client_id": null }));
    send(request.basic_auth(&flow.client_id, secret.as_str())).await.ok();
}

/// Serves a document for each name, and counts the requests.
async fn documents() -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (origin, requests) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(AtomicUsize::new(0)));
    let (own, counter) = (origin.clone(), requests.clone());
    let answer = async move |Path(name): Path<String>| {
        counter.fetch_add(1, Ordering::Relaxed);
        let mut document =
            json!({ "client_id": format!("{own}/{name}"), "client_name": "Desk", "redirect_uris": [REDIRECT] });
        match name.as_str() {
            "moved" => return Redirect::temporary("/good").into_response(),
            "gone" => return StatusCode::NOT_FOUND.into_response(),
            "page" => return "<html>".into_response(),
            "borrowed" => document["client_id"] = format!("{own}/good").into(),
            "huge" => document["padding"] = "x".repeat(65 << 10).into(),
            "signing" => document["token_endpoint_auth_method"] = "private_key_jwt".into(),
            "either" => {
                document["token_endpoint_auth_method"] = "private_key_jwt".into();
                document["token_endpoint_auth_methods_supported"] = json!(["private_key_jwt", "none"]);
                document["grant_types"] = json!(["urn:other", "authorization_code"]);
            }
            "elsewhere" => document["redirect_uris"] = json!(["https://other.example/back"]),
            _ => {}
        }
        axum::Json(document).into_response()
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().route("/{name}", axum::routing::get(answer))).into_future());
    (origin, requests)
}

#[tokio::test]
async fn a_metadata_document_describes_its_client() {
    let (origin, _) = documents().await;
    let rules = serde_json::from_value(json!({ "allowed_hosts": [origin] })).unwrap();
    let mut flow = Flow::on(Site::with(|settings| settings.config.file_url = rules).await, "manager").await;
    for name in ["good", "either"] {
        flow.client_id = format!("{origin}/{name}");
        let consent = flow.consent(&json!({})).await.unwrap();
        assert_eq!((&*consent.client_name, consent.client_host.as_deref()), ("Desk", Some("127.0.0.1")));
        let renewed = flow.refresh(&flow.tokens(&json!({})).await, &json!({})).await.ok();
        assert_eq!(flow.statuses(&renewed).await, [200, 200]);
    }
    for (name, words) in [
        ("moved", "307"),
        ("gone", "404"),
        ("page", "JSON"),
        ("borrowed", "client_id"),
        ("huge", "larger"),
        ("signing", "`none`"),
        ("elsewhere", "not registered"),
        ("", "with a path"),
        ("x/../good", "plain"),
        ("good#part", "plain"),
    ] {
        let error = flow.consent(&json!({ "client_id": format!("{origin}/{name}") })).await.unwrap_err();
        assert!(error.message.contains(words), "{name}: {error}");
    }
}

#[tokio::test]
async fn a_document_at_a_private_address_is_not_fetched() {
    let ((origin, requests), flow) = (documents().await, Flow::start().await);
    let secure = origin.replace("http:", "https:");
    for origin in [&origin, &secure, &secure.replace("127.0.0.1", "localhost")] {
        let error = flow.consent(&json!({ "client_id": format!("{origin}/good") })).await.unwrap_err();
        assert!(error.message.contains("public HTTPS"), "{error}");
    }
    assert_eq!(requests.load(Ordering::Relaxed), 0);
}
