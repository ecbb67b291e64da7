//! Which URLs and addresses `file_url` may lead to. Nothing here touches the network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use reqwest::Url;
use serde::Deserialize;

use crate::{ErrorCode, Result};

/// The blocks that IANA does not list as globally reachable, with multicast and the reserved rest.
const SPECIAL_V4: [([u8; 4], u32); 15] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    // Public by the registry, but Azure answers here from inside each machine's host.
    ([168, 63, 129, 16], 32),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

/// `[file_url]` in `config.toml`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UrlRules {
    allowed_hosts: Vec<AllowedHost>,
}

/// `host` for HTTPS on any port, `host:port`, or an origin such as `http://host:8080`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
struct AllowedHost {
    origin: Url,
    on_any_port: bool,
}

impl TryFrom<String> for AllowedHost {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let origin = Url::parse(&if text.contains("://") { text.clone() } else { format!("https://{text}") }).ok();
        let origin = origin.filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
        let origin = origin.filter(|_| !text.contains('*'));
        let origin = origin.ok_or_else(|| format!("write \"{text}\" as host, host:port or http://host:port"))?;
        Ok(Self { origin, on_any_port: !text.contains(':') || text.ends_with(']') && !text.contains("://") })
    }
}

impl UrlRules {
    /// Refuses a URL that may not be fetched from these addresses. With none, it judges the URL alone.
    pub fn check(&self, url: &Url, addresses: impl IntoIterator<Item = IpAddr>) -> Result<()> {
        let fault = if !url.username().is_empty() || url.password().is_some() {
            "holds a user name or a password"
        } else if self.allowed_hosts.iter().any(|host| host.covers(url)) {
            return Ok(());
        } else if url.scheme() != "https" {
            "is not HTTPS"
        } else if !addresses.into_iter().chain(literal_address(url)).all(is_public) {
            "is not at a public address"
        } else {
            return Ok(());
        };
        Err(ErrorCode::UrlNotAllowed.error(format!(
            "The link, or a redirect from it, {fault}. Give a public HTTPS link or upload the file. The operator can \
             allow a host in config.toml."
        )))
    }
}

impl AllowedHost {
    fn covers(&self, url: &Url) -> bool {
        (self.origin.scheme(), self.origin.host()) == (url.scheme(), url.host())
            && (self.on_any_port || self.origin.port() == url.port())
    }
}

/// The parser has already turned every spelling of an address, such as `0x7f.1`, into the usual one.
pub(super) fn literal_address(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let is_in =
                |&(block, bits): &([u8; 4], u32)| (address.to_bits() ^ u32::from_be_bytes(block)) >> (32 - bits) == 0;
            !SPECIAL_V4.iter().any(is_in)
        }
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 leads to the IPv4 address in the last 32 bits.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => is_public(Ipv4Addr::from_bits(address.to_bits() as u32).into()),
        // Protocol assignments such as Teredo, documentation, and 6to4.
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x2002, ..] | [0x3fff, 0..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}
