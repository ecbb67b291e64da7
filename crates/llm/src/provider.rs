//! A provider's HTTP service: its key, the limit on requests at once, time-outs and retries.

use std::num::NonZeroU16;
use std::sync::Mutex;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::{Client, Url};
use tokio::sync::{OnceCell, Semaphore};
use tokio::time::{Instant, sleep, sleep_until};

use crate::fault::Kind;
use crate::network::{client_for, root_cause};
use crate::{Error, Fault};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const FIRST_DELAY: Duration = Duration::from_millis(500);
/// A provider that asks for a longer pause is out of service, as far as a batch is concerned.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// In characters.
const LONGEST_DETAIL: usize = 300;

/// An API key, and the environment variable that it came from. It has no `Debug`, so that no log can show it.
#[derive(Clone)]
pub struct Key {
    pub variable: String,
    /// `None` if the variable is not set.
    pub secret: Option<String>,
}

#[derive(Clone)]
pub struct ProviderSettings {
    /// Ends in a slash.
    pub base_url: Url,
    /// `None` for a server that needs no key.
    pub key: Option<Key>,
    /// The most requests that are open at once.
    pub parallelism: NonZeroU16,
    /// For one try.
    pub timeout: Duration,
    pub retries: usize,
}

pub struct Provider {
    name: String,
    settings: ProviderSettings,
    /// Made on first use, since loading the system's certificates would slow every command's start.
    client: OnceCell<Client>,
    slots: Semaphore,
    /// A pause that the provider asks of one request holds for all.
    paused_until: Mutex<Instant>,
}

impl Provider {
    /// `name` is the engine's, for messages.
    pub fn new(name: &str, settings: ProviderSettings) -> Self {
        let slots = Semaphore::new(settings.parallelism.get().into());
        Self { name: name.to_owned(), settings, client: OnceCell::new(), slots, paused_until: Instant::now().into() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn base_url(&self) -> &Url {
        &self.settings.base_url
    }

    pub fn parallelism(&self) -> usize {
        self.settings.parallelism.get().into()
    }

    /// Where text is sent, with the port if that is not the usual one.
    pub fn host(&self) -> String {
        self.base_url().authority().to_owned()
    }

    /// Tries `request` with the client and the key until it succeeds or there is no point in going on.
    pub async fn call<T, Try>(&self, request: impl Fn(Client, Option<String>) -> Try) -> Result<T, Error>
    where
        Try: Future<Output = Result<T, Fault>>,
    {
        let secret = self.secret()?;
        let client = self.client.get_or_try_init(async || self.connect()).await?;
        // Kept through the pauses, or waiting requests would take the place of one that was told to slow down.
        let _slot = self.slots.acquire().await;
        let backoff = ExponentialBuilder::new().with_min_delay(FIRST_DELAY).with_jitter();
        let mut delays = backoff.with_max_times(self.settings.retries).build();
        let mut retries = 0;
        loop {
            let paused_until = *self.paused_until.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            if paused_until > Instant::now() {
                sleep_until(paused_until).await;
            }
            let fault = match request(client.clone(), secret.map(str::to_owned)).await {
                Ok(answer) => return Ok(answer),
                Err(fault) => fault,
            };
            let is_worth_retrying = match fault.kind {
                Kind::Busy => fault.retry_after.is_none_or(|pause| pause <= LONGEST_PAUSE),
                Kind::Unreachable => retries < 2,
                // The provider may charge for the answer that came too late.
                Kind::TimedOut => retries < 1,
                _ => false,
            };
            match (delays.next().filter(|_| is_worth_retrying), fault.retry_after) {
                (None, _) => return Err(self.explain(&fault)),
                (Some(delay), None) => sleep(delay).await,
                (Some(_), Some(pause)) => {
                    let mut until = self.paused_until.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
                    *until = (*until).max(Instant::now() + pause);
                }
            }
            retries += 1;
        }
    }

    fn secret(&self) -> Result<Option<&str>, Error> {
        let Some(key) = &self.settings.key else { return Ok(None) };
        let secret = key.secret.as_deref().map(str::trim).unwrap_or_default();
        if secret.is_empty() || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Unavailable(format!("The {} engine has no key. {}", self.name, self.key_advice())));
        }
        Ok(Some(secret))
    }

    fn connect(&self) -> Result<Client, Error> {
        let builder = client_for(self.base_url()).connect_timeout(CONNECT_TIMEOUT).timeout(self.settings.timeout);
        builder.build().map_err(|error| self.explain(&Fault::new(Kind::Unreachable, root_cause(&error))))
    }

    fn key_advice(&self) -> String {
        match &self.settings.key {
            None => "Give it `api_key_env` in config.toml, with the name of a variable that holds a key.".to_owned(),
            // What does not look like a variable's name may be the key itself.
            Some(key) if key.variable.contains(|letter: char| letter.is_lowercase() || letter == '-') => {
                "Set the environment variable that its `api_key_env` names to a valid key.".to_owned()
            }
            Some(key) => format!("Set {} to a valid key.", key.variable),
        }
    }

    fn explain(&self, fault: &Fault) -> Error {
        let (engine, host, detail) = (format!("the {} engine", self.name), self.host(), self.censor(&fault.detail));
        Error::Unavailable(match fault.kind {
            Kind::TooLong => return Error::TooLong(format!("The request is too long for {engine} ({detail}).")),
            Kind::Objection => return Error::Rejected(format!("{host} objects to the text ({detail}).")),
            // The provider's words are left out, since they tend to quote a part of the key.
            Kind::WrongKey => format!("{host} does not accept the key of {engine}. {}", self.key_advice()),
            Kind::Forbidden => format!("{host} denies access to the key of {engine} ({detail}). {}", self.key_advice()),
            Kind::QuotaSpent => format!(
                "The quota of {engine} at {host} is spent ({detail}). Raise it or wait for it to renew, and run again."
            ),
            Kind::Invalid => {
                format!("{host} cannot serve {engine} ({detail}). Check the engine's settings in config.toml.")
            }
            Kind::Busy => {
                let when =
                    fault.retry_after.map_or("later".to_owned(), |pause| format!("in {} s", pause.as_secs() + 1));
                format!(
                    "{host} is busy or out of order ({detail}). Run again {when}, or lower `parallelism` for {engine}."
                )
            }
            Kind::Unreachable => {
                format!("{host} cannot be reached ({detail}). Start the server, or correct `base_url` for {engine}.")
            }
            Kind::TimedOut => format!(
                "{host} did not answer within {} s. Raise `timeout_seconds` or lower `parallelism` for {engine}.",
                self.settings.timeout.as_secs()
            ),
        })
    }

    /// The provider's words on one short line, without the key or a starred form of it.
    fn censor(&self, detail: &str) -> String {
        let secret = self.secret().ok().flatten();
        let is_key = |word: &str| word.contains("***") || secret.is_some_and(|secret| word.contains(secret));
        let words: Vec<&str> =
            detail.split_whitespace().map(|word| if is_key(word) { "[key]" } else { word }).collect();
        let line = words.join(" ");
        line.trim_end_matches('.').chars().filter(|letter| !letter.is_control()).take(LONGEST_DETAIL).collect()
    }
}
