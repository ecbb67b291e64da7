//! What stands before every operation: the host, the origin, the key, its scopes and the limits.

use tolka_service::{Scope, operations};

use super::*;

#[tokio::test]
async fn only_the_servers_own_names_and_pages_are_answered() {
    let site = Site::with(|settings| settings.public_url = Some("https://tolka.example".to_owned())).await;
    for (host, origin, status) in [
        ("tolka.example", None, 200),
        ("TOLKA.example:8443", None, 200),
        ("[::1]:1", None, 200),
        ("localhost:1", Some("http://localhost:1"), 200),
        ("127.0.0.1:1", Some("https://tolka.example"), 200),
        ("other.example", None, 403),
        ("other.example", Some("http://other.example"), 403),
        ("localhost.other.example", None, 403),
        ("tolka.example", Some("https://other.example"), 403),
        ("localhost:1", Some("http://localhost:2"), 403),
        ("tolka.example", Some("null"), 403),
    ] {
        for request in
            [site.request("GET /v1/batches"), site.mcp_request(&site.key, &json!({}), "tools/list", json!({}))]
        {
            let request = origin
                .into_iter()
                .fold(request.header("host", host), |request, origin| request.header("origin", origin));
            assert_eq!(send(request).await.status, status, "{host} {origin:?}");
        }
    }
    assert_eq!(send(site.anonymous("GET /healthz").header("host", "probe")).await.ok()["status"], "ok");
}

#[tokio::test]
async fn every_route_in_the_openapi_document_needs_a_key_and_its_scope() {
    let site = Site::start().await;
    let document = send(site.anonymous("GET /openapi.json")).await.ok();
    let mut names = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let line = format!("{} {}", method.to_uppercase(), path.replace(['{', '}'], ""));
            let answer = send(site.anonymous(&line)).await;
            assert!(answer.refused(401, "unauthorized").headers.contains_key("www-authenticate"));
            if let Some(needed) = operation["security"][0]["key"][0].as_str() {
                let others = Scope::ALL.iter().map(|scope| scope.name()).filter(|scope| *scope != needed).collect();
                send(site.anonymous(&line).bearer_auth(site.new_key(others).await))
                    .await
                    .refused(403, "insufficient_scope");
            }
            names.push(text(&operation["operationId"]));
        }
    }
    for operation in operations::all() {
        let spec = &operation.spec;
        assert_eq!(names.contains(&spec.name), spec.surfaces.contains(&Surface::Rest), "{}", spec.name);
    }
}

#[tokio::test]
async fn a_key_over_its_rate_is_told_when_to_retry_and_slows_no_other() {
    let site = Site::with(|settings| settings.rate_limit = 1).await;
    let answers = futures_util::future::join_all((0..20).map(|_| send(site.request("GET /v1/batches")))).await;
    let refusal = answers.iter().find(|answer| answer.status != 200).unwrap();
    assert_eq!(refusal.refused(429, "rate_limited").headers["retry-after"], "1");
    send(site.anonymous("GET /v1/batches").bearer_auth(site.new_key(Value::Null).await)).await.ok();
}

#[tokio::test]
async fn a_request_over_eight_mebibytes_is_refused() {
    let site = Site::start().await;
    for line in ["POST /mcp", "POST /v1/batches"] {
        send(site.request(line).body(vec![b' '; (8 << 20) + 1])).await.refused(413, "too_large");
    }
}
