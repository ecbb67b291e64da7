//! The commands. Each turns its arguments into calls, and their results into text.

pub mod access;
pub mod account;
pub mod backup;
pub mod batches;
pub mod chat;
pub mod exchange;
pub mod glossaries;
pub mod lists;
mod login;
pub mod mcp;
pub mod memory;
pub mod models;
mod paging;
pub mod projects;
pub mod serve;
pub mod style_guides;
pub mod sync;
pub mod team;
pub mod translate;
mod users;

use std::env;

use tolka_client::{Client, Login, Remote};
use tolka_service::{Quality, Result, Settings};

use crate::console::{Console, Exit};

/// What the options that every command takes, and the environment, add up to.
pub struct Context {
    pub console: Console,
    pub settings: Settings,
    pub workspace: Option<String>,
}

impl Context {
    /// The server that `TOLKA_URL` names or, if that is not set, the one of `tolka login`. An empty one names none.
    async fn remote(&self) -> Result<Option<Remote>> {
        let (url, key) = match env::var_os("TOLKA_URL") {
            Some(url) => (url.to_string_lossy().into_owned(), env::var("TOLKA_API_KEY").unwrap_or_default()),
            None => (Login::read(&self.settings.home)?.map(|login| login.url).unwrap_or_default(), String::new()),
        };
        if url.is_empty() {
            return Ok(None);
        }
        Remote::new(&url, &key, self.settings.clone(), self.workspace.as_deref()).await.map(Some)
    }

    async fn client(&self) -> Result<Client> {
        match self.remote().await? {
            Some(remote) => Ok(remote.into()),
            None => Client::local(self.settings.clone(), self.workspace.as_deref()).await,
        }
    }

    /// Closes the client however the command ends.
    async fn with_client(&self, command: impl AsyncFnOnce(&Client) -> Result<Exit>) -> Result<Exit> {
        let client = self.client().await?;
        let exit = command(&client).await;
        client.close().await;
        exit
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tier {
    Standard,
    Lite,
}

impl From<Tier> for Quality {
    fn from(tier: Tier) -> Self {
        match tier {
            Tier::Standard => Self::Standard,
            Tier::Lite => Self::Lite,
        }
    }
}
