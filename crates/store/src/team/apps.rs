//! Connected apps: what a user has allowed an OAuth client, and the tokens that came of it.

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use crate::account::{Action, Event};
use crate::sql::Sql;
use crate::{Caller, Result, Scope, Store, now};

#[derive(Debug, Clone)]
pub struct App {
    pub id: String,
    pub user_id: String,
    pub client_id: String,
    pub client_name: String,
    pub scopes: Vec<Scope>,
    /// The address at and below which its tokens are good.
    pub audience: String,
    pub redirect_uri: String,
    pub code_challenge: String,
    pub created_at: i64,
    /// When it last got a token.
    pub last_used_at: Option<i64>,
}

/// A code, an access token or a refresh token.
pub struct NewToken<'a> {
    pub secret_hash: String,
    pub scopes: &'a [Scope],
    pub audience: &'a str,
    pub expires_at: i64,
}

pub struct AppToken {
    pub app: App,
    pub scopes: Vec<Scope>,
    pub audience: String,
}

impl Store {
    /// The app lasts as long as its code, unless that is exchanged.
    pub async fn add_app(&self, app: &App, code: NewToken<'_>) -> Result<()> {
        let mut transaction = self.begin().await?;
        let insert = sql!(
            "INSERT INTO apps (id, user_id, client_id, client_name, scopes, audience, redirect_uri, code_challenge,
             created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            &app.id,
            &app.user_id,
            &app.client_id,
            &app.client_name,
            Scope::join(&app.scopes),
            &app.audience,
            &app.redirect_uri,
            &app.code_challenge,
            app.created_at,
            code.expires_at,
        );
        insert.execute(&mut transaction).await?;
        insert_token(&mut transaction, &app.id, code).await?;
        sql!("UPDATE oauth_clients SET is_allowed = 1 WHERE id = ?", &app.client_id).execute(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// The token, spent or not, unless it has expired.
    pub async fn app_token(&self, secret_hash: &str) -> Result<Option<AppToken>> {
        let select = sql!(
            "SELECT apps.*, app_tokens.scopes AS token_scopes, app_tokens.audience AS token_audience
             FROM app_tokens JOIN apps ON apps.id = app_id WHERE secret_hash = ? AND app_tokens.expires_at > ?",
            secret_hash,
            now(),
        );
        let Some(row) = self.look_up(select).await? else { return Ok(None) };
        let scopes = Scope::split(&row.try_get::<String, _>("token_scopes")?);
        Ok(Some(AppToken { app: App::from_row(&row)?, scopes, audience: row.try_get("token_audience")? }))
    }

    /// Spends a token on its successors. With `grace_began`, it may have been spent already since that time.
    /// Otherwise one that was spent before gives `false`, and changes nothing.
    pub async fn exchange_token(
        &self,
        caller: &Caller,
        app: &App,
        secret_hash: &str,
        grace_began: Option<i64>,
        successors: [NewToken<'_>; 2],
    ) -> Result<bool> {
        let mut transaction = self.begin().await?;
        // The app's row comes first, as when it is deleted, so that the two cannot deadlock.
        let expires_at = successors.iter().map(|token| token.expires_at).fold(0, i64::max);
        let renew = sql!("UPDATE apps SET last_used_at = ?, expires_at = ? WHERE id = ?", now(), expires_at, &app.id);
        renew.execute(&mut transaction).await?;
        let spend = sql!(
            "UPDATE app_tokens SET spent_at = COALESCE(spent_at, ?)
             WHERE secret_hash = ? AND (spent_at IS NULL OR spent_at > ?)",
            now(),
            secret_hash,
            grace_began.unwrap_or(i64::MAX),
        );
        if spend.execute(&mut transaction).await? == 0 {
            return Ok(false);
        }
        for token in successors {
            insert_token(&mut transaction, &app.id, token).await?;
        }
        if app.last_used_at.is_none() {
            Event::by(caller, Action::AppConnected, &app.client_name).append(&mut transaction).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// Newest first. With `only_user`, just that user's.
    pub async fn apps(
        &self,
        caller: &Caller,
        only_user: Option<&str>,
        older_than: Option<&str>,
        limit: u64,
    ) -> Result<Vec<App>> {
        let select = sql!("SELECT * FROM apps WHERE last_used_at IS NOT NULL AND expires_at > ? AND", now())
            .then(belongs_to(caller, only_user))
            .filter("AND id < ?", older_than)
            .then(sql!("ORDER BY id DESC LIMIT ?", limit));
        select.rows(&mut *self.connection().await?).await?.iter().map(App::from_row).collect()
    }

    /// Its tokens go with it.
    pub async fn delete_app(&self, caller: &Caller, only_user: Option<&str>, id: &str) -> Result<Option<App>> {
        let mut transaction = self.begin().await?;
        let delete = sql!("DELETE FROM apps WHERE id = ? AND", id).then(belongs_to(caller, only_user));
        let Some(row) = delete.then(sql!("RETURNING *")).row(&mut transaction).await? else { return Ok(None) };
        let app = App::from_row(&row)?;
        Event::by(caller, Action::AppDisconnected, &app.client_name).append(&mut transaction).await?;
        transaction.commit().await?;
        Ok(Some(app))
    }
}

fn belongs_to(caller: &Caller, only_user: Option<&str>) -> Sql {
    sql!("user_id IN (SELECT id FROM users WHERE workspace_id = ?)", &caller.workspace)
        .filter("AND user_id = ?", only_user)
}

/// A refresh token that is spent twice has the same successor both times.
async fn insert_token(connection: &mut AnyConnection, app_id: &str, token: NewToken<'_>) -> Result<()> {
    let insert = sql!(
        "INSERT INTO app_tokens (secret_hash, app_id, scopes, audience, expires_at) VALUES (?, ?, ?, ?, ?)
         ON CONFLICT DO NOTHING",
        token.secret_hash,
        app_id,
        Scope::join(token.scopes),
        token.audience,
        token.expires_at,
    );
    insert.execute(connection).await.map(drop)
}

impl App {
    fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            user_id: row.try_get("user_id")?,
            client_id: row.try_get("client_id")?,
            client_name: row.try_get("client_name")?,
            scopes: Scope::split(&row.try_get::<String, _>("scopes")?),
            audience: row.try_get("audience")?,
            redirect_uri: row.try_get("redirect_uri")?,
            code_challenge: row.try_get("code_challenge")?,
            created_at: row.try_get("created_at")?,
            last_used_at: row.try_get("last_used_at")?,
        })
    }
}
