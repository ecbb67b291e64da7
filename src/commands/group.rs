//! The commands that have subcommands, and list things when none is given.

use tolka_client::Client;
use tolka_service::Result;

use super::Context;
use crate::console::{Console, Exit};

pub trait Subcommands: clap::Subcommand {
    /// The options of the list.
    type List: clap::Args;

    fn list(options: Self::List) -> Self;

    async fn run(self, client: &Client, console: Console) -> Result<Exit>;
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Group<S: Subcommands> {
    #[command(subcommand)]
    command: Option<S>,
    #[command(flatten)]
    list: S::List,
}

impl<S: Subcommands> Group<S> {
    pub async fn run(self, context: Context) -> Result<Exit> {
        let command = self.command.unwrap_or_else(|| S::list(self.list));
        context.with_client(async |client| command.run(client, context.console).await).await
    }
}
