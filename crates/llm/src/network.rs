//! What all of Tolka's outgoing requests have in common.

use reqwest::redirect::Policy;
use reqwest::{ClientBuilder, Url};

/// A client for this URL's origin, from which no redirect leads it away.
pub fn client_for(url: &Url) -> ClientBuilder {
    let builder =
        ClientBuilder::new().redirect(Policy::none()).user_agent(concat!("tolka/", env!("CARGO_PKG_VERSION")));
    // Plain HTTP would show its headers to a proxy, and needs none of the system's certificates.
    if url.scheme() == "http" { builder.no_proxy().tls_certs_only([]) } else { builder }
}

/// The innermost error says what happened, such as a refused connection.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
