//! The web app. A page is two functions: one shows it, and one does what its forms ask. Both call the operations as
//! the person who is signed in, and the templates are in `templates/`.

mod arrival;
mod assets;
mod fields;
mod layout;
mod pages;
mod show;
mod visit;
mod wording;

use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::{DefaultBodyLimit, FromRequestParts, Request};
use axum::response::Response;
use axum::routing::{MethodRouter, get};
use tolka_service::{Error, ErrorCode, Result};

use self::arrival::Arrival;
use self::layout::Layout;
use self::pages::*;
use self::visit::{Halt, Outcome, Question, Visit};
use crate::http::Node;
use crate::rest::largest_form;

pub(crate) fn router(node: &Node) -> Router<Arc<Node>> {
    Router::new()
        .route("/sign-in", get(entrance::sign_in_page).post(entrance::sign_in))
        .route("/join/{token}", get(entrance::join_page).post(entrance::join))
        .route("/oauth/authorize", page_with_forms(consent::show, consent::act))
        .route("/account", page_with_forms(account::show, account::act))
        .route("/", page_with_forms(upload::show, upload::act))
        .route("/batches", page(history::show))
        .route("/batches/{batch_id}", page_with_forms(batch::show, batch::act))
        .route("/batches/{batch_id}/download", page(batch::download))
        .route("/batches/{batch_id}/review", page_with_forms(review::show, review::act))
        .route("/text", page_with_forms(text::show, text::act))
        .route("/projects", page_with_forms(projects::list, projects::create))
        .route("/projects/{project_id}", page_with_forms(projects::show, projects::act))
        .route("/projects/{project_id}/download", page(projects::download))
        .route("/projects/{project_id}/strings", page_with_forms(strings::show, strings::act))
        .route("/projects/{project_id}/new-job", page_with_forms(jobs::draft, jobs::create))
        .route("/jobs", page(jobs::list))
        .route("/jobs/{job_id}", page_with_forms(jobs::show, jobs::act))
        .route("/glossaries", page_with_forms(glossaries::list, glossaries::create))
        .route("/glossaries/{language_pair}", page_with_forms(glossaries::show, glossaries::act))
        .route("/style-guides", page_with_forms(style_guides::show, style_guides::act))
        .route("/memory", page_with_forms(memory::show, memory::act))
        .route("/memory/download", page(memory::download))
        .route("/usage", page_with_forms(usage::show, usage::act))
        .route("/events", page(events::show))
        .route("/members", page_with_forms(members::show, members::act))
        .route("/keys", page_with_forms(keys::show, keys::act))
        .route("/assistants", page_with_forms(assistants::show, assistants::act))
        .route("/docs", get(manual::index))
        .route("/docs/{*page}", get(manual::show))
        .merge(assets::router())
        .layer(DefaultBodyLimit::max(largest_form(node)))
}

/// What a browser sees at an address that leads nowhere.
pub(crate) async fn not_found(node: &Arc<Node>, request: Request) -> Response {
    let error = ErrorCode::NotFound.error("There is no page at this address.");
    match Arrival::from_request_parts(&mut request.into_parts().0, node).await {
        // Anything can stand in such a path, so the page does not link to it.
        Ok(arrival) => Layout::bare(&Arrival { path: "/".to_owned(), ..arrival }).refuse(&error),
        Err(refusal) => refusal,
    }
}

fn page<Shown>(show: fn(Visit) -> Shown) -> MethodRouter<Arc<Node>>
where
    Shown: Future<Output = Result<Response>> + Send + 'static,
{
    get(move |visit: Visit| shown(show, visit))
}

/// A page's forms are posted to the page itself, so that one that is refused comes back as it was filled in.
fn page_with_forms<Shown, Acted>(show: fn(Visit) -> Shown, act: fn(Visit) -> Acted) -> MethodRouter<Arc<Node>>
where
    Shown: Future<Output = Result<Response>> + Send + 'static,
    Acted: Future<Output = Outcome> + Send + 'static,
{
    page(show).post(move |mut visit: Visit| async move {
        // A handler is dropped when its browser leaves, and work that changes something must not stop half-way.
        match tokio::spawn(act(visit.clone())).await.unwrap_or_else(|_| Err(Error::panicked().into())) {
            Ok(response) => response,
            Err(Halt::Asked(question)) => ask(&visit, &question),
            Err(Halt::Refused(error)) => {
                visit.arrival.problem = Some(error);
                shown(show, visit).await
            }
        }
    })
}

async fn shown<Shown: Future<Output = Result<Response>>>(show: fn(Visit) -> Shown, visit: Visit) -> Response {
    show(visit.clone()).await.unwrap_or_else(|error| Layout::of(&visit).refuse(&error))
}

#[derive(Template)]
#[template(path = "question.html")]
struct QuestionPage<'a> {
    visit: &'a Visit,
    question: &'a Question,
}

fn ask(visit: &Visit, question: &Question) -> Response {
    visit.page("Are you sure?", &QuestionPage { visit, question })
}
