//! One's own password, and signing out.

use askama::Template;
use axum::response::Response;
use tolka_service::Result;
use tolka_service::operations::team::MIN_PASSWORD_LENGTH;

use crate::web::show;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "account.html")]
struct AccountPage<'a> {
    visit: &'a Visit,
}

pub async fn show(visit: Visit) -> Result<Response> {
    Ok(visit.page("Your account", &AccountPage { visit: &visit }))
}

pub async fn act(visit: Visit) -> Outcome {
    let (service, form) = (&visit.node.service, &visit.form);
    match visit.intent() {
        "password" => {
            let signed_in =
                service.change_password(&visit.browser, form.text("current"), form.text("password")).await?;
            let response = visit.done_here("Your password is changed, and your other browsers are signed out.")?;
            Ok(visit.with_session(response, &signed_in))
        }
        "sign_out" => {
            service.sign_out(visit.session_secret.as_deref().unwrap_or_default()).await?;
            Ok(visit.without_session(visit.redirect("/sign-in")))
        }
        _ => visit.unknown_intent(),
    }
}
