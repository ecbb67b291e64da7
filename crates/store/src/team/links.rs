//! One-time links, by which someone becomes a user or gets a new password.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::sessions::replace_password;
use super::users::{insert_user, lock_owners};
use super::{NewUser, User, UserRole};
use crate::sql::get_named;
use crate::{Caller, Result, Store, now};

named_enum! {
    LinkPurpose {
        Setup = "setup",
        Invitation = "invitation",
        Reset = "reset",
    }
}

#[derive(Debug, Clone)]
pub struct Link {
    pub id: String,
    pub workspace: String,
    pub purpose: LinkPurpose,
    /// `None` in the first owner's link.
    pub email: Option<String>,
    pub role: UserRole,
    pub created_by: String,
    pub expires_at: i64,
}

impl Store {
    /// It replaces the workspace's earlier link for the same address.
    pub async fn add_link(&self, caller: &Caller, link: &Link, secret_hash: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        let email = link.email.as_deref();
        let delete = sql!("DELETE FROM user_links WHERE workspace_id = ? AND email = ?", &link.workspace, email);
        delete.execute(&mut transaction).await?;
        let insert = sql!(
            "INSERT INTO user_links (id, workspace_id, secret_hash, purpose, email, role, created_by, expires_at, maker_id)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?,",
            &link.id,
            &link.workspace,
            secret_hash,
            link.purpose.name(),
            email,
            link.role.name(),
            &link.created_by,
            link.expires_at,
        );
        insert.then(caller.user_behind()).then(sql!(")")).execute(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn live_link(&self, secret_hash: &str) -> Result<Option<Link>> {
        let select = sql!("SELECT * FROM user_links WHERE secret_hash = ? AND expires_at > ?", secret_hash, now());
        self.look_up(select).await?.as_ref().map(Link::from_row).transpose()
    }

    /// Uses up the link to add the user, or to set their password. `None` if it is gone, or can no longer do that.
    pub async fn use_link(&self, link: &Link, user: NewUser<'_>) -> Result<Option<User>> {
        let mut transaction = self.begin().await?;
        let has_owner = !lock_owners(&mut transaction, &link.workspace).await?.is_empty();
        let is_unused = sql!("DELETE FROM user_links WHERE id = ?", &link.id).execute(&mut transaction).await? == 1;
        if !is_unused || (link.purpose == LinkPurpose::Setup && has_owner) {
            return Ok(None);
        }
        let user = if link.purpose == LinkPurpose::Reset {
            let user = replace_password(&mut transaction, user.id, user.password_hash).await?;
            // Whoever knew the old password may have connected an app.
            let disconnect = sql!("DELETE FROM apps WHERE user_id = ?", link.email.as_deref());
            disconnect.execute(&mut transaction).await?;
            user
        } else {
            let newcomer = Caller { actor: user.id.to_owned(), ..Caller::local(&link.workspace) };
            insert_user(&mut transaction, &newcomer, user).await?
        };
        if user.is_some() {
            transaction.commit().await?;
        }
        Ok(user)
    }

    /// The open ones, newest first.
    pub async fn invitations(&self, caller: &Caller, older_than: Option<&str>, limit: u64) -> Result<Vec<Link>> {
        let select = sql!(
            "SELECT * FROM user_links WHERE workspace_id = ? AND purpose = 'invitation' AND expires_at > ?",
            &caller.workspace,
            now(),
        );
        let select = select.filter("AND id < ?", older_than).then(sql!("ORDER BY id DESC LIMIT ?", limit));
        select.rows(&mut *self.connection().await?).await?.iter().map(Link::from_row).collect()
    }

    pub async fn delete_invitation(&self, caller: &Caller, id: &str) -> Result<Option<Link>> {
        let delete = sql!(
            "DELETE FROM user_links WHERE id = ? AND workspace_id = ? AND purpose = 'invitation' RETURNING *",
            id,
            &caller.workspace,
        );
        delete.row(&mut *self.connection().await?).await?.as_ref().map(Link::from_row).transpose()
    }
}

impl Link {
    fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            workspace: row.try_get("workspace_id")?,
            purpose: get_named(row, "purpose")?,
            email: row.try_get("email")?,
            role: get_named(row, "role")?,
            created_by: row.try_get("created_by")?,
            expires_at: row.try_get("expires_at")?,
        })
    }
}
