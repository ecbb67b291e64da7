//! Brings jobs and strings up to date with the jobs' batches, which workers and the batch tools change on their own.
//!
//! A round remembers the state of its batch that it last copied from, in the same transaction as the copy. So a crash
//! loses nothing, and the copy is made by whoever next looks.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tolka_store::projects::{Claim, JobStatus, Project, Round, Slot, SlotFilter, StringState, Translation};
use tolka_store::{Batch, Status};

use super::documents::{Form, TranslationDocument};
use super::rounds::{segment_id, string_id};
use crate::documents::Analysis;
use crate::service::blocking;
use crate::{Call, Origin, Result, SegmentResults};

/// What a round's batch means for its strings.
struct Outcome {
    status: JobStatus,
    translations: Vec<Translation>,
    /// The strings that leave the round, by language.
    released: BTreeMap<String, Vec<String>>,
}

impl Call<'_> {
    /// The project, after its jobs have caught up with their batches.
    pub(super) async fn settled_project(&self, id: &str) -> Result<Project> {
        self.settle(Some(id), None).await?;
        self.project(id).await
    }

    /// Without a project, settles all that the caller sees.
    pub(super) async fn settle(&self, project_id: Option<&str>, except: Option<&str>) -> Result<()> {
        let rounds = self.store().await?.outdated_rounds(&self.session.caller, project_id).await?;
        for round in rounds.iter().filter(|round| except != Some(&round.batch_id)) {
            while !Box::pin(self.settle_round(&round.project_id, &round.batch_id)).await? {}
        }
        Ok(())
    }

    /// `false` if the project changed meanwhile.
    async fn settle_round(&self, project_id: &str, batch_id: &str) -> Result<bool> {
        let (store, caller) = (self.store().await?, &self.session.caller);
        let Some(project) = store.project(caller, project_id).await? else { return Ok(true) };
        let Some(round) = store.round(&project, batch_id).await? else { return Ok(true) };
        let (job, batch) = (self.job(&round.job_id).await?, store.batch(caller, batch_id).await?);
        let outcome = match &batch {
            Some(batch) if batch.approved_at.is_some() => {
                let results = self.service.segment_results(batch).await?;
                let slots = self.claimed_slots(&project, &job, batch_id).await?;
                let (round, batch) = (round.clone(), batch.clone());
                blocking(move || outcome(&round, &batch, job.review, slots, &results)).await?
            }
            batch => Outcome {
                status: status(round.status, batch.as_ref().map(|batch| batch.status), false),
                translations: Vec::new(),
                released: BTreeMap::new(),
            },
        };
        let Some(mut change) = self.change(&project).await? else { return Ok(false) };
        change.put_translations(&outcome.translations).await?;
        for (language, string_ids) in &outcome.released {
            change.drop_claims(&round, language, string_ids).await?;
        }
        change.see_batch(&round, outcome.status, batch.as_ref()).await?;
        change.sum_up_job(&round.job_id).await?;
        change.commit().await?;
        Ok(true)
    }

    /// Stops a job's batch and keeps its results, before the batch is deleted.
    pub(crate) async fn release_from_job(&self, batch: &Batch) -> Result<()> {
        let Some(project_id) = &batch.project else { return Ok(()) };
        self.store().await?.cancel(&self.session.caller, &batch.id).await?;
        self.settle(Some(project_id), None).await
    }

    /// Those of the segments of a finished batch that can no longer be corrected there, each with the reason.
    /// A correction would otherwise be lost, or replace a later job's translation unseen.
    pub(crate) async fn superseded(
        &self,
        batch: &Batch,
        language: &str,
        segment_ids: &BTreeSet<String>,
    ) -> Result<BTreeMap<String, String>> {
        let Some(project_id) = batch.project.as_deref().filter(|_| batch.status.is_finished()) else {
            return Ok(BTreeMap::new());
        };
        self.settle(Some(project_id), Some(&batch.id)).await?;
        let (store, project) = (self.store().await?, self.project(project_id).await?);
        let Some(round) = store.round(&project, &batch.id).await? else { return Ok(BTreeMap::new()) };
        let ids: Vec<_> = segment_ids.iter().map(|id| string_id(id).to_owned()).collect();
        let filter = SlotFilter { ids: Some(&ids), batch_id: Some(&batch.id), ..SlotFilter::default() };
        let slots = store.slots(&project, &[language.to_owned()], filter).await?;
        let slots: HashMap<_, _> = slots.iter().map(|slot| (slot.string_id.as_str(), slot)).collect();
        let reason = |id: &str| match slots.get(string_id(id)) {
            None => Some("This string is no longer part of the job. List the project's strings to find it.".to_owned()),
            Some(slot) if !is_current(slot) => {
                Some("This string's source has changed since. Translate it in a new job.".to_owned())
            }
            Some(slot) if holds(&round, slot) => None,
            Some(Slot { open_job: Some(job), .. }) if *job != round.job_id => {
                Some(format!("The job {job} has taken this string over. Correct it there."))
            }
            Some(slot) => Some(match slot.translation.as_ref().and_then(|translation| translation.batch_id.as_ref()) {
                Some(other) => format!("This string has a newer translation in the batch {other}. Correct it there."),
                None => {
                    "The project's file holds this translation now. Correct it there and add the file again.".into()
                }
            }),
        };
        Ok(segment_ids.iter().filter_map(|id| Some((id.clone(), reason(id)?))).collect())
    }
}

/// Whether the batch was given the source that the string has now.
fn is_current(slot: &Slot) -> bool {
    slot.claim.as_ref().is_some_and(|claim| claim.source_hash == slot.source_hash)
}

/// Whether the round may write the slot's translation: while it is open, and afterwards until another takes over.
fn holds(round: &Round, slot: &Slot) -> bool {
    let is_free = |translation: &Translation| {
        translation.batch_id.as_ref() == Some(&round.batch_id)
            || (slot.state() == StringState::Stale && is_current(slot))
    };
    let translation = slot.translation.as_ref();
    !translation.is_some_and(|translation| translation.in_file)
        && (round.status.is_open() || (slot.open_job.is_none() && translation.is_none_or(is_free)))
}

fn status(before: JobStatus, batch: Option<Status>, awaits_review: bool) -> JobStatus {
    match (batch, before) {
        (None, _) if !before.is_open() => before,
        (None | Some(Status::Cancelled), _) => JobStatus::Cancelled,
        (Some(Status::Completed), JobStatus::Completed | JobStatus::Cancelled) => before,
        (Some(Status::Completed), _) if awaits_review => JobStatus::InReview,
        (Some(Status::Completed), _) => JobStatus::Completed,
        (Some(Status::Failed), _) => JobStatus::Failed,
        (Some(Status::Translating), _) => JobStatus::Translating,
        (Some(_), _) => JobStatus::AwaitingAuthorization,
    }
}

fn outcome(round: &Round, batch: &Batch, review: bool, slots: Vec<Slot>, results: &SegmentResults) -> Result<Outcome> {
    let plan = serde_json::from_str::<Analysis>(&batch.plan)?.plan;
    let planned: Vec<_> = plan.iter().flat_map(|plan| &plan.languages).map(|language| language.target.tag()).collect();
    let (mut translations, mut lost, mut unplanned, mut is_reviewed) = (Vec::new(), Vec::new(), Vec::new(), true);
    for slot in &slots {
        let Some(claim) = &slot.claim else { continue };
        if !planned.contains(&slot.language.as_str()) {
            unplanned.push(slot);
        } else if !holds(round, slot) {
            lost.push(slot);
        } else {
            let translation = translation(batch, claim, results)?;
            is_reviewed &=
                !is_current(slot) || translation.as_ref().is_some_and(|new| new.state == StringState::Reviewed);
            translations.extend(translation.filter(|new| slot.translation.as_ref() != Some(new)));
        }
    }
    let status = status(round.status, Some(batch.status), review && !is_reviewed);
    // A stopped batch can be taken up again, but not for the strings that other jobs took meanwhile.
    let mut released = BTreeMap::<String, Vec<String>>::new();
    for slot in unplanned.into_iter().chain(lost.into_iter().filter(|_| status.is_open())) {
        released.entry(slot.language.clone()).or_default().push(slot.string_id.clone());
    }
    Ok(Outcome { status, translations, released })
}

/// `None` unless the batch has translated every form.
fn translation(batch: &Batch, claim: &Claim, results: &SegmentResults) -> Result<Option<Translation>> {
    let result = |index| results.get(&claim.language)?.get(&segment_id(claim, index));
    let Some(found) = (0..claim.forms.len()).map(result).collect::<Option<Vec<_>>>() else { return Ok(None) };
    let state = if found.iter().all(|result| result.reviewed) {
        StringState::Reviewed
    } else if found.iter().any(|result| result.flagged) {
        StringState::Flagged
    } else {
        StringState::Done
    };
    // One corrected form makes the string a person's work.
    let origin = found.iter().map(|result| result.origin).max_by_key(|origin| *origin == Origin::Person);
    let forms = claim.forms.iter().zip(found).map(|(name, result)| Form {
        name: name.clone(),
        text: result.text.clone(),
        labels: Vec::new(),
    });
    let document = TranslationDocument { origin: origin.unwrap_or_default(), forms: forms.collect() };
    let row = document.to_row(&claim.string_id, &claim.language, claim.source_hash)?;
    Ok(Some(Translation { state, batch_id: Some(batch.id.clone()), ..row }))
}
