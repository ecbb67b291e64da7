//! Fetching a URL that a caller names. Each hop is resolved once, checked, and connected to at just those addresses.

use std::net::SocketAddr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use reqwest::header::{ACCEPT, LOCATION};
use reqwest::{ClientBuilder, Response, Url};

use super::address::literal_address;
use super::input::{SizeLimit, check_file_name};
use super::{ReceivedFile, UrlRules};
use crate::network::{client_for, root_cause};
use crate::{Config, Error, ErrorCode, Result};

const MOST_REDIRECTS: usize = 5;
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
const LONGEST_FETCH: Duration = Duration::from_mins(5);
const LONGEST_DOCUMENT_FETCH: Duration = Duration::from_secs(10);

pub(super) async fn fetch(url: &str, filename: Option<String>, config: &Config) -> Result<ReceivedFile> {
    let url = Url::parse(url).map_err(|error| {
        ErrorCode::InvalidArgument
            .error(format!("`file_url` is not a URL ({error}). Give one that starts with https://."))
    })?;
    let download = async {
        let mut response = follow(url.clone(), &config.file_url).await?;
        let name = filename.map_or_else(|| name_from([&url, response.url()], config), Ok)?;
        let (limit, mut bytes) = (SizeLimit::of(&name, &config.limits)?, Vec::new());
        limit.check(response.content_length().unwrap_or(0))?;
        while let Some(piece) = response.chunk().await.map_err(failed)? {
            limit.check((bytes.len() + piece.len()) as u64)?;
            bytes.extend_from_slice(&piece);
        }
        Ok(ReceivedFile { name, bytes, is_on_disk: false })
    };
    tokio::time::timeout(LONGEST_FETCH, download).await.unwrap_or_else(|_| Err(unavailable("it takes too long")))
}

/// A small JSON document at exactly this URL, without redirects. The error is the cause, as a clause.
pub(crate) async fn fetch_document(url: &Url, rules: &UrlRules, limit: usize) -> std::result::Result<Vec<u8>, String> {
    let cause = |error: reqwest::Error| root_cause(&error.without_url());
    let download = async {
        let builder = checked_client(url, rules).await.map_err(|_| "it is not at a known, public HTTPS address")?;
        let request = builder.build().map_err(cause)?.get(url.clone()).header(ACCEPT, "application/json");
        let (mut response, mut bytes) = (request.send().await.map_err(cause)?, Vec::new());
        if response.status() != reqwest::StatusCode::OK {
            return Err(format!("the answer was {}", response.status()));
        }
        while let Some(piece) = response.chunk().await.map_err(cause)? {
            bytes.extend_from_slice(&piece);
            if bytes.len() > limit {
                return Err(format!("it is larger than {limit} bytes"));
            }
        }
        Ok(bytes)
    };
    tokio::time::timeout(LONGEST_DOCUMENT_FETCH, download).await.unwrap_or_else(|_| Err("it takes too long".to_owned()))
}

async fn follow(mut url: Url, rules: &UrlRules) -> Result<Response> {
    for _ in 0..=MOST_REDIRECTS {
        let client = checked_client(&url, rules).await?.build().map_err(failed)?;
        let response = client.get(url.clone()).send().await.map_err(failed)?;
        let (status, location) = (response.status(), response.headers().get(LOCATION));
        match location.and_then(|location| url.join(str::from_utf8(location.as_bytes()).ok()?).ok()) {
            Some(next) if status.is_redirection() => url = next,
            _ if status == reqwest::StatusCode::OK => return Ok(response),
            _ => return Err(unavailable(&format!("the answer was {status}"))),
        }
    }
    let message = format!("The link redirects more than {MOST_REDIRECTS} times. Give a direct link to the file.");
    Err(ErrorCode::UrlNotAllowed.error(message))
}

async fn checked_client(url: &Url, rules: &UrlRules) -> Result<ClientBuilder> {
    rules.check(url, [])?;
    // A proxy would resolve the name again, out of the guard's sight.
    let builder = client_for(url).no_proxy();
    let builder = builder.connect_timeout(LONGEST_SILENCE).read_timeout(LONGEST_SILENCE);
    let Some(host) = url.host_str().filter(|_| literal_address(url).is_none()) else { return Ok(builder) };
    let found = tokio::net::lookup_host((host, 0)).await.map_err(|_| unavailable("its host is unknown"))?;
    let addresses: Vec<SocketAddr> = found.collect();
    rules.check(url, addresses.iter().map(SocketAddr::ip))?;
    Ok(builder.resolve_to_addrs(host, &addresses))
}

/// The last part of the first URL that ends in the name of a known kind of file.
fn name_from(urls: [&Url; 2], config: &Config) -> Result<String> {
    let names = urls.into_iter().filter_map(|url| url.path_segments()?.next_back());
    let mut names = names.map(|name| percent_decode_str(name).decode_utf8_lossy().replace(['/', '\\'], "_"));
    names.find(|name| check_file_name(name).is_ok() && SizeLimit::of(name, &config.limits).is_ok()).ok_or_else(|| {
        ErrorCode::UnsupportedFormat
            .error("The link does not end in the name of a file that Tolka reads. Add `filename`, as in report.docx.")
    })
}

/// The URL stays out of the message, since its query may be a secret.
fn failed(error: reqwest::Error) -> Error {
    unavailable(&root_cause(&error.without_url()))
}

fn unavailable(cause: &str) -> Error {
    ErrorCode::InvalidArgument
        .error(format!("`file_url` cannot be fetched: {cause}. Give a link that needs no sign-in, or upload the file."))
}
