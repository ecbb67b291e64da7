//! Listing and disconnecting the apps that users have allowed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::team::App;
use tolka_store::{Caller, Scope};

use crate::operations::access::WITHOUT_MCP;
use crate::operations::{Page, Paging};
use crate::view::show_time;
use crate::{Call, Effect, ErrorCode, Operation, Result, Spec};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ConnectedApp {
    pub id: String,
    pub user: String,
    /// As the app calls itself.
    pub client_name: String,
    pub client_id: String,
    /// What the user allowed. Their role may allow less by now.
    pub scopes: Vec<Scope>,
    pub created_at: String,
    /// When it last got a token, which an app in use does every hour.
    pub last_used_at: String,
}

impl From<App> for ConnectedApp {
    fn from(App { id, user_id, client_name, client_id, scopes, created_at, last_used_at, .. }: App) -> Self {
        let last_used_at = show_time(last_used_at.unwrap_or(created_at));
        Self { id, user: user_id, client_name, client_id, scopes, created_at: show_time(created_at), last_used_at }
    }
}

/// Without `admin`, a caller reaches only their own apps.
fn only_user(caller: &Caller) -> Option<&str> {
    (!caller.scopes.contains(&Scope::Admin)).then_some(&caller.actor)
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListConnectedApps {
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ListConnectedApps {
    type Output = Page<ConnectedApp>;

    const SPEC: Spec = Spec {
        name: "list_connected_apps",
        title: "List connected apps",
        description: "List the apps that you have allowed, newest first. With `admin`, those of every member.",
        toolset: "projects",
        scope: Scope::AccountRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<ConnectedApp>> {
        let (caller, cursor) = (&call.session.caller, self.paging.cursor.as_deref());
        let apps = call.store().await?.apps(caller, only_user(caller), cursor, self.paging.wanted() as u64).await?;
        Ok(self.paging.page(apps.into_iter().map(|app| (app.clone().into(), app.id)).collect()))
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DisconnectApp {
    pub app_id: String,
}

impl Operation for DisconnectApp {
    type Output = ConnectedApp;

    const SPEC: Spec = Spec {
        name: "disconnect_app",
        title: "Disconnect an app",
        description: "Revoke all tokens of one of your connected apps. With `admin`, of any member's.",
        toolset: "projects",
        scope: Scope::AccountRead,
        effect: Effect::Destructive,
        idempotent: false,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<ConnectedApp> {
        let caller = &call.session.caller;
        let app = call.store().await?.delete_app(caller, only_user(caller), &self.app_id).await?;
        app.map(ConnectedApp::from)
            .ok_or_else(|| ErrorCode::NotFound.error("No connected app has that id. List them to find it."))
    }
}
