//! Requests to a remote server.
//!
//! Every URL is built on `TOLKA_URL`, whatever address the server puts in its links, and no redirect is followed. So
//! neither a secret nor a document goes to another origin.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::header::{CONTENT_LENGTH, RETRY_AFTER};
use reqwest::{RequestBuilder, Response, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tolka_service::disk::open_source;
use tolka_service::network::{client_for, root_cause, server_url};
use tolka_service::operations::access::UploadTicket;
use tolka_service::{Error, ErrorCode, Result, Spec};

use super::Login;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Planning a large file takes minutes.
const CALL_TIMEOUT: Duration = Duration::from_mins(10);
const TRANSFER_TIMEOUT: Duration = Duration::from_hours(1);
/// Before each new try of a request that is safe to repeat.
const PAUSES: [Duration; 3] = [Duration::from_millis(100), Duration::from_millis(500), Duration::from_secs(2)];
const MOST_RATE_LIMIT_WAITS: usize = 10;
const LONGEST_RATE_LIMIT_WAIT_SECONDS: u64 = 60;

#[derive(Clone)]
pub(super) struct Connection {
    http: reqwest::Client,
    /// Ends in a slash.
    base: Url,
    credential: Credential,
}

#[derive(Clone)]
enum Credential {
    Key(String),
    /// The tokens are read for each request, since another process may have renewed them.
    Login {
        home: PathBuf,
        secret: String,
    },
}

#[derive(Deserialize)]
struct Answer<T> {
    data: T,
}

#[derive(Deserialize)]
struct Refusal {
    error: Error,
}

impl Connection {
    pub fn new(url: &str, key: &str, home: &Path) -> Result<Self> {
        let (base, key) = (server_url("TOLKA_URL", url)?, key.trim());
        let credential = if key.is_empty() {
            Credential::Login { home: home.to_owned(), secret: Login::to(&base, home)?.secret }
        } else if key.bytes().all(|byte| byte.is_ascii_graphic()) {
            Credential::Key(key.to_owned())
        } else {
            return Err(ErrorCode::Unauthorized.error("Set TOLKA_API_KEY to a key of the server, and nothing else."));
        };
        Ok(Self { http: http_client(&base)?, base, credential })
    }

    pub fn secret(&self) -> &str {
        let (Credential::Key(secret) | Credential::Login { secret, .. }) = &self.credential;
        secret
    }

    /// Calls the operation's route, or the one that `suffix` names under it.
    pub async fn post<T: DeserializeOwned>(&self, spec: &Spec, suffix: &str, arguments: &impl Serialize) -> Result<T> {
        let url = format!("{}v1/operations/{}{suffix}", self.base, spec.name);
        let bearer = match &self.credential {
            Credential::Key(key) => key.clone(),
            Credential::Login { home, .. } => Login::to(&self.base, home)?.access_token(&self.http, home).await?,
        };
        let request = || Ok(self.http.post(&url).bearer_auth(&bearer).json(arguments));
        let body = self.body(self.send(request, spec.idempotent).await?).await?;
        Ok(serde_json::from_slice::<Answer<T>>(&body).map_err(unreadable)?.data)
    }

    pub async fn upload(&self, ticket: &UploadTicket, path: &Path) -> Result<()> {
        let request = || {
            let (file, size) = open_source(path)?;
            let put = self.http.put(self.own_url("uploads", &ticket.upload_url)).timeout(TRANSFER_TIMEOUT);
            let put = ticket.headers.iter().fold(put, |put, (name, value)| put.header(name, value));
            Ok(put.header(CONTENT_LENGTH, size).body(tokio::fs::File::from_std(file)))
        };
        match self.send(request, false).await? {
            // Only the reply may be lost. The call that names the upload finds out.
            Err(_) => Ok(()),
            answered => self.body(answered).await.map(drop),
        }
    }

    pub async fn download(&self, link: &str) -> Result<Vec<u8>> {
        let request = || Ok(self.http.get(self.own_url("downloads", link)).timeout(TRANSFER_TIMEOUT));
        self.body(self.send(request, true).await?).await
    }

    fn own_url(&self, route: &str, link: &str) -> String {
        format!("{}{route}/{}", self.base, link.rsplit('/').next().unwrap_or_default())
    }

    /// Waits out the rate limit and, if the request is safe to repeat, a short outage. The outer error is `request`'s.
    async fn send(
        &self,
        request: impl Fn() -> Result<RequestBuilder>,
        is_repeatable: bool,
    ) -> Result<reqwest::Result<Response>> {
        let (mut pauses, mut waits) = (PAUSES.into_iter().filter(|_| is_repeatable), 0..MOST_RATE_LIMIT_WAITS);
        loop {
            let outcome = request()?.send().await;
            let pause = match &outcome {
                Ok(response) if response.status() == StatusCode::TOO_MANY_REQUESTS => {
                    waits.next().and(retry_after(response))
                }
                Ok(response) if response.status() == StatusCode::BAD_GATEWAY => pauses.next(),
                Err(error) if !error.is_timeout() => pauses.next(),
                _ => None,
            };
            let Some(pause) = pause else { return Ok(outcome) };
            tokio::time::sleep(pause).await;
        }
    }

    /// The body of a success, or the server's own error.
    async fn body(&self, outcome: reqwest::Result<Response>) -> Result<Vec<u8>> {
        let response = outcome.map_err(|error| unreachable(&self.base, error))?;
        let status = response.status();
        let body = response.bytes().await.map_err(|error| unreachable(&self.base, error))?;
        if status.is_success() {
            return Ok(body.into());
        }
        Err(match serde_json::from_slice::<Refusal>(&body) {
            Ok(refusal) => refusal.error,
            Err(_) if status.is_redirection() => unreadable("it redirects, and the key is sent nowhere else"),
            Err(_) => unreadable(status),
        })
    }
}

pub(super) fn http_client(base: &Url) -> Result<reqwest::Client> {
    let http = client_for(base).connect_timeout(CONNECT_TIMEOUT).timeout(CALL_TIMEOUT).build();
    http.map_err(|error| unreachable(base, error))
}

fn retry_after(response: &Response) -> Option<Duration> {
    let seconds: u64 = response.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    (seconds <= LONGEST_RATE_LIMIT_WAIT_SECONDS).then(|| Duration::from_secs(seconds))
}

/// The request's own URL stays out of the message, since it may be a signed link.
pub(super) fn unreachable(base: impl Display, error: reqwest::Error) -> Error {
    let cause = root_cause(&error.without_url());
    ErrorCode::Internal.error(format!("Cannot reach {base}: {cause}. Check TOLKA_URL, and that the server is running."))
}

pub(super) fn unreadable(cause: impl Display) -> Error {
    ErrorCode::Internal.error(format!(
        "The server does not answer as Tolka does ({cause}). Set TOLKA_URL to the exact address of a Tolka server, \
         without /mcp or /v1."
    ))
}
