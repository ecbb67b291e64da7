//! Makes and changes the batches of a job.
//!
//! The batch is planned first and the strings are claimed after, so a plan that fails changes nothing. If the project
//! changed in between, the batch is put back as the claims have it.

use std::collections::{BTreeMap, HashMap};

use tolka_formats::{Options, Select};
use tolka_store::projects::{Claim, Job, Project, Slot, SlotFilter};
use tolka_store::{Batch, Status};
use tolka_text::{Language, Segment};

use super::messages;
use crate::operations::CancelTranslation;
use crate::plan::{PlanSettings, Source};
use crate::service::blocking;
use crate::{Call, ErrorCode, Operation, PlanArguments, Result, SegmentSet};

/// The contents of a round.
pub(super) struct Draft {
    pub set: SegmentSet,
    pub claims: Vec<Claim>,
}

/// The id in the batch of one of a string's forms.
pub(super) fn segment_id(claim: &Claim, index: usize) -> String {
    if claim.forms.len() == 1 { claim.string_id.clone() } else { format!("{}.{}", claim.string_id, index + 1) }
}

pub(super) fn string_id(segment_id: &str) -> &str {
    segment_id.split_once('.').map_or(segment_id, |(string_id, _)| string_id)
}

impl Draft {
    fn add(&mut self, source: &Source, tag: &str, options: &Options, slots: &[Slot], is_labelled: bool) -> Result<()> {
        let by_anchor: HashMap<_, _> = slots.iter().map(|slot| (&slot.anchor, slot)).collect();
        for message in messages::read(source, &Language::parse(tag)?, options)?.0 {
            let Some(slot) = by_anchor.get(&message.anchor) else { continue };
            let (forms, segments): (Vec<_>, Vec<_>) = message.forms.into_iter().unzip();
            let (string_id, source_hash) = (slot.string_id.clone(), slot.source_hash);
            let claim = Claim { string_id, language: tag.to_owned(), source_hash, forms };
            let segments = segments.into_iter().enumerate().map(|(index, segment)| Segment {
                id: segment_id(&claim, index),
                location: if is_labelled { format!("{}: {}", source.name, segment.location) } else { segment.location },
                ..segment
            });
            self.set.segments.entry(tag.to_owned()).or_default().extend(segments);
            self.claims.push(claim);
        }
        Ok(())
    }
}

impl Call<'_> {
    pub(super) async fn claimed_slots(&self, project: &Project, job: &Job, batch_id: &str) -> Result<Vec<Slot>> {
        let filter = SlotFilter { batch_id: Some(batch_id), ..SlotFilter::default() };
        Ok(self.store().await?.slots(project, &job.target_languages, filter).await?)
    }

    /// Reads the segments of the slots from the files, as far as `select` admits them.
    pub(super) async fn draft(&self, project: &Project, slots: Vec<Slot>, select: Select) -> Result<Draft> {
        let mut by_file = HashMap::<String, BTreeMap<String, Vec<Slot>>>::new();
        for slot in slots {
            by_file.entry(slot.file_id.clone()).or_default().entry(slot.language.clone()).or_default().push(slot);
        }
        let set = SegmentSet { source_language: Language::parse(&project.source_language)?, segments: BTreeMap::new() };
        let (mut draft, files) = (Draft { set, claims: Vec::new() }, self.store().await?.project_files(project).await?);
        let is_labelled = files.len() > 1;
        for file in files {
            let Some(by_language) = by_file.remove(&file.id) else { continue };
            let source = self.service.project_source(&file).await?;
            let options = Options { select: select.clone(), ..self.service.project_options(project)? };
            draft = blocking(move || {
                by_language
                    .iter()
                    .try_for_each(|(tag, slots)| draft.add(&source, tag, &options, slots, is_labelled))?;
                Ok(draft)
            })
            .await?;
        }
        Ok(draft)
    }

    /// Gives a job another batch. A new job comes with its assignees. `false` if the project changed meanwhile.
    pub(super) async fn open_round(
        &self,
        project: &Project,
        job: &Job,
        assignees: Option<&[String]>,
        Draft { set, claims }: Draft,
        plan: PlanArguments,
    ) -> Result<bool> {
        let batch = self.create_job_batch(&job.name, &set, &project.id, plan).await?;
        let Some(mut change) = self.change(project).await? else {
            return self.service.erase_run(self.session, &batch.id).await.map(|()| false);
        };
        match assignees {
            Some(assignees) => change.create_job(job, assignees).await?,
            None => change.edit_job(job, &Default::default()).await?,
        }
        change.add_round(job, &batch).await?;
        change.set_claims(&batch.id, &claims).await?;
        change.sum_up_job(&job.id).await?;
        change.commit().await?;
        Ok(true)
    }

    /// Gives an unauthorized batch these strings instead of its own. `false` if something changed meanwhile.
    pub(super) async fn refill_round(
        &self,
        project: &Project,
        job: &Job,
        batch: &Batch,
        slots: Vec<Slot>,
    ) -> Result<bool> {
        if self.try_refill(project, job, batch, slots).await? {
            return Ok(true);
        }
        self.refresh_round(&project.id, &batch.id).await.map(|()| false)
    }

    async fn try_refill(&self, project: &Project, job: &Job, batch: &Batch, slots: Vec<Slot>) -> Result<bool> {
        let Draft { set, claims } = self.draft(project, slots, Select::default()).await?;
        if claims.is_empty() {
            CancelTranslation { batch_id: batch.id.clone() }.run(self.step()).await?;
        } else {
            match self.replace_segments(batch, &set).await {
                Err(error) if error.code == ErrorCode::PlanChanged => return Ok(false),
                outcome => outcome?,
            };
        }
        let Some(mut change) = self.change(project).await? else { return Ok(false) };
        change.edit_job(job, &Default::default()).await?;
        change.set_claims(&batch.id, &claims).await?;
        change.sum_up_job(&job.id).await?;
        change.commit().await?;
        Ok(true)
    }

    /// Plans those of the batches that are not yet authorized anew, after a file changed. Gives a note for each that
    /// cannot be, since the file is in place by then.
    pub(super) async fn refresh_rounds(&self, project_id: &str, batch_ids: Vec<String>) -> Vec<String> {
        let mut notes = Vec::new();
        for batch_id in batch_ids {
            if let Err(error) = self.refresh_round(project_id, &batch_id).await {
                notes.push(format!("The batch {batch_id} still has the old strings. {error}"));
            }
        }
        notes
    }

    async fn refresh_round(&self, project_id: &str, batch_id: &str) -> Result<()> {
        loop {
            let project = self.settled_project(project_id).await?;
            let round = self.store().await?.round(&project, batch_id).await?;
            let Some((round, batch)) = round.zip(self.unauthorized_batch(batch_id).await?) else { return Ok(()) };
            let job = self.job(&round.job_id).await?;
            if self.try_refill(&project, &job, &batch, self.claimed_slots(&project, &job, batch_id).await?).await? {
                return Ok(());
            }
        }
    }

    /// The batch, if its strings can still change.
    pub(super) async fn unauthorized_batch(&self, batch_id: &str) -> Result<Option<Batch>> {
        let batch = self.store().await?.batch(&self.session.caller, batch_id).await?;
        Ok(batch.filter(|batch| batch.status == Status::AwaitingApproval && batch.approved_at.is_none()))
    }
}

/// The arguments that plan other strings as this batch was planned.
pub(super) fn arguments_of(batch: &Batch) -> Result<PlanArguments> {
    let PlanSettings { asked, engine, glossaries, style_guide, remember, reuse, .. } =
        serde_json::from_str(&batch.settings)?;
    Ok(PlanArguments {
        engine,
        keep: Some(asked.keep),
        glossaries: Some(glossaries),
        style_guide,
        custom_instructions: Some(asked.guidance.join(" ")),
        remember,
        reuse,
        ..PlanArguments::default()
    })
}
