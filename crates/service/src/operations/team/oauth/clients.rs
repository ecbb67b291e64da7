//! Who a client is: one that registered itself (RFC 7591), or one whose id is the URL of its metadata document.

use serde::{Deserialize, Serialize};
use tolka_store::team::Client;
use tolka_store::{new_id, now};
use url::Url;

use super::addresses::parse_redirect;
use super::{OAuthError, Outcome, Parameters};
use crate::operations::access::{fetch_document, hash_secret, new_secret};
use crate::{Error, ErrorCode, Result, Service};

const SECRET_PREFIX: &str = "tolka_client_";
const PUBLIC: &str = "none";
const SECRET_METHODS: [&str; 2] = ["client_secret_basic", "client_secret_post"];
const MOST_UNUSED_CLIENTS: u64 = 10_000;
const MOST_REDIRECT_BYTES: usize = 4096;
const LONGEST_NAME: usize = 80;
const LONGEST_ID: usize = 2048;
const LARGEST_DOCUMENT: usize = 64 << 10;

/// What a client says of itself. The rest is ignored.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ClientMetadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_id: Option<String>,
    pub client_name: Option<String>,
    pub redirect_uris: Option<Vec<String>>,
    pub grant_types: Option<Vec<String>>,
    pub token_endpoint_auth_method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Serialize)]
pub struct Registration {
    #[serde(flatten)]
    pub metadata: ClientMetadata,
    response_types: [&'static str; 1],
    client_id_issued_at: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    client_secret: Option<String>,
    /// 0 is never.
    #[serde(skip_serializing_if = "Option::is_none")]
    client_secret_expires_at: Option<i64>,
}

impl ClientMetadata {
    /// A public client, with those of its redirects that are safe.
    fn client(&self, id: String) -> Outcome<Client> {
        if self.grant_types.as_ref().is_some_and(|types| !types.iter().any(|name| name == "authorization_code")) {
            return Err(OAuthError::new("invalid_client_metadata", "List authorization_code among the grant_types."));
        }
        let redirect_uris = self.redirect_uris.iter().flatten().filter(|uri| parse_redirect(uri).is_some());
        let redirect_uris: Vec<String> = redirect_uris.cloned().collect();
        if !(1..=MOST_REDIRECT_BYTES).contains(&redirect_uris.iter().map(String::len).sum()) {
            return Err(OAuthError::new(
                "invalid_redirect_uri",
                "Give redirect_uris of at most 4 KB in all: HTTPS, loopback HTTP or an app's scheme, without a fragment.",
            ));
        }
        // A name must not turn around the sentence in which it is shown.
        let is_shown = |letter: &char| {
            !letter.is_control() && !matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
        };
        let name = self.client_name.as_deref().unwrap_or_default().trim().chars().filter(is_shown);
        let name = Some(name.take(LONGEST_NAME).collect::<String>()).filter(|name| !name.is_empty());
        Ok(Client { id, name: name.unwrap_or_else(|| "Unnamed app".to_owned()), redirect_uris, secret_hash: None })
    }

    fn can_be_public(&self) -> bool {
        match &self.token_endpoint_auth_methods_supported {
            Some(methods) => methods.iter().any(|method| method == PUBLIC),
            None => self.token_endpoint_auth_method.as_deref().is_none_or(|method| method == PUBLIC),
        }
    }
}

/// The address of the client's metadata document, if its id is one.
pub(super) fn document_url(client_id: &str) -> Option<Url> {
    Url::parse(client_id).ok()
}

impl Service {
    /// A client gets a secret only if it asks for one. The answer says what was registered.
    pub async fn register_client(&self, metadata: ClientMetadata) -> Outcome<Registration> {
        let method = metadata.token_endpoint_auth_method.as_deref().filter(|method| SECRET_METHODS.contains(method));
        let client_secret = method.map(|_| new_secret(SECRET_PREFIX));
        let client =
            Client { secret_hash: client_secret.as_deref().map(hash_secret), ..metadata.client(new_id("cli"))? };
        self.store().await?.add_client(&client, MOST_UNUSED_CLIENTS).await?;
        Ok(Registration {
            metadata: ClientMetadata {
                client_id: Some(client.id),
                client_name: Some(client.name),
                redirect_uris: Some(client.redirect_uris),
                grant_types: Some(["authorization_code", "refresh_token"].map(str::to_owned).into()),
                token_endpoint_auth_method: Some(method.unwrap_or(PUBLIC).to_owned()),
                token_endpoint_auth_methods_supported: None,
            },
            response_types: ["code"],
            client_id_issued_at: now() / 1000,
            client_secret_expires_at: client_secret.as_ref().map(|_| 0),
            client_secret,
        })
    }

    /// Only a user who is signed in gets here, so no stranger can make the server fetch anything.
    pub(super) async fn describe_client(&self, id: &str) -> Result<Client> {
        let Some(url) = document_url(id) else {
            return self.store().await?.client(id).await?.ok_or_else(|| {
                ErrorCode::InvalidArgument
                    .error("This app is not registered here. Remove the server from the app, and add it again.")
            });
        };
        // Parsing resolves dots and other spellings, and what is fetched must be exactly what was named.
        if url.as_str() != id || url.path() == "/" || url.fragment().is_some() || id.len() > LONGEST_ID {
            return Err(unusable_document("its address must be a plain HTTPS URL with a path"));
        }
        let document = fetch_document(&url, &self.settings().config.file_url, LARGEST_DOCUMENT).await;
        let metadata: ClientMetadata = serde_json::from_slice(&document.map_err(unusable_document)?)
            .map_err(|_| unusable_document("it is not a JSON object of client metadata"))?;
        if metadata.client_id.as_deref() != Some(id) {
            return Err(unusable_document("its client_id is not its own address"));
        }
        if !metadata.can_be_public() {
            return Err(unusable_document("it does not list `none` as a way to authenticate"));
        }
        metadata.client(id.to_owned()).map_err(|error| unusable_document(error.error_description.trim_end_matches('.')))
    }

    /// The id of the client that calls the token or the revocation endpoint.
    pub(super) async fn authenticate_client<'a>(&self, parameters: &'a Parameters) -> Outcome<&'a str> {
        let refusal = || OAuthError::new("invalid_client", "The client_id or its secret is wrong. Register again.");
        let id = parameters.optional("client_id")?.ok_or_else(refusal)?;
        let expected = match document_url(id) {
            Some(_) => None,
            None => self.store().await?.client(id).await?.ok_or_else(refusal)?.secret_hash,
        };
        if parameters.optional("client_secret")?.map(hash_secret) == expected { Ok(id) } else { Err(refusal()) }
    }
}

fn unusable_document(cause: impl std::fmt::Display) -> Error {
    ErrorCode::InvalidArgument.error(format!(
        "The app's metadata document cannot be used: {cause}. Tell the app's makers or this server's operator."
    ))
}
