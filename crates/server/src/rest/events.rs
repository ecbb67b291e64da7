//! The event log as one CSV file, streamed a page at a time.

use axum::body::Body;
use axum::response::Response;
use futures_util::{StreamExt, stream};
use tolka_service::operations::account::{EventView, ListEvents, events_as_csv};
use tolka_service::{Operation, Result, Session};

use crate::Arguments;
use crate::http::files::named_file;
use crate::http::visitor::Visitor;
use crate::mcp::Backend;

struct Export {
    visitor: Visitor,
    session: Session,
    arguments: Arguments,
}

impl Export {
    /// One page's rows, and the rest of the export if there is more.
    async fn page(mut self, is_first: bool) -> Result<(Vec<u8>, Option<Self>)> {
        let mut page = self.visitor.call(&self.session, ListEvents::SPEC.name, self.arguments.clone()).await?.value;
        let events: Vec<EventView> = serde_json::from_value(page["data"].take())?;
        self.arguments.insert("cursor".to_owned(), page["next_cursor"].take());
        Ok((events_as_csv(&events, is_first), (page["has_more"] == true).then_some(self)))
    }
}

pub(super) async fn csv(visitor: Visitor, session: Session, mut arguments: Arguments) -> Result<Response> {
    arguments.remove("format");
    arguments.insert("limit".to_owned(), 100.into());
    // A bad filter must be refused before the answer begins.
    let (first, rest) = Export { visitor, session, arguments }.page(true).await?;
    let later = stream::try_unfold(rest, |rest| async move {
        match rest {
            Some(export) => export.page(false).await.map(Some),
            None => Ok(None),
        }
    });
    Ok(named_file("events.csv", "text/csv; charset=utf-8", Body::from_stream(stream::iter([Ok(first)]).chain(later))))
}
