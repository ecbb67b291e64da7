//! Why a request finally failed. No message holds the key.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A smaller request may succeed.
    #[error("{0}")]
    TooLong(String),
    /// The provider objects to what this request says. Another may succeed.
    #[error("{0}")]
    Rejected(String),
    /// No request will succeed for now. The message names the next step.
    #[error("{0}")]
    Unavailable(String),
}
