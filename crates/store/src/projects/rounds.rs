//! A round is the part of a job that one authorization covers: a batch, and its claims on strings.

use sqlx::Row;

use super::{Job, JobStatus, Project, ProjectChange};
use crate::sql::{Sql, execute_for_all, get_count, get_named, insert_all, texts};
use crate::{Batch, Caller, Result, Store};

/// Stands for the status of a batch that no longer exists.
const DELETED: &str = "deleted";

#[derive(Debug, Clone)]
pub struct Round {
    pub batch_id: String,
    pub job_id: String,
    pub project_id: String,
    pub status: JobStatus,
    /// The batch's, as it was last seen.
    pub plan_revision: u64,
    pub has_strings: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    pub string_id: String,
    pub language: String,
    /// Of the source that the batch holds.
    pub source_hash: i64,
    /// The names of its segments in the batch, without line breaks.
    pub forms: Vec<String>,
}

impl Store {
    /// Oldest first.
    pub async fn rounds(&self, job: &Job) -> Result<Vec<Round>> {
        self.select_rounds(sql!("WHERE job_id = ?", &job.id)).await
    }

    pub async fn round(&self, project: &Project, batch_id: &str) -> Result<Option<Round>> {
        Ok(self.select_rounds(sql!("WHERE batch_id = ? AND project_id = ?", batch_id, &project.id)).await?.pop())
    }

    /// The rounds that have strings of a file.
    pub async fn rounds_with_file(&self, project: &Project, file_id: &str) -> Result<Vec<Round>> {
        let condition = sql!(
            "WHERE project_id = ? AND EXISTS (SELECT 1 FROM claims JOIN strings ON strings.id = string_id
                WHERE claims.batch_id = rounds.batch_id AND file_id = ?)",
            &project.id,
            file_id
        );
        self.select_rounds(condition).await
    }

    /// The rounds whose batch has changed since it was last seen, in one project or in all that the caller sees.
    pub async fn outdated_rounds(&self, caller: &Caller, project_id: Option<&str>) -> Result<Vec<Round>> {
        let condition = sql!(
            "WHERE seen_status <> ? AND NOT EXISTS (SELECT 1 FROM batches WHERE batches.id = batch_id
                AND batches.status = seen_status AND edits = seen_edits AND plan_revision = seen_revision) AND",
            DELETED
        );
        self.select_rounds(condition.then(caller.can_see()).filter("AND project_id = ?", project_id)).await
    }

    pub async fn project_batches(&self, project: &Project) -> Result<Vec<String>> {
        texts(sql!("SELECT id FROM batches WHERE project_id = ?", &project.id), &mut *self.connection().await?).await
    }

    async fn select_rounds(&self, condition: Sql) -> Result<Vec<Round>> {
        let select = sql!(
            "SELECT batch_id, job_id, project_id, rounds.status, seen_revision,
                CAST(CASE WHEN EXISTS (SELECT 1 FROM claims WHERE claims.batch_id = rounds.batch_id) THEN 1 ELSE 0 END
                    AS BIGINT) AS has_strings
             FROM rounds JOIN jobs ON jobs.id = job_id"
        );
        let rows = select.then(condition).then(sql!("ORDER BY batch_id")).rows(&mut *self.connection().await?).await?;
        let rounds = rows.iter().map(|row| {
            Ok(Round {
                batch_id: row.try_get("batch_id")?,
                job_id: row.try_get("job_id")?,
                project_id: row.try_get("project_id")?,
                status: get_named(row, "status")?,
                plan_revision: get_count(row, "seen_revision")?,
                has_strings: get_count(row, "has_strings")? != 0,
            })
        });
        rounds.collect()
    }
}

impl ProjectChange {
    /// The batch's revisions continue after those of the job's earlier rounds, so that repeating an old authorization
    /// cannot start it.
    pub async fn add_round(&mut self, job: &Job, batch: &Batch) -> Result<()> {
        let renumber = sql!(
            "UPDATE batches
             SET plan_revision = plan_revision + (SELECT COALESCE(MAX(seen_revision), 0) FROM rounds WHERE job_id = ?)
             WHERE id = ?",
            &job.id,
            &batch.id
        );
        renumber.execute(&mut self.transaction).await?;
        let insert = sql!(
            "INSERT INTO rounds (batch_id, job_id, status, seen_status, seen_edits, seen_revision)
             VALUES (?, ?, ?, ?, 0, ?)",
            &batch.id,
            &job.id,
            JobStatus::AwaitingAuthorization.name(),
            batch.status.name(),
            batch.plan_revision,
        );
        insert.execute(&mut self.transaction).await.map(drop)
    }

    /// Notes that the round agrees with this state of its batch, which is `None` once deleted.
    pub async fn see_batch(&mut self, round: &Round, status: JobStatus, batch: Option<&Batch>) -> Result<()> {
        let update = sql!(
            "UPDATE rounds SET status = ?, seen_status = ?, seen_edits = ?, seen_revision = ? WHERE batch_id = ?",
            status.name(),
            batch.map_or(DELETED, |batch| batch.status.name()),
            batch.map_or(0, |batch| batch.edits),
            batch.map_or(round.plan_revision, |batch| batch.plan_revision),
            &round.batch_id,
        );
        update.execute(&mut self.transaction).await.map(drop)
    }

    /// Makes the rounds outdated, as when their strings have changed.
    pub async fn unsee_batches(&mut self, rounds: &[Round]) -> Result<()> {
        let ids: Vec<_> = rounds.iter().map(|round| round.batch_id.clone()).collect();
        let update = || sql!("UPDATE rounds SET seen_status = '' WHERE batch_id IN");
        execute_for_all(&mut self.transaction, update, &ids).await.map(drop)
    }

    /// Cancels the job's rounds that only wait for a person's review.
    pub async fn end_reviews(&mut self, job: &Job) -> Result<()> {
        let update = sql!("UPDATE rounds SET status = 'cancelled' WHERE status = 'in_review' AND job_id = ?", &job.id);
        update.execute(&mut self.transaction).await.map(drop)
    }

    /// Replaces all the claims of a round.
    pub async fn set_claims(&mut self, batch_id: &str, claims: &[Claim]) -> Result<()> {
        sql!("DELETE FROM claims WHERE batch_id = ?", batch_id).execute(&mut self.transaction).await?;
        let row = |Claim { string_id, language, source_hash, forms }: &Claim| {
            sql!("(?, ?, ?, ?, ?)", batch_id, language, string_id, *source_hash, forms.join("\n"))
        };
        let head = "INSERT INTO claims (batch_id, language, string_id, source_hash, forms) VALUES";
        insert_all(&mut self.transaction, head, claims, row, "").await
    }

    pub async fn drop_claims(&mut self, round: &Round, language: &str, string_ids: &[String]) -> Result<()> {
        let batch_id = &round.batch_id;
        let delete =
            || sql!("DELETE FROM claims WHERE batch_id = ? AND language = ? AND string_id IN", batch_id, language);
        execute_for_all(&mut self.transaction, delete, string_ids).await.map(drop)
    }
}
