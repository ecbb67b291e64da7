//! Users, their roles and sign-ins, and the apps that they connect.

mod apps;
mod links;
mod oauth;
mod passwords;
mod roles;
mod sessions;
mod users;

pub use apps::{ConnectedApp, DisconnectApp, ListConnectedApps};
pub use links::{
    Acceptance, InvitationView, InviteUser, LinkDetails, ListInvitations, NewLink, ResetPassword, RevokeInvitation,
};
pub use oauth::{
    Authorization, ClientMetadata, Consent, OAuthError, Parameters, RESOURCE_PATHS, Registration, Tokens,
    code_challenge, is_same_server,
};
pub use passwords::MIN_PASSWORD_LENGTH;
pub use roles::{describe_scope, everyday_scopes};
pub use sessions::{BrowserSession, SignedIn};
pub use tolka_store::team::{LinkPurpose, UserRole};
pub use users::{AddUser, ListUsers, RemoveUser, UpdateUser, UserView};

use crate::Descriptor;

pub(super) static OPERATIONS: [Descriptor; 10] = [
    Descriptor::of::<ListUsers>(),
    Descriptor::of::<AddUser>(),
    Descriptor::of::<UpdateUser>(),
    Descriptor::of::<RemoveUser>(),
    Descriptor::of::<InviteUser>(),
    Descriptor::of::<ListInvitations>(),
    Descriptor::of::<RevokeInvitation>(),
    Descriptor::of::<ResetPassword>(),
    Descriptor::of::<ListConnectedApps>(),
    Descriptor::of::<DisconnectApp>(),
];
