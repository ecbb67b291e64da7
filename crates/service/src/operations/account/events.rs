//! Reading the event log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tolka_store::Scope;
use tolka_store::account::{Action, EventFilter};

use super::{read_end, read_time};
use crate::operations::{Page, Paging};
use crate::view::show_time;
use crate::{Call, Effect, Operation, Result, Spec, Surface, csv_rows};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListEvents {
    pub batch_id: Option<String>,
    pub project_id: Option<String>,
    /// The id of a user or a key.
    pub user: Option<String>,
    /// A date or a time, in UTC.
    pub from: Option<String>,
    pub to: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct EventView {
    pub id: String,
    pub time: String,
    pub user: String,
    pub action: Action,
    pub batch_id: Option<String>,
    pub project_id: Option<String>,
    pub credits: u64,
    pub detail: String,
}

impl Operation for ListEvents {
    type Output = Page<EventView>;

    const SPEC: Spec = Spec {
        name: "list_events",
        title: "List events",
        description: "Who planned, approved, spent, edited or deleted what, newest first. Events outlive their batch.",
        toolset: "files",
        scope: Scope::UsageRead,
        effect: Effect::ReadOnly,
        idempotent: true,
        surfaces: Surface::ALL,
    };

    async fn run(self, call: Call<'_>) -> Result<Page<EventView>> {
        let filter = EventFilter {
            batch: self.batch_id,
            project: self.project_id,
            actor: self.user,
            from: self.from.as_deref().map(read_time).transpose()?,
            until: self.to.as_deref().map(read_end).transpose()?,
            before: self.paging.cursor.clone(),
        };
        let events = call.store().await?.events(&call.session.caller, filter, self.paging.wanted() as u64).await?;
        let views = events.into_iter().map(|event| {
            let view = EventView {
                id: event.id.clone(),
                time: show_time(event.created_at),
                user: event.actor,
                action: event.action,
                batch_id: event.batch,
                project_id: event.project,
                credits: event.credits,
                detail: event.detail,
            };
            (view, event.id)
        });
        Ok(self.paging.page(views.collect()))
    }
}

/// One page of an export. Only the first needs the header.
pub fn events_as_csv(events: &[EventView], has_header: bool) -> Vec<u8> {
    let header = ["id", "time", "user", "action", "batch_id", "project_id", "credits", "detail"].map(str::to_owned);
    let rows = events.iter().map(|event| {
        [
            event.id.clone(),
            event.time.clone(),
            event.user.clone(),
            event.action.name().to_owned(),
            event.batch_id.clone().unwrap_or_default(),
            event.project_id.clone().unwrap_or_default(),
            event.credits.to_string(),
            event.detail.clone(),
        ]
    });
    csv_rows(has_header.then_some(header).into_iter().chain(rows))
}
