//! The `tolka://` resources.

use rmcp::ErrorData;
use rmcp::model::*;
use serde_json::json;
use tolka_service::operations::{GetBatch, GetBatchResultLink, ResultFormat};
use tolka_service::{Error, ErrorCode, catalogue};

use super::{HOUR_MILLISECONDS, Server};
use crate::DOCS;

const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown";

pub(super) fn list() -> Vec<Resource> {
    let table = |name, description| {
        Resource::new(format!("tolka://{name}"), name).with_description(description).with_mime_type(JSON)
    };
    let pages = DOCS.iter().map(|(page, text)| {
        let title = text.lines().next().unwrap_or(page).trim_start_matches("# ");
        Resource::new(format!("tolka://docs/{page}"), format!("docs/{page}")).with_title(title).with_mime_type(MARKDOWN)
    });
    let tables = [
        table("formats", "The file formats that Tolka translates, with their extensions and size limits"),
        table("languages", "The languages that Tolka knows, with their tags and names"),
    ];
    tables.into_iter().chain(pages).collect()
}

pub(super) fn templates() -> Vec<ResourceTemplate> {
    let template = |uri, name, description| ResourceTemplate::new(uri, name).with_description(description);
    vec![
        template("tolka://docs/{page}", "docs", "A page of the manual").with_mime_type(MARKDOWN),
        template("tolka://batches/{id}", "batch", "A batch, as get_batch shows it").with_mime_type(JSON),
        template("tolka://batches/{id}/results/{language}", "result", "A translated text file under 2 MB"),
    ]
}

pub(super) fn result_uri(batch_id: &str, language: &str) -> String {
    format!("tolka://batches/{batch_id}/results/{language}")
}

impl Server {
    pub(super) async fn read(&self, uri: &str) -> Result<ReadResourceResult, ErrorData> {
        let missing = || ErrorCode::NotFound.error(format!("There is no resource {uri}. List the resources."));
        let refuse = |error: Error| {
            let data = Some(json!({ "uri": uri, "error": error }));
            match error.code {
                ErrorCode::NotFound => ErrorData::resource_not_found(error.message, data),
                ErrorCode::Internal => ErrorData::internal_error(error.message, data),
                _ => ErrorData::invalid_params(error.message, data),
            }
        };
        let (lasting, changing) = ((HOUR_MILLISECONDS, CacheScope::Public), (0, CacheScope::Private));
        let path: Vec<&str> = uri.strip_prefix("tolka://").unwrap_or_default().split('/').collect();
        let (text, mime_type, (ttl, scope)) = match path[..] {
            ["formats"] => {
                let formats = catalogue::formats(&self.service.settings().config.limits);
                (json!({ "data": formats }).to_string(), JSON, lasting)
            }
            ["languages"] => (json!({ "data": catalogue::languages() }).to_string(), JSON, lasting),
            ["docs", page] => {
                let (_, text) = DOCS.iter().find(|(name, _)| *name == page).ok_or_else(missing).map_err(refuse)?;
                (text.to_string(), MARKDOWN, lasting)
            }
            ["batches", id] => {
                let get = GetBatch { batch_id: id.to_owned(), wait_seconds: None };
                (json!(self.service.call(&self.session, get).await.map_err(refuse)?).to_string(), JSON, changing)
            }
            ["batches", id, "results", language] => {
                let get = GetBatchResultLink {
                    batch_id: id.to_owned(),
                    format: Some(ResultFormat::Content),
                    language: Some(language.to_owned()),
                    ..GetBatchResultLink::default()
                };
                let delivery = self.service.call(&self.session, get).await.map_err(refuse)?;
                (delivery.content.unwrap_or_default(), "text/plain", changing)
            }
            _ => return Err(refuse(missing())),
        };
        let contents = ResourceContents::text(text, uri).with_mime_type(mime_type);
        Ok(ReadResourceResult::new(vec![contents]).with_ttl_ms(ttl).with_cache_scope(scope))
    }
}
