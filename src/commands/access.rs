//! `tolka keys` and `tolka workspaces`.

use tolka_client::Client;
use tolka_service::operations::access::*;
use tolka_service::{Result, Scope};

use super::group::Subcommands;
use super::options::scope;
use super::paging::{PagingArguments, show_page};
use crate::console::{Console, Exit, say, table};

const SHOWN_ONCE: &str = "Keep the key now: it cannot be shown again.";

#[derive(clap::Subcommand)]
pub enum KeyCommand {
    /// List the keys, newest first (the default)
    List(PagingArguments),
    /// Make a key and print it
    Create {
        /// Who or what will use it
        #[arg(long)]
        name: String,
        /// What it may do, as in batches:read,usage:read [default: all but admin]
        #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = scope)]
        scopes: Option<Vec<Scope>>,
    },
    /// Stop a key from working, for good
    Revoke {
        /// The key's id
        id: String,
    },
}

impl Subcommands for KeyCommand {
    type List = PagingArguments;

    fn list(options: PagingArguments) -> Self {
        Self::List(options)
    }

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

#[derive(clap::Subcommand)]
pub enum WorkspaceCommand {
    /// List the workspaces (the default)
    List(PagingArguments),
    /// Make an empty workspace
    Create {
        /// The workspace's name
        name: String,
    },
}

impl Subcommands for WorkspaceCommand {
    type List = PagingArguments;

    fn list(options: PagingArguments) -> Self {
        Self::List(options)
    }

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
