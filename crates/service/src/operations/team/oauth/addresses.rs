//! The addresses in a request: where the browser may be sent back to, and what a token is for.

use url::{Host, Url};

use super::{OAuthError, Outcome, Parameters};

/// What a token can be for, below the public URL: the whole server, MCP, Code Mode or REST.
pub const RESOURCE_PATHS: [&str; 4] = ["", "/mcp", "/mcp/code", "/v1"];

/// A browser handles these by itself, so they lead to no app.
const BROWSER_SCHEMES: [&str; 12] = [
    "about",
    "blob",
    "data",
    "file",
    "filesystem",
    "ftp",
    "javascript",
    "mailto",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

pub(super) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// People write `localhost` for a server that calls itself `127.0.0.1`.
pub fn is_same_server(one: &Url, other: &Url) -> bool {
    (one.scheme(), one.port()) == (other.scheme(), other.port())
        && (one.host() == other.host() || (is_loopback(one) && is_loopback(other)))
}

/// HTTPS, HTTP to the user's own computer, or an app's own scheme.
pub(super) fn parse_redirect(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_graphic()))?;
    let is_safe = match url.scheme() {
        "http" => is_loopback(&url),
        scheme => !BROWSER_SCHEMES.contains(&scheme),
    };
    (is_safe && url.fragment().is_none() && url.username().is_empty() && url.password().is_none()).then_some(url)
}

/// Exactly the registered one, except that an app on the user's computer listens on whatever port is free.
pub(super) fn is_same_redirect(registered: &str, asked: &str) -> bool {
    let without_port = |text| {
        let mut url = parse_redirect(text).filter(|url| url.scheme() == "http")?;
        url.set_port(None).ok().map(|()| url)
    };
    registered == asked || without_port(registered).is_some_and(|url| Some(url) == without_port(asked))
}

/// Whether a token for `audience` is good at `address`.
pub(super) fn covers(audience: &str, address: &str) -> bool {
    address.strip_prefix(audience).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The `resource` of a request (RFC 8707) in its usual spelling. It must lie within `widest`, which is the default.
pub(super) fn audience(parameters: &Parameters, public_url: &str, widest: &str) -> Outcome<String> {
    let refusal = || OAuthError::new("invalid_target", &format!("Ask for one resource, such as {widest}."));
    let Some(resource) = parameters.optional("resource").map_err(|_| refusal())? else { return Ok(widest.to_owned()) };
    let asked = Url::parse(resource).ok().filter(|url| url.fragment().is_none()).ok_or_else(refusal)?;
    let is_asked = |own: Url| {
        is_same_server(&own, &asked) && own.path().trim_end_matches('/') == asked.path().trim_end_matches('/')
    };
    let mut own = RESOURCE_PATHS.iter().map(|path| format!("{public_url}{path}"));
    own.find(|address| covers(widest, address) && Url::parse(address).is_ok_and(is_asked)).ok_or_else(refusal)
}
