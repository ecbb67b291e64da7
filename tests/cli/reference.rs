//! Makes the pages of `docs/reference/` from what the binary says of itself, and finds them stale or current.
//!
//! A page's introduction is written by hand. All that follows [`MARKER`] is made here.

mod commands;
mod operations;

use serde_json::json;

use super::remote::Team;
use super::*;

const MARKER: &str = "<!-- The rest is generated: UPDATE_REFERENCE=1 cargo test --test cli reference -->\n";

#[track_caller]
fn check(name: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("docs/reference/{name}.md"));
    let page = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (introduction, present) = page.split_once(MARKER).expect("the page has the marker");
    if present != generated {
        assert!(
            std::env::var_os("UPDATE_REFERENCE").is_some(),
            "docs/reference/{name}.md is stale. Rewrite it with: UPDATE_REFERENCE=1 cargo test --test cli reference"
        );
        std::fs::write(path, [introduction, MARKER, generated].concat()).unwrap();
    }
}

/// Nothing if there are no rows.
fn table<const COLUMNS: usize>(headings: [&str; COLUMNS], rows: impl IntoIterator<Item = [String; COLUMNS]>) -> String {
    let line = |cells: [String; COLUMNS]| format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    let body: String = rows.into_iter().map(line).collect();
    let head = format!("\n| {} |\n{}|\n", headings.join(" | "), "|---".repeat(COLUMNS));
    if body.is_empty() { body } else { head + &body }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// On one line, and with nothing outside its code spans that Markdown would read as a tag or as emphasis.
fn prose(text: &str) -> String {
    let pieces = text.split('`').enumerate().map(|(index, piece)| match index % 2 {
        0 => piece.replace('<', "&lt;").replace('*', "\\*"),
        _ => piece.to_owned(),
    });
    pieces.collect::<Vec<_>>().join("`").replace('\n', " ")
}

#[test]
fn the_commands_are_current() {
    check("commands", &commands::page(&Sandbox::with(&[])));
}

#[tokio::test]
async fn the_tools_routes_and_errors_are_current() {
    let team = Team::start("", &[]);
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let read = async |request: reqwest::RequestBuilder| request.send().await.unwrap().json::<Value>().await.unwrap();
    let openapi = read(client.get(format!("{}/openapi.json", team.url))).await;

    let key = team.server.ok("keys create --name reader").stdout;
    let list = client.post(format!("{}/mcp", team.url)).bearer_auth(key.trim());
    let list =
        list.header("accept", "application/json, text/event-stream").header("mcp-protocol-version", "2025-11-25");
    let over_http = read(list.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }))).await;
    let mut connection = mcp::Connection::open(team.server.command("mcp"), mcp::MODERN);
    let over_stdio = connection.request("tools/list", json!({}));
    connection.close();
    let tools = [&over_stdio, &over_http].map(|list| &list["result"]["tools"].as_array().unwrap()[..]);

    check("tools", &operations::tools(tools));
    check("routes", &operations::routes(&openapi, tools[1]));
    let error = &openapi["components"]["responses"]["Error"]["content"]["application/json"]["schema"];
    let codes = error["properties"]["error"]["properties"]["code"]["oneOf"].as_array().unwrap();
    let row = |code: &Value| {
        assert!(code["x-status"].is_number(), "give each code a doc comment: {code}");
        [format!("`{}`", text(&code["const"])), code["x-status"].to_string(), prose(text(&code["description"]))]
    };
    check("errors", &table(["Code", "Status", "Cause and next step"], codes.iter().map(row)));
}
