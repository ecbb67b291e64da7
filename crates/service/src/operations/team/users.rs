//! Listing, adding, changing and removing the members of a workspace.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::Scope;
use tolka_store::team::{NewUser, User, UserChange, UserRole};

use super::passwords::hash_password;
use crate::operations::access::{TRUSTED_FOR, WITHOUT_MCP};
use crate::operations::{Page, Paging, check_label};
use crate::view::show_time;
use crate::{Call, Effect, Error, ErrorCode, Operation, Result, Service, Spec, Surface};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct UserView {
    /// Projects, jobs, batches and events name the user by this. It is the email address.
    pub id: String,
    pub email: String,
    pub name: String,
    pub role: UserRole,
    pub created_at: String,
}

impl From<User> for UserView {
    fn from(User { id, name, role, created_at, .. }: User) -> Self {
        Self { email: id.clone(), id, name, role, created_at: show_time(created_at) }
    }
}

pub(super) fn user_id(email: &str) -> String {
    email.trim().to_lowercase()
}

/// The name that was given, or else the start of the address.
pub(super) fn name_for<'a>(id: &'a str, name: &'a str) -> Result<&'a str> {
    let name = if name.trim().is_empty() { id.split('@').next().unwrap_or(id) } else { name.trim() };
    check_label("name", name).map(|()| name)
}

pub(super) fn already_a_user(id: &str) -> Error {
    ErrorCode::InvalidState.error(format!("{id} already has an account on this server. Use another address."))
}

impl Service {
    /// The id that a new user with this address would have.
    pub(super) async fn free_user_id(&self, email: &str) -> Result<String> {
        let id = user_id(email);
        let is_plain = |part: &str| {
            !part.is_empty()
                && part.chars().all(|letter| letter.is_alphanumeric() || "!#$%&'*+-=^_`{|}~.".contains(letter))
        };
        if id.len() > 254 || !id.split_once('@').is_some_and(|(name, host)| is_plain(name) && is_plain(host)) {
            return Err(ErrorCode::InvalidArgument.error("Give one email address, such as ada@example.com."));
        }
        match self.store().await?.any_user(&id).await? {
            Some(_) => Err(already_a_user(&id)),
            None => Ok(id),
        }
    }
}

impl Call<'_> {
    /// A member of the caller's workspace.
    pub(crate) async fn user(&self, email: &str) -> Result<User> {
        self.store().await?.user(&self.session.caller, &user_id(email)).await?.ok_or_else(|| no_such_user(email))
    }
}

fn no_such_user(email: &str) -> Error {
    ErrorCode::NotFound.error(format!("There is no user \"{email}\". List the users to find their address."))
}

/// Answers only when no node can still trust what it knew of the user's keys.
async fn settle(change: UserChange, email: &str) -> Result<UserView> {
    match change {
        UserChange::Done(user) => {
            tokio::time::sleep(TRUSTED_FOR).await;
            Ok(user.into())
        }
        UserChange::NoSuchUser => Err(no_such_user(email)),
        UserChange::LastOwner => {
            Err(ErrorCode::InvalidState.error(format!("{email} is the only owner. Make someone else an owner first.")))
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListUsers {
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ListUsers {
    type Output = Page<UserView>;

    const SPEC: Spec = Spec {
        name: "list_users",
        title: "List users",
        description: "The workspace's members and their roles. Use an `id` as a project member or an assignee.",
        toolset: "projects",
        scope: Scope::ProjectsRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<UserView>> {
        let (cursor, limit) = (self.paging.cursor.as_deref(), self.paging.wanted() as u64);
        let users = call.store().await?.users(&call.session.caller, cursor, limit).await?;
        Ok(self.paging.page(users.into_iter().map(|user| (user.clone().into(), user.id)).collect()))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AddUser {
    pub email: String,
    pub role: UserRole,
    pub password: String,
    pub name: Option<String>,
}

impl Operation for AddUser {
    type Output = UserView;

    const SPEC: Spec = Spec {
        name: "add_user",
        title: "Add a user",
        description: "Add a member with a password. To let them choose their own, invite them instead.",
        toolset: "projects",
        scope: Scope::Admin,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<UserView> {
        call.require_role(self.role)?;
        let id = &call.service.free_user_id(&self.email).await?;
        let name = name_for(id, self.name.as_deref().unwrap_or_default())?;
        let user = NewUser { id, name, role: self.role, password_hash: &hash_password(&self.password).await? };
        let added = call.store().await?.add_user(&call.session.caller, user).await?;
        added.map(UserView::from).ok_or_else(|| already_a_user(id))
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct UpdateUser {
    /// The email address.
    pub user_id: String,
    pub role: Option<UserRole>,
    pub name: Option<String>,
}

impl Operation for UpdateUser {
    type Output = UserView;

    const SPEC: Spec = Spec {
        name: "update_user",
        title: "Change a user",
        description: "Change a member's role or name. The role applies at once to their sessions, apps and keys.",
        toolset: "projects",
        scope: Scope::Admin,
        effect: Effect::Changes,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<UserView> {
        self.role.map_or(Ok(()), |role| call.require_role(role))?;
        let id = user_id(&self.user_id);
        let name = self.name.as_deref().map(|name| name_for(&id, name)).transpose()?;
        settle(call.store().await?.update_user(&call.session.caller, &id, name, self.role).await?, &id).await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RemoveUser {
    /// The email address.
    pub user_id: String,
}

impl Operation for RemoveUser {
    type Output = UserView;

    const SPEC: Spec = Spec {
        name: "remove_user",
        title: "Remove a user",
        description: "Remove a member. Their sessions, apps and keys stop working. Their batches and events stay.",
        toolset: "projects",
        scope: Scope::Admin,
        effect: Effect::Destructive,
        idempotent: false,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<UserView> {
        let id = user_id(&self.user_id);
        settle(call.store().await?.remove_user(&call.session.caller, &id).await?, &id).await
    }
}
