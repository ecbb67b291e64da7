//! MCP over HTTP, message by message. `tests/python` drives it with the official clients.

use reqwest::Response;

use super::*;

/// The messages of a streamed response.
struct Events {
    response: Response,
    unread: String,
}

impl Events {
    async fn open(request: RequestBuilder) -> Self {
        Self { response: request.send().await.unwrap(), unread: String::new() }
    }

    async fn next(&mut self) -> Option<Value> {
        loop {
            while let Some(end) = self.unread.find('\n') {
                let line: String = self.unread.drain(..=end).collect();
                if let Some(message) = line.strip_prefix("data:") {
                    return Some(serde_json::from_str(message).unwrap());
                }
            }
            self.unread.push_str(str::from_utf8(&self.response.chunk().await.unwrap()?).unwrap());
        }
    }
}

impl Site {
    async fn listen(&self, key: &str, uris: &[&str]) -> (Value, Events) {
        let filter = json!({ "notifications": { "resourceSubscriptions": uris } });
        let mut events = Events::open(self.mcp_request(key, &json!({}), "subscriptions/listen", filter)).await;
        (events.next().await.unwrap()["params"]["notifications"]["resourceSubscriptions"].take(), events)
    }
}

#[tokio::test]
async fn every_older_version_is_served_without_a_session() {
    let site = Site::start().await;
    let id = site.completed().await;
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let hello =
            json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
        let greeting = send(rpc(site.request("POST /mcp"), version, "initialize", hello)).await;
        assert!(!greeting.headers.contains_key("mcp-session-id"));
        assert_eq!(greeting.ok()["result"]["protocolVersion"], version);
        assert_eq!(greeting.ok()["result"]["capabilities"]["resources"], json!({}));
        let call = json!({ "name": "get_batch_result_link", "arguments": { "batch_id": id } });
        let result = send(rpc(site.request("POST /mcp"), version, "tools/call", call)).await.ok()["result"].take();
        let link = result["content"][1]["uri"].as_str();
        assert_eq!(link.is_some_and(|uri| uri.contains("/downloads/")), version >= "2025-06-18");
    }
}

#[tokio::test]
async fn all_tools_together_stay_small() {
    let site = Site::start().await;
    let key = site.new_key(json!(tolka_service::Scope::ALL)).await;
    let answer = send(site.mcp_request(&key, &json!({}), "tools/list", json!({}))).await;
    let tools = answer.ok()["result"]["tools"].as_array().unwrap().clone();
    assert!(tools.len() <= 40 && answer.text.len() <= 30_000, "{} tools in {} bytes", tools.len(), answer.text.len());

    let argument = |tool: &str, name: &str| {
        tools.iter().find(|listed| listed["name"] == tool).unwrap()["inputSchema"]["properties"][name].clone()
    };
    assert!(argument("create_translation", "select")["properties"]["keys"].is_object());
    assert_eq!(
        argument("create_job", "select"),
        json!({ "type": "object", "description": "As in create_translation." })
    );
    assert_eq!(argument("plan_translation", "engine"), json!({ "type": "string" }));
    assert_eq!(argument("create_job", "engine"), argument("create_translation", "engine"));
}

#[tokio::test]
async fn the_tools_follow_the_key_and_the_transport() {
    let site = Site::start().await;
    let list = site.mcp(&json!({}), "tools/list", json!({})).await["result"].take();
    assert_eq!(list["cacheScope"], "private");
    let tool = |name: &str| list["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).cloned();
    assert!(tool("create_upload_url").is_some() && tool("list_files").is_none() && tool("create_key").is_none());
    let create = tool("create_translation").unwrap();
    assert!(create["inputSchema"]["properties"].get("file_path").is_none());
    assert_eq!(create["annotations"]["openWorldHint"], true);
    assert_eq!(tool("get_batch_result_link").unwrap()["annotations"]["readOnlyHint"], true);

    let reader = site.new_key(json!(["batches:read"])).await;
    let list = send(site.mcp_request(&reader, &json!({}), "tools/list", json!({}))).await.ok()["result"].take();
    assert!(list["tools"].as_array().unwrap().iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    let call = json!({ "name": "delete_batch", "arguments": { "batch_id": site.create().await } });
    let result = send(site.mcp_request(&reader, &json!({}), "tools/call", call)).await.ok()["result"].take();
    assert_eq!(
        result["structuredContent"]["error"]["docs_url"],
        format!("{}/docs/errors#insufficient_scope", site.url)
    );

    send(rpc(site.request("POST /mcp?toolsets=files"), "2025-11-25", "tools/list", json!({}))).await.ok();
    send(site.request("POST /mcp?toolsets=files,magic")).await.refused(400, "invalid_argument");
}

#[tokio::test]
async fn an_approval_is_a_task_that_any_node_can_show_or_cancel() {
    let mut site = Site::start().await;
    let tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let approve =
        |id| json!({ "name": "approve_translation", "arguments": { "batch_id": id, "expected_plan_revision": 1 } });
    let (finished, cancelled, polled) = (site.create().await, site.create().await, site.create().await);
    assert_eq!(site.mcp(&tasks, "tasks/get", json!({ "taskId": finished })).await["error"]["code"], -32602);
    assert_eq!(site.mcp(&json!({}), "tools/call", approve(&polled)).await["result"]["resultType"], "complete");
    for id in [&finished, &cancelled] {
        let task = site.mcp(&tasks, "tools/call", approve(id)).await["result"].take();
        assert_eq!([&task["resultType"], &task["status"], &task["taskId"]], ["task", "working", id]);
    }

    site.change_node().await;
    site.work(&finished).await;
    for (id, status) in [(&finished, "completed"), (&cancelled, "cancelled")] {
        assert_eq!(site.mcp(&tasks, "tasks/cancel", json!({ "taskId": id })).await["result"]["resultType"], "complete");
        assert_eq!(site.mcp(&tasks, "tasks/get", json!({ "taskId": id })).await["result"]["status"], status);
    }
    let task = site.mcp(&tasks, "tasks/get", json!({ "taskId": finished })).await;
    assert_eq!(task["result"]["result"]["structuredContent"]["status"], "completed");
}

#[tokio::test]
async fn a_waiting_call_reports_rising_progress() {
    let site = Site::start().await;
    let id = site.create().await;
    site.approve(&id).await;
    let arguments = json!({ "batch_id": id, "wait_seconds": 50 });
    let call = json!({ "name": "get_batch", "arguments": arguments, "_meta": { "progressToken": "p" } });
    let mut events = Events::open(site.mcp_request(&site.key, &json!({}), "tools/call", call)).await;
    let mut percentages = vec![events.next().await.unwrap()["params"]["progress"].as_f64().unwrap()];
    site.work(&id).await;
    while let Some(percent) = events.next().await.unwrap()["params"]["progress"].as_f64() {
        percentages.push(percent);
    }
    assert!(percentages.is_sorted_by(|one, next| one < next) && percentages.ends_with(&[100.0]), "{percentages:?}");
}

#[tokio::test]
async fn a_subscription_hears_of_its_batch_and_ends_with_the_server() {
    let site = Site::start().await;
    let id = site.create().await;
    let uri = format!("tolka://batches/{id}");
    let (accepted, mut events) = site.listen(&site.key, &[&uri, "tolka://languages"]).await;
    assert_eq!(accepted, json!([uri]));
    site.data(&format!("POST /v1/batches/{id}/cancel"), json!({})).await;
    let update = events.next().await.unwrap();
    assert_eq!([&update["method"], &update["params"]["uri"]], ["notifications/resources/updated", &uri]);
    site.stop.cancel();
    assert_eq!(events.next().await.unwrap()["result"]["resultType"], "complete");
}

#[tokio::test]
async fn a_subscription_ends_when_its_key_is_revoked() {
    let site = Site::start().await;
    let key = site.operate("create_key", json!({ "name": "brief" })).await;
    let (_, mut events) = site.listen(text(&key["key"]), &[]).await;
    site.operate("revoke_key", json!({ "key_id": key["id"] })).await;
    assert_eq!(events.next().await, None);
}

#[tokio::test]
async fn arguments_are_completed_and_prompts_hold_them() {
    let site = Site::start().await;
    let (id, none) = (site.create().await, json!({}));
    for (name, typed, first) in [
        ("target_languages", "fr, germ", "fr, de"),
        ("language", "Deutsch", "de"),
        ("page", "formats/o", "formats/office"),
        ("batch_id", "bat_", id.as_str()),
    ] {
        let reference = json!({ "type": "ref/prompt", "name": "review_translation" });
        let request = json!({ "ref": reference, "argument": { "name": name, "value": typed } });
        assert_eq!(site.mcp(&none, "completion/complete", request).await["result"]["completion"]["values"][0], first);
    }
    let prompt =
        site.mcp(&none, "prompts/get", json!({ "name": "review_translation", "arguments": { "batch_id": id } })).await;
    assert!(text(&prompt["result"]["messages"][0]["content"]["text"]).ends_with(&format!("batch_id: \"{id}\"")));
    assert_eq!(site.mcp(&none, "prompts/get", json!({ "name": "magic" })).await["error"]["code"], -32602);
}
