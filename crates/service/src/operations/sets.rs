//! Batches whose source is a set of chosen segments.

use std::sync::Arc;

use tolka_store::{Batch, NewBatch, new_id};

use super::create::{changed_meanwhile, store_batch};
use crate::documents::source_key;
use crate::plan::{self, PlanSettings, Source};
use crate::{Call, PlanArguments, Result, SegmentSet};

impl Call<'_> {
    /// `batch` gives all but the id and the name.
    pub(super) async fn create_batch_of(
        &self,
        name: &str,
        set: &SegmentSet,
        batch: NewBatch,
        arguments: PlanArguments,
    ) -> Result<Option<Batch>> {
        let source = Source { name: SegmentSet::file_name(name), bytes: Arc::new(set.to_bytes()) };
        let set_folder = batch.project.is_some().then(|| new_id("set"));
        let settings = PlanSettings { set_folder, ..PlanSettings::default() };
        let planned = plan::make(self, source.clone(), settings, arguments, None).await?;
        store_batch(self, NewBatch { id: new_id("bat"), file_name: source.name.clone(), ..batch }, planned, source)
            .await
    }

    pub(super) async fn create_job_batch(
        &self,
        name: &str,
        set: &SegmentSet,
        project_id: &str,
        arguments: PlanArguments,
    ) -> Result<Batch> {
        let batch = NewBatch { project: Some(project_id.to_owned()), ..NewBatch::default() };
        self.create_batch_of(name, set, batch, arguments).await?.ok_or_else(changed_meanwhile)
    }

    /// Gives a job's batch that was never approved another set, and plans it again. The new set is stored before
    /// the plan names it, and the old one is deleted after, so the plan and its source always belong together.
    pub(super) async fn replace_segments(&self, batch: &Batch, set: &SegmentSet) -> Result<Batch> {
        let source = Source { name: batch.file_name.clone(), bytes: Arc::new(set.to_bytes()) };
        let mut settings: PlanSettings = serde_json::from_str(&batch.settings)?;
        let old = settings.source_prefix(&batch.id);
        settings.set_folder = Some(new_id("set"));
        settings.asked.targets.clear();
        let (new, blobs) = (settings.source_prefix(&batch.id), self.service.blobs());
        let planned = plan::make(self, source.clone(), settings, PlanArguments::default(), None).await?;
        blobs.put(&source_key(&new), source).await?;
        let replanned = self.store().await?.replan_batch(&self.session.caller, batch, planned).await?;
        blobs.delete_under(if replanned.is_some() { &old } else { &new }).await?;
        replanned.ok_or_else(changed_meanwhile)
    }
}
