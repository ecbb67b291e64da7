//! The last step of a batch: merging its targets into the source file.

use tolka_store::{Ending, Lease, Store};

use super::{MAX_ATTEMPTS, Worker};
use crate::{Error, ErrorCode, Result};

impl Worker {
    pub(super) async fn merge(&self, store: &Store, lease: &Lease) -> Result<()> {
        // Each attempt writes under its own prefix, so a stalled one cannot replace the files of the one that counts.
        let prefix = format!("{}/{}", lease.batch.id, lease.token);
        let Some(ending) = self.holding(store, lease, self.patiently(|| self.ending(lease, &prefix))).await? else {
            return Ok(self.service.blobs().delete_under(&prefix).await?);
        };
        // After an error the outcome is unknown, so the files must stay.
        if !store.end_batch(lease, ending?).await? {
            self.service.blobs().delete_under(&prefix).await?;
        }
        Ok(())
    }

    /// An error is the store's, and the task is tried again when its lease runs out.
    /// A file that cannot be merged ends the batch.
    async fn ending(&self, lease: &Lease, prefix: &str) -> Result<Ending> {
        let refunded = |error: Error| Ok(Ending::Refunded { error: serde_json::to_string(&error)? });
        let counts = lease.batch.counts;
        if counts.failed > 0 && counts.translated + counts.reused == 0 {
            let message = "No segment could be translated. Look at the failed segments, or try another engine.";
            return refunded(ErrorCode::EngineUnavailable.error(message));
        }
        if lease.attempt > MAX_ATTEMPTS {
            let message = "The result could not be stored, however often it was tried. Check the disk and try again.";
            return refunded(ErrorCode::Internal.error(message));
        }
        match self.service.make_files(&lease.batch, prefix).await? {
            Ok(results) => Ok(Ending::Completed { results: serde_json::to_string(&results)?, kept: results.unwritten }),
            Err(error) => refunded(error),
        }
    }
}
