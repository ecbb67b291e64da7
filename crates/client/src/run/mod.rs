//! One `tolka translate` or `tolka sync`: plan every file, translate them, write the results and erase the batches.
//!
//! Results are written only at the end, so a run that is killed leaves none, and the same command can resume it.

mod follow;
mod remote;

use std::collections::HashSet;
use std::path::{Path, PathBuf, is_separator};

use serde::Serialize;
use tokio_util::sync::CancellationToken;
use tolka_service::disk::{check_writable, file_error};
use tolka_service::operations::*;
use tolka_service::*;
use xxhash_rust::xxh3::xxh3_128;

use crate::Client;

/// A saved batch has the rest.
const MOST_SEGMENTS_LISTED: u64 = 1000;

pub struct Request {
    /// Each path, with how to translate it.
    pub files: Vec<(String, PlanArguments)>,
    pub output: Option<String>,
    pub quality: Quality,
    pub max_credits: Option<u64>,
    pub overwrite: bool,
    pub dry_run: bool,
    pub save_batch: bool,
}

/// How far one file has come. It shows as its batch, with the files written and the segments that need a look.
#[derive(Default, Serialize)]
pub struct FileOutcome {
    pub source_path: String,
    #[serde(flatten)]
    pub batch: Option<BatchView>,
    pub files: Vec<DeliveredFile>,
    pub failed_segments: Vec<SegmentView>,
    pub flagged_segments: Vec<SegmentView>,
    #[serde(skip)]
    pub error: Option<Error>,
    /// The batch holds finished work that the same command can still use, and so is not erased.
    #[serde(skip)]
    pub is_resumable: bool,
}

pub struct Run<'a> {
    client: &'a Client,
    request: Request,
    stop: CancellationToken,
    /// With the start of the run's idempotency keys. A dry run has none, and leaves the batches of other runs alone.
    lock: Option<(RunLock, String)>,
    outcomes: Vec<FileOutcome>,
}

impl<'a> Run<'a> {
    /// Plans each file, or finds its batch from a killed run. A file that fails does not stop the others.
    pub async fn plan(client: &'a Client, request: Request, stop: CancellationToken) -> Result<Self> {
        let is_folder = |path: &String| path.ends_with(is_separator) || Path::new(path).is_dir();
        if request.files.len() > 1 && !request.output.as_ref().is_none_or(is_folder) {
            let message = "Several files cannot share one output. Give -o a folder, as in -o translated/.";
            return Err(ErrorCode::InvalidArgument.error(message));
        }
        let lock = if request.dry_run { None } else { Some(lock(client, request.key()?)?) };
        let mut run = Self { client, request, stop, lock, outcomes: Vec::new() };
        let mut claimed = HashSet::new();
        for (index, (path, _)) in run.request.files.iter().enumerate().take_while(|_| !run.stop.is_cancelled()) {
            let mut outcome = FileOutcome { source_path: path.clone(), ..FileOutcome::default() };
            outcome.error = run.plan_file(index, &mut outcome, &mut claimed).await.err();
            run.outcomes.push(outcome);
        }
        Ok(run)
    }

    /// The files that are still on course, each with its plan and the part of it for the chosen quality.
    pub fn planned(&self) -> impl Iterator<Item = (&BatchView, &Plan, &TierPlan)> {
        self.outcomes.iter().filter(|outcome| outcome.error.is_none()).filter_map(|outcome| {
            let batch = outcome.batch.as_ref()?;
            let plan = batch.plan.as_ref()?;
            Some((batch, plan, plan.tier(self.request.quality).ok()?))
        })
    }

    pub(crate) fn outcomes(&self) -> &[FileOutcome] {
        &self.outcomes
    }

    /// The limit is for all files together.
    pub fn check_budget(&self) -> Result<()> {
        within_budget(self.planned().map(|(_, _, tier)| tier.credits).sum(), self.request.max_credits)
    }

    /// Why the user should be asked first, if they should. A resumed batch has their consent already.
    pub async fn reason_to_ask(&self) -> Result<Option<&'static str>> {
        let unapproved = || self.planned().filter(|(batch, ..)| batch.status == Status::AwaitingApproval);
        if unapproved().next().is_none() {
            return Ok(None);
        }
        if unapproved().any(|(_, _, tier)| tier.remote) {
            return Ok(Some("This sends text to a remote engine."));
        }
        match self.client.call(account::GetCreditBalance {}).await {
            Ok(credits) => Ok(credits.balance.map(|_| "This workspace is metered.")),
            Err(error) if error.code == ErrorCode::InsufficientScope => Ok(Some("This workspace may be metered.")),
            Err(error) => Err(error),
        }
    }

    /// Translates and then writes. When stopped, it cancels what is unfinished and still writes what is complete.
    pub async fn translate(&mut self, observe: impl Fn(&BatchView) -> Observer) {
        let mut outcomes = std::mem::take(&mut self.outcomes);
        for outcome in outcomes.iter_mut().filter(|outcome| outcome.error.is_none()) {
            outcome.error = self.translate_file(outcome, &observe).await.err();
        }
        for outcome in outcomes.iter_mut().filter(|outcome| outcome.error.is_none()) {
            outcome.error = self.write_file(outcome).await.err();
        }
        self.outcomes = outcomes;
    }

    /// Erases the batches from the home, or saves them.
    pub async fn finish(mut self) -> Vec<FileOutcome> {
        let mut outcomes = std::mem::take(&mut self.outcomes);
        for outcome in outcomes.iter_mut().filter(|outcome| !outcome.is_resumable) {
            let Some(batch) = &outcome.batch else { continue };
            let settled = self.settle(batch).await;
            outcome.error = outcome.error.take().or(settled.err());
        }
        let Client { service, session, remote } = self.client;
        if let Some(last) = outcomes.last_mut().filter(|last| last.error.is_none() && remote.is_none()) {
            last.error = service.discard_abandoned_runs(session).await.err();
        }
        if let Some((lock, _)) = &mut self.lock {
            // A server that could not be reached may still hold the batches of the run before.
            let is_unsettled = |outcome: &FileOutcome| {
                outcome.is_resumable || outcome.error.as_ref().is_some_and(|error| error.code == ErrorCode::Internal)
            };
            lock.is_resumable = remote.is_some() && outcomes.iter().any(is_unsettled);
        }
        outcomes
    }

    async fn settle(&self, batch: &BatchView) -> Result<()> {
        match self.client {
            Client { remote: Some(_), .. } => self.settle_remotely(batch).await,
            Client { service, session, .. } if self.request.save_batch => service.save_batch(session, &batch.id).await,
            Client { service, session, .. } => service.erase_run(session, &batch.id).await,
        }
    }

    async fn plan_file(&self, index: usize, outcome: &mut FileOutcome, claimed: &mut HashSet<PathBuf>) -> Result<()> {
        let batch = outcome.batch.insert(self.create(index, &outcome.source_path).await?);
        outcome.is_resumable = batch.approved_by.is_some() || batch.resumable;
        let plan = batch.plan.as_ref().ok_or_else(|| {
            ErrorCode::InvalidArgument.error("No target language was named. Add --to, as in --to de.")
        })?;
        if self.request.dry_run {
            return Ok(());
        }
        plan.tier(self.request.quality)?;
        let source = absolute(&outcome.source_path)?;
        let placement = Placement {
            source: &source,
            source_language: &plan.source_language,
            requested: self.request.output.as_deref(),
        };
        for path in placement.paths(&plan.outputs, Path::is_dir)? {
            // A run that was killed at its very end may have written this already, and writing again is harmless.
            check_writable(&path, self.request.overwrite || batch.status == Status::Completed)?;
            if !claimed.insert(absolute(&path)?) {
                let message = format!("Two files would be written to {}. Translate them one by one.", path.display());
                return Err(ErrorCode::InvalidArgument.error(message));
            }
        }
        Ok(())
    }

    async fn create(&self, index: usize, path: &str) -> Result<BatchView> {
        let key = self.lock.as_ref().map(|(_, run)| format!("{run}-{index}"));
        let create = CreateTranslation {
            file: access::FileInput { file_path: Some(path.to_owned()), ..Default::default() },
            idempotency_key: key.clone(),
            plan: self.request.files[index].1.clone(),
        };
        if self.client.remote.is_some() {
            return self.create_remotely(create).await;
        }
        let (Client { service, session, .. }, Some(key)) = (self.client, key) else {
            return self.client.call(create).await;
        };
        service.discard_run(session, &key, |batch| !holds_work(batch)).await?;
        match self.pick_up(create.clone()).await? {
            Some(batch) => Ok(batch),
            None => {
                service.discard_run(session, &key, |_| true).await?;
                self.client.call(create).await
            }
        }
    }

    /// Makes the batch, or finds that of the run before. `None` if that one is of no use.
    async fn pick_up(&self, create: CreateTranslation) -> Result<Option<BatchView>> {
        let found = match self.client.call(create).await {
            Ok(batch) if batch.resumable && holds_work(&batch) => {
                self.client.call(PlanTranslation { batch_id: batch.id, ..PlanTranslation::default() }).await
            }
            found => found,
        };
        match found {
            // The file, or the engine, has changed since.
            Err(error) if matches!(error.code, ErrorCode::IdempotencyKeyReused | ErrorCode::InvalidState) => Ok(None),
            found => Ok(Some(found?).filter(|batch| !matches!(batch.status, Status::Failed | Status::Cancelled))),
        }
    }

    async fn translate_file(&self, outcome: &mut FileOutcome, observe: impl Fn(&BatchView) -> Observer) -> Result<()> {
        let (Some(batch), Some((lock, _))) = (&mut outcome.batch, &self.lock) else { return Ok(()) };
        let (client, batch_id) = (self.client, batch.id.clone());
        if batch.status == Status::AwaitingApproval && !self.stop.is_cancelled() {
            let (batch_id, expected_plan_revision) = (batch_id.clone(), batch.plan_revision);
            let quality = Some(self.request.quality);
            client.call(ApproveTranslation { batch_id, expected_plan_revision, quality, max_credits: None }).await?;
            outcome.is_resumable = true;
        } else if client.remote.is_none() {
            client.service.take_over(&client.session, lock, &batch_id).await?;
        }
        if client.remote.is_some() {
            client.await_batch(&batch_id, &self.stop, observe(batch)).await?;
        } else {
            let worker = Worker::new(client.service.clone(), self.stop.clone()).observed_by(observe(batch));
            worker.run_batch(&batch_id).await?;
        }
        *batch = client.call(GetBatch { batch_id: batch_id.clone(), wait_seconds: None }).await?;
        if batch.waiting_for.is_some() {
            return Ok(());
        }
        if !batch.status.is_finished() {
            *batch = client.call(CancelTranslation { batch_id: batch_id.clone() }).await?;
        }
        outcome.is_resumable = holds_work(batch);
        outcome.failed_segments = self.segments(&batch_id, SegmentState::Failed, batch.report.failed).await?;
        outcome.flagged_segments = self.segments(&batch_id, SegmentState::Flagged, batch.report.flagged).await?;
        match batch.status {
            Status::Completed => Ok(()),
            _ => Err(batch.error.clone().unwrap_or_else(|| {
                ErrorCode::Declined.error(format!("{} was cancelled, and nothing was written for it.", batch.file_name))
            })),
        }
    }

    async fn write_file(&self, outcome: &mut FileOutcome) -> Result<()> {
        let Some(batch) = outcome.batch.as_ref().filter(|batch| batch.waiting_for.is_none()) else { return Ok(()) };
        let delivery = GetBatchResultLink {
            batch_id: batch.id.clone(),
            output_path: self.request.output.clone(),
            overwrite: Some(self.request.overwrite),
            ..GetBatchResultLink::default()
        };
        outcome.files = self.client.call(delivery).await?.files;
        outcome.is_resumable = false;
        Ok(())
    }

    /// The first of the `count` segments that are in this state.
    async fn segments(&self, batch_id: &str, state: SegmentState, count: u64) -> Result<Vec<SegmentView>> {
        let mut list = ListSegments {
            batch_id: batch_id.to_owned(),
            state: Some(state),
            paging: Paging { limit: Some(100), cursor: None },
            ..ListSegments::default()
        };
        let mut segments = Vec::new();
        while (segments.len() as u64) < count.min(MOST_SEGMENTS_LISTED) {
            let page = self.client.call(list.clone()).await?;
            segments.extend(page.data);
            let Some(cursor) = page.next_cursor else { break };
            list.paging.cursor = Some(cursor);
        }
        Ok(segments)
    }
}

/// Whether erasing the batch would lose what is under way or paid for.
fn holds_work(batch: &BatchView) -> bool {
    matches!(batch.status, Status::Translating | Status::Completed) || (batch.resumable && batch.report.translated > 0)
}

/// A server outlives this home and has other users, so there the same command is the same run only until it has ended.
fn lock(client: &Client, key: u128) -> Result<(RunLock, String)> {
    let mut lock = client.service.lock_run(key)?;
    let name = if client.remote.is_some() { lock.token()? } else { format!("run-{key:032x}") };
    Ok((lock, name))
}

impl Request {
    /// The same for the same command, whatever it says about overwriting, confirming or saving.
    fn key(&self) -> Result<u128> {
        let (files, plans): (Vec<_>, Vec<_>) = self.files.iter().map(|(path, plan)| (path, plan)).unzip();
        let paths = files.into_iter().chain(&self.output).map(absolute).collect::<Result<Vec<_>>>()?;
        let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        Ok(xxh3_128(&serde_json::to_vec(&(paths, plans, self.quality))?))
    }
}

fn absolute(path: impl AsRef<Path>) -> Result<PathBuf> {
    std::path::absolute(&path).map_err(|error| file_error("use", path.as_ref(), &error))
}
