//! Reading and listing jobs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::projects::{Job, JobFilter, JobStatus, Project, Round};
use tolka_store::{Scope, Status, now};

use super::TOOLSET;
use crate::operations::page::invalid_cursor;
use crate::operations::{Page, Paging};
use crate::view::show_time;
use crate::{BatchView, Call, Effect, Error, ErrorCode, Operation, Plan, Result, Service, Session, Spec, Surface};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct JobView {
    pub id: String,
    pub project_id: String,
    pub name: String,
    pub status: JobStatus,
    pub next_action: String,
    pub due_date: Option<String>,
    pub overdue: bool,
    pub assignees: Vec<String>,
    pub review: bool,
    pub strings: u64,
    pub target_languages: Vec<String>,
    /// The batch that needs attention first, which the plan and its revision belong to.
    pub batch_id: String,
    /// One for each authorization, oldest first.
    pub batches: Vec<JobBatch>,
    pub plan: Option<Plan>,
    pub plan_revision: u64,
    pub progress: JobProgress,
    pub credits_charged: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    pub created_by: String,
    pub authorized_by: Option<String>,
    pub created_at: String,
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct JobBatch {
    pub id: String,
    pub status: Status,
}

/// In segments, over all the job's batches.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct JobProgress {
    pub percent: u64,
    pub segments: u64,
    pub translated: u64,
    pub reviewed: u64,
    pub flagged: u64,
    pub failed: u64,
}

impl Call<'_> {
    /// As it was last settled.
    pub(super) async fn job(&self, id: &str) -> Result<Job> {
        let filter = JobFilter { id: Some(id.to_owned()), ..JobFilter::default() };
        self.store().await?.jobs(&self.session.caller, filter, 1).await?.pop().ok_or_else(|| {
            ErrorCode::NotFound.error(format!("There is no job \"{id}\". List the jobs to find its id."))
        })
    }

    pub(super) async fn settled_job(&self, id: &str) -> Result<(Project, Job, Vec<Round>)> {
        let project = self.settled_project(&self.job(id).await?.project_id).await?;
        let job = self.job(id).await?;
        let rounds = self.store().await?.rounds(&job).await?;
        Ok((project, job, rounds))
    }

    pub(super) async fn show_job(&self, id: &str) -> Result<JobView> {
        let (_, job, rounds) = self.settled_job(id).await?;
        self.job_view(job, &rounds).await
    }

    async fn job_view(&self, job: Job, rounds: &[Round]) -> Result<JobView> {
        let (store, current, mut batches) = (self.store().await?, current_round(&job, rounds)?, Vec::new());
        for round in rounds.iter().filter(|round| round.has_strings || round.batch_id == current.batch_id) {
            batches.extend(store.batch(&self.session.caller, &round.batch_id).await?.map(BatchView::new).transpose()?);
        }
        let batch = batches.iter().find(|batch| batch.id == current.batch_id);
        let plan_revision = batch.map_or(current.plan_revision, |batch| batch.plan_revision);
        Ok(JobView {
            next_action: next_action(job.status, plan_revision, batch),
            overdue: job.status.is_open() && job.due_date.as_ref().is_some_and(|date| *date < today()),
            assignees: store.job_assignees(&job).await?,
            batch_id: current.batch_id.clone(),
            batches: batches.iter().map(|batch| JobBatch { id: batch.id.clone(), status: batch.status }).collect(),
            plan: batch.and_then(|batch| batch.plan.clone()),
            plan_revision,
            progress: progress(job.status, &batches),
            credits_charged: batches.iter().map(|batch| batch.credits_charged).sum(),
            notes: Vec::new(),
            authorized_by: batch.and_then(|batch| batch.approved_by.clone()),
            error: batch.and_then(|batch| batch.error.clone()),
            id: job.id,
            project_id: job.project_id,
            name: job.name,
            status: job.status,
            due_date: job.due_date,
            review: job.review,
            strings: job.string_count,
            target_languages: job.target_languages,
            created_by: job.created_by,
            created_at: show_time(job.created_at),
        })
    }
}

/// The round that gives the job its status.
pub(super) fn current_round<'a>(job: &Job, rounds: &'a [Round]) -> Result<&'a Round> {
    let current = rounds.iter().max_by_key(|round| (round.status == job.status, round.has_strings));
    current.ok_or_else(|| ErrorCode::NotFound.error("This job was deleted with its project."))
}

/// A job is due at the end of its day, in UTC.
fn today() -> String {
    show_time(now())[.."2027-03-01".len()].to_owned()
}

fn next_action(status: JobStatus, plan_revision: u64, batch: Option<&BatchView>) -> String {
    match status {
        JobStatus::AwaitingAuthorization => format!(
            "Show the user the plan, its price and `not_included`. If they accept, call authorize_job with \
             expected_plan_revision {plan_revision}."
        ),
        JobStatus::Translating | JobStatus::Failed if let Some(batch) = batch => {
            format!("For the batch {}: {}", batch.id, batch.next_action)
        }
        JobStatus::InReview => "A person must accept every segment of the batch: in the web app, or through \
            list_segments and submit_translations with `accept`."
            .into(),
        JobStatus::Completed => "Call get_project_file.".into(),
        _ => "None. To start again, create a new job.".into(),
    }
}

fn progress(status: JobStatus, batches: &[BatchView]) -> JobProgress {
    let (mut progress, mut weighted) = (JobProgress::default(), 0);
    for BatchView { plan, report, progress: own, .. } in batches {
        let segments = plan.as_ref().map_or(0, |plan| plan.totals.segments);
        weighted += segments * own.percent;
        progress.segments += segments;
        progress.translated += report.translated + report.reused;
        progress.reviewed += report.reviewed;
        progress.flagged += report.flagged;
        progress.failed += report.failed;
    }
    let percent = if status == JobStatus::Completed { 100 } else { weighted / progress.segments.max(1) };
    JobProgress { percent, ..progress }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetJob {
    pub job_id: String,
}

impl Operation for GetJob {
    type Output = JobView;

    const SPEC: Spec = Spec {
        name: "get_job",
        title: "Get a job",
        description: "Show a job's status, plan and progress. The batch tools wait for, review and cancel its `batch_id`.",
        toolset: TOOLSET,
        scope: Scope::ProjectsRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<JobView> {
        call.show_job(&self.job_id).await
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListJobs {
    pub project_id: Option<String>,
    pub status: Option<JobStatus>,
    pub assignee: Option<String>,
    pub overdue: Option<bool>,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ListJobs {
    type Output = Page<JobView>;

    const SPEC: Spec = Spec {
        name: "list_jobs",
        title: "List jobs",
        description: "List jobs, newest first, without their plans.",
        toolset: TOOLSET,
        scope: Scope::ProjectsRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<JobView>> {
        let Self { project_id, status, assignee, overdue, paging } = self;
        if paging.cursor.as_ref().is_some_and(|cursor| !cursor.starts_with("job_")) {
            return Err(invalid_cursor());
        }
        match &project_id {
            Some(id) => call.settled_project(id).await.map(drop)?,
            None => call.settle(None, None).await?,
        }
        let filter = JobFilter {
            id: None,
            project_id,
            status,
            assignee: call.user_ids(assignee.as_slice()).await?.pop(),
            overdue: overdue.map(|is_overdue| (is_overdue, today())),
            older_than: paging.cursor.clone(),
        };
        let (store, mut items) = (call.store().await?, Vec::new());
        for job in store.jobs(&call.session.caller, filter, paging.wanted() as u64).await? {
            let (id, rounds) = (job.id.clone(), store.rounds(&job).await?);
            items.push((JobView { plan: None, ..call.job_view(job, &rounds).await? }, id));
        }
        Ok(paging.page(items))
    }
}

impl Service {
    /// The id of the job that a batch is part of.
    pub async fn job_of_batch(&self, session: &Session, batch_id: &str) -> Result<Option<String>> {
        GetJob::SPEC.admit(session)?;
        let call = Call { service: self, session };
        let Some(project_id) = call.batch(batch_id).await?.project else { return Ok(None) };
        let round = call.store().await?.round(&call.project(&project_id).await?, batch_id).await?;
        Ok(round.map(|round| round.job_id))
    }
}
