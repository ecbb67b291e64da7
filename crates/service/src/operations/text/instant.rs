//! Translating a few strings within one call. They travel as a batch that nobody has to approve or see.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use tolka_store::{Batch, NewBatch, Scope, Status};
use tolka_text::message::{Marked, Message, Part, Rules, Syntax};
use tolka_text::{Issue, Language, Segment};
use xxhash_rust::xxh3::xxh3_128;

use crate::documents::{Target, Targets};
use crate::operations::access::deadline;
use crate::operations::create::repeated;
use crate::operations::{ApproveTranslation, GetBatch, PlanTranslation, check_label, no_such_batch};
use crate::service::blocking;
use crate::waiting::is_waiting_engine;
use crate::{
    BatchView, Call, Effect, Error, ErrorCode, Operation, Origin, PlanArguments, Quality, Result, SegmentSet, Spec,
    Surface, Worker,
};

const MOST_WORDS: usize = 1000;
/// Bounds the texts that have few words for their length.
const MOST_BYTES: usize = 100_000;
const MOST_TEXTS: usize = 1000;
/// How long an idempotency key gives the same answer.
const KEPT_FOR: Duration = Duration::from_hours(24);

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct TranslateText {
    /// Up to 1,000 words in all.
    pub texts: Vec<String>,
    pub target_language: String,
    pub source_language: Option<String>,
    pub glossaries: Option<Vec<String>>,
    pub style_guide: Option<String>,
    /// Terms to leave as they are.
    pub keep: Option<Vec<String>>,
    /// The project to book it on.
    pub project_id: Option<String>,
    /// Where the texts are used.
    pub context: Option<String>,
    pub quality: Option<Quality>,
    pub engine: Option<String>,
    pub max_credits: Option<u64>,
    pub idempotency_key: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TranslatedTexts {
    pub translations: Vec<TextTranslation>,
    pub source_language: Language,
    pub credits_charged: u64,
    /// Whatever was asked and did not happen.
    pub not_included: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TextTranslation {
    /// What failed keeps its source text.
    pub text: String,
    /// `null` if none of it was translated.
    pub origin: Option<Origin>,
    pub issues: Vec<Issue>,
}

impl Operation for TranslateText {
    type Output = TranslatedTexts;

    const SPEC: Spec = Spec {
        name: "translate_text",
        title: "Translate text",
        description: "Translate a few strings at once, with their placeholders and markup protected, applying the \
            glossary, style guide and memory. It spends a credit a word with no approval step. For files, use \
            create_translation.",
        toolset: "text",
        scope: Scope::BatchesApprove,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<TranslatedTexts> {
        let (service, session) = (call.service.clone(), call.session.clone());
        // A caller who hangs up must not leave credits reserved.
        let work = tokio::spawn(async move { self.translate(&Call { service: &service, session: &session }).await });
        work.await.unwrap_or_else(|_| Err(Error::panicked()))
    }
}

impl TranslateText {
    async fn translate(self, call: &Call<'_>) -> Result<TranslatedTexts> {
        self.check(call).await?;
        let (request, target) = (self.clone(), Language::parse(&self.target_language)?);
        let set = blocking({
            let target = target.clone();
            move || request.segments(&target)
        });
        let set = set.await?;
        let mut answer = TranslatedTexts {
            translations: Vec::new(),
            source_language: set.source_language.clone(),
            credits_charged: 0,
            not_included: Vec::new(),
        };
        let mut targets = Vec::new();
        if set.segments.values().any(|segments| !segments.is_empty()) {
            let batch = self.batch(call, &set).await?;
            let outcome = self.finish(call, &batch, &mut answer).await;
            let is_worth_keeping = self.idempotency_key.is_some() && call.batch(&batch.id).await?.approved_at.is_some();
            if !is_worth_keeping {
                call.service.erase_run(call.session, &batch.id).await?;
            }
            targets = outcome?;
        }
        answer.translations = blocking(move || Ok(self.render(&target, targets))).await?;
        Ok(answer)
    }

    async fn check(&self, call: &Call<'_>) -> Result<()> {
        self.idempotency_key.iter().try_for_each(|key| check_label("idempotency_key", key))?;
        if self.texts.len() > MOST_TEXTS || self.texts.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            return Err(too_much());
        }
        let engine = self.engine.as_deref();
        let engine = engine.unwrap_or(call.service.settings().config.tiers.engine(self.quality.unwrap_or_default()));
        if is_waiting_engine(engine) {
            let message =
                format!("The {engine} engine cannot answer at once. Choose another, or create a translation.");
            return Err(ErrorCode::InvalidArgument.error(message));
        }
        Ok(())
    }

    /// A segment's id is its place among those of all the texts.
    fn segments(&self, target: &Language) -> Result<SegmentSet> {
        let (rules, mut segments) = (Rules::new(target), Vec::<Segment>::new());
        for (number, text) in (1..).zip(&self.texts) {
            for segment in message(text, &rules).into_iter().flat_map(Message::into_segments) {
                segments.push(Segment {
                    id: segments.len().to_string(),
                    location: format!("text {number}"),
                    ..segment
                });
            }
        }
        if self.texts.iter().map(|text| tolka_text::count_words(text)).sum::<usize>() > MOST_WORDS {
            return Err(too_much());
        }
        let detected =
            || Language::detect(&segments.iter().map(|segment| segment.source.plain() + " ").collect::<String>());
        let given = self.source_language.as_deref().map(Language::parse).transpose()?;
        let source_language = given.or_else(detected).unwrap_or_else(Language::english);
        Ok(SegmentSet { source_language, segments: [(target.to_string(), segments)].into() })
    }

    /// A new batch, or the one that the idempotency key made before.
    async fn batch(&self, call: &Call<'_>, set: &SegmentSet) -> Result<Batch> {
        let key = self.idempotency_key.as_ref().map(|key| format!("text {key}"));
        let request = serde_json::to_vec(&Self { max_credits: None, ..self.clone() })?;
        let request_hash = format!("{:032x}", xxh3_128(&request));
        if let Some(earlier) = repeated(call, key.as_deref(), &request_hash).await? {
            return Ok(earlier);
        }
        if let Some(id) = &self.project_id {
            call.project(id).await?;
        }
        let batch = NewBatch {
            project: self.project_id.clone(),
            attached: true,
            idempotency_key: key.clone(),
            request_hash: request_hash.clone(),
            expires_at: Some(deadline(KEPT_FOR)),
            ..NewBatch::default()
        };
        let arguments = PlanArguments {
            engine: self.engine.clone(),
            glossaries: self.glossaries.clone(),
            style_guide: self.style_guide.clone(),
            keep: self.keep.clone(),
            custom_instructions: self.context.as_ref().map(|context| format!("Context: {context}")),
            remember: Some(false),
            ..PlanArguments::default()
        };
        match call.create_batch_of("Text", set, batch, arguments).await? {
            Some(batch) => Ok(batch),
            None => repeated(call, key.as_deref(), &request_hash).await?.ok_or_else(|| no_such_batch("Text")),
        }
    }

    /// Takes the batch from wherever it is to its end, and gives its targets.
    async fn finish(&self, call: &Call<'_>, batch: &Batch, answer: &mut TranslatedTexts) -> Result<Vec<Target>> {
        let (again, batch_id) = (|| Call { service: call.service, session: call.session }, || batch.id.clone());
        let mut view = BatchView::new(batch.clone())?;
        if view.resumable {
            view = PlanTranslation { batch_id: batch_id(), ..PlanTranslation::default() }.run(again()).await?;
        }
        let Self { quality, max_credits, .. } = *self;
        let approval = ApproveTranslation {
            batch_id: batch_id(),
            expected_plan_revision: view.plan_revision,
            quality,
            max_credits,
        };
        view = approval.run(again()).await?;
        while view.status.is_running() {
            Worker::new(call.service.clone(), CancellationToken::new()).run_batch(&batch.id).await?;
            // It waits only while another call with the same key holds the chunk.
            view = GetBatch { batch_id: batch_id(), wait_seconds: Some(1) }.run(again()).await?;
        }
        if view.resumable || view.status == Status::Cancelled {
            return Err(view.error.unwrap_or_else(|| ErrorCode::InvalidState.error("The translation was cancelled.")));
        }
        answer.credits_charged = view.credits_charged;
        answer.not_included = view.plan.map(|plan| plan.not_included).unwrap_or_default();
        let mut targets = Vec::new();
        for (_, document) in call.store().await?.batch_targets(batch).await? {
            targets.extend(serde_json::from_str::<Targets>(&document)?.targets);
        }
        targets.sort_by_cached_key(|target| target.id.parse::<usize>().ok());
        Ok(targets)
    }

    fn render(&self, target: &Language, targets: Vec<Target>) -> Vec<TextTranslation> {
        let (rules, mut targets) = (Rules::new(target), targets.into_iter());
        let translate = |source: &String| {
            let mut message = message(source, &rules);
            let count = message.iter_mut().flat_map(Message::segments_mut).count();
            let own: Vec<Target> = targets.by_ref().take(count).collect();
            let origin = own.iter().find(|target| target.text.is_some()).map(|target| target.origin);
            let texts: Vec<_> = own.iter().map(|target| target.text.as_ref()).collect();
            let written = |part| if let Part::Text(text) | Part::Kept(text) = part { text } else { String::new() };
            let text = message
                .filter(|_| origin.is_some())
                .map(|message| message.render(&texts).into_iter().map(written).collect());
            let issues = own.into_iter().flat_map(|target| target.issues).collect();
            TextTranslation { text: text.unwrap_or_else(|| source.clone()), origin, issues }
        };
        self.texts.iter().map(translate).collect()
    }
}

/// What is not a valid message of an app is read as prose.
fn message<'a>(text: &'a str, rules: &Rules) -> Option<Message<'a>> {
    let parse = |syntax| Message::parse(Marked { text, marks: &[] }, syntax, None, rules).ok();
    parse(Syntax::MESSAGE).or_else(|| parse(Syntax::PROSE))
}

fn too_much() -> Error {
    ErrorCode::TooLarge.error("One call takes 1,000 words in up to 1,000 texts and 100 KB. Translate more as a file.")
}
