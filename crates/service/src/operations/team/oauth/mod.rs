//! The rules of the OAuth 2.1 authorization server. Its pages and endpoints are the `server` crate's.

mod addresses;
mod authorization;
mod clients;
mod tokens;

pub use addresses::{RESOURCE_PATHS, is_same_server};
pub use authorization::{Authorization, Consent};
pub use clients::{ClientMetadata, Registration};
pub use tokens::{Tokens, code_challenge};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::form_urlencoded;

use crate::Error;

/// An error as OAuth's endpoints give it.
#[derive(Debug, Serialize, Deserialize)]
pub struct OAuthError {
    pub error: String,
    /// Printable ASCII without quotes or backslashes, as RFC 6749 demands.
    #[serde(default)]
    pub error_description: String,
}

impl OAuthError {
    pub fn new(code: &str, description: &str) -> Self {
        let is_allowed = |letter: &char| (' '..='~').contains(letter) && !matches!(letter, '"' | '\\');
        Self { error: code.to_owned(), error_description: description.chars().filter(is_allowed).collect() }
    }
}

/// The cause is for the operator, and not for a client that has shown no credential.
impl From<Error> for OAuthError {
    fn from(error: Error) -> Self {
        tracing::error!("{error}");
        Self::new("server_error", "The server failed, and its log says why. Try again later.")
    }
}

impl From<tolka_store::Error> for OAuthError {
    fn from(error: tolka_store::Error) -> Self {
        Error::from(error).into()
    }
}

type Outcome<T> = Result<T, OAuthError>;

/// The parameters of a query or a form. One without a value counts as not sent.
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    /// Adds the client's id and secret from an `Authorization` header. If the form says otherwise, that is a repeat.
    pub fn add_basic_credentials(&mut self, header: &str) {
        let encoded = header.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic"));
        let decoded = encoded.and_then(|(_, encoded)| BASE64_STANDARD.decode(encoded.trim()).ok()).unwrap_or_default();
        let decoded = String::from_utf8_lossy(&decoded);
        let Some((id, secret)) = decoded.rsplit_once(':') else { return };
        for (name, value) in [("client_id", id), ("client_secret", secret)] {
            let value = percent_decode_str(value).decode_utf8_lossy();
            if !value.is_empty() && !self.all(name).any(|given| given == value) {
                self.0.push((name.to_owned(), value.into_owned()));
            }
        }
    }

    fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    pub fn optional(&self, name: &str) -> Outcome<Option<&str>> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (value, None) => Ok(value),
            _ => Err(OAuthError::new("invalid_request", &format!("Send {name} only once."))),
        }
    }

    fn required(&self, name: &str) -> Outcome<&str> {
        self.optional(name)?.ok_or_else(|| OAuthError::new("invalid_request", &format!("The request lacks {name}.")))
    }
}
