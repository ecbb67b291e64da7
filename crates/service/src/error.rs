//! The errors that callers see, under codes that never change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Error>;

/// Each code is explained in `docs/errors.md`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    InvalidArgument,
    NotFound,
    Unauthorized,
    InsufficientScope,
    InsufficientCredits,
    OverBudget,
    NoPlanYet,
    PlanChanged,
    InvalidState,
    IdempotencyKeyReused,
    UploadExpired,
    UploadIncomplete,
    UnsupportedFormat,
    UnsupportedLanguage,
    InvalidFile,
    NothingToTranslate,
    TooLarge,
    UrlNotAllowed,
    PathNotAllowed,
    EngineUnavailable,
    RateLimited,
    Declined,
    Internal,
}

impl ErrorCode {
    /// The message should name the cause and the next step.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), line: None, column: None, docs_url: "tolka://docs/errors".into() }
    }

    /// For the crates below, which name their codes as text.
    fn from_name(name: &str) -> Self {
        serde_json::from_value(name.into()).unwrap_or(Self::Internal)
    }
}

impl std::fmt::Display for ErrorCode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// Where a file is malformed, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    pub docs_url: String,
}

impl Error {
    /// `{"error": {…}}`, as every surface shows it.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({ "error": self })
    }

    /// What a caller is told of a panic.
    pub fn panicked() -> Self {
        ErrorCode::Internal.error("Tolka hit a fault of its own. Please report it, with the file if you can share it.")
    }
}

impl From<tolka_store::Error> for Error {
    fn from(error: tolka_store::Error) -> Self {
        let is_short = matches!(error, tolka_store::Error::InsufficientCredits { .. });
        if is_short { ErrorCode::InsufficientCredits } else { ErrorCode::Internal }.error(error.to_string())
    }
}

impl From<tolka_engines::Error> for Error {
    fn from(error: tolka_engines::Error) -> Self {
        ErrorCode::from_name(error.code()).error(error.to_string())
    }
}

impl From<tolka_formats::Error> for Error {
    fn from(error: tolka_formats::Error) -> Self {
        let position = match &error {
            tolka_formats::Error::InvalidFile { position, .. } => *position,
            _ => None,
        };
        let (line, column) = position.map(|position| (position.line, position.column)).unzip();
        Self { line, column, ..ErrorCode::from_name(error.code()).error(error.to_string()) }
    }
}

impl From<tolka_text::UnknownLanguage> for Error {
    fn from(error: tolka_text::UnknownLanguage) -> Self {
        ErrorCode::UnsupportedLanguage.error(error.to_string())
    }
}

/// Only for Tolka's own documents. A caller's JSON gets `invalid_argument` where it is read.
impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        ErrorCode::Internal.error(format!("A stored batch cannot be read ({error}). Delete it and create it again."))
    }
}

impl From<tolka_text::glossary::TooManyTerms> for Error {
    fn from(error: tolka_text::glossary::TooManyTerms) -> Self {
        ErrorCode::TooLarge.error(error.to_string())
    }
}
