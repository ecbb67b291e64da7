//! The frame around every page, and the headers that keep a page to itself.

use askama::Template;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use axum::response::{Html, IntoResponse, Response};
use tolka_service::operations::team::UserView;
use tolka_service::{Error, ErrorCode};

use super::arrival::Arrival;
use super::visit::Visit;
use super::{assets, show};
use crate::http::failure::{Failure, status_of};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'self'; frame-ancestors 'none'";

/// A title, a path, and the operation without which the page is of no use.
type Entry = (&'static str, &'static str, &'static str);

/// The entries under each heading.
const MENU: &[(&str, &[Entry])] = &[
    (
        "",
        &[
            ("Translate a file", "", "create_translation"),
            ("Instant text", "text", "translate_text"),
            ("History", "batches", "list_batches"),
            ("Projects", "projects", "list_projects"),
            ("Jobs", "jobs", "list_jobs"),
        ],
    ),
    (
        "Language",
        &[
            ("Glossaries", "glossaries", "list_glossaries"),
            ("Style guides", "style-guides", "list_style_guides"),
            ("Memory", "memory", "search_memory"),
        ],
    ),
    (
        "Workspace",
        &[
            ("Usage and credits", "usage", "get_usage"),
            ("Event log", "events", "list_events"),
            ("Members", "members", "list_users"),
            ("API keys", "keys", "list_keys"),
            ("Assistants", "assistants", "get_account"),
            ("Manual", "docs", "get_account"),
        ],
    ),
];

pub(super) struct MenuGroup {
    pub heading: &'static str,
    pub items: Vec<MenuItem>,
}

pub(super) struct MenuItem {
    pub title: &'static str,
    /// From the base, without a slash at its start.
    pub path: String,
    pub is_current: bool,
}

pub(super) struct Layout<'a> {
    arrival: &'a Arrival,
    /// Without one, the page is a card on its own.
    menu: Vec<MenuGroup>,
    user: Option<&'a UserView>,
    form_leads_away: bool,
}

#[derive(Template)]
#[template(path = "layout.html")]
struct Document<'a> {
    layout: &'a Layout<'a>,
    title: &'a str,
    problem: Option<&'a str>,
    body: &'a str,
}

#[derive(Template)]
#[template(path = "refusal.html")]
struct Refusal<'a> {
    title: &'a str,
    message: &'a str,
}

impl<'a> Layout<'a> {
    pub fn bare(arrival: &'a Arrival) -> Self {
        Self::with_menu(arrival, Vec::new())
    }

    pub fn with_menu(arrival: &'a Arrival, menu: Vec<MenuGroup>) -> Self {
        Self { arrival, menu, user: None, form_leads_away: false }
    }

    pub fn of(visit: &'a Visit) -> Self {
        let section = visit.path.split('/').nth(1).unwrap_or_default();
        let groups = MENU.iter().map(|&(heading, items)| {
            let allowed = items.iter().filter(|(.., operation)| visit.may(operation));
            let items =
                allowed.map(|&(title, path, _)| MenuItem { title, path: path.into(), is_current: path == section });
            MenuGroup { heading, items: items.collect() }
        });
        Self { user: Some(&visit.browser.user), ..Self::with_menu(visit, groups.collect()) }
    }

    /// For a form that is answered by a redirect to another site, which `form-action` would stop. Naming that site
    /// would not do: the rule also covers whatever redirects follow there.
    pub fn leading_away(self) -> Self {
        Self { form_leads_away: true, ..self }
    }

    pub fn render(&self, title: &str, body: &impl Template) -> Response {
        match body.render() {
            Ok(body) => self.render_html(title, &body, self.arrival.problem.as_ref()),
            Err(_) => Failure::from(Error::panicked()).into_response(),
        }
    }

    /// A page that holds nothing but the error.
    pub fn refuse(&self, error: &Error) -> Response {
        let title = match error.code {
            ErrorCode::NotFound => "Nothing here",
            ErrorCode::InsufficientScope => "Not allowed",
            _ => "That did not work",
        };
        let body = Refusal { title, message: for_people(error) }.to_string();
        self.arrival.trace.record_error(error);
        (status(error), self.render_html(title, &body, None)).into_response()
    }

    pub fn render_html(&self, title: &str, body: &str, problem: Option<&Error>) -> Response {
        let document = Document { layout: self, title, problem: problem.map(for_people), body };
        let policy = if self.form_leads_away { POLICY.to_owned() } else { format!("{POLICY}; form-action 'self'") };
        // With `no-referrer`, a browser would send `Origin: null` with a form.
        let headers = [(CONTENT_SECURITY_POLICY, policy.as_str()), (REFERRER_POLICY, "same-origin")];
        problem.inspect(|error| self.arrival.trace.record_error(error));
        let response = (problem.map_or(StatusCode::OK, status), headers, Html(document.to_string())).into_response();
        self.arrival.without_notice(response)
    }
}

fn status(error: &Error) -> StatusCode {
    match error.code {
        // 401 would ask for a key.
        ErrorCode::Unauthorized => StatusCode::FORBIDDEN,
        code => status_of(code),
    }
}

/// Some messages tell an assistant which tool to call next, which is of no help on a page.
pub(super) fn for_people(error: &Error) -> &str {
    match error.code {
        ErrorCode::InsufficientScope => "Your role does not allow this. An owner of the workspace can change it.",
        ErrorCode::PlanChanged => "The plan has changed since you saw it, so nothing was started. Look it over again.",
        ErrorCode::Internal => "Tolka could not do this because of a fault on the server. Its log says why.",
        _ => &error.message,
    }
}
