//! Jobs and their assignees.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::{ProjectChange, read_languages};
use crate::account::Action;
use crate::sql::{get_count, get_named, insert_all, texts};
use crate::{Caller, Result, Store};

/// [`JobStatus::is_open`], for a job or a round.
pub(super) const IS_OPEN: &str = "status IN ('awaiting_authorization', 'translating', 'in_review')";

named_enum! {
    JobStatus {
        AwaitingAuthorization = "awaiting_authorization",
        Translating = "translating",
        InReview = "in_review",
        Completed = "completed",
        Failed = "failed",
        Cancelled = "cancelled",
    }
}

impl JobStatus {
    /// Whether its strings are closed to other jobs.
    pub fn is_open(self) -> bool {
        matches!(self, Self::AwaitingAuthorization | Self::Translating | Self::InReview)
    }
}

#[derive(Debug, Clone)]
pub struct Job {
    pub id: String,
    pub project_id: String,
    pub name: String,
    pub target_languages: Vec<String>,
    pub review: bool,
    /// As in 2027-03-01.
    pub due_date: Option<String>,
    pub status: JobStatus,
    pub string_count: u64,
    pub created_by: String,
    pub created_at: i64,
}

/// Changes only what is given.
#[derive(Debug, Default)]
pub struct JobEdit {
    pub name: Option<String>,
    pub due_date: Option<Option<String>>,
    pub assignees: Option<Vec<String>>,
}

#[derive(Debug, Default)]
pub struct JobFilter {
    pub id: Option<String>,
    pub project_id: Option<String>,
    pub status: Option<JobStatus>,
    pub assignee: Option<String>,
    /// Whether it is open and due before this date.
    pub overdue: Option<(bool, String)>,
    /// The id of the last job on the page before.
    pub older_than: Option<String>,
}

impl Store {
    /// Newest first.
    pub async fn jobs(&self, caller: &Caller, filter: JobFilter, limit: u64) -> Result<Vec<Job>> {
        let overdue = filter.overdue.map_or(sql!(""), |(is_overdue, today)| {
            let condition = sql!("(due_date IS NOT NULL AND due_date < ? AND", today).then(sql!(IS_OPEN));
            sql!(if is_overdue { "AND" } else { "AND NOT" }).then(condition).then(sql!(")"))
        });
        let select = sql!("SELECT * FROM jobs WHERE")
            .then(caller.can_see())
            .filter("AND id = ?", filter.id)
            .filter("AND project_id = ?", filter.project_id)
            .filter("AND status = ?", filter.status.map(JobStatus::name))
            .filter("AND EXISTS (SELECT 1 FROM job_assignees WHERE job_id = id AND user_id = ?)", filter.assignee)
            .filter("AND id < ?", filter.older_than)
            .then(overdue)
            .then(sql!("ORDER BY id DESC LIMIT ?", limit));
        select.rows(&mut *self.connection().await?).await?.iter().map(read_job).collect()
    }

    pub async fn job_assignees(&self, job: &Job) -> Result<Vec<String>> {
        let select = sql!("SELECT user_id FROM job_assignees WHERE job_id = ? ORDER BY user_id", &job.id);
        texts(select, &mut *self.connection().await?).await
    }
}

impl ProjectChange {
    pub async fn create_job(&mut self, job: &Job, assignees: &[String]) -> Result<()> {
        let insert = sql!(
            "INSERT INTO jobs (id, workspace_id, project_id, name, target_languages, review, due_date, status,
                string_count, created_by, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            &job.id,
            &self.caller.workspace,
            &self.project_id,
            &job.name,
            job.target_languages.join(" "),
            job.review,
            job.due_date.as_ref(),
            job.status.name(),
            job.string_count,
            &job.created_by,
            job.created_at,
        );
        insert.execute(&mut self.transaction).await?;
        self.assign(job, assignees).await?;
        self.record(Action::JobCreated, &job.id).await
    }

    pub async fn edit_job(&mut self, job: &Job, edit: &JobEdit) -> Result<()> {
        let update = sql!("UPDATE jobs SET name = COALESCE(?, name)", edit.name.as_ref())
            .filter(", due_date = ?", edit.due_date.clone())
            .then(sql!("WHERE id = ?", &job.id));
        update.execute(&mut self.transaction).await?;
        if let Some(assignees) = &edit.assignees {
            self.assign(job, assignees).await?;
        }
        self.record(Action::JobUpdated, &job.id).await
    }

    /// Call this after changing its rounds or their strings. The job is as far as its least advanced open round or, with
    /// none, ended as its last round with strings did.
    pub async fn sum_up_job(&mut self, job_id: &str) -> Result<()> {
        let update = sql!(
            "UPDATE jobs SET
                string_count = (SELECT COUNT(DISTINCT string_id) FROM rounds JOIN claims USING (batch_id)
                    WHERE job_id = jobs.id),
                status = (SELECT status FROM rounds WHERE job_id = jobs.id
                    ORDER BY CASE status WHEN 'awaiting_authorization' THEN 0 WHEN 'translating' THEN 1
                        WHEN 'in_review' THEN 2 ELSE 3 END,
                    EXISTS (SELECT 1 FROM claims WHERE batch_id = rounds.batch_id) DESC, batch_id DESC LIMIT 1)
             WHERE id = ?",
            job_id
        );
        update.execute(&mut self.transaction).await.map(drop)
    }

    async fn assign(&mut self, job: &Job, assignees: &[String]) -> Result<()> {
        sql!("DELETE FROM job_assignees WHERE job_id = ?", &job.id).execute(&mut self.transaction).await?;
        let (head, tail) = ("INSERT INTO job_assignees (job_id, user_id) VALUES", "ON CONFLICT DO NOTHING");
        insert_all(&mut self.transaction, head, assignees, |user| sql!("(?, ?)", &job.id, user), tail).await
    }
}

fn read_job(row: &AnyRow) -> Result<Job> {
    Ok(Job {
        id: row.try_get("id")?,
        project_id: row.try_get("project_id")?,
        name: row.try_get("name")?,
        target_languages: read_languages(row)?,
        review: get_count(row, "review")? != 0,
        due_date: row.try_get("due_date")?,
        status: get_named(row, "status")?,
        string_count: get_count(row, "string_count")?,
        created_by: row.try_get("created_by")?,
        created_at: row.try_get("created_at")?,
    })
}
