//! The way from a bare URL to the endpoints, the challenges, and pages on other sites.

use super::*;

#[tokio::test]
async fn a_challenge_leads_to_both_metadata_documents() {
    let site = Site::start().await;
    for (line, resource) in [("POST /mcp", "/mcp"), ("GET /v1/batches", "/v1"), ("GET /metrics", "")] {
        let refusal = send(site.anonymous(line)).await;
        let address = format!("{}/.well-known/oauth-protected-resource{resource}", site.url);
        let challenge = refusal.refused(401, "unauthorized").challenge();
        assert!(challenge.starts_with(&format!("Bearer resource_metadata=\"{address}\", scope=\"account:read ")));
        assert!(challenge.contains("batches:approve") && !challenge.contains("admin"));
        let document = send(site.anonymous(&format!("GET {address}"))).await.ok();
        assert_eq!(document["resource"], format!("{}{resource}", site.url));
        assert_eq!(document["authorization_servers"], json!([site.url]));
        assert!(send(site.anonymous(line).bearer_auth("x")).await.challenge().contains("error=\"invalid_token\""));
    }
    let server = send(site.anonymous("GET /.well-known/oauth-authorization-server")).await.ok();
    assert_eq!(server["issuer"], site.url);
    assert_eq!(server["code_challenge_methods_supported"], json!(["S256"]));
    assert_eq!(server["token_endpoint_auth_methods_supported"][0], "none");
    assert_eq!(server["client_id_metadata_document_supported"], true);
    assert_eq!(server["authorization_response_iss_parameter_supported"], true);
}

#[tokio::test]
async fn a_local_server_may_be_called_localhost() {
    let flow = Flow::start().await;
    let alias = flow.site.url.replace("127.0.0.1", "localhost");
    for (host, url) in [(&alias["http://".len()..], &alias), ("localhost:1", &flow.site.url)] {
        let request = flow.site.anonymous("GET /.well-known/oauth-protected-resource/mcp").header("host", host);
        assert_eq!(send(request).await.ok()["resource"], format!("{url}/mcp"));
    }
    assert_eq!(flow.statuses(&flow.tokens(&json!({ "resource": format!("{alias}/mcp") })).await).await, [200, 401]);
}

#[tokio::test]
async fn a_missing_scope_is_a_challenge_only_where_consent_can_give_it() {
    let flow = Flow::on(Site::start().await, "requester").await;
    let tokens = flow.tokens(&json!({ "scope": "account:read" })).await;
    let rest = send(flow.site.anonymous("GET /v1/batches").bearer_auth(text(&tokens["access_token"]))).await;
    for answer in [flow.call(&tokens, "list_batches").await, rest] {
        let challenge = answer.refused(403, "insufficient_scope").challenge();
        assert!(challenge.starts_with("Bearer error=\"insufficient_scope\", resource_metadata="), "{challenge}");
        assert!(challenge.ends_with("scope=\"account:read batches:read\""), "{challenge}");
    }
    let result = &flow.call(&tokens, "approve_translation").await.ok()["result"];
    assert_eq!(result["structuredContent"]["error"]["code"], "insufficient_scope");
}

#[tokio::test]
async fn any_page_may_call_the_oauth_endpoints_and_only_a_listed_one_the_api() {
    let listed = "https://inspector.example";
    let site = Site::with(|settings| settings.config.allowed_origins = vec![format!("{listed}/")]).await;
    for (origin, path, is_allowed) in [
        ("https://other.example", "/.well-known/oauth-authorization-server", true),
        ("https://other.example", "/.well-known/oauth-protected-resource/mcp", true),
        ("https://other.example", "/oauth/register", true),
        ("https://other.example", "/oauth/token", true),
        ("https://other.example", "/oauth/revoke", true),
        ("https://other.example", "/mcp", false),
        (listed, "/mcp", true),
        (listed, "/v1/batches", true),
        (listed, "/oauth/authorize", false),
        (listed, "/sign-in", false),
    ] {
        for method in ["OPTIONS", "POST"] {
            let request = site.anonymous(&format!("{method} {path}")).header("origin", origin);
            let answer = send(request.header("access-control-request-headers", "authorization")).await;
            assert_eq!(answer.status != 403, is_allowed, "{origin} {method} {path}");
            assert_eq!(
                answer.headers.get("access-control-allow-origin").is_some_and(|named| named == origin),
                is_allowed
            );
            assert!(!answer.headers.contains_key("access-control-allow-credentials"));
            if is_allowed && method == "OPTIONS" {
                assert!(answer.status == 204 && answer.headers["access-control-allow-headers"] == "authorization");
            }
        }
    }
}
