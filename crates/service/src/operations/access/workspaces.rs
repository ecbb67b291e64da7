//! Creating and listing workspaces. A key never reaches beyond its own; only the server's command line sees them all.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::{Caller, Scope};

use super::Workspace;
use super::keys::{WITHOUT_MCP, issue};
use crate::operations::{Page, Paging, check_label};
use crate::{Call, Effect, ErrorCode, Operation, Result, Spec, Surface};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CreateWorkspace {
    pub name: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NewWorkspace {
    #[serde(flatten)]
    pub workspace: Workspace,
    /// A first key with the caller's scopes, for a caller who has no other way in. It cannot be shown again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

impl Operation for CreateWorkspace {
    type Output = NewWorkspace;

    const SPEC: Spec = Spec {
        name: "create_workspace",
        title: "Create a workspace",
        description: "Create an empty workspace. Over HTTP, the answer holds its first key, which has your scopes.",
        toolset: "files",
        scope: Scope::Admin,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<NewWorkspace> {
        check_label("name", &self.name)?;
        let (store, name) = (call.store().await?, self.name.trim().to_owned());
        let id = store.create_workspace(&name).await?.ok_or_else(|| {
            ErrorCode::InvalidState.error(format!("There is already a workspace \"{name}\". Choose another name."))
        })?;
        let mut key = None;
        if call.session.surface != Surface::CommandLine {
            let founder = Caller { workspace: id.clone(), ..call.session.caller.clone() };
            key = Some(issue(store, &founder, "first key", &founder.scopes).await?.key);
        }
        Ok(NewWorkspace { workspace: Workspace { id, name }, key })
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListWorkspaces {
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ListWorkspaces {
    type Output = Page<Workspace>;

    const SPEC: Spec = Spec {
        name: "list_workspaces",
        title: "List workspaces",
        description: "List the workspaces that the caller can use. For an API key, that is its own.",
        toolset: "files",
        scope: Scope::AccountRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<Workspace>> {
        let only = (call.session.surface != Surface::CommandLine).then_some(call.session.caller.workspace.as_str());
        let (cursor, limit) = (self.paging.cursor.as_deref(), self.paging.wanted() as u64);
        let workspaces = call.store().await?.workspaces(only, cursor, limit).await?;
        Ok(self.paging.page(workspaces.into_iter().map(|workspace| (workspace.clone(), workspace.id)).collect()))
    }
}
