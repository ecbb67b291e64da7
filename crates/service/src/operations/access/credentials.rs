//! Making secrets, telling whose a key is, and the key with which every node signs.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;
use tolka_store::Caller;
use tolka_store::access::Key;

use crate::{Error, ErrorCode, Result, Service};

pub(super) const KEY_PREFIX: &str = "tolka_key_";
pub(super) const UPLOAD_PREFIX: &str = "tolka_upload_";
/// How long a process trusts what the database said of a key. Revoking one waits this long before it answers.
pub(crate) const TRUSTED_FOR: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Credentials {
    /// By the hash of their key, with the time just before the database was asked.
    callers: RwLock<HashMap<String, (Instant, Caller)>>,
    signing_secret: OnceCell<String>,
}

impl Service {
    /// The caller whose API key this is.
    pub async fn authenticate(&self, bearer: &str) -> Result<Caller> {
        if !bearer.starts_with(KEY_PREFIX) {
            return Err(unknown_key());
        }
        let (callers, hash) = (&self.credentials().callers, hash_secret(bearer));
        if let Some((asked, caller)) = callers.read().unwrap_or_else(PoisonError::into_inner).get(&hash)
            && asked.elapsed() < TRUSTED_FOR
        {
            return Ok(caller.clone());
        }
        let asked = Instant::now();
        let key = self.store().await?.live_key(&hash).await?.ok_or_else(unknown_key)?;
        let caller = self.caller_of_key(key).await?;
        // A list of projects changes too often to be trusted for a while.
        if caller.projects.is_none() {
            callers.write().unwrap_or_else(PoisonError::into_inner).insert(hash, (asked, caller.clone()));
        }
        Ok(caller)
    }

    /// A key can do no more than the user who made it can do now.
    async fn caller_of_key(&self, Key { id, workspace, scopes, maker, .. }: Key) -> Result<Caller> {
        let Some(maker) = maker else { return Ok(Caller { workspace, actor: id, scopes, projects: None }) };
        let maker = self.store().await?.any_user(&maker).await?.ok_or_else(unknown_key)?;
        Ok(Caller { actor: id, ..self.caller_for(&maker, &scopes).await? })
    }

    /// The same on every node. Each purpose has its own, so that one kind of signature cannot pass for another.
    pub async fn signing_key(&self, purpose: &str) -> Result<[u8; 32]> {
        let load = async || Ok::<_, Error>(self.store().await?.shared_secret("signing", &new_secret("")).await?);
        let secret = self.credentials().signing_secret.get_or_try_init(load).await?;
        Ok(signature(secret.as_bytes(), purpose).finalize().into_bytes().into())
    }
}

pub(crate) fn signature(key: &[u8], message: &str) -> Hmac<Sha256> {
    Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length").chain_update(message)
}

/// 256 random bits after the prefix.
pub fn new_secret(prefix: &str) -> String {
    let random = || getrandom::u64().expect("the operating system provides random numbers");
    format!("{prefix}{:016x}{:016x}{:016x}{:016x}", random(), random(), random(), random())
}

/// A secret holds 256 random bits, so a fast hash protects it as well as a slow one.
pub(crate) fn hash_secret(secret: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(secret))
}

fn unknown_key() -> Error {
    ErrorCode::Unauthorized
        .error("The API key is missing, unknown or revoked. Make one on the server with `tolka keys create`.")
}
