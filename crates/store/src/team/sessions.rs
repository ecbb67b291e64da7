//! Passwords, attempts to sign in, and the sessions of browsers.

use sqlx::{AnyConnection, Row};

use super::User;
use super::users::delete_links_for;
use crate::account::{Action, Event};
use crate::sql::get_count;
use crate::{Caller, Result, Store, now};

impl Store {
    pub async fn password_hash(&self, user_id: &str) -> Result<Option<String>> {
        let row = self.look_up(sql!("SELECT password_hash FROM users WHERE id = ?", user_id)).await?;
        Ok(row.map(|row| row.try_get("password_hash")).transpose()?)
    }

    /// Ends all of the user's sessions.
    pub async fn set_password(&self, user_id: &str, password_hash: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        replace_password(&mut transaction, user_id, password_hash).await?;
        Ok(transaction.commit().await?)
    }

    /// Counts an attempt. Gives how many there have been, and when they will be forgotten: at the first one's
    /// `expires_at`.
    pub async fn count_attempt(&self, email_hash: &str, expires_at: i64) -> Result<(u64, i64)> {
        let mut connection = self.connection().await?;
        let forget = sql!("DELETE FROM sign_in_attempts WHERE email_hash = ? AND expires_at <= ?", email_hash, now());
        forget.execute(&mut connection).await?;
        let count = sql!(
            "INSERT INTO sign_in_attempts (email_hash, attempts, expires_at) VALUES (?, 1, ?)
             ON CONFLICT (email_hash) DO UPDATE SET attempts = sign_in_attempts.attempts + 1 RETURNING *",
            email_hash,
            expires_at,
        );
        let row = count.row(&mut connection).await?.ok_or(sqlx::Error::RowNotFound)?;
        Ok((get_count(&row, "attempts")?, row.try_get("expires_at")?))
    }

    pub async fn forget_attempts(&self, email_hash: &str) -> Result<()> {
        let delete = sql!("DELETE FROM sign_in_attempts WHERE email_hash = ?", email_hash);
        delete.execute(&mut *self.connection().await?).await.map(drop)
    }

    /// Adds none if the password has changed since it was checked.
    pub async fn add_session(
        &self,
        user_id: &str,
        password_hash: &str,
        secret_hash: &str,
        expires_at: i64,
    ) -> Result<()> {
        let insert = sql!(
            "INSERT INTO browser_sessions (secret_hash, expires_at, user_id)
             SELECT ?, ?, id FROM users WHERE id = ? AND password_hash = ?",
            secret_hash,
            expires_at,
            user_id,
            password_hash,
        );
        insert.execute(&mut *self.connection().await?).await.map(drop)
    }

    pub async fn session_user(&self, secret_hash: &str) -> Result<Option<User>> {
        let select = sql!(
            "SELECT users.* FROM browser_sessions JOIN users ON users.id = user_id
             WHERE secret_hash = ? AND expires_at > ?",
            secret_hash,
            now(),
        );
        self.look_up(select).await?.as_ref().map(User::from_row).transpose()
    }

    pub async fn delete_session(&self, secret_hash: &str) -> Result<()> {
        let delete = sql!("DELETE FROM browser_sessions WHERE secret_hash = ?", secret_hash);
        delete.execute(&mut *self.connection().await?).await.map(drop)
    }
}

pub(super) async fn replace_password(
    connection: &mut AnyConnection,
    user_id: &str,
    password_hash: &str,
) -> Result<Option<User>> {
    let update = sql!("UPDATE users SET password_hash = ? WHERE id = ? RETURNING *", password_hash, user_id);
    let Some(row) = update.row(connection).await? else { return Ok(None) };
    let user = User::from_row(&row)?;
    sql!("DELETE FROM browser_sessions WHERE user_id = ?", user_id).execute(connection).await?;
    delete_links_for(connection, &user).await?;
    let caller = Caller { actor: user.id.clone(), ..Caller::local(&user.workspace) };
    Event::by(&caller, Action::UserChanged, &format!("{user_id} has a new password")).append(connection).await?;
    Ok(Some(user))
}
