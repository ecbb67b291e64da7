//! The contract that every engine fulfils.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_llm::{Model, Tokens};
use tolka_text::glossary::Term;
use tolka_text::{Content, Issue, Language, Segment};

use crate::Error;

/// A source of translations. It only makes attempts: [`crate::translate`] checks them and asks again.
#[async_trait]
pub trait Engine: Send + Sync {
    fn description(&self) -> &Description;

    /// The model behind an engine that can also answer questions.
    fn chat_model(&self) -> Option<&Model> {
        None
    }

    /// The models that would translate this pair, in the order that the text passes through them.
    /// Cheap enough for a plan: it downloads no weights.
    async fn models(&self, pair: &Pair) -> Result<Vec<String>, Error>;

    /// Translates each item once. An error stops the chunk; a fault in one item belongs in its reply.
    async fn attempt(&self, job: &Job, items: &[Item<'_>], report: &Report) -> Result<Attempt, Error>;
}

/// What a plan and a worker need to know about an engine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Description {
    pub name: String,
    /// Where the text is sent. `None` means that it stays on this machine.
    pub host: Option<String>,
    /// Its translations cost no credits.
    pub is_free: bool,
    pub follows: Follows,
    /// A chunk of about this many words keeps the engine busy.
    pub chunk_words: usize,
    /// How often a segment with an error is sent. It is 1 where a second answer could not differ.
    pub attempts: usize,
    /// How many chunks one process may have it work on at once.
    pub parallelism: usize,
    /// The most source words that it may be sent in a day, over all workspaces.
    pub daily_words: Option<u64>,
}

impl Description {
    pub fn is_remote(&self) -> bool {
        self.host.is_some()
    }
}

/// The guidance that an engine can follow. Terms to keep and glossaries are not listed, because they work with every engine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Follows {
    /// Style guides and custom instructions.
    pub instructions: bool,
    pub formality: bool,
    /// Similar translations from the memory, and the text before a chunk.
    pub examples: bool,
    /// It is shown a glossary's terms as words, which it can inflect. For other engines they become codes.
    pub terms: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pair {
    pub from: Language,
    pub to: Language,
}

impl fmt::Display for Pair {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} into {}", self.from.name(), self.to.name())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    #[default]
    Standard,
    Lite,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Formality {
    Formal,
    Informal,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Guidance {
    /// Terms that stay as the source spells them. They match whole words, in any letter case.
    pub keep: Vec<String>,
    /// The glossary's terms that occur in the chunk.
    pub terms: Vec<Term>,
    /// The style guide and the custom instructions, which are the same for every chunk of a language.
    pub instructions: Vec<String>,
    pub formality: Option<Formality>,
    /// Earlier translations of texts that resemble the chunk's.
    pub examples: Vec<Example>,
    /// The end of the text before the chunk. It is not translated.
    pub preceding: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Example {
    pub source: Content,
    pub target: Content,
}

/// What all the segments of a chunk have in common.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Job {
    pub pair: Pair,
    pub quality: Quality,
    pub guidance: Guidance,
}

/// A segment to translate.
#[derive(Debug, Clone, Copy)]
pub struct Item<'a> {
    /// Unique within the chunk, and the same on every attempt.
    pub id: usize,
    pub segment: &'a Segment,
    /// What was wrong with the last attempt. Empty on the first.
    pub issues: &'a [Issue],
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    pub id: usize,
    /// A translation, or the reason why the engine has none.
    pub target: Result<Content, Issue>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Attempt {
    /// In any order. An item with no reply, or with several that differ, counts as failed.
    pub replies: Vec<Reply>,
    /// The models that really translated.
    pub models: Vec<String>,
    /// What the user should be told, such as that a model was passed over.
    pub notes: Vec<String>,
    pub tokens: Tokens,
    /// The error that ended the attempt early. The replies so far still count.
    pub stopped: Option<Error>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    /// Bytes of one file of a model. A resumed download starts above zero.
    Download { model: String, file: String, done: u64, total: u64 },
    /// How far one attempt has come, in units of the engine's choosing.
    Translation { done: usize, total: usize },
}

/// Receives progress, from any thread.
pub type Report = Arc<dyn Fn(Progress) + Send + Sync>;
