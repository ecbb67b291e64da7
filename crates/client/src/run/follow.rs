//! Seeing an approved batch through, wherever it runs.

use tokio_util::sync::CancellationToken;
use tolka_service::operations::GetBatch;
use tolka_service::{Observer, Progress, Result, Worker};

use crate::Client;

impl Client {
    /// Returns when the batch has ended or waits for someone, or on `stop`. Without a server, it does the work itself.
    pub async fn await_batch(&self, batch_id: &str, stop: &CancellationToken, observer: Observer) -> Result<()> {
        let worker = Worker::new(self.service.clone(), stop.clone()).observed_by(observer.clone());
        loop {
            if self.remote.is_none() {
                worker.run_batch(batch_id).await?;
            }
            let wait = self.call(GetBatch { batch_id: batch_id.to_owned(), wait_seconds: Some(1) });
            let Some(batch) = stop.run_until_cancelled(wait).await.transpose()? else { return Ok(()) };
            let Some(plan) = batch.plan.filter(|_| batch.status.is_running() && batch.waiting_for.is_none()) else {
                return Ok(());
            };
            let total = plan.totals.words.saturating_sub(plan.totals.reused_words);
            observer(Progress::Words { done: total * batch.progress.percent / 100, total });
        }
    }
}
