//! Telling a client how a batch gets on. The work may be another node's, so the batch is read again and again.

use std::time::Duration;

use rmcp::model::*;
use rmcp::service::SubscriptionContext;
use serde_json::Value;
use tokio::time::sleep;
use tolka_service::{ErrorCode, Reply, Result};

use super::{Context, Server};
use crate::Arguments;

const POLL: Duration = Duration::from_millis(500);
/// Each costs a query on every poll. The acknowledgement tells the client which were taken.
const MAX_WATCHED_BATCHES: usize = 25;

pub(super) fn is_running(batch: &Value) -> bool {
    matches!(batch["status"].as_str(), Some("analyzing" | "translating")) && batch["waiting_for"].is_null()
}

pub(super) fn progress_message(batch: &Value) -> String {
    format!("{}, {}%", batch["status"].as_str().unwrap_or_default(), batch["progress"]["percent"])
}

fn batch_id(uri: &str) -> Option<&str> {
    uri.strip_prefix("tolka://batches/").filter(|id| !id.contains('/'))
}

/// The part of a subscription that is served. Nothing but a batch changes while a server runs.
pub(super) fn batches_in(requested: &SubscriptionFilter) -> SubscriptionFilter {
    let mut accepted = SubscriptionFilter::new();
    accepted.resource_subscriptions = requested
        .resource_subscriptions
        .as_ref()
        .map(|uris| uris.iter().filter(|uri| batch_id(uri).is_some()).take(MAX_WATCHED_BATCHES).cloned().collect());
    accepted
}

impl Server {
    /// Makes a call that waits for a batch, and reports each rise in its percentage.
    pub(super) async fn call_with_progress(
        &self,
        name: &str,
        arguments: Arguments,
        token: ProgressToken,
        context: &Context,
    ) -> Result<Reply> {
        let id = arguments.get("batch_id").and_then(Value::as_str).unwrap_or_default().to_owned();
        let mut call = self.backend.call(&self.session, name, arguments);
        let mut reported = None;
        loop {
            let (batch, reply) = tokio::select! {
                reply = &mut call => {
                    let reply = reply?;
                    (reply.value.clone(), Some(reply))
                }
                Ok(batch) = async { sleep(POLL).await; self.batch(&id).await } => (batch, None),
            };
            if let Some(percent) = batch["progress"]["percent"].as_f64().filter(|&percent| Some(percent) > reported) {
                reported = Some(percent);
                let progress = ProgressNotificationParam::new(token.clone(), percent).with_total(100.0);
                // A client that has left cancels the call anyway.
                let _ = context.peer.notify_progress(progress.with_message(progress_message(&batch))).await;
            }
            if let Some(reply) = reply {
                return Ok(reply);
            }
        }
    }

    /// Runs until the client leaves or the server stops.
    pub(super) async fn announce_changes(&self, subscription: &SubscriptionContext) {
        let uris = subscription.accepted().resource_subscriptions.clone().unwrap_or_default();
        let announce = async {
            let mut watched: Vec<(String, Option<Value>)> = uris.into_iter().map(|uri| (uri, None)).collect();
            loop {
                for (uri, seen) in &mut watched {
                    let Some(batch) = self.snapshot(uri).await else { continue };
                    // The end may have come between the acknowledgement and the first look, and nothing follows it.
                    let has_changed = seen.as_ref().map_or(batch["finished_at"].is_string(), |seen| *seen != batch);
                    if has_changed && subscription.sink().notify_resource_updated(uri.as_str()).await.is_err() {
                        return;
                    }
                    *seen = Some(batch);
                }
                sleep(POLL).await;
            }
        };
        tokio::select! {
            () = announce => {}
            () = subscription.cancelled() => {}
            () = self.stop.cancelled() => {}
        }
    }

    /// Null for a batch that the caller cannot find, and `None` if it cannot be read just now.
    async fn snapshot(&self, uri: &str) -> Option<Value> {
        match self.batch(batch_id(uri)?).await {
            Ok(mut batch) => {
                // The estimate moves with the clock alone.
                batch["progress"]["estimated_seconds_remaining"].take();
                Some(batch)
            }
            Err(error) => (error.code == ErrorCode::NotFound).then_some(Value::Null),
        }
    }
}
