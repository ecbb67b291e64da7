//! What a browser's request holds before anyone is known to be signed in, and the cookies that go back.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::Method;
use axum::http::header::{COOKIE, HeaderValue, SET_COOKIE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, SameSite};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tolka_service::operations::team::{BrowserSession, SignedIn};
use tolka_service::{Error, ErrorCode, Result};

use super::fields::{Fields, link};
use super::layout::Layout;
use crate::http::Node;
use crate::http::telemetry::Trace;

const SESSION_COOKIE: &str = "tolka_session";
/// Outlasts the session, so that wrong passwords from elsewhere do not lock this browser out.
const BROWSER_COOKIE: &str = "tolka_browser";
const BROWSER_LIFETIME: Duration = Duration::from_hours(365 * 24);
/// Carries the line that says what a form did across the redirect that follows it.
const NOTICE_COOKIE: &str = "tolka_notice";
const NOTICE_LIFETIME: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct Arrival {
    pub node: Arc<Node>,
    pub trace: Arc<Trace>,
    pub path: String,
    pub raw_query: String,
    /// The `{name}` parts of the route.
    pub route: Fields,
    pub query: Fields,
    /// What was posted. A page that is shown again after a refusal fills its form from here.
    pub form: Fields,
    /// Why the form was refused.
    pub problem: Option<Error>,
    pub notice: Option<String>,
    pub session_secret: Option<String>,
    pub browser_mark: Option<String>,
    /// The script asks for only the part of the page that its form belongs to.
    pub wants_part: bool,
}

impl FromRequestParts<Arc<Node>> for Arrival {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> std::result::Result<Self, Response> {
        let mut route = Fields::default();
        if let Ok(parameters) = RawPathParams::from_request_parts(parts, node).await {
            parameters.iter().for_each(|(name, value)| route.push(name, value));
        }
        let cookie = |name: &str| {
            let lines = parts.headers.get_all(COOKIE).into_iter();
            let lines = lines.map(|line| String::from_utf8_lossy(line.as_bytes()));
            let found = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name)?;
            Some(percent_decode_str(found.value()).decode_utf8_lossy().into_owned())
        };
        let raw_query = parts.uri.query().unwrap_or_default();
        let arrival = Self {
            node: node.clone(),
            trace: parts.extensions.get::<Arc<Trace>>().cloned().expect("every request is traced"),
            path: parts.uri.path().to_owned(),
            raw_query: raw_query.to_owned(),
            route,
            query: Fields::parse(raw_query.as_bytes()),
            form: Fields::default(),
            problem: None,
            notice: cookie(NOTICE_COOKIE),
            session_secret: cookie(SESSION_COOKIE),
            browser_mark: cookie(BROWSER_COOKIE),
            wants_part: parts.headers.contains_key("tolka-part"),
        };
        // This also guards the forms for signing in, which have no session to hold a token.
        let is_foreign = parts.headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin");
        if parts.method == Method::POST && is_foreign {
            return Err(Layout::bare(&arrival).refuse(&forged()));
        }
        Ok(arrival)
    }
}

pub(super) fn forged() -> Error {
    ErrorCode::Unauthorized.error("This form is out of date, or came from another site. Reload the page and retry.")
}

impl Arrival {
    /// What a proxy puts before this server's own paths. It has no slash at its end.
    pub fn base(&self) -> &str {
        let url = &self.node.public_url;
        url.match_indices('/').nth(2).map_or("", |(at, _)| &url[at..])
    }

    /// This page's path and query.
    pub fn address(&self) -> String {
        if self.raw_query.is_empty() { self.path.clone() } else { format!("{}?{}", self.path, self.raw_query) }
    }

    /// A link to this page with one field of its query changed.
    pub fn link(&self, name: &str, value: &str) -> String {
        self.query.link(&format!("{}{}", self.base(), self.path), name, value)
    }

    /// `None` if nobody is signed in.
    pub async fn browser_session(&self) -> Result<Option<BrowserSession>> {
        let Some(secret) = &self.session_secret else { return Ok(None) };
        match self.node.service.browser_session(secret).await {
            Err(error) if error.code == ErrorCode::Unauthorized => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    pub fn redirect(&self, path: &str) -> Response {
        Redirect::to(&format!("{}{path}", self.base())).into_response()
    }

    pub fn redirect_to_sign_in(&self) -> Response {
        let address = self.address();
        self.redirect(&link("/sign-in", [("next", if address == "/" { "" } else { &address })]))
    }

    pub fn with_notice(&self, response: Response, notice: &str) -> Response {
        self.with_cookie(response, NOTICE_COOKIE, notice, NOTICE_LIFETIME)
    }

    pub fn without_notice(&self, response: Response) -> Response {
        if self.notice.is_some() { self.with_cookie(response, NOTICE_COOKIE, "", Duration::ZERO) } else { response }
    }

    pub fn with_session(&self, response: Response, signed_in: &SignedIn) -> Response {
        let response = self.with_cookie(response, SESSION_COOKIE, &signed_in.secret, signed_in.lifetime);
        self.with_cookie(response, BROWSER_COOKIE, &signed_in.browser_mark, BROWSER_LIFETIME)
    }

    pub fn without_session(&self, response: Response) -> Response {
        self.with_cookie(response, SESSION_COOKIE, "", Duration::ZERO)
    }

    /// `Lax`, because an assistant sends its user here from another site to give consent.
    fn with_cookie(&self, mut response: Response, name: &str, value: &str, lifetime: Duration) -> Response {
        let cookie = Cookie::build((name, utf8_percent_encode(value, NON_ALPHANUMERIC).to_string()))
            .path(format!("{}/", self.base()))
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.node.public_url.starts_with("https:"))
            .max_age(lifetime.try_into().unwrap_or_default());
        if let Ok(line) = HeaderValue::from_str(&cookie.to_string()) {
            response.headers_mut().append(SET_COOKIE, line);
        }
        response
    }
}
