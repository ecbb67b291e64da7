//! The tokens that `tolka login` keeps in the home.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use reqwest::{RequestBuilder, Url};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use tolka_service::disk::{file_error, write_private};
use tolka_service::network::server_url;
use tolka_service::operations::team::{OAuthError, Tokens, is_same_server};
use tolka_service::{ErrorCode, Result};

use super::connection::{http_client, unreachable, unreadable};

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
pub struct Login {
    /// The server's address, without a slash at the end.
    pub url: String,
    pub(super) client_id: String,
    /// Unlike the tokens, it stays the same, so it can sign things on this machine.
    pub(super) secret: String,
    pub(super) tokens: Tokens,
    pub(super) received_at: SystemTime,
}

impl Login {
    pub fn read(home: &Path) -> Result<Option<Self>> {
        let path = path_in(home);
        match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| {
                ErrorCode::Unauthorized
                    .error(format!("{} is damaged. Delete it, and run `tolka login`.", path.display()))
            }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(file_error("read", &path, &error)),
        }
    }

    /// Only if it is for this server, since no other may see its tokens.
    pub(super) fn to(server: &Url, home: &Path) -> Result<Self> {
        Self::read(home)?.filter(|login| is_at(&login.url, server)).ok_or_else(|| {
            ErrorCode::Unauthorized
                .error(format!("Set TOLKA_API_KEY to a key of {server}, run `tolka login`, or unset TOLKA_URL."))
        })
    }

    pub(super) fn save(&self, home: &Path) -> Result<()> {
        write_private(&path_in(home), &serde_json::to_vec(self)?)
    }

    /// Renewed well before its end. Processes need no lock for that: the server gives each the same refresh token.
    pub(super) async fn access_token(mut self, http: &reqwest::Client, home: &Path) -> Result<String> {
        if !self.received_at.elapsed().is_ok_and(|age| age < Duration::from_secs(self.tokens.expires_in) / 2) {
            let form = [
                ("grant_type", "refresh_token"),
                ("refresh_token", &self.tokens.refresh_token),
                ("client_id", &self.client_id),
            ];
            self.tokens = ask(&self.url, http.post(format!("{}/oauth/token", self.url)).form(&form)).await?;
            self.received_at = SystemTime::now();
            self.save(home)?;
        }
        Ok(self.tokens.access_token)
    }

    /// Ends the connection on the server.
    pub async fn revoke(&self) -> Result<()> {
        let request = http_client(&server_url("TOLKA_URL", &self.url)?)?.post(format!("{}/oauth/revoke", self.url));
        let form = [("token", &self.tokens.refresh_token), ("client_id", &self.client_id)];
        ask::<IgnoredAny>(&self.url, request.form(&form)).await.map(drop)
    }

    pub fn forget(home: &Path) -> Result<()> {
        let path = path_in(home);
        fs::remove_file(&path).map_err(|error| file_error("remove", &path, &error))
    }
}

fn path_in(home: &Path) -> PathBuf {
    home.join("login.json")
}

pub(super) fn is_at(url: &str, server: &Url) -> bool {
    server_url("TOLKA_URL", url).is_ok_and(|url| is_same_server(&url, server) && url.path() == server.path())
}

/// Calls one of the OAuth endpoints of the server at `url`.
pub(super) async fn ask<T: DeserializeOwned>(url: &str, request: RequestBuilder) -> Result<T> {
    let response = request.timeout(TIMEOUT).send().await.map_err(|error| unreachable(url, error))?;
    let status = response.status();
    if status.is_success() {
        return response.json().await.map_err(|_| unreadable("its OAuth answer cannot be read"));
    }
    let OAuthError { error_description, .. } = response.json().await.map_err(|_| unreadable(status))?;
    Err(if status.is_server_error() {
        ErrorCode::Internal.error(error_description)
    } else {
        let next = format!("Run `tolka login {url}`, or `tolka logout` to work on this machine.");
        ErrorCode::Unauthorized.error(format!("{error_description} {next}"))
    })
}
