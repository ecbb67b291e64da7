//! OAuth clients that registered themselves.

use sqlx::Row;

use crate::{Result, Store};

#[derive(Debug, Clone)]
pub struct Client {
    pub id: String,
    pub name: String,
    /// None holds a space.
    pub redirect_uris: Vec<String>,
    /// `None` for a public client.
    pub secret_hash: Option<String>,
}

impl Store {
    /// Anyone may register, so of the clients that no user has allowed, only the newest `kept` stay.
    pub async fn add_client(&self, client: &Client, kept: u64) -> Result<()> {
        let mut connection = self.connection().await?;
        let insert = sql!(
            "INSERT INTO oauth_clients (id, name, redirect_uris, secret_hash) VALUES (?, ?, ?, ?)",
            &client.id,
            &client.name,
            client.redirect_uris.join(" "),
            client.secret_hash.as_deref(),
        );
        insert.execute(&mut connection).await?;
        let trim = sql!(
            "DELETE FROM oauth_clients WHERE is_allowed = 0
             AND id <= (SELECT id FROM oauth_clients WHERE is_allowed = 0 ORDER BY id DESC LIMIT 1 OFFSET ?)",
            kept,
        );
        trim.execute(&mut connection).await.map(drop)
    }

    pub async fn client(&self, id: &str) -> Result<Option<Client>> {
        let Some(row) = self.look_up(sql!("SELECT * FROM oauth_clients WHERE id = ?", id)).await? else {
            return Ok(None);
        };
        Ok(Some(Client {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            redirect_uris: row.try_get::<String, _>("redirect_uris")?.split(' ').map(str::to_owned).collect(),
            secret_hash: row.try_get("secret_hash")?,
        }))
    }
}
