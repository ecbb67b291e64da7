//! The authorization request: what the user is asked, and where the browser goes with their answer.

use tolka_store::team::{App, Client, NewToken};
use tolka_store::{Scope, new_id, now};
use url::Url;

use super::addresses::{audience, is_loopback, is_same_redirect, parse_redirect};
use super::clients::document_url;
use super::tokens::CODE_PREFIX;
use super::{OAuthError, Outcome, Parameters};
use crate::operations::access::{deadline, hash_secret, new_secret};
use crate::operations::team::roles::within_role;
use crate::operations::team::{BrowserSession, everyday_scopes};
use crate::{Error, ErrorCode, Result, Service};

/// Of a SHA-256 hash in Base64.
const CHALLENGE_LENGTH: usize = 43;

#[derive(Debug)]
pub enum Authorization {
    Ask(Consent),
    /// The request is at fault, and this address tells its client so.
    Redirect(String),
}

/// What the consent page shows.
#[derive(Debug)]
pub struct Consent {
    /// As the app calls itself.
    pub client_name: String,
    /// The host that vouches for the name. `None` for an app that registered itself.
    pub client_host: Option<String>,
    /// Where the browser goes next.
    pub redirect_host: String,
    /// That is a program on the user's computer, which can claim any name.
    pub is_local: bool,
    pub scopes: Vec<Scope>,
}

/// A request whose client and redirect are known to belong together, so that any other fault can be sent there.
struct Request {
    parameters: Parameters,
    client: Client,
    redirect_uri: String,
    redirect: Url,
    issuer: String,
}

struct Terms {
    scopes: Vec<Scope>,
    audience: String,
    code_challenge: String,
}

impl Service {
    /// An error is for the user to read: the browser must not be sent anywhere.
    pub async fn check_authorization(&self, session: &BrowserSession, query: &str) -> Result<Authorization> {
        let request = self.read_request(query).await?;
        let scopes = match request.terms(session) {
            Ok(terms) => terms.scopes,
            Err(error) => return Ok(Authorization::Redirect(request.refusal(&error))),
        };
        let Request { client, redirect, .. } = request;
        let (is_web, host) = (matches!(redirect.scheme(), "http" | "https"), redirect.host_str().unwrap_or_default());
        Ok(Authorization::Ask(Consent {
            client_host: document_url(&client.id).and_then(|url| url.host_str().map(str::to_owned)),
            client_name: client.name,
            redirect_host: if is_web { host.to_owned() } else { format!("{}://{host}", redirect.scheme()) },
            is_local: !is_web || is_loopback(&redirect),
            scopes,
        }))
    }

    /// The address that takes the user's answer back to the client.
    pub async fn decide_authorization(&self, session: &BrowserSession, query: &str, allow: bool) -> Result<String> {
        let request = self.read_request(query).await?;
        let Terms { scopes, audience, code_challenge } = match request.terms(session) {
            Ok(terms) if allow => terms,
            Ok(_) => return Ok(request.refusal(&OAuthError::new("access_denied", "The user did not allow it."))),
            Err(error) => return Ok(request.refusal(&error)),
        };
        let app = App {
            id: new_id("app"),
            user_id: session.user.id.clone(),
            client_id: request.client.id.clone(),
            client_name: request.client.name.clone(),
            scopes,
            audience,
            redirect_uri: request.redirect_uri.clone(),
            code_challenge,
            created_at: now(),
            last_used_at: None,
        };
        let (code, expires_at) = (new_secret(CODE_PREFIX), deadline(self.settings().lifetimes.authorization_code));
        let token =
            NewToken { secret_hash: hash_secret(&code), scopes: &app.scopes, audience: &app.audience, expires_at };
        self.store().await?.add_app(&app, token).await?;
        Ok(request.answer(&[("code", &code)]))
    }

    async fn read_request(&self, query: &str) -> Result<Request> {
        let parameters = Parameters::parse(query.as_bytes());
        let client = self.describe_client(parameters.required("client_id").map_err(for_the_user)?).await?;
        let redirect_uri = match (parameters.optional("redirect_uri").map_err(for_the_user)?, &client.redirect_uris[..])
        {
            (None, [only]) => only.clone(),
            _ => parameters.required("redirect_uri").map_err(for_the_user)?.to_owned(),
        };
        let is_registered = client.redirect_uris.iter().any(|registered| is_same_redirect(registered, &redirect_uri));
        let redirect = parse_redirect(&redirect_uri).filter(|_| is_registered).ok_or_else(|| {
            ErrorCode::InvalidArgument.error(
                "The app wants to send you to an address that it has not registered. Start again from the app itself.",
            )
        })?;
        Ok(Request { parameters, client, redirect_uri, redirect, issuer: self.issuer().to_owned() })
    }

    pub(super) fn issuer(&self) -> &str {
        self.settings().public_url.as_deref().unwrap_or_default()
    }
}

fn for_the_user(error: OAuthError) -> Error {
    ErrorCode::InvalidArgument.error(format!("{} Start again from the app.", error.error_description))
}

impl Request {
    fn terms(&self, session: &BrowserSession) -> Outcome<Terms> {
        let parameters = &self.parameters;
        parameters.optional("state")?;
        if parameters.required("response_type")? != "code" {
            return Err(OAuthError::new("unsupported_response_type", "Use response_type=code."));
        }
        let code_challenge = parameters.required("code_challenge")?.to_owned();
        if parameters.optional("code_challenge_method")? != Some("S256") || code_challenge.len() != CHALLENGE_LENGTH {
            return Err(OAuthError::new("invalid_request", "Send a code_challenge made with the method S256."));
        }
        // Clients add scopes of other servers, such as `openid`. The token's answer says what was granted.
        let asked = Scope::split(parameters.optional("scope")?.unwrap_or_default());
        let scopes = within_role(session.user.role, &if asked.is_empty() { everyday_scopes() } else { asked });
        if scopes.is_empty() {
            return Err(OAuthError::new("invalid_scope", "The user's role allows none of these scopes."));
        }
        Ok(Terms { scopes, audience: audience(parameters, &self.issuer, &self.issuer)?, code_challenge })
    }

    fn refusal(&self, error: &OAuthError) -> String {
        self.answer(&[("error", &error.error), ("error_description", &error.error_description)])
    }

    fn answer(&self, fields: &[(&str, &str)]) -> String {
        let mut url = self.redirect.clone();
        let state = self.parameters.all("state").next().map(|state| ("state", state));
        url.query_pairs_mut().extend_pairs(fields).extend_pairs(state).append_pair("iss", &self.issuer);
        url.into()
    }
}
