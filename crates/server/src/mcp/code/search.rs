//! Finding operations by keywords.

use std::cmp::Reverse;

use rmcp::model::Tool;
use serde_json::{Value, json};
use tolka_service::Descriptor;

use super::typescript::type_of;

/// Signatures are long, and the point of Code Mode is a small context.
const MOST_MATCHES: usize = 5;
const MOST_KEYWORDS: usize = 32;
/// Words that begin alike count as the same, such as "translate" and "translation".
const STEM_LENGTH: usize = 6;

/// `tools` are those that the caller would be offered outside Code Mode.
pub(super) fn search(tools: &[Tool], query: &str) -> Value {
    // A keyword that fits few operations says more than one like "get".
    let with_rarity = |keyword: String| {
        let fitting = tools.iter().filter(|tool| relevance(tool, &keyword) > 0).count();
        (keyword, 1000 / (fitting + 5))
    };
    let keywords: Vec<(String, usize)> = stems(query).take(MOST_KEYWORDS).map(with_rarity).collect();
    let is_named = |tool: &Tool| query.split([' ', ',', '.']).any(|word| word == tool.name);
    let has_names = tools.iter().any(is_named);
    let score = |tool: &Tool| {
        if has_names {
            usize::from(is_named(tool))
        } else {
            keywords.iter().map(|(keyword, rarity)| rarity * relevance(tool, keyword)).sum()
        }
    };
    let mut scored: Vec<(usize, &Tool)> = tools.iter().map(|tool| (score(tool), tool)).collect();
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let count = scored.iter().take(MOST_MATCHES).filter(|(score, _)| *score > 0).count();
    let (matches, others) = scored.split_at(count);
    json!({
        "operations": matches.iter().map(|(_, tool)| describe(tool)).collect::<Value>(),
        "others": others.iter().map(|(_, tool)| &tool.name).collect::<Vec<_>>(),
    })
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 2);
    words.map(|word| word.to_lowercase().trim_end_matches(['e', 's']).chars().take(STEM_LENGTH).collect())
}

fn relevance(tool: &Tool, keyword: &str) -> usize {
    let (title, description) = (tool.title.as_deref(), tool.description.as_deref());
    let fields = [(4, Some(&*tool.name)), (2, title), (1, description)];
    let fitting = fields.into_iter().filter(|(_, text)| stems(text.unwrap_or_default()).any(|stem| stem == keyword));
    fitting.map(|(weight, _)| weight).sum()
}

fn describe(tool: &Tool) -> Value {
    let input = type_of(&Value::Object((*tool.input_schema).clone()));
    let output =
        Descriptor::named(&tool.name).map(|operation| operation.output_schema().to_value()).unwrap_or_default();
    let signature = format!("tolka.{}(input: {input}): Promise<{}>", tool.name, type_of(&output));
    json!({ "name": tool.name, "description": tool.description, "signature": signature })
}
