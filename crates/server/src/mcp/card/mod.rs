//! The card for `show_translation`, under the MCP Apps extension: one page that needs no network.

use rmcp::model::{MetaObject, Resource, ResourceContents};
use serde_json::{Value, json};
use tolka_service::Operation;
use tolka_service::operations::ShowTranslation;

pub(super) const URI: &str = "ui://tolka/translation";
const MIME_TYPE: &str = "text/html;profile=mcp-app";

const PAGE: &str = concat!(
    "<!doctype html><html lang=\"en\"><head><meta charset=\"utf-8\">",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><title>Tolka</title><style>",
    include_str!("card.css"),
    "</style></head><body><main><p class=\"muted\">Loading…</p></main><script type=\"module\">",
    include_str!("card.js"),
    "</script></body></html>"
);

pub(super) fn resource() -> Resource {
    Resource::new(URI, "translation-card").with_description("The card of show_translation").with_mime_type(MIME_TYPE)
}

pub(super) fn contents() -> ResourceContents {
    ResourceContents::text(PAGE, URI).with_mime_type(MIME_TYPE).with_meta(ui(json!({ "prefersBorder": true })))
}

/// A stateless server cannot know what an older client announced, and a host without cards ignores this.
pub(super) fn tool_meta(tool: &str) -> Option<MetaObject> {
    (tool == ShowTranslation::SPEC.name).then(|| ui(json!({ "resourceUri": URI })))
}

fn ui(settings: Value) -> MetaObject {
    MetaObject([("ui".to_owned(), settings)].into_iter().collect())
}
