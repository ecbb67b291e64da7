//! Creating, listing and revoking API keys. No assistant is offered these.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::access::Key;
use tolka_store::account::Action;
use tolka_store::{Caller, Scope, Store};

use super::credentials::{KEY_PREFIX, TRUSTED_FOR, hash_secret, new_secret};
use crate::operations::{Page, Paging, check_label};
use crate::view::show_time;
use crate::{Call, Effect, ErrorCode, Operation, Result, Spec, Surface};

pub(crate) const WITHOUT_MCP: &[Surface] = &[Surface::CommandLine, Surface::Rest];

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct KeyView {
    /// Batches and events name the key by this.
    pub id: String,
    pub name: String,
    pub scopes: Vec<Scope>,
    pub created_by: String,
    pub created_at: String,
    pub revoked_at: Option<String>,
}

impl From<Key> for KeyView {
    fn from(Key { id, name, scopes, created_by, created_at, revoked_at, .. }: Key) -> Self {
        Self { id, name, scopes, created_by, created_at: show_time(created_at), revoked_at: revoked_at.map(show_time) }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NewKey {
    /// The secret. It cannot be shown again.
    pub key: String,
    #[serde(flatten)]
    pub details: KeyView,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CreateKey {
    /// Who or what will use the key.
    pub name: String,
    /// By default, your own without `admin`.
    pub scopes: Option<Vec<Scope>>,
}

impl Operation for CreateKey {
    type Output = NewKey;

    const SPEC: Spec = Spec {
        name: "create_key",
        title: "Create an API key",
        description: "Create an API key for this workspace. Its secret is shown only in this answer.",
        toolset: "files",
        scope: Scope::Admin,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<NewKey> {
        check_label("name", &self.name)?;
        self.scopes.iter().flatten().try_for_each(|scope| call.require(*scope))?;
        let is_wanted = |scope: &Scope| match &self.scopes {
            Some(scopes) => scopes.contains(scope),
            None => *scope != Scope::Admin && call.session.caller.scopes.contains(scope),
        };
        let scopes: Vec<Scope> = Scope::ALL.iter().copied().filter(is_wanted).collect();
        if scopes.is_empty() {
            return Err(ErrorCode::InvalidArgument.error("The key would have no scope. Name some of your own."));
        }
        issue(call.store().await?, &call.session.caller, &self.name, &scopes).await
    }
}

pub(super) async fn issue(store: &Store, caller: &Caller, name: &str, scopes: &[Scope]) -> Result<NewKey> {
    let key = new_secret(KEY_PREFIX);
    let details: KeyView = store.create_key(caller, name, scopes, &hash_secret(&key)).await?.into();
    store.record(caller, Action::KeyCreated, &details.id).await?;
    Ok(NewKey { key, details })
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListKeys {
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ListKeys {
    type Output = Page<KeyView>;

    const SPEC: Spec = Spec {
        name: "list_keys",
        title: "List API keys",
        description: "List this workspace's API keys, newest first, without their secrets.",
        toolset: "files",
        scope: Scope::Admin,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<KeyView>> {
        let (cursor, limit) = (self.paging.cursor.as_deref(), self.paging.wanted() as u64);
        let keys = call.store().await?.keys(&call.session.caller, cursor, limit).await?;
        Ok(self.paging.page(keys.into_iter().map(|key| (key.clone().into(), key.id)).collect()))
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RevokeKey {
    pub key_id: String,
}

impl Operation for RevokeKey {
    type Output = KeyView;

    const SPEC: Spec = Spec {
        name: "revoke_key",
        title: "Revoke an API key",
        description: "Revoke an API key for good. Once this has answered, no node accepts the key.",
        toolset: "files",
        scope: Scope::Admin,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<KeyView> {
        let key = call.store().await?.revoke_key(&call.session.caller, &self.key_id).await?;
        // The message leaves out what was given, which may be the secret itself.
        let key = key.ok_or_else(|| ErrorCode::NotFound.error("No key has that id. List the keys to find it."))?;
        call.store().await?.record(&call.session.caller, Action::KeyRevoked, &key.id).await?;
        tokio::time::sleep(TRUSTED_FOR).await;
        Ok(key.into())
    }
}
