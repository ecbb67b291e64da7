//! Translating the pending segments of one leased chunk.

use std::sync::Arc;

use futures_util::TryFutureExt;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tolka_engines::{Engine, Job, Outcome, Pair, Report, Tokens, Translated};
use tolka_store::{Batch, ChunkOutcome, Ending, Lease, Store, TokenCounts};
use tolka_text::{Issue, IssueCode, Language, Segment};

use super::remember::{Remembering, examples};
use super::{MAX_ATTEMPTS, Observer, Progress, Worker};
use crate::documents::{Analysis, Sources, Target, Targets, add_new};
use crate::plan::PlanSettings;
use crate::service::blocking;
use crate::{Error, ErrorCode, Result};

/// As the store holds it.
pub(super) struct Chunk {
    pub language: String,
    pub segments: String,
    pub targets: Option<String>,
}

/// A chunk's segments and what they have so far.
struct Work {
    sources: Sources,
    targets: Targets,
    /// The index and the words of each segment to send.
    pending: Vec<(usize, u64)>,
    /// `None` if its translations stay out of the memory.
    remembering: Option<Remembering>,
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
        let (engine, mut job, (settings, analysis), mut work) = match self.prepare(&lease.batch, chunk).await {
            Ok(prepared) => prepared,
            Err(error) => return Ok(Err(error)),
        };
        if lease.attempt > MAX_ATTEMPTS {
            return Ok(blocking(move || work.crashed()).await);
        }
        let (description, wanted) = (engine.description(), work.pending.iter().map(|(_, words)| words).sum());
        let mut stopped = None;
        let allowance = match description.daily_words {
            Some(cap) => {
                let allowance = store.take_allowance(&description.name, wanted, cap).await?;
                stopped = (allowance.words < wanted).then(|| over_cap(&description.name, cap));
                work.confine(allowance.words);
                Some(allowance)
            }
            None => None,
        };
        let (mut tokens, segments) = (Tokens::default(), work.open_segments());
        if description.follows.examples && !segments.is_empty() {
            // A small change to a remembered document is sent without any of the rest.
            let tier = analysis.plan.as_ref().and_then(|plan| plan.tier(job.quality).ok());
            let is_small_change = tier.is_some_and(|tier| {
                tier.memory_words > 0 && lease.batch.words_total - tier.memory_words <= description.chunk_words as u64
            });
            if is_small_change || segments[0].source != work.sources.segments[0].source {
                job.guidance.preceding = None;
            }
            if !is_small_change {
                tokens += self.add_renderings(store, lease, &engine, &mut job, &analysis, &work.sources).await?;
            }
            if settings.reuse != Some(false) {
                job.guidance.examples = examples(&self.service, &lease.batch, &job.pair, &segments).await?;
            }
        }
        let words = (lease.batch.words_finished, lease.batch.words_total);
        let report = report(self.observer.clone(), words, wanted);
        let translated = run_engine(engine.clone(), job, segments, report).await;
        let translated = translated.map(|translated| work.assembled(translated));
        if let Some(allowance) = allowance {
            let outcomes = translated.iter().flat_map(|translated| &translated.outcomes);
            let tried = outcomes
                .zip(&work.pending)
                .filter(|(outcome, _)| outcome.target.is_some() || !outcome.issues.is_empty());
            store
                .return_allowance(&allowance, allowance.words - tried.map(|(_, (_, words))| words).sum::<u64>())
                .await?;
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

    async fn prepare(
        &self,
        batch: &Batch,
        chunk: Chunk,
    ) -> Result<(Arc<dyn Engine>, Job, (PlanSettings, Analysis), Work)> {
        let engine = self.service.engines().get(batch.engine.as_deref().unwrap_or_default())?.clone();
        let (settings, analysis): (PlanSettings, Analysis) =
            (serde_json::from_str(&batch.settings)?, serde_json::from_str(&batch.plan)?);
        let pair = Pair { from: analysis.source_language.clone(), to: Language::parse(&chunk.language)? };
        let mut work = blocking(move || Work::read(&chunk)).await?;
        let mut guidance = settings.guidance(&pair.to);
        (guidance.terms, guidance.preceding) = (std::mem::take(&mut work.sources.terms), work.sources.preceding.take());
        let job = Job { pair, quality: serde_json::from_value(batch.quality.as_deref().into())?, guidance };
        work.remembering = settings.remembers(&engine.description().name).then(|| Remembering::new(batch, &job));
        Ok((engine, job, (settings, analysis), work))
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

impl Work {
    fn read(chunk: &Chunk) -> Result<Self> {
        let sources: Sources = serde_json::from_str(&chunk.segments)?;
        let targets = Targets::read(chunk.targets.as_deref(), &sources)?;
        let originals = sources.segments.iter().enumerate().filter(|&(index, _)| targets.targets[index].is_pending());
        let pending = originals.map(|(index, segment)| (index, targets.open_words(index, segment))).collect();
        Ok(Self { sources, targets, pending, remembering: None })
    }

    /// What the engine is given: each pending segment, or those of its sentences that the memory lacks.
    fn open_segments(&self) -> Vec<Segment> {
        let open = |&(index, _): &(usize, u64)| {
            let segment = &self.sources.segments[index];
            self.targets.begun.get(&index).map_or_else(|| vec![segment.clone()], |begun| begun.open_segments(segment))
        };
        self.pending.iter().flat_map(open).collect()
    }

    /// Turns the outcomes of the open segments into one for each pending segment.
    fn assembled(&self, translated: Translated) -> Translated {
        let mut open = translated.outcomes.into_iter();
        let outcomes = self.pending.iter().filter_map(|(index, _)| match self.targets.begun.get(index) {
            Some(begun) => Some(begun.assemble(&self.sources.segments[*index], &mut open)),
            None => open.next(),
        });
        Translated { outcomes: outcomes.collect(), ..translated }
    }

    /// Sends only the first segments, up to this many words.
    fn confine(&mut self, allowed: u64) {
        let mut total = 0;
        self.pending.retain(|(_, words)| {
            total += words;
            total <= allowed
        });
    }

    fn crashed(self) -> Result<ChunkOutcome> {
        let issues = vec![Issue::new(IssueCode::NoTranslation, Error::panicked().message)];
        let outcomes = vec![Outcome { target: None, issues }; self.pending.len()];
        self.finish(Translated { outcomes, ..Translated::default() }, None)
    }

    fn finish(self, translated: Translated, stopped: Option<Error>) -> Result<ChunkOutcome> {
        let (Self { sources, mut targets, pending, remembering }, mut words) = (self, 0);
        for (&(index, size), Outcome { target: text, issues }) in pending.iter().zip(translated.outcomes) {
            words += if text.is_some() { size } else { 0 };
            targets.targets[index].replace(Target { text, issues, ..Target::default() });
        }
        let made = pending.iter().map(|&(index, _)| (&sources.segments[index], &targets.targets[index]));
        let entries =
            remembering.map(|remembering| remembering.entries(&sources, made)).transpose()?.unwrap_or_default();
        targets.fill_repeats(&sources);
        add_new(&mut targets.models, translated.models);
        add_new(&mut targets.notes, translated.notes);
        let Tokens { input, cached_input, output } = translated.tokens;
        Ok(ChunkOutcome {
            targets: targets.stored(&sources)?,
            entries,
            words,
            tokens: TokenCounts { input, cached_input, output },
            stopped: translated.stopped.map(Error::from).or(stopped).as_ref().map(serde_json::to_string).transpose()?,
        })
    }
}
