//! REST, and the pages beside it.

use super::*;

/// Each part is the rest of its `Content-Disposition`, and its text.
fn form(request: RequestBuilder, parts: &[(&str, &str)]) -> RequestBuilder {
    let part = |(head, text): &(&str, &str)| format!("--X\r\nContent-Disposition: form-data; {head}\r\n\r\n{text}\r\n");
    let body = parts.iter().map(part).collect::<String>() + "--X--\r\n";
    request.header("content-type", "multipart/form-data; boundary=X").body(body)
}

#[tokio::test]
async fn a_file_goes_in_as_a_form_and_comes_out_under_its_own_name() {
    let site = Site::start().await;
    let parts = [
        ("name=\"target_languages\"", "de, fr"),
        ("name=\"file\"; filename=\"größe;%.txt\"", "Hello Tolka"),
        ("name=\"keep\"", "[\"Tolka\"]"),
        ("name=\"remember\"", "false"),
    ];
    let create = || send(form(site.request("POST /v1/batches?engine=pseudo").header("idempotency-key", "one"), &parts));
    let id = text(&create().await.ok()["data"]["id"]).to_owned();
    assert_eq!(create().await.ok()["data"]["id"], id);
    site.approve(&id).await;
    site.work(&id).await;

    let file = send(site.request(&format!("GET /v1/batches/{id}/result?format=file&language=fr"))).await;
    assert_eq!(file.text, "«Hélló Tolka»");
    assert_eq!(
        file.headers["content-disposition"],
        "attachment; filename=\"gr__e__.fr.txt\"; filename*=UTF-8''gr%C3%B6%C3%9Fe%3B%25%2Efr%2Etxt"
    );
    let list = send(site.request("GET /v1/batches?limit=1&archived=false&status=completed")).await.ok();
    assert_eq!((&list["data"][0]["id"], &list["has_more"]), (&json!(id), &json!(false)));
    assert_eq!(site.data("POST /v1/operations/list_batches", json!({})).await, list);
    assert_eq!(site.data(&format!("PATCH /v1/batches/{id}"), json!({ "name": "New" })).await["name"], "New");
    assert_eq!(site.data(&format!("DELETE /v1/batches/{id}"), json!({})).await["deleted"], true);
}

#[tokio::test]
async fn a_bad_request_gets_an_error_that_links_to_its_code() {
    let site = Site::start().await;
    let id = site.create().await;
    for (line, body, status, code, words) in [
        ("GET /v1/nothing", "", 404, "not_found", "route"),
        ("PUT /v1/batches", "", 405, "invalid_argument", "method"),
        ("GET /v1/batches/none", "", 404, "not_found", "none"),
        ("GET /v1/batches/%FF", "", 400, "invalid_argument", "UTF-8"),
        ("GET /v1/batches?limit=many", "", 400, "invalid_argument", "not valid"),
        ("GET /v1/batches?limt=1", "", 400, "invalid_argument", "`limt`"),
        ("GET /v1/batches/ID?batch_id=other", "", 400, "invalid_argument", "two different values"),
        ("GET /v1/batches/ID/result?format=file", "", 409, "invalid_state", "no file"),
        ("POST /v1/batches", "[1]", 400, "invalid_argument", "JSON object"),
        ("POST /v1/batches", r#"{"file_path": "a.txt"}"#, 400, "path_not_allowed", ""),
        ("POST /v1/batches", r#"{"content": "{", "filename": "a.json"}"#, 422, "invalid_file", "line 1"),
        ("POST /v1/batches/ID/approve", r#"{"expected_plan_revision": 9}"#, 409, "plan_changed", "revision"),
        ("POST /v1/operations/list_files", "", 404, "not_found", ""),
    ] {
        let error =
            send(site.request(&line.replace("ID", &id)).body(body)).await.refused(status, code).json()["error"].take();
        assert!(text(&error["message"]).contains(words), "{line}: {error}");
        assert_eq!(error["docs_url"], format!("{}/docs/errors#{code}", site.url));
        let page = send(site.anonymous(&format!("GET {}", text(&error["docs_url"])))).await;
        assert!(page.text.contains(&format!("id=\"{code}\"")), "{code}");
    }
}

#[tokio::test]
async fn the_manual_and_the_metrics_are_served() {
    let site = Site::start().await;
    let index = send(site.anonymous("GET /docs")).await.text;
    assert!(index.contains("href=\"/docs/formats/office\""));
    let links = |page: &str| {
        Vec::from_iter(page.split("href=\"/").skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()))
    };
    let mut pages = std::collections::HashMap::new();
    for path in links(&index) {
        for link in links(&send(site.anonymous(&format!("GET /{path}"))).await.text) {
            let (target, anchor) = link.split_once('#').unwrap_or((&link, "main"));
            if !pages.contains_key(target) {
                pages.insert(target.to_owned(), send(site.anonymous(&format!("GET /{target}"))).await);
            }
            let is_found = !target.starts_with("docs/") || pages[target].text.contains(&format!("id=\"{anchor}\""));
            assert!(pages[target].status == 200 && is_found, "{path} links to {link}");
        }
    }
    assert!(send(site.anonymous("GET /docs/configuration.md")).await.text.contains("<h2 id=\"limits\">"));

    let id = site.create().await;
    site.status(&id).await;
    let metrics = send(site.request("GET /metrics")).await.text;
    assert!(
        metrics.contains("tolka_http_requests_total{route=\"/v1/batches/{batch_id}\",status=\"200\"} 1"),
        "{metrics}"
    );
    assert!(metrics.contains("tolka_operations_total{operation=\"create_translation\",outcome=\"ok\"} 1"));
    assert!(!metrics.contains(&id));
}

#[tokio::test]
async fn a_glossary_is_patched_replaced_and_read_as_a_resource() {
    let site = Site::start().await;
    let terms = async || send(site.request("GET /v1/glossaries/en-de")).await.ok()["data"]["terms"].take();
    site.data("PATCH /v1/glossaries/en-de", json!({ "terms": { "cart": "Warenkorb" } })).await;
    let file = [("name=\"file\"; filename=\"terms.csv\"", "en,de\nshop,Laden\n")];
    send(form(site.request("PATCH /v1/glossaries/en-de"), &file)).await.ok();
    assert_eq!(terms().await, json!({ "cart": "Warenkorb", "shop": "Laden" }));
    site.data("PUT /v1/glossaries/en-de", json!({ "terms": { "till": "Kasse" } })).await;
    assert_eq!(terms().await, json!({ "till": "Kasse" }));

    let resource = site.mcp(&json!({}), "resources/read", json!({ "uri": "tolka://glossaries/en-de" })).await;
    assert!(text(&resource["result"]["contents"][0]["text"]).contains("Kasse"));
    assert_eq!(resource["result"]["cacheScope"], "private");
    site.data("DELETE /v1/glossaries/en-de", json!({})).await;
    send(site.request("GET /v1/glossaries/en-de")).await.refused(404, "not_found");
}

#[tokio::test]
async fn the_event_export_holds_every_page() {
    let site = Site::start().await;
    for _ in 0..150 {
        site.operate("grant_credits", json!({ "amount": 4242 })).await;
    }
    let export = send(site.request("GET /v1/events?format=csv&limit=1")).await;
    assert_eq!(export.headers["content-type"], "text/csv; charset=utf-8");
    assert_eq!((export.text.matches("time,user").count(), export.text.matches(",4242,").count()), (1, 150));
    send(site.request("GET /v1/events?format=csv&from=then")).await.refused(400, "invalid_argument");
}
