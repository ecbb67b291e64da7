//! A request from someone who is signed in. A page reaches the operations only through one.

use std::ops::Deref;
use std::sync::Arc;

use askama::Template;
use axum::extract::{FromRequest, FromRequestParts, Multipart, Request};
use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tolka_service::operations::Page;
use tolka_service::operations::team::BrowserSession;
use tolka_service::{Descriptor, Error, ErrorCode, FileAccess, Operation, Result, Session, Surface};

use super::arrival::{Arrival, forged};
use super::fields::Fields;
use super::layout::Layout;
use crate::MAX_REQUEST_BYTES;
use crate::http::{Node, read_body};
use crate::rest::arguments::{MAX_FORM_FIELDS, form_error, read_text};

#[derive(Clone)]
pub(super) struct Visit {
    pub arrival: Arrival,
    pub browser: BrowserSession,
    pub session: Session,
    /// The id of the form's file, or why the file was refused.
    upload: Option<Result<String>>,
}

impl Deref for Visit {
    type Target = Arrival;

    fn deref(&self) -> &Arrival {
        &self.arrival
    }
}

/// Why a form's work did not happen.
pub(super) enum Halt {
    Refused(Error),
    /// The person has yet to agree.
    Asked(Question),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub(super) type Outcome<T = Response> = std::result::Result<T, Halt>;

pub(super) struct Question {
    pub message: String,
    pub button: &'static str,
    /// What the form must repeat as `confirmed`. It changes with what the question describes.
    pub binding: String,
}

impl FromRequest<Arc<Node>> for Visit {
    type Rejection = Response;

    async fn from_request(request: Request, node: &Arc<Node>) -> std::result::Result<Self, Response> {
        let (mut parts, body) = request.into_parts();
        let arrival = Arrival::from_request_parts(&mut parts, node).await?;
        let browser = arrival.browser_session().await.map_err(|error| Layout::bare(&arrival).refuse(&error))?;
        let browser = browser.ok_or_else(|| arrival.redirect_to_sign_in())?;
        arrival.trace.record_caller(&browser.caller);
        let session = Session { caller: browser.caller.clone(), surface: Surface::Rest, files: FileAccess::None };
        let mut visit = Self { arrival, browser, session, upload: None };
        match visit.admit(Request::from_parts(parts, body)).await {
            Ok(()) => Ok(visit),
            Err(error) => Err(Layout::of(&visit).refuse(&error)),
        }
    }
}

impl Visit {
    async fn admit(&mut self, request: Request) -> Result<()> {
        if self.node.is_over_limit(&self.session.caller.actor) {
            return Err(ErrorCode::RateLimited.error("That was too many requests at once. Try again in a second."));
        }
        if request.method() != Method::POST {
            return Ok(());
        }
        let media_type = request.headers().get(CONTENT_TYPE).map(|value| value.as_bytes()).unwrap_or_default();
        if media_type.starts_with(b"multipart/form-data") {
            self.read_multipart(Multipart::from_request(request, &()).await.map_err(|_| forged())?).await?;
        } else {
            self.arrival.form = Fields::parse(&read_body(request.into_body()).await?);
        }
        self.check_token()
    }

    fn check_token(&self) -> Result<()> {
        if self.browser.accepts(self.form.text("csrf_token")) { Ok(()) } else { Err(forged()) }
    }

    /// Reads on past a file that is refused, so that the page can come back with the other fields filled in.
    async fn read_multipart(&mut self, mut form: Multipart) -> Result<()> {
        let mut room = MAX_REQUEST_BYTES;
        for _ in 0..MAX_FORM_FIELDS {
            let Some(field) = form.next_field().await.map_err(form_error)? else { break };
            let name = field.name().unwrap_or_default().to_owned();
            match field.file_name().map(str::to_owned) {
                None => self.arrival.form.push(&name, &read_text(field, &mut room).await?),
                Some(file_name) if file_name.is_empty() || self.upload.is_some() => {}
                Some(file_name) => {
                    // Every form has its token before its file, so that nothing forged is stored.
                    self.check_token()?;
                    let staged = self.node.service.stage_upload(&self.session, &file_name, field).await;
                    self.upload = Some(staged.map(|upload| upload.upload_id));
                }
            }
        }
        Ok(())
    }

    pub fn has_file(&self) -> bool {
        self.upload.is_some()
    }

    pub fn upload_id(&self) -> Result<String> {
        self.upload.clone().unwrap_or_else(|| Err(ErrorCode::InvalidArgument.error("Choose a file first.")))
    }

    /// Which of the page's forms was sent.
    pub fn intent(&self) -> &str {
        self.form.text("intent")
    }

    /// What was typed into a field of this form before it was refused, or else `usual`.
    pub fn typed<'a>(&'a self, intent: &str, name: &str, usual: &'a str) -> &'a str {
        if self.intent() == intent { self.form.text(name) } else { usual }
    }

    /// Whether the role allows the operation of this name.
    pub fn may(&self, operation: &str) -> bool {
        Descriptor::named(operation).is_ok_and(|operation| operation.spec.admit(&self.session).is_ok())
    }

    /// A form's fields are text, so the arguments go in as JSON and are judged as they are over REST.
    pub async fn call<O: Operation<Output: DeserializeOwned>>(&self, arguments: Value) -> Result<O::Output> {
        Ok(serde_json::from_value(self.call_named(O::SPEC.name, arguments).await?)?)
    }

    async fn call_named(&self, name: &str, arguments: Value) -> Result<Value> {
        let reply = self.node.service.call_json(&self.session, name, serde_json::from_value(arguments)?).await;
        self.trace.record_operation(name, None);
        Ok(reply?.value)
    }

    /// Every page of a short list, such as the choices of a menu.
    pub async fn list_all<O: Operation<Output = Page<T>>, T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let (mut items, mut cursor) = (Vec::new(), None::<String>);
        loop {
            let page = self.call::<O>(json!({ "limit": 100, "cursor": cursor })).await?;
            items.extend(page.data);
            cursor = page.next_cursor;
            if cursor.is_none() {
                return Ok(items);
            }
        }
    }

    /// Goes on only once the person has agreed.
    pub fn confirm(&self, message: impl Into<String>, button: &'static str) -> Outcome<()> {
        self.ask(Question { message: message.into(), button, binding: "yes".to_owned() })
    }

    fn ask(&self, question: Question) -> Outcome<()> {
        if self.form.text("confirmed") == question.binding { Ok(()) } else { Err(Halt::Asked(question)) }
    }

    /// Calls an operation once the person has agreed to the question that it asks, if it asks one.
    pub async fn call_confirmed<O: Operation<Output: DeserializeOwned>>(
        &self,
        arguments: Value,
        button: &'static str,
    ) -> Outcome<O::Output> {
        let fields = arguments.as_object().cloned().unwrap_or_default();
        if let Some(asked) = self.node.service.confirmation_json(&self.session, O::SPEC.name, fields).await? {
            self.ask(Question { message: asked.message, button, binding: format!("yes {}", asked.binding) })?;
        }
        Ok(self.call::<O>(arguments).await?)
    }

    pub fn page(&self, title: &str, body: &impl Template) -> Response {
        Layout::of(self).render(title, body)
    }

    /// Leads to `path`, which then says what was done.
    pub fn done(&self, path: &str, notice: &str) -> Outcome {
        Ok(self.with_notice(self.redirect(path), notice))
    }

    pub fn done_here(&self, notice: &str) -> Outcome {
        self.done(&self.address(), notice)
    }

    pub fn unknown_intent(&self) -> Outcome {
        Err(ErrorCode::InvalidArgument.error("This page has no such form. Reload it and try again.").into())
    }
}
