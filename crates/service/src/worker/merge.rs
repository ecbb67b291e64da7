//! The last step of a batch: merging its targets into the source file.

use std::collections::HashMap;

use tolka_formats::{Limits, Translation, Translations};
use tolka_store::{Batch, Ending, Lease, Store};

use super::{MAX_ATTEMPTS, Worker};
use crate::documents::{Analysis, ResultFile, Results, Targets};
use crate::plan::{PlanSettings, Source};
use crate::service::blocking;
use crate::{Error, ErrorCode, Result};

/// The results, with the bytes of each file and the number of translations that could not be written.
type Merged = (Results, Vec<Vec<u8>>, u64);

impl Worker {
    pub(super) async fn merge(&self, store: &Store, lease: &Lease) -> Result<()> {
        // Each attempt writes under its own prefix, so a stalled one cannot replace the files of the one that counts.
        let prefix = format!("{}/{}", lease.batch.id, lease.token);
        let Some(ending) = self.holding(store, lease, self.make_files(store, lease, &prefix)).await? else {
            return Ok(self.service.blobs().delete_under(&prefix).await?);
        };
        if !store.end_batch(lease, ending?).await? {
            self.service.blobs().delete_under(&prefix).await?;
        }
        Ok(())
    }

    /// An error is the store's, and the task is tried again when its lease runs out.
    /// A file that cannot be merged ends the batch.
    async fn make_files(&self, store: &Store, lease: &Lease, prefix: &str) -> Result<Ending> {
        let refunded = |error: Error| Ok(Ending::Refunded { error: serde_json::to_string(&error)? });
        let counts = lease.batch.counts;
        if counts.failed > 0 && counts.translated + counts.reused == 0 {
            let message = "No segment could be translated. Look at the failed segments, or try another engine.";
            return refunded(ErrorCode::EngineUnavailable.error(message));
        }
        if lease.attempt > MAX_ATTEMPTS {
            let message = "The result could not be stored, however often it was tried. Check the disk and try again.";
            return refunded(ErrorCode::Internal.error(message));
        }
        let (source, chunks) = (self.service.source(&lease.batch).await?, store.leased_targets(lease).await?);
        let (batch, limits, prefix) =
            (lease.batch.clone(), self.service.settings().config.limits.clone(), prefix.to_owned());
        let (results, contents, kept) = match blocking(move || merge(&batch, &source, chunks, &limits, &prefix)).await {
            Ok(merged) => merged,
            Err(error) => return refunded(error),
        };
        for (file, bytes) in results.files.iter().zip(contents) {
            self.service.blobs().put(&file.key, bytes).await?;
        }
        Ok(Ending::Completed { results: serde_json::to_string(&results)?, kept })
    }
}

fn merge(
    batch: &Batch,
    source: &Source,
    chunks: Vec<(String, String)>,
    limits: &Limits,
    prefix: &str,
) -> Result<Merged> {
    let (mut results, mut contents, mut unwritten) = (Results::default(), Vec::new(), 0);
    let mut by_language: HashMap<String, Translations> = HashMap::new();
    for (language, targets) in chunks {
        let Targets { targets, models, notes } = serde_json::from_str(&targets)?;
        let translated = targets.into_iter().filter_map(|target| {
            Some((target.id, Translation { content: target.text?, flagged: !target.issues.is_empty() }))
        });
        by_language.entry(language).or_default().extend(translated);
        add_new(&mut results.models, models);
        add_new(&mut results.notes, notes);
    }
    let options = serde_json::from_str::<PlanSettings>(&batch.settings)?.options(limits);
    let plan = serde_json::from_str::<Analysis>(&batch.plan)?.plan;
    for (number, output) in plan.into_iter().flat_map(|plan| plan.outputs).enumerate() {
        // A language with nothing missing has no chunk, and so leaves the file as it is.
        let languages = output.languages.iter();
        let targets: Vec<_> =
            languages.filter_map(|language| Some((language, by_language.get(language.tag())?))).collect();
        let merged = tolka_formats::merge(source.file(), &targets, &options)?;
        for (kept, issue) in merged.kept.iter().filter_map(|kept| Some((kept, kept.issues.first()?))) {
            unwritten += 1;
            add_new(&mut results.notes, [format!("{} kept its source text: {}", kept.location, issue.message)]);
        }
        add_new(&mut results.notes, merged.warnings);
        contents.push(merged.bytes);
        results.files.push(ResultFile { output, key: format!("{prefix}/{number}") });
    }
    Ok((results, contents, unwritten))
}

/// Keeps the list short enough for a tool result.
fn add_new(list: &mut Vec<String>, items: impl IntoIterator<Item = String>) {
    for item in items {
        if list.len() < 100 && !list.contains(&item) {
            list.push(item);
        }
    }
}
