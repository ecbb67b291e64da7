//! Usage by the day, summed from the ledger and the event log.

use std::ops::Range;

use sqlx::Row;

use crate::{Caller, Result, Store, TokenCounts};

pub const DAY_MILLISECONDS: i64 = 86_400_000;

named_enum! {
    Grouping {
        User = "user",
        Project = "project",
        Language = "language",
    }
}

/// One day and group may come twice, once with its charges and once with its batches. Refunds count as negative.
pub struct DailyUsage {
    /// Days since 1970, in UTC.
    pub day: i64,
    pub group: Option<String>,
    pub credits: i64,
    pub words: i64,
    pub batches: i64,
    pub tokens: TokenCounts,
}

impl Store {
    pub async fn usage(
        &self,
        caller: &Caller,
        period: Range<i64>,
        grouping: Option<Grouping>,
    ) -> Result<Vec<DailyUsage>> {
        const NONE: &str = "CAST(NULL AS TEXT)";
        let column = |language| match grouping {
            None => sql!(NONE),
            Some(Grouping::User) => sql!("actor"),
            Some(Grouping::Project) => sql!("project_id"),
            Some(Grouping::Language) => sql!(language),
        };
        let charges = sql!(
            "CAST(SUM(CASE kind WHEN 'refund' THEN -credits ELSE credits END) AS BIGINT) AS credits,
             CAST(SUM(CASE kind WHEN 'refund' THEN -words ELSE words END) AS BIGINT) AS words, CAST(0 AS BIGINT) AS batches,
             CAST(SUM(input_tokens) AS BIGINT) AS input_tokens, CAST(SUM(cached_tokens) AS BIGINT) AS cached_tokens,
             CAST(SUM(output_tokens) AS BIGINT) AS output_tokens
             FROM ledger WHERE kind IN ('charge', 'refund')"
        );
        let batches = sql!(
            "CAST(0 AS BIGINT) AS credits, CAST(0 AS BIGINT) AS words, COUNT(*) AS batches,
             CAST(0 AS BIGINT) AS input_tokens, CAST(0 AS BIGINT) AS cached_tokens, CAST(0 AS BIGINT) AS output_tokens
             FROM events WHERE action = 'batch.completed'"
        );
        let (mut connection, mut days) = (self.connection().await?, Vec::new());
        for (group, sums) in [(column("language"), charges), (column(NONE), batches)] {
            let select = sql!("SELECT created_at / ? AS day,", DAY_MILLISECONDS)
                .then(group)
                .then(sql!("AS grouped,"))
                .then(sums);
            let select = select.then(sql!("AND created_at >= ? AND created_at < ? AND", period.start, period.end));
            for row in select.then(caller.can_see()).then(sql!("GROUP BY 1, 2")).rows(&mut connection).await? {
                days.push(DailyUsage {
                    day: row.try_get("day")?,
                    group: row.try_get("grouped")?,
                    credits: row.try_get("credits")?,
                    words: row.try_get("words")?,
                    batches: row.try_get("batches")?,
                    tokens: TokenCounts::from_row(&row)?,
                });
            }
        }
        Ok(days)
    }
}
