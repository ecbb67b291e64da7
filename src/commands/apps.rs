//! `tolka apps`.

use tolka_client::Client;
use tolka_service::Result;
use tolka_service::operations::team::{ConnectedApp, DisconnectApp, ListConnectedApps};

use super::group::Subcommands;
use super::paging::{PagingArguments, show_page};
use crate::console::{Console, Exit, table, time};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the apps, newest first (the default)
    List(PagingArguments),
    /// Revoke an app's tokens
    Disconnect {
        /// The app's id
        id: String,
    },
}

impl Subcommands for Command {
    type List = PagingArguments;

    fn list(options: PagingArguments) -> Self {
        Self::List(options)
    }

    async fn run(self, client: &Client, console: Console) -> Result<Exit> {
        let row =
            |app: &ConnectedApp| [app.id.clone(), app.user.clone(), app.client_name.clone(), time(&app.last_used_at)];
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
