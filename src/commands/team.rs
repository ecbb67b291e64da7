//! Users, their roles and sign-ins, and the apps that they connect.

use tolka_client::Client;
use tolka_service::Result;
use tolka_service::operations::team::{ConnectedApp, DisconnectApp, ListConnectedApps};

use super::paging::{PagingArguments, show_page};
use super::{Context, login, users};
use crate::console::{Console, Exit, table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List, invite, add and remove the members, and set their roles
    Users(users::Arguments),
    /// List and disconnect the apps that members have allowed
    Apps(Apps),
    /// Sign in to a server with your browser, and use it from now on
    Login(login::Arguments),
    /// Sign out, and work on this machine again
    Logout,
}

impl Command {
    pub async fn run(self, context: Context) -> Result<Exit> {
        match self {
            Self::Users(arguments) => arguments.run(context).await,
            Self::Apps(Apps { command, paging }) => {
                let command = command.unwrap_or(AppCommand::List(paging));
                context.with_client(async |client| command.run(client, context.console).await).await
            }
            Self::Login(arguments) => arguments.run(context).await,
            Self::Logout => login::log_out(context).await,
        }
    }
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Apps {
    #[command(subcommand)]
    command: Option<AppCommand>,
    #[command(flatten)]
    paging: PagingArguments,
}

#[derive(clap::Subcommand)]
enum AppCommand {
    /// List the apps, newest first (the default)
    List(PagingArguments),
    /// Revoke an app's tokens
    Disconnect { id: String },
}

impl AppCommand {
    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        let row = |app: &ConnectedApp| [&app.id, &app.user, &app.client_name, &app.last_used_at].map(String::clone);
        match self {
            Self::List(paging) => {
                let page = client.call(ListConnectedApps { paging: paging.into() }).await?;
                show_page(console, &page, |apps| table(apps.iter().map(row)))
            }
            Self::Disconnect { id } => {
                let app = client.call(DisconnectApp { app_id: id }).await?;
                console.show(&app, || format!("Disconnected {} of {}.", app.client_name, app.user))
            }
        }
    }
}
