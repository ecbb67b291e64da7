//! Creating, changing, authorizing and cancelling jobs.

use std::collections::HashSet;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_engines::Quality;
use tolka_formats::Select;
use tolka_store::projects::{Job, JobEdit, JobStatus, Slot, SlotFilter};
use tolka_store::{Scope, new_id, now};

use super::choice::{self, Choice};
use super::job_view::current_round;
use super::rounds::arguments_of;
use super::strings::read_tags;
use super::{JobView, TOOLSET};
use crate::operations::access::WITHOUT_MCP;
use crate::operations::{ApproveTranslation, check_label};
use crate::{Call, Confirmation, Effect, ErrorCode, Operation, PlanArguments, Result, Spec, Surface};

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CreateJob {
    pub project_id: String,
    pub name: String,
    pub string_ids: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
    /// As in 2027-03-01.
    pub due_date: Option<String>,
    /// Emails.
    pub assignees: Option<Vec<String>>,
    /// A person must accept every segment.
    pub review: Option<bool>,
    /// Also replace translations, even people's.
    pub retranslate: Option<bool>,
    #[serde(flatten)]
    pub plan: PlanArguments,
}

impl Operation for CreateJob {
    type Output = JobView;

    const SPEC: Spec = Spec {
        name: "create_job",
        title: "Create a job",
        description: "Plan the translation of a project's strings: those in `string_ids` or with one of `tags`, else \
            all that are pending or stale. A string is in one open job for each language. Nothing is spent until \
            authorize_job.",
        toolset: TOOLSET,
        scope: Scope::ProjectsWrite,
        effect: Effect::Changes,
        idempotent: false,
        surfaces: Surface::ALL,
    };

    async fn run(mut self, call: Call<'_>) -> Result<JobView> {
        check_label("name", &self.name)?;
        let (store, tags) = (call.store().await?, read_tags("tags", self.tags)?);
        let (due_date, select) = (read_due_date(self.due_date)?.flatten(), self.plan.select.take().unwrap_or_default());
        let assignees = call.user_ids(&self.assignees.unwrap_or_default()).await?;
        loop {
            let project = call.settled_project(&self.project_id).await?;
            let languages = choice::languages(&project, &self.plan)?;
            let mut choice = Choice::new(self.retranslate.unwrap_or(false));
            if let Some(ids) = &self.string_ids {
                call.check_string_ids(&project, ids).await?;
                let named = SlotFilter { ids: Some(ids), ..SlotFilter::default() };
                choice.offer(store.slots(&project, &languages, named).await?, true)?;
            }
            if tags.is_some() || self.string_ids.is_none() {
                let tagged = SlotFilter { tags: tags.as_deref(), ..SlotFilter::default() };
                choice.offer(store.slots(&project, &languages, tagged).await?, false)?;
            }
            let draft = call.draft(&project, std::mem::take(&mut choice.slots), select.clone()).await?;
            if draft.claims.is_empty() {
                return Err(choice.refusal());
            }
            let job = Job {
                id: new_id("job"),
                project_id: project.id.clone(),
                name: self.name.clone(),
                target_languages: languages,
                review: self.review.unwrap_or(false),
                due_date: due_date.clone(),
                status: JobStatus::AwaitingAuthorization,
                string_count: 0,
                created_by: call.session.caller.actor.clone(),
                created_at: now(),
            };
            let target_languages = Some(draft.set.segments.keys().cloned().collect());
            // The memory would only give back the translations that are to be replaced.
            let reuse = self.plan.reuse.or(self.retranslate.map(|is_asked| !is_asked));
            let plan = PlanArguments { target_languages, reuse, ..self.plan.clone() };
            if call.open_round(&project, &job, Some(&assignees), draft, plan).await? {
                return call.changed_job(&job.id, choice.notes()).await;
            }
        }
    }
}

impl Call<'_> {
    async fn changed_job(&self, id: &str, mut notes: Vec<String>) -> Result<JobView> {
        let job = self.show_job(id).await?;
        let members = self.store().await?.project_members(&self.project(&job.project_id).await?).await?;
        for outsider in job.assignees.iter().filter(|assignee| !members.contains(assignee)) {
            notes.push(format!("{outsider} is not a member of the project, so sees this job only as an owner."));
        }
        Ok(JobView { notes, ..job })
    }
}

/// An empty text means no date. A time stands for its day in UTC.
fn read_due_date(text: Option<String>) -> Result<Option<Option<String>>> {
    let Some(text) = text.as_deref().map(str::trim) else { return Ok(None) };
    if text.is_empty() {
        return Ok(Some(None));
    }
    let date = text.parse::<Timestamp>().map(|time| Offset::UTC.to_datetime(time).date()).or_else(|_| text.parse());
    let date = date.ok().filter(|date: &Date| date.year() > 0).ok_or_else(|| {
        ErrorCode::InvalidArgument.error(format!("\"{text}\" is not a date. Write `due_date` as in 2027-03-01."))
    })?;
    Ok(Some(Some(date.to_string())))
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct UpdateJob {
    pub job_id: String,
    pub name: Option<String>,
    /// Empty for none.
    pub due_date: Option<String>,
    /// All of them.
    pub assignees: Option<Vec<String>>,
    pub remove_string_ids: Option<Vec<String>>,
}

impl Operation for UpdateJob {
    type Output = JobView;

    const SPEC: Spec = Spec {
        name: "update_job",
        title: "Change a job",
        description: "Change a job, or take out strings that are not being translated.",
        toolset: TOOLSET,
        scope: Scope::ProjectsWrite,
        effect: Effect::Changes,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<JobView> {
        let job = call.job(&self.job_id).await?;
        self.name.iter().try_for_each(|name| check_label("name", name))?;
        let mut edit = JobEdit { name: self.name, due_date: read_due_date(self.due_date)?, assignees: None };
        if let Some(emails) = &self.assignees {
            edit.assignees = Some(call.user_ids(emails).await?);
        }
        if let Some(ids) = self.remove_string_ids {
            while !call.remove_strings(&job.id, &ids).await? {}
        }
        let mut change = call.change_now(&job.project_id).await?;
        change.edit_job(&job, &edit).await?;
        change.commit().await?;
        call.changed_job(&job.id, Vec::new()).await
    }
}

impl Call<'_> {
    /// Takes the strings out of one round. `true` once they are in none.
    async fn remove_strings(&self, job_id: &str, ids: &[String]) -> Result<bool> {
        let (store, (project, job, rounds)) = (self.store().await?, self.settled_job(job_id).await?);
        self.check_string_ids(&project, ids).await?;
        let mut concerned = None;
        for round in rounds {
            let filter = SlotFilter { ids: Some(ids), batch_id: Some(&round.batch_id), ..SlotFilter::default() };
            let Some(slot) = store.slots(&project, &job.target_languages, filter).await?.pop() else { continue };
            if round.status == JobStatus::Translating {
                return Err(ErrorCode::InvalidState.error(format!(
                    "The string {} is authorized and being translated. Wait for the batch {}, or cancel it.",
                    slot.string_id, round.batch_id
                )));
            }
            concerned = Some(round);
        }
        let Some(round) = concerned else { return Ok(true) };
        if let Some(batch) = self.unauthorized_batch(&round.batch_id).await? {
            let removed: HashSet<_> = ids.iter().collect();
            let mut slots = self.claimed_slots(&project, &job, &batch.id).await?;
            slots.retain(|slot| !removed.contains(&slot.string_id));
            self.refill_round(&project, &job, &batch, slots).await?;
        } else if let Some(mut change) = self.change(&project).await? {
            for language in &job.target_languages {
                change.drop_claims(&round, language, ids).await?;
            }
            change.unsee_batches(&[round]).await?;
            change.commit().await?;
        }
        Ok(false)
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AddStringsToJob {
    pub job_id: String,
    pub string_ids: Vec<String>,
}

impl Operation for AddStringsToJob {
    type Output = JobView;

    const SPEC: Spec = Spec {
        name: "add_strings_to_job",
        title: "Add strings to a job",
        description: "Add strings to a job. If it is already authorized, they wait for a new authorization.",
        toolset: TOOLSET,
        scope: Scope::ProjectsWrite,
        effect: Effect::Changes,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<JobView> {
        let store = call.store().await?;
        loop {
            let (project, job, rounds) = call.settled_job(&self.job_id).await?;
            call.check_string_ids(&project, &self.string_ids).await?;
            let current = store.batch(&call.session.caller, &current_round(&job, &rounds)?.batch_id).await?;
            let Some(current) = current.filter(|_| job.status != JobStatus::Cancelled) else {
                return Err(
                    ErrorCode::InvalidState.error("This job's batch was cancelled or deleted. Create a new job.")
                );
            };
            let is_own = |slot: &Slot| {
                let translation = slot.translation.as_ref().filter(|own| own.source_hash == slot.source_hash);
                let batch_id = translation.and_then(|translation| translation.batch_id.as_ref());
                slot.open_job.as_ref() == Some(&job.id) || rounds.iter().any(|round| Some(&round.batch_id) == batch_id)
            };
            let named = SlotFilter { ids: Some(&self.string_ids), ..SlotFilter::default() };
            let (mut slots, mut choice) =
                (store.slots(&project, &job.target_languages, named).await?, Choice::default());
            slots.retain(|slot| !is_own(slot));
            choice.offer(slots, true)?;
            let mut slots = std::mem::take(&mut choice.slots);
            let is_added = if slots.is_empty() {
                true
            } else if let Some(batch) = call.unauthorized_batch(&current.id).await? {
                slots.extend(call.claimed_slots(&project, &job, &batch.id).await?);
                call.refill_round(&project, &job, &batch, slots).await?
            } else {
                let draft = call.draft(&project, slots, Select::default()).await?;
                draft.claims.is_empty() || call.open_round(&project, &job, None, draft, arguments_of(&current)?).await?
            };
            if is_added {
                return call.changed_job(&job.id, choice.notes()).await;
            }
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AuthorizeJob {
    pub job_id: String,
    pub expected_plan_revision: u64,
    pub quality: Option<Quality>,
    pub max_credits: Option<u64>,
}

impl Operation for AuthorizeJob {
    type Output = JobView;

    const SPEC: Spec = Spec {
        name: "authorize_job",
        title: "Authorize a job",
        description: "Start a job, as approve_translation starts a batch. Read `not_included` first, and authorize \
            only a plan and price that the user accepted.",
        toolset: TOOLSET,
        scope: Scope::BatchesApprove,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn confirmation(&self, call: Call<'_>) -> Result<Option<Confirmation>> {
        self.approval(&call).await?.confirmation(call.step()).await
    }

    async fn run(self, call: Call<'_>) -> Result<JobView> {
        self.approval(&call).await?.run(call.step()).await?;
        call.show_job(&self.job_id).await
    }
}

impl AuthorizeJob {
    async fn approval(&self, call: &Call<'_>) -> Result<ApproveTranslation> {
        let Self { ref job_id, expected_plan_revision, quality, max_credits } = *self;
        let job = call.show_job(job_id).await?;
        if job.status == JobStatus::Cancelled {
            return Err(ErrorCode::InvalidState.error("This job was cancelled. Create a new one."));
        }
        if job.plan_revision != expected_plan_revision {
            return Err(ErrorCode::PlanChanged.error(format!(
                "The plan is at revision {}, not {expected_plan_revision}. Read it with get_job, and authorize it if \
                 the user accepts it.",
                job.plan_revision
            )));
        }
        Ok(ApproveTranslation { batch_id: job.batch_id, expected_plan_revision, quality, max_credits })
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CancelJob {
    pub job_id: String,
}

impl Operation for CancelJob {
    type Output = JobView;

    const SPEC: Spec = Spec {
        name: "cancel_job",
        title: "Cancel a job",
        description: "Cancel all of a job's batches and end its review. What is translated stays.",
        toolset: TOOLSET,
        scope: Scope::BatchesWrite,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: WITHOUT_MCP,
    };

    async fn run(self, call: Call<'_>) -> Result<JobView> {
        let store = call.store().await?;
        let (_, job, rounds) = call.settled_job(&self.job_id).await?;
        if matches!(job.status, JobStatus::Completed | JobStatus::Failed) {
            let message = format!("This job has already {}, so nothing was cancelled.", job.status.name());
            return Err(ErrorCode::InvalidState.error(message));
        }
        for round in rounds {
            store.cancel(&call.session.caller, &round.batch_id).await?;
        }
        call.service.announce_change();
        call.settled_project(&job.project_id).await?;
        let mut change = call.change_now(&job.project_id).await?;
        change.end_reviews(&job).await?;
        change.edit_job(&job, &JobEdit::default()).await?;
        change.sum_up_job(&job.id).await?;
        change.commit().await?;
        call.show_job(&job.id).await
    }
}
