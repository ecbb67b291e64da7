//! Translating the pending segments of one leased chunk.

use std::sync::Arc;

use futures_util::TryFutureExt;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tolka_engines::{Engine, Job, Pair, Progress, Report, Tokens, Translated};
use tolka_store::{Allowance, Batch, ChunkOutcome, Ending, Lease, Store};
use tolka_text::{Language, Segment};

use super::remember::{Remembering, examples};
use super::work::{Chunk, Work};
use super::{MAX_ATTEMPTS, Worker};
use crate::documents::Analysis;
use crate::plan::PlanSettings;
use crate::service::blocking;
use crate::{Error, ErrorCode, Result};

/// A chunk, with all that its batch says about translating it.
struct Prepared {
    engine: Arc<dyn Engine>,
    job: Job,
    settings: PlanSettings,
    analysis: Analysis,
    work: Work,
}

impl Worker {
    pub(super) async fn translate(&self, store: &Store, lease: &Lease, chunk: Chunk) -> Result<()> {
        let Some(outcome) = self.holding(store, lease, self.attempt(store, lease, chunk)).await? else {
            return Ok(());
        };
        match outcome? {
            Ok(outcome) => self.store_outcome(store, lease, outcome).await?,
            Err(error) => store.end_batch(lease, Ending::Stopped { error: serde_json::to_string(&error)? }).await?,
        };
        Ok(())
    }

    /// Storing twice is harmless, since the first time ends the lease.
    async fn store_outcome(&self, store: &Store, lease: &Lease, outcome: ChunkOutcome) -> Result<bool> {
        if self.patience.is_zero() {
            return Ok(store.store_chunk(lease, outcome).await?);
        }
        self.patiently(|| store.store_chunk(lease, outcome.clone()).err_into()).await
    }

    /// After the outer error, the task is tried again when its lease runs out. The inner one stops the batch, since
    /// the next chunk would meet it too. A crash fails only this chunk's segments.
    async fn attempt(&self, store: &Store, lease: &Lease, chunk: Chunk) -> Result<Result<ChunkOutcome>> {
        let mut prepared = match self.prepare(&lease.batch, chunk).await {
            Ok(prepared) => prepared,
            Err(error) => return Ok(Err(error)),
        };
        if lease.attempt > MAX_ATTEMPTS {
            return Ok(blocking(move || prepared.work.crashed()).await);
        }
        let (allowance, stopped) = prepared.keep_within_cap(store).await?;
        let segments = prepared.work.open_segments();
        let tokens = self.add_examples(store, lease, &mut prepared, &segments).await?;
        let Prepared { engine, job, work, .. } = prepared;
        let report = self.meter.report(&lease.batch, work.pending_words());
        let translated = run_engine(engine, job, segments, report.clone()).await;
        report(Progress::Translation { done: 1, total: 1 });
        let translated = translated.map(|translated| work.assembled(translated));
        if let Some(allowance) = allowance {
            let outcomes = translated.as_ref().map_or(&[][..], |translated| &translated.outcomes);
            store.return_allowance(&allowance, allowance.words - work.tried_words(outcomes)).await?;
        }
        let finish = move || match translated {
            Ok(mut translated) => {
                translated.tokens += tokens;
                work.finish(translated, stopped)
            }
            Err(error) if error.code == ErrorCode::Internal => work.crashed(),
            Err(error) => Err(error),
        };
        Ok(blocking(finish).await)
    }

    /// Gives an engine that can follow them the text before, the recurring terms and the memory's near matches.
    async fn add_examples(
        &self,
        store: &Store,
        lease: &Lease,
        Prepared { engine, job, settings, analysis, work }: &mut Prepared,
        segments: &[Segment],
    ) -> Result<Tokens> {
        let (description, mut tokens) = (engine.description(), Tokens::default());
        let Some(first) = segments.first().filter(|_| description.follows.examples) else { return Ok(tokens) };
        // A small change to a remembered document is sent without any of the rest.
        let tier = analysis.plan.as_ref().and_then(|plan| plan.tier(job.quality).ok());
        let is_small_change = tier.is_some_and(|tier| {
            tier.memory_words > 0 && lease.batch.words_total - tier.memory_words <= description.chunk_words as u64
        });
        if is_small_change || first.source != work.sources.segments[0].source {
            job.guidance.preceding = None;
        }
        if !is_small_change {
            tokens = self.add_renderings(store, lease, engine, job, analysis, &work.sources).await?;
        }
        if settings.reuse != Some(false) {
            job.guidance.examples = examples(&self.service, &lease.batch, &job.pair, segments).await?;
        }
        Ok(tokens)
    }

    async fn prepare(&self, batch: &Batch, chunk: Chunk) -> Result<Prepared> {
        let engine = self.service.engines().get(batch.engine.as_deref().unwrap_or_default())?.clone();
        let (settings, analysis): (PlanSettings, Analysis) =
            (serde_json::from_str(&batch.settings)?, serde_json::from_str(&batch.plan)?);
        let pair = Pair { from: analysis.source_language.clone(), to: Language::parse(&chunk.language)? };
        let mut work = blocking(move || Work::read(&chunk)).await?;
        let mut guidance = settings.guidance(&pair.to);
        (guidance.terms, guidance.preceding) = (std::mem::take(&mut work.sources.terms), work.sources.preceding.take());
        let job = Job { pair, quality: serde_json::from_value(batch.quality.as_deref().into())?, guidance };
        work.remembering = settings.remembers(&engine.description().name).then(|| Remembering::new(batch, &job));
        Ok(Prepared { engine, job, settings, analysis, work })
    }
}

impl Prepared {
    /// Takes the chunk's words from the engine's daily cap. If they do not all fit, the error stops the batch after
    /// those that do.
    async fn keep_within_cap(&mut self, store: &Store) -> Result<(Option<Allowance>, Option<Error>)> {
        let (description, wanted) = (self.engine.description(), self.work.pending_words());
        let Some(cap) = description.daily_words else { return Ok((None, None)) };
        let allowance = store.take_allowance(&description.name, wanted, cap).await?;
        let stopped = (allowance.words < wanted).then(|| over_cap(&description.name, cap));
        self.work.confine(allowance.words);
        Ok((Some(allowance), stopped))
    }
}

/// The checks, and some engines, compute without ever yielding, so the work gets a thread.
pub(super) async fn run_engine(
    engine: Arc<dyn Engine>,
    job: Job,
    segments: Vec<Segment>,
    report: Report,
) -> Result<Translated> {
    let cancel = CancellationToken::new();
    let _cancel_on_drop = cancel.clone().drop_guard();
    blocking(move || {
        let translating = tolka_engines::translate(&*engine, &job, &segments, &report);
        Ok(Handle::current().block_on(cancel.run_until_cancelled(translating)).ok_or_else(Error::panicked)??)
    })
    .await
}

fn over_cap(engine: &str, cap: u64) -> Error {
    ErrorCode::EngineUnavailable.error(format!(
        "The engine {engine} has reached its daily cap of {cap} words. Go on after midnight UTC, or raise its \
         `daily_words` in config.toml."
    ))
}
