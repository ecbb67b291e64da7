//! Errors as HTTP responses.

use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderValue, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use tolka_service::{Error, ErrorCode};

use crate::manual;

pub(crate) struct Failure {
    status: StatusCode,
    error: Error,
    challenge: Option<Box<HeaderValue>>,
}

impl Failure {
    pub fn new(status: StatusCode, error: Error) -> Self {
        Self { status, error, challenge: None }
    }

    /// Sets `WWW-Authenticate`.
    pub fn with_challenge(self, challenge: String) -> Self {
        Self { challenge: challenge.try_into().ok().map(Box::new), ..self }
    }
}

pub(crate) fn status_of(code: ErrorCode) -> StatusCode {
    use ErrorCode::*;
    match code {
        InvalidArgument | UploadIncomplete | UrlNotAllowed | PathNotAllowed => StatusCode::BAD_REQUEST,
        Unauthorized => StatusCode::UNAUTHORIZED,
        InsufficientCredits | OverBudget => StatusCode::PAYMENT_REQUIRED,
        InsufficientScope => StatusCode::FORBIDDEN,
        NotFound => StatusCode::NOT_FOUND,
        NoPlanYet | PlanChanged | InvalidState | IdempotencyKeyReused | Declined => StatusCode::CONFLICT,
        UploadExpired => StatusCode::GONE,
        TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        UnsupportedFormat | UnsupportedLanguage | InvalidFile | NothingToTranslate => StatusCode::UNPROCESSABLE_ENTITY,
        RateLimited => StatusCode::TOO_MANY_REQUESTS,
        Internal => StatusCode::INTERNAL_SERVER_ERROR,
        EngineUnavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(status_of(error.code), error)
    }
}

/// The body needs the public URL, so it is left to [`fill_in`].
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = self.status.into_response();
        let headers = response.headers_mut();
        match self.status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN if self.challenge.is_some() => {
                self.challenge.and_then(|challenge| headers.insert(WWW_AUTHENTICATE, *challenge))
            }
            StatusCode::UNAUTHORIZED => {
                headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer realm=\"tolka\""))
            }
            // The limit is at least one request a second, so there is always room again by then.
            StatusCode::TOO_MANY_REQUESTS => headers.insert(RETRY_AFTER, HeaderValue::from_static("1")),
            _ => None,
        };
        response.extensions_mut().insert(self.error);
        response
    }
}

/// Gives a failure's response its body, and returns its error.
pub(super) fn fill_in(response: &mut Response, public_url: &str) -> Option<Error> {
    let error = response.extensions_mut().remove::<Error>()?;
    let mut body = error.to_json();
    manual::link_error(&mut body, public_url);
    *response.body_mut() = body.to_string().into();
    response.headers_mut().remove(CONTENT_LENGTH);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    Some(error)
}
