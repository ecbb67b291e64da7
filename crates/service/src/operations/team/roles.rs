//! What each role may do. A credential's scopes are cut down to its user's role each time it is used.

use tolka_store::team::{User, UserRole};
use tolka_store::{Caller, Scope};

use crate::{Call, ErrorCode, Result, Service};

pub(super) fn allows(role: UserRole, scope: Scope) -> bool {
    use Scope::*;
    use UserRole::*;
    match scope {
        AccountRead | UsageRead | BatchesRead | GlossariesRead | ProjectsRead => true,
        BatchesCreate | ProjectsWrite => matches!(role, Owner | Manager | Requester),
        TranslationsWrite => matches!(role, Owner | Manager | Translator),
        BatchesApprove | BatchesWrite | GlossariesWrite => matches!(role, Owner | Manager),
        Admin => role == Owner,
    }
}

pub(super) fn within_role(role: UserRole, scopes: &[Scope]) -> Vec<Scope> {
    Scope::ALL.iter().copied().filter(|scope| scopes.contains(scope) && allows(role, *scope)).collect()
}

/// What a key or an app gets unless it asks for something else: all but `admin`.
pub fn everyday_scopes() -> Vec<Scope> {
    within_role(UserRole::Manager, Scope::ALL)
}

/// Completes "The app may …".
pub fn describe_scope(scope: Scope) -> &'static str {
    match scope {
        Scope::AccountRead => "See the workspace and its credit balance",
        Scope::UsageRead => "See usage and the event log",
        Scope::BatchesRead => "Read files and their translations",
        Scope::BatchesCreate => "Upload files and plan translations",
        Scope::BatchesApprove => "Approve translations, which spends credits",
        Scope::BatchesWrite => "Rename, cancel and delete translations",
        Scope::TranslationsWrite => "Correct and accept translations",
        Scope::GlossariesRead => "Read glossaries, style guides and the memory",
        Scope::GlossariesWrite => "Change glossaries, style guides and the memory",
        Scope::ProjectsRead => "See projects, jobs and members",
        Scope::ProjectsWrite => "Create and change projects and jobs",
        Scope::Admin => "Manage members, keys and credits",
    }
}

impl Service {
    /// The user as a caller, with those of the scopes that their role allows now.
    pub(crate) async fn caller_for(&self, user: &User, scopes: &[Scope]) -> Result<Caller> {
        let projects = match user.role {
            UserRole::Owner => None,
            _ => Some(self.store().await?.projects_of_user(&user.id).await?),
        };
        let scopes = within_role(user.role, scopes);
        Ok(Caller { workspace: user.workspace.clone(), actor: user.id.clone(), scopes, projects })
    }

    /// Whether the caller is a user who would have the scope after consenting to it.
    pub async fn could_consent_to(&self, caller: &Caller, scope: Scope) -> Result<bool> {
        Ok(self.store().await?.user(caller, &caller.actor).await?.is_some_and(|user| allows(user.role, scope)))
    }
}

impl Call<'_> {
    /// For an operation that needs a second scope.
    pub(crate) fn require(&self, scope: Scope) -> Result<()> {
        if self.session.caller.scopes.contains(&scope) {
            return Ok(());
        }
        let message = format!("This also needs the scope {}. Use a credential that has it.", scope.name());
        Err(ErrorCode::InsufficientScope.error(message))
    }

    /// Nobody hands out a way to do more than they can do themselves.
    pub(super) fn require_role(&self, role: UserRole) -> Result<()> {
        within_role(role, Scope::ALL).into_iter().try_for_each(|scope| self.require(scope))
    }
}
