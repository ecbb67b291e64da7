//! Signing in to a server through the browser, which comes back to a port on this machine (RFC 8252).

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use reqwest::Url;
use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tolka_service::network::server_url;
use tolka_service::operations::access::new_secret;
use tolka_service::operations::team::code_challenge;
use tolka_service::{Error, ErrorCode, Result, Scope};

use super::Login;
use super::connection::{http_client, unreadable};
use super::login::{ask, is_at};

const LARGEST_REQUEST: u64 = 64 << 10;

/// A sign-in that waits for the user's answer.
pub struct SignIn {
    /// Where the user gives it.
    pub page: Url,
    http: reqwest::Client,
    issuer: String,
    client_id: String,
    verifier: String,
    state: String,
    listener: TcpListener,
}

#[derive(Deserialize)]
struct ServerMetadata {
    issuer: String,
}

#[derive(Deserialize)]
struct Registered {
    client_id: String,
}

impl SignIn {
    pub async fn begin(url: &str, scopes: &[Scope]) -> Result<Self> {
        let base = server_url("the server", url.trim().trim_end_matches('/').trim_end_matches("/mcp"))?;
        let (http, metadata) = (http_client(&base)?, format!("{base}.well-known/oauth-authorization-server"));
        let ServerMetadata { issuer } = ask(base.as_str(), http.get(metadata)).await?;
        if !is_at(&issuer, &base) {
            return Err(ErrorCode::InvalidArgument.error(format!(
                "The server at {base} calls itself {issuer}. Sign in there, or correct its TOLKA_PUBLIC_URL."
            )));
        }
        let listener = TcpListener::bind("127.0.0.1:0").await.map_err(cannot_listen)?;
        let redirect = format!("http://{}/callback", listener.local_addr().map_err(cannot_listen)?);
        let client = json!({ "client_name": "Tolka command line", "redirect_uris": [redirect] });
        let Registered { client_id } =
            ask(&issuer, http.post(format!("{issuer}/oauth/register")).json(&client)).await?;
        let (verifier, state) = (new_secret(""), new_secret(""));
        let query = [
            ("response_type", "code"),
            ("client_id", &client_id),
            ("redirect_uri", &redirect),
            ("scope", &Scope::join(scopes)),
            ("resource", &format!("{issuer}/v1")),
            ("code_challenge", &code_challenge(&verifier)),
            ("code_challenge_method", "S256"),
            ("state", &state),
        ];
        let page = Url::parse_with_params(&format!("{issuer}/oauth/authorize"), query).map_err(unreadable)?;
        Ok(Self { page, http, issuer, client_id, verifier, state, listener })
    }

    /// Waits for the browser, and gives the address that it came back to.
    pub async fn browser_returned(&self) -> Result<String> {
        // A browser opens connections that it never uses, so none may hold up the others.
        let mut visits = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    visits.spawn(receive(accepted.map_err(cannot_listen)?.0, self.state.clone()));
                }
                Some(visit) = visits.join_next() => {
                    if let Ok(Some(address)) = visit {
                        return Ok(address);
                    }
                }
            }
        }
    }

    /// Exchanges the code in that address for tokens, and keeps them in the home.
    pub async fn finish(self, address: &str, home: &Path) -> Result<Login> {
        let fields = fields_of(address);
        let field = |name| fields.get(name).map(String::as_str);
        if field("state") != Some(&self.state) || field("iss") != Some(&self.issuer) {
            return Err(
                ErrorCode::InvalidArgument.error("That address is not the answer to this sign-in. Start again.")
            );
        }
        let code = field("code").ok_or_else(|| {
            let cause = field("error_description").unwrap_or_default();
            ErrorCode::Declined.error(format!("You are not signed in. {cause}"))
        })?;
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", &self.verifier),
            ("client_id", &self.client_id),
        ];
        let tokens = ask(&self.issuer, self.http.post(format!("{}/oauth/token", self.issuer)).form(&form)).await?;
        let (secret, received_at) = (new_secret(""), SystemTime::now());
        let login = Login { url: self.issuer, client_id: self.client_id, secret, tokens, received_at };
        login.save(home).map(|()| login)
    }
}

/// Answers one request, and gives its address if that is the awaited one.
async fn receive(mut stream: TcpStream, state: String) -> Option<String> {
    let mut lines = BufReader::new((&mut stream).take(LARGEST_REQUEST)).lines();
    let address = lines.next_line().await.ok()??.split(' ').nth(1)?.to_owned();
    // Closing with headers unread would reset the connection, and the browser would show an error.
    while !lines.next_line().await.ok()??.is_empty() {}
    let is_awaited = fields_of(&address).get("state") == Some(&state);
    let (status, text) = match is_awaited {
        true => ("200 OK", "You can close this tab and go back to the terminal."),
        false => ("404 Not Found", "There is nothing here."),
    };
    let length = text.len();
    let response = format!(
        "HTTP/1.1 {status}\r\ncontent-type: text/plain\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n{text}"
    );
    // The answer counts even if the browser has left.
    let _ = stream.write_all(response.as_bytes()).await;
    is_awaited.then_some(address)
}

fn fields_of(address: &str) -> HashMap<String, String> {
    let query = address.trim().split_once('?').unwrap_or_default().1;
    url::form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

fn cannot_listen(error: std::io::Error) -> Error {
    ErrorCode::Internal.error(format!("Tolka cannot wait for the browser on 127.0.0.1 ({error}). Use a key instead."))
}
