//! Completing the arguments of prompts and resource templates, where one name always means one thing.

use rmcp::model::{ArgumentInfo, CompletionInfo};
use serde_json::json;
use tolka_service::catalogue;

use super::Server;
use crate::manual::PAGES;

impl Server {
    pub(super) async fn completions(&self, argument: &ArgumentInfo) -> CompletionInfo {
        let typed = argument.value.as_str();
        let starting = |mut values: Vec<String>| {
            values.retain(|value| starts_with(value, typed));
            values
        };
        let mut values = match argument.name.as_str() {
            "language" | "target_languages" => languages(typed),
            "page" => starting(PAGES.iter().map(|page| page.name.to_owned()).collect()),
            "id" | "batch_id" => starting(self.column("list_batches", "id").await),
            "pair" => starting(self.column("list_glossaries", "language_pair").await),
            "file" => starting(self.column("list_files", "path").await),
            _ => Vec::new(),
        };
        values.dedup();
        let total = values.len();
        values.truncate(CompletionInfo::MAX_VALUES);
        let has_more = total > values.len();
        CompletionInfo::with_pagination(values, total.try_into().ok(), has_more).unwrap_or_default()
    }

    /// One field of a list's first page. A caller who may not read the list gets no suggestions.
    async fn column(&self, operation: &str, field: &str) -> Vec<String> {
        let page = self.fetch(operation, json!({ "limit": 100 })).await.unwrap_or_default();
        let items = page["data"].as_array().into_iter().flatten();
        items.filter_map(|item| item[field].as_str()).map(str::to_owned).collect()
    }
}

/// Completes the last of a list of languages, by its tag or its name.
fn languages(typed: &str) -> Vec<String> {
    let last = typed.rsplit(',').next().unwrap_or(typed).trim_start();
    let earlier = &typed[..typed.len() - last.len()];
    let languages = catalogue::languages().into_iter();
    languages
        .filter(|language| {
            [language.tag, &language.name, &language.native_name].iter().any(|name| starts_with(name, last))
        })
        .map(|language| format!("{earlier}{}", language.tag))
        .collect()
}

fn starts_with(text: &str, start: &str) -> bool {
    text.to_lowercase().starts_with(&start.to_lowercase())
}
