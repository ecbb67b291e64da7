//! Has what a repository lacks translated: one batch for each set of settings, all in one run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;
use tolka_service::disk::{file_error, write_all};
use tolka_service::operations::*;
use tolka_service::*;
use tolka_text::Content;
use xxhash_rust::xxh3::xxh3_64;

use super::journal::{self, Journal};
use super::record::Hash;
use super::survey::Survey;
use super::task::Answers;
use super::{Plan, Report};
use crate::{Client, FileOutcome, Request, Run};

/// How a sync's segments are to be translated.
pub struct Order {
    /// In place of those in `tolka.toml`.
    pub engine: Option<String>,
    pub quality: Quality,
    pub max_credits: Option<u64>,
    pub dry_run: bool,
}

type Sets = Vec<(PlanArguments, SegmentSet)>;

impl Plan<'_> {
    /// Whether there is anything to translate, or an earlier sync to finish. If not, [`Self::write`] does all.
    pub fn needs_service(&self, home: &Path) -> bool {
        self.surveys.iter().any(Survey::has_needs) || journal::folder(home, &self.repository.root.path).exists()
    }

    /// Plans the batches, lets `carry_out` ask about them and run them, and writes what has come of them.
    pub async fn run(
        mut self,
        client: &Client,
        order: &Order,
        stop: CancellationToken,
        carry_out: impl AsyncFnOnce(&mut Run) -> Result<()>,
    ) -> Result<(Report, Vec<FileOutcome>)> {
        let home = &client.service.settings().home;
        let folder = journal::folder(home, &self.repository.root.path);
        let _lock = client.service.lock_run(Hash::of(folder.as_os_str().as_encoded_bytes()).0.into())?;
        let mut journal = Journal::read(&folder);
        self.answers = journal.results.iter().map(|(id, result)| (id.clone(), Some(result.clone()))).collect();
        let mut sets = self.sets(order);
        if order.dry_run {
            let scratch = folder.with_extension("dry-run");
            let mut run = self.start(client, order, &sets, &scratch, stop).await?;
            let verdict = carry_out(&mut run).await;
            let outcomes = run.finish().await;
            return verdict.map(|()| (self.preview(), outcomes));
        }
        let earlier = earlier_batches(client, &journal).await?;
        let goes_on = |batch: &BatchView| matches!(batch.status, Status::Translating | Status::Completed);
        if journal.request != request_hash(&sets, order)? || earlier.is_empty() || !earlier.iter().all(goes_on) {
            self.salvage(client, &earlier, &mut journal, &folder).await?;
            sets = self.sets(order);
            journal.request = request_hash(&sets, order)?;
            journal.attempt = getrandom::u64().map_err(|error| ErrorCode::Internal.error(error.to_string()))?;
        }
        let scratch = folder.join(journal.attempt.to_string());
        let mut run = self.start(client, order, &sets, &scratch, stop).await?;
        journal.batches = run.planned().map(|(batch, ..)| batch.id.clone()).collect();
        let translated = async {
            journal.save(&folder)?;
            carry_out(&mut run).await?;
            for (outcome, (_, set)) in run.outcomes().iter().zip(&sets) {
                self.collect(client, outcome, set).await?;
            }
            self.save_answers(&mut journal, &folder)
        };
        let translated = translated.await;
        let mut outcomes = run.finish().await;
        remove(&scratch);
        let is_under_way = outcomes.iter().any(|outcome| outcome.is_resumable);
        if translated.is_err() && !is_under_way && journal.results.is_empty() {
            remove(&folder);
        }
        translated?;
        // The sync lists each segment that failed, also when all of a batch did.
        for (outcome, (_, set)) in outcomes.iter_mut().zip(&sets) {
            let is_failed = |segment: &tolka_text::Segment| matches!(self.answers.get(&segment.id), Some(None));
            outcome.error.take_if(|_| set.segments.values().flatten().all(is_failed));
        }
        let report = self.write()?;
        if !is_under_way && report.errors.is_empty() && outcomes.iter().all(|outcome| outcome.error.is_none()) {
            remove(&folder);
        }
        Ok((report, outcomes))
    }

    /// What has no answer yet.
    fn sets(&self, order: &Order) -> Sets {
        let (config, mut sets) = (&self.repository.config, Sets::new());
        let plan = |rule: usize, is_forced: bool| {
            let own = config.rules[rule].plan.clone();
            PlanArguments { engine: order.engine.clone().or(own.engine), reuse: is_forced.then_some(false), ..own }
        };
        let mut positions = BTreeMap::new();
        for (pair, outcome) in self.surveys.iter().flat_map(|survey| survey.pairs.iter().zip(&survey.outcomes)) {
            for (segment, is_forced) in
                outcome.needs.iter().filter(|(segment, _)| !self.answers.contains_key(&segment.id))
            {
                let position = *positions.entry((pair.rule, is_forced)).or_insert_with(|| {
                    let plan = plan(pair.rule, *is_forced);
                    let as_json = |plan: &PlanArguments| serde_json::json!(plan);
                    sets.iter().position(|(other, _)| as_json(other) == as_json(&plan)).unwrap_or_else(|| {
                        sets.push((
                            plan,
                            SegmentSet { source_language: config.source.clone(), segments: BTreeMap::new() },
                        ));
                        sets.len() - 1
                    })
                });
                sets[position].1.segments.entry(pair.language.to_string()).or_default().push(segment.clone());
            }
        }
        sets
    }

    /// The sets travel as files in `scratch`, which is also where their results are delivered.
    async fn start<'c>(
        &self,
        client: &'c Client,
        order: &Order,
        sets: &Sets,
        scratch: &Path,
        stop: CancellationToken,
    ) -> Result<Run<'c>> {
        let name = self.repository.root.path.file_name().unwrap_or("repository".as_ref()).to_string_lossy();
        let mut files = Vec::new();
        for (index, (plan, set)) in sets.iter().enumerate() {
            let name = if sets.len() == 1 { name.to_string() } else { format!("{name} ({})", index + 1) };
            let path = scratch.join(SegmentSet::file_name(&name));
            write_all(&[(path.clone(), &set.to_bytes())], true)?;
            files.push((path.to_string_lossy().into_owned(), plan.clone()));
        }
        let request = Request {
            files,
            output: Some(scratch.join("").to_string_lossy().into_owned()),
            quality: order.quality,
            max_credits: order.max_credits,
            overwrite: true,
            dry_run: order.dry_run,
            save_batch: false,
        };
        let run = Run::plan(client, request, stop).await;
        remove(scratch);
        run
    }

    /// Takes what the batches of an earlier sync have finished, and ends them, since other things are wanted now.
    async fn salvage(
        &mut self,
        client: &Client,
        earlier: &[BatchView],
        journal: &mut Journal,
        folder: &Path,
    ) -> Result<()> {
        for batch in earlier {
            if batch.status == Status::Translating {
                client.call(CancelTranslation { batch_id: batch.id.clone() }).await?;
            }
            let answers = list_answers(client, &batch.id).await?;
            self.answers.extend(answers.into_iter().filter(|(_, answer)| answer.is_some()));
            self.save_answers(journal, folder)?;
            if client.remote.is_none() {
                client.service.erase_run(&client.session, &batch.id).await?;
            }
        }
        Ok(())
    }

    /// A batch that was stopped gives what it has. One that waits is left whole, so that the next sync finds it.
    async fn collect(&mut self, client: &Client, outcome: &FileOutcome, set: &SegmentSet) -> Result<()> {
        let delivered: Option<&PathBuf> = outcome.files.first().and_then(|file| file.path.as_ref());
        if let Some(path) = delivered {
            let bytes = fs::read(path).map_err(|error| file_error("read", path, &error))?;
            self.answers.extend(set.segments.values().flatten().map(|segment| (segment.id.clone(), None)));
            let results = serde_json::from_slice::<SegmentResults>(&bytes)?.into_values().flatten();
            self.answers.extend(results.map(|(id, result)| (id, Some(result))));
        } else if let Some(batch) = outcome.batch.as_ref().filter(|batch| batch.status.is_finished()) {
            self.answers.extend(list_answers(client, &batch.id).await?);
        }
        Ok(())
    }

    fn save_answers(&self, journal: &mut Journal, folder: &Path) -> Result<()> {
        journal.results = self.answers.iter().filter_map(|(id, result)| Some((id.clone(), result.clone()?))).collect();
        journal.save(folder)
    }
}

fn request_hash(sets: &Sets, order: &Order) -> Result<u64> {
    Ok(xxh3_64(&serde_json::to_vec(&(sets, order.quality))?))
}

/// Those of the journal's batches that still exist.
async fn earlier_batches(client: &Client, journal: &Journal) -> Result<Vec<BatchView>> {
    let mut batches = Vec::new();
    for id in &journal.batches {
        match client.call(GetBatch { batch_id: id.clone(), wait_seconds: None }).await {
            Err(error) if error.code == ErrorCode::NotFound => {}
            batch => batches.push(batch?),
        }
    }
    Ok(batches)
}

/// What a batch without a result file has translated, and what has failed.
async fn list_answers(client: &Client, batch_id: &str) -> Result<Answers> {
    let paging = Paging { limit: Some(100), cursor: None };
    let mut list = ListSegments { batch_id: batch_id.to_owned(), paging, ..ListSegments::default() };
    let mut answers = Answers::new();
    loop {
        let page = client.call(list.clone()).await?;
        for segment in page.data.into_iter().filter(|segment| segment.state != SegmentState::Pending) {
            let result = |text: String| SegmentResult {
                text: Content::from_wire(&text),
                origin: segment.origin.unwrap_or_default(),
                flagged: segment.state == SegmentState::Flagged,
                reviewed: segment.state == SegmentState::Reviewed,
                version: segment.version,
            };
            answers.insert(segment.id, segment.target.filter(|_| segment.state != SegmentState::Failed).map(result));
        }
        let Some(cursor) = page.next_cursor else { return Ok(answers) };
        list.paging.cursor = Some(cursor);
    }
}

fn remove(folder: &Path) {
    // What stays behind is removed by the next sync.
    let _ = fs::remove_dir_all(folder);
}
