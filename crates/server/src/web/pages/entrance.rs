//! Signing in, and the links that set up a server, invite someone or reset a password.

use askama::Template;
use axum::body::Body;
use axum::response::Response;
use tolka_service::Result;
use tolka_service::operations::team::{Acceptance, LinkDetails, LinkPurpose, MIN_PASSWORD_LENGTH, SignedIn};

use crate::http::read_body;
use crate::web::arrival::Arrival;
use crate::web::fields::Fields;
use crate::web::layout::Layout;

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    form: &'a Fields,
    has_users: bool,
}

pub async fn sign_in_page(arrival: Arrival) -> Response {
    match arrival.node.service.has_users().await {
        Ok(has_users) => Layout::bare(&arrival).render("Sign in", &SignIn { form: &arrival.form, has_users }),
        Err(error) => Layout::bare(&arrival).refuse(&error),
    }
}

pub async fn sign_in(mut arrival: Arrival, body: Body) -> Response {
    let signed_in: Result<SignedIn> = async {
        arrival.form = Fields::parse(&read_body(body).await?);
        let [email, password] = ["email", "password"].map(|name| arrival.form.text(name));
        arrival.node.service.sign_in(email, password, arrival.browser_mark.as_deref()).await
    }
    .await;
    match signed_in {
        Ok(signed_in) => {
            let next = arrival.query.get("next").filter(|path| is_own_path(path)).unwrap_or("/");
            arrival.with_session(arrival.redirect(next), &signed_in)
        }
        Err(error) => sign_in_page(Arrival { problem: Some(error), ..arrival }).await,
    }
}

/// A browser reads `//host` and `/\host` as another site, and drops tabs and line breaks before it does.
fn is_own_path(path: &str) -> bool {
    let is_rooted = path.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']));
    is_rooted && path.bytes().all(|byte| byte.is_ascii_graphic())
}

#[derive(Template)]
#[template(path = "join.html")]
struct Join<'a> {
    form: &'a Fields,
    title: &'a str,
    link: LinkDetails,
}

pub async fn join_page(arrival: Arrival) -> Response {
    let link = match arrival.node.service.link_details(arrival.route.text("token")).await {
        Ok(link) => link,
        Err(error) => return Layout::bare(&arrival).refuse(&error),
    };
    let title = match link.purpose {
        LinkPurpose::Setup => "Set up Tolka",
        LinkPurpose::Invitation => "Join your team",
        LinkPurpose::Reset => "Choose a new password",
    };
    Layout::bare(&arrival).render(title, &Join { form: &arrival.form, title, link })
}

pub async fn join(mut arrival: Arrival, body: Body) -> Response {
    let signed_in: Result<SignedIn> = async {
        arrival.form = Fields::parse(&read_body(body).await?);
        let [email, name, password] = ["email", "name", "password"].map(|name| arrival.form.text(name).to_owned());
        arrival.node.service.accept_link(arrival.route.text("token"), Acceptance { email, name, password }).await
    }
    .await;
    match signed_in {
        Ok(signed_in) => arrival.with_session(arrival.redirect("/"), &signed_in),
        Err(error) => join_page(Arrival { problem: Some(error), ..arrival }).await,
    }
}
