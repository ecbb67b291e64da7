//! The `tolka://` resources.

use rmcp::ErrorData;
use rmcp::model::*;
use serde_json::json;
use tolka_service::{ErrorCode, catalogue};

use super::{HOUR_MILLISECONDS, Server, card};
use crate::manual::{PAGES, Page};

const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown";

pub(super) fn list() -> Vec<Resource> {
    let table = |name, description| {
        Resource::new(format!("tolka://{name}"), name).with_description(description).with_mime_type(JSON)
    };
    let pages = PAGES.iter().map(|page| {
        let resource = Resource::new(format!("tolka://docs/{}", page.name), format!("docs/{}", page.name));
        resource.with_title(page.title()).with_mime_type(MARKDOWN)
    });
    let tables = [
        table("formats", "The file formats that Tolka translates, with their extensions and size limits"),
        table("languages", "The languages that Tolka knows, with their tags and names"),
    ];
    tables.into_iter().chain(pages).chain([card::resource()]).collect()
}

pub(super) fn templates() -> Vec<ResourceTemplate> {
    let template = |uri, name, description| ResourceTemplate::new(uri, name).with_description(description);
    vec![
        template("tolka://docs/{page}", "docs", "A page of the manual").with_mime_type(MARKDOWN),
        template("tolka://batches/{id}", "batch", "A batch, as get_batch shows it").with_mime_type(JSON),
        template("tolka://batches/{id}/results/{language}", "result", "A translated text file under 2 MB"),
        template("tolka://glossaries/{pair}", "glossary", "A default glossary, as get_glossary shows it")
            .with_mime_type(JSON),
    ]
}

pub(super) fn result_uri(batch_id: &str, language: &str) -> String {
    format!("tolka://batches/{batch_id}/results/{language}")
}

impl Server {
    pub(super) async fn read(&self, uri: &str) -> Result<ReadResourceResult, ErrorData> {
        self.contents(uri).await.map_err(|error| {
            let is_missing = error.code == ErrorCode::NotFound;
            let mut refusal = self.protocol_error(error);
            refusal.data.get_or_insert_default()["uri"] = uri.into();
            if is_missing { ErrorData::resource_not_found(refusal.message, refusal.data) } else { refusal }
        })
    }

    async fn contents(&self, uri: &str) -> tolka_service::Result<ReadResourceResult> {
        let missing = || ErrorCode::NotFound.error(format!("There is no resource {uri}. List the resources."));
        let (lasting, changing) = ((HOUR_MILLISECONDS, CacheScope::Public), (0, CacheScope::Private));
        if uri == card::URI {
            return Ok(ReadResourceResult::new(vec![card::contents()])
                .with_ttl_ms(lasting.0)
                .with_cache_scope(lasting.1));
        }
        let path: Vec<&str> = uri.strip_prefix("tolka://").unwrap_or_default().split('/').collect();
        let (text, mime_type, (ttl, scope)) = match path[..] {
            ["formats"] => {
                let formats = catalogue::formats(&self.backend.settings().config.limits);
                (json!({ "data": formats }).to_string(), JSON, lasting)
            }
            ["languages"] => (json!({ "data": catalogue::languages() }).to_string(), JSON, lasting),
            ["docs", ref page @ ..] => {
                // Expanding the template escapes the slash in a page's name.
                let page = Page::named(&page.join("/").replace("%2F", "/")).ok_or_else(missing)?;
                (page.markdown.to_owned(), MARKDOWN, lasting)
            }
            ["batches", id] => (self.batch(id).await?.to_string(), JSON, changing),
            ["batches", id, "results", language] => {
                let arguments = json!({ "batch_id": id, "format": "content", "language": language });
                let delivery = self.fetch("get_batch_result_link", arguments).await?;
                (delivery["content"].as_str().unwrap_or_default().to_owned(), "text/plain", changing)
            }
            ["glossaries", pair] => {
                (self.fetch("get_glossary", json!({ "language_pair": pair })).await?.to_string(), JSON, changing)
            }
            _ => return Err(missing()),
        };
        let contents = ResourceContents::text(text, uri).with_mime_type(mime_type);
        Ok(ReadResourceResult::new(vec![contents]).with_ttl_ms(ttl).with_cache_scope(scope))
    }
}
