//! How to connect each assistant, and the apps that are connected.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::Result;
use tolka_service::operations::Page;
use tolka_service::operations::team::{ConnectedApp, DisconnectApp, ListConnectedApps};

use crate::web::show;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "assistants.html")]
struct Assistants<'a> {
    visit: &'a Visit,
    /// Each assistant's name, where its line goes, and the line.
    lines: Vec<(&'static str, &'static str, String)>,
    page: Page<ConnectedApp>,
}

pub async fn show(visit: Visit) -> Result<Response> {
    let (server, in_terminal) = (&visit.node.public_url, "Run this in a terminal.");
    let url = format!("{server}/mcp");
    let lines = vec![
        (
            "Claude and ChatGPT",
            "Add a custom connector with this address, which they must be able to reach.",
            url.clone(),
        ),
        ("Claude Code", in_terminal, format!("claude mcp add --transport http tolka {url}")),
        ("Codex", in_terminal, format!("codex mcp add tolka --url {url}")),
        ("Gemini CLI", in_terminal, format!("gemini mcp add --transport http tolka {url}")),
        (
            "VS Code",
            in_terminal,
            format!("code --add-mcp '{}'", json!({ "name": "tolka", "type": "http", "url": url })),
        ),
        ("Cursor", "Put this in ~/.cursor/mcp.json.", json!({ "mcpServers": { "tolka": { "url": url } } }).to_string()),
        ("The tolka command", in_terminal, format!("tolka login {server}")),
    ];
    let page = visit.call::<ListConnectedApps>(json!({ "cursor": visit.query.get("cursor") })).await?;
    Ok(visit.page("Assistants", &Assistants { visit: &visit, lines, page }))
}

pub async fn act(visit: Visit) -> Outcome {
    let name = visit.form.text("name");
    visit.confirm(format!("Disconnect “{name}”? It loses access until it is allowed again."), "Disconnect")?;
    visit.call::<DisconnectApp>(json!({ "app_id": visit.form.text("id") })).await?;
    visit.done_here("The app is disconnected.")
}
