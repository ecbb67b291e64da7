//! Hashing and checking passwords with Argon2id.

use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::service::blocking;
use crate::{Error, ErrorCode, Result};

pub const MIN_PASSWORD_LENGTH: usize = 8;
const MAX_PASSWORD_LENGTH: usize = 1000;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// A hash takes a core and 19 MiB, and anyone can ask for one by signing in.
static TURNS: Semaphore = Semaphore::const_new(2);

pub(super) async fn hash_password(password: &str) -> Result<String> {
    if !(MIN_PASSWORD_LENGTH..=MAX_PASSWORD_LENGTH).contains(&password.chars().count()) {
        let message = format!("Choose a password of {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters.");
        return Err(ErrorCode::InvalidArgument.error(message));
    }
    if password.contains(char::is_control) {
        return Err(ErrorCode::InvalidArgument.error("Give the password as one line, without control characters."));
    }
    let password = password.to_owned();
    let hash = in_turn(move || Argon2::default().hash_password(password.as_bytes())).await?;
    Ok(hash.map_err(|_| Error::panicked())?.to_string())
}

/// Without a hash it takes as long, so that the time does not tell who has an account.
pub(super) async fn is_password(password: &str, hash: Option<String>) -> Result<bool> {
    if password.chars().count() > MAX_PASSWORD_LENGTH {
        return Ok(false);
    }
    let password = password.to_owned();
    in_turn(move || match hash {
        Some(hash) => Argon2::default().verify_password(password.as_bytes(), hash.as_str()).is_ok(),
        None => {
            let _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
            false
        }
    })
    .await
}

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = tokio::time::timeout(LONGEST_WAIT, TURNS.acquire()).await;
    let turn = turn.map_err(|_| ErrorCode::RateLimited.error("Too many people are signing in. Try again shortly."))?;
    // The turn moves along, since the work goes on when the request is dropped.
    blocking(move || {
        let _turn = turn;
        Ok(work())
    })
    .await
}
