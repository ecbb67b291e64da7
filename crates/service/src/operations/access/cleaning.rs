//! Removing what has expired, and the blobs that a crash left without their batch. Several nodes may do so at once.

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tolka_store::account::DAY_MILLISECONDS;

use crate::{Result, Service};

const PAUSE: Duration = Duration::from_mins(1);

impl Service {
    /// Cleans up now and then, until stopped.
    pub async fn keep_clean(self, stop: CancellationToken) {
        while let Some(outcome) = stop.run_until_cancelled(self.clean_up()).await {
            if let Err(error) = outcome {
                tracing::warn!("The clean-up failed and will be tried again. {error}");
            }
            stop.run_until_cancelled(tokio::time::sleep(PAUSE)).await;
        }
    }

    pub async fn clean_up(&self) -> Result<()> {
        let store = self.store().await?;
        let long_ago = tolka_store::now() - self.settings().lifetimes.remains.as_millis() as i64;
        for upload_id in store.expired_uploads().await? {
            self.erase_upload(&upload_id).await?;
        }
        store.forget_uploads(long_ago).await?;
        store.forget_expired_sign_ins().await?;
        for (batch_id, exists) in store.loose_batches(long_ago).await? {
            if !exists {
                self.blobs().delete_under(&batch_id).await?;
            }
            store.unmark_loose(&batch_id).await?;
        }
        self.blobs().delete_postponed().await?;
        let retention = self.settings().config.retention_days.map(|days| i64::from(days.get()) * DAY_MILLISECONDS);
        self.erase_expired_batches(retention.map(|period| tolka_store::now() - period)).await
    }
}
