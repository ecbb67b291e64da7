//! An MCP client for several servers, and the tool loop of a model.
//!
//! A [`Host`] offers the tools of its servers to a model, and makes the calls that the model asks for and the [`User`]
//! allows.

mod call;
mod config;
mod host;
mod oauth;
mod questions;
mod registry;
mod server;

pub use async_trait::async_trait;
pub use config::{ServerConfig, read_servers};
pub use host::{Approval, CallRecord, Host, Options, Turn};

/// The person at the host.
#[async_trait]
pub trait User: Send + Sync {
    /// Something that happens on the way to an answer.
    fn note(&self, message: &str);

    /// One line, or `None` if there is nobody to answer.
    async fn ask(&self, question: &str) -> Option<String>;

    /// Leads the user to a web page.
    fn browse(&self, url: &str);
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// In the servers file or an option.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Model(String),
}

impl From<tolka_llm::Error> for Error {
    fn from(error: tolka_llm::Error) -> Self {
        Self::Model(match error {
            tolka_llm::Error::TooLong(reason) => {
                format!(
                    "{reason} Start afresh with /new, offer fewer tools with --allow, or give the model a larger context."
                )
            }
            error => error.to_string(),
        })
    }
}
