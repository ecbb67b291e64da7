//! Chat with a configured provider: limits, retries and token counts.
//!
//! A [`Provider`] is any paid HTTP service, with its key, its limit on requests and its retries. A [`Model`] chats
//! through one.

mod error;
mod fault;
mod model;
pub mod network;
mod provider;
mod tokens;

pub use error::Error;
pub use fault::Fault;
pub use model::{Answer, Conversation, Ending, Model, ModelSettings, Protocol, Tool, ToolCall};
pub use provider::{Key, Provider, ProviderSettings};
pub use tokens::{Tokens, estimate_tokens};
