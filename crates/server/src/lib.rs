//! Thin adapters that offer the service's operations to other programs. They hold no business rules.

pub mod http;
mod manual;
pub mod mcp;
mod oauth;
mod rest;
mod schema;
mod web;

/// The most that a request may hold. Larger files are uploaded, and stream to the blob store.
const MAX_REQUEST_BYTES: usize = 8 << 20;

type Arguments = serde_json::Map<String, serde_json::Value>;
