//! Making a batch's files from its targets, at its end and again after corrections.

use std::collections::HashMap;

use tolka_formats::{Translation, Translations};
use tolka_store::{Batch, Caller, Status, new_id};
use tolka_text::add_new;

use crate::documents::{Analysis, ResultFile, Results, Target, Targets};
use crate::operations::no_such_batch;
use crate::plan::{PlanSettings, Source};
use crate::segment_set::collect_results;
use crate::service::blocking;
use crate::{Config, Output, Result, Service};

impl Service {
    /// Stores the files under `prefix`. The outer error is the store's, and the inner one the file's.
    pub(crate) async fn make_files(&self, batch: &Batch, prefix: &str) -> Result<Result<Results>> {
        let (source, chunks) = (self.source(batch).await?, self.store().await?.batch_targets(batch).await?);
        let blobs = self.blobs().for_batch(batch.attached);
        let (batch, config, prefix) = (batch.clone(), self.settings().config.clone(), prefix.to_owned());
        let (results, contents) = match blocking(move || merge(&batch, &source, chunks, &config, &prefix)).await {
            Ok(merged) => merged,
            Err(error) => return Ok(Err(error)),
        };
        for (file, bytes) in results.files.iter().zip(contents) {
            blobs.put(&file.key, bytes).await?;
        }
        Ok(Ok(results))
    }

    /// A batch whose files hold every correction so far. They are rebuilt here rather than with each correction, so
    /// that saving one stays quick in a large file.
    pub(crate) async fn batch_with_files(&self, caller: &Caller, id: &str) -> Result<Batch> {
        let store = self.store().await?;
        loop {
            let batch = store.batch(caller, id).await?.ok_or_else(|| no_such_batch(id))?;
            let Some(old) = batch.results.as_deref().filter(|_| batch.status == Status::Completed) else {
                return Ok(batch);
            };
            let old: Results = serde_json::from_str(old)?;
            if old.edits == batch.edits {
                return Ok(batch);
            }
            let prefix = format!("{id}/{}", new_id("files"));
            let new = Box::pin(self.make_files(&batch, &prefix)).await??;
            let more_failed = new.unwritten as i64 - old.unwritten as i64;
            let Some(batch) = store.replace_results(&batch, serde_json::to_string(&new)?, more_failed).await? else {
                self.blobs().delete_under(&prefix).await?;
                continue;
            };
            if let Some((old_prefix, _)) = old.files.first().and_then(|file| file.key.rsplit_once('/')) {
                self.blobs().delete_under(old_prefix).await?;
            }
            return Ok(batch);
        }
    }
}

/// The results, with the bytes of each file.
fn merge(
    batch: &Batch,
    source: &Source,
    documents: Vec<(String, String)>,
    config: &Config,
    prefix: &str,
) -> Result<(Results, Vec<Vec<u8>>)> {
    let (mut results, mut chunks) = (Results { edits: batch.edits, ..Results::default() }, Vec::new());
    for (language, document) in documents {
        let Targets { targets, models, notes, .. } = serde_json::from_str(&document)?;
        add_new(&mut results.models, models);
        add_new(&mut results.notes, notes);
        chunks.push((language, targets));
    }
    let outputs = serde_json::from_str::<Analysis>(&batch.plan)?.plan.map(|plan| plan.outputs).unwrap_or_default();
    let contents = if source.is_segment_set() {
        vec![serde_json::to_vec(&collect_results(chunks))?]
    } else {
        let options = serde_json::from_str::<PlanSettings>(&batch.settings)?.options(config);
        let by_language = translations(chunks);
        let merge_one = |Output { languages, .. }: &Output| {
            // A language with nothing missing has no chunk, and so leaves the file as it is.
            let targets: Vec<_> =
                languages.iter().filter_map(|language| Some((language, by_language.get(language.tag())?))).collect();
            let merged = tolka_formats::merge(source.file(), &targets, &options)?;
            for (kept, issue) in merged.kept.iter().filter_map(|kept| Some((kept, kept.issues.first()?))) {
                results.unwritten += 1;
                add_new(&mut results.notes, [format!("{} kept its source text: {}", kept.location, issue.message)]);
            }
            add_new(&mut results.notes, merged.warnings);
            Ok(merged.bytes)
        };
        outputs.iter().map(merge_one).collect::<Result<_>>()?
    };
    let files = outputs.into_iter().enumerate();
    results.files = files.map(|(number, output)| ResultFile { output, key: format!("{prefix}/{number}") }).collect();
    Ok((results, contents))
}

fn translations(chunks: Vec<(String, Vec<Target>)>) -> HashMap<String, Translations> {
    let mut by_language: HashMap<String, Translations> = HashMap::new();
    for (language, targets) in chunks {
        by_language.entry(language).or_default().extend(targets.into_iter().filter_map(|target| {
            let flagged = target.is_flagged();
            Some((target.id, Translation { content: target.text?, flagged }))
        }));
    }
    by_language
}
