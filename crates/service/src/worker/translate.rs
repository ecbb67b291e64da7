//! Translating one leased chunk.

use std::sync::Arc;

use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tolka_engines::{Guidance, Job, Outcome, Pair, Report, Translated};
use tolka_store::{Batch, ChunkOutcome, Ending, Lease, Store};
use tolka_text::{Issue, IssueCode, Language};

use super::{MAX_ATTEMPTS, Observer, Progress, Worker};
use crate::documents::{Analysis, Sources, Target, Targets};
use crate::plan::PlanSettings;
use crate::service::blocking;
use crate::{Error, ErrorCode, Origin, Result};

impl Worker {
    pub(super) async fn translate(&self, store: &Store, lease: &Lease, language: &str, segments: String) -> Result<()> {
        let Some(outcome) = self.holding(store, lease, self.attempt(lease, language, segments)).await? else {
            return Ok(());
        };
        match outcome {
            Ok(outcome) => store.store_chunk(lease, outcome).await?,
            Err(error) => store.end_batch(lease, Ending::Stopped { error: serde_json::to_string(&error)? }).await?,
        };
        Ok(())
    }

    /// An error stops the batch, since the next chunk would meet it too. A crash fails only this chunk's segments.
    async fn attempt(&self, lease: &Lease, language: &str, segments: String) -> Result<ChunkOutcome> {
        let batch = &lease.batch;
        let engine = self.service.engines().get(batch.engine.as_deref().unwrap_or_default())?.clone();
        let mut job = job(batch, language)?;
        let (observer, words) = (self.observer.clone(), (batch.words_finished, batch.words_total));
        let (segments, cancel) = (Arc::new(segments), CancellationToken::new());
        let _cancel_on_drop = cancel.clone().drop_guard();
        let shared = segments.clone();
        // The checks, and some engines, compute without ever yielding, so the whole chunk gets a thread.
        let work = move || {
            let sources: Sources = serde_json::from_str(&shared)?;
            job.guidance.terms.clone_from(&sources.terms);
            let sizes: Vec<u64> = sources.segments.iter().map(|segment| segment.words() as u64).collect();
            let report = report(observer, words, sizes.iter().sum());
            let translating = tolka_engines::translate(&*engine, &job, &sources.segments, &report);
            let translated = Handle::current().block_on(cancel.run_until_cancelled(translating));
            outcome(sources, &sizes, translated.ok_or_else(Error::panicked)??)
        };
        let attempted = if lease.attempt > MAX_ATTEMPTS { Err(Error::panicked()) } else { blocking(work).await };
        match attempted {
            Err(error) if error.code == ErrorCode::Internal => blocking(move || all_failed(&segments, &error)).await,
            attempted => attempted,
        }
    }
}

fn job(batch: &Batch, language: &str) -> Result<Job> {
    let settings: PlanSettings = serde_json::from_str(&batch.settings)?;
    let analysis: Analysis = serde_json::from_str(&batch.plan)?;
    Ok(Job {
        pair: Pair { from: analysis.source_language, to: Language::parse(language)? },
        quality: serde_json::from_value(batch.quality.as_deref().into())?,
        guidance: Guidance { keep: settings.asked.keep, ..Guidance::default() },
    })
}

/// Turns the engine's progress through one chunk into progress through the batch.
fn report(observer: Observer, (before, batch_words): (u64, u64), chunk_words: u64) -> Report {
    observer(Progress::Words { done: before, total: batch_words });
    Arc::new(move |progress| {
        observer(match progress {
            tolka_engines::Progress::Download { model, file, done, total } => {
                Progress::Download { model, file, done, total }
            }
            tolka_engines::Progress::Translation { done, total } => {
                Progress::Words { done: before + chunk_words * done as u64 / total.max(1) as u64, total: batch_words }
            }
        });
    })
}

fn all_failed(segments: &str, error: &Error) -> Result<ChunkOutcome> {
    let sources: Sources = serde_json::from_str(segments)?;
    let failed = Outcome { target: None, issues: vec![Issue::new(IssueCode::NoTranslation, &error.message)] };
    let outcomes = vec![failed; sources.segments.len()];
    outcome(sources, &[], Translated { outcomes, ..Translated::default() })
}

/// `sizes` holds the words of each segment that the engine was given.
fn outcome(sources: Sources, sizes: &[u64], translated: Translated) -> Result<ChunkOutcome> {
    let Translated { outcomes, models, notes, .. } = translated;
    let words = outcomes.iter().zip(sizes).filter(|(outcome, _)| outcome.target.is_some()).map(|(_, size)| size).sum();
    let originals = sources.segments.into_iter().zip(outcomes).map(|(segment, outcome)| Target {
        id: segment.id,
        text: outcome.target,
        issues: outcome.issues,
        origin: Origin::Engine,
    });
    let mut targets: Vec<Target> = originals.collect();
    let original_count = targets.len();
    for (first, segment) in sources.repeats {
        targets.push(Target { id: segment.id, ..targets[first].clone() });
    }
    let targets = Targets { targets, models, notes };
    Ok(ChunkOutcome { counts: targets.counts(original_count), targets: serde_json::to_string(&targets)?, words })
}
