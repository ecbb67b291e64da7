//! What the requests that Tolka sends to files and to other Tolka servers have in common.

use reqwest::redirect::Policy;
use reqwest::{ClientBuilder, Url};

use crate::{ErrorCode, Result};

/// A client for this URL's origin, from which no redirect leads it away.
pub fn client_for(url: &Url) -> ClientBuilder {
    let builder =
        ClientBuilder::new().redirect(Policy::none()).user_agent(concat!("tolka/", env!("CARGO_PKG_VERSION")));
    // Plain HTTP would show its headers to a proxy, and needs none of the system's certificates.
    if url.scheme() == "http" { builder.no_proxy().tls_certs_only([]) } else { builder }
}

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

/// The innermost error says what happened, such as a refused connection.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
