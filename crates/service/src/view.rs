//! A batch as callers see it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::{Batch, Counts, Status, TokenCounts};

use crate::documents::{Analysis, Results};
use crate::plan::is_resumable;
use crate::waiting::{AGENT, waiting_for};
use crate::{Error, Plan, Result, SegmentSet};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BatchView {
    pub id: String,
    pub status: Status,
    pub next_action: String,
    /// `agent` or `human`, while the batch waits for their translations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiting_for: Option<String>,
    /// An engine's error stopped it, and it can go on from its finished work.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub resumable: bool,
    pub name: String,
    pub file_name: String,
    pub format: String,
    pub archived: bool,
    pub plan: Option<Plan>,
    pub plan_revision: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suggested_instructions: Vec<String>,
    pub quality_tier: Option<String>,
    pub progress: BatchProgress,
    pub credits_reserved: u64,
    pub credits_charged: u64,
    pub report: Counts,
    #[serde(default, skip_serializing_if = "TokenCounts::is_zero")]
    pub tokens: TokenCounts,
    /// The models that really translated, once the batch is complete.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    pub created_by: String,
    pub approved_by: Option<String>,
    pub created_at: String,
    pub finished_at: Option<String>,
    pub error: Option<Error>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BatchProgress {
    pub percent: u64,
    /// Known once the first chunk is done.
    pub estimated_seconds_remaining: Option<u64>,
}

impl BatchView {
    pub(crate) fn new(batch: Batch) -> Result<Self> {
        let analysis: Analysis = serde_json::from_str(&batch.plan)?;
        let results: Results = batch.results.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default();
        Ok(Self {
            next_action: next_action(&batch),
            progress: progress(&batch),
            waiting_for: waiting_for(&batch).map(str::to_owned),
            resumable: is_resumable(&batch),
            id: batch.id,
            status: batch.status,
            name: SegmentSet::name_in(&batch.name).map(str::to_owned).unwrap_or(batch.name),
            file_name: batch.file_name,
            format: analysis.format,
            archived: batch.archived,
            plan: analysis.plan,
            plan_revision: batch.plan_revision,
            suggested_instructions: analysis.suggested_instructions,
            quality_tier: batch.quality,
            credits_reserved: batch.credits_reserved,
            credits_charged: batch.credits_charged,
            report: batch.counts,
            tokens: batch.tokens,
            models: results.models,
            notes: results.notes,
            created_by: batch.created_by,
            approved_by: batch.approved_by,
            created_at: show_time(batch.created_at),
            finished_at: batch.finished_at.map(show_time),
            error: batch.error.as_deref().map(serde_json::from_str).transpose()?,
        })
    }
}

fn next_action(batch: &Batch) -> String {
    match batch.status {
        Status::AwaitingInstructions => "Call plan_translation with `target_languages` or an `instruction`.".into(),
        Status::AwaitingApproval => format!(
            "Show the user the plan, its price and `not_included`. If they accept, call approve_translation with \
             expected_plan_revision {}; otherwise call plan_translation with a `refinement`.",
            batch.plan_revision
        ),
        Status::Translating if waiting_for(batch) == Some(AGENT) => {
            "Translate it yourself: call list_segments with state `pending`, answer with submit_translations, and \
             repeat until none is left."
                .into()
        }
        Status::Translating if waiting_for(batch).is_some() => {
            "Tell the user that the batch waits for a person to translate it in the web app.".into()
        }
        Status::Translating if batch.words_finished == 0 => {
            "Call get_batch with `wait_seconds`. The first use of a model includes its download.".into()
        }
        Status::Analyzing | Status::Translating => "Call get_batch with `wait_seconds`.".into(),
        Status::Completed if batch.project.is_some() => "This is a job's batch. Call get_job for the next step.".into(),
        Status::Completed if batch.counts.failed + batch.counts.flagged > 0 => {
            "Call get_batch_result_link, and tell the user about the failed and flagged segments in list_segments."
                .into()
        }
        Status::Completed => "Call get_batch_result_link.".into(),
        Status::Failed if is_resumable(batch) => {
            "Tell the user about `error`. The finished work is kept: once the cause is mended, plan_translation with \
             only the `batch_id` quotes the rest."
                .into()
        }
        Status::Failed => "Tell the user about `error`. Once its cause is mended, create the translation again.".into(),
        Status::Cancelled => "None. To start again, create a new translation.".into(),
    }
}

fn progress(batch: &Batch) -> BatchProgress {
    if batch.status == Status::Completed {
        return BatchProgress { percent: 100, estimated_seconds_remaining: Some(0) };
    }
    let started = batch.approved_at.filter(|_| is_working(batch) && batch.words_finished > 0);
    BatchProgress {
        // The last percent is the merge.
        percent: (100 * batch.words_finished / batch.words_total.max(1)).min(99),
        estimated_seconds_remaining: started.map(|started| {
            let elapsed = tolka_store::now().abs_diff(started);
            (elapsed * (batch.words_total - batch.words_finished) / batch.words_finished).div_ceil(1000)
        }),
    }
}

/// Whether the batch will change without anyone acting on it.
pub(crate) fn is_working(batch: &Batch) -> bool {
    batch.status.is_running() && waiting_for(batch).is_none()
}

pub(crate) fn show_time(milliseconds: i64) -> String {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default().to_string()
}
