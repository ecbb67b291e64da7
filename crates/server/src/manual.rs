//! The manual, which is compiled in.

use serde_json::Value;

pub(crate) struct Page {
    /// Its path under `docs/`, without `.md`.
    pub name: &'static str,
    pub markdown: &'static str,
}

pub(crate) const PAGES: &[Page] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

impl Page {
    /// Pages link to each other by file name, so `.md` may follow. The reference needs no folder, which keeps an
    /// error's `docs_url` short.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.strip_suffix(".md").unwrap_or(name);
        PAGES.iter().find(|page| page.name == name || page.name.strip_prefix("reference/") == Some(name))
    }

    /// Empty at the top of the manual.
    pub fn folder(&self) -> &'static str {
        self.name.split_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn title(&self) -> &'static str {
        self.markdown.lines().next().unwrap_or(self.name).trim_start_matches("# ")
    }
}

/// Points the `error` of a refusal, or of a failed batch alone or in a list, at its code in this server's manual.
pub(crate) fn link_error(value: &mut Value, public_url: &str) {
    if let Some(code) = value["error"]["code"].as_str() {
        value["error"]["docs_url"] = format!("{public_url}/docs/errors#{code}").into();
    }
    for item in value.get_mut("data").and_then(Value::as_array_mut).into_iter().flatten() {
        link_error(item, public_url);
    }
}
