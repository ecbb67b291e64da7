//! Projects over REST and MCP.

use super::*;

#[tokio::test]
async fn a_project_goes_from_its_file_to_a_download() {
    let mut site = Site::start().await;
    let project = json!({ "name": "Shop", "source_language": "en", "target_languages": ["de"] });
    let id = site.data("POST /v1/projects", project).await["id"].take();
    let path = format!("/v1/projects/{}", text(&id));
    let file = json!({ "filename": "web/en.json", "content": r#"{"a": "Open it", "b": "Quit now"}"# });
    assert_eq!(site.data(&format!("POST {path}/files"), file).await["strings"], 2);
    let found = site.data(&format!("GET {path}/strings?search=open&state=pending"), json!({})).await;
    site.data(&format!("POST {path}/strings/tags"), json!({ "string_ids": [found[0]["id"]], "add": ["v2"] })).await;
    let job = json!({ "name": "Spring", "tags": ["v2"], "engine": "pseudo" });
    let job = site.data(&format!("POST {path}/jobs"), job).await;
    site.data(&format!("POST /v1/jobs/{}/authorize", text(&job["id"])), json!({ "expected_plan_revision": 1 })).await;
    site.work(text(&job["batch_id"])).await;
    assert_eq!(site.data("GET /v1/jobs?status=completed", json!({})).await[0]["id"], job["id"]);

    let expected = r#"{"a": "«Ópén ít»", "b": "Quit now"}"#;
    send(site.request(&format!("GET {path}/files/en.json?format=file"))).await.refused(400, "invalid_argument");
    let direct = send(site.request(&format!("GET {path}/files/web%2Fen.json?language=de&format=file"))).await;
    assert_eq!(direct.text, expected);
    assert!(direct.headers["content-disposition"].to_str().unwrap().starts_with("attachment; filename=\"de.json\""));
    let arguments = json!({ "project_id": id, "filename": "en.json", "language": "de" });
    let result =
        site.mcp(&json!({}), "tools/call", json!({ "name": "get_project_file", "arguments": arguments })).await;
    let link = text(&result["result"]["content"][1]["uri"]).strip_prefix(&site.url).unwrap().to_owned();
    site.change_node().await;
    assert_eq!(send(site.anonymous(&format!("GET {link}"))).await.text, expected);

    site.data(&format!("DELETE {path}"), json!({})).await;
    send(site.anonymous(&format!("GET {link}"))).await.refused(404, "not_found");
}
