//! `show_translation`, and the card that it names.

use super::*;

#[tokio::test]
async fn the_tool_names_a_card_that_can_be_read_and_has_a_text_form() {
    let (site, none) = (Site::start().await, json!({}));
    let tools = site.mcp(&none, "tools/list", json!({})).await;
    let tool = tools["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == "show_translation");
    let uri = text(&tool.unwrap()["_meta"]["ui"]["resourceUri"]);
    let card = site.mcp(&none, "resources/read", json!({ "uri": uri })).await["result"]["contents"][0].take();
    assert!(uri.starts_with("ui://") && text(&card["text"]).starts_with("<!doctype html>"));
    assert_eq!(card["mimeType"], "text/html;profile=mcp-app");

    let id = site.completed().await;
    let call = json!({ "name": "show_translation", "arguments": { "batch_id": id } });
    let result = site.mcp(&none, "tools/call", call).await["result"].take();
    assert_eq!(result["structuredContent"]["page_url"], format!("{}/batches/{id}", site.url));
    for fact in ["summary: ", "source: Hello", "target: «Hélló»"] {
        assert!(text(&result["content"][0]["text"]).contains(fact), "{fact}");
    }
}
