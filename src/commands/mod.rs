//! The commands. Each turns its arguments into calls, and their results into text.

pub mod batches;
pub mod exchange;
pub mod lists;
pub mod mcp;
pub mod models;
pub mod translate;

use tolka_client::Client;
use tolka_service::{Quality, Result, Settings};

use crate::console::Console;

/// What the options that every command takes, and the environment, add up to.
pub struct Context {
    pub console: Console,
    pub settings: Settings,
    pub workspace: Option<String>,
}

impl Context {
    async fn client(&self) -> Result<Client> {
        Client::local(self.settings.clone(), self.workspace.as_deref()).await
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
