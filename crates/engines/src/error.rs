//! The faults that stop a plan, a chunk or a download. Each message names the next step.

use crate::Pair;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("The {engine} engine cannot translate {pair}. {}", advice(others))]
    UnsupportedLanguage { engine: String, pair: Box<Pair>, others: Vec<String> },
    #[error("There is no engine named \"{name}\". Choose one of: {}.", known.join(", "))]
    UnknownEngine { name: String, known: Vec<String> },
    #[error("{0}")]
    NotFound(String),
    /// The engine cannot work now, as when its model cannot be fetched.
    #[error("{0}")]
    Unavailable(String),
}

impl Error {
    /// The stable code that users see.
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnsupportedLanguage { .. } => "unsupported_language",
            Self::UnknownEngine { .. } => "invalid_argument",
            Self::NotFound(_) => "not_found",
            Self::Unavailable(_) => "engine_unavailable",
        }
    }
}

fn advice(others: &[String]) -> String {
    let configure = "give an engine a model for this pair in config.toml. `tolka models` lists the built-in pairs.";
    match others {
        [] => format!("To go on, {configure}"),
        others => format!("Choose another engine ({}), or {configure}", others.join(", ")),
    }
}

impl From<tolka_text::glossary::TooManyTerms> for Error {
    fn from(error: tolka_text::glossary::TooManyTerms) -> Self {
        Self::Unavailable(error.to_string())
    }
}
