//! One-time links: the first owner's, invitations and password resets. Tolka sends no mail, so a person passes them on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::account::Action;
use tolka_store::team::{Link, LinkPurpose, NewUser, UserRole};
use tolka_store::{Caller, DEFAULT_WORKSPACE, Scope, new_id};

use super::SignedIn;
use super::passwords::hash_password;
use super::users::name_for;
use crate::operations::access::{WITHOUT_MCP, deadline, hash_secret, new_secret};
use crate::operations::{Page, Paging};
use crate::view::show_time;
use crate::{Call, Effect, Error, ErrorCode, Operation, Result, Service, Spec};

const LINK_PREFIX: &str = "tolka_link_";

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NewLink {
    pub id: String,
    /// It works once, and cannot be shown again.
    pub url: String,
    pub expires_at: String,
}

/// What the page behind a link shows.
#[derive(Debug)]
pub struct LinkDetails {
    pub purpose: LinkPurpose,
    /// `None` for the first owner, who is asked for it.
    pub email: Option<String>,
    pub role: UserRole,
    /// The workspace's name.
    pub workspace: String,
}

/// What a person enters on that page.
pub struct Acceptance {
    /// Counts only if the link has none.
    pub email: String,
    /// May be empty. A reset ignores it.
    pub name: String,
    pub password: String,
}

impl Service {
    /// A link that creates the owner of the default workspace, as long as that has none.
    pub async fn setup_link(&self) -> Result<Option<NewLink>> {
        if self.store().await?.has_owner(DEFAULT_WORKSPACE).await? {
            return Ok(None);
        }
        self.add_link(&Caller::local(DEFAULT_WORKSPACE), LinkPurpose::Setup, None, UserRole::Owner).await.map(Some)
    }

    pub async fn link_details(&self, token: &str) -> Result<LinkDetails> {
        let Link { purpose, email, role, workspace, .. } = self.live_link(token).await?;
        let workspace = self.store().await?.workspaces(Some(&workspace), None, 1).await?.pop();
        Ok(LinkDetails { purpose, email, role, workspace: workspace.ok_or_else(dead_link)?.name })
    }

    /// Uses up the link and signs its user in. A refusal leaves it as it was.
    pub async fn accept_link(&self, token: &str, acceptance: Acceptance) -> Result<SignedIn> {
        let link = self.live_link(token).await?;
        let email = link.email.as_ref().unwrap_or(&acceptance.email);
        let id = if link.purpose == LinkPurpose::Reset { email } else { &self.free_user_id(email).await? };
        let name = name_for(id, &acceptance.name)?;
        let password_hash = &hash_password(&acceptance.password).await?;
        let user = NewUser { id, name, role: link.role, password_hash };
        self.store().await?.use_link(&link, user).await?.ok_or_else(dead_link)?;
        self.store().await?.forget_attempts(&hash_secret(id)).await?;
        self.start_session(id, password_hash).await
    }

    async fn live_link(&self, token: &str) -> Result<Link> {
        self.store().await?.live_link(&hash_secret(token)).await?.ok_or_else(dead_link)
    }

    async fn add_link(
        &self,
        caller: &Caller,
        purpose: LinkPurpose,
        email: Option<String>,
        role: UserRole,
    ) -> Result<NewLink> {
        let lifetimes = &self.settings().lifetimes;
        let lifetime = if purpose == LinkPurpose::Invitation { lifetimes.invitation } else { lifetimes.account_link };
        let (workspace, created_by) = (caller.workspace.clone(), caller.actor.clone());
        let link =
            Link { id: new_id("lnk"), workspace, purpose, email, role, created_by, expires_at: deadline(lifetime) };
        let token = new_secret(LINK_PREFIX);
        self.store().await?.add_link(caller, &link, &hash_secret(&token)).await?;
        let url = self.settings().link(&format!("join/{token}"));
        Ok(NewLink { id: link.id, url, expires_at: show_time(link.expires_at) })
    }
}

fn dead_link() -> Error {
    ErrorCode::NotFound.error("This link has been used, has expired or was withdrawn. Sign in, or ask for a new one.")
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct InviteUser {
    pub email: String,
    pub role: UserRole,
}

impl Operation for InviteUser {
    type Output = NewLink;

    const SPEC: Spec = Spec {
        name: "invite_user",
        title: "Invite a user",
        description: "Make a link by which someone joins and chooses a password. Tolka sends no mail: pass it on.",
        toolset: "projects",
        scope: Scope::Admin,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<NewLink> {
        call.require_role(self.role)?;
        let (caller, id) = (&call.session.caller, call.service.free_user_id(&self.email).await?);
        let detail = format!("{id} as {}", self.role.name());
        let link = call.service.add_link(caller, LinkPurpose::Invitation, Some(id), self.role).await?;
        call.store().await?.record(caller, Action::UserInvited, &detail).await?;
        Ok(link)
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct InvitationView {
    pub id: String,
    pub email: String,
    pub role: UserRole,
    pub created_by: String,
    pub expires_at: String,
}

impl From<Link> for InvitationView {
    fn from(Link { id, email, role, created_by, expires_at, .. }: Link) -> Self {
        Self { id, email: email.unwrap_or_default(), role, created_by, expires_at: show_time(expires_at) }
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListInvitations {
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ListInvitations {
    type Output = Page<InvitationView>;

    const SPEC: Spec = Spec {
        name: "list_invitations",
        title: "List invitations",
        description: "List the open invitations, newest first, without their links.",
        toolset: "projects",
        scope: Scope::Admin,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<InvitationView>> {
        let (cursor, limit) = (self.paging.cursor.as_deref(), self.paging.wanted() as u64);
        let links = call.store().await?.invitations(&call.session.caller, cursor, limit).await?;
        Ok(self.paging.page(links.into_iter().map(|link| (link.clone().into(), link.id)).collect()))
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RevokeInvitation {
    pub invitation_id: String,
}

impl Operation for RevokeInvitation {
    type Output = InvitationView;

    const SPEC: Spec = Spec {
        name: "revoke_invitation",
        title: "Revoke an invitation",
        description: "Stop an invitation's link from working.",
        toolset: "projects",
        scope: Scope::Admin,
        effect: Effect::Destructive,
        idempotent: false,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<InvitationView> {
        let link = call.store().await?.delete_invitation(&call.session.caller, &self.invitation_id).await?;
        link.map(InvitationView::from)
            .ok_or_else(|| ErrorCode::NotFound.error("No open invitation has that id. List them to find it."))
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ResetPassword {
    /// The email address.
    pub user_id: String,
}

impl Operation for ResetPassword {
    type Output = NewLink;

    const SPEC: Spec = Spec {
        name: "reset_password",
        title: "Reset a password",
        description: "Make a link by which a member chooses a new password. Using it ends their sessions and apps.",
        toolset: "projects",
        scope: Scope::Admin,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<NewLink> {
        let (caller, user) = (&call.session.caller, call.user(&self.user_id).await?);
        call.require_role(user.role)?;
        let detail = format!("{} got a reset link", user.id);
        let link = call.service.add_link(caller, LinkPurpose::Reset, Some(user.id), user.role).await?;
        call.store().await?.record(caller, Action::UserChanged, &detail).await?;
        Ok(link)
    }
}
