//! What can be wrong with a file, in words that name the cause and the next step.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    UnsupportedFormat(String),
    #[error("{}{message}", prefix(.file, .position))]
    InvalidFile {
        /// The file's name, then the part's within a package.
        file: String,
        position: Option<Position>,
        message: String,
    },
    #[error("{0}")]
    TooLarge(String),
    /// A selection or a set of translations that does not fit the file.
    #[error("{0}")]
    InvalidArgument(String),
    #[error("{0}")]
    Internal(String),
}

/// Both count from 1; the column is in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Error {
    /// The stable code that callers see.
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnsupportedFormat(_) => "unsupported_format",
            Self::InvalidFile { .. } => "invalid_file",
            Self::TooLarge(_) => "too_large",
            Self::InvalidArgument(_) => "invalid_argument",
            Self::Internal(_) => "internal",
        }
    }

    /// A fault in the file as a whole.
    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::InvalidFile { file: String::new(), position: None, message: message.to_string() }
    }

    /// A fault at a byte offset of `text`.
    pub(crate) fn invalid_at(text: &str, at: usize, message: impl fmt::Display) -> Self {
        let before = &text[..text.floor_char_boundary(at)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let position =
            Position { line: before.matches('\n').count() + 1, column: before[line_start..].chars().count() + 1 };
        let message = format!("{}. Correct the file and try again.", message.to_string().trim_end_matches('.'));
        Self::InvalidFile { file: String::new(), position: Some(position), message }
    }

    /// Names the file or part that the fault is in.
    pub(crate) fn within(mut self, name: &str) -> Self {
        if let Self::InvalidFile { file, .. } = &mut self {
            *file = if file.is_empty() { name.to_owned() } else { format!("{name}, {file}") };
        }
        self
    }
}

fn prefix(file: &str, position: &Option<Position>) -> String {
    match position {
        Some(Position { line, column }) => format!("{file}, line {line}, column {column}: "),
        None => format!("{file}: "),
    }
}
