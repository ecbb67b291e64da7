//! The engines that send text to a provider, and what they share.

mod deepl;
mod dispatch;
mod emoji;
mod halves;
mod llm;

pub use deepl::DeepL;
pub use llm::Llm;
use tolka_llm::Provider;

use crate::{Description, Follows};

/// A loopback address counts as remote too: what listens there may pass the text on.
fn describe(provider: &Provider, daily_words: Option<u64>, follows: Follows, chunk_words: usize) -> Description {
    Description {
        name: provider.name().to_owned(),
        host: Some(provider.host()),
        is_free: false,
        follows,
        chunk_words,
        attempts: 3,
        parallelism: provider.parallelism(),
        daily_words,
    }
}
