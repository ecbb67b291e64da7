//! Translation by a chat model.

mod answer;
mod frames;
mod prompt;

use async_trait::async_trait;
use tolka_llm::{Ending, Model, Provider, estimate_tokens};
use tolka_text::IssueCode;

use super::dispatch::{self, Sender, Sent, WHOLE_REQUEST};
use crate::{Attempt, Description, Engine, Error, Follows, Item, Job, Pair, Report};
use frames::Frames;
use prompt::Prompt;

/// Longer chunks would save little more of the prompt, and leave less to do in parallel.
const CHUNK_WORDS: usize = 1000;
/// How many times the tokens of its source a translation may need.
const EXPANSION: usize = 2;

pub struct Llm {
    description: Description,
    model: Model,
}

impl Llm {
    pub fn new(model: Model, daily_words: Option<u64>) -> Self {
        let follows = Follows { instructions: true, formality: true, examples: true, terms: true };
        // A word is two tokens at most, with its share of the frames.
        let chunk_words = (model.settings().max_output_tokens as usize / EXPANSION / 2).clamp(1, CHUNK_WORDS);
        Self { description: super::describe(model.provider(), daily_words, follows, chunk_words), model }
    }
}

#[async_trait]
impl Engine for Llm {
    fn description(&self) -> &Description {
        &self.description
    }

    fn chat_model(&self) -> Option<&Model> {
        Some(&self.model)
    }

    async fn models(&self, _: &Pair) -> Result<Vec<String>, Error> {
        Ok(vec![self.model.settings().model.clone()])
    }

    async fn attempt(&self, job: &Job, items: &[Item<'_>], _: &Report) -> Result<Attempt, Error> {
        let (prompt, settings) = (Prompt::new(job)?, self.model.settings());
        let room = settings.context_tokens.saturating_sub(settings.max_output_tokens) as usize;
        let Some(prompt_room) = room.checked_sub(estimate_tokens(&prompt.system)).filter(|room| *room > 0) else {
            return Err(Error::Unavailable(format!(
                "The instructions leave no room for text in the context of the {} engine. Shorten the style guide, \
                 or raise `context_tokens` in config.toml.",
                self.description.name
            )));
        };
        let session = Session { model: &self.model, prompt, prompt_room };
        let attempt = dispatch::attempt(&session, &job.pair.from, items).await;
        Ok(Attempt { models: vec![settings.model.clone()], ..attempt })
    }
}

struct Session<'a> {
    model: &'a Model,
    prompt: Prompt<'a>,
    /// The tokens that the context has left for a request's items and references.
    prompt_room: usize,
}

#[async_trait]
impl Sender for Session<'_> {
    fn provider(&self) -> &Provider {
        self.model.provider()
    }

    fn share(&self, item: &Item) -> usize {
        let written = estimate_tokens(&item.segment.source.to_wire()) * EXPANSION + answer::FRAME_TOKENS;
        let answer_share = written * WHOLE_REQUEST / self.model.settings().max_output_tokens as usize;
        let prompt_share = estimate_tokens(&Frames::default().next(item)) * WHOLE_REQUEST / self.prompt_room;
        let was_mistranslated =
            item.issues.iter().any(|issue| issue.is_error() && issue.code != IssueCode::NoTranslation);
        let goes_alone = was_mistranslated || answer::could_forge(&item.segment.source);
        answer_share.max(prompt_share).max(if goes_alone { WHOLE_REQUEST } else { 0 })
    }

    async fn send(&self, items: &[Item<'_>]) -> Result<Sent, tolka_llm::Error> {
        let answer = self.model.ask(&self.prompt.system, &self.prompt.question(items, self.prompt_room)).await;
        // If even this is too much, the settings are at fault, and dividing would only multiply the requests.
        let is_small = matches!(items, [item] if self.share(item) < WHOLE_REQUEST / 4);
        let advice = match answer {
            Err(tolka_llm::Error::TooLong(reason)) if is_small => {
                format!("{reason} Set `context_tokens` and `max_output_tokens` in config.toml to the model's limits.")
            }
            Ok(answer) if is_small && answer.ending == Ending::Cut && answer.text.is_empty() => format!(
                "The model of the {} engine uses up its tokens before it answers. Raise `max_output_tokens` in \
                 config.toml.",
                self.provider().name()
            ),
            answer => {
                let answer = answer?;
                let is_cut = answer.ending == Ending::Cut;
                return Ok(Sent { targets: answer::read(&answer, items), is_cut, tokens: answer.tokens });
            }
        };
        Err(tolka_llm::Error::Unavailable(advice))
    }
}
