//! The files that apps keep their strings in.

mod comment;
mod forms;
mod json;
mod tree;

use crate::Format;
use crate::registry::Walk;

pub(crate) const FORMATS: &[Format] = &[
    Format { name: "json", title: "JSON", extensions: &["json", "jsonc"], walk: Walk::Text(json::walk) },
    Format { name: "arb", title: "Flutter resource bundle", extensions: &["arb"], walk: Walk::Text(json::walk) },
];
