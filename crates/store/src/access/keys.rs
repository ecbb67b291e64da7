//! API keys, of which only a hash is kept, and the secrets that all nodes share.

use sqlx::Row;
use sqlx::any::AnyRow;

use crate::{Caller, Result, Scope, Store, new_id, now};

#[derive(Debug, Clone)]
pub struct Key {
    pub id: String,
    pub workspace: String,
    pub name: String,
    pub scopes: Vec<Scope>,
    pub created_by: String,
    /// The user whose role limits the key.
    pub maker: Option<String>,
    pub created_at: i64,
    pub revoked_at: Option<i64>,
}

impl Store {
    pub async fn create_key(&self, caller: &Caller, name: &str, scopes: &[Scope], secret_hash: &str) -> Result<Key> {
        let insert = sql!(
            "INSERT INTO api_keys (id, workspace_id, name, secret_hash, scopes, created_by, created_at, maker_id)
             VALUES (?, ?, ?, ?, ?, ?, ?,",
            new_id("key"),
            &caller.workspace,
            name,
            secret_hash,
            Scope::join(scopes),
            &caller.actor,
            now(),
        );
        let insert = insert.then(caller.user_behind()).then(sql!(") RETURNING *"));
        Key::from_row(&insert.row(&mut *self.connection().await?).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// The key with this hash, unless it is revoked.
    pub async fn live_key(&self, secret_hash: &str) -> Result<Option<Key>> {
        let select = sql!("SELECT * FROM api_keys WHERE secret_hash = ? AND revoked_at IS NULL", secret_hash);
        select.row(&mut *self.connection().await?).await?.as_ref().map(Key::from_row).transpose()
    }

    /// Newest first.
    pub async fn keys(&self, caller: &Caller, older_than: Option<&str>, limit: u64) -> Result<Vec<Key>> {
        let select = sql!("SELECT * FROM api_keys WHERE workspace_id = ?", &caller.workspace)
            .filter("AND id < ?", older_than)
            .then(sql!("ORDER BY id DESC LIMIT ?", limit));
        select.rows(&mut *self.connection().await?).await?.iter().map(Key::from_row).collect()
    }

    pub async fn revoke_key(&self, caller: &Caller, id: &str) -> Result<Option<Key>> {
        let update = sql!(
            "UPDATE api_keys SET revoked_at = COALESCE(revoked_at, ?) WHERE id = ? AND workspace_id = ? RETURNING *",
            now(),
            id,
            &caller.workspace,
        );
        update.row(&mut *self.connection().await?).await?.as_ref().map(Key::from_row).transpose()
    }

    /// The value that the first process to ask has proposed.
    pub async fn shared_secret(&self, name: &str, proposal: &str) -> Result<String> {
        let mut connection = self.connection().await?;
        let insert = sql!("INSERT INTO secrets (name, value) VALUES (?, ?) ON CONFLICT DO NOTHING", name, proposal);
        insert.execute(&mut connection).await?;
        let row = sql!("SELECT value FROM secrets WHERE name = ?", name).row(&mut connection).await?;
        Ok(row.ok_or(sqlx::Error::RowNotFound)?.try_get("value")?)
    }
}

impl Key {
    fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            workspace: row.try_get("workspace_id")?,
            name: row.try_get("name")?,
            scopes: Scope::split(&row.try_get::<String, _>("scopes")?),
            created_by: row.try_get("created_by")?,
            maker: row.try_get("maker_id")?,
            created_at: row.try_get("created_at")?,
            revoked_at: row.try_get("revoked_at")?,
        })
    }
}
