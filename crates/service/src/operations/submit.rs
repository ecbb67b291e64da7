//! Taking translations, corrections and acceptances from an assistant or a person.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_engines::Pair;
use tolka_store::{Batch, Chunk, ChunkEdit, ChunkFilter, Scope, Status};
use tolka_text::glossary::Glossary;
use tolka_text::{Content, Issue, Language, check};

use crate::documents::{Analysis, Sources, Target, Targets, trace_of};
use crate::memory::{Guide, Made};
use crate::plan::PlanSettings;
use crate::service::blocking;
use crate::waiting::is_waiting_engine;
use crate::{Call, Confirmation, Effect, ErrorCode, Operation, Origin, Result, Spec, Surface};

const MOST_SEGMENTS: usize = 1000;
/// Each costs a search through the whole batch.
const MOST_UNKNOWN_IDS: usize = 100;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SubmitTranslations {
    pub batch_id: String,
    pub language: String,
    /// The text for each segment id, with the source's codes, and `<`, `>` and `&` as XML entities.
    pub translations: Option<BTreeMap<String, String>>,
    /// Ids to mark as reviewed. Only those that a person has approved.
    pub accept: Option<Vec<String>>,
    /// The `version` that you saw, by id. Needed to replace someone else's text.
    pub expected_versions: Option<BTreeMap<String, u64>>,
    /// An assistant wrote the texts, as is assumed over MCP.
    pub by_assistant: Option<bool>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Submitted {
    pub accepted: Vec<String>,
    /// Those of `accepted` that have a warning.
    pub flagged: Vec<Flagged>,
    pub rejected: Vec<Rejected>,
    /// The segments that the batch still waits for, in all its languages.
    pub pending: u64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Flagged {
    pub id: String,
    pub issues: Vec<Issue>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rejected {
    pub id: String,
    /// A check's code, `unknown_id`, `version_conflict` or `not_translated`.
    pub code: String,
    pub message: String,
}

impl Operation for SubmitTranslations {
    type Output = Submitted;

    const SPEC: Spec = Spec {
        name: "submit_translations",
        title: "Submit translations",
        description: "Fill in the pending segments of an `agent` or `human` batch, correct a completed batch, or mark \
            segments reviewed. Each text is checked: mend and resend those in `rejected`. Repeats follow by \
            themselves. When `pending` is 0, wait with get_batch and fetch the result.",
        toolset: "files",
        scope: Scope::TranslationsWrite,
        effect: Effect::Changes,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    /// A segment counts as reviewed by a person, so one is asked before an assistant marks it.
    async fn confirmation(&self, call: Call<'_>) -> Result<Option<Confirmation>> {
        let batch = call.batch(&self.batch_id).await?;
        let Round { accept, pair, .. } = self.begin(&call, &batch)?;
        let name = crate::SegmentSet::name_in(&batch.name).unwrap_or(&batch.name);
        let (count, language) = (accept.len(), pair.to.name());
        let message = format!("Mark {count} of the {language} translations in \"{name}\" as reviewed by you?");
        Ok((count > 0).then(|| Confirmation { message, binding: batch.edits.to_string() }))
    }

    async fn run(self, call: Call<'_>) -> Result<Submitted> {
        let (store, caller) = (call.store().await?, &call.session.caller);
        // A second round only happens when someone else submitted to the same chunk in between.
        loop {
            let batch = call.batch(&self.batch_id).await?;
            let mut round = self.begin(&call, &batch)?;
            round.superseded = call.superseded(&batch, round.pair.to.tag(), &round.open).await?;
            let (mut unknown, language) = (0, round.pair.to.to_string());
            while let Some(id) = round.open.first().cloned() {
                let filter = ChunkFilter {
                    language: Some(language.clone()),
                    holding: Some(trace_of(&id)),
                    ..ChunkFilter::default()
                };
                if unknown < MOST_UNKNOWN_IDS
                    && let Some(chunk) = store.next_chunk(caller, &batch.id, 0, &filter).await?
                {
                    round = blocking(move || round.apply(&chunk).map(|()| round)).await?;
                }
                if round.open.remove(&id) {
                    let message = match unknown {
                        ..MOST_UNKNOWN_IDS => {
                            format!("There is no such segment in {language}. Take the ids from list_segments.")
                        }
                        _ => "Too many other ids were unknown to look this one up. Send it again.".to_owned(),
                    };
                    round.outcome.rejected.push(Rejected { id, code: "unknown_id".to_owned(), message });
                    unknown += 1;
                }
            }
            let Round { outcome, edits, .. } = round;
            if edits.is_empty() {
                return Ok(Submitted { pending: batch.counts.pending, ..outcome });
            }
            let summary = format!("{} in {language}", outcome.accepted.len());
            if let Some(batch) = store.edit_targets(caller, &batch.id, edits, &summary).await? {
                call.service.announce_change();
                return Ok(Submitted { pending: batch.counts.pending, ..outcome });
            }
        }
    }
}

/// One try at applying a submission to the chunks as they are.
struct Round {
    request: SubmitTranslations,
    accept: BTreeSet<String>,
    pair: Pair,
    /// The batch, if its translations enter the memory.
    remembered: Option<Batch>,
    actor: String,
    origin: Origin,
    /// The ids that no chunk has claimed yet.
    open: BTreeSet<String>,
    edits: Vec<ChunkEdit>,
    outcome: Submitted,
    /// Why a segment of a job is no longer this batch's to change, by id.
    superseded: BTreeMap<String, String>,
}

impl SubmitTranslations {
    fn begin(&self, call: &Call<'_>, batch: &Batch) -> Result<Round> {
        let takes_submissions =
            batch.status == Status::Translating && batch.engine.as_deref().is_some_and(is_waiting_engine);
        if !takes_submissions && batch.status != Status::Completed {
            return Err(ErrorCode::InvalidState.error(format!(
                "This batch is {}. Submit to a completed one, or to an approved one with the engine `agent` or `human`.",
                batch.status.name()
            )));
        }
        let (Analysis { source_language, plan, .. }, to) =
            (serde_json::from_str(&batch.plan)?, Language::parse(&self.language)?);
        let targets: Vec<_> =
            plan.iter().flat_map(|plan| &plan.languages).map(|language| language.target.tag()).collect();
        if !targets.contains(&to.tag()) {
            let message = format!("This batch is not translated into {to}. Give one of: {}.", targets.join(", "));
            return Err(ErrorCode::InvalidArgument.error(message));
        }
        let accept: BTreeSet<String> = self.accept.iter().flatten().cloned().collect();
        let open: BTreeSet<String> =
            self.translations.iter().flat_map(BTreeMap::keys).chain(&accept).cloned().collect();
        if open.is_empty() {
            return Err(
                ErrorCode::InvalidArgument.error("There is nothing to submit. Give `translations` or `accept`.")
            );
        }
        if open.len() > MOST_SEGMENTS {
            return Err(ErrorCode::TooLarge.error(format!("Submit at most {MOST_SEGMENTS} segments at a time.")));
        }
        let is_assistant = self.by_assistant == Some(true) || call.session.surface.is_mcp();
        let settings: PlanSettings = serde_json::from_str(&batch.settings)?;
        Ok(Round {
            remembered: settings.remembers(batch.engine.as_deref().unwrap_or_default()).then(|| batch.clone()),
            request: self.clone(),
            accept,
            pair: Pair { from: source_language, to },
            actor: call.session.caller.actor.clone(),
            origin: if is_assistant { Origin::Agent } else { Origin::Person },
            open,
            edits: Vec::new(),
            outcome: Submitted::default(),
            superseded: BTreeMap::new(),
        })
    }
}

impl Round {
    fn apply(&mut self, chunk: &Chunk) -> Result<()> {
        let sources: Sources = serde_json::from_str(&chunk.segments)?;
        let mut targets = Targets::read(chunk.targets.as_deref(), &sources)?;
        let glossary = Glossary::new(&sources.terms, &self.pair.from, &self.pair.to)?;
        let (guide, mut entries) = (Guide::new(&self.pair, &[], &[])?, Vec::new());
        let named: Vec<bool> = sources.all().map(|segment| self.open.remove(&segment.id)).collect();
        for (index, segment) in sources.all().enumerate().filter(|&(index, _)| named[index]) {
            let (id, earlier) = (segment.id.clone(), targets.targets[index].clone());
            let text = self.request.translations.as_ref().and_then(|texts| texts.get(&id));
            let new =
                text.map(|text| Content::from_wire(text.trim())).filter(|text| earlier.text.as_ref() != Some(text));
            let new = new.map(|text| {
                let mut issues = check(segment, &text, &self.pair.from, &self.pair.to);
                issues.extend(glossary.missed(&segment.source, &text));
                Target {
                    text: Some(text),
                    issues,
                    origin: self.origin,
                    author: Some(self.actor.clone()),
                    ..Target::default()
                }
            });
            if let Some((code, message)) = self.objection(&earlier, new.as_ref(), text.is_some()) {
                self.outcome.rejected.push(Rejected { id, code, message });
                continue;
            }
            let repeats = (sources.segments.len()..).zip(&sources.repeats).filter(|(_, (first, _))| *first == index);
            let followers = repeats.map(|(at, _)| at).filter(|&at| !named[at]);
            for at in followers.chain([index]) {
                let target = &mut targets.targets[at];
                // A repeat that was given its own text, or accepted with this one, keeps it.
                if at != index && (target.text != earlier.text || target.reviewer.is_some()) {
                    continue;
                }
                new.iter().for_each(|new| target.replace(new.clone()));
                if self.accept.contains(&id) {
                    target.reviewer.get_or_insert_with(|| self.actor.clone());
                }
            }
            let target = &targets.targets[index];
            let is_changed = new.is_some() || target.reviewer != earlier.reviewer;
            if let Some((batch, text)) = self.remembered.as_ref().zip(target.text.as_ref()).filter(|_| is_changed) {
                // Whoever accepts a translation stands for it as if they had written it.
                let origin = if target.origin == Origin::Person { Origin::Person } else { self.origin };
                let issues = if target.is_flagged() { &target.issues[..] } else { &[] };
                entries.extend(guide.entries(batch, &Made { segment, target: text, issues, origin, recipe: None })?);
            }
            self.outcome
                .flagged
                .extend(target.is_flagged().then(|| Flagged { id: id.clone(), issues: target.issues.clone() }));
            self.outcome.accepted.push(id);
        }
        targets.fill_repeats(&sources);
        let targets = targets.stored(&sources)?;
        if chunk.targets.as_ref() != Some(&targets.document) {
            self.edits.push(ChunkEdit { position: chunk.position, version: chunk.version, targets, entries });
        }
        Ok(())
    }

    /// The code and the message of a rejection. `new` is `None` if the text stays as it is.
    fn objection(&self, earlier: &Target, new: Option<&Target>, has_text: bool) -> Option<(String, String)> {
        if let Some(reason) = self.superseded.get(&earlier.id) {
            return Some(("version_conflict".to_owned(), reason.clone()));
        }
        let expected = self.request.expected_versions.as_ref().and_then(|versions| versions.get(&earlier.id));
        let is_protected =
            self.origin == Origin::Agent && (earlier.origin == Origin::Person || earlier.reviewer.is_some());
        let other = [&earlier.author, &earlier.reviewer].into_iter().flatten().find(|name| **name != self.actor);
        let is_conflict = match expected {
            // Whoever sends the text that is there has seen it.
            Some(&version) => version != earlier.version() && (new.is_some() || !has_text),
            None => new.is_some() && (is_protected || other.is_some()),
        };
        if is_conflict {
            let message = format!(
                "This segment is at version {}, with a text that you may not have seen: \"{}\". To replace or accept \
                 it, give that version in `expected_versions`.",
                earlier.version(),
                earlier.text.as_ref().map(Content::to_wire).unwrap_or_default()
            );
            return Some(("version_conflict".to_owned(), message));
        }
        let Some(new) = new else {
            let message = "There is no translation to accept. Submit one.";
            return earlier.text.is_none().then(|| ("not_translated".to_owned(), message.to_owned()));
        };
        let errors: Vec<&Issue> = new.issues.iter().filter(|issue| issue.is_error()).collect();
        let code = serde_json::json!(errors.first()?.code).as_str()?.to_owned();
        Some((code, errors.iter().map(|issue| issue.message.as_str()).collect::<Vec<_>>().join("; ")))
    }
}
