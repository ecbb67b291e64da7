//! The first owner's link, invitations and password resets.

use std::time::Duration;

use super::*;

fn token(url: &str) -> String {
    url.strip_prefix("https://tolka.example/join/").unwrap().to_owned()
}

async fn link(app: &App, session: &Session, operation: &str, arguments: Value) -> String {
    token(app.call_as(session, operation, arguments).await.unwrap()["url"].as_str().unwrap())
}

async fn invite(app: &App, session: &Session, name: &str, role: &str) -> String {
    link(app, session, "invite_user", json!({ "email": email(name), "role": role })).await
}

async fn accept(app: &App, token: &str, email: &str, password: &str) -> Result<UserView> {
    let acceptance = Acceptance { email: email.to_owned(), name: "Ada".to_owned(), password: password.to_owned() };
    Ok(app.service.browser_session(&app.service.accept_link(token, acceptance).await?.secret).await?.user)
}

#[tokio::test]
async fn of_all_setup_links_only_one_creates_an_owner() {
    let app = unowned(Lifetimes::default());
    let new_link = async || token(&app.service.setup_link().await.unwrap().unwrap().url);
    let (first, second) = (new_link().await, new_link().await);
    assert!(!app.service.has_users().await.unwrap());
    assert_eq!(app.service.link_details(&first).await.unwrap().purpose, LinkPurpose::Setup);
    for (email, password) in [("nobody", PASSWORD), ("a@b@c", PASSWORD), ("ada@example.com", "short")] {
        assert_eq!(code(accept(&app, &first, email, password).await), InvalidArgument);
    }
    let (one, other) =
        tokio::join!(accept(&app, &first, "a@example.com", PASSWORD), accept(&app, &second, "b@example.com", PASSWORD));
    assert!(one.is_ok() != other.is_ok());
    assert_eq!(column(&app.ok("list_users", json!({})).await, "role"), json!(["owner"]));
    assert!(app.service.setup_link().await.unwrap().is_none());
}

#[tokio::test]
async fn an_invitation_works_once_for_its_address_and_role() {
    let app = team().await;
    let replaced = invite(&app, &app.session, "ada", "manager").await;
    let token = invite(&app, &app.session, "Ada", "translator").await;
    assert_eq!(code(app.service.link_details(&replaced).await), NotFound);
    assert_eq!(column(&app.ok("list_invitations", json!({})).await, "email"), json!(["ada@example.com"]));
    let user = accept(&app, &token, "other@example.com", PASSWORD).await.unwrap();
    assert_eq!((&*user.email, &*user.name, user.role), ("ada@example.com", "Ada", UserRole::Translator));
    assert_eq!(code(accept(&app, &token, "", PASSWORD).await), NotFound);
    app.refused("invite_user", json!({ "email": "ADA@example.com", "role": "owner" }), InvalidState, "already").await;
}

#[tokio::test]
async fn an_invitation_ends_when_it_expires_is_revoked_or_its_maker_loses_the_right() {
    let app = team_with(Lifetimes { invitation: Duration::ZERO, ..Lifetimes::default() }).await;
    assert_eq!(code(app.service.link_details(&invite(&app, &app.session, "late", "viewer").await).await), NotFound);

    let app = team().await;
    let revoked = invite(&app, &app.session, "ada", "viewer").await;
    let id = &app.ok("list_invitations", json!({})).await["data"][0]["id"];
    app.ok("revoke_invitation", json!({ "invitation_id": id })).await;
    assert_eq!(code(app.service.link_details(&revoked).await), NotFound);

    let kept_aside = invite(&app, &signed_in(&app, "owner").await, "friend", "owner").await;
    app.ok("add_user", json!({ "email": email("heir"), "role": "owner", "password": PASSWORD })).await;
    app.ok("update_user", json!({ "user_id": email("owner"), "role": "manager" })).await;
    assert_eq!(code(app.service.link_details(&kept_aside).await), NotFound);
}

#[tokio::test]
async fn a_reset_link_lifts_the_throttle_and_ends_the_old_password_sessions_and_apps() {
    let (app, owner) = (team().await, email("owner"));
    let (cookie, access) = (cookie(&app, "owner").await, connect_app(&app.service, &owner, "App").await);
    let token = link(&app, &app.session, "reset_password", json!({ "user_id": owner })).await;
    while code(app.service.sign_in(&owner, "wrong", None).await) != RateLimited {}
    assert_eq!(accept(&app, &token, "", "a new password").await.unwrap().name, "owner");
    assert_eq!(code(app.service.browser_session(&cookie).await), Unauthorized);
    assert_eq!(code(app.service.authenticate_at(&access, "/mcp").await), Unauthorized);
    assert_eq!(code(app.service.sign_in(&owner, PASSWORD, None).await), Unauthorized);
    app.service.sign_in(&owner, "a new password", None).await.unwrap();
    assert_eq!(code(app.service.link_details(&token).await), NotFound);
}
