//! The workspace's members, their roles, and the invitations that are still open.

use askama::Template;
use axum::response::Response;
use serde_json::json;
use tolka_service::Result;
use tolka_service::operations::team::{
    InvitationView, InviteUser, ListInvitations, ListUsers, NewLink, RemoveUser, ResetPassword, RevokeInvitation,
    UpdateUser, UserRole, UserView,
};

use super::keys::Secret;
use crate::web::show;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "members.html")]
struct Members<'a> {
    visit: &'a Visit,
    users: Vec<UserView>,
    invitations: Vec<InvitationView>,
}

fn describe_role(role: &UserRole) -> &'static str {
    match role {
        UserRole::Owner => "Does everything, including members, keys and credits",
        UserRole::Manager => "Approves and manages translations, and their own projects",
        UserRole::Requester => "Uploads and plans, but cannot approve",
        UserRole::Translator => "Reads, and corrects translations in their projects",
        UserRole::Viewer => "Only reads",
    }
}

pub async fn show(visit: Visit) -> Result<Response> {
    let users = visit.list_all::<ListUsers, _>().await?;
    let invitations =
        if visit.may("list_invitations") { visit.list_all::<ListInvitations, _>().await? } else { vec![] };
    Ok(visit.page("Members", &Members { visit: &visit, users, invitations }))
}

pub async fn act(visit: Visit) -> Outcome {
    let (form, email) = (&visit.form, visit.form.text("email").trim());
    match visit.intent() {
        "invite" => {
            let link = visit.call::<InviteUser>(json!({ "email": email, "role": form.text("role") })).await?;
            Ok(show_link(&visit, "The invitation is ready", email, &link))
        }
        "reset" => {
            let link = visit.call::<ResetPassword>(json!({ "user_id": email })).await?;
            Ok(show_link(&visit, "The link for a new password is ready", email, &link))
        }
        "role" => {
            if email == visit.browser.user.email {
                visit.confirm("Change your own role? Only an owner can change it back.", "Change")?;
            }
            visit.call::<UpdateUser>(json!({ "user_id": email, "role": form.text("role") })).await?;
            visit.done_here("The role is changed.")
        }
        "remove" => {
            visit.confirm(format!("Remove {email}? They and their assistants lose access at once."), "Remove")?;
            visit.call::<RemoveUser>(json!({ "user_id": email })).await?;
            visit.done_here("The member is removed.")
        }
        "withdraw" => {
            visit.confirm(format!("Withdraw the invitation for {email}? Its link stops working."), "Withdraw")?;
            visit.call::<RevokeInvitation>(json!({ "invitation_id": form.text("id") })).await?;
            visit.done_here("The invitation is withdrawn.")
        }
        _ => visit.unknown_intent(),
    }
}

fn show_link(visit: &Visit, title: &str, email: &str, link: &NewLink) -> Response {
    let until = show::time(&link.expires_at);
    let advice = format!("Tolka sends no mail, so pass this link to {email} yourself. It works once, until {until}.");
    visit.page(title, &Secret { title, advice: &advice, secret: &link.url, back: "members" })
}
