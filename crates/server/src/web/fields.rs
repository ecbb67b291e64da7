//! The fields of a form or a query, as a browser sends them.

use serde_json::Value;
use url::form_urlencoded;

#[derive(Clone, Default)]
pub(super) struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        let mut fields = Self::default();
        form_urlencoded::parse(encoded).for_each(|(name, value)| fields.push(&name, &value));
        fields
    }

    /// A browser sends every line break as CRLF, whatever the text had.
    pub fn push(&mut self, name: &str, value: &str) {
        self.0.push((name.to_owned(), value.replace("\r\n", "\n")));
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// One for each ticked box of that name.
    pub fn all(&self, name: &str) -> Vec<&str> {
        self.pairs().filter(|(other, _)| *other == name).map(|(_, value)| value).collect()
    }

    /// As it was typed, and empty if it is missing.
    pub fn text(&self, name: &str) -> &str {
        self.pairs().find(|(other, _)| *other == name).map_or("", |(_, value)| value)
    }

    /// Trimmed, and `None` if that leaves nothing.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(self.text(name).trim()).filter(|text| !text.is_empty())
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn holds(&self, name: &str, value: &str) -> bool {
        self.pairs().any(|pair| pair == (name, value))
    }

    /// The values of ticked boxes, or what was typed with commas between. `None` if there are none.
    pub fn list(&self, name: &str) -> Option<Vec<&str>> {
        let items = self.all(name).into_iter().flat_map(|value| value.split([',', '،', '、', '，']));
        let items: Vec<&str> = items.map(str::trim).filter(|item| !item.is_empty()).collect();
        (!items.is_empty()).then_some(items)
    }

    /// What is no number stays text, for the operation to refuse.
    pub fn number(&self, name: &str) -> Option<Value> {
        self.get(name).map(|text| text.parse::<u64>().map_or_else(|_| text.into(), Value::from))
    }

    /// `path` with these fields as its query, after `name` is set to `value`. Any change but that of the cursor starts
    /// the list afresh.
    pub fn link(&self, path: &str, name: &str, value: &str) -> String {
        let kept = self.pairs().filter(|(other, _)| *other != name && *other != "cursor");
        link(path, kept.chain([(name, value)]))
    }
}

/// `path` with a query of those fields that are not empty.
pub(super) fn link<'a>(path: &str, fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let given = fields.into_iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}
