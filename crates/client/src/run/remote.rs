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
