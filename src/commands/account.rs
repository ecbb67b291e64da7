//! `tolka account`, `credits`, `usage`, `events` and `feedback`.

use std::io::Write;

use serde_json::json;
use tolka_client::Client;
use tolka_service::operations::Paging;
use tolka_service::operations::account::*;
use tolka_service::{Result, readable};

use super::Context;
use super::options::named;
use super::paging::{PagingArguments, show_page};
use crate::console::{Console, Exit, print, table, time};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the workspace, your scopes, the engines and the limits
    Account,
    /// Show the balance, or grant credits
    Credits {
        #[command(subcommand)]
        change: Option<CreditChange>,
    },
    /// Show what was spent, by default in the last 30 days
    Usage {
        #[command(flatten)]
        period: Period,
        /// day, week or month
        #[arg(long, value_parser = named::<Granularity>)]
        granularity: Option<Granularity>,
        /// user, project or language
        #[arg(long)]
        group_by: Option<Grouping>,
    },
    /// List who did what, newest first
    Events {
        #[command(flatten)]
        period: Period,
        /// Only those of this batch
        #[arg(long, value_name = "ID")]
        batch: Option<String>,
        /// Only those of this project
        #[arg(long, value_name = "ID")]
        project: Option<String>,
        /// A member's email address, or the id of a key
        #[arg(long, value_name = "ID")]
        user: Option<String>,
        /// Print all of them as CSV
        #[arg(long, conflicts_with_all = ["limit", "cursor"])]
        csv: bool,
        #[command(flatten)]
        paging: PagingArguments,
    },
    /// Read the feedback that assistants have sent
    Feedback(PagingArguments),
}

#[derive(clap::Subcommand)]
pub enum CreditChange {
    /// Add credits. From its first grant on, a workspace can spend only what it is granted
    Grant {
        /// How many credits
        amount: u64,
        /// The last day on which they can be used
        #[arg(long, value_name = "DATE")]
        expires: Option<String>,
    },
    /// Set the quote above which an assistant's user is asked to confirm
    Threshold {
        /// The highest quote that needs no confirmation
        credits: u64,
    },
}

#[derive(clap::Args)]
pub struct Period {
    /// The first day, as in 2027-03-01
    #[arg(long, value_name = "DATE")]
    from: Option<String>,
    /// The last day
    #[arg(long, value_name = "DATE")]
    to: Option<String>,
}

impl Command {
    pub async fn run(self, context: Context) -> Result<Exit> {
        context.with_client(async |client| self.call(client, context.console).await).await
    }

    async fn call(self, client: &Client, console: Console) -> Result<Exit> {
        match self {
            Self::Account => {
                let account = client.call(GetAccount {}).await?;
                console.show(&account, || describe_account(&account))
            }
            Self::Credits { change } => {
                let balance = match change {
                    None => client.call(GetCreditBalance {}).await?,
                    Some(CreditChange::Grant { amount, expires }) => {
                        client.call(GrantCredits { amount, expires }).await?
                    }
                    Some(CreditChange::Threshold { credits }) => {
                        client.call(SetConfirmationThreshold { credits }).await?
                    }
                };
                console.show(&balance, || describe_balance(&balance))
            }
            Self::Usage { period: Period { from, to }, granularity, group_by } => {
                let usage = client.call(GetUsage { from, to, granularity, group_by }).await?;
                console.show(&usage, || describe_usage(&usage))
            }
            Self::Events { period: Period { from, to }, batch, project, user, csv, paging } => {
                let list = ListEvents { batch_id: batch, project_id: project, user, from, to, paging: paging.into() };
                if csv {
                    export(client, list).await
                } else {
                    show_page(console, &client.call(list).await?, describe_events)
                }
            }
            Self::Feedback(paging) => {
                let page = client.call(ListFeedback { paging: paging.into() }).await?;
                show_page(console, &page, |entries| readable(&json!(entries)))
            }
        }
    }
}

async fn export(client: &Client, list: ListEvents) -> Result<Exit> {
    let mut cursor = None;
    loop {
        let is_first = cursor.is_none();
        let page = client.call(ListEvents { paging: Paging { limit: Some(u64::MAX), cursor }, ..list.clone() }).await?;
        let exit = print(|output| output.write_all(&events_as_csv(&page.data, is_first)))?;
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(exit);
        }
    }
}

/// `--json` also has the size limit of each format.
fn describe_account(Account { workspace, credit_balance, credential, engines, entitlements, .. }: &Account) -> String {
    let scopes = credential.scopes.iter().map(|scope| scope.name().to_owned());
    let engines = engines.iter().map(|engine| {
        let host = engine.host.iter().map(|host| format!("at {host}"));
        let tiers = engine.default_for.iter().map(|tier| format!("for {tier}"));
        let notes: Vec<_> = host.chain(tiers).chain(engine.free.then(|| "free".to_owned())).collect();
        if notes.is_empty() { engine.name.clone() } else { format!("{} ({})", engine.name, notes.join(", ")) }
    });
    let rows = [
        ("Workspace", workspace.name.clone()),
        ("Acting as", credential.id.clone()),
        ("Credits", credit_balance.map_or_else(|| "unmetered".to_owned(), |credits| credits.to_string())),
        ("Scopes", Vec::from_iter(scopes).join(", ")),
        ("Engines", Vec::from_iter(engines).join(", ")),
    ];
    let limits = entitlements.limits.iter().map(|(name, limit)| [format!("Limit {name}"), limit.to_string()]);
    table(rows.into_iter().map(|(label, value)| [label.to_owned(), value]).chain(limits))
}

fn describe_balance(balance: &Balance) -> String {
    let threshold = format!("Assistants ask before spending more than {} credits.", balance.confirmation_threshold);
    let Some(credits) = balance.balance else {
        return format!("Unmetered: usage is recorded, and no balance limits it.\n{threshold}");
    };
    let rows = balance.grants.iter().map(|grant| {
        let expiry = grant.expires_at.as_deref().map_or_else(|| "never".to_owned(), time);
        [grant.amount.to_string(), grant.used.to_string(), grant.remaining.to_string(), expiry]
    });
    let grants = table([["Granted", "Used", "Remaining", "Expires"].map(str::to_owned)].into_iter().chain(rows));
    format!("Balance: {credits} credits, with {} more reserved.\n{threshold}\n\n{grants}", balance.reserved)
}

fn describe_usage(usage: &Usage) -> String {
    let points = usage.points.iter().map(|point| (point.date.as_str(), point.group.as_deref(), &point.sums));
    let rows = points.chain([("Total", None, &usage.totals)]).map(|(date, group, sums)| {
        let [credits, words, batches] =
            [sums.credits_used, sums.words_translated, sums.batches_completed].map(|sum| sum.to_string());
        [format!("{date} {}", group.unwrap_or_default()), credits, words, batches]
    });
    table([["From", "Credits", "Words", "Batches"].map(str::to_owned)].into_iter().chain(rows))
}

fn describe_events(events: &[EventView]) -> String {
    table(events.iter().map(|event| {
        let credits = if event.credits > 0 { format!("{} credits", event.credits) } else { String::new() };
        let subject = event.batch_id.clone().unwrap_or_else(|| event.detail.clone());
        [time(&event.time), event.user.clone(), event.action.name().to_owned(), subject, credits]
    }))
}
