//! The members of a workspace.

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use crate::account::{Action, Event};
use crate::sql::{get_named, texts};
use crate::{Caller, Result, Store, now};

named_enum! {
    UserRole {
        Owner = "owner",
        Manager = "manager",
        Requester = "requester",
        Translator = "translator",
        Viewer = "viewer",
    }
}

#[derive(Debug, Clone)]
pub struct User {
    /// The email address, in lower case.
    pub id: String,
    pub workspace: String,
    pub name: String,
    pub role: UserRole,
    pub created_at: i64,
}

pub struct NewUser<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub role: UserRole,
    pub password_hash: &'a str,
}

pub enum UserChange {
    Done(User),
    NoSuchUser,
    /// Refused, since the workspace would have no owner.
    LastOwner,
}

impl Store {
    /// `None` if a user of any workspace has that id.
    pub async fn add_user(&self, caller: &Caller, user: NewUser<'_>) -> Result<Option<User>> {
        let mut transaction = self.begin().await?;
        let added = insert_user(&mut transaction, caller, user).await?;
        transaction.commit().await?;
        Ok(added)
    }

    pub async fn user(&self, caller: &Caller, id: &str) -> Result<Option<User>> {
        Ok(self.any_user(id).await?.filter(|user| user.workspace == caller.workspace))
    }

    /// The user of whichever workspace.
    pub async fn any_user(&self, id: &str) -> Result<Option<User>> {
        self.look_up(sql!("SELECT * FROM users WHERE id = ?", id)).await?.as_ref().map(User::from_row).transpose()
    }

    /// Whether any workspace has a user.
    pub async fn has_users(&self) -> Result<bool> {
        Ok(self.look_up(sql!("SELECT id FROM users LIMIT 1")).await?.is_some())
    }

    pub async fn has_owner(&self, workspace: &str) -> Result<bool> {
        Ok(!owners(&mut *self.connection().await?, workspace).await?.is_empty())
    }

    /// The user who calls, or whose key does.
    pub async fn user_behind(&self, caller: &Caller) -> Result<Option<String>> {
        let select = sql!("SELECT").then(caller.user_behind()).then(sql!("AS id"));
        Ok(self.look_up(select).await?.ok_or(sqlx::Error::RowNotFound)?.try_get("id")?)
    }

    /// In the order of their ids.
    pub async fn users(&self, caller: &Caller, after: Option<&str>, limit: u64) -> Result<Vec<User>> {
        let select = sql!("SELECT * FROM users WHERE workspace_id = ?", &caller.workspace)
            .filter("AND id > ?", after)
            .then(sql!("ORDER BY id LIMIT ?", limit));
        select.rows(&mut *self.connection().await?).await?.iter().map(User::from_row).collect()
    }

    /// The ids of the projects of which the user is a member.
    pub async fn projects_of_user(&self, user_id: &str) -> Result<Vec<String>> {
        let select = sql!("SELECT project_id FROM project_members WHERE user_id = ?", user_id);
        texts(select, &mut *self.connection().await?).await
    }

    pub async fn update_user(
        &self,
        caller: &Caller,
        id: &str,
        name: Option<&str>,
        role: Option<UserRole>,
    ) -> Result<UserChange> {
        let mut transaction = self.begin().await?;
        let is_no_owner = role.is_some_and(|role| role != UserRole::Owner);
        if is_no_owner && lock_owners(&mut transaction, &caller.workspace).await? == [id] {
            return Ok(UserChange::LastOwner);
        }
        let update = sql!(
            "UPDATE users SET name = COALESCE(?, name), role = COALESCE(?, role)
             WHERE id = ? AND workspace_id = ? RETURNING *",
            name,
            role.map(UserRole::name),
            id,
            &caller.workspace,
        );
        let Some(row) = update.row(&mut transaction).await? else { return Ok(UserChange::NoSuchUser) };
        let user = User::from_row(&row)?;
        if is_no_owner {
            sql!("DELETE FROM user_links WHERE maker_id = ?", id).execute(&mut transaction).await?;
        }
        if role.is_some() {
            // A reset link was made by someone who could act in the old role, and perhaps not in the new one.
            delete_links_for(&mut transaction, &user).await?;
        }
        Event::by(caller, Action::UserChanged, &user.with_role()).append(&mut transaction).await?;
        transaction.commit().await?;
        Ok(UserChange::Done(user))
    }

    /// Their sessions, apps, links and keys go with them.
    pub async fn remove_user(&self, caller: &Caller, id: &str) -> Result<UserChange> {
        let mut transaction = self.begin().await?;
        if lock_owners(&mut transaction, &caller.workspace).await? == [id] {
            return Ok(UserChange::LastOwner);
        }
        let delete = sql!("DELETE FROM users WHERE id = ? AND workspace_id = ? RETURNING *", id, &caller.workspace);
        let Some(row) = delete.row(&mut transaction).await? else { return Ok(UserChange::NoSuchUser) };
        let user = User::from_row(&row)?;
        delete_links_for(&mut transaction, &user).await?;
        sql!("DELETE FROM user_links WHERE maker_id = ?", id).execute(&mut transaction).await?;
        let revoke = sql!("UPDATE api_keys SET revoked_at = ? WHERE maker_id = ? AND revoked_at IS NULL", now(), id);
        revoke.execute(&mut transaction).await?;
        Event::by(caller, Action::UserRemoved, id).append(&mut transaction).await?;
        transaction.commit().await?;
        Ok(UserChange::Done(user))
    }
}

pub(super) async fn insert_user(
    connection: &mut AnyConnection,
    caller: &Caller,
    user: NewUser<'_>,
) -> Result<Option<User>> {
    let insert = sql!(
        "INSERT INTO users (id, workspace_id, name, role, password_hash, created_at) VALUES (?, ?, ?, ?, ?, ?)
         ON CONFLICT DO NOTHING RETURNING *",
        user.id,
        &caller.workspace,
        user.name,
        user.role.name(),
        user.password_hash,
        now(),
    );
    let Some(row) = insert.row(connection).await? else { return Ok(None) };
    let user = User::from_row(&row)?;
    delete_links_for(connection, &user).await?;
    if user.role == UserRole::Owner {
        let delete = sql!("DELETE FROM user_links WHERE purpose = 'setup' AND workspace_id = ?", &user.workspace);
        delete.execute(connection).await?;
    }
    Event::by(caller, Action::UserAdded, &user.with_role()).append(connection).await?;
    Ok(Some(user))
}

pub(super) async fn delete_links_for(connection: &mut AnyConnection, user: &User) -> Result<()> {
    let delete = sql!("DELETE FROM user_links WHERE email = ? AND workspace_id = ?", &user.id, &user.workspace);
    delete.execute(connection).await.map(drop)
}

/// The ids of the owners, who stay so until the transaction ends.
pub(super) async fn lock_owners(connection: &mut AnyConnection, workspace: &str) -> Result<Vec<String>> {
    let lock = sql!("UPDATE workspaces SET confirm_above = confirm_above WHERE id = ?", workspace);
    lock.execute(connection).await?;
    owners(connection, workspace).await
}

async fn owners(connection: &mut AnyConnection, workspace: &str) -> Result<Vec<String>> {
    let select = sql!("SELECT id FROM users WHERE workspace_id = ? AND role = 'owner'", workspace);
    texts(select, connection).await
}

impl User {
    pub(super) fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            workspace: row.try_get("workspace_id")?,
            name: row.try_get("name")?,
            role: get_named(row, "role")?,
            created_at: row.try_get("created_at")?,
        })
    }

    fn with_role(&self) -> String {
        format!("{} as {}", self.id, self.role.name())
    }
}
