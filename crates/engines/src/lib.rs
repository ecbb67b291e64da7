//! Translation engines behind one trait, and the loop that checks and repairs what they return.
//!
//! Callers find an engine in [`Engines`], ask it about a language pair for the plan, and then pass
//! chunks of segments to [`translate`]. Dropping the future of any call cancels its work.

mod engine;
mod error;
mod hidden;
mod hub;
mod local;
mod pseudo;
mod registry;
mod remote;
mod repair;
mod terms;

pub use engine::{
    Attempt, Description, Engine, Example, Follows, Formality, Guidance, Item, Job, Pair, Progress, Quality, Reply,
    Report,
};
pub use error::Error;
pub use hub::{Hub, ModelInfo};
pub use local::{Local, LocalSettings};
pub use pseudo::Pseudo;
pub use registry::Engines;
pub use remote::{DeepL, Llm};
pub use repair::{Outcome, Translated, translate};
pub use tolka_llm::Tokens;
