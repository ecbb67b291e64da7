//! What went wrong with one try, read from the errors that the providers document.

use std::time::{Duration, SystemTime};

use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;

use crate::network::root_cause;

/// A spent quota comes as 429 like a rate limit, or as 400, and only the body tells: OpenAI's two codes, Anthropic's
/// three ways, and the id of a daily quota at Gemini.
const SPENT: [&str; 6] = [
    "insufficient_quota",
    "billing_hard_limit",
    "enforced_spend_limit_reached",
    "api usage limits",
    "credit balance is too low",
    "perday",
];
/// As OpenAI, vLLM, llama.cpp, Anthropic and Gemini put it.
const TOO_LONG: [&str; 6] = [
    "context_length_exceeded",
    "maximum context length",
    "exceed_context_size",
    "prompt is too long",
    "input token count",
    "request too large",
];
const OBJECTIONS: [&str; 4] = ["content_filter", "content filtering", "invalid_prompt", "tag handling parsing failed"];

/// The failure of one try.
pub struct Fault {
    pub(crate) kind: Kind,
    /// The provider's own words, which may hold the key.
    pub(crate) detail: String,
    pub(crate) retry_after: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    WrongKey,
    Forbidden,
    QuotaSpent,
    TooLong,
    Objection,
    Invalid,
    Busy,
    Unreachable,
    TimedOut,
}

impl Fault {
    /// An answer with a status other than success.
    pub fn from_status(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let lower = body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let kind = match status {
            401 => Kind::WrongKey,
            400 if says(&["api_key_invalid"]) => Kind::WrongKey,
            // 456 is DeepL's.
            402 | 456 => Kind::QuotaSpent,
            400 | 403 | 429 if says(&SPENT) => Kind::QuotaSpent,
            403 => Kind::Forbidden,
            413 => Kind::TooLong,
            400 | 429 | 500 if says(&TOO_LONG) => Kind::TooLong,
            400 if says(&OBJECTIONS) => Kind::Objection,
            408 | 409 | 429 | 500.. => Kind::Busy,
            _ => Kind::Invalid,
        };
        let body: Value = serde_json::from_str(body).unwrap_or_default();
        let message = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
        let detail = match message.into_iter().find_map(Value::as_str) {
            Some(message) => format!("status {status}: {message}"),
            None => format!("status {status}"),
        };
        Self { kind, detail, retry_after: retry_after(headers, &body) }
    }

    /// A successful answer that is not in the provider's format.
    pub fn unreadable() -> Self {
        Self::new(Kind::Invalid, "the answer is not in the format of this kind of engine")
    }

    pub(crate) fn new(kind: Kind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), retry_after: None }
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        let kind = if error.is_timeout() && !error.is_connect() { Kind::TimedOut } else { Kind::Unreachable };
        Self::new(kind, root_cause(&error.without_url()))
    }
}

/// The standard header holds seconds or a date. OpenAI adds one in milliseconds, and Gemini uses the body.
fn retry_after(headers: &HeaderMap, body: &Value) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |text: &str| httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    let mut details = body["error"]["details"].as_array().into_iter().flatten();
    (header("retry-after-ms").and_then(seconds).map(|time| time / 1000))
        .or_else(|| header(RETRY_AFTER.as_str()).and_then(|text| seconds(text).or_else(|| until(text))))
        .or_else(|| details.find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?)))
}
