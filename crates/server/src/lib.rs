//! Thin adapters that offer the service's operations to other programs. They hold no business rules.

pub mod mcp;

/// The manual: each page's name and its Markdown.
const DOCS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/docs.rs"));
