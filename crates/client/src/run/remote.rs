//! The steps of a run that differ when a remote server does the work.

use tolka_service::operations::*;
use tolka_service::*;

use super::Run;

impl Run<'_> {
    /// The idempotency key finds the batch of a run that was killed. If that is of no use, another is made.
    pub(super) async fn create_remotely(&self, create: CreateTranslation) -> Result<BatchView> {
        let created = async {
            match self.pick_up(create.clone()).await? {
                Some(batch) => Ok(batch),
                None => self.client.call(CreateTranslation { idempotency_key: None, ..create }).await,
            }
        };
        let created = self.stop.run_until_cancelled(created).await;
        created.unwrap_or_else(|| Err(ErrorCode::Declined.error("The upload was cancelled, and nothing was spent.")))
    }

    /// Follows the batch until it stops running, or the run is stopped.
    pub(super) async fn watch(&self, batch_id: &str, observer: Observer) -> Result<()> {
        let wait = || self.client.call(GetBatch { batch_id: batch_id.to_owned(), wait_seconds: Some(1) });
        while let Some(batch) = self.stop.run_until_cancelled(wait()).await.transpose()? {
            let Some(plan) = batch.plan.filter(|_| batch.status.is_running() && batch.waiting_for.is_none()) else {
                break;
            };
            let total = plan.totals.words.saturating_sub(plan.totals.reused_words);
            observer(Progress::Words { done: total * batch.progress.percent / 100, total });
        }
        Ok(())
    }

    /// What was approved is part of the workspace's record. A plan that came to nothing goes, if the key may delete.
    pub(super) async fn settle_remotely(&self, batch: &BatchView) -> Result<()> {
        if self.request.save_batch || batch.approved_by.is_some() {
            return Ok(());
        }
        match self.client.call(DeleteBatch { batch_id: batch.id.clone(), keep_memory: None }).await {
            Err(error) if error.code != ErrorCode::InsufficientScope => Err(error),
            _ => Ok(()),
        }
    }
}
