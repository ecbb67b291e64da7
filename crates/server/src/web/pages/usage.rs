//! What was translated and spent, as a chart, and the credits that are left.

use std::collections::BTreeMap;

use askama::Template;
use axum::response::Response;
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde_json::json;
use tolka_service::Result;
use tolka_service::operations::account::{
    Balance, GetCreditBalance, GetUsage, GrantCredits, SetConfirmationThreshold, Usage,
};
use tolka_service::operations::projects::ListProjects;

use crate::web::show;
use crate::web::visit::{Outcome, Visit};

/// In days. The first is shown unless another is asked for.
const PERIODS: [&str; 3] = ["30", "90", "365"];
const GROUPINGS: [&str; 3] = ["language", "user", "project"];

#[derive(Template)]
#[template(path = "usage.html")]
struct UsagePage<'a> {
    visit: &'a Visit,
    period: &'a str,
    grouping: &'a str,
    usage: Usage,
    chart: Chart,
    /// Each group's name, words and credits, the most words first.
    groups: Vec<(String, i64, i64)>,
    balance: Balance,
}

struct Chart {
    /// The words at the top of the scale.
    top: i64,
    bars: Vec<Bar>,
}

struct Bar {
    date: String,
    words: i64,
    credits: i64,
}

impl Chart {
    /// A bar for each of `days` days from `first` on, also for those without use.
    fn new(usage: &Usage, first: Date, days: usize) -> Self {
        let sums = sums_by(usage, |date, _| date);
        let bars = first.series(1.day()).take(days).map(|date| date.to_string()).map(|date| {
            let (words, credits) = sums.get(date.as_str()).copied().unwrap_or_default();
            Bar { date, words, credits }
        });
        let bars: Vec<Bar> = bars.collect();
        let most = bars.iter().map(|bar| bar.words).max().unwrap_or_default().max(10);
        // Twice a power of ten, so that the middle line has a round number too.
        let step = 2 * 10_i64.pow((most / 2).ilog10());
        Self { top: (most + step - 1) / step * step, bars }
    }

    /// In hundredths of the chart's height. Any use at all is visible.
    fn height(&self, bar: &Bar) -> i64 {
        if bar.words > 0 { (100 * bar.words / self.top).max(1) } else { 0 }
    }
}

/// Words and credits, under the key that is picked from each point's date and group.
fn sums_by<'a>(usage: &'a Usage, key: fn(&'a str, &'a str) -> &'a str) -> BTreeMap<&'a str, (i64, i64)> {
    let mut sums = BTreeMap::<_, (i64, i64)>::new();
    for point in &usage.points {
        let (words, credits) = sums.entry(key(&point.date, point.group.as_deref().unwrap_or_default())).or_default();
        *words += point.sums.words_translated;
        *credits += point.sums.credits_used;
    }
    sums
}

pub async fn show(visit: Visit) -> Result<Response> {
    let chosen = |name, choices: [&'static str; 3]| {
        choices.into_iter().find(|choice| *choice == visit.query.text(name)).unwrap_or(choices[0])
    };
    let (period, grouping) = (chosen("days", PERIODS), chosen("by", GROUPINGS));
    let days: u16 = period.parse().unwrap_or(1);
    let start = Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days - 1));
    let first = jiff::tz::Offset::UTC.to_datetime(start).date();
    let usage = visit.call::<GetUsage>(json!({ "from": first.to_string(), "group_by": grouping })).await?;
    let projects = visit.list_all::<ListProjects, _>().await?;
    let used = sums_by(&usage, |_, group| group).into_iter().filter(|(_, sums)| *sums != (0, 0));
    let named = used.map(|(group, (words, credits))| match (grouping, group) {
        (_, "") => ("None".to_owned(), words, credits),
        ("language", tag) => (show::language(tag), words, credits),
        ("user", id) => (show::actor(id), words, credits),
        (_, id) => {
            let project = projects.iter().find(|project| project.id == id);
            (project.map_or(id, |project| &project.name).to_owned(), words, credits)
        }
    });
    let mut groups: Vec<_> = named.collect();
    groups.sort_by_key(|(_, words, _)| -words);
    let (chart, balance) = (Chart::new(&usage, first, days.into()), visit.call::<GetCreditBalance>(json!({})).await?);
    Ok(visit.page("Usage and credits", &UsagePage { visit: &visit, period, grouping, usage, chart, groups, balance }))
}

pub async fn act(visit: Visit) -> Outcome {
    let form = &visit.form;
    match visit.intent() {
        "grant" => {
            if visit.call::<GetCreditBalance>(json!({})).await?.balance.is_none() {
                let question = "From its first grant on, this workspace can spend only the credits that it is granted. \
                    This cannot be undone. Grant them?";
                visit.confirm(question, "Grant")?;
            }
            visit
                .call::<GrantCredits>(json!({ "amount": form.number("amount"), "expires": form.get("expires") }))
                .await?;
            visit.done_here("The credits are granted.")
        }
        "threshold" => {
            visit.call::<SetConfirmationThreshold>(json!({ "credits": form.number("credits") })).await?;
            visit.done_here("Saved.")
        }
        _ => visit.unknown_intent(),
    }
}
