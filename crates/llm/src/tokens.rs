//! Token counts: what a provider reports, and an estimate for sizing requests.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a provider counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tokens {
    pub input: u64,
    /// Those of `input` that came from the provider's cache.
    pub cached_input: u64,
    pub output: u64,
}

impl std::ops::AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cached_input += other.cached_input;
        self.output += other.output;
    }
}

/// Each model has its own tokenizer. Most take about four ASCII characters to a token, two of another alphabet,
/// and one of an Asian script.
pub fn estimate_tokens(text: &str) -> usize {
    text.chars().map(|character| 1_usize << (character.len_utf8() - 1)).sum::<usize>().div_ceil(4)
}
