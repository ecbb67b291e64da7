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

/// Rails keeps everything under the language's tag, which follows the target and is no part of any key.
fn within_language<'t, 'a>(document: &'t Entry<'a>, splice: &mut Splice, pass: &mut Pass) -> &'t Entry<'a> {
    let file = splice.text();
    let is_language =
        |entry: &Entry| (matches!(entry.value, Value::Map(_)) || is_empty(entry, file)) && is_language_tag(&entry.key);
    match document.members() {
        [root] if is_language(root) => {
            pass.declare_source(&root.key);
            let tag = tree::spelled_like(&root.key, pass.target());
            // Unquoted, Norwegian's `no` would be read as false.
            tree::Scalar::new(root.key.clone(), root.key_span.clone()).replace(splice, &tag, quote);
            root
        }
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
