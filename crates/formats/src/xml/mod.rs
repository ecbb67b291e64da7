//! XML as a tree of spans, for the formats that are written in it. No external entity is ever loaded.

mod document;
mod edit;
mod mixed;
mod node;

pub(crate) use document::{Document, cause};
pub(crate) use edit::{escape_attribute, escape_text, escape_with_quotes, is_forbidden};
pub(crate) use mixed::Inlining;
pub(crate) use node::{Kind, Node};
