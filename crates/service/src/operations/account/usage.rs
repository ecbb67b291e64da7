//! What was spent, by day, week or month.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::account::{DAY_MILLISECONDS, DailyUsage, Grouping};
use tolka_store::{Scope, TokenCounts, now};

use super::{read_end, read_time};
use crate::view::show_time;
use crate::{Call, Effect, ErrorCode, Operation, Result, Spec, Surface};

const USUAL_DAYS: i64 = 30;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetUsage {
    /// A date or a time, in UTC.
    pub from: Option<String>,
    pub to: Option<String>,
    pub granularity: Option<Granularity>,
    pub group_by: Option<Grouping>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Granularity {
    #[default]
    Day,
    Week,
    Month,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    pub from: String,
    pub to: String,
    pub granularity: Granularity,
    pub totals: Sums,
    /// Only the periods with some use, oldest first.
    pub points: Vec<Point>,
}

/// A refund counts against the period in which it was made.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Sums {
    pub credits_used: i64,
    pub batches_completed: i64,
    pub words_translated: i64,
    /// As the engines' providers counted them.
    #[serde(default, skip_serializing_if = "TokenCounts::is_zero")]
    pub tokens: TokenCounts,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    /// The period's first day. Weeks start on Monday.
    pub date: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(flatten)]
    pub sums: Sums,
}

impl Operation for GetUsage {
    type Output = Usage;

    const SPEC: Spec = Spec {
        name: "get_usage",
        title: "Get usage",
        description: "Credits used, batches completed and words translated over a period: the last 30 days by default.",
        toolset: "files",
        scope: Scope::UsageRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Usage> {
        let end = self.to.as_deref().map_or(Ok((now() / DAY_MILLISECONDS + 1) * DAY_MILLISECONDS), read_end)?;
        let start = self.from.as_deref().map_or(Ok(end - USUAL_DAYS * DAY_MILLISECONDS), read_time)?;
        if start >= end {
            return Err(ErrorCode::InvalidArgument.error("The period is empty. Give a `from` that is before `to`."));
        }
        let granularity = self.granularity.unwrap_or_default();
        let (mut totals, mut periods) = (Sums::default(), BTreeMap::<_, Sums>::new());
        for day in call.store().await?.usage(&call.session.caller, start..end, self.group_by).await? {
            totals.add(&day);
            periods.entry((granularity.first_day(day.day), day.group.clone())).or_default().add(&day);
        }
        let points = periods.into_iter().map(|((date, group), sums)| Point { date, group, sums }).collect();
        Ok(Usage { from: show_time(start), to: show_time(end), granularity, totals, points })
    }
}

impl Granularity {
    fn first_day(self, day: i64) -> String {
        let date = |day: i64| show_time(day * DAY_MILLISECONDS)[.."2026-05-31".len()].to_owned();
        match self {
            Self::Day => date(day),
            // Day 0 was a Thursday.
            Self::Week => date(day - (day + 3) % 7),
            Self::Month => format!("{}01", &date(day)[.."2026-05-".len()]),
        }
    }
}

impl Sums {
    fn add(&mut self, day: &DailyUsage) {
        self.credits_used += day.credits;
        self.batches_completed += day.batches;
        self.words_translated += day.words;
        self.tokens.input += day.tokens.input;
        self.tokens.cached_input += day.tokens.cached_input;
        self.tokens.output += day.tokens.output;
    }
}
