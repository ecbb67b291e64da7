//! `tolka keys` and `tolka workspaces`.

use tolka_client::Client;
use tolka_service::operations::access::*;
use tolka_service::{Result, Scope};

use super::Context;
use super::paging::{PagingArguments, show_page};
use crate::console::{Console, Exit, say, table};

const SHOWN_ONCE: &str = "Keep the key now: it cannot be shown again.";

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Keys {
    #[command(subcommand)]
    command: Option<KeyCommand>,
    #[command(flatten)]
    paging: PagingArguments,
}

#[derive(clap::Subcommand)]
enum KeyCommand {
    /// List the keys, newest first (the default)
    List(PagingArguments),
    /// Make a key and print it
    Create {
        /// Who or what will use it
        #[arg(long)]
        name: String,
        /// What it may do, as in batches:read,usage:read [default: all but admin]
        #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = |name: &str| name.trim().parse::<Scope>())]
        scopes: Option<Vec<Scope>>,
    },
    /// Stop a key from working, for good
    Revoke { id: String },
}

impl Keys {
    pub async fn run(self, context: Context) -> Result<Exit> {
        let command = self.command.unwrap_or(KeyCommand::List(self.paging));
        context.with_client(async |client| command.run(client, context.console).await).await
    }
}

impl KeyCommand {
    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        match self {
            Self::List(paging) => {
                let page = client.call(ListKeys { paging: paging.into() }).await?;
                show_page(console, &page, |keys| table(keys.iter().map(row)))
            }
            Self::Create { name, scopes } => {
                let created = client.call(CreateKey { name, scopes }).await?;
                say(format!("Created {}. {SHOWN_ONCE}", created.details.id));
                console.show(&created, || created.key.clone())
            }
            Self::Revoke { id } => {
                let key = client.call(RevokeKey { key_id: id }).await?;
                console.show(&key, || table([row(&key)]))
            }
        }
    }
}

fn row(key: &KeyView) -> [String; 4] {
    let scopes = key.scopes.iter().map(|scope| scope.name()).collect::<Vec<_>>().join(",");
    let created = key.created_at.get(..10).unwrap_or_default().to_owned();
    [key.id.clone(), created, key.name.clone(), if key.revoked_at.is_some() { "revoked".to_owned() } else { scopes }]
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Workspaces {
    #[command(subcommand)]
    command: Option<WorkspaceCommand>,
    #[command(flatten)]
    paging: PagingArguments,
}

#[derive(clap::Subcommand)]
enum WorkspaceCommand {
    /// List the workspaces (the default)
    List(PagingArguments),
    /// Make an empty workspace
    Create { name: String },
}

impl Workspaces {
    pub async fn run(self, context: Context) -> Result<Exit> {
        let command = self.command.unwrap_or(WorkspaceCommand::List(self.paging));
        context.with_client(async |client| command.run(client, context.console).await).await
    }
}

impl WorkspaceCommand {
    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        match self {
            Self::List(paging) => {
                let page = client.call(ListWorkspaces { paging: paging.into() }).await?;
                show_page(console, &page, |workspaces| {
                    table(workspaces.iter().map(|workspace| [workspace.name.clone()]))
                })
            }
            Self::Create { name } => {
                let created = client.call(CreateWorkspace { name }).await?;
                let next = if created.key.is_some() { SHOWN_ONCE } else { "Choose it with --workspace." };
                say(format!("Created the workspace \"{}\". {next}", created.workspace.name));
                console.show(&created, || created.key.clone().unwrap_or_default())
            }
        }
    }
}
