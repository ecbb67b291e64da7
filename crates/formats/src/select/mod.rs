//! Chooses which of a file's texts are translated.

mod filter;
mod keys;
mod outline;
mod selector;

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use tolka_text::Language;

pub use outline::Outline;
pub(crate) use selector::Selector;

/// What to translate; by default, all the text. Each list takes only what it names, and its `exclude_` twin
/// leaves out what it names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Select {
    /// Keys with all under them, or globs such as `checkout.*`.
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub exclude_keys: Vec<String>,
    /// Sheets, by name.
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub sheets: Vec<String>,
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub exclude_sheets: Vec<String>,
    /// Source columns, by heading or letter.
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub exclude_columns: Vec<String>,
    /// Rows as a spreadsheet numbers them: `7`, `2-10` or `20-`.
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<String>,
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub exclude_rows: Vec<String>,
    /// Page numbers or ranges.
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<String>,
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub exclude_pages: Vec<String>,
    /// Slide numbers or ranges.
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub slides: Vec<String>,
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub exclude_slides: Vec<String>,
    /// Files or folders in a ZIP, by name or glob.
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub exclude_files: Vec<String>,
    /// Regular expressions that a text contains, in any letter case.
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub patterns: Vec<String>,
    #[serde(deserialize_with = "terms", skip_serializing_if = "Vec::is_empty")]
    pub exclude_patterns: Vec<String>,
    /// The column for each language, such as `{"de": "German"}`; created if missing.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub destination_columns: BTreeMap<Language, String>,
    /// False gives each language its own column, as is the default if a table's header names languages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_place: Option<bool>,
    /// False also replaces the filled cells of destination columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_empty: Option<bool>,
    /// Whether a table's header row is translated too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headings: Option<bool>,
}

/// One of the ways to choose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    File,
    Sheet,
    Column,
    Row,
    Page,
    Slide,
    Key,
    Pattern,
}

impl Axis {
    pub const ALL: [Self; 8] =
        [Self::File, Self::Sheet, Self::Column, Self::Row, Self::Page, Self::Slide, Self::Key, Self::Pattern];

    /// What it chooses, in the singular.
    pub fn noun(self) -> &'static str {
        ["file", "sheet", "column", "row", "page", "slide", "key", "text"][self as usize]
    }

    pub fn is_numbered(self) -> bool {
        matches!(self, Self::Row | Self::Page | Self::Slide)
    }
}

impl Select {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What is taken along an axis, and what is left out.
    pub fn lists(&mut self, axis: Axis) -> (&mut Vec<String>, &mut Vec<String>) {
        match axis {
            Axis::File => (&mut self.files, &mut self.exclude_files),
            Axis::Sheet => (&mut self.sheets, &mut self.exclude_sheets),
            Axis::Column => (&mut self.columns, &mut self.exclude_columns),
            Axis::Row => (&mut self.rows, &mut self.exclude_rows),
            Axis::Page => (&mut self.pages, &mut self.exclude_pages),
            Axis::Slide => (&mut self.slides, &mut self.exclude_slides),
            Axis::Key => (&mut self.keys, &mut self.exclude_keys),
            Axis::Pattern => (&mut self.patterns, &mut self.exclude_patterns),
        }
    }

    fn into_lists(mut self) -> [(Axis, Vec<String>, Vec<String>); 8] {
        Axis::ALL.map(|axis| {
            let (included, excluded) = self.lists(axis);
            (axis, std::mem::take(included), std::mem::take(excluded))
        })
    }

    /// Takes over whatever `other` sets. Exclusions add up.
    pub fn overlay(&mut self, mut other: Self) {
        self.destination_columns.append(&mut other.destination_columns);
        self.in_place = other.in_place.or(self.in_place);
        self.only_empty = other.only_empty.or(self.only_empty);
        self.headings = other.headings.or(self.headings);
        for (axis, new_included, new_excluded) in other.into_lists() {
            let (included, excluded) = self.lists(axis);
            excluded.retain(|term| !new_included.contains(term) && !new_excluded.contains(term));
            excluded.extend(new_excluded);
            if !new_included.is_empty() {
                *included = new_included;
            }
        }
    }

    /// A sentence for each list. A table itself reports where its translations go.
    pub fn describe(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for (axis, included, excluded) in self.clone().into_lists() {
            for (lead, terms) in [("Only", included), ("Not", excluded)] {
                let ending = match (axis, terms.len()) {
                    (_, 0) => continue,
                    (Axis::Pattern, _) => "s that match",
                    (_, 1) if !terms[0].contains(['*', '-']) => "",
                    _ => "s",
                };
                sentences.push(format!("{lead} {}{ending} {}.", axis.noun(), terms.join(", ")));
            }
        }
        sentences
    }
}

/// Callers write `"2-10"` and `[2, 3]` as readily as `["2-10"]`.
fn terms<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a list of strings")]
    enum Terms {
        Text(String),
        Number(u64),
        List(Vec<Terms>),
    }
    fn flatten(terms: Terms) -> Vec<String> {
        match terms {
            Terms::Text(text) => vec![text],
            Terms::Number(number) => vec![number.to_string()],
            Terms::List(list) => list.into_iter().flat_map(flatten).collect(),
        }
    }
    Ok(Option::<Terms>::deserialize(deserializer)?.map(flatten).unwrap_or_default())
}
