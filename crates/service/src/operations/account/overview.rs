//! What a caller may do here, in one answer.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tolka_store::Scope;

use crate::operations::access::Workspace;
use crate::{Call, Effect, Error, Operation, Result, Spec, Surface, catalogue};

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetAccount {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    pub workspace: Workspace,
    /// `null` in an unmetered workspace.
    pub credit_balance: Option<u64>,
    pub credential: Credential,
    pub engines: Vec<EngineView>,
    pub capabilities: Capabilities,
    pub entitlements: Entitlements,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Credential {
    pub id: String,
    pub scopes: Vec<Scope>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct EngineView {
    pub name: String,
    /// Where the text is sent. `null` if it stays on the server.
    pub host: Option<String>,
    pub free: bool,
    /// The qualities that use it unless a plan names an engine.
    pub default_for: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Capabilities {
    pub supported_formats: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Entitlements {
    pub max_upload_bytes_by_format: BTreeMap<String, u64>,
    pub limits: BTreeMap<String, Value>,
    /// 0 is no limit.
    pub requests_per_second: u32,
}

impl Operation for GetAccount {
    type Output = Account;

    const SPEC: Spec = Spec {
        name: "get_account",
        title: "Get the account",
        description: "The workspace, its credit balance, your scopes, the engines, the formats and their size limits.",
        toolset: "files",
        scope: Scope::AccountRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Account> {
        let (caller, settings) = (&call.session.caller, call.service.settings());
        let workspace = call.store().await?.workspaces(Some(&caller.workspace), None, 1).await?.pop();
        let formats = catalogue::formats(&settings.config.limits);
        let tiers = [("standard", &settings.config.tiers.standard), ("lite", &settings.config.tiers.lite)];
        let engines = call.service.engines().all().iter().map(|engine| engine.description()).map(|engine| EngineView {
            name: engine.name.clone(),
            host: engine.host.clone(),
            free: engine.is_free,
            default_for: tiers
                .iter()
                .filter(|(_, name)| **name == engine.name)
                .map(|(tier, _)| (*tier).to_owned())
                .collect(),
        });
        let engines = engines.collect();
        Ok(Account {
            workspace: workspace.ok_or_else(Error::panicked)?,
            credit_balance: call.balance().await?.balance,
            credential: Credential { id: caller.actor.clone(), scopes: caller.scopes.clone() },
            engines,
            capabilities: Capabilities {
                supported_formats: formats.iter().map(|format| format.name.to_owned()).collect(),
            },
            entitlements: Entitlements {
                max_upload_bytes_by_format: formats
                    .iter()
                    .map(|format| (format.name.to_owned(), format.max_bytes))
                    .collect(),
                limits: serde_json::from_value(serde_json::to_value(&settings.config.limits)?)?,
                requests_per_second: settings.rate_limit,
            },
        })
    }
}
