//! The YAML or TOML at the head of a document.

use std::ops::Range;

use super::tree::{self, Entry, Quote, Value};
use super::{toml, yaml};
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;
use crate::unit::Unit;

#[derive(Clone, Copy)]
pub(crate) enum FrontMatter {
    Yaml,
    Toml,
}

impl FrontMatter {
    /// Translates the top-level `keys` that hold a text or a list of texts, and makes `lang` and `dir` follow the
    /// target. `span` is what lies between the fences. If that is malformed, nothing is offered or changed.
    pub(crate) fn walk(self, splice: &mut Splice, pass: &mut Pass, span: Range<usize>, keys: &[&str]) -> Result<()> {
        let text = &splice.text()[..span.end];
        let (documents, quote): (_, Quote) = match self {
            Self::Yaml => (yaml::parse(text, span.start, pass.limits())?, yaml::quote),
            Self::Toml => (vec![toml::parse(text, span.start, pass.limits())?], toml::quote),
        };
        for entry in documents.iter().flat_map(Entry::members) {
            if tree::follow_target(entry, splice, pass, quote) {
                continue;
            }
            let items = if let Value::List(list) = &entry.value { &list.entries } else { std::slice::from_ref(entry) };
            if !keys.iter().any(|key| key.eq_ignore_ascii_case(&entry.key)) {
                if !matches!(entry.value, Value::Other) {
                    pass.report.skip("other front matter fields");
                }
                continue;
            }
            let location = format!("front matter, {}", entry.key);
            for scalar in items.iter().filter_map(Entry::scalar) {
                let unit = Unit { key: Some(&entry.key), ..Unit::prose(&location) };
                if let Some(translated) = pass.text(&unit, &scalar.text)? {
                    scalar.replace(splice, &translated.value, quote);
                }
            }
        }
        Ok(())
    }
}
