//! Putting off deletions while a backup runs, so that every blob that its rows refer to is still there to copy.
//!
//! A row is always changed before its blobs are deleted. So either the deleter sees the pause, or its change came
//! before the pause and the backup has no such row.

use std::time::Duration;

use super::Blobs;
use crate::{Result, new_id, now};

/// Each key holds the time at which it lapses, in case its backup is killed.
const PAUSES: &str = "pauses";
/// Each blob holds a prefix to delete.
const POSTPONED: &str = "postponed";

impl Blobs {
    /// Call it again in good time to extend the pause.
    pub async fn pause_deleting(&self, holder: &str, duration: Duration) -> Result<()> {
        self.put(&format!("{PAUSES}/{holder}/{}", now() + duration.as_millis() as i64), []).await
    }

    pub async fn resume_deleting(&self, holder: &str) -> Result<()> {
        self.delete_now(&format!("{PAUSES}/{holder}")).await?;
        self.delete_postponed().await
    }

    /// Does nothing during a pause.
    pub async fn delete_postponed(&self) -> Result<()> {
        // In this order, no backup that could need one of these is overlooked.
        let postponed = self.keys(POSTPONED).await?;
        if postponed.is_empty() || self.is_deleting_paused().await? {
            return Ok(());
        }
        for key in postponed {
            // Another node may be writing it, or have dealt with it.
            let Ok(prefix) = self.get(&key).await else { continue };
            self.delete_now(&String::from_utf8_lossy(&prefix)).await?;
            self.delete_now(key.trim_end_matches("/prefix")).await?;
        }
        Ok(())
    }

    pub(super) async fn is_deleting_paused(&self) -> Result<bool> {
        let lapses_at = |key: &String| key.rsplit('/').next()?.parse::<i64>().ok();
        Ok(self.keys(PAUSES).await?.iter().any(|key| lapses_at(key) > Some(now())))
    }

    pub(super) async fn postpone(&self, prefix: &str) -> Result<()> {
        self.put(&format!("{POSTPONED}/{}/prefix", new_id("del")), prefix.to_owned()).await
    }
}
