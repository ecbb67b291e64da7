//! Searching the memory for a text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::Scope;
use tolka_text::message::{Marked, Message, Rules, Syntax};
use tolka_text::{Content, Language, Segment};

use super::MemoryEntry;
use crate::memory::{Shelves, Similar};
use crate::operations::Page;
use crate::{Call, Effect, ErrorCode, Operation, Result, Spec, Surface};

const DEFAULT_SCORE: f64 = 0.7;
const LONGEST_TEXT_BYTES: usize = 10_000;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SearchMemory {
    pub text: String,
    pub source_language: String,
    pub target_language: String,
    /// From 0 to 1; 0.7 by default.
    pub min_score: Option<f64>,
    pub limit: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MemoryMatch {
    #[serde(flatten)]
    pub entry: MemoryEntry,
    /// 1 for an equal text.
    pub score: f64,
}

impl Operation for SearchMemory {
    type Output = Page<MemoryMatch>;

    const SPEC: Spec = Spec {
        name: "search_memory",
        title: "Search the memory",
        description: "Find earlier translations of a sentence or a similar one, best first.",
        toolset: "text",
        scope: Scope::GlossariesRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<MemoryMatch>> {
        let (from, to) = (Language::parse(&self.source_language)?, Language::parse(&self.target_language)?);
        let lowest_score = match self.min_score.unwrap_or(DEFAULT_SCORE) {
            score @ 0.0..=1.0 => score,
            percent @ 1.0..=100.0 => percent / 100.0,
            _ => return Err(ErrorCode::InvalidArgument.error("Give `min_score` from 0 to 1, such as 0.75.")),
        };
        let (caller, segment) = (&call.session.caller, as_segment(&self.text, &to)?);
        let (shelves, mut found) = (Shelves::new(&caller.workspace, (&from, &to)), Vec::new());
        for shelf in [shelves.trusted(), shelves.of_engines()] {
            found.extend(
                call.service
                    .similar(caller, shelves, shelf, std::slice::from_ref(&segment), lowest_score)
                    .await?
                    .concat(),
            );
        }
        Similar::rank(&mut found);
        let best = found.into_iter().take(self.limit.unwrap_or(25).clamp(1, 100) as usize);
        let data = best.map(|Similar { id, entry, score }| MemoryMatch { entry: MemoryEntry::new(id, entry), score });
        Ok(Page { data: data.collect(), has_more: false, next_cursor: None })
    }
}

/// Placeholders and tags become codes, as they did in the entries.
fn as_segment(text: &str, to: &Language) -> Result<Segment> {
    if text.trim().is_empty() {
        return Err(ErrorCode::InvalidArgument.error("`text` is empty. Give the sentence to look for."));
    }
    if text.len() > LONGEST_TEXT_BYTES {
        let message = format!("`text` is over {LONGEST_TEXT_BYTES} bytes. Search for one paragraph at a time.");
        return Err(ErrorCode::TooLarge.error(message));
    }
    let message = Message::parse(Marked { text, marks: &[] }, Syntax::PROSE, None, &Rules::new(to));
    let segment = message.ok().and_then(|message| message.into_segments().last());
    Ok(segment.unwrap_or_else(|| Segment { source: Content::from_text(text), ..Segment::default() }))
}
