//! Signing in with a password, and the sessions of browsers.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::{Hmac, Mac};
use sha2::Sha256;
use tolka_store::{Caller, Scope, now};

use super::UserView;
use super::passwords::{hash_password, is_password};
use super::users::user_id;
use crate::operations::access::{deadline, hash_secret, new_secret, signature};
use crate::{ErrorCode, Result, Service};

const SESSION_PREFIX: &str = "tolka_session_";
/// Within the lifetime of a count. Strangers share one count for each address, and the user's own browsers another,
/// so that no stranger can lock those out.
const MOST_ATTEMPTS: u64 = 10;

pub struct SignedIn {
    /// The value of the browser's cookie.
    pub secret: String,
    pub lifetime: Duration,
    /// Shows at a later sign-in that this browser has known the password. It opens nothing.
    pub browser_mark: String,
}

#[derive(Clone)]
pub struct BrowserSession {
    pub caller: Caller,
    pub user: UserView,
    /// Every form sends it back. A page on another site cannot know it.
    pub csrf_token: String,
}

impl BrowserSession {
    /// Compares in constant time.
    pub fn accepts(&self, csrf_token: &str) -> bool {
        let expected = signature(b"", &self.csrf_token).finalize().into_bytes();
        signature(b"", csrf_token).verify(&expected).is_ok()
    }
}

impl Service {
    pub async fn has_users(&self) -> Result<bool> {
        Ok(self.store().await?.has_users().await?)
    }

    pub async fn sign_in(&self, email: &str, password: &str, browser_mark: Option<&str>) -> Result<SignedIn> {
        let (id, mark) = (user_id(email), browser_mark.and_then(|mark| BASE64_URL_SAFE_NO_PAD.decode(mark).ok()));
        let is_known = |hash: &str| mark.is_some_and(|mark| mark_for(hash).verify_slice(&mark).is_ok());
        let password_hash = self.check_password(&id, password, is_known).await?.ok_or_else(|| {
            ErrorCode::Unauthorized
                .error("The email address or the password is wrong. Try again, or ask an owner for a reset link.")
        })?;
        self.start_session(&id, &password_hash).await
    }

    pub async fn browser_session(&self, secret: &str) -> Result<BrowserSession> {
        let user = self.store().await?.session_user(&hash_secret(secret)).await?;
        let user = user.ok_or_else(|| ErrorCode::Unauthorized.error("The session has ended. Sign in again."))?;
        let caller = self.caller_for(&user, Scope::ALL).await?;
        Ok(BrowserSession { caller, user: user.into(), csrf_token: hash_secret(&format!("csrf {secret}")) })
    }

    pub async fn sign_out(&self, secret: &str) -> Result<()> {
        Ok(self.store().await?.delete_session(&hash_secret(secret)).await?)
    }

    /// Ends all of the user's sessions, and starts a new one.
    pub async fn change_password(&self, session: &BrowserSession, current: &str, new: &str) -> Result<SignedIn> {
        let id = &session.user.id;
        if self.check_password(id, current, |_| true).await?.is_none() {
            return Err(ErrorCode::InvalidArgument.error("The current password is wrong. Type it again."));
        }
        let password_hash = hash_password(new).await?;
        self.store().await?.set_password(id, &password_hash).await?;
        self.start_session(id, &password_hash).await
    }

    /// The password's hash, if it is right. The attempt is counted first, so that guesses sent together count too.
    /// `is_known` says, given that hash, whether the browser is one of the user's own.
    async fn check_password(
        &self,
        id: &str,
        password: &str,
        is_known: impl FnOnce(&str) -> bool,
    ) -> Result<Option<String>> {
        let store = self.store().await?;
        let hash = store.password_hash(id).await?;
        let count = hash_secret(hash.as_deref().filter(|hash| is_known(hash)).unwrap_or(id));
        let forgotten_at = deadline(self.settings().lifetimes.sign_in_attempts);
        let (attempts, forgotten_at) = store.count_attempt(&count, forgotten_at).await?;
        if attempts > MOST_ATTEMPTS {
            let minutes = (forgotten_at - now()) / 60_000 + 1;
            return Err(ErrorCode::RateLimited.error(format!(
                "There were too many wrong passwords. Try again in {minutes} min, or ask an owner for a reset link."
            )));
        }
        if !is_password(password, hash.clone()).await? {
            return Ok(None);
        }
        store.forget_attempts(&count).await?;
        Ok(hash)
    }

    pub(super) async fn start_session(&self, id: &str, password_hash: &str) -> Result<SignedIn> {
        let (store, lifetime) = (self.store().await?, self.settings().lifetimes.browser_session);
        let secret = new_secret(SESSION_PREFIX);
        store.add_session(id, password_hash, &hash_secret(&secret), deadline(lifetime)).await?;
        let browser_mark = BASE64_URL_SAFE_NO_PAD.encode(mark_for(password_hash).finalize().into_bytes());
        Ok(SignedIn { secret, lifetime, browser_mark })
    }
}

/// The hash's salt keeps this secret, and a new password makes every browser a stranger again.
fn mark_for(password_hash: &str) -> Hmac<Sha256> {
    signature(password_hash.as_bytes(), "known browser")
}
