//! What the requests that Tolka sends to files and to other Tolka servers have in common.

use reqwest::Url;
pub use tolka_llm::network::{client_for, root_cause};

use crate::{ErrorCode, Result};

/// Reads the address of a server from the named variable. Its path may be a prefix, and ends in a slash.
pub fn server_url(variable: &str, text: &str) -> Result<Url> {
    let is_plain = |url: &Url| {
        url.username().is_empty() && url.password().is_none() && url.query().is_none() && url.fragment().is_none()
    };
    let url = Url::parse(&format!("{}/", text.trim().trim_end_matches('/'))).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https") && is_plain(url)).ok_or_else(|| {
        ErrorCode::InvalidArgument.error(format!("Set {variable} to an address such as https://tolka.example.com."))
    })
}
