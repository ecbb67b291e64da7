//! The errors that callers see, under codes that never change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Error>;

/// The cause of an error. Its name never changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// An argument or a setting is missing, misspelt or of the wrong kind. Correct the one that the message names.
    InvalidArgument,
    /// No such file, batch, upload, glossary, workspace, model or route. Check the path or the id.
    NotFound,
    /// The key, the token or the upload's secret is missing, wrong, expired or revoked. With 403: a link is altered or
    /// expired, or the host or origin is not the server's. Send a good one, or ask for a new link.
    Unauthorized,
    /// The caller lacks the operation's scope. Use a credential that has it.
    InsufficientScope,
    /// The quote is above the workspace's balance, so nothing was spent. Ask for a grant, choose `lite`, or select less.
    InsufficientCredits,
    /// The quote is above `max_credits`, so nothing was spent. Raise the limit, choose `lite`, or select less.
    OverBudget,
    /// The batch has no target language. Plan it first.
    NoPlanYet,
    /// The plan is not the revision that was approved. Read the current plan, then approve that.
    PlanChanged,
    /// The batch is not at that step, or the same command is already running. Follow the batch's `next_action`.
    InvalidState,
    /// The key was used for another file or other arguments. Use a new key.
    IdempotencyKeyReused,
    /// The PUT, or the use of the upload, came too late. Upload the file again.
    UploadExpired,
    /// The file has not arrived, or not whole. Send the PUT, or upload the file again.
    UploadIncomplete,
    /// The extension belongs to no known format. Save the file in a format that `tolka formats` lists.
    UnsupportedFormat,
    /// The language is unknown, or the engine has no model for the pair. See `tolka languages` and `tolka models`, or
    /// choose another engine.
    UnsupportedLanguage,
    /// The file is malformed. If it is text, `line` and `column` say where to correct it.
    InvalidFile,
    /// The file, or the selection, holds no text. Check the file, or widen the selection.
    NothingToTranslate,
    /// The input is past a limit. Split the file, or raise the limit in `config.toml`.
    TooLarge,
    /// The `file_url` is not HTTPS, or leads to a private address. Upload the file, or allow the host in `config.toml`.
    UrlNotAllowed,
    /// The path is hidden, outside the roots or not writable, or the output already exists. Choose another path, or
    /// allow replacing the file.
    PathNotAllowed,
    /// The engine cannot work, as when its model cannot be downloaded, or it translated no segment. Mend the cause in
    /// the message, then try again.
    EngineUnavailable,
    /// The caller made too many requests in a second, or the server is busy. Wait as long as `Retry-After` says.
    RateLimited,
    /// The user did not confirm, or the call was cancelled. Ask the user, or run the command again, with `--yes` if
    /// there is no terminal.
    Declined,
    /// The database or the disk failed, or Tolka has a fault. Check the disk and the database; otherwise report it.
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
        let code = match error {
            tolka_store::Error::InsufficientCredits { .. } => ErrorCode::InsufficientCredits,
            tolka_store::Error::NotEmpty => ErrorCode::InvalidState,
            _ => ErrorCode::Internal,
        };
        code.error(error.to_string())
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
