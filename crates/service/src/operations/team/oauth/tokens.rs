//! Issuing, rotating, checking and revoking tokens. They are random, so all that they mean is in the database.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::Mac;
use serde::{Deserialize, Serialize};
use tolka_store::team::{App, AppToken, NewToken};
use tolka_store::{Caller, Scope, now};

use super::addresses::{audience, covers};
use super::{OAuthError, Outcome, Parameters};
use crate::operations::access::{deadline, hash_secret, new_secret, signature};
use crate::{ErrorCode, Result, Service};

pub(super) const CODE_PREFIX: &str = "tolka_code_";
const ACCESS_PREFIX: &str = "tolka_access_";
const REFRESH_PREFIX: &str = "tolka_refresh_";

#[derive(Serialize, Deserialize)]
pub struct Tokens {
    pub access_token: String,
    pub token_type: String,
    /// Seconds.
    pub expires_in: u64,
    pub refresh_token: String,
    pub scope: String,
}

/// PKCE's method S256.
pub fn code_challenge(verifier: &str) -> String {
    hash_secret(verifier)
}

impl Service {
    /// The caller whose key or access token this is, in a request to `path`.
    pub async fn authenticate_at(&self, bearer: &str, path: &str) -> Result<Caller> {
        if !bearer.starts_with(ACCESS_PREFIX) {
            return self.authenticate(bearer).await;
        }
        let token = self.store().await?.app_token(&hash_secret(bearer)).await?;
        let ended = || ErrorCode::Unauthorized.error("The token has expired or was revoked. Sign in again.");
        let AppToken { app, scopes, audience } = token.ok_or_else(ended)?;
        if !covers(&audience, &format!("{}{path}", self.issuer())) {
            let message = format!("The token is good only for {audience}. Ask for one with this `resource`.");
            return Err(ErrorCode::Unauthorized.error(message));
        }
        self.caller_of(&app, &scopes).await?.ok_or_else(ended)
    }

    /// The token endpoint.
    pub async fn issue_tokens(&self, parameters: &Parameters) -> Outcome<Tokens> {
        let (name, prefix) = match parameters.required("grant_type")? {
            "authorization_code" => ("code", CODE_PREFIX),
            "refresh_token" => ("refresh_token", REFRESH_PREFIX),
            _ => return Err(OAuthError::new("unsupported_grant_type", "Use authorization_code or refresh_token.")),
        };
        let client_id = self.authenticate_client(parameters).await?;
        let (store, secret) = (self.store().await?, parameters.required(name)?);
        let secret_hash = hash_secret(secret);
        let app = store.app_token(&secret_hash).await?.map(|token| token.app);
        let app = app.filter(|app| secret.starts_with(prefix) && app.client_id == client_id);
        let app = app.filter(|app| covers(self.issuer(), &app.audience));
        let ended =
            || OAuthError::new("invalid_grant", &format!("The {name} has expired or was revoked. Sign in again."));
        let app = app.ok_or_else(ended)?;

        let lifetimes = &self.settings().lifetimes;
        let (scopes, grace_began) = if prefix == CODE_PREFIX {
            check_proof(&app, parameters)?;
            (app.scopes.clone(), None)
        } else {
            (narrowed_scopes(&app, parameters)?, Some(now() - lifetimes.refresh_grace.as_millis() as i64))
        };
        let audience = audience(parameters, self.issuer(), &app.audience)?;
        let caller = self.caller_of(&app, &scopes).await?.ok_or_else(ended)?;
        let (access_token, refresh_token) = (new_secret(ACCESS_PREFIX), self.successor_of(secret).await?);
        let token = |secret: &str, scopes, audience, lifetime| NewToken {
            secret_hash: hash_secret(secret),
            scopes,
            audience,
            expires_at: deadline(lifetime),
        };
        let successors = [
            token(&access_token, &caller.scopes, &audience, lifetimes.access_token),
            token(&refresh_token, &app.scopes, &app.audience, lifetimes.refresh_token),
        ];
        if !store.exchange_token(&caller, &app, &secret_hash, grace_began, successors).await? {
            // Two parties have it, and there is no telling which is the thief.
            store.delete_app(&caller, None, &app.id).await?;
            return Err(OAuthError::new("invalid_grant", &format!("The {name} was used before. Sign in again.")));
        }
        let (token_type, expires_in) = ("Bearer".to_owned(), lifetimes.access_token.as_secs());
        Ok(Tokens { access_token, token_type, expires_in, refresh_token, scope: Scope::join(&caller.scopes) })
    }

    /// The revocation endpoint (RFC 7009). Either token ends the whole connection, and an unknown one is no error.
    pub async fn revoke_token(&self, parameters: &Parameters) -> Outcome<()> {
        let (store, client_id) = (self.store().await?, self.authenticate_client(parameters).await?);
        let Some(AppToken { app, .. }) = store.app_token(&hash_secret(parameters.required("token")?)).await? else {
            return Ok(());
        };
        if app.client_id != client_id {
            return Err(OAuthError::new("invalid_grant", "The token was issued to another client."));
        }
        if let Some(caller) = self.caller_of(&app, &[]).await? {
            store.delete_app(&caller, None, &app.id).await?;
        }
        Ok(())
    }

    async fn caller_of(&self, app: &App, scopes: &[Scope]) -> Result<Option<Caller>> {
        let Some(user) = self.store().await?.any_user(&app.user_id).await? else { return Ok(None) };
        self.caller_for(&user, scopes).await.map(Some)
    }

    /// Derived, so that a second use within the grace period cannot start a chain of its own that nobody would notice.
    async fn successor_of(&self, secret: &str) -> Result<String> {
        let signed = signature(&self.signing_key("refresh").await?, secret).finalize().into_bytes();
        Ok(format!("{REFRESH_PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(signed)))
    }
}

/// That whoever brings the code is who asked for it. OAuth 2.1 clients need not repeat the redirect.
fn check_proof(app: &App, parameters: &Parameters) -> Outcome<()> {
    if code_challenge(parameters.required("code_verifier")?) != app.code_challenge {
        return Err(OAuthError::new("invalid_grant", "The code_verifier does not fit the code_challenge."));
    }
    if parameters.optional("redirect_uri")?.is_some_and(|uri| uri != app.redirect_uri) {
        return Err(OAuthError::new("invalid_grant", "The redirect_uri is not that of the authorization request."));
    }
    Ok(())
}

/// Clients repeat what they first asked for, which may be more than they got. They never get more.
fn narrowed_scopes(app: &App, parameters: &Parameters) -> Outcome<Vec<Scope>> {
    let asked = Scope::split(parameters.optional("scope")?.unwrap_or_default());
    let scopes: Vec<Scope> =
        app.scopes.iter().copied().filter(|scope| asked.is_empty() || asked.contains(scope)).collect();
    if scopes.is_empty() {
        return Err(OAuthError::new("invalid_scope", "The user allowed none of these scopes. Sign in again."));
    }
    Ok(scopes)
}
