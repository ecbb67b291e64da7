//! The page on which someone lets an assistant act for them.

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};
use tolka_service::Result;
use tolka_service::operations::team::{Authorization, Consent, describe_scope};

use crate::web::layout::Layout;
use crate::web::visit::{Outcome, Visit};

#[derive(Template)]
#[template(path = "consent.html")]
struct ConsentPage<'a> {
    visit: &'a Visit,
    consent: Consent,
}

pub async fn show(visit: Visit) -> Result<Response> {
    Ok(match visit.node.service.check_authorization(&visit.browser, &visit.raw_query).await {
        Ok(Authorization::Ask(consent)) => {
            Layout::bare(&visit).leading_away().render("Allow access?", &ConsentPage { visit: &visit, consent })
        }
        Ok(Authorization::Redirect(address)) => Redirect::to(&address).into_response(),
        Err(error) => Layout::bare(&visit).refuse(&error),
    })
}

pub async fn act(visit: Visit) -> Outcome {
    let is_allowed = visit.form.text("decision") == "allow";
    let address = visit.node.service.decide_authorization(&visit.browser, &visit.raw_query, is_allowed).await?;
    Ok(Redirect::to(&address).into_response())
}
