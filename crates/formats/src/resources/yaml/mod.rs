//! YAML, as Rails, Symfony and Hugo use it.

mod parser;
mod scalar;

use super::tree::{self, Entry, Value, is_language_tag};
use crate::Result;
use crate::pass::Pass;
use crate::splice::Splice;
pub(super) use parser::parse;
pub(super) use scalar::quote;

pub(super) fn walk(splice: &mut Splice, pass: &mut Pass) -> Result<()> {
    let documents = parse(splice.text(), 0, pass.limits())?;
    let roots: Vec<_> = documents.iter().map(|document| within_language(document, splice, pass)).collect();
    // A new language's file often starts as its root key alone, or with nothing at all.
    if roots.iter().all(|root| is_empty(root, splice.text())) {
        pass.layout.group(&[""; 0], 0..splice.text().len(), splice.text().len(), "");
    }
    tree::walk(splice, pass, &roots, quote)
}

fn is_empty(entry: &Entry, file: &str) -> bool {
    matches!(file[entry.key_span.end..entry.span.end].trim(), "" | ":")
}

/// Rails keeps everything under the language's tag, which follows the target.
fn within_language<'t, 'a>(document: &'t Entry<'a>, splice: &mut Splice, pass: &mut Pass) -> &'t Entry<'a> {
    let file = splice.text();
    let is_language =
        |entry: &Entry| (matches!(entry.value, Value::Map(_)) || is_empty(entry, file)) && is_language_tag(&entry.key);
    match document.members() {
        [root] if is_language(root) => tree::enter_language(root, splice, pass, quote),
        roots => {
            if roots.len() > 1 && roots.iter().all(is_language) {
                pass.report.warn(
                    "The file seems to hold several languages, and all are translated. Give each a file of its own.",
                );
            }
            document
        }
    }
}
