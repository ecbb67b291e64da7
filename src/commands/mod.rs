//! The commands. Each turns its arguments into calls, and their results into text.

pub mod access;
pub mod account;
pub mod apps;
pub mod backup;
pub mod batches;
pub mod chat;
pub mod exchange;
pub mod glossaries;
pub mod group;
pub mod lists;
pub mod login;
pub mod mcp;
pub mod memory;
pub mod models;
mod options;
mod paging;
mod plan;
pub mod projects;
mod run;
pub mod serve;
pub mod style_guides;
pub mod sync;
pub mod translate;
pub mod users;

use std::env;

use tolka_client::{Client, Login, Remote};
use tolka_service::{Result, Settings};

use crate::console::{Console, Exit};

/// What the options that every command takes, and the environment, add up to.
pub struct Context {
    pub console: Console,
    pub settings: Settings,
    pub workspace: Option<String>,
}

impl Context {
    /// The server that `TOLKA_URL` names or, if that is not set, the one of `tolka login`. An empty one names none.
    fn server_url(&self) -> Result<Option<String>> {
        Ok(match env::var_os("TOLKA_URL") {
            Some(url) => (!url.is_empty()).then(|| url.to_string_lossy().into_owned()),
            None => Login::read(&self.settings.home)?.map(|login| login.url),
        })
    }

    async fn remote(&self) -> Result<Option<Remote>> {
        let Some(url) = self.server_url()? else { return Ok(None) };
        // A key is for the server that is named beside it, and not for that of a login.
        let key = env::var_os("TOLKA_URL").and(env::var("TOLKA_API_KEY").ok()).unwrap_or_default();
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
