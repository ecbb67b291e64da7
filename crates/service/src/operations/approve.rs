//! Starting and stopping the work on a planned batch.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_engines::Quality;
use tolka_store::{Approval, Batch, ChunkFilter, ChunkTargets, Scope, Status};

use super::no_such_batch;
use crate::documents::{Analysis, Sources, Targets};
use crate::plan::{tier_name, words_per_credit};
use crate::service::blocking;
use crate::waiting::is_waiting_engine;
use crate::{BatchView, Call, Confirmation, Effect, ErrorCode, Operation, Result, Spec, Surface, TierPlan};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ApproveTranslation {
    pub batch_id: String,
    /// The `plan_revision` that the user accepted.
    pub expected_plan_revision: u64,
    /// `standard` (the default) reads better; `lite` is faster and costs a third.
    pub quality: Option<Quality>,
    /// Nothing starts if the quote is above this.
    pub max_credits: Option<u64>,
}

impl Operation for ApproveTranslation {
    type Output = BatchView;

    const SPEC: Spec = Spec {
        name: "approve_translation",
        title: "Approve a plan",
        description: "Start translating a planned batch, which spends at most the quoted credits. Read the plan's \
            `not_included` first, and approve only a plan and price that the user accepted. Repeating the call \
            changes nothing. Then wait with get_batch.",
        toolset: "files",
        scope: Scope::BatchesApprove,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn confirmation(&self, call: Call<'_>) -> Result<Option<Confirmation>> {
        let batch = call.batch(&self.batch_id).await?;
        let Some((Approval { plan_revision, credits, engine, .. }, _)) = self.approval(&call, &batch)? else {
            return Ok(None);
        };
        let threshold = call.store().await?.confirmation_threshold(&call.session.caller).await?;
        Ok((credits > threshold).then(|| Confirmation {
            message: format!(
                "Spend up to {credits} credits to translate {} with the engine {engine}?",
                batch.file_name
            ),
            binding: format!("{plan_revision} {credits}"),
        }))
    }

    async fn run(self, call: Call<'_>) -> Result<BatchView> {
        // A second round only happens when someone else changed the batch in between.
        loop {
            let batch = call.batch(&self.batch_id).await?;
            let Some((mut approval, tier)) = self.approval(&call, &batch)? else { return BatchView::new(batch) };
            // A batch that goes on after a stop has its targets.
            if approval.is_awaited || (tier.memory_words > 0 && batch.quality.is_none()) {
                approval.first_targets = first_targets(&call, &batch, tier.tier).await?;
            }
            if let Some(batch) = call.store().await?.approve(&call.session.caller, &batch.id, approval).await? {
                call.service.announce_change();
                return BatchView::new(batch);
            }
        }
    }
}

/// What each chunk has before anything is translated.
async fn first_targets(call: &Call<'_>, batch: &Batch, quality: Quality) -> Result<Vec<ChunkTargets>> {
    let (store, caller, mut all) = (call.store().await?, &call.session.caller, Vec::new());
    while let Some(chunk) = store.next_chunk(caller, &batch.id, all.len() as u64, &ChunkFilter::default()).await? {
        let start = move || {
            let sources: Sources = serde_json::from_str(&chunk.segments)?;
            Targets::first(&sources, quality)?.stored(&sources)
        };
        all.push(blocking(start).await?);
    }
    Ok(all)
}

impl ApproveTranslation {
    /// `None` if this plan is already approved.
    fn approval(&self, call: &Call<'_>, batch: &Batch) -> Result<Option<(Approval, TierPlan)>> {
        if batch.status.is_finished() && batch.approved_at.is_none() {
            return Err(ErrorCode::InvalidState.error("This batch was cancelled. Create a new translation."));
        }
        let Some(plan) = serde_json::from_str::<Analysis>(&batch.plan)?.plan else {
            return Err(ErrorCode::NoPlanYet.error("This batch has no plan yet. Plan it with a target language first."));
        };
        if self.expected_plan_revision != batch.plan_revision {
            return Err(ErrorCode::PlanChanged.error(format!(
                "The plan is at revision {}, not {}. Read it with get_batch, and approve it if the user accepts it.",
                batch.plan_revision, self.expected_plan_revision
            )));
        }
        if batch.status != Status::AwaitingApproval {
            return Ok(None);
        }
        let begun_at: Option<Quality> = serde_json::from_value(batch.quality.as_deref().into())?;
        if let Some(quality) = begun_at.filter(|&quality| self.quality.is_some_and(|asked| asked != quality)) {
            let message = format!("This batch began at the {} quality. Go on with that.", tier_name(quality));
            return Err(ErrorCode::InvalidArgument.error(message));
        }
        let tier = plan.tier(self.quality.or(begun_at).unwrap_or_default())?;
        within_budget(tier.credits, self.max_credits)?;
        let engine = call.service.engines().get(&tier.engine).ok().map(|engine| engine.description());
        let Some(engine) = engine.filter(|engine| engine.host == tier.remote_host()) else {
            let message = format!("The engine {} has changed since this plan was made. Plan again.", tier.engine);
            return Err(ErrorCode::PlanChanged.error(message));
        };
        let approval = Approval {
            plan_revision: batch.plan_revision,
            quality: tier_name(tier.tier).to_owned(),
            engine: tier.engine.clone(),
            words_per_credit: words_per_credit(engine, tier.tier),
            credits: tier.credits,
            first_targets: Vec::new(),
            is_awaited: is_waiting_engine(&tier.engine),
        };
        Ok(Some((approval, tier.clone())))
    }
}

/// Refuses a quote above the caller's limit.
pub fn within_budget(quote: u64, max_credits: Option<u64>) -> Result<()> {
    match max_credits {
        Some(limit) if quote > limit => Err(ErrorCode::OverBudget.error(format!(
            "The quote is {quote} credits, above the limit of {limit}, so nothing was spent. \
             Raise the limit, choose the lite quality or translate less."
        ))),
        _ => Ok(()),
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CancelTranslation {
    pub batch_id: String,
}

impl Operation for CancelTranslation {
    type Output = BatchView;

    const SPEC: Spec = Spec {
        name: "cancel_translation",
        title: "Cancel a translation",
        description: "Stop a batch for good. Work that is finished stays charged, the rest of the reserved credits \
            are released, and no file is made.",
        toolset: "files",
        scope: Scope::BatchesWrite,
        effect: Effect::Destructive,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<BatchView> {
        let batch = call.store().await?.cancel(&call.session.caller, &self.batch_id).await?;
        let batch = batch.ok_or_else(|| no_such_batch(&self.batch_id))?;
        if batch.status != Status::Cancelled {
            let status = batch.status.name();
            let message = format!("This batch has already {status}, so nothing was cancelled. Delete it to erase it.");
            return Err(ErrorCode::InvalidState.error(message));
        }
        call.service.announce_change();
        BatchView::new(batch)
    }
}
