//! The plan for what a stopped batch still lacks.

use tolka_engines::Quality;
use tolka_store::{Batch, Status};

use super::{Credits, price};
use crate::documents::Analysis;
use crate::{ErrorCode, Result, Service};

/// Whether an engine's error stopped the batch half way, and it has not gone on since.
pub(crate) fn is_resumable(batch: &Batch) -> bool {
    let is_stopped = batch.status == Status::Failed && batch.words_finished < batch.words_total;
    is_stopped || (batch.status == Status::AwaitingApproval && batch.engine.is_some())
}

/// The same plan at the quality that was approved, priced for the pending segments alone.
pub(crate) fn remainder(service: &Service, batch: &Batch) -> Result<String> {
    let mut analysis: Analysis = serde_json::from_str(&batch.plan)?;
    let quality: Quality = serde_json::from_value(batch.quality.as_deref().into())?;
    let engine = price::engine(service, &serde_json::from_str(&batch.settings)?, quality).ok();
    let changed =
        || ErrorCode::InvalidState.error("The engine has changed since this batch began. Create a new translation.");
    let plan = analysis.plan.as_mut().ok_or_else(changed)?;
    plan.engines.retain(|tier| {
        tier.tier == quality
            && engine.is_some_and(|engine| engine.name == tier.engine && engine.host == tier.remote_host())
    });
    let words = batch.words_total - batch.words_finished;
    let credits = match batch.words_per_credit {
        0 => 0,
        rate => (batch.words_translated + words).div_ceil(rate).saturating_sub(batch.credits_charged),
    };
    plan.engines.first_mut().ok_or_else(changed)?.credits = credits;
    let at = |tier| (tier == quality).then_some(credits);
    plan.credits = Credits { standard: at(Quality::Standard), lite: at(Quality::Lite) };
    plan.summary = format!("Go on with {}: {words} of {} words are left.", batch.name, batch.words_total);
    Ok(serde_json::to_string(&analysis)?)
}
